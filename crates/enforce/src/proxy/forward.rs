//! One request's way through the proxy.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use http::header::{EXPECT, HOST, VIA};
use http::request::Parts;
use http::{HeaderValue, Method, Request, Uri, Version};
use http_body::Body;
use hyper::body::Incoming;
use prometheus_client::metrics::counter::Counter;

use super::UpstreamAddress;
use super::address::host_header;
use super::connection::{Answer, Connection, Phase};
use super::record::Recorder;
use super::upstream::Upstream;
use crate::http::filter::{BadRequest, Filter, WholeRequest};
use crate::http::{Rules, replies};
use crate::slot::Slot;
use crate::{Client, Enforcer, Outcome, Refusal, Released};

#[derive(Debug)]
pub(super) struct Forwarder {
    pub(super) enforcer: Enforcer,
    pub(super) filter: Filter,
    pub(super) upstream: Upstream,
    pub(super) recorder: Option<Recorder>,
    /// The requests that reached the upstream, and got no reply that could pass.
    pub(super) failures: Counter,
    pub(super) is_stopping: AtomicBool,
}

impl Forwarder {
    pub(super) fn new(enforcer: Enforcer, rules: Rules, upstream: UpstreamAddress) -> Self {
        Self {
            filter: Filter::new(rules, &enforcer),
            upstream: Upstream::new(upstream, enforcer.clone()),
            enforcer,
            recorder: None,
            failures: Counter::default(),
            is_stopping: AtomicBool::new(false),
        }
    }

    pub(super) async fn answer(
        self: Arc<Self>,
        request: Box<Request<Incoming>>,
        connection: Arc<Connection>,
    ) -> Answer {
        let client = (self.filter.named_client(request.headers())).unwrap_or(connection.peer);
        let (version, filter) = (request.version(), &self.filter);
        let request = match filter
            .read_request(*request, |head| self.rewrite(head))
            .await
        {
            Ok(request) => request,
            Err(bad) => return Answer::Other(bad.reply(version, &self.enforcer)),
        };
        connection.enter(Phase::Busy);
        match self.forward(client, request).await {
            Ok(release) => release,
            Err(refusal) => {
                if let (Refusal::Upstream, Some(recorder)) = (refusal, &self.recorder) {
                    recorder.add_unsent();
                }
                self.enforcer.0.slow_a_flood(refusal).await;
                Answer::Other(replies::refused(refusal, &self.enforcer))
            }
        }
    }

    /// Makes the head fit for the upstream. Whatever host it names, only its path is asked for.
    fn rewrite(&self, head: &mut Parts) -> Result<(), BadRequest> {
        let headers = &mut head.headers;
        let target = head.uri.path_and_query().cloned().filter(|target| {
            target.path().starts_with('/') || (target == "*" && head.method == Method::OPTIONS)
        });
        let hosts = headers.get_all(HOST).iter().count();
        let has_one_host = hosts == 1 || (hosts == 0 && head.version == Version::HTTP_10);
        let (Some(target), true) = (target, has_one_host) else {
            return Err(BadRequest::Malformed);
        };
        let host = head
            .uri
            .authority()
            .map(host_header)
            .or_else(|| headers.get(HOST).cloned())
            .unwrap_or_else(|| self.upstream.address.host_header());
        headers.remove(EXPECT);
        headers.insert(HOST, host);
        let via = match head.version {
            Version::HTTP_10 => "1.0 ctopt",
            _ => "1.1 ctopt",
        };
        headers.append(VIA, HeaderValue::from_static(via));
        head.uri = Uri::from(target);
        head.version = Version::HTTP_11;
        Ok(())
    }

    async fn forward(
        self: &Arc<Self>,
        client: Client,
        request: WholeRequest,
    ) -> Result<Answer, Refusal> {
        let slot = Slot::acquire(&self.enforcer.0, client).await?;
        let link = self.upstream.link().await.ok_or(Refusal::Upstream)?;
        let query = match slot.take_query().await {
            Ok(query) => query,
            Err(refusal) => {
                self.upstream.put_back(link);
                return Err(refusal);
            }
        };
        let body_bytes = request.body().size_hint().lower();
        let (worker, this) = (Arc::clone(self), Arc::clone(self));
        let work = async move { (worker.upstream.exchange(link, request, &worker.filter)).await };
        let at_release = move |released: Released<(_, Option<_>)>| {
            let (outcome, link) = released.outcome.split();
            if matches!(outcome, Outcome::Finished(Err(_)) | Outcome::Panicked) {
                this.failures.inc();
            }
            let reply = replies::released(outcome);
            if let Some(recorder) = &this.recorder {
                recorder.add(released.drawn, reply.status(), body_bytes);
            }
            let unfit = link.flatten().and_then(|link| this.upstream.put_back(link));
            (Answer::Release(reply, released.write_at), unfit)
        };
        slot.run(query, work, at_release).await
    }
}
