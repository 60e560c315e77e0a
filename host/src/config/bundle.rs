//! Bundles: folders with a `bundle.toml`, components and cases. The built-in ones are embedded.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::{OnError, toml_file};
use crate::decision::Mode;

/// The newest format of `bundle.toml` that this release reads.
pub const FORMAT: u32 = 1;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/bundles");

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BundleFile {
    pub format: u32,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default)]
    pub plugins: Vec<BundleEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BundleEntry {
    pub name: String,
    /// Relative to the bundle's folder, as is `cases`.
    pub path: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_error: Option<OnError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "toml::Table::is_empty")]
    pub settings: toml::Table,
}

impl BundleFile {
    pub fn parse(source: &str, path: &Path) -> Result<BundleFile> {
        // The version is read first, since a newer format may have keys that would not parse.
        #[derive(Deserialize)]
        struct Format {
            format: u32,
        }
        let Format { format } = toml_file::parse(source, path)?;
        let location = path.display();
        ensure!(
            format <= FORMAT,
            "{location}: its format is {format}, and this hookgate reads {FORMAT}; upgrade hookgate"
        );
        let bundle: BundleFile = toml_file::parse(source, path)?;
        ensure!(!bundle.plugins.is_empty(), "{location}: it lists no [[plugins]]");
        Ok(bundle)
    }

    pub fn built_in(name: &str) -> Option<BundleFile> {
        let source =
            BUILT_IN.get_file(Path::new(name).join("bundle.toml")).filter(|_| is_built_in(name))?;
        Some(BundleFile::parse(source.contents_utf8()?, source.path()).expect("a built-in bundle"))
    }
}

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.dirs().filter_map(|folder| folder.path().to_str())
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
