//! Finds and reads the bundle that an entry of `bundles` names. Nothing here uses the network.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::lock::{self, Lock};
use super::{Address, BundleFile, BundleSource, FILE, built_in_names};
use crate::config::{Config, Sources};
use crate::text;

impl Config {
    pub(crate) fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.file.bundles.iter().filter_map(|source| source.get_ref().address())
    }

    /// The bundle, and its folder unless it is built in.
    pub(crate) fn open_bundle(
        &self,
        source: &BundleSource,
        sources: &mut Sources,
    ) -> Result<(BundleFile, Option<PathBuf>)> {
        let (file, folder) = match source {
            BundleSource::Local(name) => match BundleFile::built_in(name) {
                Some(file) => return Ok((file, None)),
                None => self.open_folder(name, sources)?,
            },
            BundleSource::Git(address) => self
                .open_fetched(address, sources)
                .with_context(|| format!("the bundle from {address}"))?,
        };
        Ok((file, Some(folder)))
    }

    fn open_folder(&self, name: &str, sources: &mut Sources) -> Result<(BundleFile, PathBuf)> {
        let folder = self.resolve(Path::new(name));
        let path = folder.join(FILE);
        let source = sources.read_text(&path);
        if !folder.is_dir() && !name.contains(['/', '\\']) {
            let nearest = text::nearest(name, built_in_names()).unwrap_or_default();
            bail!(
                "there is no bundle `{name}`; did you mean `{nearest}`, or the folder `./{name}`?"
            );
        }
        let file = BundleFile::parse(&source.with_context(|| format!("bundle `{name}`"))?, &path)?;
        Ok((file, folder))
    }

    fn open_fetched(
        &self,
        address: &Address,
        sources: &mut Sources,
    ) -> Result<(BundleFile, PathBuf)> {
        let lock = self.staged_lock.clone().map_or_else(|| Lock::of(&self.path, sources), Ok)?;
        let pin = lock.find(address).with_context(|| {
            format!("it is not in the lock file; run `{}`", lock::command("update", &self.path))
        })?;
        Ok((pin.open(address.key.as_deref(), &self.path, sources)?, pin.folder(&self.path)))
    }
}
