//! The fields that say where a call takes place: its repository, and the folders around it.

use std::collections::HashMap;
use std::path::Path;

use hookgate_tools::{CallFacts, Repository};
use serde_json::json;

use crate::agents;
use crate::event::Event;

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

/// The call's commands. One that uses git or a forge also has the repository of its folder.
pub fn commands(call: &CallFacts) -> String {
    let mut found = HashMap::new();
    let commands = call.details.commands.iter().zip(&call.segments).map(|(command, segment)| {
        let mut fields = json!(command);
        let uses_git = segment.tags.iter().any(|tag| tag == "git" || tag == "forge");
        if let Some(folder) = command.folder.as_ref().filter(|_| uses_git) {
            let repository =
                found.entry(folder).or_insert_with(|| Repository::find(folder.as_ref()));
            fields["repository"] = serde_json::to_value(repository).unwrap_or_default();
        }
        fields
    });
    json!(commands.collect::<Vec<_>>()).to_string()
}

/// The added folders are the event's, and the one in which its agent keeps plans.
pub fn folders(event: &Event) -> String {
    let workspace = event.origin.cwd.as_deref();
    let plans = agents::plan_folder(event.agent(), workspace);
    let added = event.origin.folders.iter().flatten().chain(&plans);
    let added: Vec<_> = added.filter_map(|folder| resolve(folder, workspace)).collect();
    let own = std::env::temp_dir();
    let own = own.to_string_lossy();
    let temporary = TEMPORARY.into_iter().chain([own.trim_end_matches('/')]);
    let temporary: Vec<_> = temporary.filter(|folder| !folder.is_empty()).collect();
    json!({ "temporary": temporary, "added": added }).to_string()
}

/// The folder in the form of a call's paths: absolute, and without `~` or `..`.
fn resolve(folder: &str, workspace: Option<&str>) -> Option<String> {
    let path = match Path::new(folder).strip_prefix("~") {
        Ok(rest) => std::env::home_dir()?.join(rest),
        Err(_) => Path::new(workspace.unwrap_or_default()).join(folder),
    };
    let is_usable = path.has_root() && !folder.is_empty();
    is_usable.then(|| hookgate_tools::normalize(&path).to_string_lossy().into())
}
