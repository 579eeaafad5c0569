//! Entry points for the fuzzer. Each takes any bytes, and panics only where it finds a bug.

use crate::config::Config;
use crate::costs::table::Table;
use crate::plan::deployed::Deployed;
use crate::settings::Settings;

/// Reads a config, and resolves all that it says without touching a file.
pub fn config(bytes: &[u8]) {
    let Ok(config) = Config::parse(bytes) else {
        return;
    };
    let settings = Settings {
        flags: Default::default(),
        config,
    };
    let _ = settings.padding(settings.meter().unit());
    if let Ok(game) = settings.game() {
        let shortest = game.min_key_bits(settings.max_buckets());
        assert!(shortest.is_none_or(|bits| bits >= game.reference().bits()));
    }
}

/// Reads a cost table, and checks that it survives being written.
pub fn table(bytes: &[u8]) {
    if let Ok(table) = Table::parse(bytes) {
        let written = crate::output::to_json(&table).expect("a table can be written");
        assert_eq!(
            Table::parse(written.as_bytes()).expect("and read back"),
            table
        );
    }
}

/// Reads a saved plan.
pub fn plan(bytes: &[u8]) {
    if let Ok(plan) = Deployed::parse(bytes) {
        assert_eq!(
            plan.schedule
                .map_or(1, |schedule| schedule.boundaries().len()),
            plan.buckets.get()
        );
    }
}
