use crate::support::*;

#[test]
fn each_command_draws_both_formats_with_units_on_its_axes() {
    let sandbox = Sandbox::with_cells(&[
        cell("ct-window", 2048, 4_000_000),
        cell("leaky-window", 2096, 2_000_000),
    ]);
    let rows = "small,1\nlarge,1\nsmall,2\nlarge,2\n".repeat(100);
    sandbox.write("classes.csv", format!("class,time_us\n{rows}"));
    let inputs = format!("{THREAT} --costs costs.json");
    let cases = [
        ("check classes.csv".to_owned(), ["cost (µs)", "large"]),
        (
            format!("solve {inputs}"),
            ["mean cost (ms)", "constant time: ct-window"],
        ),
        (
            format!("sweep {inputs} --vary access-rate --bound polynomial --to 1e9"),
            ["access rate (queries a second)", "crossover"],
        ),
        (
            "bucket costs.json --column 2 --buckets 4".to_owned(),
            ["cost (ms)", "Boundaries beyond the scale: 23.1 ms"],
        ),
        (
            "bench --key-bits 512,600 --samples 1".to_owned(),
            ["key length (bits)", "leaky-window (leaky)"],
        ),
    ];
    for (command, words) in cases {
        sandbox.run(&format!("{command} --plot p.svg")).ends(0);
        has(&sandbox.read("p.svg"), &words);
        sandbox.run(&format!("{command} --plot p.PNG")).ends(0);
        let file = std::io::Cursor::new(std::fs::read(sandbox.path("p.PNG")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let row = reader.next_frame(&mut pixels).unwrap().line_size;
        // Only the title is drawn this high, so ink here shows that the built-in font works.
        assert!(pixels[..30 * row].iter().any(|&shade| shade < 64));
    }
}

#[test]
fn degenerate_results_still_draw() {
    let sandbox = Sandbox::with_cells(&[cell("leaky-window", 2048, 1)]);
    sandbox.write("one.csv", "5 ms\n");
    let inputs = format!("{THREAT} --costs costs.json");
    let cases = [
        (format!("solve {inputs}"), 1),
        (
            format!("sweep {inputs} --vary key-lifetime --values 1day"),
            1,
        ),
        ("bucket one.csv --buckets 2".to_owned(), 0),
        (
            "check --backend ct-window --key-bits 512 --samples 1".to_owned(),
            4,
        ),
    ];
    for (command, status) in cases {
        sandbox.run(&format!("{command} --plot p.svg")).ends(status);
        assert!(sandbox.read("p.svg").ends_with("</svg>\n"));
    }
}
