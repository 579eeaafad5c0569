//! One client's connection: what it is waiting for, and the bytes that it holds meanwhile.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{HeaderValue, Request, Response};
use http_body::Body;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::Notify;

use super::stream::GatedStream;
use super::{Limits, MAX_HEAD_BYTES};
use crate::http::replies::{self, Reply};
use crate::{Client, Enforcer, Event, lock};

/// How long a closing connection goes on reading. Closing with input unread resets it, and the
/// client, still sending a body that is too large, would lose the 413.
const LINGER: Duration = Duration::from_millis(500);

const HTTP2_REFUSAL: &[u8] = b"HTTP/1.1 505 HTTP Version Not Supported\r\n\
    content-length: 0\r\nconnection: close\r\n\r\n";

/// What a request gets.
pub(super) enum Answer {
    /// A reply that the enforcer has just released, and the moment at which to write it.
    Release(Reply, Instant),
    /// Any other, which leaves with the next release.
    Other(Reply),
}

/// What the connections of one listener share.
pub(super) struct Commons {
    /// The enforcer whose gate holds back all but releases. Operators' requests are not held.
    pub(super) enforcer: Option<Enforcer>,
    pub(super) limits: Limits,
    pub(super) client_timeout: Duration,
    /// While this is set, each connection ends with its next reply.
    pub(super) is_shedding: AtomicBool,
    /// The sum of [`Progress::bytes`].
    pub(super) held_bytes: AtomicUsize,
    /// Is notified when connections or bytes run short.
    pub(super) shortage: Notify,
    pub(super) has_refused_http2: AtomicBool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// No byte of the next request has come.
    Idle,
    ReadingHead,
    ReadingBody,
    /// The request is in the queue or on the clock, or the connection is waiting to close.
    Busy,
    /// A reply with a body of this length is ready.
    Replying {
        /// When to write it, if it is a release.
        write_at: Option<Instant>,
        length: usize,
    },
    /// The client has stopped taking its reply. Taking a little gains it no time.
    Stalled,
    Lingering,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Progress {
    pub(super) phase: Phase,
    pub(super) since: Instant,
    /// What is in memory until the client sends the rest of its request, or takes its reply.
    pub(super) bytes: usize,
}

impl Progress {
    /// Whether the next step is the client's, so that closing the connection loses no work.
    pub(super) fn waits_for_client(&self) -> bool {
        !matches!(self.phase, Phase::Busy | Phase::Replying { .. })
    }

    /// Whether the client has taken too long. A slow body is not counted, since it gets a 408.
    pub(super) fn is_overdue(&self, now: Instant, commons: &Commons) -> bool {
        let limit = match self.phase {
            Phase::Idle => commons.limits.idle_timeout,
            Phase::ReadingHead | Phase::Stalled => commons.client_timeout,
            _ => return false,
        };
        now - self.since > limit
    }
}

/// The state of one connection, which its listener can see.
pub(super) struct Connection {
    pub(super) peer: Client,
    pub(super) commons: Arc<Commons>,
    progress: Mutex<Progress>,
}

impl Connection {
    pub(super) fn new(peer: Client, commons: Arc<Commons>) -> Self {
        Self {
            peer,
            commons,
            progress: Mutex::new(Progress {
                phase: Phase::Idle,
                since: Instant::now(),
                bytes: 0,
            }),
        }
    }

    pub(super) fn progress(&self) -> Progress {
        *lock(&self.progress)
    }

    pub(super) fn enter(&self, phase: Phase) {
        let mut progress = lock(&self.progress);
        (progress.phase, progress.since) = (phase, Instant::now());
        if !matches!(phase, Phase::ReadingHead | Phase::ReadingBody) {
            let freed = std::mem::take(&mut progress.bytes);
            self.commons.held_bytes.fetch_sub(freed, Relaxed);
        }
    }

    /// Counts bytes that wait for the client.
    pub(super) fn hold(&self, bytes: usize) {
        lock(&self.progress).bytes += bytes;
        let held = self.commons.held_bytes.fetch_add(bytes, Relaxed) + bytes;
        if held > self.commons.limits.max_held_bytes {
            self.commons.shortage.notify_one();
        }
    }

    /// Answers the requests on a socket. Pipelined ones are taken one at a time.
    pub(super) async fn serve<F: Future<Output = Answer>>(
        self: Arc<Self>,
        socket: TcpStream,
        answer: impl Fn(Box<Request<Incoming>>, Arc<Self>) -> F,
    ) {
        let mut stream = GatedStream::new(socket, Arc::clone(&self));
        let (this, answer) = (&*self, &answer);
        let connection = Arc::clone(&self);
        let service = service_fn(move |request| {
            this.enter(Phase::ReadingBody);
            let request = detached(request);
            let connection = Arc::clone(&connection);
            async move { Ok::<_, Infallible>(this.begin_reply(answer(request, connection).await)) }
        });
        // The listener keeps the timeouts. Any other error is the client's own, and hyper has
        // answered it if it could.
        let ended = http1::Builder::new()
            .header_read_timeout(None)
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(&mut stream), service)
            .await;
        self.enter(Phase::Busy);
        if ended.is_err_and(|error| error.is_parse_version_h2()) {
            if let Some(enforcer) = &self.commons.enforcer
                && !self.commons.has_refused_http2.swap(true, Relaxed)
            {
                enforcer.0.report(Event::Http2Refused);
            }
            let _ = stream.write_all(HTTP2_REFUSAL).await;
        }
        let mut socket = stream.into_closable().await;
        self.enter(Phase::Lingering);
        // A failure means that the client has gone, which is all that is waited for.
        let _ = socket.shutdown().await;
        let mut sink = tokio::io::sink();
        let _ = tokio::time::timeout(LINGER, tokio::io::copy(&mut socket, &mut sink)).await;
    }

    fn begin_reply(&self, answer: Answer) -> Response<Full<Bytes>> {
        let (mut reply, write_at) = match answer {
            Answer::Release(reply, write_at) => (reply, Some(write_at)),
            Answer::Other(reply) => (reply, None),
        };
        if self.commons.is_shedding.load(Relaxed) {
            replies::close_after(&mut reply);
        }
        let length = reply.body().size_hint().lower() as usize;
        self.enter(Phase::Replying { write_at, length });
        *reply
    }
}

/// Copies the head out of hyper's buffer. Otherwise each request would keep a whole buffer for as
/// long as it is served, and hyper would allocate another at once.
fn detached(request: Request<Incoming>) -> Box<Request<Incoming>> {
    let mut request = Box::new(request);
    for value in request.headers_mut().values_mut() {
        *value = HeaderValue::from_bytes(value.as_bytes()).expect("it was a value");
    }
    if let (None, Some(target)) = (request.uri().authority(), request.uri().path_and_query())
        && let Ok(copy) = target.as_str().parse()
    {
        *request.uri_mut() = copy;
    }
    request
}

impl Drop for Connection {
    fn drop(&mut self) {
        let freed = self.progress().bytes;
        self.commons.held_bytes.fetch_sub(freed, Relaxed);
    }
}
