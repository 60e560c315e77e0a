//! The guard for a repository's rules. It is no part of a generation, since it depends on the
//! event's workspace: it is the built-in `rules`, with the file as its settings.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use hookgate_tools::Catalogue;

use super::{Generation, Guard};
use crate::config::repository::{Rules, RulesFile};
use crate::config::{Layer, OnError, Policy, Provenance, RULES, bundle, toml_file};
use crate::contract::CallLimits;
use crate::decision::Mode;
use crate::sandbox::CompiledGuard;
use crate::{agents, imports};

impl Guard {
    /// The name under which a repository's rules report.
    pub const REPOSITORY: &str = "repository-rules";
}

impl Generation {
    /// The guard for a file's rules, which [`Generation::check_rules`] must accept.
    pub fn repository_guard(&self, file: &RulesFile, rules: &Rules) -> Result<Guard> {
        let compiled = self.rules_component()?;
        let mut provenance = Provenance { layer: Layer::Repository, ..Provenance::default() };
        provenance.set("settings.rules", Layer::Repository.as_str());
        let deadline = Duration::from_millis(self.limits.deadline_ms.into());
        Ok(Guard {
            name: Guard::REPOSITORY.into(),
            bundle: None,
            bundle_version: None,
            path: Some(file.path.clone()),
            sha256: compiled.sha256.clone(),
            policy: Policy {
                mode: Some(Mode::Enforce),
                overrides: Vec::new(),
                // A clone must not be able to stop all work with one slow pattern.
                on_error: Some(OnError::Open),
                disabled_rules: Vec::new(),
                limits: CallLimits { deadline, memory_mb: self.limits.memory_mb },
                settings: rules.settings.clone(),
            },
            provenance,
            description: compiled.description.clone(),
            hooks: rules.hooks.clone(),
            cases: String::new(),
            compiled: OnceLock::from(Ok(compiled)),
        })
    }

    /// Fails if the `rules` guard refuses them, as it would in a config.
    pub fn check_rules(&self, file: &RulesFile, rules: &Rules) -> Result<()> {
        let catalogue = Catalogue::new(&self.tools, agents::environment(&[], &self.commands))?;
        // A repository cannot know which guards its users run, so it may name any built-in.
        let built_in = bundle::built_in_guards().map(|entry| entry.name);
        let guards = self.guards.iter().map(|guard| guard.name.clone()).chain(built_in);
        let context = imports::load_context(catalogue, guards.collect());
        let checked = self.rules_component()?.check_settings(&rules.settings, Some(context.into()));
        checked.map_err(|error| {
            let error = toml_file::with_suggestion(&format!("{error:#}"));
            anyhow!("{}: {error}", file.path.display())
        })
    }

    /// Each file that applies in `workspace`, with its guard or the reason that it is skipped.
    pub fn repository_guards(&self, workspace: &Path) -> Vec<(RulesFile, Result<(Guard, Rules)>)> {
        let load = |file: &RulesFile| {
            let rules = file.read()?;
            self.check_rules(file, &rules)?;
            Ok((self.repository_guard(file, &rules)?, rules))
        };
        let with_guard = |file| {
            let guard = load(&file);
            (file, guard)
        };
        let files = if self.skips_repositories { Vec::new() } else { RulesFile::find(workspace) };
        files.into_iter().map(with_guard).collect()
    }

    fn rules_component(&self) -> Result<Arc<CompiledGuard>> {
        let load = || {
            let bytes = bundle::built_in_component(RULES, Path::new("rules.wasm"));
            self.sandbox.load(bytes.context("it is not in this build")?)
        };
        let loaded = self.rules.get_or_init(|| load().map(Arc::new).map_err(|e| format!("{e:#}")));
        loaded.clone().map_err(|error| anyhow!("the rules guard could not be loaded: {error}"))
    }
}
