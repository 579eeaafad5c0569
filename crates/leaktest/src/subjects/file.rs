//! Checking a file of timings in two classes.

use ctopt_formats::check::{Examined, Role};
use ctopt_formats::{Code, Unit, Warning};
use ctopt_timings::leak::{Design, Pairing};
use ctopt_timings::{Interleaving, TwoClasses};

use crate::comparison::Comparison;
use crate::effort::Watch;
use crate::error::Result;
use crate::results::Results;
use crate::subject::Subject;

pub struct FileSubject {
    pub name: String,
    pub timings: TwoClasses,
}

impl Subject for FileSubject {
    fn unit(&self) -> Unit {
        self.timings.unit
    }

    fn default_samples(&self) -> usize {
        0
    }

    fn sample(&mut self, _: usize, _: &mut Watch<'_>) -> Result<()> {
        Ok(())
    }

    fn results(&self) -> Results {
        let Self { name, timings } = self;
        let pairing = match timings.interleaving {
            _ if timings.paired => Pairing::Rows,
            Interleaving::Interleaved => Pairing::Neighbours,
            _ => Pairing::Unpaired,
        };
        let (observations, divisor) = match &timings.thousandths {
            Some(thousandths) => (thousandths, 1000.0),
            None => (&timings.observations, 1.0),
        };
        let mut design = Design::new(timings.unit, pairing);
        // A counter that reads nothing but zero is broken.
        design.exact &= observations.iter().any(|&(_, value)| value > 0);
        let classes = timings.names.each_ref().map(String::as_str);
        let mut test = Comparison::new("file", Role::Test, classes, observations.clone(), &design);
        test.divisor = divisor;

        let source = Examined::File {
            file: name.clone(),
            file_format: Some(timings.format.to_owned()),
        };
        let mut results = Results::new(source, vec![test]);
        let mut warn = |code, message| results.warnings.push(Warning::new(code, message));
        for note in &timings.notes {
            warn(Code::FileNote, format!("{name}: {note}"));
        }
        if let Some(batched) = &timings.batched {
            warn(Code::BatchAverages, format!("{name}: {batched}."));
        }
        match timings.interleaving {
            Interleaving::Interleaved => {}
            Interleaving::Separate => warn(
                Code::NotInterleaved,
                "The classes were not interleaved, so a drift of the machine looks like a leak, or \
                 hides one. Measure again, picking the class at random for each sample."
                    .into(),
            ),
            _ => warn(
                Code::OrderUnknown,
                "The file doesn't show whether the classes were interleaved. If they were not, a \
                 drift of the machine looks like a leak."
                    .into(),
            ),
        }
        results
    }
}
