//! `hookgate plugin …`: writing, examining and packing guards.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::author::language::Language;
use crate::author::loaded::{LoadedGuard, Reuse};
use crate::author::project::{CASES, COMPONENT, Project};
use crate::author::{bundle, scaffold, write_atomically};
use crate::cases::{self, CaseResult};
use crate::config::Config;
use crate::doctor::Layers;
use crate::event::Hook;
use crate::generation::archive::Archive;
use crate::home::Home;
use crate::runtime::Runtime;
use crate::sandbox::Sandbox;
use crate::text;

/// `println!` that escapes control characters, since much of this output comes from a guard.
macro_rules! say {
    ($($format:tt)*) => { writeln!(stdout(), "{}", text::printable(&format!($($format)*)))? };
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write, test, examine and bundle guards
    #[command(subcommand)]
    Plugin(Verb),
}

impl Command {
    pub fn gives_verdict(&self) -> bool {
        matches!(self, Command::Plugin(Verb::Build { .. } | Verb::Test { .. }))
    }
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Start a guard's project in a new folder
    New {
        /// The folder, whose name the guard takes
        name: PathBuf,
        #[arg(long, value_enum, default_value = "rust")]
        lang: Language,
    },
    /// Compile a project to a component, with its cases inside; exit 1 if one fails
    Build {
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// Where to write it [default: guard.wasm in the project]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Write it and exit 0 even if a case fails
        #[arg(long)]
        allow_failing_cases: bool,
    },
    /// Run a guard's cases in the sandbox; exit 1 if one fails
    Test {
        /// A project's or a bundle's folder, a .wasm file, or a guard's or a bundle's name
        #[arg(default_value = ".")]
        guard: PathBuf,
        /// Run these cases in place of the guard's own, with its configured settings
        #[arg(long, value_name = "FILE")]
        cases: Option<PathBuf>,
    },
    /// Load the config, and show its guards in the order that they run
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Show a guard's hooks, imports, settings and hash
    Inspect {
        /// A project's or a bundle's folder, a .wasm file, or a guard's or a bundle's name
        #[arg(default_value = ".")]
        guard: PathBuf,
        /// Print one JSON object a line, one for each guard
        #[arg(long)]
        json: bool,
    },
    /// Pack guards, settings, cases and hashes into a folder, or update them there
    Bundle {
        /// The bundle's folder
        folder: PathBuf,
        /// As for `test`, in the order that they run. A name brings its configured mode and settings.
        /// With none, the bundle's files are checked and pinned as they are
        guards: Vec<PathBuf>,
        #[command(flatten)]
        options: bundle::Options,
    },
}

pub fn run(Command::Plugin(verb): Command, home: &Home) -> Result<ExitCode> {
    match verb {
        Verb::New { name, lang } => new(&name, lang)?,
        Verb::Build { folder, output, allow_failing_cases } => {
            return build(&folder, output, allow_failing_cases, home);
        }
        Verb::Test { guard, cases } => return test(&guard, cases, home),
        Verb::List { json } => list(json, home)?,
        Verb::Inspect { guard, json } => inspect(&guard, json, home)?,
        Verb::Bundle { folder, guards, options } => pack(&folder, &guards, &options, home)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn new(folder: &Path, language: Language) -> Result<()> {
    scaffold::create(folder, language)?;
    say!("The guard is {}. Next:\n", folder.join(language.main_source()).display());
    say!("    cd {}", shlex::try_quote(&folder.to_string_lossy())?);
    for step in language.setup().into_iter().chain([language.unit_tests()]) {
        say!("    {step}");
    }
    say!("    hookgate plugin build\n    hookgate plugin test");
    Ok(())
}

fn build(
    folder: &Path,
    output: Option<PathBuf>,
    allow_failing: bool,
    home: &Home,
) -> Result<ExitCode> {
    let project = Project::open(folder)?;
    let output = std::path::absolute(output.unwrap_or(project.folder.join(COMPONENT)))?;
    let sandbox = Sandbox::new(&home.cache)?;
    // Loading it also fills the cache, so a running hookgate can swap it in at once.
    let guard = LoadedGuard::new(project.compile()?, "the built component".into(), &sandbox)?;
    let results = guard.run_cases(&sandbox)?;
    let failed = Vec::from_iter(results.iter().filter(|case| !case.failures.is_empty()));
    let failures = format!("it fails {} of its cases", failed.len());
    // A running hookgate may be serving the file.
    if !failed.is_empty() && !allow_failing {
        failed.into_iter().try_for_each(show_case)?;
        say!("{} was not written, because {failures}.", output.display());
        return Ok(ExitCode::FAILURE);
    }
    write_atomically(&output, &guard.bytes)?;

    let name = &guard.name;
    let size = guard.bytes.len().div_ceil(1024);
    say!("Built {name} ({size} KB; {}). The config loads it with:\n", hooks(&guard.compiled.hooks));
    say!("    [plugins.{name}]\n    path = {}", toml_path(&output));
    if !failed.is_empty() {
        eprintln!("\nwarning: {failures}, so it will not serve; see `hookgate plugin test`");
    } else if results.is_empty() {
        eprintln!("\nwarning: it has no cases; those in {CASES} keep a broken build from serving");
    }
    Ok(ExitCode::SUCCESS)
}

fn show_case(case: &CaseResult) -> Result<()> {
    say!("  {:4}  {}", if case.failures.is_empty() { "ok" } else { "FAIL" }, case.name);
    for line in case.failures.iter().flat_map(|failure| failure.lines()) {
        say!("          {line}");
    }
    Ok(())
}

fn test(target: &Path, cases: Option<PathBuf>, home: &Home) -> Result<ExitCode> {
    let cases =
        cases.map(|path| cases::read_as_configured(&path).map(|text| (path, text))).transpose()?;
    let sandbox = Sandbox::new(&home.cache)?;
    let guards = LoadedGuard::find(target, Reuse::Source, home, &sandbox)?;
    ensure!(
        cases.is_none() || guards.len() == 1,
        "--cases is for one guard, and this bundle has {}",
        guards.len()
    );
    let (mut passed, mut failed) = (0, 0);
    for guard in &guards {
        if guard.policy.is_some() {
            guard.check_settings(&guard.configured_settings()?)?;
        }
        let results = match &cases {
            Some((path, text)) => guard.run(text, path, &sandbox)?,
            None => guard.run_cases(&sandbox)?,
        };
        say!(
            "{} ({}){}",
            guard.name,
            guard.origin,
            if results.is_empty() { ": no cases" } else { "" }
        );
        for case in results {
            show_case(&case)?;
            *(if case.failures.is_empty() { &mut passed } else { &mut failed }) += 1;
        }
    }
    ensure!(passed + failed > 0, "there are no cases to run: write {CASES}, or give --cases FILE");
    say!("{passed} passed, {failed} failed");
    Ok(ExitCode::from(u8::from(failed > 0)))
}

fn list(as_json: bool, home: &Home) -> Result<()> {
    let config = Config::of(home)?;
    let generation = Runtime::scratch(config.clone())?.generation();
    if let Some(pause) = home.pause_in_force() {
        let cap = generation.pause_cap();
        let until = pause.in_words(cap);
        let all = if pause.is_for_all(cap) { "all " } else { "" };
        eprintln!("warning: {all}guards are paused {until}; `hookgate resume` ends that");
    }
    let is_dropped = config.is_empty_file() || !home.config.exists();
    let cause = Archive::of(home).current().and_then(|record| {
        if record.is_rolled_back {
            Some("after a rollback".into())
        } else if let Some(notice) = record.trials.notice() {
            Some(format!("{} Since then", text::printable(&notice)))
        } else {
            (record.has_config && is_dropped).then(|| "since the config is empty or gone".into())
        }
    });
    if let Some(cause) = cause {
        eprintln!("warning: {cause}, other guards are in force; `hookgate reload` applies these");
    }
    let layers = Layers::of(&generation);
    let overruled = layers.managed.iter().flat_map(|managed| &managed.overruled);
    for warning in overruled.chain(layers.repository.iter().filter_map(|it| it.error.as_ref())) {
        eprintln!("warning: {}", text::printable(warning));
    }
    if as_json {
        let rows = layers.guards.iter().map(|guard| {
            let mut row = json!(guard);
            row["policy_hash"] = generation.policy_hash().into();
            row
        });
        writeln!(stdout(), "{}", text::printable_json(&rows.collect::<Value>().to_string()))?;
        return Ok(());
    }
    say!("{}\n\n{}", layers.table(true).join("\n"), layers.files().join("\n"));
    Ok(())
}

fn inspect(target: &Path, as_json: bool, home: &Home) -> Result<()> {
    let sandbox = Sandbox::new(&home.cache)?;
    for guard in LoadedGuard::find(target, Reuse::Source, home, &sandbox)? {
        let compiled = &guard.compiled;
        let about = &guard.compiled.description;
        let mode = guard.configured_mode().unwrap_or(about.default_mode);
        let on_error = guard.policy.as_ref().and_then(|policy| policy.on_error).or(about.on_error);
        let mut settings = about.default_settings.as_object().cloned().unwrap_or_default();
        settings.extend(guard.configured_settings()?.as_object().cloned().unwrap_or_default());
        if as_json {
            let object = json!({
                "name": guard.name,
                "version": about.version,
                "summary": about.summary,
                "mode": mode,
                "on_error": on_error,
                "hooks": compiled.hooks,
                "imports": compiled.imports,
                "rules": about.rules,
                "commands": about.commands,
                "settings": settings,
                "default_settings": about.default_settings,
                "state_version": about.state_version,
                "has_cases": guard.author_cases.is_some(),
                "bytes": guard.bytes.len(),
                "sha256": compiled.sha256,
            });
            writeln!(stdout(), "{}", text::printable_json(&object.to_string()))?;
            continue;
        }
        say!("{} {}: {}", guard.name, about.version, about.summary);
        let commands =
            about.commands.iter().map(|command| format!("/{}  {}", command.usage, command.summary));
        let settings = settings
            .iter()
            .map(|(key, value)| format!("{key} = {}", text::shorten(&value.to_string(), 200)));
        for (label, lines) in [
            ("from", vec![format!("{} ({} KB)", guard.origin, guard.bytes.len().div_ceil(1024))]),
            ("sha256", vec![compiled.sha256.clone()]),
            ("mode", vec![mode.to_string()]),
            ("on_error", Vec::from_iter(on_error.map(|policy| policy.to_string()))),
            ("hooks", vec![hooks(&compiled.hooks)]),
            ("imports", imports(&compiled.imports)),
            ("rules", about.rules.clone()),
            ("commands", commands.collect()),
            ("settings", settings.collect()),
        ] {
            for (index, line) in lines.iter().enumerate() {
                say!("  {:9} {line}", if index == 0 { label } else { "" });
            }
        }
    }
    Ok(())
}

fn pack(folder: &Path, targets: &[PathBuf], options: &bundle::Options, home: &Home) -> Result<()> {
    let sandbox = Sandbox::new(&home.cache)?;
    let mut guards = Vec::new();
    for target in targets {
        guards.extend(LoadedGuard::find(target, Reuse::SourceAndCases, home, &sandbox)?);
    }
    for guard in &guards {
        let Some(policy) = &guard.policy else { continue };
        if !policy.disabled_rules.is_empty() || !policy.overrides.is_empty() {
            eprintln!("warning: {}: a bundle carries no disabled_rules or overrides", guard.name);
        }
    }
    let bundle =
        bundle::pack(folder, guards, &bundle::tools(targets, options, home)?, options, &sandbox)?;
    let names: Vec<&str> = bundle.plugins.iter().map(|entry| &*entry.name).collect();
    say!("Packed {} ({}). Add it to `bundles` in the config:\n", bundle.name, names.join(", "));
    say!("    {}", toml_path(&folder.canonicalize()?));
    Ok(())
}

fn hooks(hooks: &[Hook]) -> String {
    hooks.iter().map(|hook| hook.as_str()).collect::<Vec<_>>().join(", ")
}

/// One line for each imported interface, but one for all of WASI: language runtimes import the
/// whole of it, whatever the guard uses.
fn imports(imports: &[String]) -> Vec<String> {
    let (wasi, mut lines): (Vec<_>, Vec<_>) =
        imports.iter().cloned().partition(|name| name.starts_with("wasi:"));
    if !wasi.is_empty() {
        lines.push(format!("{} WASI interfaces (no files, sockets or environment)", wasi.len()));
    }
    lines
}

fn toml_path(path: &Path) -> toml::Value {
    path.to_string_lossy().into_owned().into()
}
