//! Documents as text and as CSV.

pub mod audit;
pub mod buckets;
pub mod capacity;
pub mod check;
pub mod costs;
pub mod keysize;
pub mod plan;
pub mod sweep;

use ctopt_formats::show::printable;
use serde_json::Value;

/// CSV with a line for each of `rows`. A column is named by its path in a row, with `_` for `/`.
fn csv(columns: &[&str], rows: impl IntoIterator<Item = Value>) -> String {
    let field = |value: Option<&Value>| match value {
        None | Some(Value::Null) => String::new(),
        // A spreadsheet must not take a user's name for a formula.
        Some(Value::String(name)) if name.starts_with(['=', '+', '-', '@']) => {
            format!("'{}", printable(name))
        }
        Some(Value::String(name)) => printable(name).into_owned(),
        Some(other) => other.to_string().trim_end_matches(".0").to_owned(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |line: Vec<String>| writer.write_record(line).expect("lines are equally long");
    write(columns.iter().map(|c| c.replace('/', "_")).collect());
    for row in rows {
        let fields = columns.iter().map(|c| row.pointer(&format!("/{c}")));
        write(fields.map(field).collect());
    }
    writer.flush().expect("the writer is in memory");
    String::from_utf8_lossy(writer.get_ref()).into_owned()
}
