//! The checks that a guard must pass before it serves: compiling, its settings, and its cases.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use hookgate_tools::Catalogue;

use crate::cases::Configured;
use crate::commands::CommandTable;
use crate::config::bundle::lock;
use crate::config::{Candidate, Config, Layer, Sources};
use crate::contract::LoadContext;
use crate::decision::Mode;
use crate::generation::{Guard, Manifest};
use crate::home::{Home, MANAGED};
use crate::markers::Markers;
use crate::sandbox::{CompiledGuard, Sandbox};
use crate::store::Store;
use crate::{agents, cases, imports, text};

const SETTINGS_HINT: &str =
    ". To test your settings and not the defaults, start the file with configured = true";

/// `previous` is an earlier generation, whose guards need not pass the same cases again.
pub fn manifest(
    config: &Config,
    candidates: &[Candidate],
    sources: &Sources,
    sandbox: &Sandbox,
    home: &Home,
    previous: Option<&Manifest>,
) -> Result<Manifest> {
    let locate = |candidate: &Candidate, error: anyhow::Error| {
        let config = config.of_layer(candidate.provenance.layer);
        let location = config.location_of_error(&candidate.name, &error.root_cause().to_string());
        let location = location.as_ref().unwrap_or(&candidate.location);
        error.context(format!("{location}: plugin `{}`", candidate.name))
    };
    let mut loaded = Vec::new();
    for candidate in candidates {
        loaded
            .push((candidate, load(candidate, sandbox).map_err(|error| locate(candidate, error))?));
    }
    let context_of = |guards: &[_]| -> Result<_> {
        let environment = agents::environment(&[], &CommandTable::default());
        let catalogue = Catalogue::new(&config.file.tools, environment)
            .with_context(|| config.location_of("[tools"))?;
        Ok((!config.is_focused).then(|| Arc::new(load_context(catalogue, guards))))
    };
    // The managed guards come first, and must not depend on one that the user can switch off.
    let is_managed = |candidate: &Candidate| candidate.provenance.layer == Layer::Managed;
    let managed = loaded.iter().filter(|(candidate, _)| is_managed(candidate)).count();
    let of_all = context_of(&loaded)?;
    let of_managed = if managed > 0 { context_of(&loaded[..managed])? } else { None };
    let mut guards = Vec::new();
    for (candidate, compiled) in loaded {
        let load_context = if is_managed(candidate) { &of_managed } else { &of_all };
        let guard = guard(candidate, compiled, load_context.clone(), config, sandbox, previous);
        guards.push(guard.map_err(|error| locate(candidate, error))?);
    }
    let mut own_paths = vec![home.config.clone(), home.state.clone(), home.cache.clone()];
    own_paths.extend(sources.paths().filter(|path| **path != home.config).cloned());
    own_paths.extend(config.file_path().filter(|path| *path != home.config).map(Into::into));
    own_paths.extend(Path::new(MANAGED).parent().map(Into::into));
    own_paths.extend([lock::path_of(&home.config), lock::copies_of(&home.config)]);
    own_paths.extend(std::env::current_exe());
    own_paths.extend(Markers::of(home).spares);
    let manifest = Manifest::new(config, guards, own_paths)?;
    // A change of store is refused if the new one is down, since that would degrade every guard.
    let is_new = previous.is_some_and(|old| old.store != manifest.store);
    Store::open(&manifest.store, home)
        .and_then(|store| if is_new { store.ping() } else { Ok(()) })
        .with_context(|| config.location_of("[store"))?;
    Ok(manifest)
}

fn load(candidate: &Candidate, sandbox: &Sandbox) -> Result<Arc<CompiledGuard>> {
    let file = || candidate.path.as_deref().unwrap_or(Path::new("the built-in component"));
    Ok(Arc::new(sandbox.load(&candidate.bytes).with_context(|| file().display().to_string())?))
}

fn load_context(catalogue: Catalogue, loaded: &[(&Candidate, Arc<CompiledGuard>)]) -> LoadContext {
    let shares_facts =
        |(Candidate { policy, .. }, compiled): &&(&Candidate, Arc<CompiledGuard>)| {
            let default = policy.mode.unwrap_or(compiled.description.default_mode);
            policy
                .overrides
                .iter()
                .map(|rule| rule.mode)
                .chain([default])
                .any(|mode| mode >= Mode::Annotate)
        };
    let guards = loaded.iter().filter(shares_facts).map(|(guard, _)| guard.name.clone());
    imports::load_context(catalogue, guards.collect())
}

fn guard(
    candidate: &Candidate,
    compiled: Arc<CompiledGuard>,
    load_context: Option<Arc<LoadContext>>,
    config: &Config,
    sandbox: &Sandbox,
    previous: Option<&Manifest>,
) -> Result<Guard> {
    // A guard that is off may refer to others that are off, so it gets no context to check against.
    let is_off = candidate.policy.mode == Some(Mode::Off) && candidate.policy.overrides.is_empty();
    let mut guard = Guard::of(candidate, compiled.clone(), load_context.filter(|_| !is_off))?;
    // The built-ins' own cases have passed before they were released.
    let embedded =
        candidate.path.as_deref().and_then(|path| Some((path, cases::embedded(&candidate.bytes)?)));
    let suites: Vec<(&Path, &str)> = embedded
        .into_iter()
        .chain(candidate.cases.iter().map(|(path, text)| (&**path, &**text)))
        .collect();
    let configured = Configured { settings: &candidate.policy.settings, tools: &config.file.tools };
    let tools = serde_json::to_string(configured.tools)?;
    let mut tested = Vec::from_iter(suites.iter().map(|(_, cases)| *cases));
    if tested.iter().any(|cases| cases::are_configured(cases)) {
        tested.extend([configured.settings, &tools]);
    }
    guard.cases = text::digest(&tested);
    if previous
        .iter()
        .flat_map(|manifest| &manifest.guards)
        .any(|old| old.sha256 == guard.sha256 && old.cases == guard.cases)
    {
        return Ok(guard);
    }
    for (path, cases) in suites {
        for result in cases::run_configured(sandbox, &compiled, cases, path, configured)? {
            if let Some(failure) = result.failures.first() {
                let is_unaware = Some(path) != candidate.path.as_deref()
                    && configured.settings != "{}"
                    && !cases::are_configured(cases);
                let hint = if is_unaware { SETTINGS_HINT } else { "" };
                bail!("it fails its own case \"{}\": {failure}{hint}", result.name);
            }
        }
    }
    Ok(guard)
}
