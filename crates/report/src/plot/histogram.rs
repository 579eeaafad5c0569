//! Histograms of timings: under their release times, or of two classes.

use ctopt_formats::capacity::Histogram;
use ctopt_formats::{Unit, show};

use super::chart::{CLASSES, Chart, Drawing, INK, Series, TIMINGS, extent};
use super::scale::Scale;

const MOST_BARS: u64 = 160;

/// Costs in rising order, each with how often it was measured.
pub(crate) struct Counts(Vec<(u64, f64)>);

impl Counts {
    fn of(counts: impl Iterator<Item = (u64, f64)>) -> Self {
        let mut counts = Vec::from_iter(counts.filter(|&(_, count)| count > 0.0));
        counts.sort_unstable_by_key(|&(cost, _)| cost);
        Self(counts)
    }

    fn of_samples(mut samples: Vec<u64>) -> Self {
        samples.sort_unstable();
        let runs = samples.chunk_by(u64::eq);
        Self::of(runs.map(|run| (run[0], run.len() as f64)))
    }

    pub(crate) fn of_plan(Histogram { costs, counts }: &Histogram) -> Self {
        let bins = costs.iter().zip(counts);
        Self::of(bins.map(|(&cost, &count)| (cost, count as f64)))
    }

    pub(crate) fn total(&self) -> f64 {
        self.0.iter().map(|&(_, count)| count).sum()
    }

    /// The share of the timings up to each of `edges` and above the one before, and then the rest.
    pub(crate) fn shares(&self, edges: &[u64]) -> Vec<f64> {
        let (mut shares, total) = (vec![0.0; edges.len() + 1], self.total());
        for &(cost, count) in &self.0 {
            shares[edges.partition_point(|&edge| edge < cost)] += count / total;
        }
        shares
    }

    /// The range without its far tail: up to the 99.5th percentile, but no further above the 90th
    /// than eight times the span below that.
    fn body(&self) -> Option<[f64; 2]> {
        let reaching = |share: f64| {
            let mut left = share * self.total();
            let last = self.0.iter().find(|(_, count)| {
                left -= count;
                left <= 0.0
            });
            last.map(|&(cost, _)| cost as f64)
        };
        let (low, most) = (reaching(0.0)?, reaching(0.9)?);
        Some([low, reaching(0.995)?.min(most + 8.0 * (most - low))])
    }
}

/// The edges of bars over `range`, so that no bar crosses a release time. Their width is a power of
/// two, so that each holds whole bins of a plan's histogram.
fn edges([low, high]: [f64; 2], least_width: u64, boundaries: &[u64]) -> Vec<u64> {
    let [low, high] = [low - 1.0, high.max(1.0)].map(|end| (end as u64).min(1 << 52));
    let width = ((high - low) / MOST_BARS).max(least_width);
    let width = width.next_power_of_two();
    let mut edges = Vec::from_iter((low / width..=high.div_ceil(width)).map(|bar| bar * width));
    edges.extend(boundaries.iter().filter(|&&one| low < one && one < high));
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// One class of timings in grey, or two in their own colours.
fn chart(what: &str, classes: &[(&str, &Counts)], edges: &[u64], unit: Unit) -> Chart {
    let (mut series, mut tallest, mut beyond) = (Vec::new(), 0f64, 0.0);
    // Costs are whole numbers, and the bar of one alone is centred on it.
    let places = Vec::from_iter(edges.iter().map(|&edge| edge as f64 + 0.5));
    for (index, &(name, counts)) in classes.iter().enumerate() {
        let mut shares = counts.shares(edges);
        // No bar starts below zero, so the first also takes the costs of zero.
        shares[1] += shares[0];
        beyond += shares[edges.len()] * counts.total();
        let bar = |(&[from, to], share): (&[f64; 2], &f64)| [from, to, 100.0 * share];
        let bars = Vec::from_iter(places.array_windows().zip(&shares[1..]).map(bar));
        tallest = bars.iter().fold(tallest, |most, bar| most.max(bar[2]));
        // Where two colours of bars overlapped, they would mix to a third.
        series.push(match (index, classes.len()) {
            (0, 1) => Series::new(name, TIMINGS, Drawing::Bars(bars)),
            (0, _) => Series::new(name, CLASSES[0], Drawing::Bars(bars)),
            _ => Series::new(name, CLASSES[1], Drawing::Outline(bars)),
        });
    }
    let largest = classes.iter().filter_map(|(_, counts)| counts.0.last());
    let note = format!(
        "Beyond the scale: {}, up to {}.",
        show::counted(beyond.round() as u64, "timing"),
        show::cost(extent(largest.map(|&(cost, _)| cost as f64))[1], unit)
    );
    let totals = classes.iter().map(|(_, counts)| counts.total() as u64);
    Chart {
        title: String::new(),
        subtitle: format!("{} timings", show::list(totals.map(show::count))),
        x: Scale::costs(what, extent(places), unit),
        y: Scale::linear("share of timings (%)", [0.0, tallest * 1.05]),
        series,
        notes: Vec::from_iter((beyond > 0.0).then_some(note)),
    }
}

/// Timings under their release times. Far release times are named, not drawn.
fn released(counts: &Counts, boundaries: &[u64], bars_to_an_octave: f64, unit: Unit) -> Chart {
    let [low, high] = counts.body().unwrap_or_default();
    // Headroom puts release times a little above the timings, however narrow those are.
    let reach = (high + 1.5 * (high - low)).max(high * 1.12);
    let mark = |&boundary: &u64| (boundary as f64, show::boundary(boundary, unit));
    let marks = boundaries.iter().map(mark);
    let (near, far): (Vec<_>, Vec<_>) = marks.partition(|mark| mark.0 <= reach);
    let end = near.iter().fold(high, |end, mark| end.max(mark.0));
    let edges = edges([low, end], (high / bars_to_an_octave) as u64, boundaries);
    let mut chart = chart("cost", &[("timings, as measured", counts)], &edges, unit);
    if !near.is_empty() {
        let (name, marks) = ("release times, with headroom", Drawing::Marks(near));
        chart.series.push(Series::new(name, INK, marks));
    }
    if !far.is_empty() {
        let far = show::list(far.into_iter().map(|(_, label)| label));
        let note = format!("Release times beyond the scale: {far}.");
        chart.notes.push(note);
    }
    chart
}

/// The samples called `name`, with the release times that were found for them.
pub fn with_boundaries(name: &str, samples: Vec<u64>, boundaries: &[u64], unit: Unit) -> Chart {
    let times = show::counted(boundaries.len() as u64, "release time");
    let counts = Counts::of_samples(samples);
    Chart {
        title: format!("The best {times} for {name}"),
        ..released(&counts, boundaries, f64::INFINITY, unit)
    }
}

/// The histogram that a plan stores, whose bins are up to a 64th of their cost wide.
pub(crate) fn of_plan(name: &str, counts: &Counts, boundaries: &[u64], unit: Unit) -> Chart {
    Chart {
        title: format!("The measured costs of {name}"),
        ..released(counts, boundaries, 128.0, unit)
    }
}

/// Two classes of timings on one scale, whose axis is named `what`.
pub fn of_classes(title: String, what: &str, classes: [(&str, &[u64]); 2], unit: Unit) -> Chart {
    let [(first, a), (second, b)] =
        classes.map(|(name, all)| (name, Counts::of_samples(all.to_vec())));
    let range = extent(a.body().into_iter().chain(b.body()).flatten());
    let edges = edges(range, 1, &[]);
    let mut chart = chart(what, &[(first, &a), (second, &b)], &edges, unit);
    let note = "The tests can find a difference that is too small to see here.";
    chart.notes.push(note.to_owned());
    Chart { title, ..chart }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_ceiling_or_outlier_is_named_and_does_not_set_the_scale() {
        let samples = Vec::from_iter((1000..1100).chain([50_000]));
        let chart = with_boundaries("x", samples, &[1100, 1160, 525_000], Unit::Ns);
        assert!(chart.x.contains(1160.0) && !chart.x.contains(2500.0));
        assert_eq!(
            chart.notes,
            [
                "Beyond the scale: 1 timing, up to 50 µs.",
                "Release times beyond the scale: 525 µs."
            ]
        );
    }

    #[test]
    fn no_bar_crosses_the_release_time_of_its_samples() {
        let edges = edges([1025.0, 1035.0], 16, &[1032, 9000]);
        assert_eq!(edges, [1024, 1032, 1040]);
        let counts = Counts::of_samples(vec![1025, 1032, 1033, 1035]);
        assert_eq!(counts.shares(&edges), [0.0, 0.5, 0.5, 0.0]);
    }

    #[test]
    fn costs_of_zero_get_a_bar() {
        let chart = with_boundaries("x", vec![0, 0], &[], Unit::Ns);
        assert!(chart.notes.is_empty() && chart.y.contains(100.0));
    }
}
