//! The replies that don't come from the service. None of them says anything of the work.

use bytes::Bytes;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Response, StatusCode};
use http_body_util::Full;

use crate::{Outcome, Refusal};

/// A reply that is all in memory.
pub(crate) type Reply = Response<Full<Bytes>>;

/// The service's reply, or the error that stands in for it.
pub(crate) fn released(outcome: Outcome<Option<Reply>>) -> Reply {
    match outcome {
        Outcome::Finished(Some(reply)) => reply,
        Outcome::Finished(None) | Outcome::Panicked => fixed(StatusCode::BAD_GATEWAY),
        Outcome::MissedDeadline => fixed(StatusCode::GATEWAY_TIMEOUT),
    }
}

pub(crate) fn refused(refusal: Refusal) -> Reply {
    match refusal {
        Refusal::TooLarge => fixed(StatusCode::PAYLOAD_TOO_LARGE),
        Refusal::Rate { retry_after } => {
            let mut reply = fixed(StatusCode::TOO_MANY_REQUESTS);
            let seconds = (retry_after.as_secs_f64().ceil() as u64).max(1);
            reply.headers_mut().insert(RETRY_AFTER, seconds.into());
            reply
        }
        _ => fixed(StatusCode::SERVICE_UNAVAILABLE),
    }
}

/// A reply whose body is the status's own name.
pub(crate) fn fixed(status: StatusCode) -> Reply {
    let mut reply = text(format!("{status}\n"), "text/plain; charset=utf-8");
    *reply.status_mut() = status;
    reply
}

pub(crate) fn text(body: String, content_type: &'static str) -> Reply {
    let length = body.len();
    let mut reply = Response::new(body.into());
    let headers = reply.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    headers.insert(CONTENT_LENGTH, length.into());
    reply
}
