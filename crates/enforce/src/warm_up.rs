//! Warming the kernel's path for sending, just before a release.
//!
//! A core that has been idle for longer has colder caches, so a reply would leave later the sooner
//! its work had ended. On a virtual machine, sending took 20 µs, and 5 µs less after long work. One
//! byte sent over loopback runs the same code first. The reply then took 4 µs, whatever the work.

use std::io::{self, IoSlice, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

/// Both ends of a connection from this process to itself.
pub(crate) struct WarmUp {
    sender: TcpStream,
    receiver: TcpStream,
}

impl WarmUp {
    pub(crate) fn open() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let sender = TcpStream::connect(listener.local_addr()?)?;
        let receiver = loop {
            // Another process could have connected first.
            let (accepted, peer) = listener.accept()?;
            if peer == sender.local_addr()? {
                break accepted;
            }
        };
        sender.set_nodelay(true)?;
        sender.set_nonblocking(true)?;
        receiver.set_nonblocking(true)?;
        Ok(Self { sender, receiver })
    }

    /// Sends a byte with the system call that hyper uses, and takes what has come. It never waits.
    pub(crate) fn run(&self) {
        // A byte that is still on its way is taken by a later call.
        let _ = (&self.sender).write_vectored(&[IoSlice::new(&[0])]);
        let _ = (&self.receiver).read(&mut [0; 64]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_do_not_pile_up() {
        let warm_up = WarmUp::open().unwrap();
        (0..10_000).for_each(|_| warm_up.run());
        warm_up.sender.shutdown(std::net::Shutdown::Write).unwrap();
        warm_up.receiver.set_nonblocking(false).unwrap();
        let left = (&warm_up.receiver).read_to_end(&mut Vec::new()).unwrap();
        assert!(left < 5000, "{left}");
    }
}
