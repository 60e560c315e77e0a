//! Keeps the last two good generations on disk, so that a process that starts while the config is
//! broken still has guards. Each config file has its own archive.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Manifest;
use super::trials::{Trial, Trials};
use crate::config::{Candidate, Sources, StoreSettings};
use crate::home::{Home, open_private, write_private};
use crate::sandbox::Sandbox;
use crate::text;

/// The format of the records. One that cannot be read is rebuilt from the config.
const FORMAT: u32 = 1;

/// The generation in force, and whether it matches the config's files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    format: u32,
    pub manifest: Manifest,
    /// The files as they were at the last build, good or not. Until they change, no build is due.
    pub sources: Sources,
    /// The error, if the files were refused at that build.
    pub refusal: Option<String>,
    /// Whether a rollback is in force, so that the files describe another generation.
    pub is_rolled_back: bool,
    /// The id and the store of the generation that was rolled back.
    pub rejected: Option<(String, StoreSettings)>,
    /// False if it was built from the defaults.
    pub has_config: bool,
    #[serde(default)]
    pub trials: Trials,
}

impl Record {
    pub fn new(manifest: Manifest, sources: Sources, has_config: bool) -> Record {
        Record {
            format: FORMAT,
            manifest,
            sources,
            refusal: None,
            is_rolled_back: false,
            rejected: None,
            has_config,
            trials: Trials::default(),
        }
    }

    /// The same generation, after the files in `sources` were refused.
    pub fn refused(self, sources: Sources, refusal: String) -> Record {
        Record { sources, refusal: Some(refusal), ..self }
    }

    /// Whether `manifest` is the generation that was rolled back.
    pub fn has_rejected(&self, manifest: &Manifest) -> bool {
        self.rejected
            .as_ref()
            .is_some_and(|(id, store)| *id == manifest.id && *store == manifest.store)
    }

    /// Whether every guard is still cached, or can be compiled again.
    pub fn is_loadable(&self, sandbox: &Sandbox, archive: &Archive) -> bool {
        let is_there =
            |sha256: &str| sandbox.is_cached(sha256) || archive.components().read(sha256).is_ok();
        self.manifest.guards.iter().all(|guard| is_there(&guard.sha256))
    }
}

/// Components by hash.
#[derive(Clone)]
pub struct Components(PathBuf);

impl Components {
    fn path(&self, sha256: &str) -> PathBuf {
        self.0.join(format!("{sha256}.wasm"))
    }

    pub fn read(&self, sha256: &str) -> Result<Vec<u8>> {
        let path = self.path(sha256);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            text::sha256(&bytes) == sha256,
            "{} is damaged; run `hookgate reload`",
            path.display()
        );
        Ok(bytes)
    }
}

#[derive(Clone)]
pub struct Archive(PathBuf);

impl Archive {
    pub fn of(home: &Home) -> Archive {
        let files = [&home.config].into_iter().chain(&home.trial);
        let files =
            files.map(|file| hookgate_tools::normalize(file).to_string_lossy().into_owned());
        let key = text::digest(&[&Vec::from_iter(files).join("\0")]);
        Archive(home.state.join("generations").join(&key[..16]))
    }

    pub fn components(&self) -> Components {
        Components(self.0.join("components"))
    }

    /// Held by the one process that is building or rolling back.
    pub fn lock_file(&self) -> Result<File> {
        open_private(&self.0.join("lock"))
    }

    /// Held by the one process that is fetching bundles.
    pub fn fetch_lock_file(&self) -> Result<File> {
        open_private(&self.0.join("fetch-lock"))
    }

    /// Where a new guard's calls are counted.
    pub fn trial_folder(&self, trial: &Trial) -> PathBuf {
        self.0.join("trials").join(&trial.id)
    }

    pub fn current_path(&self) -> PathBuf {
        self.0.join("current.json")
    }

    fn previous_path(&self) -> PathBuf {
        self.0.join("previous.json")
    }

    fn read(path: PathBuf) -> Option<Record> {
        serde_json::from_slice(&fs::read(path).ok()?)
            .ok()
            .filter(|record: &Record| record.format == FORMAT)
    }

    pub fn current(&self) -> Option<Record> {
        Archive::read(self.current_path())
    }

    pub fn previous(&self) -> Option<Record> {
        Archive::read(self.previous_path())
    }

    /// Replaces the current record, which does not become the previous one.
    pub fn amend(&self, record: &Record) -> Result<()> {
        write_private(&self.current_path(), &serde_json::to_vec(record)?)
    }

    /// Makes `record` current, keeping the generation before it and both their components.
    pub fn save(&self, record: &Record, candidates: &[Candidate]) -> Result<()> {
        let components = self.components();
        for candidate in
            candidates.iter().filter(|candidate| components.read(&candidate.sha256).is_err())
        {
            write_private(&components.path(&candidate.sha256), &candidate.bytes)?;
        }
        if let Some(old) = self.current().filter(|old| !old.manifest.is_same(&record.manifest)) {
            write_private(&self.previous_path(), &serde_json::to_vec(&old)?)?;
        }
        self.amend(record)?;
        let previous = self.previous();
        let records = || previous.iter().chain([record]);
        let guards = records().flat_map(|record| {
            record.manifest.guards.iter().chain(record.trials.previous_guards())
        });
        let kept: Vec<PathBuf> = guards.map(|guard| components.path(&guard.sha256)).collect();
        for entry in fs::read_dir(&components.0).into_iter().flatten().flatten() {
            if !kept.contains(&entry.path()) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let trials = records().flat_map(|record| &record.trials.open);
        let kept: Vec<PathBuf> = trials.map(|trial| self.trial_folder(trial)).collect();
        for entry in fs::read_dir(self.0.join("trials")).into_iter().flatten().flatten() {
            if !kept.contains(&entry.path()) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(())
    }
}
