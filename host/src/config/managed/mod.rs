//! The managed layer: an administrator's config, which the user's can tighten and add to. What
//! would loosen it is overruled and noted, and is no error, so that a new policy locks nobody out.

mod access;
mod guard;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::access::access_faults;
use super::grants::Grants;
use super::guards::GuardSpec;
use super::{Candidate, Config, Layer, Sources, toml_file};
use crate::home::Home;
use crate::text;

/// The guard that every layer writes rules for.
pub const RULES: &str = "rules";
/// The user's own instance of that guard, where `rules` is managed.
const USER_RULES: &str = "user-rules";

/// What a generation keeps of its managed layer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Managed {
    pub path: PathBuf,
    /// Of the file and the guards and tools that it names, whatever the user has added.
    pub hash: String,
    pub users: Grants,
    /// What the user's config says in vain, each as a sentence.
    pub overruled: Vec<String>,
}

impl Config {
    /// The managed config, if there is one.
    pub(crate) fn managed_of(home: &Home) -> Result<Option<Config>> {
        let Some(path) = home.managed() else { return Ok(None) };
        Ok(Some(Config::load(path).context("the managed config")?.into_managed()))
    }

    /// Unlike the user's config, it has no bundles by default.
    fn into_managed(mut self) -> Config {
        self.layer = Layer::Managed;
        if !self.written().contains_key("bundles") {
            self.file.bundles.clear();
        }
        self
    }

    /// The config of `home` for a command that works on that file's own bundles, with `text` in
    /// place of the file's. If it is the managed file, it comes alone.
    pub(crate) fn to_edit(home: &Home, text: Option<&str>) -> Result<Config> {
        let config = match text {
            Some(text) => Config::parse(text, &home.config)?,
            None => Config::own(home)?,
        };
        if home.config_is_managed() {
            Ok(config.into_managed())
        } else {
            config.under_managed(home)
        }
    }

    /// This config under the managed one of `home`, if there is one.
    pub(crate) fn under_managed(mut self, home: &Home) -> Result<Config> {
        let Some(managed) = Config::managed_of(home)? else { return Ok(self) };
        // Named with `--config`, it is still managed, and the user has added nothing.
        if home.config_is_managed() {
            self.file = Default::default();
            self.file.bundles.clear();
            self.text = "bundles = []".into();
        }
        let mut overruled = Vec::new();
        let (own, theirs) = (self.written(), managed.written());
        let [log, limits] = ["log", "limits"].map(|name| Section {
            name,
            own: own.get(name).and_then(toml::Value::as_table),
            managed: theirs.get(name).and_then(toml::Value::as_table),
        });
        self.file.log = log.merge(&self.file.log, &mut overruled)?;
        self.file.limits = limits.merge(&self.file.limits, &mut overruled)?;
        if managed.names_guards() {
            self.keep_shared_limits(&managed, &mut overruled);
        }
        if theirs.contains_key("store") {
            self.file.store = managed.store();
        }
        if theirs.contains_key("export") {
            self.file.export = managed.export();
        }
        if theirs.contains_key("auto_rollback") {
            self.file.auto_rollback = managed.file.auto_rollback;
        }
        if theirs.contains_key("repository_rules") {
            self.file.repository_rules = managed.file.repository_rules;
        }
        for name in ["store", "export", "users", "auto_rollback", "repository_rules"] {
            let is_managed = theirs.contains_key(name) || name == "users";
            if is_managed && own.get(name).is_some_and(|own| Some(own) != theirs.get(name)) {
                overruled.push(format!("`{name}` is managed"));
            }
        }
        let users = managed.file.users.clone();
        self.managed_layer =
            Some(Managed { path: managed.path.clone(), hash: String::new(), users, overruled });
        self.managed = Some(Box::new(managed));
        Ok(self)
    }

    /// For how long a pause may switch the managed guards off, by the file as it is now. Nothing
    /// if no guard is managed.
    pub(crate) fn pause_cap(home: &Home) -> Option<SignedDuration> {
        match Config::managed_of(home) {
            Ok(managed) => managed.filter(Config::names_guards).map(|it| it.file.users.max_pause),
            Err(_) => Some(SignedDuration::ZERO),
        }
    }

    /// The config of that layer.
    pub(crate) fn of_layer(&self, layer: Layer) -> &Config {
        self.managed.as_deref().filter(|_| layer == Layer::Managed).unwrap_or(self)
    }

    /// The keys that the file itself has, without defaults.
    fn written(&self) -> toml::Table {
        toml_file::parse(&self.text, &self.path).unwrap_or_default()
    }

    fn names_guards(&self) -> bool {
        !self.file.bundles.is_empty() || !self.file.plugins.is_empty()
    }

    /// These limits hold for all guards at once, so a lower one would starve the managed guards.
    fn keep_shared_limits(&mut self, managed: &Config, overruled: &mut Vec<String>) {
        let (own, least) = (&mut self.file.limits, &managed.file.limits);
        for (key, own, least) in [
            ("state_kb", &mut own.state_kb, least.state_kb),
            ("retries", &mut own.retries, least.retries),
            ("max_retries", &mut own.max_retries, least.max_retries),
            ("max_resumes", &mut own.max_resumes, least.max_resumes),
        ] {
            if *own < least {
                *own = least;
                overruled.push(format!("limits.{key} cannot be under {least}"));
            }
        }
        if own.deadline_ms < least.deadline_ms || own.memory_mb < least.memory_mb {
            overruled.push("limits.deadline_ms and memory_mb hold only for your guards".into());
        }
    }

    /// As [`Config::resolved`]: the managed guards, and then the user's.
    pub(super) fn resolved_under(
        &self,
        managed: &Config,
        sources: &mut Sources,
    ) -> Result<(Config, Vec<Candidate>)> {
        let mut layer = self.managed_layer.clone().unwrap_or_default();
        if !sources.paths().any(|path| *path == managed.path) {
            sources.note(&managed.path);
        }
        let (specs, managed_tools) = managed.specs(&[], sources)?;
        let names = Vec::from_iter(specs.iter().map(|spec| spec.entry.name.clone()));
        if !self.is_focused {
            layer.users.check(&names).with_context(|| managed.location_of("[users"))?;
        }
        let not_rules = Vec::from_iter(names.iter().filter(|name| *name != RULES).cloned());
        let (mut own_specs, own_tools) = self.specs(&not_rules, sources)?;

        let mut hashed = vec![managed.text.clone(), serde_json::to_string(&managed_tools)?];
        let mut candidates = Vec::new();
        for spec in specs {
            let settings = spec.entry.settings.clone();
            let mut guard = managed.read(spec, sources)?;
            let policy = &guard.policy;
            let decisive = (&guard.name, &guard.sha256, policy.mode, policy.on_error, &settings);
            hashed.push(serde_json::to_string(&decisive)?);

            let twin = own_specs.iter().position(|own| own.entry.name == guard.name);
            let mut twin = twin.map(|at| (at, own_specs.remove(at)));
            if let Some((at, own)) = twin.take_if(|(_, own)| keep_own_rules(own, &settings)) {
                layer.overruled.push(format!(
                    "plugins.{RULES} is managed, so your rules and your table for it make a guard \
                     of their own, {USER_RULES}"
                ));
                own_specs.insert(at, own);
            } else {
                if let Some((_, own)) = twin.filter(|(_, own)| own.is_other_than(&guard)) {
                    let (name, bundle) = (&guard.name, own.bundle.unwrap_or_default());
                    layer.overruled.push(format!("{name} of the bundle {bundle} is not loaded"));
                }
                self.tighten(&mut guard, settings, &mut layer);
            }
            candidates.push(guard);
        }
        for spec in own_specs {
            let name = &spec.entry.name;
            let is_new = candidates.iter().all(|other| other.name != *name);
            ensure!(is_new, "{}: two plugins are named `{name}`", spec.location);
            candidates.push(self.read(spec, sources)?);
        }

        layer.hash = text::sha256(hashed.join("\0").as_bytes());
        let mut config = self.clone();
        config.file.tools = tools::merge(managed_tools, own_tools, !names.is_empty(), &mut layer);
        config.managed_layer = Some(layer);
        Ok((config, candidates))
    }
}

/// Makes the user's `rules` a guard apart, if it has rules that the managed one lacks. In one guard,
/// a rule of the user's could replace a managed one, or make them all fail.
fn keep_own_rules(own: &mut GuardSpec, managed: &toml::Table) -> bool {
    let theirs = managed.get(RULES).and_then(toml::Value::as_array);
    let rules = own.entry.settings.get_mut(RULES).and_then(toml::Value::as_array_mut);
    let Some(rules) = rules.filter(|_| own.entry.name == RULES) else { return false };
    rules.retain(|rule| theirs.is_none_or(|theirs| !theirs.contains(rule)));
    if !rules.is_empty() {
        own.entry.name = USER_RULES.into();
    }
    !rules.is_empty()
}

/// A table of which each key that the managed config sets is final.
struct Section<'a> {
    name: &'static str,
    own: Option<&'a toml::Table>,
    managed: Option<&'a toml::Table>,
}

impl Section<'_> {
    fn merge<T: Serialize + DeserializeOwned>(
        &self,
        own: &T,
        overruled: &mut Vec<String>,
    ) -> Result<T> {
        let mut merged = toml::Table::try_from(own)?;
        for (key, value) in self.managed.into_iter().flatten() {
            if self.own.and_then(|own| own.get(key)).is_some_and(|own| own != value) {
                overruled.push(format!("{}.{key} is managed, and is {value}", self.name));
            }
            merged.insert(key.clone(), value.clone());
        }
        Ok(merged.try_into()?)
    }
}
