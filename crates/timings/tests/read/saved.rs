//! Tables as people save them.

use crate::{assert_noted, gzipped, refused, refused_at, series, values};

const CLEAN: [u64; 3] = [3_250_000, 3_100_000, 1_204_500_000];

#[test]
fn every_way_to_save_a_table_gives_the_same_values() {
    let files = [
        "time_ms\n3.25\n3.1\n1204.5\n",
        "time_ms\r\n3.25\r\n3.1\r\n1204.5",
        "time_ms\r3.25\r3.1\r1204.5\r",
        "time_ms\r\r\n3.25\r\r\n3.1\r\r\n1204.5\r\r\n\u{1A}",
        "\u{FEFF}TIME_MS\n3.25\n\n  \n3.1\n1204.5\n\n",
        "timeMs\n3,25\n3,1\n1204,5\n",
        "Latency, ms\n3,25\n3,1\n1204,5\n",
        "Latency (ms)\n3,25\n3,1\n1.204,5\n",
        "Latency [ms]\n3.25\n3.1\n1,204.5\n",
        "Wall time in milliseconds\n3,25\n3,1\n1 204,5\n",
        "time / ms\n3.25\n3.1\n1'204.5\n",
        "time/s\n3.25e-3\n3.1E-03\n+1.2045\n",
        "time_ns\n3,250,000\n3,100,000\n1,204,500,000\n",
        "time_ns\n3.250.000\n3.100.000\n1.204.500.000\n",
        "time_ns\n32,50,000\n31,00,000\n1,20,45,00,000\n",
        "time (\u{3BC}s)\n3\u{A0}250\n3\u{202F}100\n1_204_500\n",
        "3.25ms\n3100 µs\n1.2045 S\n",
        "\"time_ms\"\n\"3,25\"\n\"3,1\"\n\"1204,5\"\n",
        "time_ms,\n3.25,\n3.1,\n1204.5,\n",
        "time_ms\n3.25;\n3.1;\n1204.5;\n",
        "run,time_ms\n1,3.25\n,\n2,3.1\n3,\"1,204.5\"\n",
        "run;time_ms\n1;3,25\n2;3,1\n3;1.204,5\n;\n",
        "sep=;\nrun;time_ms\n1;3,25\n2;3,1\n3;1204,5\n",
        "run\ttime_ms\n1\t3,25\n2\t3,1\n3\t1204,5\n",
        "run , time_ms\n1 , 3.25\n2 , \"3.1\"\n3 , =\"1204.5\"\n",
        "run   time (ms)\n  1   3.25\n  2   3.1\n  3   1204.5\n",
        "run time_ms\n1 3,25\n2 3,1\n3 1204,5\n",
        "| run | time_ms |\n|---|---|\n| 1 | 3.25 |\n| 2 | 3.1 |\n| 3 | 1204.5 |\n",
        "\"time_ms\"\n\"1\" 3.25\n\"2\" 3.1\n\"3\" 1204.5\n",
        "  key  time_ms\n0   a   3.25\n1   a   3.1\n2   a   1204.5\n",
        "name,time_ms\nmax weight,3.25\ncount bits,3.1\nsum of two,1204.5\n",
        "op time_ms\n-- -------\n a 3.25\n b 3.1\n c 1204.5\n",
        "|op|time_ms|\n|:-|-:|\n|a|3.25|\n|b|3.1|\n|c|1204.5|\n",
        ",time_ms\n0,3.25\n1,3.1\n2,1204.5\n",
        "run,\"Latency\n(ms)\"\n1,3.25\n2,3.1\n3,1204.5\n",
        "run,Latency\n,ms\n1,3.25\n2,3.1\n3,1204.5\n",
        "value,unit\n3.25,ms\n3100,us\n1.2045,s\n",
        "# time_ms\n3.25\n3.1\n1204.5\n",
        "#,time_ms\n1,3.25\n2,3.1\n3,1204.5\n",
        "# it's \"quoted\n// more\ntime_ms\n3.25\n# pause\n3.1\n1204.5\n",
        "Decryption, run 7\n\ntime_ms\n3.25\n3.1\n1204.5\n",
        "Timings of 25 March 2024\nHost 7\nBuild 12\nRun 3\ntime_ms\n3.25\n3.1\n1204.5\n",
        "Latency report,,\n,,\nrun,time_ms,bytes\n1,3.25,9\n2,3.1,9\n3,1204.5,9\n",
        "Samples,3\nKey,2048\nhost,time_ms\na,3.25\nb,3.1\nc,1204.5\n",
        "time_ms\n3.25\n\u{FEFF}time_ms\n3.1\n1204.5\n",
        "timestamp_ms,key_bits,elapsed_ms,ops/s\n17,2048,3.25,9\n19,2048,3.1,8\n25,2048,1204.5,7\n",
        "agent,time_ms\na (b; c),3.25\n\"d, \"\"e\"\"\",3.1\n5\" disk,1204.5\n",
    ];
    for file in files {
        let series = series(file, "", "");
        assert_eq!(series.samples.values(), CLEAN, "{file:?}");
        assert_eq!(series.batched, None, "{file:?}");
    }
}

#[test]
fn every_encoding_gives_the_same_values() {
    let text = "time (µs)\r\n3250\r\n3100\r\n1204500\r\n";
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let marked = format!("\u{FEFF}{text}");
        let file: Vec<u8> = marked.encode_utf16().flat_map(bytes).collect();
        assert_eq!(values(&file, "", ""), CLEAN);
        assert_eq!(ctopt_timings::decode_text(&file).unwrap(), text);
        refused(&file[2..], "", "", "UTF-16 with no byte-order mark");
    }
    // Excel saves `µ` as the one byte B5.
    let windows: Vec<u8> = text.chars().map(|c| c as u8).collect();
    assert_eq!(values(&windows, "", ""), CLEAN);
    assert_eq!(values(text.replace('µ', "Âµ"), "", ""), CLEAN);
    refused(b"PK\x03\x04\x14\0", "", "", "workbook");
    refused(b"\x1F\x8B\x08\0", "", "", "compressed");
    refused([0; 64], "", "", "binary");
}

#[test]
fn tables_without_a_header() {
    assert_eq!(values("5\n7\n", "us", ""), [5000, 7000]);
    assert_eq!(values("1,340\n2,351\n3,362\n", "ns", ""), [340, 351, 362]);
    assert_eq!(values("7,340\n2,351\n", "ns", "2"), [340, 351]);
    assert_eq!(values("3,4\n3,05\n", "us", ""), [3400, 3050]);
    assert_eq!(
        values("3,400,809\n3,038,117\n", "ns", ""),
        [3_400_809, 3_038_117]
    );
    assert_eq!(
        values("1 3,4\n2 3,5\n3 3,25\n", "us", ""),
        [3400, 3500, 3250]
    );
    refused("3,4\n3,52\n", "ms", "", "add a header");
    refused("7.5,340\n2.5,351\n", "ms", "", "1 `column 1`, 2 `column 2`");
}

#[test]
fn a_separator_is_settled_by_any_other_number_or_refused() {
    refused(
        "time_us\n1,234\n1,301\n",
        "",
        "",
        "line 2: `1,234` is ambiguous",
    );
    refused("time_us\n987\n1.023\n", "", "", "line 3");
    refused("time_ns\n1.234\n1.301\n", "", "", "`1234` or as `1.2340`");
    refused("time_ms\n1.5\n1,5\n2.5\n", "", "", "line 3");
    assert_eq!(
        values("time_us\n1,234\n7\n1,5\n", "", ""),
        [1234, 7000, 1500]
    );
    assert_eq!(values("time_us\n1,234\n1.5\n", "", ""), [1_234_000, 1500]);
    assert_eq!(values("time_us\n1,234\n0,987\n", "", ""), [1234, 987]);
    assert_eq!(values("load;time_us\n0,5;1,234\n", "", ""), [1234]);
    let printed = series("time_us\n1.234\n1.301\n", "", "");
    assert_eq!(printed.samples.values(), [1234, 1301]);
    assert_noted(&printed.notes, "decimal point");
}

#[test]
fn units_must_be_given_and_agree() {
    refused("time\n5\n", "", "", "has no unit");
    refused("time_ms\n5\n", "us", "", "in ms, but the unit given is us");
    refused("5 ms\n", "us", "", "line 1");
    refused("time_ms\n5 us\n", "", "", "line 2");
    refused("5 ms\n6\n", "", "", "line 2");
    refused("5 ms\n6 cycles\n", "", "", "line 2");
    refused("5 kB\n6 kB\n", "ms", "", "`kB`");
    refused("time (minutes)\n5\n", "s", "", "convert");
    refused("value,unit\n5,ops/s\n", "s", "", "ops/s");
    refused("latency_us_east\n5\n", "", "", "no unit");
    let counts = series("Instructions\n12\n", "", "").samples;
    assert_eq!(counts.unit(), ctopt_bucketing::Unit::Instructions);
}

#[test]
fn a_bad_value_is_an_error_wherever_it_stands() {
    let bad = [
        "-3", "NaN", "inf", "timeout", "N/A", "#N/A", "#DIV/0!", "3.4.5", "12x4", ">5000", "-",
    ];
    for bad in bad {
        for (file, line) in [
            (format!("{bad}\n5\n6\n7\n"), 1),
            (format!("time\n{bad}\n5\n6\n"), 2),
            (format!("time\n5\n\n{bad}\n6\n"), 4),
            (format!("time\n5\n6\n{bad}"), 4),
            (format!("run,time\n1,{bad}\n2,5\n3,6\n"), 2),
            (format!("host,time\na,{bad}\nb,5\nc,6\n"), 2),
            (format!("a,{bad}\nb,5\nc,6\n"), 1),
        ] {
            let error = crate::try_read(&file, "ms", "").expect_err(&file);
            assert_eq!(error.line(), Some(line), "{file:?}: {error}");
        }
    }
    refused(
        "time_ms\n5\n\"\"\n6\n",
        "",
        "",
        "line 3: the value is missing",
    );
    refused("time_ms\nsegfault\n5\n", "", "", "line 2");
    refused(
        "run,time_ms\n1,5\n2,\n3,6\n",
        "",
        "",
        "line 3: the value is missing",
    );
    refused("run,time_ms\n1,5\n2,6\n3,\n", "", "", "line 4");
    refused("a_ms,b_ms\n1,5\n2,\n3,6\n", "", "b", "line 3");
    refused(
        "run,time_ms\n1,5\n2,6,5\n",
        "",
        "",
        "line 3: the row has 3 cells",
    );
    refused("time_ms,note\n1,\"x\n2,y\n", "", "", "line 2: a quote");
}

#[test]
fn whatever_is_passed_over_or_doubtful_is_noted() {
    let notes = |file: &str, column: &str| series(file, "ms", column).notes;
    assert_eq!(notes("run,time_ms\n1,5\n\n2,4\n", ""), [""; 0]);
    assert_noted(&notes("My report\ntime\n5\n", ""), "line 1: `My report`");
    assert_noted(&notes("oops\n5\n", ""), "`oops`, was taken for the header");
    assert_noted(&notes("time\n5\n#900\n6\n", ""), "1 row, from line 3");
    assert_noted(&notes("time\n5\ntime\n6\n", ""), "repeats of the header");
    assert_noted(
        &notes("time,x\n5,\"\n900,\"\n6,a\n", ""),
        "spans several lines",
    );
    assert_noted(&notes("a,b\n5,1\n7,2\n6,\n", "b"), "ends before");
    assert_noted(&notes("time,x\n5,a\n7,b\n6", ""), "fewer cells");
    assert_noted(&notes("5\n0\n6\n", ""), "zero");
}

#[test]
fn values_that_are_no_durations_are_doubted() {
    let doubts = |values: &mut dyn Iterator<Item = u64>| {
        let file: String = values.map(|value| format!("{value}\n")).collect();
        let doubts = series(file, "ms", "").doubts;
        doubts.iter().map(ToString::to_string).collect::<String>()
    };
    assert!(doubts(&mut [5, 7, 6, 18].into_iter()).contains("sum of the others"));
    assert!(doubts(&mut (100..120)).contains("only rise"));
    // Requests that overlap are logged a little out of order.
    assert!(doubts(&mut (100..900).map(|start| start ^ 3)).contains("only rise"));
    assert_eq!(doubts(&mut (0..900).map(|run| 100 + run / 800)), "");
    assert_eq!(doubts(&mut (0..900).map(|run| 100 + run * 7 % 50)), "");
    let ab: String = (7..40).map(|ms| format!("0\t{ms}\t{ms}\n")).collect();
    assert_eq!(
        series(format!("ctime\tdtime\tttime\n{ab}"), "", "").doubts,
        []
    );
    assert_eq!(series("padded_ms\n5\n7\n", "", "").doubts.len(), 1);
}

#[test]
fn other_measures_are_never_taken_for_times() {
    for name in [
        "ops/s",
        "req_per_sec",
        "Throughput",
        "MB/s",
        "bytes",
        "size_kb",
        "B/op",
        "p99_ms",
        "max",
        "timestamp",
        "start_time_ms",
    ] {
        for column in ["", name] {
            refused(format!("run,{name}\n1,5\n2,7\n3,6\n"), "ms", column, name);
        }
    }
    let hyperfine = "command,mean,stddev,median,user,system,min,max\nx,1.5,0.1,1.5,1,0.5,1,2\n";
    refused(hyperfine, "s", "", "summary");
    refused("run,time_ms\n1,5\n2,7\nTotal,12\n", "", "", "line 4");
    refused("stat,time_ms\nmean,5\nmax,7\n", "", "", "line 2");
    assert_eq!(values("op,time_ns\nsum,5\nsum,7\n", "", ""), [5, 7]);
    for name in ["mean_ms", "ns/op", "Average time (us)"] {
        assert!(
            series(format!("{name}\n5\n7\n"), "", "").batched.is_some(),
            "{name}"
        );
    }
    for empty in ["", "\n\n", "time_ms\n", "# nothing\n", "just words\n"] {
        refused(empty, "ms", "", "no timings");
    }
    refused("0\n0.1\n", "ns", "", "every sample is zero");
}

#[test]
fn a_series_is_picked_by_name_or_number() {
    let wide = "run,Sign (ms),verify_us\n1,5,7\n2,4,9\n";
    refused(wide, "", "", "2 `Sign (ms)`, 3 `verify_us`");
    refused(wide, "", "sing", "no series `sing`");
    refused(wide, "", "0", "no series `0`");
    for column in ["3", "verify_us", "VERIFY", "Verify (us)"] {
        assert_eq!(values(wide, "", column), [7000, 9000]);
    }
    refused("t_ms,t_ms\n1,2\n", "", "t_ms", "the number of one");
    assert_eq!(
        values("run,2048,3072\n1,5,9\n2,4,8\n", "ns", "3072"),
        [9, 8]
    );

    let long = "backend,time_ns\nfast,5\nslow,50\nfast,6\nslow,60\n";
    refused(long, "", "", "`backend=fast`, `backend=slow`");
    refused(long, "", "quick", "`backend=fast`");
    for column in ["slow", "Backend=Slow", "time_ns,backend=slow"] {
        assert_eq!(values(long, "", column), [50, 60]);
    }
    assert_noted(
        &series(long, "", "time_ns").notes,
        "2 series were read as one",
    );
}

#[test]
fn names_from_a_file_stay_text() {
    let error = crate::try_read("a\u{1B}[2J_ms,b\u{202E}_ms\n1,2\n", "", "").unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with(r"1 `a\u{1b}[2J_ms`, 2 `b\u{202e}_ms`"),
        "{error}"
    );
}

#[test]
fn a_doubtful_first_row_is_not_taken_for_the_header() {
    for bad in [
        "about 3400",
        "3400 (retry)",
        "\u{FF13}\u{FF14}\u{FF10}\u{FF10}",
    ] {
        refused_at(&format!("{bad}\n3500\n3600\n"), 1);
        refused_at(&format!("V1,V2\nX,{bad}\nY,3500\nY,3600\n"), 2);
    }
    refused_at("V1,V2\nX,\nX,3500\nY,3600\n", 2);
    refused_at("key,spent\nheavy,crashed\nheavy,3500\nlight,3600\n", 2);
    for header in ["2048 bits", "2048-bit key", "RSA 2048", "My report\n\"\""] {
        assert_eq!(
            values(format!("{header}\n3500\n3600\n"), "ns", ""),
            [3500, 3600]
        );
    }
}

#[test]
fn rows_and_columns_around_the_timings_do_no_harm() {
    for file in [
        "Details,Values\nV1,V2\nX,5\nX,7\n",
        "run,latency\n-,ns\n1,5\n2,7\n",
        "Host(s),time_ns\na,5\nb,7\n",
        "host,time_ns\na,5\nhost,time_ns\nb,7\n",
        "key,spent\na,5\nkey,spent\nb,7\n",
        "a rather long name for a column of remarks on each run,time_ns\npadded\0,5\nfine,7\n",
    ] {
        assert_eq!(values(file, "ns", ""), [5, 7], "{file:?}");
    }
    refused(
        "timeout_ms,rsa\n30,5\n30,7\n",
        "",
        "",
        "1 `timeout_ms`, 2 `rsa`",
    );
    refused(
        "sleep_ms,measured\n3,55\n9,43\n4,51\n",
        "",
        "",
        "1 `sleep_ms`, 2 `measured`",
    );
    let clock: String = (1..20)
        .map(|row| format!("{row}.5,{}\n", row * 7 % 20))
        .collect();
    refused(format!("time,rsa\n{clock}"), "ms", "", "1 `time`, 2 `rsa`");
    assert_noted(
        &series("run,rsa\n1,5\n2,7\n", "ms", "").notes,
        "`rsa` was taken",
    );
}

#[test]
fn a_comma_divides_cells_or_digits_as_the_header_says() {
    assert_eq!(values("id,ns\n7,350\n3,360\n", "", ""), [350, 360]);
    assert_eq!(values("key,ns\n7,350\n3,360\n", "", ""), [350, 360]);
    assert_eq!(values("Zeit, us\n7,35\n3,36\n", "", ""), [7350, 3360]);
    assert_eq!(
        values("time\n1,5\n2,5\n3,5\n", "us", ""),
        [1500, 2500, 3500]
    );
    let numbered: String = (1..=6).map(|row| format!("{row},3400\n")).collect();
    assert_eq!(values(format!("time\n{numbered}"), "ns", ""), [3400; 6]);
    refused("bits spent\n256 340\n384 350\n", "ns", "", "ambiguous");
    assert_eq!(
        values("bits time_ns\n256 340\n384 350\n", "", ""),
        [340, 350]
    );
    assert_eq!(values("wall time\n3 400\n3 500\n", "ns", ""), [3400, 3500]);
    refused("3400,3500,3600\n", "ns", "", "one timing a line");
}

#[test]
fn a_column_of_labels_needs_no_header() {
    let file = "0;known;90\n1;other;39\n2;known;89\n3;other;40\n";
    assert_eq!(values(file, "ns", "known"), [90, 89]);
    assert_eq!(
        values("90,known\n39,other\n89,known\n", "ns", "known"),
        [90, 89]
    );
    assert_noted(&series(file, "ns", "").notes, "2 series were read as one");
    refused(file, "ns", "unknown", "`column 2=known`");
}

#[test]
fn a_number_in_windows_1252_keeps_its_unit() {
    let file = "Schlüssel;Größe;Zeit\nä;1;3\u{A0}250\u{A0}µs\nb;2;7\u{A0}ms\n";
    let windows: Vec<u8> = file.chars().map(|c| c as u8).collect();
    assert_eq!(values(&windows, "", "Zeit"), [3_250_000, 7_000_000]);
}

#[test]
fn a_gzipped_file_is_read_whole_or_refused() {
    let packed = gzipped("time_ns\n5\n7\n");
    assert_eq!(values(&packed, "", ""), [5, 7]);
    assert_eq!(
        values([packed.clone(), gzipped("9\n")].concat(), "", ""),
        [5, 7, 9]
    );
    assert_eq!(values(gzipped("[5, 7]"), "ns", ""), [5, 7]);
    refused(&packed[..packed.len() - 3], "", "", "cut short");
    let mut damaged = packed.clone();
    damaged[packed.len() - 6] ^= 1;
    refused(damaged, "", "", "damaged");
}

#[test]
fn the_lines_of_a_quoted_cell_are_never_rows() {
    let file = |cell: &str| format!("time_ns,note,ok\n7,\"{cell}\",true\n");
    assert_eq!(values(file("a 2\n# 3"), "", ""), [7]);
    refused(file(&"a 2\n".repeat(1200)), "ns", "", "line 2: a quote");
}

#[test]
fn a_short_header_is_not_moved_off_its_timings() {
    for file in [
        "run;time_us\n1;900;20\n2;700;21\n3;800;22\n",
        "key time_us\n1 900 20\n2 700 21\n3 800 22\n",
    ] {
        refused(file, "", "", "line 2: the row has 3 cells");
    }
    refused("host,time_us\n--,--\na,5\nb,7\n", "", "", "line 2");
}
