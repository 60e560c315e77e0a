//! The record of what each committed component was built from. It lets `cargo test` notice a stale
//! component without a WebAssembly toolchain.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::build::{FLAGS, PINNED_RUST};
use crate::layout::{self, read_text, repository};

pub const FILE: &str = "plugins/built.txt";
const HEADER: &str =
    "# Written by `cargo xtask guards`: a guard, its sources' hash, its component's hash.\n";
const SOURCE_EXTENSIONS: [&str; 6] = ["json", "lock", "rs", "toml", "txt", "wit"];
/// No component is built from these.
const SKIPPED: [&str; 5] = ["clippy.toml", "sentences.txt", "target", "tests", "tests.rs"];

/// By guard, its two hashes.
pub struct Record(BTreeMap<String, String>);

impl Record {
    pub fn read() -> Result<Self> {
        let path = repository().join(FILE);
        let text = if path.exists() { read_text(&path)? } else { String::new() };
        let names = layout::guard_names()?;
        let lines = text.lines().filter_map(|line| line.split_once(' '));
        let lines = lines.map(|(name, hashes)| (name.to_owned(), hashes.to_owned()));
        Ok(Record(lines.filter(|(name, _)| names.contains(name)).collect()))
    }

    pub fn set(&mut self, name: &str, sources_hash: &str, component: &[u8]) {
        self.0.insert(name.into(), hashes(sources_hash, component));
    }

    pub fn write(&self) -> Result<()> {
        let lines: String = self.0.iter().map(|(name, own)| format!("{name} {own}\n")).collect();
        Ok(fs::write(repository().join(FILE), format!("{HEADER}{lines}"))?)
    }

    /// Whether the guard's sources and component are those that were recorded together.
    pub fn is_current(&self, name: &str) -> Result<bool> {
        let component = fs::read(layout::component_path(name)?).unwrap_or_default();
        Ok(self.0.get(name) == Some(&hashes(&sources_hash(name)?, &component)))
    }
}

fn hashes(sources_hash: &str, component: &[u8]) -> String {
    format!("{sources_hash} {}", hex(Sha256::new_with_prefix(component)))
}

pub fn sources_hash(name: &str) -> Result<String> {
    let mut hasher = Sha256::new();
    hasher.update(format!("{PINNED_RUST} {FLAGS:?}"));
    // The SDK's manifests inherit this table. The rest of the file is the host's.
    let workspace: toml::Table = read_text(&repository().join("Cargo.toml"))?.parse()?;
    hasher.update(workspace["workspace"]["package"].to_string());
    let shared = ["wit", "sdk/rust", "plugins/.cargo", "plugins/Cargo.toml", "plugins/Cargo.lock"];
    for input in shared.into_iter().chain(["xtask/src/rustc.rs", &format!("plugins/{name}")]) {
        add(&mut hasher, &repository().join(input))?;
    }
    Ok(hex(hasher))
}

fn add(hasher: &mut Sha256, path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    if SKIPPED.contains(&&*name) {
        return Ok(());
    }
    if path.is_dir() {
        return layout::entries(path)?.iter().try_for_each(|entry| add(hasher, entry));
    }
    if SOURCE_EXTENSIONS.contains(&&*extension) {
        hasher.update(format!("{name}\0{}\0", read_text(path)?));
    }
    Ok(())
}

/// The first half of the digest, which is ample for noticing a change.
fn hex(hasher: Sha256) -> String {
    hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn committed_components_match_their_sources() {
    let record = Record::read().unwrap();
    let mut stale = layout::guard_names().unwrap();
    stale.retain(|name| !record.is_current(name).unwrap());
    assert!(stale.is_empty(), "run `cargo xtask guards`; older than their sources: {stale:?}");
}
