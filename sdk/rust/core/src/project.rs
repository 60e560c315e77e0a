//! Where the work takes place: the workspace's repository, and the folders that belong to it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::context;

/// One checkout of a git repository, as its files describe it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Repository {
    /// The top folder of this checkout.
    pub root: String,
    /// The repository's first checkout, then each linked worktree.
    pub worktrees: Vec<String>,
    /// None on a detached head.
    pub branch: Option<String>,
    /// The branch that a remote's `HEAD` points to, if git has recorded that.
    pub default_branch: Option<String>,
    /// The branch on the remote that a bare `git push` would change.
    pub push_branch: Option<String>,
    /// By name, the URL to which each one pushes.
    pub remotes: BTreeMap<String, String>,
}

/// The folders that an agent works in, beside its workspace.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Folders {
    /// The system's temporary folders.
    pub temporary: Vec<String>,
    /// Those that the user has added to the agent's workspace.
    pub added: Vec<String>,
}

/// Where a command acts in Kubernetes. None is a value that the files and the command do not show.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Kubernetes {
    /// The name of the context.
    pub context: Option<String>,
    /// The namespace; `*` for all of them.
    pub namespace: Option<String>,
}

/// Where the call's first command that may change a cluster acts, or else its first that reads one,
/// or else the current context. Each [`Command`](crate::Command) has its own too.
pub fn kubernetes() -> Option<Kubernetes> {
    context::json("kubernetes")
}

/// The repository that holds the workspace.
pub fn repository() -> Option<Repository> {
    context::json("repository")
}

/// The field `folders`.
pub fn folders() -> Folders {
    context::json("folders").unwrap_or_default()
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    !folder.is_empty() && Path::new(path).starts_with(folder)
}

impl Folders {
    /// Whether the path lies below a temporary folder. A home folder or a workspace is never
    /// temporary, wherever it is, and nor is a folder above one.
    pub fn is_temporary(&self, path: &str) -> bool {
        let is_below = |folder: &String| is_within(path, folder) && path != folder;
        let overlaps = |kept: String| is_within(path, &kept) || is_within(&kept, path);
        let mut kept = [context::field("home"), context::cwd()].into_iter().flatten();
        self.temporary.iter().any(is_below) && !kept.any(|kept| kept != "/" && overlaps(kept))
    }
}
