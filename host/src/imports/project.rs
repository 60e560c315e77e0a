//! The fields that say where a call takes place: its repository, its cluster, and the folders around it.

use std::collections::HashMap;
use std::path::Path;

use hookgate_tools::{CallFacts, Kubeconfig, Repository};
use serde_json::json;

/// Temporary folders on Linux and macOS, beside the one that `TMPDIR` names.
const TEMPORARY: [&str; 6] = [
    "/tmp",
    "/var/tmp",
    "/var/folders",
    "/private/tmp",
    "/private/var/tmp",
    "/private/var/folders",
];

pub fn repository(workspace: &str) -> Option<String> {
    serde_json::to_string(&Repository::find(Path::new(workspace))?).ok()
}

fn kubeconfig() -> Kubeconfig {
    Kubeconfig::new(std::env::var("KUBECONFIG").ok(), std::env::home_dir())
}

pub fn kubernetes(call: Option<&CallFacts>) -> Option<String> {
    serde_json::to_string(&kubeconfig().of_call(call)?).ok()
}

/// The call's commands. One that uses git or a forge also has the repository of its folder, and one
/// that uses a cluster has its context.
pub fn commands(call: &CallFacts) -> String {
    let mut found = HashMap::new();
    let mut clusters = kubeconfig().of_commands(call).into_iter();
    let commands = call.details.commands.iter().zip(&call.segments).map(|(command, segment)| {
        let mut fields = json!(command);
        let uses_git = segment.tags.iter().any(|tag| tag == "git" || tag == "forge");
        if let Some(folder) = command.folder.as_ref().filter(|_| uses_git) {
            let repository =
                found.entry(folder).or_insert_with(|| Repository::find(folder.as_ref()));
            fields["repository"] = serde_json::to_value(repository).unwrap_or_default();
        }
        if let Some(cluster) = clusters.next().flatten() {
            fields["kubernetes"] = json!(cluster);
        }
        fields
    });
    json!(commands.collect::<Vec<_>>()).to_string()
}

pub fn folders() -> String {
    let own = std::env::temp_dir();
    let own = own.to_string_lossy();
    let temporary = TEMPORARY.into_iter().chain([own.trim_end_matches('/')]);
    json!({ "temporary": temporary.filter(|folder| !folder.is_empty()).collect::<Vec<_>>() })
        .to_string()
}
