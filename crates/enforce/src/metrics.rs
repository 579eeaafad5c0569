//! The counts that Prometheus scrapes.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use strum::VariantArray;

use crate::refusal::{Reason, Refusal};
use crate::release::{Outcome, Released};

/// The upper ends of the histogram's bins, in seconds.
const LATENESS_BINS: [f64; 9] = [1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 1e-1, 1.0];

/// Every series exists from the start, so that an alert sees its first increase.
pub(crate) struct Metrics {
    registry: Registry,
    released: Vec<Counter>,
    deadline_missed: Counter,
    refused: Vec<Counter>,
    lateness: Histogram,
}

impl Metrics {
    pub(crate) fn new(buckets: usize) -> Self {
        let mut registry = Registry::with_prefix("ctopt");
        let released = labelled_counters(
            &mut registry,
            ["released", "Replies released at each boundary", "bucket"],
            (0..buckets).map(|bucket| bucket.to_string()),
        );
        let refused = labelled_counters(
            &mut registry,
            ["refused", "Requests that were not run", "reason"],
            (Reason::VARIANTS.iter()).map(|reason| <&str>::from(reason).to_owned()),
        );
        let deadline_missed = Counter::default();
        let help = "Requests that were unfinished at the last boundary";
        registry.register("deadline_missed", help, deadline_missed.clone());
        let lateness = Histogram::new(LATENESS_BINS);
        let help = "How long after its drawn time a reply was released";
        registry.register("release_lateness_seconds", help, lateness.clone());
        Self {
            registry,
            released,
            deadline_missed,
            refused,
            lateness,
        }
    }

    pub(crate) fn count_release<T>(&self, released: &Released<T>) {
        match released.outcome {
            Outcome::MissedDeadline => self.deadline_missed.inc(),
            _ => self.released[released.bucket].inc(),
        };
        (self.lateness).observe((released.actual - released.drawn).as_secs_f64());
    }

    pub(crate) fn count_refusal(&self, refusal: Refusal) {
        self.refused[Reason::from(refusal) as usize].inc();
    }

    pub(crate) fn to_text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string can't fail");
        text
    }
}

/// Registers one counter for each value of a label.
fn labelled_counters(
    registry: &mut Registry,
    [name, help, label]: [&'static str; 3],
    values: impl Iterator<Item = String>,
) -> Vec<Counter> {
    let family = Family::<[(&str, String); 1], Counter>::default();
    registry.register(name, help, family.clone());
    (values.map(|value| family.get_or_create_owned(&[(label, value)]))).collect()
}
