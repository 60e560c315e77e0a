//! Writes new projects, and their copies of the SDK, from what the binary embeds.
//!
//! `cargo package` leaves out any folder that holds a `Cargo.toml`, so such files are embedded with
//! the suffix `.in`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, DirEntry, include_dir};
use toml_edit::{DocumentMut, value};

use super::language::Language;
use super::project::CASES;

static SDKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/sdk");
static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/templates");

pub const CONTRACT: &str = include_str!("../../assets/sdk/rust/wit/guard.wit");

/// Also tells an SDK folder from a user's folder of the same name.
const SDK_IGNORE: &str = "# Written by `hookgate plugin build`, which undoes edits.\n*\n";

/// Makes `folder` a working guard, named after it.
pub fn create(folder: &Path, language: Language) -> Result<()> {
    let name = std::path::absolute(folder)?;
    let name = name.file_name().unwrap_or_default().to_string_lossy();
    ensure!(
        is_name(&name),
        "`{name}` cannot name a guard: use lower-case letters, digits and hyphens, and start with a letter"
    );
    ensure!(!name.starts_with("hookgate"), "`{name}` cannot name a guard: `hookgate…` is reserved");
    let mut template = files(&TEMPLATES, language.id());
    template.push((CASES.into(), include_str!("../../assets/templates/cases.toml")));
    for (path, _) in &template {
        let path = folder.join(path);
        ensure!(!path.exists(), "{} already exists, so nothing was written", path.display());
    }
    write_sdk(folder, language)?;
    for (path, text) in template {
        let text = text.replace("MyGuard", &type_name(&name)).replace("my-guard", &name);
        write(&folder.join(path), &text)?;
    }
    Ok(())
}

/// Brings a project's copy of the SDK in line with this binary's.
pub fn write_sdk(project: &Path, language: Language) -> Result<()> {
    let folder = project.join(language.sdk_folder());
    let ignore = folder.join(".gitignore");
    ensure!(
        fs::read_dir(&folder).map_or(true, |mut entries| entries.next().is_none())
            || fs::read_to_string(&ignore).is_ok_and(|text| text == SDK_IGNORE),
        "{} was not written by hookgate: move it away, and the SDK takes its place",
        folder.display()
    );
    write(&ignore, SDK_IGNORE)?;
    for (path, text) in files(&SDKS, language.sdk_id()) {
        if path.ends_with("Cargo.toml") {
            write(&folder.join(path), &standalone_manifest(text)?)?;
        } else {
            write(&folder.join(path), text)?;
        }
    }
    if matches!(language, Language::Rust) {
        remove_others(&folder.join("src"), &Vec::from_iter(sdk_files(project, language)))?;
    }
    Ok(())
}

/// Removes the modules of an earlier release's copy, which would mislead whoever reads the SDK.
fn remove_others(folder: &Path, keep: &[PathBuf]) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if keep.iter().any(|kept| kept.starts_with(&path)) {
            continue;
        }
        let is_folder = entry.file_type()?.is_dir();
        let removed = if is_folder { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        removed.with_context(|| format!("cannot remove {}", path.display()))?;
    }
    Ok(())
}

/// The SDK's files, where a project holds them.
pub fn sdk_files(project: &Path, language: Language) -> impl Iterator<Item = PathBuf> {
    let folder = project.join(language.sdk_folder());
    files(&SDKS, language.sdk_id()).into_iter().map(move |(path, _)| folder.join(path))
}

pub fn is_name(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(allowed)
}

/// The suffix keeps it apart from the SDK's own types, such as `Finding`.
fn type_name(name: &str) -> String {
    let words = name.split('-').filter(|word| !word.is_empty());
    let mut joined: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    if joined == "Guard" || !joined.ends_with("Guard") {
        joined += "Guard";
    }
    joined
}

fn files(embedded: &'static Dir, id: &str) -> Vec<(PathBuf, &'static str)> {
    let mut files = Vec::new();
    let mut folders = Vec::from_iter(embedded.get_dir(id));
    while let Some(folder) = folders.pop() {
        for entry in folder.entries() {
            match entry {
                DirEntry::Dir(inner) => folders.push(inner),
                DirEntry::File(file) => {
                    let mut path: PathBuf = file.path().components().skip(1).collect();
                    if path.extension().is_some_and(|extension| extension == "in") {
                        path.set_extension("");
                    }
                    // What is not text is litter of a checkout, such as Python's byte code.
                    files.extend(file.contents_utf8().map(|text| (path, text)));
                }
            }
        }
    }
    files
}

/// Fills in what the SDK's manifests inherit from hookgate's workspace.
fn standalone_manifest(text: &str) -> Result<String> {
    let mut manifest: DocumentMut = text.parse()?;
    manifest.remove("lints");
    let package = manifest["package"].as_table_mut().context("a manifest has a package")?;
    package.retain(|_, item| item.get("workspace").is_none());
    package["version"] = value(env!("CARGO_PKG_VERSION"));
    package["license"] = value(env!("CARGO_PKG_LICENSE"));
    package["edition"] = value("2024");
    Ok(manifest.to_string())
}

/// Leaves an equal file alone, since build tools go by its time.
fn write(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[test]
fn an_earlier_releases_sdk_is_replaced() {
    let project = tempfile::tempdir().unwrap();
    let sdk = project.path().join("hookgate-sdk");
    write(&sdk.join(".gitignore"), SDK_IGNORE).unwrap();
    for old in ["src/lib.rs", "src/call.rs", "src/text/mod.rs"] {
        write(&sdk.join(old), "old").unwrap();
    }
    write_sdk(project.path(), Language::Rust).unwrap();
    assert_ne!(fs::read_to_string(sdk.join("src/lib.rs")).unwrap(), "old");
    assert!(!sdk.join("src/call.rs").exists() && !sdk.join("src/text").exists());
    for manifest in ["core/Cargo.toml", "lang/Cargo.toml"] {
        assert!(!fs::read_to_string(sdk.join(manifest)).unwrap().contains("workspace"));
    }
}
