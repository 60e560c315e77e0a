//! Where Hermes keeps its settings: a root folder, and one below it for each profile.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::SPEC;
use crate::agents::setup::{path_from_env, profiles};

/// Names the profile that a plain `hermes` starts in.
pub const ACTIVE_PROFILE: &str = "active_profile";
/// An administrator's settings, which win over those of every profile.
pub const MANAGED: &str = "/etc/hermes";
const PROFILES: &str = "profiles";

pub struct Home {
    pub folder: PathBuf,
    pub is_chosen: bool,
}

/// The root and every profile. `hermes -p` reaches any of them, whichever is active. All are chosen
/// unless `HERMES_HOME` names a folder below the root.
pub fn find() -> Result<Vec<Home>> {
    let named = SPEC.folder.path()?;
    let usual = std::env::home_dir().map(|home| home.join(SPEC.folder.name));
    let of_profile = named.parent().filter(|parent| parent.ends_with(PROFILES));
    let root = usual.filter(|usual| named.starts_with(usual));
    let root = root.as_deref().or(of_profile.and_then(Path::parent)).unwrap_or(&named);

    let mut folders = vec![root.to_owned()];
    folders.extend(profiles::folders(&root.join(PROFILES), "")?);
    if !folders.contains(&named) {
        folders.push(named.clone());
    }
    let home = |folder: PathBuf| Home { is_chosen: named == root || named == folder, folder };
    Ok(folders.into_iter().map(home).collect())
}

pub fn managed() -> PathBuf {
    path_from_env("HERMES_MANAGED_DIR").unwrap_or(MANAGED.into())
}
