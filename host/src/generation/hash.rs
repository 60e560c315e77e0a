//! The policy hash, by which two machines can be seen to decide alike.

use std::path::Path;

use serde_json::json;

use super::{Guard, Manifest};
use crate::config::Override;
use crate::text;

/// Leaves out what decides nothing, such as the log's settings and where the files are.
pub fn of(manifest: &Manifest) -> String {
    let guards = Vec::from_iter(manifest.guards.iter().map(guard));
    let grants = manifest.managed.as_ref().map(|managed| &managed.users);
    let mut policy =
        json!([guards, manifest.tools, manifest.limits, grants, manifest.skips_repositories]);
    policy.sort_all_objects();
    text::sha256(policy.to_string().as_bytes())
}

fn guard(guard: &Guard) -> serde_json::Value {
    let policy = &guard.policy;
    let mut overrides = Vec::from_iter(policy.overrides.iter().map(portable));
    overrides.dedup();
    let mut disabled_rules = policy.disabled_rules.clone();
    disabled_rules.sort();
    json!({
        "name": guard.name,
        "layer": guard.provenance.layer,
        "sha256": guard.sha256,
        "mode": guard.mode(),
        "overrides": overrides,
        "on_error": guard.on_error(),
        "disabled_rules": disabled_rules,
        "limits": policy.limits,
        "settings": serde_json::from_str::<serde_json::Value>(&policy.settings).ok(),
    })
}

/// With `~` for the home folder, which differs from user to user.
fn portable(rule: &Override) -> Override {
    let homes = std::env::home_dir().map(|home| [home.canonicalize().ok(), Some(home)]);
    let in_home = |folder: &Path| {
        let mut homes = homes.iter().flatten().flatten();
        homes.find_map(|home| Some(Path::new("~").join(folder.strip_prefix(home).ok()?)))
    };
    let workspace = rule.workspace.as_deref().map(|path| in_home(path).unwrap_or(path.into()));
    Override { workspace, ..rule.clone() }
}
