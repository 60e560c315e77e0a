//! From a config to a manifest whose guards are loaded.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail};

use super::{Guard, Manifest};
use crate::config::{Candidate, Config, Policy, toml_file};
use crate::contract::LoadContext;
use crate::sandbox::CompiledGuard;
use crate::text;

impl Guard {
    /// Fails if the guard refuses its settings, or lacks a rule that the policy disables.
    pub fn new(
        name: &str,
        compiled: Arc<CompiledGuard>,
        policy: Policy,
        load_context: Option<Arc<LoadContext>>,
    ) -> Result<Guard> {
        let refused = |error| anyhow!(toml_file::with_suggestion(&format!("{error:#}")));
        compiled
            .check_settings(&policy.settings, load_context)
            .map_err(refused)
            .context("its settings were refused")?;
        let rules = &compiled.description.rules;
        for rule in policy.disabled_rules.iter().filter(|rule| !rules.contains(rule)) {
            if let Some(nearest) = text::nearest(rule, rules.iter().map(String::as_str)) {
                bail!("it has no rule `{rule}` to disable; did you mean `{nearest}`?");
            }
        }
        Ok(Guard {
            name: name.into(),
            bundle: None,
            bundle_version: None,
            provenance: Default::default(),
            path: None,
            sha256: compiled.sha256.clone(),
            policy,
            description: compiled.description.clone(),
            hooks: compiled.hooks.clone(),
            cases: String::new(),
            compiled: OnceLock::from(Ok(compiled)),
        })
    }

    /// As [`Guard::new`] for a config's guard. Also fails if it cannot start under its memory cap.
    pub fn of(
        candidate: &Candidate,
        compiled: Arc<CompiledGuard>,
        load_context: Option<Arc<LoadContext>>,
    ) -> Result<Guard> {
        compiled.check_fits(candidate.policy.limits.memory_mb)?;
        let guard = Guard::new(&candidate.name, compiled, candidate.policy.clone(), load_context)?;
        Ok(Guard {
            bundle: candidate.bundle.clone(),
            bundle_version: candidate.bundle_version.clone(),
            provenance: candidate.provenance.clone(),
            path: candidate.path.clone(),
            ..guard
        })
    }
}

impl Manifest {
    pub fn new(config: &Config, guards: Vec<Guard>, own_paths: Vec<PathBuf>) -> Result<Manifest> {
        let file = config.file.clone();
        let mut manifest = Manifest {
            id: String::new(),
            guards,
            tools: file.tools,
            limits: file.limits,
            log: file.log,
            store: config.store(),
            export: config.export(),
            own_paths,
            skips_repositories: !file.repository_rules,
            managed: config.managed_layer.clone(),
            user_config: config.text.clone(),
        };
        manifest.own_paths.extend(manifest.store.path.clone());
        // Paths are left out, so that replicas with the same guards show the same id.
        let guards: Vec<_> = manifest
            .guards
            .iter()
            .map(|guard| (&guard.name, &guard.sha256, &guard.policy))
            .collect();
        let content =
            serde_json::to_string(&(guards, &manifest.tools, &manifest.limits, &manifest.log))?;
        let export = manifest.export.as_ref().map(serde_json::to_string).transpose()?;
        let content = content + &export.unwrap_or_default() + manifest.managed_hash().unwrap_or("");
        let content = content + if manifest.skips_repositories { "no repository" } else { "" };
        manifest.id = text::digest(&[&content])[..12].into();
        Ok(manifest)
    }
}
