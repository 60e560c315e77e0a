//! The config file and the bundles that it names, resolved to an ordered list of guards.
//! `docs/configuration.md` is the reference.

pub mod bundle;
mod export;
mod file;
mod grants;
mod guards;
mod managed;
mod provenance;
pub mod repository;
mod sources;
pub mod toml_file;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use self::export::ExportSettings;
use self::file::ConfigFile;
pub use self::file::{Limits, LogSettings, Override, StoreSettings};
pub use self::guards::{Candidate, Policy};
pub use self::managed::{Managed, RULES, access_faults};
pub use self::provenance::{Layer, Provenance};
pub use self::sources::Sources;
pub use crate::contract::OnError;
use crate::home::Home;
use crate::text;

/// A parsed config. [`Config::default`] loads the five built-in bundles.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) file: ConfigFile,
    /// Where it came from: for errors, and as the base of relative paths.
    path: PathBuf,
    pub(crate) text: String,
    layer: Layer,
    /// The managed config above this one, and what a generation keeps of it.
    managed: Option<Box<Config>>,
    pub(crate) managed_layer: Option<Managed>,
    /// Whether [`Config::focus_on`] has dropped guards that the file names.
    pub(crate) is_focused: bool,
    /// Whether a table for a guard that does not exist is passed over, and is no error.
    pub(crate) is_lenient: bool,
    /// Pins that are being tried, in place of the lock file's.
    pub(crate) staged_lock: Option<bundle::lock::Lock>,
}

impl Config {
    /// Reads a config file.
    pub fn load(path: impl AsRef<Path>) -> Result<Config> {
        let path = std::path::absolute(path)?;
        Config::parse(&text::read(&path)?, path)
    }

    /// Parses TOML as if it were the file at `path`, to which its own paths are relative.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Config> {
        let path = path.as_ref();
        let config = Config {
            file: toml_file::parse(text, path)?,
            path: path.into(),
            text: text.into(),
            ..Config::default()
        };
        config.check_ranges()?;
        Ok(config)
    }

    /// The config of `home`, or the default if the user has none and named none. It comes under
    /// the machine's managed config, if there is one.
    pub fn of(home: &Home) -> Result<Config> {
        Config::own(home)?.under_managed(home)
    }

    fn own(home: &Home) -> Result<Config> {
        if home.has_config() {
            Config::load(&home.config)
        } else {
            Ok(Config { path: home.config.clone(), ..Config::default() })
        }
    }

    /// The file that it was read from, if any.
    pub(crate) fn file_path(&self) -> Option<&Path> {
        Some(&*self.path).filter(|path| path.is_file())
    }

    pub(crate) fn store(&self) -> StoreSettings {
        let store = self.file.store.clone();
        StoreSettings { path: store.path.map(|path| self.resolve(&path)), ..store }
    }

    pub(crate) fn export(&self) -> Option<ExportSettings> {
        self.file.export.clone().map(|export| export.resolved(self))
    }

    /// Whether the file exists and is blank.
    pub(crate) fn is_empty_file(&self) -> bool {
        self.text.trim().is_empty() && self.path.exists()
    }

    /// Drops the other built-in bundles and loads the bundle `name`. The user's own guards and
    /// rules stay.
    pub(crate) fn focus_on(&mut self, name: &str) {
        self.drop_other_bundles(name);
        self.file.bundles.retain(|bundle| bundle.get_ref().as_str() != name);
        self.file.bundles.insert(0, toml::Spanned::new(0..0, name.into()));
        if let Some(managed) = &mut self.managed {
            managed.drop_other_bundles(name);
        }
    }

    fn drop_other_bundles(&mut self, name: &str) {
        self.is_focused = true;
        let is_other =
            |bundle: &str| bundle != name && bundle != "rules" && bundle::is_built_in(bundle);
        self.file.bundles.retain(|bundle| !is_other(bundle.get_ref().as_str()));
        self.file
            .plugins
            .retain(|guard, _| !bundle::bundle_of(guard.get_ref()).is_some_and(is_other));
    }

    /// `FILE:LINE` of a byte of the config.
    fn location(&self, offset: usize) -> String {
        format!("{}:{}", self.path.display(), text::line_at(self.text.as_bytes(), offset))
    }

    /// `FILE:LINE` of the first `needle` in the config.
    pub(crate) fn location_of(&self, needle: &str) -> String {
        self.location(self.text.find(needle).unwrap_or(0))
    }

    /// `FILE:LINE` of the first key or value that a guard's `error` quotes, looked for from the
    /// guard's table on.
    pub(crate) fn location_of_error(&self, guard: &str, error: &str) -> Option<String> {
        let table = self.file.plugins.keys().find(|name| name.get_ref() == guard)?.span().end;
        // An error that starts `rule 2: …` is about the second of the guard's `[[tables]]`.
        let numbered = || {
            let number: usize = error.split_once(':')?.0.rsplit(' ').next()?.parse().ok()?;
            let header = format!("[[plugins.{guard}.");
            Some(self.text.match_indices(&header).nth(number.checked_sub(1)?)?.0)
        };
        let start = numbered().unwrap_or(table);
        let quoted = error
            .split('`')
            .nth(1)
            .filter(|quoted| !quoted.is_empty() && !error.contains("missing field"));
        let found = quoted.and_then(|quoted| Some(start + self.text[start..].find(quoted)?));
        Some(self.location(found.or_else(numbered)?))
    }

    /// A path from the config, made absolute.
    pub(crate) fn resolve(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.path.parent().unwrap_or(Path::new("")).join(path).components().collect(),
        }
    }

    fn check_ranges(&self) -> Result<()> {
        let ConfigFile { limits, log, plugins, store, .. } = &self.file;
        let check = |offset: usize, key: &str, value: u32, most: u32| {
            let location = self.location(offset + self.text[offset..].find(key).unwrap_or(0));
            ensure!(
                (1..=most).contains(&value),
                "{location}: `{key}` must be from 1 to {most}, not {value}"
            );
            Ok(())
        };
        let of_guards = plugins
            .iter()
            .map(|(name, entry)| (name.span().start, entry.deadline_ms, entry.memory_mb));
        for (offset, deadline, memory) in
            of_guards.chain([(0, Some(limits.deadline_ms), Some(limits.memory_mb))])
        {
            check(offset, "deadline_ms", deadline.unwrap_or(1), 60_000)?;
            check(offset, "memory_mb", memory.unwrap_or(1), crate::contract::MAX_MEMORY_MB)?;
        }
        check(0, "state_kb", limits.state_kb, 16 << 10)?;
        check(0, "max_days", log.max_days, 36_500)?;
        check(0, "max_mb", log.max_mb, u32::MAX)?;
        let location = self.location_of("[store");
        ensure!(
            store.url.is_none() || store.path.is_none(),
            "{location}: [store] takes `url` or `path`, not both"
        );
        let is_name = |user: &str| (1..=128).contains(&user.trim().len());
        ensure!(
            store.user.as_deref().is_none_or(is_name),
            "{location}: `user` must be a name of up to 128 bytes"
        );
        Ok(())
    }
}
