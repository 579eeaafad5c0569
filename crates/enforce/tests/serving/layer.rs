//! The tower layer.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll};
use std::time::Instant;

use bytes::Bytes;
use ctopt_enforce::http::{EnforceLayer, Rules};
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use tower::{Layer, Service, ServiceExt, service_fn};

use crate::support::*;

fn post(path: &str, body: &str) -> Request<Full<Bytes>> {
    Request::post(path).body(body.to_owned().into()).unwrap()
}

async fn handle(request: Request<Full<Bytes>>) -> Result<Response<Full<Bytes>>, &'static str> {
    let reply = Response::builder().header("server-timing", "db;dur=3");
    let reply = match request.uri().path() {
        "/echo" => reply.status(418).body(request.into_body()),
        "/large" => reply.body(vec![0; (1 << 20) + 1].into()),
        "/upgrade" => reply.status(101).body(Full::default()),
        "/error" => return Err("a secret reason"),
        "/hang" => pending().await,
        _ => panic_quietly(),
    };
    Ok(reply.unwrap())
}

#[tokio::test]
async fn replies_and_failures_are_held_and_say_nothing_of_the_work() {
    for (boundaries, least, path, status, body) in [
        (PATIENT, 60, "/echo", 418, "hello"),
        (PATIENT, 60, "/large", 502, "502 Bad Gateway\n"),
        (PATIENT, 60, "/upgrade", 502, "502 Bad Gateway\n"),
        (PATIENT, 60, "/error", 502, "502 Bad Gateway\n"),
        (PATIENT, 60, "/panic", 502, "502 Bad Gateway\n"),
        (HASTY, 200, "/hang", 504, "504 Gateway Timeout\n"),
    ] {
        let layer = EnforceLayer::new(enforcer(boundaries, 1, 0), Rules::default());
        let before = Instant::now();
        let reply = layer.layer(service_fn(handle)).oneshot(post(path, "hello"));
        let (head, got) = reply.await.unwrap().into_parts();
        assert!(before.elapsed() >= ms(least), "{path}");
        assert_eq!(head.status, status, "{path}");
        assert_eq!(head.headers["content-length"], body.len().to_string());
        assert!(!head.headers.contains_key("server-timing"));
        assert_eq!(got.collect().await.unwrap().to_bytes(), body);
    }
}

#[tokio::test]
async fn a_large_request_never_reaches_the_service() {
    let enforcer = enforcer(PATIENT, 1, 0);
    let service = EnforceLayer::new(enforcer.clone(), Rules::default()).layer(service_fn(handle));
    for (length, status) in [((16 << 10) + 1, 413), (16 << 10, 418)] {
        let reply = service.clone().oneshot(post("/echo", &"x".repeat(length)));
        assert_eq!(reply.await.unwrap().status(), status);
    }
    assert_eq!(metric(&enforcer, "ctopt_released_total"), 1);
    assert_eq!(
        metric(&enforcer, r#"ctopt_refused_total{reason="too_large"}"#),
        1
    );
}

/// A service that holds its thread for longer than the deadline before it is ready, and then hangs.
#[derive(Clone)]
struct SlowToStart(Arc<AtomicUsize>);

impl Service<Request<Full<Bytes>>> for SlowToStart {
    type Response = Response<Full<Bytes>>;
    type Error = ();
    type Future = std::future::Pending<Result<Self::Response, ()>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ()>> {
        std::thread::sleep(ms(250));
        self.0.fetch_add(1, SeqCst);
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Request<Full<Bytes>>) -> Self::Future {
        pending()
    }
}

#[tokio::test]
async fn the_service_gets_ready_before_the_clock_starts() {
    let service = SlowToStart(Arc::default());
    let layer = EnforceLayer::new(enforcer(HASTY, 1, 0), Rules::default());
    let before = Instant::now();
    let reply = layer.layer(service.clone()).oneshot(post("/", "")).await;
    assert_eq!(reply.unwrap().status(), 504);
    assert!(before.elapsed() >= ms(250 + HASTY[1]));
    assert_eq!(service.0.load(SeqCst), 1);
}
