//! The tower layer.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::SystemTime;

use bytes::Bytes;
use http::{Request, Response};
use http_body::Body;
use http_body_util::Full;
use tower::{Layer, Service};

use super::filter::{Filter, WholeRequest};
use super::replies::{BadReply, Reply};
use super::{READY_TIMEOUT, Rules, replies};
use crate::slot::Slot;
use crate::{Client, Enforcer, Refusal, Released};

/// Holds the replies of the service inside it to an enforcer's plan or deadline.
///
/// All that is inside the layer is timed, extractors too. Parse and check the input in a layer
/// outside it, and pass the result in the request's extensions. The service runs on the enforcer's
/// threads, where it may compute without `spawn_blocking`. An error or a panic becomes a fixed 502.
///
/// To share the queue and the rate fairly, put a [`Client`] in each request's extensions, or set
/// [`Rules::client_header`].
#[derive(Clone, Debug)]
pub struct EnforceLayer {
    enforcer: Enforcer,
    filter: Arc<Filter>,
}

impl EnforceLayer {
    /// Every service that is made from this layer shares the enforcer's slots and ledger.
    pub fn new(enforcer: Enforcer, rules: Rules) -> Self {
        Self {
            filter: Arc::new(Filter::new(rules, &enforcer)),
            enforcer,
        }
    }
}

impl<S> Layer<S> for EnforceLayer {
    type Service = Enforce<S>;

    fn layer(&self, inner: S) -> Enforce<S> {
        Enforce {
            layer: self.clone(),
            inner,
        }
    }
}

/// A service inside an [`EnforceLayer`].
#[derive(Clone, Debug)]
pub struct Enforce<S> {
    layer: EnforceLayer,
    inner: S,
}

impl<S, RequestBody, ReplyBody> Service<Request<RequestBody>> for Enforce<S>
where
    S: Service<Request<Full<Bytes>>, Response = Response<ReplyBody>> + Clone + Send + 'static,
    S::Future: Send,
    RequestBody: Body + Send + 'static,
    ReplyBody: Body + Send,
{
    type Response = Response<Full<Bytes>>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    /// Always ready: a request that finds the queue full is answered, and not held back.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<RequestBody>) -> Self::Future {
        let Self { layer, inner } = self.clone();
        Box::pin(async move {
            let (filter, enforcer) = (&layer.filter, &layer.enforcer);
            let client = (filter.named_client(request.headers()))
                .or_else(|| request.extensions().get().copied())
                .unwrap_or_default();
            let version = request.version();
            let refusal = match filter.read_request(request, |_| Ok(())).await {
                Ok(request) => match run(&layer, client, inner, request).await {
                    Ok(release) => return Ok(*release),
                    Err(refusal) => {
                        enforcer.0.slow_a_flood(refusal).await;
                        replies::refused(refusal, enforcer)
                    }
                },
                Err(bad) => bad.reply(version, enforcer),
            };
            enforcer.0.gate.pass().await;
            Ok(*refusal)
        })
    }
}

async fn run<S, ReplyBody>(
    layer: &EnforceLayer,
    client: Client,
    mut inner: S,
    request: WholeRequest,
) -> Result<Reply, Refusal>
where
    S: Service<Request<Full<Bytes>>, Response = Response<ReplyBody>> + Send + 'static,
    S::Future: Send,
    ReplyBody: Body + Send,
{
    let slot = Slot::acquire(&layer.enforcer.0, client).await?;
    // Waiting for the service on the clock would let other clients slide the boundary.
    let ready = poll_fn(|context| inner.poll_ready(context).map(|ready| ready.is_ok()));
    if tokio::time::timeout(READY_TIMEOUT, ready).await != Ok(true) {
        return Err(Refusal::Upstream);
    }
    let query = slot.take_query().await?;
    let filter = Arc::clone(&layer.filter);
    let work = async move {
        let (method, started) = (request.method().clone(), SystemTime::now());
        let answer = inner.call(*request).await.ok();
        let reply = match answer {
            Some(answer) => filter.read_reply(&method, started, answer).await,
            None => Err(BadReply::Broken),
        };
        // The service is kept until the release, since dropping it may free a permit of its own.
        (reply, inner)
    };
    let at_release = |released: Released<_>| {
        let (outcome, inner) = released.outcome.split();
        (replies::released(outcome), inner)
    };
    slot.run(query, work, at_release).await
}
