//! Finds and loads the guards that a path or a name on the command line refers to.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use hookgate_tools::{Catalogue, ToolEntry};
use serde_json::Value;

use super::project::{CASES, COMPONENT, Project};
use crate::cases::{self, CaseResult, Configured};
use crate::commands::CommandTable;
use crate::config::bundle::{self, BundleFile};
use crate::config::{Candidate, Config, Policy, Sources, toml_file};
use crate::decision::Mode;
use crate::home::Home;
use crate::sandbox::{CompiledGuard, Sandbox};
use crate::{agents, imports, text};

pub const BUNDLE_FILE: &str = "bundle.toml";

/// A loaded guard, with what its bundle or the config says about it.
pub struct LoadedGuard {
    pub name: String,
    /// Where it came from, for the user.
    pub origin: String,
    pub bytes: Vec<u8>,
    pub compiled: Arc<CompiledGuard>,
    /// Missing for a guard that was named by its path.
    pub policy: Option<Policy>,
    /// The settings and the tools with which cases test it as configured.
    pub case_settings: String,
    pub case_tools: BTreeMap<String, ToolEntry>,
    /// The cases that its author wrote.
    pub author_cases: Option<String>,
    /// The cases that a bundle or the config adds.
    pub extra_cases: Option<(PathBuf, String)>,
}

/// What a project's last build must match in order to be reused.
#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    /// The source alone, so that edited cases can be tried without compiling again.
    Source,
    SourceAndCases,
}

impl LoadedGuard {
    /// Loads `target`: a component, a bundle's or a project's folder, or the name of a configured
    /// or built-in guard or bundle.
    pub fn find(
        target: &Path,
        reuse: Reuse,
        home: &Home,
        sandbox: &Sandbox,
    ) -> Result<Vec<LoadedGuard>> {
        let name = target.to_str().filter(|word| !word.contains(['/', '\\', '.']));
        if target.ends_with(BUNDLE_FILE) {
            LoadedGuard::of_bundle(target, sandbox)
        } else if target.is_file() {
            Ok(vec![LoadedGuard::new(read(target)?, target.display().to_string(), sandbox)?])
        } else if target.join(BUNDLE_FILE).is_file() {
            LoadedGuard::of_bundle(&target.join(BUNDLE_FILE), sandbox)
        } else {
            match (Project::open(target), name) {
                (Ok(project), _) => Ok(vec![LoadedGuard::of_project(&project, reuse, sandbox)?]),
                (Err(_), Some(name)) => LoadedGuard::named(name, home, sandbox),
                (Err(_), None) if !target.exists() => bail!("{} does not exist", target.display()),
                (Err(error), None) => Err(error),
            }
        }
    }

    pub fn new(bytes: Vec<u8>, origin: String, sandbox: &Sandbox) -> Result<LoadedGuard> {
        let compiled = Arc::new(sandbox.load(&bytes).with_context(|| origin.clone())?);
        let author_cases = cases::embedded(&bytes).map(String::from);
        let name = compiled.description.name.clone();
        Ok(LoadedGuard {
            name,
            origin,
            bytes,
            compiled,
            policy: None,
            case_settings: "{}".into(),
            case_tools: BTreeMap::new(),
            author_cases,
            extra_cases: None,
        })
    }

    fn of_project(project: &Project, reuse: Reuse, sandbox: &Sandbox) -> Result<LoadedGuard> {
        let author_cases = project.cases()?;
        let has_cases = |bytes: &[u8]| cases::embedded(bytes) == author_cases.as_deref();
        let built =
            project.current_build()?.filter(|bytes| reuse == Reuse::Source || has_cases(bytes));
        if !built.as_deref().is_some_and(has_cases) {
            eprintln!("note: {COMPONENT} is not up to date; `hookgate plugin build` writes it");
        }
        let bytes = built.map_or_else(|| project.compile(), Ok)?;
        Ok(LoadedGuard {
            author_cases,
            ..LoadedGuard::new(bytes, project.folder.display().to_string(), sandbox)?
        })
    }

    fn of_bundle(file: &Path, sandbox: &Sandbox) -> Result<Vec<LoadedGuard>> {
        // Parsed first, so that its errors name this file and not the made-up config below.
        BundleFile::parse(&text::read(file)?, file)?;
        let config = Config::parse("bundles = ['./']", std::path::absolute(file)?)?;
        let (config, candidates) = config.resolved(&mut Sources::default())?;
        LoadedGuard::of_candidates(candidates, &config, sandbox)
    }

    fn named(name: &str, home: &Home, sandbox: &Sandbox) -> Result<Vec<LoadedGuard>> {
        let (config, mut known) = Config::of(home)?.resolved(&mut Sources::default())?;
        for bundle in bundle::built_in_names() {
            let config = Config::parse(&format!("bundles = ['{bundle}']"), &home.config)?;
            for built_in in config.candidates(&mut Sources::default())? {
                if !known.iter().any(|configured| configured.name == built_in.name) {
                    known.push(built_in);
                }
            }
        }
        let nearest = text::nearest(name, known.iter().map(|guard| &*guard.name)).map(String::from);
        let is_guard = known.iter().any(|guard| guard.name == name);
        known.retain(|guard| {
            if is_guard { guard.name == name } else { guard.bundle.as_deref() == Some(name) }
        });
        if known.is_empty() {
            let nearest = nearest.unwrap_or_default();
            bail!("`{name}` is no guard, bundle or project's folder; did you mean `{nearest}`?");
        }
        LoadedGuard::of_candidates(known, &config, sandbox)
    }

    fn of_candidates(
        candidates: Vec<Candidate>,
        config: &Config,
        sandbox: &Sandbox,
    ) -> Result<Vec<LoadedGuard>> {
        let load = |Candidate { name, path, bytes, cases, policy, .. }| {
            let origin = path.map_or("built in".into(), |path| path.display().to_string());
            let loaded = LoadedGuard::new(bytes.into_owned(), origin, sandbox);
            let loaded = loaded.with_context(|| format!("plugin `{name}`"))?;
            Ok(LoadedGuard {
                name,
                case_settings: policy.settings.clone(),
                case_tools: config.file.tools.clone(),
                policy: Some(policy),
                extra_cases: cases,
                ..loaded
            })
        };
        candidates.into_iter().map(load).collect()
    }

    /// The mode that a bundle or the config gives it.
    pub fn configured_mode(&self) -> Option<Mode> {
        self.policy.as_ref()?.mode
    }

    /// The settings that a bundle or the config gives it, as a JSON object.
    pub fn configured_settings(&self) -> Result<Value> {
        Ok(serde_json::from_str(self.policy.as_ref().map_or("{}", |policy| &policy.settings))?)
    }

    /// As a config would, so that a bundle is refused at its author's and not on every machine.
    pub fn check_settings(&self, settings: &Value) -> Result<()> {
        let settings = settings.to_string();
        let environment = agents::environment(&[], &CommandTable::default());
        let catalogue = Catalogue::new(&self.case_tools, environment)?;
        // Which other guards will be loaded is not known here, so any that it names counts.
        let words = settings.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
        let context = imports::load_context(catalogue, words.map(String::from).collect());
        let is_on = self.configured_mode() != Some(Mode::Off);
        self.compiled.check_settings(&settings, is_on.then(|| context.into())).map_err(|error| {
            let error = toml_file::with_suggestion(&format!("{error:#}"));
            anyhow::anyhow!("plugin `{}`: its settings were refused: {error}", self.name)
        })
    }

    /// Runs every case that the host would run before it accepts the guard.
    pub fn run_cases(&self, sandbox: &Sandbox) -> Result<Vec<CaseResult>> {
        let mut results = Vec::new();
        if let Some(cases) = &self.author_cases {
            results.extend(self.run(cases, CASES.as_ref(), sandbox)?);
        }
        if let Some((path, cases)) = &self.extra_cases {
            results.extend(self.run(cases, path, sandbox)?);
        }
        Ok(results)
    }

    pub fn run(&self, cases: &str, path: &Path, sandbox: &Sandbox) -> Result<Vec<CaseResult>> {
        let configured = Configured { settings: &self.case_settings, tools: &self.case_tools };
        cases::run_configured(sandbox, &self.compiled, cases, path, configured)
            .with_context(|| format!("plugin `{}`", self.name))
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
