//! Finding a shared library and its symbols.

use std::ffi::{CStr, OsString, c_char};

use crate::fault::Fault;

/// Where a library is to be found.
pub(super) struct LibraryFile {
    pub name: &'static str,
    /// The Debian package.
    pub package: &'static str,
    /// The environment variable that names a file to load in place of the usual ones.
    pub variable: &'static str,
    /// The files to try, in order. Their names carry the version of the binary interface.
    pub linux: &'static [&'static str],
    pub macos: &'static [&'static str],
}

/// A library that stays loaded until the process ends, so that its symbols never dangle.
pub(super) struct Loaded {
    file: &'static LibraryFile,
    #[cfg(unix)]
    library: &'static libloading::Library,
}

impl LibraryFile {
    pub(super) fn load(&'static self) -> Result<Loaded, Fault> {
        let named = std::env::var_os(self.variable).filter(|file| !file.is_empty());
        if let Some(file) = named {
            return self.load_file(file);
        }
        let usual = if cfg!(target_os = "macos") {
            self.macos
        } else {
            self.linux
        };
        let load = |file: &&str| self.load_file(file.into());
        // Where none loads, the first one's failure is the one to report.
        load(&usual[0]).or_else(|first| {
            usual[1..]
                .iter()
                .find_map(|file| load(file).ok())
                .ok_or(first)
        })
    }

    #[cfg(unix)]
    fn load_file(&'static self, file: OsString) -> Result<Loaded, Fault> {
        if !cfg!(target_pointer_width = "64") {
            return Err(self.missing("system libraries need a 64-bit machine"));
        }
        // SAFETY: loading runs the library's initialisers. Those of OpenSSL, GMP and Libgcrypt
        // ask nothing of the caller, and a user who names another file vouches for it.
        let library = unsafe { libloading::Library::new(&file) };
        Ok(Loaded {
            file: self,
            library: Box::leak(Box::new(library.map_err(|error| self.failed(&error))?)),
        })
    }

    #[cfg(not(unix))]
    fn load_file(&'static self, _: OsString) -> Result<Loaded, Fault> {
        Err(self.missing("system libraries are loaded on Unix only"))
    }

    #[cfg(unix)]
    fn failed(&self, error: &libloading::Error) -> Fault {
        // The outer error says only which call failed; the loader's own words are its source.
        self.missing(std::error::Error::source(error).unwrap_or(error))
    }

    pub(super) fn missing(&self, reason: impl std::fmt::Display) -> Fault {
        Fault::Library {
            name: self.name,
            package: self.package,
            variable: self.variable,
            reason: reason.to_string(),
        }
    }
}

impl Loaded {
    /// The address of a symbol, as a `T`.
    ///
    /// # Safety
    ///
    /// `T` must be the symbol's function pointer type, or a pointer to its data type.
    pub(super) unsafe fn symbol<T: Copy>(&self, name: &str) -> Result<T, Fault> {
        #[cfg(unix)]
        {
            // SAFETY: the caller vouches for the type, and the library is never unloaded.
            let symbol = unsafe { self.library.get::<T>(name) };
            Ok(*symbol.map_err(|error| self.file.failed(&error))?)
        }
        #[cfg(not(unix))]
        Err(self.file.missing(name))
    }
}

/// A copy of a C string; empty for a null pointer.
///
/// # Safety
///
/// `text` must be null, or point to a NUL-terminated string.
pub(super) unsafe fn string(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_string_lossy().into_owned()
}

/// Declares a table of C functions, each named as its symbol, and a way to fill it.
macro_rules! functions {
    ($($name:ident: $type:ty,)+) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: $type,)+
        }

        impl Functions {
            fn find(library: &super::loader::Loaded) -> Result<Self, $crate::fault::Fault> {
                // SAFETY: each type is the symbol's declaration in the library's header, for the
                // version of the binary interface that the file name carries.
                unsafe { Ok(Self { $($name: library.symbol(stringify!($name))?,)+ }) }
            }
        }
    };
}

pub(super) use functions;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    static FILE: LibraryFile = LibraryFile {
        name: "GMP",
        package: "libgmp10",
        variable: "CTOPT_GMP",
        linux: &["libgmp.so.10"],
        macos: &["libgmp.10.dylib"],
    };

    #[test]
    fn a_missing_library_names_its_package_and_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("absent.so");
        let error = Error::from(FILE.load_file(file.into()).err().unwrap());
        assert!(error.machine_lacks());
        let message = error.to_string();
        assert!(message.contains("libgmp10"), "{message}");
        assert!(!cfg!(unix) || message.contains("absent.so"), "{message}");
    }

    #[test]
    #[ignore = "needs libgmp10"]
    fn a_later_file_stands_in_for_a_missing_one() {
        static TWO: LibraryFile = LibraryFile {
            linux: &["libgmp.so.999", "libgmp.so.10"],
            ..FILE
        };
        assert!(TWO.load().is_ok());
    }

    #[test]
    #[ignore = "needs libgmp10"]
    fn a_missing_symbol_is_a_missing_library() {
        // SAFETY: the symbol doesn't exist, and the result is never called.
        let found = unsafe { FILE.load().unwrap().symbol::<extern "C" fn()>("absent") };
        let error = Error::from(found.unwrap_err());
        assert!(error.machine_lacks() && error.to_string().contains("absent"));
    }
}
