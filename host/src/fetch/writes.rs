//! Changes to files that are undone unless they are kept.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::agents::setup::files;

#[derive(Default)]
pub struct Writes {
    /// Each file with what it held, in the order of writing.
    files: Vec<(PathBuf, Option<Vec<u8>>)>,
    folders: Vec<PathBuf>,
}

impl Writes {
    /// Replaces a file in one step. A new one can be read by everyone, whatever the umask, since
    /// every user loads what an administrator fetches for the managed config.
    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let before = files::read_bytes(path)?;
        if before.as_deref() == Some(bytes) {
            return Ok(());
        }
        let write = || -> Result<()> {
            self.create_folder(path.parent().context("it has no folder")?)?;
            files::replace(path, bytes)?;
            let is_new = before.is_none();
            self.files.push((path.into(), before));
            if is_new { set_mode(path, 0o644) } else { Ok(()) }
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn create_folder(&mut self, folder: &Path) -> Result<()> {
        let missing = Vec::from_iter(folder.ancestors().take_while(|folder| !folder.exists()));
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.folders.push(folder.into());
            set_mode(folder, 0o755)?;
        }
        Ok(())
    }

    pub fn keep(mut self) {
        self.files.clear();
        self.folders.clear();
    }
}

impl Drop for Writes {
    fn drop(&mut self) {
        for (path, before) in self.files.iter().rev() {
            let undone = match before {
                Some(bytes) => files::replace(path, bytes),
                None => fs::remove_file(path).map_err(Into::into),
            };
            if let Err(error) = undone {
                tracing::warn!("{} could not be put back as it was: {error:#}", path.display());
            }
        }
        self.folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) -> Result<()> {
    Ok(fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?)
}

#[cfg(not(unix))]
pub fn set_mode(_: &Path, _: u32) -> Result<()> {
    Ok(())
}
