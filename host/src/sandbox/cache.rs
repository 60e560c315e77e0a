//! The cache of compiled code, keyed by component and engine. Each file ends with a checksum, since
//! damaged machine code must never run.
//!
//! Reading the files through would be a large part of a one-shot process. So a file that has passed
//! gets a receipt with its inode, size and times, which such a process accepts while they match.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::config::Sources;
use crate::home::write_private;

/// Above this, the least recently read files are deleted. A Python guard takes about 35 MB.
const MAX_BYTES: u64 = 1 << 30;

/// The CRC-32 of any data followed by its own CRC-32 is this constant.
const INTACT: u32 = 0x2144_df1c;

pub struct Cache {
    folder: PathBuf,
    engine: Engine,
    engine_key: u64,
    accepts_receipts: bool,
}

impl Cache {
    pub fn new(folder: &Path, engine: &Engine, accepts_receipts: bool) -> Cache {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        let (folder, engine_key) = (folder.join("code"), hasher.finish());
        Cache { folder, engine: engine.clone(), engine_key, accepts_receipts }
    }

    pub fn path(&self, sha256: &str) -> PathBuf {
        self.folder.join(format!("{sha256}-{:016x}.cwasm", self.engine_key))
    }

    pub fn read(&self, sha256: &str) -> Option<Component> {
        let path = self.path(sha256);
        self.check(&path)?;
        // SAFETY: `compile` wrote this file, in a folder that only this user can enter. It is
        // whole, and files here are replaced, never changed in place.
        unsafe { Component::deserialize_file(&self.engine, &path) }.ok()
    }

    /// Something, if the file is whole.
    fn check(&self, path: &Path) -> Option<()> {
        let mut stamp = Sources::default();
        stamp.note(path);
        let (receipt, stamp) = (path.with_extension("checked"), serde_json::to_vec(&stamp).ok()?);
        let has_receipt = fs::read(&receipt).is_ok_and(|kept| kept == stamp);
        if has_receipt && self.accepts_receipts {
            return Some(());
        }
        let mut file = File::open(path).ok()?;
        let mut checksum = crc32fast::Hasher::new();
        let mut buffer = [0; 32 << 10];
        while let length @ 1.. = file.read(&mut buffer).ok()? {
            checksum.update(&buffer[..length]);
        }
        if checksum.finalize() != INTACT {
            return None;
        }
        // Synced first, or a power cut could leave the receipt of a file that has holes.
        if !has_receipt && file.sync_all().is_ok() {
            let _ = write_private(&receipt, &stamp);
        }
        Some(())
    }

    pub fn compile(&self, sha256: &str, bytes: &[u8]) -> Result<Component> {
        let compiled = self.engine.precompile_component(bytes).map_err(anyhow::Error::from);
        let mut code = compiled.context("the component is damaged or cut short")?;
        code.extend(crc32fast::hash(&code).to_le_bytes());
        match write_private(&self.path(sha256), &code) {
            Ok(()) => self.prune(),
            Err(error) => tracing::warn!("compiled code was not cached: {error:#}"),
        }
        release_free_memory();
        match self.read(sha256) {
            Some(component) => Ok(component),
            // SAFETY: this engine has just produced these bytes.
            None => Ok(unsafe { Component::deserialize(&self.engine, &code) }?),
        }
    }

    fn prune(&self) {
        let file = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.accessed().ok()?, metadata.len(), entry.path()))
        };
        let mut files: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(file).collect();
        files.sort();
        let mut total = 0;
        for (_, size, path) in files.iter().rev() {
            total += size;
            if total > MAX_BYTES {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// A compile frees tens of megabytes, which glibc would otherwise keep resident for good.
fn release_free_memory() {
    // SAFETY: it takes no pointers, and may be called at any time.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
