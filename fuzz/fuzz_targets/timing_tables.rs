//! Encodings, gzip, single numbers, a program's output, tables, logs and two classes.

#![no_main]

use ctopt_fuzz::{check_error, check_timing_file, options_and_file};
use ctopt_timings::{decode_text, parse_cost, parse_real, parse_whole, read_lines, split_number};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (options, file) = options_and_file(input);
    check_timing_file(file, &options);
    if let Err(error) = read_lines(file, options.unit) {
        check_error(&error);
    }
    for line in decode_text(file).unwrap_or_default().lines().take(4) {
        let (number, _) = split_number(line);
        if let (Ok(real), Ok(whole)) = (parse_real(number), parse_whole(number)) {
            assert!((real - whole as f64).abs() <= real * 1e-15);
        }
        match parse_cost(line) {
            // Where the standard library reads the number too, the two must agree.
            Ok(cost) => {
                if let Ok(number) = line.parse::<f64>() {
                    assert!((number - cost.value as f64).abs() <= 0.5 + number * 1e-15);
                }
            }
            Err(error) => check_error(&error),
        }
    }
});
