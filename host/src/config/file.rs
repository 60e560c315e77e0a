//! The keys of `hookgate.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::bundle::BundleSource;
use super::grants::Grants;
use crate::contract::OnError;
use crate::decision::Mode;
use crate::event::Event;
use hookgate_tools::ToolEntry;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    pub bundles: Vec<Spanned<BundleSource>>,
    /// Whether a new guard that keeps failing is rolled back.
    pub auto_rollback: bool,
    /// Whether a repository's own rules apply.
    pub repository_rules: bool,
    pub plugins: BTreeMap<Spanned<String>, PluginEntry>,
    pub tools: BTreeMap<String, ToolEntry>,
    pub limits: Limits,
    pub log: LogSettings,
    pub store: StoreSettings,
    /// Only the managed config's counts.
    pub users: Grants,
    pub export: Option<super::ExportSettings>,
}

impl Default for ConfigFile {
    fn default() -> Self {
        let bundles = ["safety", "accidents", "discipline", "claims", "practitioner"];
        ConfigFile {
            bundles: bundles.map(|name| Spanned::new(0..0, name.into())).into(),
            auto_rollback: true,
            repository_rules: true,
            plugins: BTreeMap::new(),
            tools: BTreeMap::new(),
            limits: Limits::default(),
            log: LogSettings::default(),
            store: StoreSettings::default(),
            users: Grants::default(),
            export: None,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginEntry {
    pub path: Option<PathBuf>,
    pub sha256: Option<String>,
    pub cases: Option<PathBuf>,
    pub mode: Option<Mode>,
    pub overrides: Vec<Override>,
    pub on_error: Option<OnError>,
    pub disabled_rules: Vec<String>,
    pub deadline_ms: Option<u32>,
    pub memory_mb: Option<u32>,
    pub settings: toml::Table,
}

impl PluginEntry {
    /// The keys that the table has, besides its settings.
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("path", self.path.is_some()),
            ("mode", self.mode.is_some()),
            ("overrides", !self.overrides.is_empty()),
            ("on_error", self.on_error.is_some()),
            ("disabled_rules", !self.disabled_rules.is_empty()),
            ("deadline_ms", self.deadline_ms.is_some()),
            ("memory_mb", self.memory_mb.is_some()),
        ];
        keys.into_iter().filter_map(|(key, is_set)| is_set.then_some(key))
    }
}

/// Another mode, for the events that match every key given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub agent: Option<String>,
    pub channel: Option<String>,
    pub trigger: Option<String>,
    pub workspace: Option<PathBuf>,
    pub mode: Mode,
}

impl Override {
    pub fn matches(&self, event: &Event) -> bool {
        let is = |wanted: &Option<String>, actual: Option<&str>| {
            wanted.is_none() || wanted.as_deref() == actual
        };
        // Paths are compared by whole components, and one with `..` never matches.
        let cwd = event
            .origin
            .cwd
            .as_deref()
            .map(Path::new)
            .filter(|cwd| !cwd.iter().any(|part| part == ".."));
        is(&self.agent, Some(event.agent()))
            && is(&self.channel, event.origin.channel.as_deref())
            && is(&self.trigger, event.origin.trigger.as_deref().or(Some("user")))
            && self
                .workspace
                .as_ref()
                .is_none_or(|folder| cwd.is_some_and(|cwd| cwd.starts_with(folder)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub deadline_ms: u32,
    pub memory_mb: u32,
    /// The state quota of each guard in each scope.
    pub state_kb: u32,
    /// A run's default retry budget. A guard can raise it up to `max_retries`.
    pub retries: u32,
    pub max_retries: u32,
    /// How many turns in a row guards may start.
    pub max_resumes: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            deadline_ms: 1000,
            memory_mb: 64,
            state_kb: 256,
            retries: 3,
            max_retries: 24,
            max_resumes: 12,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogSettings {
    /// Whether entries keep message text and arguments.
    pub text: bool,
    pub max_days: u32,
    pub max_mb: u32,
}

impl Default for LogSettings {
    fn default() -> Self {
        LogSettings { text: true, max_days: 30, max_mb: 256 }
    }
}

impl LogSettings {
    pub fn max_bytes(&self) -> i64 {
        i64::from(self.max_mb) << 20
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoreSettings {
    /// A PostgreSQL URL.
    pub url: Option<String>,
    /// A SQLite file, in place of the one in the state folder.
    pub path: Option<PathBuf>,
    /// Whom this machine acts for, in place of its login. Machines with one name are one user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
}
