//! Opening users' files, where `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

/// The largest file of some kind that is read, in MiB.
#[derive(Clone, Copy, Debug)]
pub struct Limit(pub u64);

/// Whether a path stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path as messages show it.
pub fn shown(path: &Path) -> String {
    if is_dash(path) {
        return "standard input".to_owned();
    }
    ctopt_timings::printable(&path.to_string_lossy()).into_owned()
}

/// Opens a file to be streamed.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_dash(path) {
        return Ok(Box::new(io::stdin().lock()));
    }
    if path.is_dir() {
        bail!("{} is a folder; name a file", shown(path));
    }
    let file = File::open(path)
        .map_err(|error| anyhow!("can't open {}: {error}; check the path", shown(path)))?;
    Ok(Box::new(file))
}

/// Reads to the end, or refuses as soon as the limit is passed.
pub fn read_all(reader: impl Read, limit: Limit) -> Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), limit.0 << 20);
    reader.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most {
        bail!(
            "it is larger than the limit of {} MiB; check that it is the right file",
            limit.0
        );
    }
    Ok(bytes)
}

/// Reads a whole file and parses it. Every error names the file.
pub fn load<T>(path: &Path, limit: Limit, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    read_all(open(path)?, limit)
        .and_then(|bytes| parse(&bytes))
        .with_context(|| shown(path))
}
