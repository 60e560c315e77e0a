//! The possible current folders of a script. A `cd` can fail or be skipped, so there can be
//! several.

use std::path::Path;

use crate::paths::{Folder, Workspace, normalize};

const MAX_FOLDERS: usize = 4;

#[derive(Clone, PartialEq)]
pub(super) struct Folders {
    /// The folders if every step of this `&&` chain has succeeded.
    pub current: Vec<Folder>,
    /// The folders before the chain's `cd`s, which still apply if one has failed.
    left: Vec<Folder>,
}

impl Folders {
    pub fn new(start: Folder) -> Self {
        Folders { current: vec![start], left: Vec::new() }
    }

    /// For a block inside `outer`, which runs only in `outer`'s current folders.
    pub fn within(outer: &Folders) -> Self {
        Folders { current: outer.current.clone(), left: Vec::new() }
    }

    pub fn rejoin(&mut self, outer: Folders) {
        self.left = outer.left;
    }

    pub fn only(&self) -> Option<&Path> {
        match &self.current[..] {
            [Some(folder)] if folder.has_root() => Some(folder),
            _ => None,
        }
    }

    /// `cd`, to a folder that may not be known.
    pub fn change(&mut self, path: Option<&str>, workspace: &Workspace) {
        let mut next = Vec::new();
        for folder in &self.current {
            let target = path.and_then(|path| workspace.enter(folder, path));
            // After a symlink, `..` undoes the last step for `cd`, but leads to the real parent for
            // `cd -P` and `git -C`.
            let logical = target.as_deref().map(normalize).filter(|to| to.as_os_str().len() < 4096);
            let real = |path: &Folder| workspace.resolve(path.as_deref()?);
            if path.is_some_and(|path| path.contains("..")) && real(&target) != real(&logical) {
                next.push(real(&target));
            }
            next.push(logical);
        }
        self.left.append(&mut self.current);
        self.current = bounded(next);
    }

    /// Makes the earlier folders possible again, where the last `cd` need not have succeeded.
    pub fn keep_earlier(&mut self) {
        self.current.append(&mut self.left);
        self.current = bounded(std::mem::take(&mut self.current));
    }
}

fn bounded(folders: Vec<Folder>) -> Vec<Folder> {
    let mut kept = Vec::new();
    for folder in folders {
        let folder = folder.filter(|_| kept.len() < MAX_FOLDERS);
        if !kept.contains(&folder) {
            kept.push(folder);
        }
    }
    kept
}
