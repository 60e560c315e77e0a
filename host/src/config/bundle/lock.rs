//! The lock file, which pins each bundle that a config names by address, and the fetched copies.
//! Both sit beside the config, so whoever can read it can read them, and only its owner can write.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::{Address, BundleFile, FILE, inner_path, signature};
use crate::config::{Sources, toml_file};
use crate::text;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    format: u32,
    #[serde(default)]
    pub bundles: Vec<Pin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub name: String,
    pub version: Option<String>,
    pub git: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub path: Option<String>,
    pub commit: String,
    /// Of `bundle.toml`.
    pub sha256: String,
    /// The hashes of the files that `bundle.toml` does not pin itself.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
}

pub fn path_of(config: &Path) -> PathBuf {
    config.with_extension("lock")
}

/// The folder of a config's fetched bundles.
pub fn copies_of(config: &Path) -> PathBuf {
    config.with_extension("bundles")
}

impl Lock {
    pub fn new(bundles: Vec<Pin>) -> Lock {
        Lock { format: FORMAT, bundles }
    }

    /// The lock of the config at `config`, or an empty one.
    pub fn of(config: &Path, sources: &mut Sources) -> Result<Lock> {
        let path = path_of(config);
        let source = sources.read_text(&path);
        if !path.try_exists().unwrap_or(true) {
            return Ok(Lock::new(Vec::new()));
        }
        Lock::parse(&source?, &path).map_err(|error| {
            let update = command("update", config);
            anyhow!("{error:#}\nRestore the lock file, or remove it and run `{update}`.")
        })
    }

    fn parse(source: &str, path: &Path) -> Result<Lock> {
        ensure!(!source.trim().is_empty(), "{} is empty", path.display());
        super::check_format(source, path, FORMAT)?;
        let lock: Lock = toml_file::parse(source, path)?;
        for Pin { name, commit, .. } in &lock.bundles {
            ensure!(
                [40, 64].contains(&commit.len()) && commit.bytes().all(|c| c.is_ascii_hexdigit()),
                "{}: the `commit` of `{name}` is no full commit id",
                path.display()
            );
        }
        Ok(lock)
    }

    pub fn to_toml(&self) -> Result<String> {
        let header = "# Written by `hookgate bundle`. Share it with the config beside it.";
        Ok(format!("{header}\n{}", toml::to_string(self)?))
    }

    pub fn find(&self, address: &Address) -> Option<&Pin> {
        self.bundles.iter().find(|pin| pin.is_in(address) && pin.reference == address.reference)
    }
}

impl Pin {
    /// Whether it came from that repository and folder, at any ref.
    pub fn is_in(&self, address: &Address) -> bool {
        self.git == address.git && self.path == address.path
    }

    /// Where its copy is. Other content has another folder, so an update is one write of the lock.
    pub fn folder(&self, config: &Path) -> PathBuf {
        let files = self.files.iter().flat_map(|(path, hash)| [&**path, &**hash]);
        let parts: Vec<&str> = [&*self.sha256].into_iter().chain(files).collect();
        copies_of(config).join(&text::digest(&parts)[..16])
    }

    /// Reads the copy's `bundle.toml` and checks its hash and signature. Every file in the result
    /// has a pin, for its reader to check.
    pub fn open(
        &self,
        key: Option<&str>,
        config: &Path,
        sources: &mut Sources,
    ) -> Result<BundleFile> {
        let folder = self.folder(config);
        let path = folder.join(FILE);
        let bytes = sources.read(&path);
        let advice = format!("run `{}`", command("fetch", config));
        ensure!(folder.try_exists().unwrap_or(true), "it has not been fetched; {advice}");
        let bytes = bytes?;
        ensure!(
            text::sha256(&bytes) == self.sha256,
            "{} does not have the hash in the lock file; {advice}",
            path.display()
        );
        let mut bundle = BundleFile::parse(&text::decode(&bytes)?, &path)?;
        if let Some(key) = key {
            let signature = sources.read(&folder.join(signature::FILE));
            let signature = signature.ok().context("the config names a key, but it is not signed");
            signature::verify(key, &bytes, &signature?)?;
            signature::check_is_covered(&bundle)?;
        }
        let pin = |file: &Path, own: &mut Option<String>| -> Result<()> {
            let file = inner_path(file)?;
            let pin = own.take().or_else(|| self.files.get(&file).cloned());
            *own = Some(pin.with_context(|| format!("the lock file has no hash for {file}"))?);
            Ok(())
        };
        for entry in &mut bundle.plugins {
            if entry.built_in.is_none() {
                pin(&entry.path, &mut entry.sha256)?;
            }
            if let Some(cases) = &entry.cases {
                pin(cases, &mut entry.cases_sha256)?;
            }
        }
        Ok(bundle)
    }

    /// As [`Pin::open`], but checks the other files too.
    pub fn open_whole(&self, key: Option<&str>, config: &Path) -> Result<BundleFile> {
        let (folder, mut sources) = (self.folder(config), Sources::default());
        let bundle = self.open(key, config, &mut sources)?;
        for (file, pin) in bundle.files() {
            let path = folder.join(file);
            super::check_file(&path, &sources.read(&path)?, pin.unwrap_or_default())?;
        }
        Ok(bundle)
    }
}

/// The command line of `hookgate bundle VERB` for this config.
pub fn command(verb: &str, config: &Path) -> String {
    let config = config.to_string_lossy();
    format!("hookgate bundle {verb} --config {}", shlex::try_quote(&config).unwrap_or_default())
}
