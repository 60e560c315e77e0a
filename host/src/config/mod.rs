//! The config file and the bundles that it names, resolved to an ordered list of guards.
//! `docs/configuration.md` is the reference.

pub mod bundle;
mod file;
mod roster;
mod sources;
pub mod toml_file;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::file::ConfigFile;
pub use self::file::{Limits, LogSettings, OnError, Override, StoreSettings};
pub use self::roster::{Candidate, Policy};
pub use self::sources::Sources;
use crate::home::Home;
use crate::text;

/// A parsed config. [`Config::default`] loads the four built-in bundles.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) file: ConfigFile,
    /// Where it came from: for errors, and as the base of relative paths.
    path: PathBuf,
    text: String,
    /// Whether guards that the file names have been left out.
    pub(crate) is_focused: bool,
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
            is_focused: false,
        };
        config.check_ranges()?;
        Ok(config)
    }

    /// The config of `home`, or the default if the user has none and named none.
    pub fn of(home: &Home) -> Result<Config> {
        match home.has_config() {
            true => Config::load(&home.config),
            false => Ok(Config { path: home.config.clone(), ..Config::default() }),
        }
    }

    /// The file that it was read from, if any.
    pub(crate) fn file_path(&self) -> Option<&Path> {
        Some(&*self.path).filter(|path| path.is_file())
    }

    pub(crate) fn store(&self) -> StoreSettings {
        let StoreSettings { url, path } = &self.file.store;
        StoreSettings { url: url.clone(), path: path.as_ref().map(|path| self.resolve(path)) }
    }

    /// Whether there is a file, with nothing at all in it.
    pub(crate) fn is_empty_file(&self) -> bool {
        self.text.trim().is_empty() && self.path.exists()
    }

    /// Keeps the built-in bundle `name`, loaded or not, and the user's own guards.
    pub(crate) fn focus_on(&mut self, name: &str) {
        self.is_focused = true;
        let is_other =
            |bundle: &str| bundle != name && bundle != "rules" && bundle::is_built_in(bundle);
        self.file.bundles.retain(|bundle| bundle.get_ref() != name && !is_other(bundle.get_ref()));
        self.file.bundles.insert(0, toml::Spanned::new(0..0, name.into()));
        self.file
            .plugins
            .retain(|plugin, _| !bundle::home_of(plugin.get_ref()).is_some_and(is_other));
    }

    /// `FILE:LINE` of a byte of the config.
    fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path.display(), text::line_at(self.text.as_bytes(), offset))
    }

    /// `FILE:LINE` of the first `needle` in the config.
    pub(crate) fn place_of(&self, needle: &str) -> String {
        self.place(self.text.find(needle).unwrap_or(0))
    }

    /// `FILE:LINE` of the key or value that a guard's `complaint` quotes first, in its own table.
    pub(crate) fn place_of_fault(&self, plugin: &str, complaint: &str) -> Option<String> {
        let table = self.file.plugins.keys().find(|name| name.get_ref() == plugin)?.span().end;
        // As in `rule 2: …`, which is the second of its `[[tables]]`.
        let numbered = || {
            let number: usize = complaint.split_once(':')?.0.rsplit(' ').next()?.parse().ok()?;
            let header = format!("[[plugins.{plugin}.");
            Some(self.text.match_indices(&header).nth(number.checked_sub(1)?)?.0)
        };
        let start = numbered().unwrap_or(table);
        let quoted = complaint
            .split('`')
            .nth(1)
            .filter(|quoted| !quoted.is_empty() && !complaint.contains("missing field"));
        let found = quoted.and_then(|quoted| Some(start + self.text[start..].find(quoted)?));
        Some(self.place(found.or_else(numbered)?))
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
            let place = self.place(offset + self.text[offset..].find(key).unwrap_or(0));
            ensure!(
                (1..=most).contains(&value),
                "{place}: `{key}` must be from 1 to {most}, not {value}"
            );
            Ok(())
        };
        let own = plugins
            .iter()
            .map(|(name, entry)| (name.span().start, entry.deadline_ms, entry.memory_mb));
        for (offset, deadline, memory) in
            own.chain([(0, Some(limits.deadline_ms), Some(limits.memory_mb))])
        {
            check(offset, "deadline_ms", deadline.unwrap_or(1), 60_000)?;
            check(offset, "memory_mb", memory.unwrap_or(1), crate::contract::MAX_MEMORY_MB)?;
        }
        check(0, "state_kb", limits.state_kb, 16 << 10)?;
        check(0, "max_days", log.max_days, 36_500)?;
        check(0, "max_mb", log.max_mb, u32::MAX)?;
        let place = self.place_of("[store");
        ensure!(
            store.url.is_none() || store.path.is_none(),
            "{place}: [store] takes `url` or `path`, not both"
        );
        Ok(())
    }
}
