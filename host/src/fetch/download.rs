//! One bundle, read from a repository and checked against its signature and hashes.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::git::Snapshot;
use crate::config::bundle::lock::Pin;
use crate::config::bundle::{self, Address, BundleFile, FILE, inner_path, signature};
use crate::text;

const MAX_FILES: usize = 200;
const MAX_BUNDLE_MB: u64 = 256;
/// For `bundle.toml` and its signature.
const MAX_TEXT_MB: u64 = 4;

pub struct Download {
    pub pin: Pin,
    /// By their paths in the bundle.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Download {
    /// Takes only the files that `bundle.toml` names.
    pub fn of(
        address: &Address,
        repository: &OsStr,
        revision: &str,
        timeout: Duration,
    ) -> Result<Download> {
        let snapshot = Snapshot::fetch(repository, revision, timeout)?;
        let folder = address.path.as_deref().unwrap_or(".");
        let find = |file: &str| snapshot.find(&inner_path(format!("{folder}/{file}").as_ref())?);
        let read_text = |file: &str| {
            let Some(blob) = find(file)? else { return Ok(None) };
            ensure!(blob.size <= MAX_TEXT_MB << 20, "{file} is over {MAX_TEXT_MB} MB");
            snapshot.read(&blob).map(Some)
        };
        let source = read_text(FILE)?.with_context(|| {
            format!("there is no {FILE} there; `--path` names a folder in the repository")
        })?;
        let signed = read_text(signature::FILE)?;
        if let Some(key) = &address.key {
            let missing = || format!("a key is named, but there is no {}", signature::FILE);
            signature::verify(key, &source, signed.as_ref().with_context(missing)?)?;
        }
        let bundle = BundleFile::parse(&text::decode(&source).context(FILE)?, FILE.as_ref())?;
        if address.key.is_some() {
            signature::check_is_covered(&bundle)?;
        }
        ensure!(bundle.files().count() <= MAX_FILES, "it has over {MAX_FILES} files");

        let (mut files, mut unpinned, mut size) = (BTreeMap::new(), BTreeMap::new(), 0);
        for (path, pin) in bundle.files() {
            let path = inner_path(path)?;
            let blob = find(&path)?.with_context(|| format!("{path} is not in the repository"))?;
            size += blob.size;
            ensure!(size <= MAX_BUNDLE_MB << 20, "its files are over {MAX_BUNDLE_MB} MB");
            let bytes = snapshot.read(&blob)?;
            ensure!(
                !bytes.starts_with(b"version https://git-lfs."),
                "{path} is in Git LFS, which is not read; commit the file itself"
            );
            match pin {
                Some(pin) => bundle::check_file(Path::new(&path), &bytes, pin)?,
                None => drop(unpinned.insert(path.clone(), text::sha256(&bytes))),
            }
            files.insert(path, bytes);
        }
        let pin = Pin {
            name: bundle.name,
            version: bundle.version,
            git: address.git.clone(),
            reference: address.reference.clone(),
            path: address.path.clone(),
            commit: snapshot.commit.clone(),
            sha256: text::sha256(&source),
            files: unpinned,
        };
        files.insert(FILE.into(), source);
        files.extend(signed.map(|bytes| (signature::FILE.into(), bytes)));
        Ok(Download { pin, files })
    }
}
