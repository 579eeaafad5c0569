//! Reading a whole request before the clock starts, and a whole reply before it stops.

use std::pin::pin;

use bytes::{Buf, BufMut, Bytes};
use http::header::CONTENT_LENGTH;
use http::{Method, Request, Response, StatusCode, Version};
use http_body::Body;
use http_body_util::{BodyExt, Full};

use super::replies::{self, Reply};
use super::{Rules, headers};
use crate::{Enforcer, Refusal};

enum BodyError {
    TooLarge,
    Broken,
}

/// Why a request was not read.
pub(crate) enum Unread {
    TooLarge,
    Faulty(StatusCode),
}

impl Unread {
    pub(crate) fn reply(self, enforcer: &Enforcer) -> Reply {
        match self {
            Self::TooLarge => {
                enforcer.count_refusal(Refusal::TooLarge);
                replies::refused(Refusal::TooLarge)
            }
            Self::Faulty(status) => replies::fixed(status),
        }
    }
}

impl Rules {
    pub(crate) async fn read_request(
        &self,
        request: Request<impl Body>,
    ) -> Result<Request<Bytes>, Unread> {
        let (head, body) = request.into_parts();
        if head.method == Method::CONNECT || headers::has_unknown_coding(&head.headers) {
            return Err(Unread::Faulty(StatusCode::NOT_IMPLEMENTED));
        }
        let body = read_body(body, self.max_request_bytes);
        match tokio::time::timeout(self.client_timeout, body).await {
            Ok(Ok(body)) => Ok(Request::from_parts(head, body)),
            Ok(Err(BodyError::TooLarge)) => Err(Unread::TooLarge),
            Ok(Err(BodyError::Broken)) => Err(Unread::Faulty(StatusCode::BAD_REQUEST)),
            Err(_) => Err(Unread::Faulty(StatusCode::REQUEST_TIMEOUT)),
        }
    }

    /// The reply as the client will get it, or `None` if it can't pass.
    pub(crate) async fn read_reply(
        &self,
        method: Method,
        reply: Response<impl Body>,
    ) -> Option<Reply> {
        let (mut head, body) = reply.into_parts();
        if head.status.is_informational() || headers::has_unknown_coding(&head.headers) {
            return None;
        }
        let body = read_body(body, self.max_reply_bytes).await.ok()?;
        headers::remove_hop_by_hop(&mut head.headers);
        headers::remove_times(&mut head.headers, &self.drop_headers);
        if [StatusCode::NO_CONTENT, StatusCode::NOT_MODIFIED].contains(&head.status) {
            head.headers.remove(CONTENT_LENGTH);
        } else if method != Method::HEAD {
            head.headers.insert(CONTENT_LENGTH, body.len().into());
        }
        head.version = Version::default();
        Some(Response::from_parts(head, Full::new(body)))
    }
}

/// Leaves out trailers. It copies each piece, since keeping tiny ones would take many times `limit`.
async fn read_body(body: impl Body, limit: usize) -> Result<Bytes, BodyError> {
    if body.size_hint().lower() > limit as u64 {
        return Err(BodyError::TooLarge);
    }
    let (mut body, mut whole) = (pin!(body), Vec::new());
    while let Some(frame) = body.frame().await {
        if let Ok(piece) = frame.map_err(|_| BodyError::Broken)?.into_data() {
            if piece.remaining() > limit - whole.len() {
                return Err(BodyError::TooLarge);
            }
            whole.put(piece);
        }
    }
    Ok(whole.into())
}
