//! Writing a file so that it is either whole or as it was, and never over one of another kind.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use ctopt_formats::Document;

use crate::error::{Error, Result, bad_input, refuse};
pub use crate::file_kind::Kind;
use crate::files::is_dash;
use crate::limits::Mebibytes;
use ctopt_formats::show::shown;

/// Linux follows no more symbolic links in a row.
const MOST_LINKS: usize = 40;

/// Fails, before any long work, where `path` could not be written, is one of `inputs`, or holds
/// something that no output replaces, such as a ledger.
pub fn check(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    if path.is_dir() {
        refuse!("{} is a folder; name a file to write", shown(path));
    }
    if is_special(path) {
        return Ok(());
    }
    let is_read = |input: &PathBuf| match is_dash(input) {
        true => is_same(Path::new("/dev/stdin"), path),
        false => is_same(input, path),
    };
    if inputs.iter().any(is_read) {
        refuse!(
            "{} is an input of this command; write to another file",
            shown(path)
        );
    }
    start(path)
        .and_then(AtomicWriteFile::discard)
        .map_err(|error| failure(path, &error))?;
    match held(path)? {
        held if held.can_be_replaced() => Ok(()),
        held => Err(other_kind(path, &held)),
    }
}

/// Fails where `path` holds a file that one of this `kind` must not replace. [`write()`] checks that
/// too, so this is for failing before long work.
pub fn check_kind(path: &Path, kind: &Kind) -> Result<()> {
    match held(path)? {
        Kind::Other => Ok(()),
        held if held == *kind && held.can_be_replaced() => Ok(()),
        held => Err(other_kind(path, &held)),
    }
}

/// The kind of the file that writing to `path` would replace.
fn held(path: &Path) -> Result<Kind> {
    if !path.is_file() || is_stdout(path) {
        return Ok(Kind::Other);
    }
    File::open(path).and_then(Kind::of).map_err(|error| {
        bad_input!(
            "can't read {} to see what would be replaced: {error}; name another file",
            shown(path)
        )
    })
}

fn other_kind(path: &Path, held: &Kind) -> Error {
    let remedy = match held {
        Kind::Ledger => ", which is never replaced; name another file",
        _ => ", and this output is of another kind; name another file, or remove that one first",
    };
    bad_input!("{} holds {held}{remedy}", shown(path))
}

/// Writes through a temporary file and a rename. A symbolic link stays, and its target is written.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let kind = Kind::of(bytes).map_err(|error| failure(path, &error))?;
    write_as(path, &kind, None, &|out| out.write_all(bytes))
}

/// The same for a document, whose text is never held whole. One that passes the `limit` of its
/// readers replaces nothing.
pub fn write_document<D: Document>(
    path: &Path,
    document: &D,
    limit: Option<Mebibytes>,
) -> Result<()> {
    let kind = Kind::of_document::<D>();
    write_as(path, &kind, limit, &|out| document.write_json(out))
}

fn write_as(
    path: &Path,
    kind: &Kind,
    limit: Option<Mebibytes>,
    content: &dyn Fn(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    check_kind(path, kind)?;
    let fill = |file: &mut dyn Write| {
        let mut buffered = BufWriter::new(file);
        content(&mut buffered).and_then(|()| buffered.flush())
    };
    let failed = |error| failure(path, &error);
    if is_stdout(path) {
        return fill(&mut io::stdout()).map_err(failed);
    }
    if is_special(path) {
        let written = File::create(path).and_then(|mut device| fill(&mut device));
        return written.map_err(failed);
    }
    let mut draft = start(path).map_err(failed)?;
    fill(&mut draft).map_err(failed)?;
    let length = draft.metadata().map_err(failed)?.len();
    if let Some(Mebibytes(limit)) = limit.filter(|limit| length > limit.bytes()) {
        refuse!(
            "{} would be larger than the limit of {limit} MiB, and would not open again; write to \
             another file",
            shown(path)
        );
    }
    draft.commit().map_err(failed)
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn is_same(first: &Path, second: &Path) -> bool {
    target(first)
        .ok()
        .is_some_and(|first| target(second).is_ok_and(|second| first == second))
}

/// Waits until no other process holds the folder of `path`, and holds it until the result is dropped.
/// The file itself won't do, since each write replaces it. `None` where folders can't be locked.
pub fn lock_folder_of(path: &Path) -> Option<File> {
    let folder = File::open(target(path).ok()?.parent()?).ok()?;
    folder.lock().ok().map(|()| folder)
}

fn start(path: &Path) -> io::Result<AtomicWriteFile> {
    let target = target(path)?;
    // A rename needs only the folder to be writable, so the file's own permission is asked here.
    if let Ok(old) = target.metadata() {
        if old.permissions().readonly() {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is read-only",
            ));
        }
        File::options().write(true).open(&target)?;
    }
    AtomicWriteFile::open(target)
}

/// The file behind any symbolic links. Only its folder need exist.
fn target(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (folder, name) = path
            .parent()
            .zip(path.file_name())
            .ok_or(io::ErrorKind::InvalidFilename)?;
        let folder = folder.canonicalize()?;
        match path.read_link() {
            Ok(link) => path = folder.join(link),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its symbolic links go in a circle"))
}

fn failure(path: &Path, error: &io::Error) -> Error {
    bad_input!(
        "can't write {}: {error}; name another file, or check that its folder exists, is writable and has room",
        shown(path)
    )
}

/// A device or a pipe, which a rename would replace with a plain file.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// Whether standard output goes to `path`, as with `/dev/stdout`. A rename would lose what the
/// file had, and writing to it afresh would too.
fn is_stdout(path: &Path) -> bool {
    path.exists() && is_same(path, Path::new("/dev/stdout"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_would_pass_its_limit_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        let write = |length| {
            let content = vec![b'x'; length];
            let limit = Some(Mebibytes(1));
            write_as(&path, &Kind::Other, limit, &|out| out.write_all(&content))
        };
        write(1 << 20).unwrap();
        let refusal = write((1 << 20) + 1).unwrap_err();
        assert!(refusal.to_string().contains("limit of 1 MiB"));
        assert_eq!(path.metadata().unwrap().len(), 1 << 20);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
