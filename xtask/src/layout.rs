//! Where the guards and their components are in the repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// The crates in `plugins/` that build a component.
pub fn guard_names() -> Result<Vec<String>> {
    let is_guard = |folder: &&PathBuf| {
        fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(|text| text.contains("\"cdylib\""))
    };
    let folders = entries(&repository().join("plugins"))?;
    let guards = folders.iter().filter(is_guard);
    Ok(guards.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned())).collect())
}

/// In the built-in bundle that lists the guard; among the tests' files if none does.
pub fn component_path(name: &str) -> Result<PathBuf> {
    let file = format!("{name}.wasm");
    for bundle in entries(&repository().join("host/assets/bundles"))? {
        if fs::read_to_string(bundle.join("bundle.toml"))?.contains(&format!("\"{file}\"")) {
            return Ok(bundle.join(file));
        }
    }
    Ok(repository().join("host/tests/guards").join(file))
}

/// What a folder holds, sorted.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|e| Ok(e?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// A text file with Unix line ends, whatever git made of them on checkout.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path)?.replace('\r', ""))
}
