//! Where each guard and setting comes from, for `doctor` and `plugin list`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::config::{Layer, Managed};
use crate::decision::Mode;
use crate::event::Hook;
use crate::generation::{Generation, Guard};
use crate::text::{count, one_line, printable};

/// The layers in force in the current folder.
#[derive(Default, Serialize)]
pub struct Layers {
    pub policy_hash: Option<String>,
    pub managed: Option<Managed>,
    pub repository: Vec<RepositoryFile>,
    pub guards: Vec<GuardSummary>,
}

#[derive(Serialize)]
pub struct RepositoryFile {
    path: String,
    sha256: Option<String>,
    rules: Vec<String>,
    /// Why it is skipped.
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct GuardSummary {
    pub name: String,
    version: String,
    summary: String,
    bundle: Option<String>,
    bundle_version: Option<String>,
    path: Option<PathBuf>,
    pub mode: Mode,
    pub hooks: Vec<Hook>,
    sha256: String,
    layer: Layer,
    /// By key, who set it.
    sources: BTreeMap<String, Vec<String>>,
    #[serde(skip)]
    has_overrides: bool,
}

impl GuardSummary {
    fn of(guard: &Guard) -> GuardSummary {
        let mut sources = guard.provenance.keys.clone();
        let defaults = guard.description.default_settings.as_object().into_iter().flatten();
        for key in defaults.map(|(key, _)| format!("settings.{key}")).chain(["mode".into()]) {
            sources.entry(key).or_insert_with(|| vec![DEFAULT.into()]);
        }
        GuardSummary {
            name: guard.name.clone(),
            version: guard.description.version.clone(),
            summary: guard.description.summary.clone(),
            bundle: guard.bundle.clone(),
            bundle_version: guard.bundle_version.clone(),
            // A path that is not UTF-8 cannot be written as JSON.
            path: guard.path.as_ref().map(|path| path.to_string_lossy().into_owned().into()),
            mode: guard.mode(),
            hooks: guard.hooks.clone(),
            sha256: guard.sha256.clone(),
            layer: guard.provenance.layer,
            sources,
            has_overrides: !guard.policy.overrides.is_empty(),
        }
    }

    fn bundle_in_words(&self) -> String {
        let words = Vec::from_iter(self.bundle.iter().chain(&self.bundle_version).cloned());
        if words.is_empty() { "-".into() } else { one_line(&words.join(" "), 80) }
    }

    /// The keys that are not as they came with hookgate or the guard, by who set them.
    fn changed_keys(&self) -> Vec<String> {
        let mut by_source = BTreeMap::<String, Vec<&str>>::new();
        for (key, sources) in &self.sources {
            if sources.iter().any(|source| ![DEFAULT, "built-in"].contains(&source.as_str())) {
                by_source.entry(sources.join(" and ")).or_default().push(key);
            }
        }
        by_source.iter().map(|(from, keys)| format!("from {from}: {}", keys.join(", "))).collect()
    }
}

const DEFAULT: &str = "default";

impl Layers {
    pub fn of(generation: &Generation) -> Layers {
        let mut layers = Layers {
            policy_hash: Some(generation.policy_hash().into()),
            managed: generation.managed.clone(),
            repository: Vec::new(),
            guards: generation.guards.iter().map(GuardSummary::of).collect(),
        };
        let workspace = std::env::current_dir().unwrap_or_default();
        for (file, loaded) in generation.repository_guards(&workspace) {
            let path = file.path.display().to_string();
            layers.repository.push(match loaded {
                Ok((guard, rules)) => {
                    layers.guards.push(GuardSummary::of(&guard));
                    let sha256 = Some(rules.sha256);
                    RepositoryFile { path, sha256, rules: rules.names, error: None }
                }
                Err(error) => {
                    let error = Some(one_line(&format!("{error:#}"), 500));
                    RepositoryFile { path, sha256: None, rules: Vec::new(), error }
                }
            });
        }
        layers
    }

    /// The guards in their order, each with the keys that were set for it.
    pub fn table(&self, with_summaries: bool) -> Vec<String> {
        let summary = |text: &str| if with_summaries { one_line(text, 200) } else { String::new() };
        let head = ["GUARD", "BUNDLE", "MODE", "LAYER", "VERSION"].map(String::from);
        let mut rows = vec![(head, summary("SUMMARY"), Vec::new())];
        for guard in &self.guards {
            let varies = if guard.has_overrides { " (with overrides)" } else { "" };
            let built_in = if guard.path.is_none() { " (built-in)" } else { "" };
            let cells = [
                guard.name.clone(),
                guard.bundle_in_words(),
                format!("{}{varies}", guard.mode),
                guard.layer.as_str().into(),
                one_line(&guard.version, 40) + built_in,
            ];
            rows.push((cells, summary(&guard.summary), guard.changed_keys()));
        }
        let width = |column: usize| rows.iter().map(|row| row.0[column].chars().count()).max();
        let widths = [0, 1, 2, 3, 4].map(|column| width(column).unwrap_or(0));
        let mut lines = Vec::new();
        for (cells, summary, keys) in &rows {
            let cells = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
            lines.push((String::from_iter(cells) + summary).trim_end().to_owned());
            lines.extend(keys.iter().map(|line| format!("  {}", one_line(line, 600))));
        }
        lines.iter().map(|line| printable(line).into_owned()).collect()
    }

    /// The policy hash, and the files of the managed and the repository's layer.
    pub fn files(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.policy_hash.iter().map(|it| format!("policy: {it}")));
        if let Some(Managed { path, hash, .. }) = &self.managed {
            lines.push(format!("managed: {}, hash {hash:.12}", path.display()));
        }
        lines.extend(self.repository.iter().map(|file| format!("repository: {file}")));
        lines.iter().map(|line| printable(&one_line(line, 600)).into_owned()).collect()
    }
}

impl fmt::Display for RepositoryFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.sha256 {
            Some(hash) => {
                write!(f, "{}, {}, hash {hash:.12}", self.path, count(self.rules.len(), "rule"))
            }
            None => write!(f, "{}, skipped", self.path),
        }
    }
}
