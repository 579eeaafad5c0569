//! What the system library behind a backend says about itself.

use crate::{Backend, Error};

impl Backend {
    /// The name and version of the system library behind this backend, such as `GMP 6.2.1`, or
    /// `None` for a backend that is built in. Loads the library.
    pub fn library_version(self) -> Result<Option<String>, Error> {
        Ok(self.definition().library_version()?)
    }

    /// The environment variables that a process under Valgrind needs, so that this backend takes
    /// the path it takes natively. Call this in a process that is not under Valgrind.
    pub fn valgrind_environment(self) -> Result<Vec<(&'static str, String)>, Error> {
        match self.definition().library() {
            Some(library) => Ok((library.valgrind_environment)()?),
            None => Ok(Vec::new()),
        }
    }
}
