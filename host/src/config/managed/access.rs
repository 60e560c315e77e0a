//! Who can read and write the managed config's files. Root, who writes them, notices neither fault.

use std::collections::BTreeSet;
use std::path::Path;

use crate::config::{Config, Sources};
use crate::home::Home;

/// Each a message and its fix. Nothing for a file that is only being tried.
pub fn access_faults(home: &Home) -> Vec<(String, &'static str)> {
    let Some(file) = home.managed().filter(|_| home.trial.is_none()) else { return Vec::new() };
    let mut sources = Sources::default();
    sources.note(file);
    // A fault in the config itself is reported where it is loaded.
    if let Ok(Some(managed)) = Config::managed_of(home) {
        let _ = managed.candidates(&mut sources);
    }
    let with_folders = sources.paths().flat_map(|path| path.ancestors());
    BTreeSet::from_iter(with_folders).into_iter().filter_map(fault).collect()
}

#[cfg(unix)]
fn fault(path: &Path) -> Option<(String, &'static str)> {
    use std::os::unix::fs::MetadataExt;
    let (file, path) = (path.metadata().ok()?, path.display());
    let needed = if file.is_dir() { 0o011 } else { 0o044 };
    // In a folder such as /tmp, nobody can replace another's file.
    let is_open = file.mode() & 0o002 != 0 && file.mode() & 0o1000 == 0;
    if file.mode() & needed == 0 {
        let message =
            format!("only its owner can read {path}, so other users get no managed config");
        Some((message, "run `chmod a+rX` on it"))
    } else if is_open || file.uid() != 0 {
        let message = format!("not only root can change {path}, and with it the managed config");
        Some((message, "run `chown root` and `chmod o-w` on it"))
    } else {
        None
    }
}

#[cfg(not(unix))]
fn fault(_: &Path) -> Option<(String, &'static str)> {
    None
}
