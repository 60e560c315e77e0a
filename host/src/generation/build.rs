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
    /// A loaded guard whose settings and disabled rules make sense to it.
    pub fn new(
        name: &str,
        plugin: Arc<CompiledGuard>,
        policy: Policy,
        load_context: Option<Arc<LoadContext>>,
    ) -> Result<Guard> {
        let refused = |error| anyhow!(toml_file::with_suggestion(&format!("{error:#}")));
        plugin
            .check_settings(&policy.settings, load_context)
            .map_err(refused)
            .context("its settings were refused")?;
        let rules = &plugin.description.rules;
        for rule in policy.disabled_rules.iter().filter(|rule| !rules.contains(rule)) {
            if let Some(nearest) = text::nearest(rule, rules.iter().map(String::as_str)) {
                bail!("it has no rule `{rule}` to disable; did you mean `{nearest}`?");
            }
        }
        Ok(Guard {
            name: name.into(),
            bundle: None,
            path: None,
            sha256: plugin.sha256.clone(),
            policy,
            description: plugin.description.clone(),
            hooks: plugin.hooks.clone(),
            cases: String::new(),
            compiled: OnceLock::from(Ok(plugin)),
        })
    }

    /// As [`Guard::new`], from where the config says, and able to start under its memory cap.
    pub fn of(
        candidate: &Candidate,
        plugin: Arc<CompiledGuard>,
        load_context: Option<Arc<LoadContext>>,
    ) -> Result<Guard> {
        plugin.check_fits(candidate.policy.limits.memory_mb)?;
        let guard = Guard::new(&candidate.name, plugin, candidate.policy.clone(), load_context)?;
        Ok(Guard { bundle: candidate.bundle.clone(), path: candidate.path.clone(), ..guard })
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
            own_paths,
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
        manifest.id = text::digest(&[&content])[..12].into();
        Ok(manifest)
    }
}
