//! `hookgate bundle …`: bundles from git repositories.

use std::io::{Write, stdout};
use std::path::{Path, absolute};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;

use crate::config::bundle::lock::{self, Lock, Pin};
use crate::config::bundle::{self, Address, BundleSource, inner_path};
use crate::config::{Config, Sources, access_faults};
use crate::fetch::{self, Fetched, Options, Task, Timeout};
use crate::home::Home;
use crate::runtime::reload;
use crate::sandbox::Sandbox;
use crate::text;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Take bundles from git repositories, and keep them up to date
    #[command(subcommand)]
    Bundle(Verb),
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Fetch a bundle, check it, pin it, and add it to the config
    Add {
        /// A git repository's URL or folder
        url: String,
        /// The minisign public key that must have signed it, or the key's file
        #[arg(long)]
        key: Option<String>,
        /// A branch, a tag or a full commit id [default: the default branch]
        #[arg(long = "ref", value_name = "REF")]
        reference: Option<String>,
        /// The bundle's folder in the repository
        #[arg(long, value_name = "SUBFOLDER")]
        path: Option<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Fetch the newest versions, check them, show what changed, and pin them
    Update {
        /// The bundles to update [default: all]
        names: Vec<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Fetch exactly what the lock file pins, as on a new machine
    Fetch(Timeout),
    /// Show the config's bundles, their versions and sources; exit 1 if one cannot be used
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
}

pub fn run(Command::Bundle(verb): Command, home: &Home) -> Result<ExitCode> {
    let (task, options) = match verb {
        Verb::Add { url, key, reference, path, options } => {
            let path = path.map(|path| inner_path(path.as_ref())).transpose()?;
            let mut address = Address {
                git: url,
                reference,
                path: path.filter(|path| !path.is_empty()),
                key: key.map(read_key).transpose()?,
            };
            if address.is_folder() && !address.git.is_empty() {
                let folder = hookgate_tools::normalize(&absolute(&address.git)?);
                address.git = folder.to_string_lossy().into();
            }
            (Task::Add(address), options)
        }
        Verb::Update { names, options } => (Task::Update(names), options),
        Verb::Fetch(timeout) => (Task::Fetch, timeout.into()),
        Verb::List { json } => return list(json, home),
    };
    match task {
        Task::Update(_) => point_to_managed(home, "update"),
        Task::Fetch => point_to_managed(home, "fetch"),
        _ => {}
    }
    let fetched = fetch::run(&task, &options, home)
        .map_err(|error| anyhow!("{error:#}\nNothing was changed."))?;
    for one in &fetched {
        say(&describe(one))?;
    }
    if fetched.is_empty() {
        say(&format!("{} names no bundle by address.", home.config.display()))?;
    } else if options.dry_run {
        say("The config loads with this. Nothing was changed.")?;
    } else {
        say(&format!("Pinned in {}.", lock::path_of(&home.config).display()))?;
        put_in_force(home)?;
        if home.config_is_managed() {
            for (message, fix) in access_faults(home) {
                eprintln!("warning: {}; {fix}", text::printable(&message));
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A timer that lacks `--config` would otherwise succeed for ever, and update nothing.
fn point_to_managed(home: &Home, verb: &str) {
    let has_address = |managed: &Config| managed.addresses().next().is_some();
    if let Some(file) = home.managed().filter(|_| !home.config_is_managed())
        && Config::managed_of(home).is_ok_and(|managed| managed.is_some_and(|it| has_address(&it)))
    {
        let command = text::printable(&lock::command(verb, file)).into_owned();
        eprintln!("note: this leaves the managed bundles alone; for those, root runs `{command}`");
    }
}

fn say(line: &str) -> Result<()> {
    Ok(writeln!(stdout(), "{}", text::printable(line))?)
}

/// The key itself, or the one in a `minisign.pub`.
fn read_key(key: String) -> Result<String> {
    if !Path::new(&key).is_file() {
        bundle::signature::check_key(key.trim()).context("`--key` names no file")?;
        return Ok(key.trim().into());
    }
    let text = text::read(key.as_ref())?;
    let line = text.trim().lines().last().unwrap_or_default().trim();
    bundle::signature::check_key(line).context(key)?;
    Ok(line.into())
}

fn describe(Fetched { old, new, is_signed, diff }: &Fetched) -> String {
    let release = |pin: &Pin| match &pin.version {
        Some(version) => format!("{version} (commit {:.12})", pin.commit),
        None => format!("commit {:.12}", pin.commit),
    };
    let signed = if *is_signed { "signature checked" } else { "no key named" };
    let (name, now) = (&new.name, release(new));
    let Some(old) = old else { return format!("{name}: added at {now}, {signed}") };
    if (&old.sha256, &old.files) == (&new.sha256, &new.files) {
        return format!("{name}: at {now}, {signed}");
    }
    let mut lines = vec![format!("{name}: from {} to {now}, {signed}", release(old))];
    lines.extend(diff.lines().map(|line| format!("    {line}")));
    let changed = new.files.iter().filter(|(file, hash)| old.files.get(*file) != Some(hash));
    lines.extend(changed.map(|(file, _)| format!("    {file} has changed")));
    lines.join("\n")
}

/// Builds the generation now, so that the next hook need not.
fn put_in_force(home: &Home) -> Result<()> {
    let record = reload::refresh(home, &Sandbox::one_shot(&home.cache)?, None)?;
    if let Some(refusal) = &record.refusal {
        bail!("the last good generation still serves: {refusal}");
    }
    if record.is_rolled_back {
        return say("Your rollback still stands; `hookgate reload` ends it.");
    }
    record.trials.notice().iter().try_for_each(|notice| say(notice))?;
    say(&format!("Generation {} is in force.", record.manifest.id))
}

#[derive(Serialize)]
struct Row {
    name: String,
    version: Option<String>,
    source: String,
    commit: Option<String>,
    sha256: Option<String>,
    signed: bool,
    managed: bool,
    error: Option<String>,
}

/// The bundles of one config file.
fn rows(home: &Home) -> Result<Vec<Row>> {
    let config = Config::to_edit(home, None)?;
    let lock = Lock::of(&home.config, &mut Sources::default())?;
    let row = |source: &BundleSource| {
        let pin = source.address().and_then(|address| lock.find(address));
        let key = source.address().and_then(|address| address.key.as_deref());
        let file = match pin {
            Some(pin) => pin.open_whole(key, &home.config),
            None => config.open_bundle(source, &mut Sources::default()).map(|(file, _)| file),
        };
        let (name, version) = match (&file, pin) {
            (Ok(file), _) => (file.name.clone(), file.version.clone()),
            (_, Some(pin)) => (pin.name.clone(), pin.version.clone()),
            _ => ("?".into(), None),
        };
        Row {
            name,
            version,
            source: match source {
                BundleSource::Git(address) => address.to_string(),
                BundleSource::Local(name) if bundle::is_built_in(name) => "built in".into(),
                BundleSource::Local(folder) => folder.clone(),
            },
            commit: pin.map(|pin| pin.commit.clone()),
            sha256: pin.map(|pin| pin.sha256.clone()),
            signed: key.is_some() && file.is_ok(),
            managed: home.config_is_managed(),
            error: file.err().map(|error| format!("{error:#}")),
        }
    };
    Ok(config.file.bundles.iter().map(|source| row(source.get_ref())).collect())
}

fn list(json: bool, home: &Home) -> Result<ExitCode> {
    let managed = home.managed().filter(|_| !home.config_is_managed());
    let managed = managed.map(|file| rows(&home.clone().with_config(file))).transpose()?;
    let rows = Vec::from_iter(managed.into_iter().flatten().chain(rows(home)?));
    if json {
        writeln!(stdout(), "{}", text::printable_json(&serde_json::to_string(&rows)?))?;
    } else {
        print_rows(&rows)?;
    }
    Ok(ExitCode::from(u8::from(rows.iter().any(|row| row.error.is_some()))))
}

fn print_rows(rows: &[Row]) -> Result<()> {
    let width = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0);
    for Row { name, version, source, commit, signed, managed, error, .. } in rows {
        let signed = if *signed { ", signed" } else { "" };
        let pin = commit.as_ref().map(|commit| format!(" (commit {commit:.12}{signed})"));
        let (version, pin) = (version.as_deref().unwrap_or("-"), pin.unwrap_or_default());
        let layer = if *managed { "; managed" } else { "" };
        say(&format!("{name:width$}  {version:8}  {source}{pin}{layer}"))?;
        error.iter().try_for_each(|error| say(&format!("    {error}")))?;
    }
    Ok(())
}
