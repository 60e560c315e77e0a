//! Packs guards into a bundle's folder, or updates them in one.
//!
//! Files are named by their content and `bundle.toml` is replaced last, so a hookgate that is
//! serving the folder sees the old bundle or the new one, never a mix.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookgate_tools::ToolEntry;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use super::loaded::{BUNDLE_FILE, LoadedGuard};
use super::{layout, scaffold, write_atomically};
use crate::config::bundle::{BundleEntry, BundleFile, FORMAT, built_in_component, bundle_of};
use crate::config::{Config, Sources, toml_file};
use crate::decision::Mode;
use crate::home::Home;
use crate::sandbox::Sandbox;
use crate::text;

/// What to pack besides the guards. Each list pairs a guard's name with a value.
#[derive(clap::Args)]
pub struct Options {
    /// The bundle's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// The bundle's version, such as 1.2.0
    #[arg(long)]
    version: Option<String>,
    /// One line on what the bundle is for
    #[arg(long)]
    description: Option<String>,
    /// Pack a guard under another name, by which the other options then know it
    #[arg(long = "rename", value_name = "GUARD=NAME", value_parser = parse_pair)]
    renames: Vec<(String, String)>,
    /// Give a guard a setting; the value is TOML, or a bare string
    #[arg(long = "set", value_name = "GUARD.KEY=VALUE", value_parser = parse_setting)]
    settings: Vec<(String, (String, toml::Value))>,
    /// Give a guard a mode: observe, annotate or enforce
    #[arg(long = "mode", value_name = "GUARD=MODE", value_parser = parse_mode)]
    modes: Vec<(String, Mode)>,
    /// Give a guard more cases, which it must pass besides its own
    #[arg(long, value_name = "GUARD=FILE", value_parser = parse_pair)]
    cases: Vec<(String, String)>,
    /// Pack the config's `[tools.*]` tables too
    #[arg(long)]
    tools: bool,
    /// Pack a copy of each built-in guard, and not only its name
    #[arg(long)]
    copy_built_ins: bool,
}

type Tools = BTreeMap<String, ToolEntry>;

/// Writes nothing unless each guard accepts its settings and passes its cases. With no `guards`, it
/// pins the files that the bundle names as they now are.
pub fn pack(
    folder: &Path,
    mut guards: Vec<LoadedGuard>,
    tools: &Tools,
    options: &Options,
    sandbox: &Sandbox,
) -> Result<BundleFile> {
    for (old, new) in &options.renames {
        check_is_packed(old, &guards)?;
        for guard in guards.iter_mut().filter(|guard| guard.name == *old) {
            guard.name.clone_from(new);
        }
    }
    check_names(&guards, options)?;
    let path = folder.join(BUNDLE_FILE);
    ensure!(path.exists() || !guards.is_empty() || !tools.is_empty(), "name the guards to pack");
    let (mut document, old) = open(&path, options)?;
    for guard in &mut guards {
        if let Some(file) = values_for(&options.cases, &guard.name).last() {
            guard.extra_cases =
                Some((file.into(), crate::cases::read_as_configured(file.as_ref())?));
        }
        update_entry(entry_of(&mut document, &guard.name)?, guard, options)?;
    }
    if !tools.is_empty() {
        let tables = layout::table_at(&mut document, "tools");
        for (name, entry) in tools {
            layout::set(tables, name, &toml::Value::try_from(entry)?)?;
        }
    }
    let is_repinning = guards.is_empty();
    if is_repinning {
        guards = old.iter().map(|entry| load(entry, folder, sandbox)).collect::<Result<_>>()?;
    }
    let draft = BundleFile::parse(&document.to_string(), &path)?;
    // A bundle that needs no more stays at format 1, which hookgate 1.0 reads.
    let needs_newest = draft.version.is_some()
        || !draft.tools.is_empty()
        || draft
            .plugins
            .iter()
            .any(|entry| entry.built_in.is_some() || entry.cases_sha256.is_some());
    if needs_newest {
        layout::set(&mut document, "format", &FORMAT.into())?;
    }

    let mut files = Vec::new();
    for mut guard in guards {
        let entry =
            draft.plugins.iter().find(|entry| entry.name == guard.name).context("just listed")?;
        files.extend(new_cases(&mut guard, entry, folder)?);
        guard.case_settings = toml_file::table_to_json(&entry.settings).to_string();
        guard.case_tools.clone_from(&draft.tools);
        check(&guard, entry, sandbox)?;
        let table = entry_of(&mut document, &guard.name)?;
        if let Some((_, cases)) = guard.extra_cases.as_ref().filter(|_| needs_newest) {
            layout::set(table, "cases_sha256", &text::sha256(cases.as_bytes()).into())?;
        }
        if entry.built_in.is_none() {
            layout::set(table, "sha256", &guard.compiled.sha256.clone().into())?;
            files.extend((!is_repinning).then(|| (entry.path.clone(), guard.bytes)));
        }
    }
    for (file, bytes) in files {
        write_atomically(&folder.join(file), &bytes)?;
    }
    write_atomically(&path, document.to_string().as_bytes())?;
    remove_replaced(folder, &old, &draft);
    Ok(draft)
}

/// The `[tools.*]` to pack: those of the bundles among `targets`, and the config's if asked for.
pub fn tools(targets: &[PathBuf], options: &Options, home: &Home) -> Result<Tools> {
    let mut tools = Tools::new();
    for target in targets {
        let file =
            if target.ends_with(BUNDLE_FILE) { target.clone() } else { target.join(BUNDLE_FILE) };
        if file.is_file() {
            tools.extend(BundleFile::parse(&text::read(&file)?, &file)?.tools);
        }
    }
    if options.tools {
        let (config, _) = Config::of(home)?.resolved(&mut Sources::default())?;
        ensure!(!config.file.tools.is_empty(), "{} has no [tools.*]", home.config.display());
        tools.extend(config.file.tools);
    }
    Ok(tools)
}

/// An entry's guard as its file now is, whatever its pin says.
fn load(entry: &BundleEntry, folder: &Path, sandbox: &Sandbox) -> Result<LoadedGuard> {
    let path = folder.join(&entry.path);
    let bytes = match entry.built_in.as_deref().and_then(built_in_guard) {
        Some(bytes) => bytes.to_vec(),
        None => Sources::default().read(&path)?,
    };
    let guard = LoadedGuard::new(bytes, path.display().to_string(), sandbox)?;
    Ok(LoadedGuard { name: entry.name.clone(), ..guard })
}

fn built_in_guard(name: &str) -> Option<&'static [u8]> {
    built_in_component(bundle_of(name)?, format!("{name}.wasm").as_ref())
}

fn check_names(guards: &[LoadedGuard], options: &Options) -> Result<()> {
    for (index, guard) in guards.iter().enumerate() {
        ensure!(
            scaffold::is_name(&guard.name.replace('_', "-")),
            "{}: `{}` is no name for a guard",
            guard.origin,
            guard.name
        );
        if let Some(first) = guards[..index].iter().find(|first| first.name == guard.name) {
            bail!("two plugins are named `{}`: {} and {}", guard.name, first.origin, guard.origin);
        }
    }
    let Options { settings, modes, cases, .. } = options;
    let named = settings.iter().map(|pair| &pair.0).chain(modes.iter().map(|pair| &pair.0));
    named.chain(cases.iter().map(|pair| &pair.0)).try_for_each(|name| check_is_packed(name, guards))
}

fn check_is_packed(name: &str, guards: &[LoadedGuard]) -> Result<()> {
    let nearest = text::nearest(name, guards.iter().map(|guard| &*guard.name)).unwrap_or_default();
    ensure!(nearest == name, "no guard named `{name}` is being packed; did you mean `{nearest}`?");
    Ok(())
}

/// Reads `bundle.toml`, or starts one. Returns it as a document, so that an update keeps its
/// comments, and the entries that it had.
fn open(path: &Path, options: &Options) -> Result<(DocumentMut, Vec<BundleEntry>)> {
    let mut document = DocumentMut::new();
    let mut old = Vec::new();
    if path.exists() {
        let source = text::read(path)?;
        old = BundleFile::parse(&source, path)?.plugins;
        document = source.parse()?;
    } else {
        let path = std::path::absolute(path)?;
        let folder = path.parent().and_then(Path::file_name).unwrap_or("guards".as_ref());
        document["format"] = value(1);
        document["name"] = value(&*folder.to_string_lossy());
    }
    for (key, text) in [
        ("name", &options.name),
        ("version", &options.version),
        ("description", &options.description),
    ] {
        if let Some(text) = text {
            document[key] = value(text);
        }
    }
    Ok((document, old))
}

fn entry_of<'a>(document: &'a mut DocumentMut, name: &str) -> Result<&'a mut Table> {
    let entries = document.entry("plugins").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let entries = entries
        .as_array_of_tables_mut()
        .context("write the bundle's guards as [[plugins]] tables")?;
    let has_name = |entry: &Table| entry.get("name").and_then(Item::as_str) == Some(name);
    if !entries.iter().any(has_name) {
        entries.push(Table::from_iter([("name", name)]));
    }
    entries.iter_mut().find(|entry| has_name(entry)).context("just listed")
}

/// Writes the guard's file, hash, mode, cases and settings into its entry. Other keys stay.
fn update_entry(entry: &mut Table, guard: &LoadedGuard, options: &Options) -> Result<()> {
    let name = &guard.compiled.description.name;
    if !options.copy_built_ins && built_in_guard(name) == Some(&guard.bytes) {
        entry.retain(|key, _| !["path", "sha256"].contains(&key));
        entry["built_in"] = value(name);
    } else {
        entry.remove("built_in");
        entry["path"] = value(file_name(&guard.name, &guard.bytes, "wasm"));
        entry["sha256"] = value(&guard.compiled.sha256);
    }
    if let Some(mode) =
        values_for(&options.modes, &guard.name).last().copied().or(guard.configured_mode())
    {
        entry["mode"] = value(mode.as_str());
    }
    if let Some(on_error) = guard.policy.as_ref().and_then(|policy| policy.on_error) {
        entry["on_error"] = value(on_error.as_str());
    }
    if let Some((_, cases)) = &guard.extra_cases {
        entry["cases"] = value(file_name(&guard.name, cases.as_bytes(), "cases.toml"));
    }
    let mut settings: toml::Table = serde_json::from_value(guard.configured_settings()?)?;
    settings.extend(values_for(&options.settings, &guard.name).cloned());
    for (key, setting) in settings {
        layout::set(layout::table_at(entry, "settings"), &key, &setting)?;
    }
    Ok(())
}

/// The file of cases to write, if the guard brings one. Otherwise it gets those that its entry has.
fn new_cases(
    guard: &mut LoadedGuard,
    entry: &BundleEntry,
    folder: &Path,
) -> Result<Option<(PathBuf, Vec<u8>)>> {
    let Some(path) = &entry.cases else { return Ok(None) };
    if let Some((_, cases)) = &guard.extra_cases {
        return Ok(Some((path.clone(), cases.clone().into_bytes())));
    }
    guard.extra_cases = Some((folder.join(path), text::read(&folder.join(path))?));
    Ok(None)
}

fn check(guard: &LoadedGuard, entry: &BundleEntry, sandbox: &Sandbox) -> Result<()> {
    guard.check_settings(&toml_file::table_to_json(&entry.settings))?;
    if let Some(case) = guard.run_cases(sandbox)?.iter().find(|case| !case.failures.is_empty()) {
        bail!(
            "plugin `{}` fails its case \"{}\": {}",
            guard.name,
            case.name,
            case.failures.join("; ")
        );
    }
    Ok(())
}

fn file_name(guard: &str, content: &[u8], extension: &str) -> String {
    format!("{guard}-{}.{extension}", &text::sha256(content)[..12])
}

/// Deletes the files that the new bundle no longer uses, but only those that `pack` wrote, as their
/// names show. A failure is ignored, since a leftover file does no harm.
fn remove_replaced(folder: &Path, old: &[BundleEntry], new: &BundleFile) {
    let is_used = |file: &PathBuf| {
        new.plugins.iter().any(|entry| entry.path == *file || entry.cases.as_ref() == Some(file))
    };
    for entry in old {
        for (file, extension) in [(Some(&entry.path), "wasm"), (entry.cases.as_ref(), "cases.toml")]
        {
            let Some(file) = file.filter(|file| !is_used(file)) else { continue };
            let is_packed =
                |bytes: Vec<u8>| *file == Path::new(&file_name(&entry.name, &bytes, extension));
            if fs::read(folder.join(file)).is_ok_and(is_packed) {
                let _ = fs::remove_file(folder.join(file));
            }
        }
    }
}

fn values_for<'a, T>(pairs: &'a [(String, T)], guard: &str) -> impl Iterator<Item = &'a T> {
    pairs.iter().filter(move |(name, _)| name == guard).map(|(_, value)| value)
}

fn parse_pair(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("it needs an `=`")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn parse_mode(text: &str) -> Result<(String, Mode)> {
    let (guard, mode) = parse_pair(text)?;
    Ok((guard, Mode::from_word(&mode).context("the modes are observe, annotate and enforce")?))
}

fn parse_setting(text: &str) -> Result<(String, (String, toml::Value))> {
    let (name, text) = parse_pair(text)?;
    let (guard, key) = name.split_once('.').context("start with the guard's name and a dot")?;
    let setting = match text.parse() {
        Err(_) if !text.starts_with(['[', '{', '"', '\'']) => toml::Value::String(text),
        parsed => parsed?,
    };
    Ok((guard.into(), (key.into(), setting)))
}
