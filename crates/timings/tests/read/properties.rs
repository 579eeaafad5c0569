//! Seeded property tests: whatever is written is read back, and no damage goes unseen.

use ctopt_formats::show::printable;
use ctopt_timings::Class;
use ctopt_timings::{decode_text, parse_cost, read_classes, read_lines};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{fixture, options, series, try_read, values};

const UNITS: [(&str, u32); 4] = [("ns", 0), ("µs", 3), ("ms", 6), ("s", 9)];

/// One way to write a table.
#[derive(Clone, Debug)]
struct Style {
    unit: (&'static str, u32),
    unit_in_cells: bool,
    /// The decimal mark and the thousands separator.
    marks: (&'static str, &'static str),
    /// Empty for a single column.
    delimiter: &'static str,
    quoted: bool,
    end: &'static str,
    title: &'static str,
    filler: &'static str,
}

fn styles() -> impl Strategy<Value = Style> {
    let marks = [
        (".", ""),
        (".", ","),
        (".", "'"),
        (",", ""),
        (",", "."),
        (",", " "),
        (",", "\u{A0}"),
    ];
    (
        (select(&UNITS), any::<bool>(), select(marks.to_vec())),
        (
            select(&["", ",", ";", "\t", "|"]),
            any::<bool>(),
            select(&["\n", "\r\n", "\r"]),
        ),
        (
            select(&["", "My results", "Run 7, rack 2", "\u{FEFF}"]),
            select(&["", " ", "# later"]),
        ),
    )
        .prop_map(
            |((unit, unit_in_cells, marks), (delimiter, quoted, end), (title, filler))| Style {
                unit,
                unit_in_cells,
                marks,
                delimiter,
                quoted,
                end,
                title,
                filler,
            },
        )
}

impl Style {
    /// Writes nanoseconds with one more decimal than they need, so the mark is never ambiguous.
    fn number(&self, ns: u64) -> String {
        let (unit, places) = self.unit;
        let digits = (ns / 10u64.pow(places)).to_string();
        let groups = digits.as_bytes().rchunks(3).rev();
        let whole: Vec<_> = groups.map(|group| String::from_utf8_lossy(group)).collect();
        let fraction = (ns % 10u64.pow(places)) * 10 + ns % 5;
        let unit = if self.unit_in_cells { unit } else { "" };
        let width = places as usize + 1;
        format!(
            "{}{}{fraction:0width$}{unit}",
            whole.join(self.marks.1),
            self.marks.0
        )
    }

    fn row(&self, first: &str, value: &str) -> String {
        let quote = if self.quoted || (self.delimiter == "," && value.contains(',')) {
            "\""
        } else {
            ""
        };
        let first = if self.delimiter.is_empty() { "" } else { first };
        format!("{first}{}{quote}{value}{quote}{}", self.delimiter, self.end)
    }

    /// The file. The cell at `index` is on line `3 + 2 * index`.
    fn table(&self, labels: impl Fn(usize) -> String, cells: &[String]) -> String {
        let name = match self.unit_in_cells {
            true => "Latency".to_owned(),
            false => format!("Latency ({})", self.unit.0),
        };
        let mut file = format!("{}{}{}", self.title, self.end, self.row("input", &name));
        for (index, cell) in cells.iter().enumerate() {
            file += &(self.row(&labels(index), cell) + self.filler + self.end);
        }
        file
    }

    fn cells(&self, timings: &[u64]) -> Vec<String> {
        timings.iter().map(|&ns| self.number(ns)).collect()
    }
}

fn timings() -> impl Strategy<Value = Vec<u64>> {
    vec(
        prop_oneof![1..2000u64, 1..5_000_000u64, 1..1_000_000_000_000_000u64],
        2..20,
    )
}

/// The timings as each tool writes single operations.
fn tool_files(timings: &[u64]) -> [String; 8] {
    let each = |write: &dyn Fn(u64) -> String, glue: &str| {
        timings
            .iter()
            .map(|&ns| write(ns))
            .collect::<Vec<_>>()
            .join(glue)
    };
    let seconds = each(&|ns| format!("{ns}e-9"), ",");
    let google =
        |ns| format!(r#"{{"name":"a","iterations":1,"real_time":{ns}e-3,"time_unit":"us"}}"#);
    [
        format!(r#"{{"results":[{{"command":"a","times":[{seconds}]}}]}}"#),
        format!(
            r#"{{"benchmarks":[{{"name":"a","stats":{{"iterations":1,"data":[{seconds}]}}}}]}}"#
        ),
        format!(r#"{{"benchmarks":[{}]}}"#, each(&google, ",")),
        format!(
            r#"{{"iters":[{}],"times":[{}]}}"#,
            each(&|_| "1.0".into(), ","),
            each(&|ns| format!("{ns}.0"), ",")
        ),
        format!(
            r#"[{{"primaryMetric":{{"scoreUnit":"ms/op","rawDataHistogram":[[[{}]]]}}}}]"#,
            each(&|ns| format!("[{ns}E-6,1]"), ",")
        ),
        each(&|ns| format!("BenchmarkA-2 \t1\t{ns} ns/op\t8 B/op"), "\n"),
        "metric_name,timestamp,metric_value\n".to_owned()
            + &each(&|ns| format!("vus,1,1\nhttp_req_duration,1,{ns}e-6"), "\n"),
        each(
            &|ns| format!("1700000000000000000,200,{ns},0,2,,b2s=,,0,GET,/,"),
            "\n",
        ),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_table_is_read_back(style in styles(), timings in timings(), wide in 0..3) {
        let file = style.table(|index| (index + 1).to_string(), &style.cells(&timings));
        let marked = format!("\u{FEFF}{}", file.trim_start_matches('\u{FEFF}'));
        let bytes: Vec<u8> = match wide {
            0 => file.bytes().collect(),
            1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        prop_assert_eq!(decode_text(&bytes)?, file.strip_prefix('\u{FEFF}').unwrap_or(&file));
        prop_assert_eq!(values(&bytes, "", ""), timings);
    }

    #[test]
    fn any_bad_cell_is_refused_with_its_line(
        style in styles(),
        timings in timings(),
        place: Index,
        bad in select(&["NaN", "-1", "timeout", "#N/A", "n/a", "1.2.3", "Infinity", "oops"]),
    ) {
        let mut cells = style.cells(&timings);
        let index = place.index(cells.len());
        cells.insert(index, bad.to_owned());
        let file = style.table(|index| (index + 1).to_string(), &cells);
        let error = try_read(&file, "", "").expect_err(&file);
        prop_assert_eq!(error.line(), Some(3 + 2 * index as u64), "{:?}: {}", file, error);
    }

    #[test]
    fn any_two_classes_are_read_back(style in styles(), timings in timings(), pattern: u32) {
        prop_assume!(!style.delimiter.is_empty());
        let class = |index: usize| [Class::A, Class::B][((pattern << 2 | 2) >> index & 1) as usize];
        let file = style.table(|index| format!("{:?}", class(index)), &style.cells(&timings));
        let expected: Vec<_> = (0..).map(class).zip(timings).collect();
        prop_assert_eq!(read_classes(file.as_bytes(), &options("", ""))?.observations, expected);
    }

    #[test]
    fn any_cost_and_any_output_are_read_back(style in styles(), timings in timings()) {
        let style = Style { unit_in_cells: true, ..style };
        let cells = style.cells(&timings);
        prop_assert_eq!(parse_cost(&cells[0])?.value, timings[0]);
        let output = read_lines(cells.join(style.end).as_bytes(), None)?;
        prop_assert_eq!(output.samples.values(), timings);
    }

    #[test]
    fn rounding_matches_integer_arithmetic(digits in 0..10u128.pow(30), places in 15..36u32) {
        let expected = (digits + 10u128.pow(places) / 2) / 10u128.pow(places);
        prop_assert_eq!(u128::from(parse_cost(&format!("{digits}e-{places}"))?.value), expected);
    }

    #[test]
    fn every_tools_file_is_read_back(timings in timings()) {
        for file in tool_files(&timings) {
            let read = series(&file, "", "");
            prop_assert_eq!((read.samples.values(), &read.batched), (&timings[..], &None));
        }
    }

    #[test]
    fn the_mean_of_batches_is_the_time_over_the_operations(batches in vec((1..10_000u64, 1..1_000_000u64), 1..30)) {
        let file: String = batches.iter().map(|(size, ns)| format!("BenchmarkA {size} {ns} ns/op\n")).collect();
        let time: u64 = batches.iter().map(|(size, ns)| size * ns).sum();
        let operations: u64 = batches.iter().map(|(size, _)| size).sum();
        let read = series(file, "", "").samples;
        prop_assert_eq!(read.values().len(), batches.len());
        prop_assert!((read.mean() - time as f64 / operations as f64).abs() <= 0.501);
    }

    #[test]
    fn damaged_files_give_printable_answers(
        timings in timings(),
        which: Index,
        edits in vec((any::<Index>(), select(&b"\0\x1B\xB5\xFF\r\n\"#,.;-[]{}0e "[..])), 1..6),
    ) {
        let mut files = tool_files(&timings).map(String::into_bytes).to_vec();
        files.push(fixture("dudect-bencher.csv")[..200].to_vec());
        let mut file = which.get(&files).clone();
        for (place, byte) in edits {
            *place.get_mut(&mut file) = byte;
        }
        let one = try_read(&file, "", "").map(|series| series.notes);
        let two = read_classes(&file[..], &options("", "")).map(|classes| classes.notes);
        for text in [one, two].into_iter().flat_map(|said| said.unwrap_or_else(|error| vec![error.to_string()])) {
            prop_assert_eq!(printable(&text), text.as_str());
        }
    }
}
