//! How fast ten million rows are read, and how fast intervals and leak tests are computed.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use ctopt_timings::{Options, read, saving_interval};
use flate2::{Compression, read::GzEncoder};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn timings(count: usize) -> Vec<u64> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    (0..count)
        .map(|_| rng.random_range(3_000_000..4_000_000))
        .collect()
}

/// A line in nginx's combined format with the request's time. Every other line is of `/sign`.
fn nginx_line(file: &mut String, run: usize, ns: u64) -> std::fmt::Result {
    let request = [
        "POST /sign",
        "GET /health",
        "POST /sign?key=7",
        "POST /login",
    ][run % 4];
    writeln!(
        file,
        r#"192.0.2.{} - - [03/Mar/2025:10:00:00 +0000] "{request} HTTP/1.1" 200 355 "-" "Mozilla/5.0 (X11; Linux x86_64)" rt=0.{:03}"#,
        run % 250,
        ns % 1000
    )
}

fn reading(criterion: &mut Criterion) {
    type Row = fn(&mut String, usize, u64) -> std::fmt::Result;
    let formats: [(&str, &str, Row, &str); 6] = [
        ("nginx with a condition", "", nginx_line, ""),
        (
            "plain",
            "time_ns\n",
            |file, _, ns| writeln!(file, "{ns}"),
            "",
        ),
        (
            "units in cells",
            "",
            |file, _, ns| writeln!(file, "{}.{} µs", ns / 10, ns % 10),
            "",
        ),
        (
            "spreadsheet",
            "run;host;Latency (ms)\r\n",
            |file, run, ns| write!(file, "{run};\"eu\";3,{:06}\r\n", ns % 1_000_000),
            "",
        ),
        (
            "gzipped JSON lines",
            "",
            |file, _, ns| writeln!(file, r#"{{"path":"/sign","status":200,"took_ns":{ns}}}"#),
            "",
        ),
        (
            "hyperfine",
            r#"{"results":[{"command":"x","times":["#,
            |file, _, ns| write!(file, "0.{ns:09},"),
            "0.003]}]}",
        ),
    ];
    let mut group = criterion.benchmark_group("read");
    group.sampling_mode(SamplingMode::Flat);
    for count in [1_000_000, 10_000_000] {
        group.throughput(Throughput::Elements(count as u64));
        for (name, start, row, end) in formats {
            // Made on first use, so that a filtered run doesn't write every file.
            let file = std::cell::LazyCell::new(|| {
                let mut file = start.to_owned();
                for (run, ns) in timings(count).into_iter().enumerate() {
                    row(&mut file, run, ns).unwrap();
                }
                file += end;
                if !name.starts_with("gzipped") {
                    return file.into_bytes();
                }
                let mut packed = Vec::new();
                let mut encoder = GzEncoder::new(file.as_bytes(), Compression::fast());
                std::io::copy(&mut encoder, &mut packed).unwrap();
                packed
            });
            group.bench_function(format!("{name}/{count}"), |bencher| {
                let file = file.as_slice();
                let mut options = Options::default();
                if name.starts_with("nginx") {
                    (options.unit, options.column) = ("s".parse().ok(), "rt".parse().ok());
                    options.conditions.push("path=/sign".parse().unwrap());
                }
                bencher.iter(|| read(black_box(file), &options).unwrap());
            });
        }
    }
}

fn statistics(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("statistics");
    group.sampling_mode(SamplingMode::Flat);
    for count in [1000, 10_000_000] {
        let values = timings(count);
        group.bench_function(format!("saving_interval/{count}"), |bencher| {
            bencher.iter(|| saving_interval(black_box(&values), &values, 1));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    targets = reading, statistics
}
criterion_main!(benches);
