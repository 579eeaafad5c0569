//! The JSON of benchmark tools, JSON lines, and the output of `go test -bench`.

#![no_main]

use ctopt_fuzz::{check_timing_file, options_and_file};
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|input: &[u8]| -> Corpus {
    let (options, file) = options_and_file(input);
    let text = String::from_utf8_lossy(file);
    if !text.contains(['{', '[']) && !text.contains("Benchmark") {
        return Corpus::Reject;
    }
    // A histogram may hold millions of samples in a few bytes. That is legal, but slow.
    let mut last_items = text.split(']').filter_map(|part| part.rsplit(',').next());
    let is_large = |item: &str| {
        let number = item.trim().trim_matches('"').trim().parse();
        number.is_ok_and(|count: f64| (1e4..=1e8).contains(&count))
    };
    if text.to_lowercase().contains("histogram") && last_items.any(is_large) {
        return Corpus::Reject;
    }
    check_timing_file(file, &options);
    Corpus::Keep
});
