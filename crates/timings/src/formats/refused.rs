//! Formats that hold no single timings, or none that can be read, and what to do instead.

use crate::comments::comment;
use crate::error::{Result, refuse};

/// How many lines are searched for a signature, within how many bytes.
const LINES: usize = 200;
const BYTES: usize = 32 << 10;

struct Refused {
    what: &'static str,
    /// One line of the file holds one of these, in any case. `*` stands for any text. Those that
    /// start with `#` are looked for in comments, and the others in the other lines.
    signatures: &'static [&'static str],
    remedy: &'static str,
}

const PER_REQUEST: &str = "measure with `hey -o csv`, or give the server's access log";
const PER_OPERATION: &str = "log the time of each operation, one a line or as JSON lines";

const REFUSED: &[Refused] = &[
    Refused {
        what: "one of ctopt's own documents, and no file of timings",
        signatures: &["\"format\": \"ctopt-", "\"format\":\"ctopt-"],
        remedy: "give the timings that it was made from, or name a cost table as the table",
    },
    Refused {
        what: "JMeter's XML",
        signatures: &["<testresults", "<httpsample "],
        remedy: "run JMeter with `-Jjmeter.save.saveservice.output_format=csv` and a new results \
                 file",
    },
    Refused {
        what: "Gatling's log, which has timestamps and no durations",
        signatures: &[
            "request\t*\t1*\t1*\tok",
            "request\t*\t1*\t1*\tko",
            "user\t*\tstart\t1",
        ],
        remedy: r#"convert it with `awk -F'\t' 'BEGIN {print "label\ttime_ms\tstatus"} $1 == "REQUEST" {for (i = 6; i <= NF; i++) if ($i ~ /^(OK|KO)$/) print $(i-3) FS $(i-1)-$(i-2) FS $i}'`"#,
    },
    Refused {
        what: "Gatling's summary",
        signatures: &["---- global information", "\"meanresponsetime\""],
        remedy: PER_REQUEST,
    },
    Refused {
        what: "BenchmarkDotNet's summary, or its averages over batches of operations",
        signatures: &[
            "method*mean*error*stddev",
            "measurement_iterationmode",
            "\"hostenvironmentinfo\"",
            "workloadactual* op, ",
        ],
        remedy: "time each call with `Stopwatch.GetTimestamp()`, and print the nanoseconds one a \
                 line",
    },
    Refused {
        what: "nanobench's summary",
        signatures: &[
            "|*/s *err% *total",
            "batch*elapsed*error %",
            "\"median(elapsed)\"",
        ],
        remedy: "run with `.epochs(1000).epochIterations(1)`, and render the template \
                 `time_s\\n{{#result}}{{#measurement}}{{elapsed}}\\n{{/measurement}}{{/result}}`",
    },
    Refused {
        what: "Locust's summary, of percentiles and averages",
        signatures: &[
            "request count*failure count",
            "name *# reqs*# fails",
            "\"num_none_requests\":",
        ],
        remedy: "print `response_time` (in ms) from a listener added with \
                 `@events.request.add_listener`",
    },
    Refused {
        what: "wrk's summary, and wrk keeps no single timings",
        signatures: &["thread stats*avg*stdev"],
        remedy: PER_REQUEST,
    },
    Refused {
        what: "JMH's summary, as CSV or text",
        signatures: &[
            "benchmark*mode*samples*score*unit",
            "benchmark *mode *score *units",
        ],
        remedy: "run JMH with `-bm sample -bs 1 -rf json`",
    },
    Refused {
        what: "Prometheus's metrics, in which a histogram or a summary holds counts and no \
               single timings",
        signatures: &[
            "_bucket{",
            "_seconds{",
            "_seconds_sum ",
            "_seconds_count ",
            "{*quantile=\"",
            "# type * histogram",
            "# type * summary",
            "# type * counter",
            "# type * gauge",
            "\"resulttype\":*\"matrix\"",
            "\"resulttype\":*\"vector\"",
        ],
        remedy: PER_OPERATION,
    },
    Refused {
        what: "HdrHistogram's output, and a histogram holds no single timings",
        signatures: &[
            "#[histogram log",
            "interval_compressed_histogram",
            ",histfaaa",
            "value*percentile*totalcount",
        ],
        remedy: PER_OPERATION,
    },
    Refused {
        what: "a histogram of bpftrace or BCC, which holds no single timings",
        signatures: &["[*)*|@", " : count *distribution"],
        remedy: PER_OPERATION,
    },
    Refused {
        what: "the summary of hey or oha",
        signatures: &[
            "  slowest:\t",
            "response time histogram:",
            "\"successrate\":",
        ],
        remedy: "run `hey -o csv` or `oha --output-format csv`",
    },
    Refused {
        what: "ab's summary",
        signatures: &["this is apachebench", "percentage served"],
        remedy: "run `ab -g FILE`",
    },
    Refused {
        what: "k6's summary",
        signatures: &["\"root_group\":", "http_req_duration..*avg="],
        remedy: "run `k6 run --out json=FILE`",
    },
    Refused {
        what: "Google Benchmark's summary, as text",
        signatures: &["benchmark * time * cpu * iterations"],
        remedy: "run with `--benchmark_format=json --benchmark_min_time=0 \
                 --benchmark_repetitions=1000`",
    },
    Refused {
        what: "hyperfine's summary",
        signatures: &["  time (mean ", "  time (abs "],
        remedy: "run `hyperfine --export-json FILE`",
    },
    Refused {
        what: "criterion's summary",
        signatures: &["\"median_abs_dev\":", "\"directory_name\":"],
        remedy: "give its `sample.json`, from the same folder",
    },
    Refused {
        what: "the events of `go test -json`",
        signatures: &["\"action\":\"*\"package\":\""],
        remedy: "run `go test -bench` without `-json`",
    },
];

/// Refuses a file that starts as one of these formats does.
pub(crate) fn refuse_by_name(start: &str) -> Result<()> {
    let start = &start[..start.floor_char_boundary(BYTES)];
    for line in start.split(['\n', '\r']).take(LINES) {
        let (is_comment, line) = (comment(line).is_some(), line.to_ascii_lowercase());
        let fits = |signature: &&str| {
            let mut parts = signature.split('*');
            let rest = parts.try_fold(line.as_str(), |rest, part| Some(rest.split_once(part)?.1));
            rest.is_some() && is_comment == signature.starts_with('#')
        };
        let is_it = |format: &&Refused| format.signatures.iter().any(fits);
        if let Some(format) = REFUSED.iter().find(is_it) {
            refuse!("this is {}; {}", format.what, format.remedy);
        }
    }
    Ok(())
}
