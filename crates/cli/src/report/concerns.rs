//! What a reviewer must know before anything else.

use ctopt_formats::Code;
use ctopt_formats::audit::Audit;
use ctopt_formats::check::Check;
use ctopt_formats::report::Severity::{self, Note, Open, Stop};
use ctopt_formats::report::{Concern, Status};
use ctopt_game::{Flaw, Review, ReviewError};
use ctopt_planner::words;

use super::evidence::{Bearing, CODE, Evidence, Outcome};
use super::{Dossier, bits};

fn concern(severity: Severity, code: &str, title: &str, message: impl Into<String>) -> Concern {
    Concern {
        code: code.to_owned(),
        severity,
        title: title.to_owned(),
        message: message.into(),
    }
}

/// Every concern, the gravest first.
pub fn of(dossier: &Dossier) -> Vec<Concern> {
    let mut all = match &dossier.review {
        Ok(review) => [flaws(dossier, review), limits(dossier, review)].concat(),
        Err(ReviewError::NoChoice) => {
            vec![concern(
                Stop,
                "no-choice",
                "There is no safe choice",
                "Nothing that was measured is as secure as the reference under this threat.",
            )]
        }
        Err(error) => vec![concern(
            Stop,
            "not-judged",
            "The plan's safety can't be worked out",
            sentence(error),
        )],
    };
    all.extend(dossier.audit.iter().flat_map(of_audit));
    all.extend(
        dossier
            .checks
            .iter()
            .flat_map(|check| of_check(check, dossier)),
    );
    all.extend(missing_evidence(dossier));
    all.extend(of_warnings(dossier));
    all.sort_by_key(|concern| std::cmp::Reverse(concern.severity));
    all
}

/// An error's message as a sentence.
fn sentence(error: &impl ToString) -> String {
    let text = error.to_string();
    let mut rest = text.chars();
    let first = String::from_iter(rest.next().map(|first| first.to_ascii_uppercase()));
    format!("{first}{}.", rest.as_str())
}

fn flaws(dossier: &Dossier, review: &Review) -> Vec<Concern> {
    let flawed = |flaw: &Flaw| match flaw {
        Flaw::Inconsistent(how) => concern(
            Stop,
            "inconsistent-plan",
            "The plan contradicts itself",
            sentence(how),
        ),
        Flaw::NegativeMargin { .. } => concern(
            Stop,
            "negative-margin",
            "The plan is unsafe: its key is too short",
            sentence(flaw),
        ),
        _ => concern(
            Stop,
            &flaw.code().to_string(),
            "The plan is unsafe: its budget doesn't protect the key",
            sentence(flaw),
        ),
    };
    let mut all = Vec::from_iter(review.flaws.iter().map(flawed));
    if dossier.mislabels_code() {
        let message =
            "The plan pads nothing, and the backend that it names is one that ctopt knows to leak.";
        all.push(concern(
            Stop,
            "not-constant-time",
            "The plan is unsafe: its code is not constant-time",
            message,
        ));
    }
    if dossier.leaky_choice().is_some() && dossier.enforce().is_none() {
        let message = "It is for comparison. It assumes that no reply is ever late, and that a release shows \
            nothing but its bucket. No server keeps to that, and `ctopt proxy` refuses the plan.";
        all.push(concern(
            Stop,
            "not-enforced",
            "The plan is not enforced",
            message,
        ));
    }
    if !review.proved {
        let message = format!(
            "The proof needs fresh blinding and an adversary who searches while measuring. {}",
            super::assumptions::why_unproved(dossier.plan)
        );
        all.push(concern(
            Stop,
            "not-proved",
            "The plan is not proved",
            message,
        ));
    }
    all
}

/// Where a sound plan gives less than it seems to.
fn limits(dossier: &Dossier, review: &Review) -> Vec<Concern> {
    let accepted = bits::accepted_loss(review).map(|lost| {
        let message = format!("The key may be up to {} bits weaker than the reference. Whoever solved the plan chose to allow that.", bits::up(lost));
        concern(Open, "accepted-loss", "The plan accepts a loss of security", message)
    });
    let sieve = bits::unpaid_sieve_loss(review).map(|lost| {
        let message = format!(
            "The longer key makes up for the leak against generic attacks only. If the leak could speed up \
             the sieve, up to {} bits would be lost. No such attack is known.",
            bits::up(lost)
        );
        concern(Note, "sieve-not-paid", "The number field sieve is not paid for", message)
    });
    let stand_in = dossier.backend().filter(|backend| backend.built_in()).map(|backend| {
        let message = format!("{backend} is ctopt's own, for measuring, and has had no security review. The code that you deploy in its place needs its own timings and tests.");
        concern(Note, "stand-in", "The chosen code is a stand-in", message)
    });
    accepted
        .into_iter()
        .chain(sieve)
        .chain(stand_in)
        .filter(|_| dossier.is_sound())
        .collect()
}

fn of_another<D>(evidence: &Evidence<D>, title: &str) -> Option<Concern> {
    let Bearing::Other(differences) = &evidence.bearing else {
        return None;
    };
    let message = format!(
        "{} differs from this plan in its {}, so it vouches for nothing here.",
        evidence.file,
        words::list(differences)
    );
    Some(concern(Open, "other-plan", title, message))
}

fn of_audit(audit: &Evidence<Audit>) -> Vec<Concern> {
    let mut all = Vec::from_iter(of_another(audit, "The audit is of another plan"));
    if audit.outcome == Outcome::Failed {
        let reasons = Vec::from_iter(
            audit
                .document
                .failures
                .iter()
                .map(|failure| failure.message.as_str()),
        );
        let reasons = if reasons.is_empty() {
            "Its figures are not those of a pass.".to_owned()
        } else {
            reasons.join(" ")
        };
        all.push(concern(
            Stop,
            "audit-failed",
            "The audit failed",
            format!("{}: {reasons}", audit.file),
        ));
    }
    all
}

fn of_check(check: &Evidence<Check>, dossier: &Dossier) -> Vec<Concern> {
    let mut all = Vec::from_iter(of_another(
        check,
        "A check is of another plan or other code",
    ));
    let found = format!("{}: {}", check.file, check.finding());
    let unpadded = dossier.leaky_choice().is_some()
        && check.document.releases.is_none()
        && check.document.flaws.is_empty();
    all.extend(match (check.outcome, &check.bearing) {
        (Outcome::Failed, Bearing::ItsCode) if unpadded => {
            Some(concern(Note, "leaks-unpadded", "Without padding the code leaks, as the plan expects", found))
        }
        (Outcome::Failed, Bearing::UsersCode) if unpadded => {
            let message = format!(
                "{found} The plan pays for times that follow the key, once inputs are blinded. It doesn't pay \
                 for times that follow the input, such as a padding oracle's."
            );
            Some(concern(Open, "leaks-unpadded", "A check without the plan found a leak", message))
        }
        (Outcome::Failed, Bearing::Other(differences)) if unpadded || differences.contains(&CODE) => {
            Some(concern(Open, "other-code-leaks", "A check of other code found a leak", found))
        }
        (Outcome::Failed, _) => Some(concern(Stop, "check-failed", "A check failed", found)),
        (Outcome::Inconclusive, _) => Some(concern(Open, "check-inconclusive", "A check was inconclusive", found)),
        (Outcome::Passed, Bearing::UsersCode) if check.is_clean() && dossier.leaky_choice().is_none() => {
            let message = format!("{found} Confirm that what it ran is the code to be deployed, since no document shows that.");
            Some(concern(Note, "check-subject", "A check of your own code passed", message))
        }
        (Outcome::Passed, _) => check.doubts().next().map(|doubt| {
            concern(Open, "check-doubtful", "A check passed, with a doubt", format!("{}: {}", check.file, doubt.message))
        }),
    });
    all
}

fn missing_evidence(dossier: &Dossier) -> Vec<Concern> {
    let Some(choice) = &dossier.plan.choice else {
        return Vec::new();
    };
    let mut all = Vec::new();
    let tests_it = |check: &Evidence<Check>| {
        check.bearing == Bearing::ThisPlan || (choice.constant_time && check.counts())
    };
    if !dossier.checks.iter().any(tests_it) {
        let message = match choice.constant_time {
            true => {
                "No leak test of the chosen code is attached, so that it is constant-time is taken on trust."
            }
            false => {
                "No leak test of this plan at work is attached, so nothing shows that its padding holds."
            }
        };
        all.push(concern(
            Open,
            "not-checked",
            "The choice has not been tested",
            message,
        ));
    }
    let passed = dossier
        .checks
        .iter()
        .any(|check| tests_it(check) && check.is_clean());
    let residual = super::assumptions::residual(dossier, dossier.enforce());
    if passed && dossier.enforce().is_some() && residual.status == Status::OnTrust {
        let message = format!(
            "The plan assumes this, and no check that passed would have seen a breach of that size: {}",
            residual.claim
        );
        all.push(concern(
            Open,
            "residual-unresolved",
            "The checks were too coarse to test the padding",
            message,
        ));
    }
    if dossier.audit.is_none() && !choice.constant_time {
        let message = "Nothing shows that the threat and the costs are still those that the plan was solved for.";
        all.push(concern(
            Note,
            "not-audited",
            "No audit is attached",
            message,
        ));
    }
    all
}

/// The warnings that bear on safety or on the decision. The page lists the others with the sources.
fn of_warnings(dossier: &Dossier) -> impl Iterator<Item = Concern> {
    let audits = dossier.audit.iter().filter(|audit| audit.counts());
    let mut warnings = Vec::from_iter(&dossier.plan.warnings);
    warnings.extend(
        audits
            .flat_map(|audit| &audit.document.warnings)
            .filter(|own| {
                dossier
                    .plan
                    .warnings
                    .iter()
                    .all(|seen| seen.code != own.code)
            }),
    );
    warnings.into_iter().filter_map(|warning| {
        let (severity, title) = match warning.code {
            Code::AlreadyPadded => (Open, "The audit's timings were already padded"),
            Code::BatchAverages => (Open, "The timings are averages"),
            Code::LoadAboveRate => (Open, "The load is above the access rate"),
            Code::QuickLook => (Open, "The costs are from a quick look"),
            Code::RsaPadding => (Open, "Removing RSA's padding is not covered"),
            Code::TooClose => (Note, "The costs are too close to call"),
            _ => return None,
        };
        Some(concern(
            severity,
            &warning.code.to_string(),
            title,
            &warning.message,
        ))
    })
}
