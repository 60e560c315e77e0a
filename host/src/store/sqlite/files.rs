//! The files of an SQLite database, and the file system that they are on.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

/// The write-ahead log and its index. If `database` is a link, they are beside its target.
pub fn side_files(database: &Path) -> [PathBuf; 2] {
    let target = database.is_symlink().then(|| database.canonicalize().ok()).flatten();
    ["-wal", "-shm"].map(|suffix| {
        let mut name = target.as_deref().unwrap_or(database).as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}

pub fn inode(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    0
}

/// Which files a database consists of. If that changes under a connection, what it writes is lost.
#[derive(PartialEq)]
pub struct Files([Option<u64>; 3]);

impl Files {
    pub fn of(database: &Path) -> Files {
        let main = database.metadata().ok().filter(|found| found.len() > 0);
        let [log, index] = side_files(database).map(|path| path.metadata().ok());
        Files([main, log, index].map(|found| found.as_ref().map(inode)))
    }
}

/// Whether `path` is on a file system that other machines may share.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn is_on_network(path: &Path) -> bool {
    use std::os::unix::ffi::OsStrExt;
    let Ok(path) = std::ffi::CString::new(path.as_os_str().as_bytes()) else { return false };
    let mut found = std::mem::MaybeUninit::<libc::statfs>::zeroed();
    // SAFETY: both pointers are valid, and all zeros is a valid `statfs`.
    let (status, found) =
        unsafe { (libc::statfs(path.as_ptr(), found.as_mut_ptr()), found.assume_init()) };
    #[cfg(target_os = "macos")]
    let is_remote = found.f_flags & libc::MNT_LOCAL as u32 == 0;
    #[cfg(target_os = "linux")]
    let is_remote = matches!(
        found.f_type as u32,
        0x6969 // NFS
        | 0x517b | 0xff53_4d42 | 0xfe53_4d42 // SMB
        | 0x5346_414f | 0x6b41_4653 // AFS
        | 0x0102_1997 // 9P
        | 0x00c3_6400 // Ceph
        | 0x0bd0_0bd0 // Lustre
        | 0x4750_4653 // GPFS
    );
    status == 0 && is_remote
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_on_network(_: &Path) -> bool {
    false
}
