//! Every code is documented and reached, and a warning's own commands make it go away.

use std::path::Path;

use ctopt_formats::Code;
use ctopt_formats::audit::FailureCode;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use crate::support::*;

/// The text of every file with this ending under a folder, which is given from the crate's.
fn text_under(folder: &Path, ending: &str) -> String {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(folder)
        .read_dir()
        .unwrap();
    let text = |path: std::path::PathBuf| match path.extension() {
        None if path.is_dir() => text_under(&path, ending),
        Some(own) if own == ending => std::fs::read_to_string(path).unwrap(),
        _ => String::new(),
    };
    entries.map(|entry| text(entry.unwrap().path())).collect()
}

#[test]
fn the_manual_lists_every_code_and_a_test_expects_it() {
    let (manual, tests) = (
        text_under("../../docs".as_ref(), "md"),
        text_under("tests".as_ref(), "rs"),
    );
    let mut listed = Vec::new();
    let mut in_list = false;
    for line in manual.lines() {
        let first = line.split('|').nth(1).unwrap_or_default();
        in_list = line.starts_with('|')
            && (in_list || ["code", "warning", "failure"].contains(&first.trim()));
        listed.extend(first.split('`').skip(1).step_by(2).filter(|_| in_list));
    }
    let known = Code::iter()
        .map(|code| code.to_string())
        .chain(FailureCode::iter().map(|code| code.to_string()));
    let known: Vec<String> = known.filter(|code| !code.is_empty()).collect();
    let undocumented = Vec::from_iter(known.iter().filter(|code| !listed.contains(&code.as_str())));
    let unknown = Vec::from_iter(
        listed
            .iter()
            .filter(|code| !known.contains(&code.to_string())),
    );
    let untested = Vec::from_iter(
        known
            .iter()
            .filter(|code| !tests.contains(&format!("\"{code}\""))),
    );
    assert!(
        undocumented.is_empty() && unknown.is_empty() && untested.is_empty(),
        "{undocumented:?} {unknown:?} {untested:?}"
    );
}

const CONFIG: &str = "[threat]\nkey_lifetime = '365 days'\naccess_rate = 100\n[key]\nreference_bits = 512\n\
                      [buckets]\nmax = 3\n[bench]\nsamples = 3\n[costs]\n";
const SOLVE: &str = "solve --config c.toml";

/// Runs each `ctopt` command in the message of the warning `code`, and checks that it is gone.
#[track_caller]
fn following_removes(sandbox: &Sandbox, asked: &str, code: &str) -> Value {
    let find = |result: &Value| {
        result["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|warning| warning["code"] == code)
            .cloned()
    };
    let warning = find(&sandbox.run(&format!("{asked} --json")).json()).expect(code);
    let quoted = warning["message"].as_str().unwrap().split('`');
    let commands = Vec::from_iter(quoted.filter_map(|text| text.strip_prefix("ctopt ")));
    let (benches, solves): (Vec<&str>, Vec<&str>) = commands
        .iter()
        .partition(|command| command.starts_with("bench"));
    benches
        .iter()
        .for_each(|command| drop(sandbox.run(command).ends(0)));
    let after = sandbox.json(solves.last().unwrap_or(&asked));
    assert_eq!(find(&after), None, "{commands:?}");
    after
}

/// A folder with a config that has these keys under `[costs]`, and a table of these cells.
fn with(costs: &str, cells: &[Value], edit: impl Fn(&mut Value)) -> Sandbox {
    let (sandbox, mut held) = (Sandbox::new(), table(cells));
    edit(&mut held);
    sandbox.write("costs.json", held.to_string());
    sandbox.write("c.toml", format!("{CONFIG}{costs}"));
    sandbox
}

const TABLE: &str = "table = 'costs.json'\n";

#[test]
fn a_backend_that_the_list_leaves_out_is_brought_in() {
    let (listed, mine) = (
        format!("{TABLE}backends = ['mine']"),
        cell("mine", 600, 900_000_000),
    );
    for cells in [vec![mine.clone()], vec![mine, cell("ct-window", 512, 1000)]] {
        let after = following_removes(&with(&listed, &cells, |_| {}), SOLVE, "no-baseline");
        assert_eq!(after["choice"]["backend"], "ct-window");
    }
    let files = with(
        "[[costs.files]]\nbackend = 'mine'\nkey_bits = 600\nconstant_time = false\nfile = 't.csv'",
        &[],
        |_| {},
    );
    files.write("t.csv", "time_ms\n500\n600\n");
    following_removes(&files, SOLVE, "no-baseline");
}

#[test]
fn missing_cells_are_measured_by_the_commands_shown() {
    let (slow, fast) = (
        cell("ct-window", 512, 900_000_000),
        cell("leaky-window", 530, 1000),
    );
    let case = |costs: &str, cells: &[Value], asked: &str, code| {
        following_removes(&with(costs, cells, |_| {}), asked, code)
    };
    case(
        TABLE,
        &[slow.clone(), cell("leaky-window", 512, 1000)],
        SOLVE,
        "unmeasured-keys",
    );
    case(
        TABLE,
        &[cell("ct-window", 600, 1000)],
        SOLVE,
        "long-baseline",
    );
    case(
        &format!("{TABLE}backends = ['ct-window', 'leaky-window']"),
        std::slice::from_ref(&slow),
        SOLVE,
        "backend-unmeasured",
    );
    case("", &[], SOLVE, "quick-look");
    let sweep = "sweep --config c.toml --vary access-rate --max-buckets 2 --to 1e9";
    case(
        TABLE,
        &[slow, fast, cell("leaky-window", 534, 9_000_000_000)],
        sweep,
        "sparse-keys",
    );

    let dated = |table: &mut Value| {
        (table["cells"][0]["date"], table["cells"][1]["date"]) = (json!("2020"), json!("2021"))
    };
    let stale = with(
        TABLE,
        &[cell("ct-window", 512, 1), cell("ct-window", 600, 9)],
        dated,
    );
    following_removes(&stale, SOLVE, "stale-cell");
}

#[test]
fn a_table_of_the_wrong_kind_is_measured_anew_by_the_commands_shown() {
    let cells = [cell("leaky-window", 768, 1000)];
    let wiener =
        |table: &mut Value| (table["family"], table["workload"]) = (json!("wiener"), json!("exp"));
    let case = |flags: &str, code, field: &str, value: Value| {
        let sandbox = with(TABLE, &cells, |table| {
            wiener(table);
            table["cells"][0]["blinding"] =
                json!(if field.is_empty() { "squared" } else { "fresh" });
            table[field] = value.clone();
        });
        let after = following_removes(&sandbox, &format!("{SOLVE} --max-buckets 2 {flags}"), code);
        assert_eq!(
            (&after["key"]["family"], &after["workload"]),
            (&json!("wiener"), &json!("exp"))
        );
    };
    case("", "squared-blinding", "", json!(0));
    case("--blinding fresh", "measured-otherwise", "", json!(0));
    case("", "counts-only", "unit", json!("cycles"));
    #[cfg(target_os = "linux")]
    case("", "other-cpu", "cpu", json!("Abacus 1"));
}

#[test]
fn odd_costs_draw_their_warnings() {
    let warned = |cells: &[Value], flags: &str| {
        let plan = Sandbox::with_cells(cells)
            .run(&format!("solve {THREAT} --costs costs.json --json {flags}"))
            .json();
        Vec::from_iter(codes(&plan["warnings"]).into_iter().map(str::to_owned))
    };
    let has = |codes: Vec<String>, code: &str| codes.iter().any(|own| own == code);
    let mut flat = cell("mine", 2112, 1);
    flat["samples"] = json!([5, 5]);
    assert!(has(
        warned(std::slice::from_ref(&flat), "--ceiling observed"),
        "single-value"
    ));
    assert!(has(warned(&[flat], ""), "few-samples"));
    assert!(has(
        warned(&[cell("ct", 2048, 1000)], "--load 101/s"),
        "load-above-rate"
    ));
    assert!(has(
        warned(
            &[cell("mine", 2066, 18_600), cell("mine", 2082, 13_100)],
            ""
        ),
        "drift"
    ));
    // OpenSSL really is faster at 2560 bits than at 2078.
    assert!(!has(
        warned(&[cell("mine", 2078, 4672), cell("mine", 2560, 3900)], ""),
        "drift"
    ));
}

#[test]
fn bucket_draws_its_warnings() {
    let mut costs = table(&[cell("leaky-window", 2048, 1000)]);
    costs["workload"] = json!("srp");
    let sandbox = Sandbox::new();
    sandbox.write("costs.json", costs.to_string());
    sandbox.write("t.csv", "time_us\n5\n6\n");
    let threat = "--key-lifetime 1h --access-rate 1/s";
    assert_eq!(
        codes(&sandbox.json(&format!("bucket costs.json -b 2 {threat}"))["warnings"]),
        ["unblinded"]
    );
    let few = sandbox.json(&format!("bucket t.csv -b 9 {threat}"));
    assert_eq!(
        codes(&few["warnings"]),
        [
            "fewer-buckets",
            "few-samples",
            "ceiling-share",
            "leak-bound-only"
        ]
    );
}

#[test]
fn hardware_counts_get_headroom_and_exact_ones_none() {
    for (meter, headroom) in [("instructions", 1), ("valgrind", 0)] {
        let counted = |table: &mut Value| {
            (table["unit"], table["meter"]) = (json!("instructions"), json!(meter))
        };
        let plan = with(TABLE, &[cell("leaky-window", 600, 1000)], counted).json(SOLVE);
        assert_eq!(plan["padding"]["headroom_percent"], headroom);
    }
}
