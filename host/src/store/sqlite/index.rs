//! Hands SQLite's index of the write-ahead log from one one-shot process to the next.
//!
//! SQLite trusts that index only while some process has it open, since unsynced writes may have been
//! lost meanwhile. Otherwise it reads the whole log again. So a process leaves a *seal*, which names
//! this boot, this mount, the state of each file and the index's content. If the seal still fits, the
//! next one takes the lock that says "in use" before SQLite looks. SQLite then works as it does beside
//! an idle connection.
//!
//! That needs a name for the mount that is never used again, which Linux has since 6.8.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};

use super::files::side_files;
use super::lock_path;
use crate::home::open_private;

pub struct KeptIndex {
    /// The database, its log and its index.
    files: [PathBuf; 3],
    seal: PathBuf,
    held: Option<&'static File>,
    is_sealed: bool,
}

/// It is never closed, since that would drop SQLite's own locks on the file.
fn open_for_good(index: &Path) -> Result<&'static File> {
    Ok(Box::leak(Box::new(File::open(index)?)))
}

impl KeptIndex {
    /// Call before SQLite opens the database. Only a process's first connection gets one.
    pub fn take_over(database: &Path) -> Option<KeptIndex> {
        static IS_TAKEN: AtomicBool = AtomicBool::new(false);
        if IS_TAKEN.swap(true, Ordering::Relaxed) {
            return None;
        }
        let [log, index] = side_files(database);
        let file = open_for_good(&index).ok();
        let (files, seal) = ([database.into(), log, index], lock_path(database, "seal"));
        let mut kept = KeptIndex { files, seal, held: None, is_sealed: false };
        // Only a sound index may be locked, even for a moment: other processes go by the lock too.
        kept.held =
            file.filter(|file| (in_use::is_set(file) || kept.fits(file)) && in_use::set(file));
        Some(kept)
    }

    /// Whether SQLite was spared reading the log.
    pub fn was_ready(&self) -> bool {
        self.held.is_some()
    }

    fn state(&self, index: &File) -> Result<String> {
        let mut state = DefaultHasher::new();
        // A power cut ends the boot. A disk that was pulled, or another container, has another mount.
        (fs::read("/proc/sys/kernel/random/boot_id")?, mount_id(index)?).hash(&mut state);
        for file in &self.files {
            let found = file.metadata()?;
            (found.dev(), found.ino(), found.len(), found.ctime(), found.ctime_nsec())
                .hash(&mut state);
        }
        // SQLite writes the index through memory, which a file's times and a snapshot can both miss.
        let mut content = vec![0; index.metadata()?.len().try_into()?];
        index.read_exact_at(&mut content, 0)?;
        ensure!(describes(&content, &File::open(&self.files[1])?)?, "the log has changed");
        content.hash(&mut state);
        Ok(format!("{:016x}", state.finish()))
    }

    fn fits(&self, index: &File) -> bool {
        let found = fs::read_to_string(&self.seal);
        found.is_ok_and(|found| self.state(index).is_ok_and(|state| state == found))
    }

    /// Call after the last use of a connection that has had no error, while it is still open.
    pub fn seal(&mut self) -> Result<()> {
        let state = self.state(self.held.map_or_else(|| open_for_good(&self.files[2]), Ok)?)?;
        open_private(&self.seal)?.write_all(state.as_bytes())?;
        self.is_sealed = true;
        Ok(())
    }
}

/// Whether the log has the frame that the index has last, whose checksum covers all before it. If
/// not, it was cut or replaced while in use. See <https://sqlite.org/walformat.html>.
fn describes(index: &[u8], log: &File) -> Result<bool> {
    let header: &[u8; 48] = index.first_chunk().context("the index is empty")?;
    let word = |at: usize| u32::from_ne_bytes(std::array::from_fn(|byte| header[at + byte]));
    let Some(earlier) = u64::from(word(16)).checked_sub(1) else { return Ok(true) };
    let page_bytes = u64::from(u16::from_ne_bytes([header[14], header[15]]));
    let mut frame = [0; 24];
    log.read_exact_at(&mut frame, 32 + earlier * (24 + page_bytes))?;
    let checksum = [word(24), word(28)].map(u32::to_be_bytes);
    Ok(frame[8..16] == header[32..40] && frame[16..] == *checksum.as_flattened())
}

fn mount_id(file: &File) -> Result<u64> {
    const STATX_MNT_ID_UNIQUE: u32 = 0x4000;
    /// The kernel's `struct statx`, which not every C library declares.
    #[repr(C)]
    #[derive(Default)]
    struct Statx {
        mask: u32,
        _before: [u64; 17],
        mount_id: u64,
        _after: [u64; 13],
    }
    let mut found = Statx::default();
    let (fd, flags, wanted) = (file.as_raw_fd(), libc::AT_EMPTY_PATH, STATX_MNT_ID_UNIQUE);
    // SAFETY: the file is open, and `found` has the 256 bytes that the call fills.
    let status =
        unsafe { libc::syscall(libc::SYS_statx, fd, c"".as_ptr(), flags, wanted, &raw mut found) };
    ensure!(status == 0 && found.mask & wanted != 0, "the mount has no lasting name");
    Ok(found.mount_id)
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

#[test]
fn an_index_describes_only_its_own_log() {
    let folder = tempfile::tempdir().unwrap();
    let [(_own, [log, index]), (_other, [other_log, _])] = ["own", "other"].map(|name| {
        let path = folder.path().join(name);
        let database = rusqlite::Connection::open(&path).unwrap();
        database.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (c)").unwrap();
        (database, side_files(&path))
    });
    let index = fs::read(index).unwrap();
    let is_described = |log: &Path| describes(&index, &File::open(log).unwrap()).unwrap_or(false);
    assert!(is_described(&log) && !is_described(&other_log));
    File::options().write(true).open(&log).unwrap().set_len(2000).unwrap();
    assert!(!is_described(&log));
}
