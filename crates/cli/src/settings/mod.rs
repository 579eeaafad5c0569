//! From a config and the flags that override it to one [`Request`]. Nothing else reads either.

mod config;
mod declared;
mod entries;
mod flags;
mod key;
mod origin;
mod schema;
#[cfg(test)]
mod tests;
mod timing_files;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use ctopt_formats::show::shown;
use ctopt_planner::files;
use ctopt_planner::limits::Mebibytes;
use ctopt_planner::{Request, Setting};
use strum::IntoEnumIterator;

use crate::output;
use declared::declared;
pub use flags::{Flags, SOLVING, flag, flags};
pub use key::FlagGroup;
use key::{Absent, Key};
pub use schema::schema;
pub use timing_files::FileFlags;

/// The file that `init` writes.
pub const DEFAULT_CONFIG: &str = "ctopt.toml";

/// The key of a setting, which also notes in the request that the config gives it.
fn config_key(setting: Setting) -> Key {
    let mut key = declared(setting);
    let store = key.store;
    key.store = Box::new(move |request, texts| {
        request.in_config.insert(setting);
        store(request, texts)
    });
    key
}

fn all_keys() -> Vec<Key> {
    let settings = Setting::iter().map(config_key);
    let keys = declared::top_level().into_iter().chain(settings);
    keys.chain(entries::keys()).collect()
}

impl Flags {
    /// Whether any of these settings was given by a flag.
    pub fn has_any(&self, settings: &[Setting]) -> bool {
        settings.iter().any(|one| self.given.contains_key(one))
    }

    /// Takes the config in the working folder, if there is one and none was named.
    pub fn use_default_config(&mut self) {
        if self.config.is_none() && Path::new(DEFAULT_CONFIG).is_file() {
            output::note(&format!("Using {DEFAULT_CONFIG}."));
            self.config = Some(DEFAULT_CONFIG.into());
        }
    }

    /// The request of a command that needs a threat. Where the flags say nothing of one, so that
    /// the command could only fail, it uses the config in the working folder.
    pub fn request_with_threat(&mut self) -> Result<Request> {
        use Setting::{AccessRate, Group, KeyLifetime, ReferenceBits};
        if !self.has_any(&[KeyLifetime, AccessRate, ReferenceBits, Group]) {
            self.use_default_config();
        }
        self.request()
    }

    /// Reads the config, if there is one, and puts the flags in place of its keys.
    pub fn request(&self) -> Result<Request> {
        let load = |path| files::load(path, Mebibytes(1), |text| Ok(text.to_owned()));
        let config = self.config.as_deref().map(load).transpose()?;
        self.request_from(config.as_deref())
    }

    /// The same, with the config's text at hand.
    pub fn request_from(&self, config: Option<&str>) -> Result<Request> {
        let mut request = Request::new(Arc::new(self.clone()));
        request.config = self.config.clone();
        for key in Setting::iter().map(declared) {
            if let Absent::Default(text) = &key.absent {
                (key.store)(&mut request, &[text.into()]).expect("a default is in its range");
            }
        }
        if let Some(text) = config {
            let path = self.config.as_deref().unwrap_or(Path::new(DEFAULT_CONFIG));
            config::read(text, &shown(path), &all_keys(), &mut request).context(shown(path))?;
            entries::finish(&mut request, path.parent().unwrap_or(path))?;
        }
        for (&setting, texts) in &self.given {
            (declared(setting).store)(&mut request, texts).map_err(|problem| anyhow!(problem))?;
        }
        self.files.add_to(&mut request)?;
        Ok(request.checked()?)
    }
}
