//! Files of two classes.

use ctopt_timings::Class::{A, B};
use ctopt_timings::Interleaving::{Interleaved, Separate, Unknown};
use ctopt_timings::{Error, TwoClasses};

use crate::{assert_noted, classes, fixture};

fn try_classes(file: impl AsRef<[u8]>, unit: &str, column: &str) -> Result<TwoClasses, Error> {
    crate::try_classes(file, unit, column, "")
}

#[track_caller]
fn refused(file: &str, unit: &str, column: &str, part: &str) {
    let error = try_classes(file, unit, column).expect_err(file);
    assert!(error.to_string().contains(part), "{file:?}: {error}");
}

#[test]
fn a_class_on_each_row_keeps_the_order_and_the_names() {
    for (file, column, names) in [
        ("V1,V2\nY,50\nX,70\nX,60\nY,90\n", "", ["X", "Y"]),
        ("V1;V2\n2;50\n1;70\n1;60\n2;90\n", "", ["1", "2"]),
        ("Y,50\nX,70\nX,60\nY,90\n", "", ["X", "Y"]),
        ("1,50\n0,70\n0,60\n1,90\n", "", ["0", "1"]),
        ("1 50\n0 70\n0 60\n1 90\n", "", ["0", "1"]),
        (
            "time,run,input\n50,1,random\n70,2,fixed\n60,3,fixed\n90,4,random\n",
            "",
            ["fixed", "random"],
        ),
        ("key,time\n1,50\n0,70\n0,60\n1,90\n", "", ["0", "1"]),
        ("V1,V2\nX,50\nY,70\nY,60\nX,90\n", "Y,X", ["Y", "X"]),
        ("V1,V2\n1,50\n2,70\n2,60\n1,90\n", "2,1", ["2", "1"]),
        (
            "class,time\nc,50\nb,1\na,70\na,60\nc,90\n",
            "a,c",
            ["a", "c"],
        ),
        (
            "class,cpu_ns,wall_ns\nb,1,50\na,1,70\na,1,60\nb,1,90\n",
            "wall_ns",
            ["a", "b"],
        ),
        (
            "host,key,time\np,b,50\np,a,70\nq,a,60\nq,b,90\n",
            "key,time",
            ["a", "b"],
        ),
    ] {
        let read =
            try_classes(file, "ns", column).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        assert_eq!(
            read.observations,
            [(B, 50), (A, 70), (A, 60), (B, 90)],
            "{file:?}"
        );
        assert_eq!(
            (read.names, read.interleaving),
            (names.map(String::from), Interleaved)
        );
    }
}

#[test]
fn a_column_for_each_class() {
    let file =
        "\"valid, 48 bytes\",too long message size,max weight key\n1e-6,2e-6,3e-6\n4e-6,5e-6,\n";
    refused(file, "s", "", "pick two");
    refused(file, "", "1,2", "no unit");
    refused(file, "s", "1,1", "two different");
    let read = try_classes(file, "s", "max weight key,valid, 48 bytes").unwrap();
    assert_eq!(read.observations, [(A, 3000), (B, 1000), (B, 4000)]);
    assert_eq!(
        (read.names[1].as_str(), read.interleaving),
        ("valid, 48 bytes", Unknown)
    );
    assert_noted(&read.notes, "ends before");

    for file in ["run,a_us,b_ns\n1,1,2000\n2,3,4000\n", "1us,2us\n3us,4us\n"] {
        let read = try_classes(file, "", "").unwrap();
        assert_eq!(
            read.observations,
            [(A, 1000), (B, 2000), (A, 3000), (B, 4000)]
        );
        assert!(read.paired);
    }
    refused(
        "a,b\n1,2\n,3\n4,5\n",
        "ns",
        "",
        "line 3: the value is missing",
    );
    refused("a_ns,b_cycles\n1,2\n", "", "", "neither converts");
}

#[test]
fn dudect_bencher_writes_class_zero_for_both() {
    let test = |bench| {
        let read = try_classes(fixture("dudect-bencher.csv"), "", bench).unwrap();
        assert_noted(&read.notes, "class 0");
        assert!(!read.paired);
        [A, B].map(|class| {
            let own = read.observations.iter().filter(|seen| seen.0 == class);
            (own.clone().count(), own.map(|seen| seen.1).min().unwrap())
        })
    };
    let [first, second] = test("early_exit");
    assert_eq!((first.0, second.0), (145, 145));
    assert!(first.1 < second.1);
    assert_ne!(test("2"), [first, second]);

    let labelled = try_classes("benchname,class,runtime\nf,1,5\nf,1,6\nf,0,7", "", "").unwrap();
    assert_eq!(labelled.observations, [(B, 5), (B, 6), (A, 7)]);
    refused(
        "benchname,class,runtime\nf,0,5\nf,0,6\nf,0,7",
        "",
        "",
        "odd",
    );
}

#[test]
fn classes_measured_apart_are_told() {
    // The second class starts beyond the rows that decide the layout.
    let file = format!("V1,V2\n{}{}", "X,50\n".repeat(1500), "Y,60\n".repeat(1500));
    let read = try_classes(file, "ns", "").unwrap();
    assert_eq!(
        (read.interleaving, read.observations.len()),
        (Separate, 3000)
    );
    let turns = |length: usize| {
        let turn = "X,50\n".repeat(length) + &"Y,60\n".repeat(length);
        try_classes(turn.repeat(10), "ns", "").unwrap().interleaving
    };
    assert_eq!((turns(10), turns(50)), (Interleaved, Separate));

    let go = try_classes(fixture("go-single.txt"), "", "2,1").unwrap();
    assert_eq!(
        (go.interleaving, go.observations[0], go.observations[5]),
        (Separate, (A, 748_902), (B, 331_631))
    );
    assert_noted(
        &try_classes(fixture("jmh-averages.json"), "", "")
            .unwrap()
            .notes,
        "batch averages",
    );
}

#[test]
fn anything_but_two_classes_is_refused() {
    refused("time_ns\n1\n2\n", "", "", "needs two classes");
    refused("V1,V2\nX,1\nX,2\n", "ns", "", "needs two classes");
    refused("V1,V2\nX,1\nY,2\nZ,3\n", "ns", "", "1 `X`, 2 `Y`, 3 `Z`");
    refused(
        "V1,V2\nX,1\n,2\nY,3\n",
        "ns",
        "",
        "line 3: the class is missing",
    );
    refused("a_ns,b_ns\n1,\n2,\n", "", "", "`b_ns` has no timings");
}

#[test]
fn dudect_bencher_survives_a_spreadsheet() {
    let read = try_classes("Runtime;Class;Benchname\n5;0E+00;f\n7;0E+00;f\n", "", "").unwrap();
    assert_eq!(read.observations, [(A, 5), (B, 7)]);
}

#[test]
fn terse_headers() {
    for file in ["class,cycles\n0,100\n1,101\n", "0,1\n100,101\n"] {
        let read = try_classes(file, "cycles", "").unwrap();
        assert_eq!(read.observations, [(A, 100), (B, 101)], "{file:?}");
    }
}

#[test]
fn the_user_may_name_the_column_of_classes() {
    let expected = [(B, 50), (A, 70), (A, 60), (B, 90)];
    for (file, column, class) in [
        ("50,1\n70,0\n60,0\n90,1\n", "", "2"),
        ("host,key,time\np,b,50\np,a,70\nq,a,60\nq,b,90\n", "", "Key"),
        (
            "code,a,b\n503,1,50\n200,2,70\n404,3,1\n200,4,60\n503,5,90\n",
            "b,200,503",
            "code",
        ),
        ("0;y;50\n1;x;70\n2;x;60\n3;y;90\n", "", ""),
    ] {
        let read = classes(file, "ns", column, class);
        assert_eq!(
            (&read.observations[..], read.paired),
            (&expected[..], false),
            "{file:?}"
        );
    }
    let go = "commit: old\nBenchmarkA 1 5 ns/op\ncommit: new\nBenchmarkA 1 9 ns/op\n";
    assert_eq!(
        classes(go, "", "", "commit").names,
        ["BenchmarkA commit=old", "BenchmarkA commit=new"]
    );
    assert!(crate::try_classes(fixture("jmh-averages.json"), "", "", "mode").is_err());
}

#[test]
fn two_columns_are_two_classes_only_where_nothing_says_otherwise() {
    let rows = |row: &dyn Fn(u64) -> String| {
        (0..20)
            .map(|index| row(index * 7 % 20) + "\n")
            .collect::<String>()
    };
    let alike = rows(&|n| format!("{},{}", 3000 + n, 2900 + n));
    for file in [
        format!("elapsed,latency\n{alike}"),
        format!("wall_ns,cpu_ns\n{alike}"),
        format!("duration,handshake_ns\n{alike}"),
        rows(&|n| format!("{},{}", 3_110_000 + n, n % 2)),
        rows(&|n| format!("{};{}", 2500 + n, 2048 + n % 2 * 1024)),
        format!("rt,urt\n{alike}"),
        rows(&|n| format!("{};{}", 3000 + n, 200 + n % 3 * 100)),
        rows(&|n| format!("{};{}", 300_000 + n, 2000 + n)),
        "spent,key\n".to_owned() + &rows(&|n| format!("{},{}", 90_000 + n, 2048 << (n % 2))),
        "key,sign_ns,open_ns\n".to_owned() + &rows(&|n| format!("k{},5{n},6{n}", n % 2)),
        (0..20)
            .map(|n| format!("{};{}\n", 3000 + 9 * n, 3000 + n * 7 % 20))
            .collect(),
        rows(&|n| format!("{{\"a_ns\": 5{n}, \"b_ns\": 6{n}}}")),
    ] {
        refused(&file, "ns", "", "if they are two classes pick both");
    }
    assert!(classes(format!("wall_ns,cpu_ns\n{alike}"), "", "wall,cpu", "").paired);
    for file in [
        alike.clone(),
        format!("fixed,random\n{alike}"),
        format!("time_a,time_b\n{alike}"),
        "fixed,random\n".to_owned() + &rows(&|n| format!("5000,{}", 5000 + n)),
        "light_ns,heavy_ns\n".to_owned() + &rows(&|n| format!("50,{}", 5000 + n)),
    ] {
        assert!(classes(file, "ns", "", "").paired);
    }
}

#[test]
fn the_column_of_classes_is_never_one_of_several() {
    refused(
        "host,key,time\np,b,50\np,a,70\nq,a,60\nq,b,90\n",
        "ns",
        "",
        "1 `host`, 2 `key`",
    );
    let alike = classes("url,key,time\n/b,b,50\n/a,a,70\n/a,a,60\n", "ns", "", "");
    assert_noted(&alike.notes, "`url` was taken for the classes");
    // The first rows show one label, beside another column with two values.
    let run = |label: &str| format!("{label},p,5\n{label},q,6\n").repeat(600);
    refused(
        &format!("label,host,time_ns\n{}{}", run("a"), run("b")),
        "",
        "",
        "`label=a`, `label=b`",
    );
}

#[test]
fn fractions_of_a_nanosecond_and_averages_are_told() {
    let go = classes(
        "BenchmarkA 900 2.41 ns/op\nBenchmarkB 900 1.58 ns/op\n",
        "",
        "",
        "",
    );
    assert_eq!(go.observations, [(A, 2), (B, 2)]);
    assert_eq!(go.thousandths, Some(vec![(A, 2410), (B, 1580)]));
    assert!(go.batched.is_some());
    let table = classes("class,mean_ns\na,0.2512\nb,0.4999\n", "", "", "");
    assert_eq!(table.observations, [(A, 0), (B, 0)]);
    assert_eq!(table.thousandths, Some(vec![(A, 251), (B, 500)]));
    assert!(table.batched.is_some());
    // What floating point leaves of a whole number is no fraction.
    let whole = classes(
        "a_s,b_s\n0.0030999999999999,0.0031000000000001\n",
        "",
        "",
        "",
    );
    assert_eq!((whole.thousandths, whole.batched), (None, None));
}

#[test]
fn the_readings_of_a_clock_are_neither_classes_nor_timings() {
    let rows = |count: u64, order: &dyn Fn(u64) -> u64| {
        let row = |n: u64| format!("{};{}\n", 9000 + n * 70, 9050 + n * 70 + n % 7);
        (0..count).map(order).map(row).collect::<String>()
    };
    for header in ["", "t0;t1\n", "before_ns;after_ns\n"] {
        // In order, in a short file, and with operations that overlap.
        for body in [rows(200, &|n| n), rows(5, &|n| n), rows(200, &|n| n ^ 3)] {
            let file = format!("{header}{body}");
            refused(&file, "ns", "", "readings of a clock");
            crate::refused(&file, "ns", "", "pick one");
        }
    }
    for header in ["start;end", "start;stop", "begin;end", "begin_ns;finish_ns"] {
        let file = format!("{header}\n{}", rows(200, &|n| n));
        refused(&file, "ns", "", "timestamp");
        crate::refused(&file, "ns", "", "timestamp");
    }
    let shuffled = format!("t0;t1\n{}", rows(200, &|n| n * 77 % 200));
    assert!(classes(&shuffled, "ns", "t0,t1", "").paired);
    assert!(classes(shuffled.replace("t0;t1", "good;bad"), "ns", "", "").paired);

    // The same names may be those of classes, even if one is always slower.
    for header in ["t0;t1", "before;after"] {
        let row = |n: u64| format!("{};{}\n", 900 + n * 7 % 20, 950 + n * 11 % 20);
        let body: String = (0..200).map(row).collect();
        assert!(classes(format!("{header}\n{body}"), "ns", "", "").paired);
    }
    let growing = "length,x,time_ns\n1,10,500\n2,20,900\n4,40,1700\n8,80,3300\n";
    assert_eq!(crate::values(growing, "", ""), [500, 900, 1700, 3300]);
}

#[test]
fn jmeter_is_known_by_few_columns_in_any_order() {
    for (header, row) in [
        ("label,elapsed,Latency", "LABEL,TIME,9"),
        (
            "Latency,success,elapsed,label,timeStamp",
            "9,true,TIME,LABEL,1740909600000",
        ),
    ] {
        let row = |label, time| row.replace("LABEL", label).replace("TIME", time) + "\n";
        let body = (row("a", "65") + &row("b", "22")).repeat(2);
        let read = classes(format!("{header}\n{body}"), "", "", "");
        assert_eq!(read.observations[..2], [(A, 65_000_000), (B, 22_000_000)]);
    }
}
