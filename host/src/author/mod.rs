//! The work behind `hookgate plugin`: creating, building, testing, inspecting and packing guards.

mod build;
pub mod bundle;
pub mod language;
mod layout;
pub mod loaded;
pub mod project;
pub mod scaffold;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces a file in one step, since a running hookgate may be watching it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().context("it is no file")?;
        std::fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        // A temporary file is private by default. Let the umask decide, as for any new file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
