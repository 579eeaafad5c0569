//! Systems other than Linux have neither counters nor pinning: nothing here can be constructed.

use std::io;

use crate::Meter;

#[derive(Debug)]
pub(crate) enum Counter {}

impl Counter {
    pub(crate) fn open(_meter: Meter) -> Result<Self, String> {
        Err("it exists only on Linux".to_owned())
    }

    pub(crate) fn around<T>(&mut self, _: impl FnOnce() -> T) -> io::Result<(T, Option<u64>)> {
        match *self {}
    }
}

#[derive(Debug)]
pub(crate) enum Affinity {}

impl Affinity {
    pub(crate) fn current() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn cores(&self) -> Vec<usize> {
        match *self {}
    }

    pub(crate) fn narrow_to(&self, _core: usize) -> io::Result<()> {
        match *self {}
    }

    pub(crate) fn restore(&self) -> io::Result<()> {
        match *self {}
    }
}
