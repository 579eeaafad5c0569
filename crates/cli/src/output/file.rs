//! Writing a file so that it is either whole or as it was.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use tempfile::NamedTempFile;

use crate::input::file::shown;

/// Fails where `path` could not be written, or is one of `inputs`.
pub fn check(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    if path.is_dir() {
        bail!("{} is a folder; name a file to write", shown(path));
    }
    if is_special(path) {
        return Ok(());
    }
    let target = resolved(path);
    if inputs.iter().any(|input| resolved(input) == target) {
        bail!(
            "{} is an input of this command; write to another file",
            shown(path)
        );
    }
    temporary_beside(&target)
        .map(drop)
        .map_err(|error| failure(path, &error))
}

/// Writes through a temporary file and a rename.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || {
        if is_stdout(path) {
            return io::stdout().write_all(bytes);
        }
        if is_special(path) {
            return fs::write(path, bytes);
        }
        let target = resolved(path);
        let mut file = temporary_beside(&target)?;
        file.write_all(bytes)?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(target)
            .map(drop)
            .map_err(|failed| failed.error)
    };
    attempt().map_err(|error| failure(path, &error))
}

/// Waits until no other process holds the folder of `path`, and holds it until the result is dropped.
/// The file itself won't do, since each write replaces it. `None` where folders can't be locked.
pub fn lock_folder_of(path: &Path) -> Option<fs::File> {
    let folder = fs::File::open(resolved(path).parent()?).ok()?;
    folder.lock().ok().map(|()| folder)
}

fn failure(path: &Path, error: &io::Error) -> anyhow::Error {
    anyhow!(
        "can't write {}: {}; check that its folder exists, is writable and has room",
        shown(path),
        error.kind()
    )
}

/// A device or a pipe, which a rename would replace with a plain file.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// Whether standard output goes to `path`, as with `/dev/stdout`. A rename would lose what the
/// file had, and writing to it afresh would too.
#[cfg(unix)]
fn is_stdout(path: &Path) -> bool {
    let both = rustix::fs::stat(path)
        .ok()
        .zip(rustix::fs::fstat(io::stdout()).ok());
    both.is_some_and(|(a, b)| (a.st_dev, a.st_ino) == (b.st_dev, b.st_ino))
}

#[cfg(not(unix))]
fn is_stdout(_: &Path) -> bool {
    false
}

/// The file behind any symbolic links, so that the links survive.
fn resolved(path: &Path) -> PathBuf {
    (path.canonicalize().or_else(|_| std::path::absolute(path))).unwrap_or_else(|_| path.to_owned())
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // As for any new file, the umask decides; the default would be private to the user.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(target.parent().unwrap_or(Path::new(".")))
}
