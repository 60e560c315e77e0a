//! The files that a generation was built from, and whether they have changed since.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// What a `stat` shows of a file. It follows symlinks, and the inode shows a swapped link or a
/// rename into place even where size and time are the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stamp {
    size: u64,
    modified: Duration,
    inode: u64,
    changed: Duration,
}

impl Stamp {
    fn of(path: &Path) -> Option<Stamp> {
        let metadata = fs::metadata(path).ok()?;
        let modified =
            metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32))
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, modified);
        Some(Stamp { size: metadata.len(), modified, inode, changed })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sources(Vec<(PathBuf, Option<Stamp>)>);

impl Sources {
    /// Records the file's stamp. Call it before reading, so that a change during the read is seen.
    pub fn note(&mut self, path: &Path) {
        self.0.push((path.into(), Stamp::of(path)));
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.note(path);
        fs::read(path).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn read_text(&mut self, path: &Path) -> Result<String> {
        self.note(path);
        crate::text::read(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().map(|(path, _)| path)
    }

    /// The same files, as they are now.
    pub fn now(&self) -> Sources {
        Sources(self.paths().map(|path| (path.clone(), Stamp::of(path))).collect())
    }

    pub fn changed(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(|(path, stamp)| Stamp::of(path) != *stamp).map(|(path, _)| path)
    }

    pub fn are_current(&self) -> bool {
        self.changed().next().is_none()
    }

    /// How long ago the newest of them changed.
    pub fn age(&self) -> Duration {
        let newest = self.0.iter().filter_map(|(_, stamp)| Some(stamp.as_ref()?.changed)).max();
        (SystemTime::UNIX_EPOCH + newest.unwrap_or_default()).elapsed().unwrap_or(Duration::MAX)
    }
}
