//! A git repository's branch and remotes, read from its files. Nothing is run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use configparser::ini::Ini;
use serde::Serialize;

use crate::paths::normalize;

/// One checkout of a repository.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Repository {
    /// The top folder of this checkout.
    pub root: PathBuf,
    /// The repository's first checkout, then each linked worktree.
    pub worktrees: Vec<PathBuf>,
    /// None on a detached head.
    pub branch: Option<String>,
    /// The branch that `HEAD` of `origin`, or else of another remote, points to.
    pub default_branch: Option<String>,
    /// The branch on the remote that a bare `git push` would change.
    pub push_branch: Option<String>,
    /// By name, the URL to which each one pushes, without a password.
    pub remotes: BTreeMap<String, String>,
}

impl Repository {
    /// The checkout that holds `folder`.
    pub fn find(folder: &Path) -> Option<Repository> {
        let (root, own) = locate(folder)?;
        let common = common_folder(&own);
        let mut config = Ini::new_cs();
        config.set_inline_comment_symbols(Some(&[]));
        let sections = config.load(common.join("config")).unwrap_or_default();
        let remotes: BTreeMap<String, String> = (sections.keys())
            .filter_map(|section| {
                let name = section.strip_prefix("remote \"")?.strip_suffix('"')?;
                let url = config.get(section, "pushurl").or_else(|| config.get(section, "url"))?;
                Some((name.into(), without_password(url.trim_matches('"'))))
            })
            .collect();
        let branch = target(&own.join("HEAD"), "refs/heads/");
        let follows_upstream = config.get("push", "default").is_some_and(|way| way == "upstream");
        let upstream = branch.as_ref().filter(|_| follows_upstream).and_then(|branch| {
            let merged = config.get(&format!("branch \"{branch}\""), "merge")?;
            merged.strip_prefix("refs/heads/").map(String::from)
        });
        let names = ["origin"].into_iter().chain(remotes.keys().map(String::as_str));
        let default_branch = names.into_iter().find_map(|name| {
            let folder = format!("refs/remotes/{name}/");
            target(&common.join(&folder).join("HEAD"), &folder)
        });
        Some(Repository {
            root: root.into(),
            worktrees: worktrees(root, &common),
            push_branch: upstream.or(branch.clone()),
            branch,
            default_branch,
            remotes,
        })
    }
}

/// The top folder of the checkout that holds `path`, and its git folder.
pub(crate) fn locate(path: &Path) -> Option<(&Path, PathBuf)> {
    let mut folders = path.ancestors().filter(|folder| folder.has_root());
    folders.find_map(|root| Some((root, git_folder(root)?)))
}

/// `.git`, or in a worktree or a submodule the folder that it names.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let entry = root.join(".git");
    let linked =
        line(&entry).and_then(|to| Some(normalize(&root.join(to.strip_prefix("gitdir: ")?))));
    Some(linked.unwrap_or(entry)).filter(|folder| folder.join("HEAD").is_file())
}

/// The folder that a repository's worktrees share.
pub(crate) fn common_folder(own: &Path) -> PathBuf {
    line(&own.join("commondir")).map_or(own.into(), |to| normalize(&own.join(to)))
}

fn worktrees(root: &Path, common: &Path) -> Vec<PathBuf> {
    // A submodule's or a bare repository's folder is not inside a checkout.
    let first = common.parent().filter(|_| common.ends_with(".git")).unwrap_or(root);
    let entries = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
    let linked = entries.filter_map(|entry| {
        let link = normalize(&entry.path().join(line(&entry.path().join("gitdir"))?));
        Some(link.parent()?.to_owned())
    });
    let mut linked: Vec<_> = linked.collect();
    linked.sort();
    [vec![first.to_owned()], linked].concat()
}

/// The name that a symbolic ref points to, below `prefix`.
fn target(file: &Path, prefix: &str) -> Option<String> {
    Some(line(file)?.strip_prefix("ref: ")?.strip_prefix(prefix)?.into())
}

fn line(file: &Path) -> Option<String> {
    // A pipe in a file's place would block.
    let text = file.is_file().then(|| fs::read_to_string(file))?.ok()?;
    Some(text.trim_end().into())
}

fn without_password(address: &str) -> String {
    match url::Url::parse(address) {
        Ok(mut url) if url.scheme().starts_with("http") => {
            let _ = (url.set_username(""), url.set_password(None));
            url.into()
        }
        _ => address.into(),
    }
}
