//! Tables that sum timings up, and tables that only look so.

use crate::{assert_noted, classes, refused, series, values};

#[test]
fn summaries_in_the_shape_of_samples_are_refused() {
    for (file, cause) in [
        ("n,time_ms\n1,5\n2,7\n3,6\nSumme,18\n", "summary"),
        ("host,time_ms\na,5\nb,7\nAverage time,6\n", "summary"),
        ("stat,time_ms\np50,3\np99,7\n", "summary"),
        ("percentile,time_ms\n50,3\n99,7\n", "summary"),
        ("time_ms,count\n3,100\n4,20\n7,1\n", "summary"),
        ("Throughput of the server\n5\n", "a throughput"),
        ("bytes sent per request\n5\n", "a size"),
        ("response_size_in_bytes\n5\n", "a size"),
        ("timeStamp\n5\n", "a timestamp"),
    ] {
        refused(file, "ms", "", cause);
    }
    let blank = series("n,time_ms\n1,5\n2,7\n3,6\n,6\n", "", "");
    assert_noted(&blank.notes, "no row number");
    assert_eq!(values("count,time_ns\n1,5\n2,7\n3,6\n", "", ""), [5, 7, 6]);
}

#[test]
fn a_table_with_a_summary_column_is_a_summary_whichever_is_asked_for() {
    for other in [
        "Mean",
        "avg_ms",
        "Error",
        "StdDev",
        "sign_stdev",
        "p(95)",
        "99.9%",
        "90% Line",
        "le",
        "bin",
        "Request Count",
        "ops",
        "num_samples",
        "runs",
        "n_iter",
        "±",
        "+/-",
        "sigma",
        "error_ms",
        "Standard Error",
        "ci_low",
        "upper_bound",
        "bin_start",
        "tp99",
        "q95",
        "p5_ms",
        "lat_max",
        "slowest",
        "geomean",
        "cdf",
        "best",
        "worst_ms",
        "rounds",
        "num_trials",
        "sign_avg",
        "meanSign",
        "sign_max",
        "sign_p99",
        "sign_best",
    ] {
        for file in [
            format!("case,time_ms,{other}\na,5,12\nb,7,9\n"),
            format!("| case | time_ms | {other} |\n|:--|--:|--:|\n| a | 5 | 12 |\n| b | 7 | 9 |\n"),
        ] {
            for column in ["", "time_ms", other] {
                refused(&file, "ms", column, "summary");
            }
        }
    }
    for file in [
        "time_ns,,mean\n5,,6\n7,,\n6,,\n",
        "time_ns,error\n5,0\n7,1\n6,1\n",
        "time_ns,error\n5,\n7,timed out\n6,\n",
        "time_ns,thread_count,max_rss\n5,4,9\n7,4,9\n6,4,9\n",
        "time_ns,cpu_pct,load_avg\n5,4,9\n7,4,9\n6,4,9\n",
        "run,count\n1,5\n2,7\n3,6\n",
    ] {
        assert_eq!(
            values(
                file,
                "ns",
                if file.starts_with("run") { "count" } else { "" }
            ),
            [5, 7, 6],
            "{file:?}"
        );
    }
}

#[test]
fn markdown_may_dress_a_mean_up() {
    for mean in ["**903.4 us**", "5.1 ± 0.2"] {
        let file = format!("| Method | Mean | Ratio |\n|---|--:|--:|\n| a | {mean} | 1.00 |\n");
        refused(file, "ms", "", "`Mean` is a mean");
    }
}

#[test]
fn the_rows_may_show_a_histogram_where_the_names_do_not() {
    let bins: String = (1..20)
        .map(|bin| format!("{bin}0,{}\n", bin * 7 % 20))
        .collect();
    refused(format!("latency_ms,n\n{bins}"), "", "", "histogram");
    for file in ["50%,3\n90%,4\n99%,9\n", "<10ms,3\n<20ms,40\n<30ms,4\n"] {
        refused(file, "ms", "", "names statistics or bins");
    }
    for tag in ["batch", "bucket", "freq", "rounds"] {
        let rows: String = (0..12)
            .map(|row| format!("{},{}\n", row * 7 % 12, row / 4 + 1))
            .collect();
        assert_eq!(values(format!("time_ns,{tag}\n{rows}"), "", "").len(), 12);
    }
    assert_eq!(
        values("load,time_ns\n50%,3\n90%,4\n50%,9\n", "", ""),
        [3, 4, 9]
    );
}

#[test]
fn the_time_of_an_error_may_be_a_class() {
    assert!(classes("ok,error\n5,4\n6,3\n", "ms", "", "").paired);
    assert_eq!(
        classes("ok_ms,error_ms\n5,2\n6,3\n", "", "", "").names,
        ["ok_ms", "error_ms"]
    );
}

#[test]
fn a_summary_needs_no_column_that_is_named_like_a_time() {
    for file in [
        "name,best,worst\na,5,9\nb,7,8\n",
        "name,rounds,total\na,100,9\nb,100,8\n",
        "sign_min,sign_max\n5,9\n7,8\n",
        "sign_median\n5\n7\n",
        "sign_ms_sum 5321\nsign_ms_count 100\n",
        &"{\"status\": \"ok\", \"runs\": 100, \"time_ms\": 5}\n".repeat(2),
    ] {
        refused(file, "ms", "", "summary");
    }
    assert!(series("sign_avg\n5\n7\n", "ms", "").batched.is_some());
    let averages = classes("sign_avg,open_avg\n5,4\n6,3\n", "ms", "", "");
    assert!(averages.batched.is_some());
    for header in [
        "best_case,worst_case",
        "weight_min,weight_max",
        "host_p1,host_p2",
        "1st try,2nd try",
    ] {
        let read = classes(format!("{header}\n5,4\n6,3\n"), "ms", "", "");
        assert!(read.paired && read.batched.is_none(), "{header}");
    }
}
