//! Resolves a config's bundles and `[plugins.*]` tables to an ordered list of guards, and reads
//! their components.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hookgate_tools::ToolEntry;
use serde::{Deserialize, Serialize};

use super::bundle::{self, BundleEntry, BundleFile};
use super::file::PluginEntry;
use super::{Config, OnError, Override, Provenance, Sources, toml_file};
use crate::contract::CallLimits;
use crate::decision::Mode;
use crate::outcome::Finding;
use crate::{agents, text};

/// How the host treats one guard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// If missing, the guard's default mode applies.
    pub mode: Option<Mode>,
    pub overrides: Vec<Override>,
    pub on_error: Option<OnError>,
    pub disabled_rules: Vec<String>,
    #[serde(rename = "allowance")]
    pub limits: CallLimits,
    /// A JSON object.
    pub settings: String,
}

/// A guard that has been read, but not yet compiled or checked.
pub struct Candidate {
    pub name: String,
    pub bundle: Option<String>,
    pub bundle_version: Option<String>,
    /// Missing for a built-in.
    pub path: Option<PathBuf>,
    pub bytes: Cow<'static, [u8]>,
    pub sha256: String,
    /// Cases in a file of their own, with its path.
    pub cases: Option<(PathBuf, String)>,
    pub policy: Policy,
    pub provenance: Provenance,
    /// The file and line at which the user would change it, for errors.
    pub location: String,
}

/// One guard in the list: its bundle's entry, and the config's `[plugins.NAME]` table for it.
pub(super) struct GuardSpec {
    pub entry: BundleEntry,
    pub bundle: Option<String>,
    bundle_version: Option<String>,
    is_built_in: bool,
    table: PluginEntry,
    provenance: Provenance,
    pub location: String,
}

type Tools = BTreeMap<String, ToolEntry>;

impl Config {
    /// As [`Config::resolved`], for the guards alone.
    pub(crate) fn candidates(&self, sources: &mut Sources) -> Result<Vec<Candidate>> {
        Ok(self.resolved(sources)?.1)
    }

    /// Reads every guard, and returns them with this config, whose tools now include its bundles'.
    /// Each file that is tried goes into `sources`, even if this fails, so that a repair triggers
    /// a reload.
    pub(crate) fn resolved(&self, sources: &mut Sources) -> Result<(Config, Vec<Candidate>)> {
        if let Some(managed) = &self.managed {
            return self.resolved_under(managed, sources);
        }
        let (specs, tools) = self.specs(&[], sources)?;
        let read = specs.into_iter().map(|spec| self.read(spec, sources));
        let candidates = read.collect::<Result<_>>()?;
        let mut config = self.clone();
        config.file.tools = tools;
        Ok((config, candidates))
    }

    /// This file's own guards and tools. Its tables for the guards in `skipped` are not applied.
    pub(super) fn specs(
        &self,
        skipped: &[String],
        sources: &mut Sources,
    ) -> Result<(Vec<GuardSpec>, Tools)> {
        let mut tools = BTreeMap::new();
        let mut specs: Vec<GuardSpec> = Vec::new();
        for name in &self.file.bundles {
            let location = self.location(name.span().start);
            let (file, folder) =
                self.open_bundle(name.get_ref(), sources).with_context(|| location.clone())?;
            merge_tools(&mut tools, &file.tools);
            for spec in specs_of(file, folder.as_deref()) {
                if let Some(first) = specs.iter().find(|other| other.entry.name == spec.entry.name)
                {
                    let [first, second] =
                        [first, &spec].map(|spec| spec.bundle.clone().unwrap_or_default());
                    bail!(
                        "{location}: two plugins are named `{}`, \
                         in the bundles {first} and {second}",
                        spec.entry.name
                    );
                }
                specs.push(spec);
            }
        }
        let mut entries: Vec<_> = self.file.plugins.iter().collect();
        entries.retain(|(name, _)| !skipped.contains(name.get_ref()));
        entries.sort_by_key(|(name, _)| name.span().start);
        for (name, table) in entries {
            let location = self.location(name.span().start);
            self.apply(&mut specs, name.get_ref(), table, &location).with_context(|| location)?;
        }
        merge_tools(&mut tools, &self.file.tools);
        Ok((specs, tools))
    }

    /// Applies a `[plugins.NAME]` table to its guard, which is added at the end if no bundle has
    /// it.
    fn apply(
        &self,
        specs: &mut Vec<GuardSpec>,
        name: &str,
        table: &PluginEntry,
        location: &str,
    ) -> Result<()> {
        if !specs.iter().any(|spec| spec.entry.name == name) {
            match unlisted_spec(name, table, specs) {
                Err(_) if self.is_lenient => return Ok(()),
                spec => specs.push(spec?),
            }
        }
        let spec = specs.iter_mut().find(|spec| spec.entry.name == name).context("just added")?;
        if let Some(path) = &table.path {
            // The bundle's hash and cases belong to the component that is being replaced.
            spec.entry.path = self.resolve(path);
            spec.entry.sha256 = None;
            spec.entry.cases = None;
            spec.is_built_in = false;
        }
        if let Some(path) = &table.cases {
            spec.entry.cases = Some(self.resolve(path));
            spec.entry.cases_sha256 = None;
        }
        spec.entry.mode = table.mode.or(spec.entry.mode);
        let source = self.layer.as_str();
        for (key, value) in &table.settings {
            merge_setting(&mut spec.entry.settings, key, value, &mut spec.provenance, source);
        }
        table.keys().for_each(|key| spec.provenance.set(key, source));
        spec.table = table.clone();
        spec.location = location.into();
        Ok(())
    }

    /// The override once for its workspace as written, and once with symlinks resolved.
    pub(super) fn with_real_workspace(&self, rule: &Override) -> Vec<Override> {
        let Some(folder) = rule.workspace.as_ref().map(|folder| self.resolve(folder)) else {
            return vec![rule.clone()];
        };
        let mut names = vec![hookgate_tools::normalize(&folder)];
        names.extend(folder.canonicalize());
        names.dedup();
        names.into_iter().map(|name| Override { workspace: Some(name), ..rule.clone() }).collect()
    }

    pub(super) fn read(&self, spec: GuardSpec, sources: &mut Sources) -> Result<Candidate> {
        let context = format!("{}: plugin `{}`", spec.location, spec.entry.name);
        self.candidate(spec, sources).context(context)
    }

    fn candidate(&self, spec: GuardSpec, sources: &mut Sources) -> Result<Candidate> {
        let GuardSpec { entry, bundle, bundle_version, is_built_in, table, provenance, location } =
            spec;
        let is_word =
            |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_');
        let is_name = !entry.name.is_empty()
            && entry.name.chars().all(is_word)
            && entry.name != Finding::HOST;
        ensure!(
            is_name,
            "a name has lower-case letters, digits and hyphens, and is not `{}`",
            Finding::HOST
        );
        let home_bundle =
            entry.built_in.as_deref().and_then(bundle::bundle_of).or(bundle.as_deref());
        let bytes: Cow<[u8]> = match home_bundle.filter(|_| is_built_in) {
            Some(bundle) => bundle::built_in_component(bundle, &entry.path)
                .context("it is not in this build")?
                .into(),
            None => sources.read(&entry.path)?.into(),
        };
        let sha256 = text::sha256(&bytes);
        for pin in entry.sha256.iter().chain(&table.sha256) {
            bundle::check_pin(&entry.path, &sha256, pin)?;
        }
        let read_cases = |path: PathBuf| {
            let pin = entry.cases_sha256.as_deref();
            bundle::pinned_cases(&path, &sources.read(&path)?, pin).map(|text| (path, text))
        };
        let cases = entry.cases.map(read_cases).transpose()?;
        for agent in table.overrides.iter().filter_map(|rule| rule.agent.as_deref()) {
            if let Some(meant) = agents::misspelt(agent) {
                bail!("an override names the agent `{agent}`; did you mean `{meant}`?");
            }
        }
        for folder in table.overrides.iter().filter_map(|rule| rule.workspace.as_ref()) {
            ensure!(
                !folder.to_string_lossy().contains(['*', '?']) || self.resolve(folder).is_dir(),
                "an override's workspace is one folder and all in it, so `{}` would match nothing",
                folder.display()
            );
        }
        let limits = &self.file.limits;
        let policy = Policy {
            mode: entry.mode,
            overrides: table
                .overrides
                .iter()
                .flat_map(|rule| self.with_real_workspace(rule))
                .collect(),
            on_error: table.on_error.or(entry.on_error),
            disabled_rules: table.disabled_rules,
            limits: CallLimits {
                deadline: Duration::from_millis(
                    table.deadline_ms.unwrap_or(limits.deadline_ms).into(),
                ),
                memory_mb: table.memory_mb.unwrap_or(limits.memory_mb),
            },
            settings: toml_file::table_to_json(&entry.settings).to_string(),
        };
        let path = (!is_built_in).then_some(entry.path);
        Ok(Candidate {
            name: entry.name,
            bundle,
            bundle_version,
            path,
            bytes,
            sha256,
            cases,
            policy,
            provenance: Provenance { layer: self.layer, ..provenance },
            location,
        })
    }
}

/// The guard for a `[plugins.NAME]` table that none of the `listed` guards matches.
fn unlisted_spec(name: &str, table: &PluginEntry, listed: &[GuardSpec]) -> Result<GuardSpec> {
    if let Some(file) = bundle::bundle_of(name).and_then(BundleFile::built_in) {
        let found = specs_of(file, None).into_iter().find(|spec| spec.entry.name == name);
        return found.context("not in its bundle");
    }
    if table.path.is_some() {
        return Ok(GuardSpec::standalone(name));
    }
    let built_in = bundle::built_in_guards().map(|entry| entry.name);
    let known: Vec<String> =
        listed.iter().map(|spec| spec.entry.name.clone()).chain(built_in).collect();
    let nearest = text::nearest(name, known.iter().map(String::as_str)).unwrap_or_default();
    bail!("there is no plugin `{name}`; did you mean `{nearest}`? One of your own needs a `path`")
}

/// A setting's value in the config replaces the bundle's, except that `[[tables]]` are appended:
/// adding one rule of your own must not switch off your team's. A table replaces one of the same
/// `name`.
pub(super) fn merge_setting(
    settings: &mut toml::Table,
    key: &str,
    configured: &toml::Value,
    provenance: &mut Provenance,
    source: &str,
) {
    let shown = format!("settings.{key}");
    let tables = |value: &toml::Value| {
        value.as_array().filter(|items| items.first().is_some_and(toml::Value::is_table)).cloned()
    };
    let (Some(mut all), Some(added)) = (settings.get(key).and_then(tables), tables(configured))
    else {
        settings.insert(key.into(), configured.clone());
        return provenance.set(&shown, source);
    };
    let replaces = |new: &toml::Value, old: &toml::Value| {
        new == old || new.get("name").is_some_and(|name| old.get("name") == Some(name))
    };
    all.retain(|old| !added.iter().any(|new| replaces(new, old)));
    all.extend(added);
    settings.insert(key.into(), all.into());
    provenance.add(&shown, source);
}

/// A later `[tools.NAME]` table overrides an earlier one key by key.
fn merge_tools(tools: &mut BTreeMap<String, ToolEntry>, later: &BTreeMap<String, ToolEntry>) {
    for (name, entry) in later {
        tools.entry(name.clone()).or_default().merge(entry);
    }
}

impl GuardSpec {
    /// Whether it comes from a bundle of the user's that `guard` is not from.
    pub(super) fn is_other_than(&self, guard: &Candidate) -> bool {
        let is_own = self.bundle.as_deref().is_some_and(|name| !bundle::is_built_in(name));
        is_own && (&self.bundle, &self.bundle_version) != (&guard.bundle, &guard.bundle_version)
    }

    fn standalone(name: &str) -> GuardSpec {
        let entry = BundleEntry { name: name.into(), ..BundleEntry::default() };
        GuardSpec {
            entry,
            bundle: None,
            bundle_version: None,
            is_built_in: false,
            table: PluginEntry::default(),
            provenance: Provenance::default(),
            location: String::new(),
        }
    }
}

/// The guards of the bundle in `folder`, or of a built-in one.
fn specs_of(file: BundleFile, folder: Option<&Path>) -> Vec<GuardSpec> {
    let spec = |mut entry: BundleEntry| {
        let mut location = format!("the built-in bundle {}", file.name);
        if let Some(folder) = folder {
            if entry.built_in.is_none() {
                entry.path = folder.join(&entry.path);
            }
            entry.cases = entry.cases.map(|path| folder.join(path));
            location = folder.join("bundle.toml").display().to_string();
        }
        let source = match (folder, &file.version) {
            (None, _) => "built-in".into(),
            (_, None) => format!("bundle {}", file.name),
            (_, Some(version)) => format!("bundle {} {version}", file.name),
        };
        let mut provenance = Provenance::default();
        let keys = entry.settings.keys().map(|key| format!("settings.{key}"));
        let keys = keys.chain(entry.mode.map(|_| "mode".into()));
        let keys = keys.chain(entry.on_error.map(|_| "on_error".into()));
        keys.for_each(|key| provenance.set(&key, &source));
        GuardSpec {
            provenance,
            is_built_in: folder.is_none() || entry.built_in.is_some(),
            entry,
            bundle: Some(file.name.clone()),
            bundle_version: file.version.clone(),
            table: PluginEntry::default(),
            location,
        }
    };
    file.plugins.into_iter().map(spec).collect()
}
