//! Checks that several fuzz targets share.

use ctopt_formats::show::printable;
use ctopt_timings::{Error, Options, read, read_classes};
use flate2::{Compression, read::GzEncoder};

/// Splits an input into its first line, `UNIT|COLUMN|CLASS|WHERE|WHERE|PATTERN`, and the timing file after it.
pub fn options_and_file(input: &[u8]) -> (Options, &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let first = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let mut fields = first.splitn(6, '|');
    let mut field = || fields.next().unwrap_or_default();
    let options = Options {
        unit: field().parse().ok(),
        column: field().parse().ok(),
        class: field().parse().ok(),
        conditions: [field(), field()]
            .into_iter()
            .flat_map(str::parse)
            .collect(),
        pattern: field().parse().ok(),
    };
    (options, parts.next().unwrap_or_default())
}

/// Asserts that a refusal is safe to print.
pub fn check_error(error: &Error) {
    check_printable(&[error.to_string()]);
}

fn check_printable(texts: &[String]) {
    for text in texts {
        assert_eq!(printable(text), text.as_str());
    }
}

/// Reads a file as one series and as two classes, and asserts what holds for any file.
pub fn check_timing_file(file: &[u8], options: &Options) {
    match read(file, options) {
        Ok(series) => {
            check_printable(&series.notes);
            series.doubts.iter().for_each(check_error);
            check_printable(series.batched.as_ref().map(ToString::to_string).as_slice());
            // Saved again as Windows would, and gzipped, the file must give the same samples.
            if let Ok(text) = std::str::from_utf8(file)
                && !text.contains(['\0', '\u{FEFF}'])
            {
                let text = format!(
                    "\u{FEFF}{}",
                    text.replace("\r\n", "\n").replace('\n', "\r\n")
                );
                let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                let again = read(GzEncoder::new(&wide[..], Compression::none()), options)
                    .map(|again| again.samples);
                assert_eq!(again, Ok(series.samples));
            }
        }
        Err(error) => check_error(&error),
    }
    match read_classes(file, options) {
        Ok(classes) => {
            check_printable(&classes.notes);
            check_printable(&classes.names);
            // Both forms hold the same observations, each rounded once.
            let both = classes
                .observations
                .iter()
                .zip(classes.thousandths.iter().flatten());
            for (&(class, whole), &(same, thousandths)) in both {
                assert!(class == same && (whole * 1000).abs_diff(thousandths) <= 500);
            }
        }
        Err(error) => check_error(&error),
    }
}
