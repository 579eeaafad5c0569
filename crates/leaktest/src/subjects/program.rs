//! Checking the times that a user's program reports.

use std::sync::atomic::AtomicBool;

use ctopt_formats::Unit;
use ctopt_formats::check::{Reason, Role};

use crate::comparison::{Comparison, in_turns};
use crate::conversation::{Conversation, UserProgram};
use crate::effort::Watch;
use crate::error::Result;
use crate::results::Results;
use crate::subject::Subject;

pub struct ProgramSubject(Conversation);

impl ProgramSubject {
    /// Starts the program, and plays one round that doesn't count. So the time budget need not
    /// cover a compiler, or a runtime's start and warm-up.
    pub fn open(
        user: UserProgram,
        seed: u64,
        interrupted: &AtomicBool,
    ) -> Result<Box<dyn Subject>> {
        let mut conversation = Conversation::start(&user, &user.invocation, seed)?;
        conversation.play_batch(1, interrupted)?;
        conversation.observations.iter_mut().for_each(Vec::clear);
        Ok(Box::new(Self(conversation)))
    }
}

impl Subject for ProgramSubject {
    fn sample(&mut self, samples: usize, watch: &mut Watch<'_>) -> Result<()> {
        self.0.play(samples, watch)
    }

    fn finish(&mut self) -> Result<()> {
        self.0.finish()
    }

    fn results(&self) -> Results {
        let Conversation {
            tests,
            observations,
            ..
        } = &self.0;
        let design = in_turns(Unit::Ns, tests.len());
        let mut comparisons = Vec::new();
        for ((name, classes), times) in tests.iter().zip(observations) {
            let classes = classes.map(|(_, name)| name);
            comparisons.push(Comparison::new(
                *name,
                Role::Test,
                classes,
                times.clone(),
                &design,
            ));
        }
        let (twin, times) = (
            &comparisons[0].classes[0],
            observations[tests.len()].clone(),
        );
        comparisons.push(Comparison::null_control(twin, times, design));
        let mut results = Results::new(self.0.source(), comparisons);
        results.warnings.extend(self.0.unverified());
        if self.0.ignored_input() {
            results.reason = Reason::InputIgnored;
        } else if self.0.missed_results() {
            results.reason = Reason::ResultsMissing;
        }
        if results.reason(None) == Reason::NoDifference {
            results.warnings.extend(self.0.too_quick());
        }
        results
    }
}
