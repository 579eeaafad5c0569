//! Reading users' files, where `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ctopt_formats::plan::Plan;
use ctopt_formats::{Document, Error as FormatError};

use crate::error::{Error, Place, Result, bad_input, refuse};
use crate::limits::{self, Mebibytes};
use ctopt_formats::show::shown;

/// Whether a path stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Opens a file to be streamed.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_dash(path) {
        return Ok(Box::new(io::stdin().lock()));
    }
    if path.is_dir() {
        refuse!("{} is a folder; name a file", shown(path));
    }
    match File::open(path) {
        Ok(file) => Ok(Box::new(file)),
        Err(error) => refuse!("can't open {}: {error}; check the path", shown(path)),
    }
}

/// Reads on until the end, or until there are `most` bytes. Those grow by a quarter at a time, since
/// doubling would reserve 2 GiB for the largest table.
pub(crate) fn read_up_to(mut reader: impl Read, bytes: &mut Vec<u8>, most: u64) -> Result<()> {
    loop {
        let held = bytes.len() as u64;
        let step = (held / 4).max(1 << 16).min(most - held);
        bytes.reserve_exact(step as usize);
        let read = reader.by_ref().take(step).read_to_end(bytes);
        if step == 0 || read.map_err(|error| bad_input!("{error}"))? < step as usize {
            bytes.shrink_to_fit();
            return Ok(());
        }
    }
}

/// Reads to the end, or refuses as soon as the limit is passed.
pub fn read_all(reader: impl Read, limit: Mebibytes) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read_up_to(reader, &mut bytes, limit.bytes() + 1)?;
    within(bytes, limit)
}

pub(crate) fn within(bytes: Vec<u8>, limit: Mebibytes) -> Result<Vec<u8>> {
    if bytes.len() as u64 > limit.bytes() {
        refuse!(
            "it is larger than the limit of {} MiB; check that it is the right file",
            limit.0
        );
    }
    Ok(bytes)
}

/// Reads a whole file as text, and parses it. Every error names the file.
pub fn load<T>(path: &Path, limit: Mebibytes, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let bytes = read_all(open(path)?, limit);
    bytes
        .and_then(|bytes| parse(&ctopt_timings::decode_text(&bytes)?))
        .at(shown(path))
}

/// Reads a saved document, which the command `maker` writes.
pub fn load_document<D: Document>(path: &Path, maker: &str) -> Result<D> {
    load(path, limits::DOCUMENT, |text| {
        D::from_json(text.as_bytes()).map_err(|error| unreadable(error, maker))
    })
}

/// Reads a saved plan. Nothing in it has been checked.
pub fn load_plan(path: &Path) -> Result<Plan> {
    load_document(path, "ctopt solve")
}

/// Adds the remedy to the error of a document that the command `maker` writes.
pub(crate) fn unreadable(error: FormatError, maker: &str) -> Error {
    match error {
        FormatError::Empty | FormatError::NoFormat(_) | FormatError::Format { .. } => {
            bad_input!("{error}; give the JSON from `{maker}`")
        }
        FormatError::Syntax(_) | FormatError::Field(_) => bad_input!("{error}; mend it there"),
        _ => bad_input!("{error}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_may_reach_its_limit_and_an_endless_one_is_refused() {
        for length in [0, 1 << 16, (1 << 16) + 1, 1 << 20] {
            let bytes = read_all(io::repeat(7).take(length), Mebibytes(1)).unwrap();
            assert_eq!([bytes.len(), bytes.capacity()], [length as usize; 2]);
        }
        let refusal = read_all(io::repeat(7), Mebibytes(1)).unwrap_err();
        assert!(refusal.to_string().contains("limit of 1 MiB"));
    }
}
