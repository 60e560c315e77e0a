//! Locks that processes share: a file for each name, so that no session waits for another.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::files::inode;
use crate::home::open_private;
use crate::store::wait::{self, Busy};

/// A thread stays in the queue after its event has given up, so a holder that hangs must not be able
/// to use up all threads and files.
const MAX_WAITING: usize = 48;
static WAITING: AtomicUsize = AtomicUsize::new(0);

pub struct FileLock {
    pub path: PathBuf,
    _file: File,
    has_waited: bool,
}

impl FileLock {
    pub fn acquire(path: &Path) -> Result<FileLock> {
        let start = Instant::now();
        let mut has_waited = false;
        loop {
            let mut file = open_private(path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) => {
                    has_waited = true;
                    file = queue(file, start)?;
                }
            }
            if is_at(path, &file)? {
                return Ok(FileLock { path: path.into(), _file: file, has_waited });
            }
            ensure!(!wait::left(start).is_zero(), Busy);
        }
    }
}

/// If not, the file was removed meanwhile, and its lock keeps nobody out.
fn is_at(path: &Path, file: &File) -> Result<bool> {
    Ok(path.metadata().ok().map(|found| inode(&found)) == Some(inode(&file.metadata()?)))
}

/// A root's name is a number in hex. Its file outlasts an event, since making one is slow.
fn is_of_root(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() == 16 && name.iter().all(u8::is_ascii_hexdigit)
}

/// Removes the files of the roots that have no event at the moment.
pub fn remove_unused(folder: &Path) {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| is_of_root(path)) {
        if let Ok(file) = File::open(&path)
            && file.try_lock().is_ok()
            && is_at(&path, &file).unwrap_or(false)
        {
            let _ = fs::remove_file(path);
        }
    }
}

/// Waits in the system's queue for the lock. That wait has no time limit, so another thread does it.
fn queue(file: File, start: Instant) -> Result<File> {
    ensure!(WAITING.load(Ordering::Relaxed) < MAX_WAITING, Busy);
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().name("lock".into()).stack_size(128 << 10).spawn(move || {
        WAITING.fetch_add(1, Ordering::Relaxed);
        let locked = file.lock().map(|()| file);
        WAITING.fetch_sub(1, Ordering::Relaxed);
        // If nobody waits for it any more, the file is dropped, and the lock with it.
        let _ = sender.send(locked);
    })?;
    Ok(receiver.recv_timeout(wait::left(start)).map_err(|_| Busy)??)
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // A lock that was waited for may have a queue, which would lose its order without the file.
        if !self.has_waited && !is_of_root(&self.path) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
