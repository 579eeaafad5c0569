//! The page for a security reviewer, made from saved documents alone.
//!
//! No document is believed where it can be checked: the plan's safety is worked out again, a
//! verdict is held to the findings under it, and evidence counts only for the plan that it is of.

mod assumptions;
mod bits;
mod concerns;
mod evidence;
mod page;
mod steps;
mod summary;

use ctopt_formats::audit::Audit;
use ctopt_formats::check::Check;
use ctopt_formats::plan::{Candidate, Enforce, Plan};
use ctopt_formats::report::{Report, Severity};
use ctopt_game::{Review, ReviewError};
use ctopt_planner::choice::check_backend;
use ctopt_planner::names::Named;
use ctopt_planner::words;
use ctopt_workloads::Backend;

use evidence::Evidence;
pub use page::standing;

/// A plan with its evidence.
pub struct Dossier<'a> {
    plan: &'a Plan,
    /// The plan's file. A plan that was just solved has none.
    file: Option<String>,
    review: Result<Review, ReviewError>,
    audit: Option<Evidence<Audit>>,
    checks: Vec<Evidence<Check>>,
}

impl<'a> Dossier<'a> {
    pub fn new(plan: &'a Plan, file: Option<String>) -> Self {
        Self {
            plan,
            file,
            review: Review::of(plan),
            audit: None,
            checks: Vec::new(),
        }
    }

    pub fn add_audit(&mut self, file: String, audit: Audit) {
        self.audit = Some(Evidence::of_audit(file, audit, self.plan));
    }

    pub fn add_check(&mut self, file: String, check: Check) {
        self.checks.push(Evidence::of_check(file, check, self.plan));
    }

    pub fn findings(&self) -> Report {
        let concerns = concerns::of(self);
        Report {
            format: Default::default(),
            version: 1,
            severity: concerns
                .first()
                .map_or(Severity::Note, |gravest| gravest.severity),
            summary: summary::of(self, &concerns),
            margin_bits: self.review.as_ref().ok().map(|review| review.margin_bits),
            assumptions: assumptions::of(self),
            next_steps: steps::of(self, &concerns),
            concerns,
        }
    }

    /// The whole HTML file.
    pub fn page(&self, title: Option<&str>) -> String {
        page::render(self, &self.findings(), title)
    }

    fn leaky_choice(&self) -> Option<&'a Candidate> {
        self.plan
            .choice
            .as_ref()
            .filter(|choice| !choice.constant_time)
    }

    /// The terms of enforcement. Constant-time code runs under none, whatever its plan says.
    fn enforce(&self) -> Option<Enforce> {
        self.leaky_choice().and(self.plan.enforce)
    }

    /// The chosen backend, unless it is the user's own.
    fn backend(&self) -> Option<Backend> {
        Backend::find(&self.plan.choice.as_ref()?.backend)
    }

    /// Whether the plan takes one of ctopt's leaky backends for constant-time.
    fn mislabels_code(&self) -> bool {
        check_backend(self.plan).is_err()
    }

    /// Whether the plan could be judged, and nothing in it is wrong.
    fn is_sound(&self) -> bool {
        self.review
            .as_ref()
            .is_ok_and(|review| review.flaws.is_empty())
            && !self.mislabels_code()
    }

    fn cost(&self, cost: f64) -> String {
        words::cost(cost, self.plan.unit)
    }

    fn key(&self, bits: u32) -> String {
        words::key(&self.plan.key, bits)
    }
}
