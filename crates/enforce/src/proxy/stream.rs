//! A client's socket, on which nothing but a release is sent while a request is on the clock.
//!
//! The rule is kept here, and not where refusals are made, because hyper also writes by itself: a
//! `100 Continue`, and the error for a head that it can't parse.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::connection::{Connection, Phase};
use crate::gate::Opening;

pub(super) struct GatedStream {
    socket: TcpStream,
    connection: Arc<Connection>,
    /// What the next write is waiting for.
    opening: Option<Opening>,
    /// A message has passed the gate, and has not been flushed.
    is_writing: bool,
    /// Nothing has been waited for since the last write, so the close may go with it.
    has_just_written: bool,
}

impl GatedStream {
    pub(super) fn new(socket: TcpStream, connection: Arc<Connection>) -> Self {
        Self {
            socket,
            connection,
            opening: None,
            is_writing: false,
            has_just_written: false,
        }
    }

    /// Gives up the socket once it may be closed. A client can time a close as well as a reply.
    pub(super) async fn into_closable(self) -> TcpStream {
        if let Some(enforcer) = &self.connection.commons.enforcer
            && !self.has_just_written
        {
            enforcer.0.gate.pass().await;
        }
        self.socket
    }

    fn poll_gate(&mut self, phase: Phase, context: &mut Context<'_>) -> Poll<()> {
        match (&self.connection.commons.enforcer, phase) {
            (
                Some(enforcer),
                Phase::Replying {
                    write_at: Some(moment),
                    ..
                },
            ) => {
                enforcer.0.timer.spin_until(moment);
            }
            (Some(enforcer), _) if !self.is_writing => {
                self.opening = (self.opening.take()).or_else(|| enforcer.0.gate.next_opening());
                if let Some(opening) = &mut self.opening {
                    ready!(opening.as_mut().poll(context));
                }
            }
            _ => {}
        }
        (self.opening, self.is_writing) = (None, true);
        Poll::Ready(())
    }
}

impl AsyncRead for GatedStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.has_just_written = false;
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
        let (connection, bytes) = (&self.connection, buffer.filled().len() - before);
        match connection.progress().phase {
            Phase::Idle => connection.enter(Phase::ReadingHead),
            Phase::ReadingHead | Phase::ReadingBody => {}
            _ => return Poll::Ready(Ok(())),
        }
        connection.hold(bytes);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for GatedStream {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let phase = self.connection.progress().phase;
        ready!(self.poll_gate(phase, context));
        let written = Pin::new(&mut self.socket).poll_write_vectored(context, slices);
        self.has_just_written = written.is_ready();
        if written.is_pending() && phase != Phase::Stalled {
            self.connection.enter(Phase::Stalled);
            if let Phase::Replying { length, .. } = phase {
                self.connection.hold(length);
            }
        }
        written
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// Hyper flushes once it has written all that it has. A socket has no buffer of ours to flush.
    fn poll_flush(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        if std::mem::take(&mut self.is_writing)
            && let Phase::Replying { .. } | Phase::Stalled = self.connection.progress().phase
        {
            self.connection.enter(Phase::Idle);
        }
        Poll::Ready(Ok(()))
    }

    /// The socket is closed after [`Self::into_closable`].
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
