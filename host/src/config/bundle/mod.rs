//! Bundles: folders with a `bundle.toml`, components and cases. The built-in ones are embedded.

mod address;
pub mod lock;
mod open;
pub mod signature;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use hookgate_tools::ToolEntry;
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

pub use self::address::{Address, BundleSource, is_url};
use super::{OnError, toml_file};
use crate::decision::Mode;
use crate::text;

pub const FILE: &str = "bundle.toml";

/// The newest format of `bundle.toml` that this release reads. Format 2 added `version`, `tools`,
/// `built_in` and `cases_sha256`.
pub const FORMAT: u32 = 2;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/bundles");

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BundleFile {
    pub format: u32,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default)]
    pub plugins: Vec<BundleEntry>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tools: BTreeMap<String, ToolEntry>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BundleEntry {
    pub name: String,
    /// The built-in guard that it runs, in place of a file of the bundle's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub built_in: Option<String>,
    /// Relative to the bundle's folder, as is `cases`.
    #[serde(default)]
    pub path: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_error: Option<OnError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases_sha256: Option<String>,
    #[serde(default, skip_serializing_if = "toml::Table::is_empty")]
    pub settings: toml::Table,
}

impl BundleFile {
    pub fn parse(source: &str, path: &Path) -> Result<BundleFile> {
        check_format(source, path, FORMAT)?;
        let mut bundle: BundleFile = toml_file::parse(source, path)?;
        bundle.check().with_context(|| path.display().to_string())?;
        for entry in &mut bundle.plugins {
            let context = format!("{}: plugin `{}`", path.display(), entry.name);
            entry.resolve_built_in().context(context)?;
        }
        Ok(bundle)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.plugins.is_empty() || !self.tools.is_empty(), "it lists no [[plugins]]");
        self.version.as_deref().map(parse_version).transpose().map(drop)
    }

    /// The files that it uses besides `bundle.toml`, each with its pinned hash.
    pub fn files(&self) -> impl Iterator<Item = (&Path, Option<&str>)> {
        self.plugins.iter().flat_map(|entry| {
            let component =
                entry.built_in.is_none().then(|| (&*entry.path, entry.sha256.as_deref()));
            let cases = entry.cases.as_deref().map(|path| (path, entry.cases_sha256.as_deref()));
            component.into_iter().chain(cases)
        })
    }

    pub fn built_in(name: &str) -> Option<BundleFile> {
        let source =
            BUILT_IN.get_file(Path::new(name).join("bundle.toml")).filter(|_| is_built_in(name))?;
        Some(BundleFile::parse(source.contents_utf8()?, source.path()).expect("a built-in bundle"))
    }
}

impl BundleEntry {
    /// Gives an entry with `built_in` that guard's file, and the defaults of its own bundle.
    fn resolve_built_in(&mut self) -> Result<()> {
        let has_path = !self.path.as_os_str().is_empty();
        ensure!(has_path != self.built_in.is_some(), "it needs one of `path` and `built_in`");
        let Some(name) = &self.built_in else { return Ok(()) };
        let all = Vec::from_iter(built_in_guards());
        let own = all.iter().find(|entry| entry.name == *name).with_context(|| {
            let nearest = text::nearest(name, all.iter().map(|entry| &*entry.name));
            format!(
                "there is no built-in guard `{name}`; did you mean `{}`?",
                nearest.unwrap_or("")
            )
        })?;
        self.path.clone_from(&own.path);
        self.mode = self.mode.or(own.mode);
        self.on_error = self.on_error.or(own.on_error);
        for (key, value) in &own.settings {
            self.settings.entry(key).or_insert_with(|| value.clone());
        }
        Ok(())
    }
}

/// Reads `format` alone, since a newer format may have keys that would not parse.
fn check_format(source: &str, path: &Path, newest: u32) -> Result<()> {
    #[derive(Deserialize)]
    struct Format {
        format: u32,
    }
    let Format { format } = toml_file::parse(source, path)?;
    ensure!(
        format <= newest,
        "{}: its format is {format}, and this hookgate reads {newest}; upgrade hookgate",
        path.display()
    );
    Ok(())
}

pub fn parse_version(text: &str) -> Result<semver::Version> {
    text.parse()
        .map_err(|_| anyhow!("a version has three numbers, as in 1.2.0, but this is `{text}`"))
}

/// A relative path as git writes it. One that could leave its folder, on any system, is refused.
pub fn inner_path(path: &Path) -> Result<String> {
    let text = path.to_string_lossy();
    let parts: Vec<&str> = text.split('/').filter(|part| !["", "."].contains(part)).collect();
    let is_plain = |part: &&str| {
        *part != ".."
            && !part.eq_ignore_ascii_case(".git")
            && !part.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
    };
    ensure!(
        !text.starts_with('/') && parts.iter().all(is_plain),
        "the path `{text}` must stay inside its folder"
    );
    Ok(parts.join("/"))
}

/// Refuses a file whose hash is not the pinned one.
pub fn check_pin(path: &Path, sha256: &str, pin: &str) -> Result<()> {
    let path = path.display();
    ensure!(
        pin.eq_ignore_ascii_case(sha256),
        "{path} has the sha256 {sha256}, but {pin} is pinned"
    );
    Ok(())
}

/// As [`check_pin`]. A text file's pin holds for its bytes or for its text, since git may have
/// changed its line ends.
pub fn check_file(path: &Path, bytes: &[u8], pin: &str) -> Result<()> {
    check_pin(path, &text::sha256(bytes), pin).or_else(|error| {
        let sha256 = text::decode(bytes).map(|text| text::sha256(text.as_bytes()));
        if sha256.is_ok_and(|sha256| pin.eq_ignore_ascii_case(&sha256)) {
            Ok(())
        } else {
            Err(error)
        }
    })
}

/// The text of a file of cases.
pub fn pinned_cases(path: &Path, bytes: &[u8], pin: Option<&str>) -> Result<String> {
    pin.map_or(Ok(()), |pin| check_file(path, bytes, pin))?;
    text::decode(bytes).with_context(|| path.display().to_string())
}

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.dirs().filter_map(|folder| folder.path().to_str())
}

pub fn built_in_guards() -> impl Iterator<Item = BundleEntry> {
    built_in_names().filter_map(BundleFile::built_in).flat_map(|file| file.plugins)
}

pub fn is_built_in(name: &str) -> bool {
    built_in_names().any(|known| known == name)
}

/// The built-in bundle that holds this guard.
pub fn bundle_of(guard: &str) -> Option<&'static str> {
    built_in_names()
        .find(|bundle| built_in_component(bundle, Path::new(&format!("{guard}.wasm"))).is_some())
}

pub fn built_in_component(bundle: &str, path: &Path) -> Option<&'static [u8]> {
    Some(BUILT_IN.get_file(Path::new(bundle).join(path))?.contents())
}
