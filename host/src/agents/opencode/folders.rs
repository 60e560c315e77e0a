//! Where OpenCode keeps its files.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::agents::setup::path_from_env;

/// OpenCode's folder below the one that an XDG variable names, or below `usual` in the home folder.
pub fn xdg_folder(variable: &str, usual: &str) -> Result<PathBuf> {
    let base = path_from_env(variable).or_else(|| Some(std::env::home_dir()?.join(usual)));
    let base = base.with_context(|| format!("cannot find the home folder: set HOME or {variable}"));
    Ok(base?.join("opencode"))
}
