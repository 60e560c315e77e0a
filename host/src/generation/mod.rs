//! A generation: one config's guards, compiled and checked. An event sees exactly one, and a swap
//! is replacing one `Arc`.

pub mod archive;
mod build;
mod hash;
mod repository;
pub mod trials;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, ensure};
use hookgate_tools::{Catalogue, ToolEntry};
use serde::{Deserialize, Serialize};

use self::archive::Components;
use crate::agents;
use crate::agents::setup::Loaded;
use crate::commands::CommandTable;
use crate::config::{
    ExportSettings, Layer, Limits, LogSettings, Managed, OnError, Policy, Provenance,
    StoreSettings, bundle,
};
use crate::contract::Description;
use crate::decision::{Mode, Stamp};
use crate::event::{Event, Hook};
use crate::outcome::Finding;
use crate::pause::Cap;
use crate::sandbox::{CompiledGuard, Sandbox};

#[derive(Clone, Serialize, Deserialize)]
pub struct Guard {
    /// Its name in the config, under which its state, facts and findings go.
    pub name: String,
    pub bundle: Option<String>,
    #[serde(default)]
    pub bundle_version: Option<String>,
    /// Missing for a built-in.
    pub path: Option<PathBuf>,
    pub sha256: String,
    pub policy: Policy,
    #[serde(default)]
    pub provenance: Provenance,
    pub description: Description,
    pub hooks: Vec<Hook>,
    /// The digest of the cases that it passed.
    pub cases: String,
    #[serde(skip)]
    compiled: OnceLock<Result<Arc<CompiledGuard>, String>>,
}

impl Guard {
    /// Its mode where no override applies.
    pub fn mode(&self) -> Mode {
        self.policy.mode.unwrap_or(self.description.default_mode)
    }

    /// Its mode for this event. The first override that matches wins.
    pub fn mode_for(&self, event: &Event) -> Mode {
        self.policy
            .overrides
            .iter()
            .find(|rule| rule.matches(event))
            .map_or(self.mode(), |rule| rule.mode)
    }

    /// What the config says should happen when it fails, or else its bundle, or else itself.
    pub fn on_error(&self) -> Option<OnError> {
        self.policy.on_error.or(self.description.on_error)
    }

    pub fn is_managed(&self) -> bool {
        self.provenance.layer == Layer::Managed
    }

    /// The key of its values in the store.
    pub fn state_key(&self) -> String {
        format!("{}@{}", self.name, self.description.state_version)
    }
}

/// The part of a generation that is saved to disk. With the components, it is enough to serve again
/// without the config.
#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    /// A digest of the rest.
    pub id: String,
    pub guards: Vec<Guard>,
    pub tools: BTreeMap<String, ToolEntry>,
    pub limits: Limits,
    pub log: LogSettings,
    pub store: StoreSettings,
    #[serde(default)]
    pub export: Option<ExportSettings>,
    /// hookgate's own files, which an agent must not change without approval.
    pub own_paths: Vec<PathBuf>,
    #[serde(default)]
    pub managed: Option<Managed>,
    #[serde(default)]
    pub skips_repositories: bool,
    /// The text of the user's config, to go on with if the managed one changes while it is broken.
    #[serde(default)]
    pub user_config: String,
}

impl Manifest {
    fn commands(&self) -> CommandTable {
        CommandTable::new(self.guards.iter().map(|guard| &guard.description.commands[..]))
    }

    pub fn for_plugins(&self) -> Loaded {
        // The commands of users' own guards stay out, since the agent may have reserved their names.
        let is_built_in =
            |index: usize| bundle::bundle_of(&self.guards[index].description.name).is_some();
        let menu = self.commands().menu(|command| command.guard.is_none_or(is_built_in));
        let mut guards = BTreeMap::<Hook, Vec<String>>::new();
        for guard in self.guards.iter().filter(|guard| guard.mode() != Mode::Off) {
            for hook in &guard.hooks {
                guards.entry(*hook).or_default().push(guard.name.clone());
            }
        }
        Loaded { menu, guards }
    }

    pub fn managed_hash(&self) -> Option<&str> {
        self.managed.as_ref().map(|managed| managed.hash.as_str())
    }

    pub fn pause_cap(&self) -> Cap {
        let managed = self.managed.as_ref().filter(|_| self.guards.iter().any(Guard::is_managed));
        managed.map(|managed| managed.users.max_pause)
    }

    /// Whether the user can neither ignore the guard's findings nor allow what it stops.
    pub fn is_locked(&self, guard: &Guard) -> bool {
        guard.is_managed()
            && self.managed.as_ref().is_none_or(|it| !it.users.may_ignore.contains(&guard.name))
    }

    /// Fails if ignoring the finding would have no effect.
    pub fn check_may_ignore(&self, Finding { plugin, .. }: &Finding) -> Result<()> {
        ensure!(
            !self.guards.iter().any(|guard| guard.name == *plugin && self.is_locked(guard)),
            "{plugin} is managed, so its findings cannot be ignored; ask your administrator"
        );
        Ok(())
    }

    /// As [`Generation::policy_hash`].
    pub fn policy_hash(&self) -> String {
        hash::of(self)
    }

    pub fn is_same(&self, other: &Manifest) -> bool {
        self.id == other.id && self.store == other.store
    }

    /// What differs from `old`, in a line.
    pub fn changes_from(&self, old: &Manifest) -> String {
        let find =
            |guards: &[Guard], name: &str| guards.iter().position(|guard| guard.name == name);
        let (mut added, mut changed) = (Vec::new(), Vec::new());
        for guard in &self.guards {
            match find(&old.guards, &guard.name).map(|index| &old.guards[index]) {
                None => added.push(&*guard.name),
                Some(was) if was.sha256 != guard.sha256 || was.policy != guard.policy => {
                    changed.push(&*guard.name)
                }
                Some(_) => {}
            }
        }
        let dropped = old
            .guards
            .iter()
            .map(|guard| &*guard.name)
            .filter(|name| find(&self.guards, name).is_none());
        let parts = [("added", added), ("changed", changed), ("dropped", dropped.collect())];
        let parts = parts.iter().filter(|(_, names)| !names.is_empty());
        let line = parts
            .map(|(verb, names)| format!("{verb} {}", names.join(", ")))
            .collect::<Vec<_>>()
            .join("; ");
        let line = if line.is_empty() { "no guard changed".into() } else { line };
        if self.store == old.store {
            line
        } else {
            line + "; the store changed, so taint and plan mode start anew"
        }
    }
}

pub struct Generation {
    pub manifest: Manifest,
    pub commands: CommandTable,
    pub catalogue: Catalogue,
    /// Facts that a guard's cases supply in place of other guards, as JSON.
    pub given_facts: BTreeMap<String, String>,
    pub sandbox: Sandbox,
    /// Where guards that are not loaded yet come from.
    components: Option<Components>,
    policy_hash: OnceLock<String>,
    /// The component that runs repositories' rules, once one has been found.
    rules: OnceLock<Result<Arc<CompiledGuard>, String>>,
}

impl std::ops::Deref for Generation {
    type Target = Manifest;

    fn deref(&self) -> &Manifest {
        &self.manifest
    }
}

impl Generation {
    pub fn new(
        manifest: Manifest,
        sandbox: &Sandbox,
        components: Option<Components>,
    ) -> Result<Generation> {
        let commands = manifest.commands();
        let environment = agents::environment(&manifest.own_paths, &commands);
        let catalogue = Catalogue::new(&manifest.tools, environment)?;
        Ok(Generation {
            manifest,
            commands,
            catalogue,
            given_facts: BTreeMap::new(),
            sandbox: sandbox.clone(),
            components,
            policy_hash: OnceLock::new(),
            rules: OnceLock::new(),
        })
    }

    /// A SHA-256, in hex, of all that decides: components, modes, settings, tools and limits. It is
    /// the same on two machines with the same policy.
    pub fn policy_hash(&self) -> &str {
        self.policy_hash.get_or_init(|| self.manifest.policy_hash())
    }

    pub fn stamp(&self) -> Stamp {
        Stamp {
            generation: self.id.clone(),
            hash: self.policy_hash().into(),
            managed_hash: self.managed_hash().map(Into::into),
        }
    }

    /// The guard's code, loaded on first use so that a one-shot process pays only for its hook.
    pub fn compiled(&self, guard: &Guard) -> Result<Arc<CompiledGuard>> {
        let load = || match (
            self.sandbox.load_cached(&guard.sha256, &guard.description),
            &self.components,
        ) {
            (Some(compiled), _) => Ok(compiled),
            (None, Some(components)) => self.sandbox.load(&components.read(&guard.sha256)?),
            (None, None) => Err(anyhow!("its component is gone")),
        };
        let compiled = guard
            .compiled
            .get_or_init(|| load().map(Arc::new).map_err(|error| format!("{error:#}")));
        compiled.clone().map_err(|error| anyhow!("it could not be loaded: {error}"))
    }

    /// Loads the guards that may run at `hook`. A failure is reported when the guard is called.
    pub fn preload(&self, hook: Hook) {
        let may_run = |guard: &&Guard| {
            guard.hooks.contains(&hook)
                && (guard.mode() != Mode::Off || !guard.policy.overrides.is_empty())
        };
        for guard in self.guards.iter().filter(may_run) {
            // The time of a user's guard is counted if there are managed ones, start-up included.
            let is_counted = self.managed.is_some() && !guard.is_managed();
            if let Ok(compiled) = self.compiled(guard)
                && !is_counted
            {
                compiled.make_ready(guard.policy.limits);
            }
        }
    }

    /// Loads every guard now.
    pub fn warm(&self) -> Result<()> {
        let load = |guard: &Guard| {
            self.compiled(guard).map_err(|error| anyhow!("plugin `{}`: {error}", guard.name))
        };
        self.guards.iter().try_for_each(|guard| load(guard).map(drop))
    }
}
