//! Notes that can be made when nothing else can be written. A marker is only a file name, so it
//! needs no room on a full disk. If the state folder refuses even that, it goes to a spare folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::home::{Home, create_private_folder, open_private};
use crate::text;

/// An empty file that markers are linked to when the disk has no inode left.
const ANCHOR: &str = "anchor";

/// Not taken from the environment, since a terminal and an agent's hook must agree on them. The
/// first outlasts a restart, and the second is on no disk.
const SPARE_PLACES: [&str; 2] = ["/var/tmp", "/dev/shm"];

pub struct Markers {
    own: PathBuf,
    pub spares: Vec<PathBuf>,
}

impl Markers {
    pub fn of(home: &Home) -> Markers {
        let key = text::digest(&[&hookgate_tools::normalize(&home.state).to_string_lossy()]);
        let name = format!("hookgate-{}", &key[..16]);
        let spares = SPARE_PLACES.iter().map(|place| Path::new(place).join(&name)).collect();
        Markers { own: home.state.join("gaps"), spares }
    }

    /// Makes the folder while there is room for it.
    pub fn reserve(&self) {
        let anchor = self.own.join(ANCHOR);
        if !anchor.exists() {
            // If it fails, so will `set`, which reports it.
            let _ = open_private(&anchor);
        }
    }

    pub fn set(&self, name: &str) -> Result<()> {
        let path = self.own.join(name);
        let Err(error) = open_private(&path) else { return Ok(()) };
        if fs::hard_link(self.own.join(ANCHOR), &path).is_ok() {
            return Ok(());
        }
        let set_in = |spare: &&PathBuf| {
            create_private_folder(spare).is_ok()
                && is_private(spare)
                && open_private(&spare.join(name)).is_ok()
        };
        // In each, since a service may have a `/var/tmp` of its own.
        if self.spares.iter().filter(set_in).count() > 0 {
            return Ok(());
        }
        Err(error).with_context(|| {
            format!("neither the state folder nor {} can be written", SPARE_PLACES.join(" nor "))
        })
    }

    fn safe_spares(&self) -> impl Iterator<Item = &PathBuf> {
        self.spares.iter().filter(|spare| is_private(spare))
    }

    pub fn in_state_folder(&self) -> Vec<String> {
        names_in(&self.own).collect()
    }

    pub fn in_spare_folders(&self) -> Vec<String> {
        self.safe_spares().flat_map(|spare| names_in(spare)).collect()
    }

    pub fn all(&self) -> Vec<String> {
        [self.in_state_folder(), self.in_spare_folders()].concat()
    }

    /// Whether a marker would have to go to a spare folder.
    pub fn needs_spares(&self) -> bool {
        create_private_folder(&self.own).is_err() || tempfile::tempfile_in(&self.own).is_err()
    }

    /// Returns whether it is gone.
    pub fn remove(&self, name: &str) -> bool {
        let _ = fs::remove_file(self.own.join(name));
        for spare in self.safe_spares() {
            let _ = fs::remove_file(spare.join(name));
            let _ = fs::remove_dir(spare);
        }
        !self.safe_spares().chain([&self.own]).any(|folder| folder.join(name).exists())
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| name != ANCHOR)
}

/// Whether this is a real folder that only this user can enter. Anybody could have made one of that
/// name.
#[cfg(unix)]
fn is_private(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    folder.symlink_metadata().is_ok_and(|found| {
        // SAFETY: it takes no arguments, and cannot fail.
        found.is_dir() && found.mode() & 0o077 == 0 && found.uid() == unsafe { libc::geteuid() }
    })
}

#[cfg(not(unix))]
fn is_private(_: &Path) -> bool {
    false
}
