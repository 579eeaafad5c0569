//! Lines that start as comments do.

use ctopt_timings::read_lines;

use crate::{assert_noted, refused, refused_at, series, values};

#[test]
fn what_a_spreadsheet_writes_is_no_comment() {
    for value in [
        "##",
        "########",
        "#N/D",
        "#n/a",
        "#NV",
        "#¡VALOR!",
        "#¿NOMBRE?",
        "#Н/Д",
        "#SAKNAS",
        "#Error",
    ] {
        refused_at(&format!("{value}\n5\n6\n"), 1);
        refused_at(&format!("# time_ns\n{value}\n5\n6\n"), 2);
        refused_at(&format!("time,key\n5,a\n{value},b\n6,a\n"), 3);
        refused_at(&format!("5\n6\n{value}"), 3);
    }
    for above in [
        "#",
        "#warm",
        "#RSA-2048",
        "#N=100",
        "# N/A",
        "## My run",
        "#TIME_NS",
        "#TODO check this",
        "#####\n# My run\n#####",
        "#####\r\n#\r\n# My run\r\n#\r\n#####\r\n",
        "#####\n# My run\n#####\ntime_ns",
        "#####\ntime_ns",
    ] {
        assert_eq!(
            values(format!("{above}\n5\n6\n"), "ns", ""),
            [5, 6],
            "{above}"
        );
    }
}

#[test]
fn a_line_that_states_another_unit_is_no_comment() {
    for comment in [
        "# time_s",
        "#us",
        "// Latency (us)",
        "# unit: s",
        "# now in microseconds",
    ] {
        refused(format!("time_ms\n1\n{comment}\n3\n"), "", "", "line 3");
        refused(format!("1\n{comment}\n3\n"), "ms", "", "line 2");
        refused(format!("{comment}\ntime_ms\n1\n"), "", "", "line 1");
    }
    let wide = "# a_ms b_us\n1 2.5\n# a_us b_us\n3 4.5\n";
    refused(wide, "", "a", "line 3");
    assert_eq!(values(wide, "", "b"), [2500, 4500]);
    for comment in [
        "# time_ms",
        "# slept 5 s",
        "# timeout: 30 seconds",
        "# second run",
        "# Bob's",
        "# see instructions",
    ] {
        assert_eq!(
            values(format!("time_ms\n1\n{comment}\n3\n"), "", ""),
            [1_000_000, 3_000_000]
        );
    }
}

#[test]
fn a_spreadsheets_value_may_have_words_after_it() {
    refused_at("time_ns key\n5 a\n######## b\n6 a\n", 3);
    refused_at("time_ns key\n5 a\n#N/A b\n6 a\n", 3);
    refused_at("time_ns\n5\n#N/A (timeout)\n6\n", 3);
    refused_at("day key time_ns\nMay a 5\n## run 2\nMay a 6\n", 3);
    refused_at("time_ns key\n5 a\n#Deleted\n6 a\n", 3);
    let read = series("time_ns key\n5 a\n## second half\n6 a\n", "", "");
    assert_noted(&read.notes, "comments among the data: 1 row, from line 3");
}

#[test]
fn a_second_file_may_start_with_any_header_in_a_comment() {
    for comment in [
        "# time_s, run 2",
        "# run 2, seconds",
        "# Second run (seconds)",
        "# time_minutes",
        "# time (ps)",
        "# unit: min",
    ] {
        refused(format!("# time_ms\n1\n{comment}\n3\n"), "", "", "line 3");
    }
    refused("# a_ms b_ms\n1 5\n# b_ms a_ms\n7 3\n", "", "a", "line 3");
    assert_eq!(
        values("# a_ns b_ns\n1 5\n# a_ns b_ns\n7 3\n", "", "a"),
        [1, 7]
    );
}

#[test]
fn among_the_rows_a_mark_with_no_space_may_be_a_value() {
    for value in [
        "#",
        "#Deleted",
        "#Error",
        "#Gelöscht",
        "#timeout",
        "#10,55",
        "#### ms",
    ] {
        refused_at(&format!("5\n{value}\n6\n"), 2);
        refused_at(&format!("time_ns\n{value}\n5\n6\n"), 2);
        refused_at(&format!("time_ns\n5\n6\n{value}"), 4);
        refused_at(&format!("time,key\n5,a\n{value}\n6,a\n"), 3);
        refused_at(&format!("time;key\n5;a\n{value};b\n6;a\n"), 3);
        let program = read_lines(format!("5ns\n{value}\n6ns\n").as_bytes(), None);
        assert_eq!(program.unwrap_err().line(), Some(2), "{value}");
    }
    for comment in [
        "#pause",
        "#Second half",
        "#-----",
        "#Time",
        "#N=2",
        "#\n# pause\n#",
    ] {
        let read = series(format!("Time\n5\n{comment}\n6\n"), "ns", "");
        assert_eq!(read.samples.values(), [5, 6], "{comment}");
        assert_noted(&read.notes, "comments among the data");
    }
}

#[test]
fn a_row_may_start_with_the_mark_of_a_comment() {
    for row in ["#10,55", "#1 sign,55", "#sign,55", "//sign,55"] {
        refused_at(&format!("path,time_ns\na,5\n{row}\na,6\n"), 3);
    }
    refused_at("#9;55\n10;5\n11;7\n12;6\n", 1);
    refused_at("run time_ns\n9 5\n#10 55\n11 6\n", 3);
    assert_eq!(
        values("a took=5\n#10 took=55\nb took=6\n", "ns", ""),
        [5, 55, 6]
    );
    for (row, read) in [("\"#10\",55", &[5, 55, 6][..]), ("# 10,55", &[5, 6])] {
        assert_eq!(
            values(format!("path,time_ns\na,5\n{row}\na,6\n"), "", ""),
            read
        );
    }
}
