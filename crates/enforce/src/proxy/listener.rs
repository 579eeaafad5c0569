//! Accepting connections, and reading requests from them.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::num::NonZeroU16;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{Semaphore, watch};

use super::client::ClientStream;
use crate::http::replies::Reply;

/// The most that a message's first line and headers may take. A longer request gets a 431, as does
/// one with more than hyper's 100 headers.
pub(super) const MAX_HEAD_BYTES: usize = 32 << 10;

/// Connections that the system holds while all of ours are taken.
const BACKLOG: u32 = 4096;

/// The pause after a failure to accept, which is mostly for want of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(20);

/// A socket that listens.
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    /// Port 0 takes any free port. It must be called in a Tokio runtime.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = match address {
            SocketAddr::V4(_) => TcpSocket::new_v4()?,
            SocketAddr::V6(_) => TcpSocket::new_v6()?,
        };
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        Ok(Self {
            address: socket.local_addr()?,
            socket: socket.listen(BACKLOG)?,
        })
    }

    /// The address, with the port that was taken.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers requests until `stopping` turns true, and then finishes those that have begun.
    pub(super) async fn serve<F: Future<Output = Reply> + Send + 'static>(
        self,
        max_connections: NonZeroU16,
        timeout: Duration,
        mut stopping: watch::Receiver<bool>,
        answer: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
    ) {
        let room = Arc::new(Semaphore::new(max_connections.get().into()));
        loop {
            let next = async { (Arc::clone(&room).acquire_owned().await, self.accept().await) };
            let (permit, stream) = tokio::select! {
                accepted = next => accepted,
                _ = stopping.wait_for(|&stop| stop) => break,
            };
            let conversation = converse(stream, timeout, stopping.clone(), answer.clone());
            tokio::spawn(async move {
                conversation.await;
                drop(permit);
            });
        }
        drop(self);
        drop(room.acquire_many(max_connections.get().into()).await);
    }

    async fn accept(&self) -> TcpStream {
        loop {
            // Nagle's algorithm would hold a reply back for an acknowledgement.
            match self.socket.accept().await {
                Ok((stream, _)) if stream.set_nodelay(true).is_ok() => return stream,
                Ok(_) => {}
                Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
            }
        }
    }
}

/// Serves one connection. Pipelined requests are taken one at a time.
async fn converse<F: Future<Output = Reply>>(
    stream: TcpStream,
    timeout: Duration,
    mut stopping: watch::Receiver<bool>,
    answer: impl Fn(Request<Incoming>) -> F,
) {
    let mut stream = ClientStream::new(stream, timeout);
    {
        let service = service_fn(move |request| {
            let reply = answer(request);
            async { Ok::<_, Infallible>(reply.await) }
        });
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(timeout)
                .max_buf_size(MAX_HEAD_BYTES)
                .serve_connection(TokioIo::new(&mut stream), service)
        );
        // An error here is the client's own, and hyper has answered it if it could.
        let is_open = tokio::select! {
            biased;
            _ = connection.as_mut() => false,
            _ = stopping.wait_for(|&stop| stop) => true,
        };
        if is_open {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
    stream.close().await;
}
