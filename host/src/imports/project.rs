//! The fields that say where a call takes place: its repository, its cluster, and the folders around it.

use std::collections::HashMap;
use std::path::Path;

use hookgate_tools::{CallFacts, Kubeconfig, Repository};
use serde_json::json;

use crate::agents;
use crate::event::{Checkout, Event};

/// Temporary folders on Linux and macOS, beside the one that `TMPDIR` names.
const TEMPORARY: [&str; 6] = [
    "/tmp",
    "/var/tmp",
    "/var/folders",
    "/private/tmp",
    "/private/var/tmp",
    "/private/var/folders",
];

pub fn repository(event: &Event) -> Option<String> {
    serde_json::to_string(&find(Path::new(event.origin.cwd.as_ref()?), event)?).ok()
}

/// The repository that holds `folder`. For a past event, the workspace's is as the transcript
/// describes it: another branch may be checked out by now, or the folder may be gone.
fn find(folder: &Path, event: &Event) -> Option<Repository> {
    let found = Repository::find(folder);
    let Checkout { branch, remote } = &event.checkout;
    let is_described = branch.is_some() || remote.is_some();
    let Some(workspace) = event.origin.cwd.as_deref().map(Path::new).filter(|_| is_described)
    else {
        return found;
    };
    let mut repository = match found {
        Some(found) if Repository::find(workspace).as_ref() == Some(&found) => found,
        None if folder.starts_with(workspace) => Repository {
            root: workspace.into(),
            worktrees: vec![workspace.into()],
            branch: None,
            default_branch: None,
            push_branch: None,
            remotes: remote.iter().map(|url| ("origin".into(), url.clone())).collect(),
        },
        other => return other,
    };
    if branch.is_some() && *branch != repository.branch {
        repository.branch.clone_from(branch);
        repository.push_branch.clone_from(branch);
    }
    Some(repository)
}

fn kubeconfig() -> Kubeconfig {
    Kubeconfig::new(std::env::var("KUBECONFIG").ok(), std::env::home_dir())
}

pub fn kubernetes(call: Option<&CallFacts>) -> Option<String> {
    serde_json::to_string(&kubeconfig().of_call(call)?).ok()
}

/// The call's commands. One that uses git or a forge also has the repository of its folder, and one
/// that uses a cluster has its context.
pub fn commands(call: &CallFacts, event: &Event) -> String {
    let mut found = HashMap::new();
    let mut clusters = kubeconfig().of_commands(call).into_iter();
    let commands = call.details.commands.iter().zip(&call.segments).map(|(command, segment)| {
        let mut fields = json!(command);
        let uses_git = segment.tags.iter().any(|tag| tag == "git" || tag == "forge");
        if let Some(folder) = command.folder.as_ref().filter(|_| uses_git) {
            let repository = found.entry(folder).or_insert_with(|| find(folder.as_ref(), event));
            fields["repository"] = serde_json::to_value(repository).unwrap_or_default();
        }
        if let Some(cluster) = clusters.next().flatten() {
            fields["kubernetes"] = json!(cluster);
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
