//! Which folders and repositories are the project's own.

use std::cell::LazyCell;

use hookgate_sdk::context;
use hookgate_sdk::project::{self, Folders, Repository, is_within};

use super::watch::Watch;
use crate::glob;
use crate::settings::Settings;

pub struct Project<'a> {
    settings: &'a Settings,
    watch: &'a Watch,
    workspace: LazyCell<String>,
    home: LazyCell<String>,
    repository: LazyCell<Option<Repository>>,
    folders: LazyCell<Folders>,
}

/// What a yes is remembered for: the repository's first checkout, or else the workspace.
pub fn place() -> String {
    let checkout = project::repository().and_then(|found| found.worktrees.into_iter().next());
    checkout.or_else(context::cwd).unwrap_or_default()
}

impl<'a> Project<'a> {
    pub fn new(settings: &'a Settings, watch: &'a Watch) -> Self {
        Project {
            settings,
            watch,
            workspace: LazyCell::new(|| context::cwd().unwrap_or_default()),
            home: LazyCell::new(|| context::field("home").unwrap_or_default()),
            repository: LazyCell::new(project::repository),
            folders: LazyCell::new(project::folders),
        }
    }

    pub fn repository(&self) -> Option<&Repository> {
        self.repository.as_ref()
    }

    pub fn home(&self) -> &str {
        &self.home
    }

    /// Whether the folder holds all of the owner's files, and so is no project.
    pub fn holds_home(&self, folder: &str) -> bool {
        is_within(&self.home, folder)
    }

    /// The path with a leading `~` or `$HOME` filled in.
    pub fn expand(&self, path: &str) -> String {
        let rest = ["~", "$HOME", "${HOME}"].iter().find_map(|home| path.strip_prefix(home));
        match rest.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => format!("{}{rest}", *self.home),
            None => path.into(),
        }
    }

    /// The innermost of the project's lasting folders that holds the path.
    pub fn root_of(&self, path: &str) -> Option<String> {
        let checkouts = self.repository.iter().flat_map(|found| &found.worktrees);
        let named = self.settings.project_paths.iter().map(|folder| self.expand(folder));
        let others = checkouts.chain(&self.folders.added).chain(&self.watch.worktrees).cloned();
        // A repository of dotfiles does not make a project of the whole home folder.
        let others = others.chain(named).filter(|folder| !self.holds_home(folder));
        let roots = others.chain([self.workspace.clone()]);
        roots.filter(|root| is_within(path, root)).max_by_key(String::len)
    }

    /// The workspace, if it holds the path and is a project's. This reads none of git's files.
    pub fn workspace_holding(&self, path: &str) -> Option<String> {
        let holds = is_within(path, &self.workspace) && !self.holds_home(&self.workspace);
        holds.then(|| self.workspace.clone())
    }

    /// For a path in the same folder of checkouts as the workspace, the checkout that holds it.
    pub fn neighbour(&self, path: &str) -> Option<String> {
        let (own, other) = (glob::parts(&self.workspace), glob::parts(path));
        let shared = own.iter().zip(&other).take_while(|(own, other)| own == other).count();
        let name = other.get(shared).filter(|name| !name.starts_with('.'))?;
        let is_deep = shared > glob::parts(&self.home).len() && is_within(path, &self.home);
        is_deep.then(|| format!("/{}/{name}", other[..shared].join("/")))
    }

    /// Whether the name is one that only a worktree would have. Git refuses a folder that holds
    /// anything, but a call that fails must not claim one.
    pub fn may_be_worktree(&self, folder: &str) -> bool {
        let (own, name) = (place(), folder.rsplit('/').next().unwrap_or_default());
        let is_sibling = own.rsplit_once('/').is_some_and(|(above, own_name)| {
            let starts = [&format!("{own_name}-"), &format!("{own_name}_"), "wt-", "worktree"];
            folder == format!("{above}/{name}")
                && starts.iter().any(|start| name.starts_with(start))
        });
        folder.len() < 300 && (is_sibling || self.is_temporary(folder))
    }

    pub fn is_temporary(&self, path: &str) -> bool {
        let names_it = ["$TMPDIR", "${TMPDIR"].iter().any(|start| path.starts_with(start));
        (names_it && !path.contains(".."))
            || self.folders.is_temporary(path)
            || self.folders.temporary.iter().any(|folder| folder == path)
    }

    /// Whether the absolute path is the project's.
    pub fn holds(&self, path: &str) -> bool {
        self.is_temporary(path) || self.root_of(path).is_some()
    }

    /// Each remote as `host/owner/name`.
    pub fn remotes(&self) -> impl Iterator<Item = String> {
        self.repository.iter().flat_map(|found| found.remotes.values()).map(|url| address(url))
    }

    /// Whether `name` is one of the remotes: a URL, or `owner/name` with or without its host.
    pub fn is_own(&self, name: &str) -> bool {
        let name = address(name);
        let is_plain = !name.contains("..") && !name.contains(['%', '$', '\\', '@']);
        is_plain
            && self.remotes().any(|remote| {
                let path = remote.split_once('/').map_or("", |(_, path)| path);
                is_within(&name, &remote) || name == path
            })
    }
}

/// `github.com/acme/app`, from any way to write a repository's address.
pub fn address(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split('/').next().unwrap_or_default();
    let rest = &rest[authority.rfind('@').map_or(0, |at| at + 1)..];
    let plain = match rest.split_once(':') {
        Some((host, path)) if url.contains("://") && !host.contains('/') => {
            format!("{host}{}", path.trim_start_matches(|c: char| c.is_ascii_digit()))
        }
        Some((host, path)) if !host.contains('/') => format!("{host}/{path}"),
        _ => rest.into(),
    };
    plain.trim_end_matches('/').trim_end_matches(".git").to_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_of_a_remote_has_one_address() {
        for url in [
            "https://github.com/Acme/app.git",
            "git@github.com:acme/app.git",
            "ssh://git@github.com:22/acme/app/",
            "github.com/acme/app",
        ] {
            assert_eq!(super::address(url), "github.com/acme/app", "{url}");
        }
        assert_eq!(super::address("https://github.com@evil.example/a/b"), "evil.example/a/b");
    }
}
