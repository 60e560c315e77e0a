//! Hands SQLite's index of the write-ahead log from one one-shot process to the next.
//!
//! SQLite trusts that index only while some process has it open, since a power cut may have left it
//! stale. Otherwise it reads the whole log again. So a process leaves a *seal*, which names this boot
//! and the state of each file. If the seal still fits, the next one takes the lock that says "in
//! use" before SQLite looks. SQLite then works as it does beside an idle connection.
//!
//! That needs locks which belong to a handle, and a name for the boot, so it works only on Linux.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use super::files::{side_files, version};
use super::lock_path;
use crate::home::open_private;
use crate::text;

pub struct KeptIndex {
    files: [PathBuf; 3],
    seal: PathBuf,
    boot: String,
    /// Never closed, since that would drop SQLite's own locks on the file.
    held: Option<&'static File>,
    is_sealed: bool,
}

impl KeptIndex {
    /// Call before SQLite opens the database. Only a process's first connection gets one.
    pub fn take_over(database: &Path) -> Option<KeptIndex> {
        static IS_TAKEN: AtomicBool = AtomicBool::new(false);
        if IS_TAKEN.swap(true, Ordering::Relaxed) {
            return None;
        }
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
        let [log, index] = side_files(database);
        let file = File::open(&index).ok().map(|file| &*Box::leak(Box::new(file)));
        let (files, seal) = ([database.into(), log, index], lock_path(database, "seal"));
        let mut kept = KeptIndex { files, seal, boot, held: None, is_sealed: false };
        // Only a sound index may be locked, even for a moment: other processes go by the lock too.
        kept.held = file.filter(|file| (in_use::is_set(file) || kept.fits()) && in_use::set(file));
        Some(kept)
    }

    /// Whether SQLite was spared reading the log.
    pub fn was_ready(&self) -> bool {
        self.held.is_some()
    }

    fn state(&self) -> Result<String> {
        let [database, log, index] = self.files.each_ref().map(|file| version(file));
        Ok(text::digest(&[&self.boot, &database?, &log?, &index?]))
    }

    fn fits(&self) -> bool {
        let found = fs::read_to_string(&self.seal);
        found.is_ok_and(|found| self.state().is_ok_and(|state| state == found))
    }

    /// Call after the last use of a connection that has had no error, while it is still open.
    pub fn seal(&mut self) -> Result<()> {
        open_private(&self.seal)?.write_all(self.state()?.as_bytes())?;
        self.is_sealed = true;
        Ok(())
    }
}

impl Drop for KeptIndex {
    /// After an error the index is in doubt, so the next connection builds it anew.
    fn drop(&mut self) {
        if !self.is_sealed {
            let _ = fs::remove_file(&self.seal);
            self.held.into_iter().for_each(in_use::clear);
        }
    }
}

/// The shared lock that each connection holds on the index. See <https://sqlite.org/walformat.html>.
#[cfg(target_os = "linux")]
mod in_use {
    use std::fs::File;
    use std::os::fd::AsRawFd;

    use libc::{F_OFD_GETLK, F_OFD_SETLK, F_RDLCK, F_UNLCK, F_WRLCK, c_int};

    const BYTE: libc::off_t = 128;

    /// Returns the kind of lock that the system answers with.
    fn control(file: &File, command: c_int, kind: c_int) -> Option<c_int> {
        // SAFETY: all zeros is a valid `flock`.
        let mut lock: libc::flock = unsafe { std::mem::zeroed() };
        (lock.l_type, lock.l_start, lock.l_len) = (kind as libc::c_short, BYTE, 1);
        // SAFETY: the file is open, and these commands take a pointer to a `flock`.
        let status = unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut lock) };
        (status == 0).then_some(lock.l_type.into())
    }

    pub fn is_set(file: &File) -> bool {
        control(file, F_OFD_GETLK, F_WRLCK) == Some(F_RDLCK)
    }

    pub fn set(file: &File) -> bool {
        control(file, F_OFD_SETLK, F_RDLCK).is_some()
    }

    pub fn clear(file: &File) {
        control(file, F_OFD_SETLK, F_UNLCK);
    }
}

#[cfg(not(target_os = "linux"))]
mod in_use {
    use std::fs::File;

    pub fn is_set(_: &File) -> bool {
        false
    }

    pub fn set(_: &File) -> bool {
        false
    }

    pub fn clear(_: &File) {}
}
