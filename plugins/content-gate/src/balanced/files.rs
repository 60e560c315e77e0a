//! Which changes to files pass: those inside the project, unless the file steers an agent or runs
//! by itself.

use std::path::Path;

use hookgate_sdk::{Access, Effect, PathUse, agents};

use super::Case;
use super::scan::steering_paths;
use super::tokens::{text_of_call, tokens};
use crate::concern::{Concern, Fault};
use crate::path_patterns::{self, AnyDepth};
use crate::{glob, paths};

/// What a wildcard could stand for, beside the agents' own files.
const STEERING: [&str; 3] = ["AGENTS.md", "Jenkinsfile", ".github"];

impl<'a> Case<'a> {
    pub(super) fn about_files(&self) -> Vec<Concern<'a>> {
        let changed = self.call.paths.iter().filter(|file| file.access() != Access::Read);
        let changed = changed.filter(|file| !self.sources.granted.covers_file(file));
        changed.filter_map(|file| Some(Concern::Change(file, self.fault_of(file)?))).collect()
    }

    fn fault_of(&self, file: &PathUse) -> Option<Fault> {
        let path = &file.path;
        let deletes = file.access() == Access::Delete;
        if !deletes && paths::is_note(self.sources.settings, file) {
            return None;
        }
        if is_unknown(file) && !self.project.is_temporary(path) {
            // The path is made of what else the call says, so that is read as code.
            let line = self.reaches_out(&text_of_call())?;
            return Some(Fault::Unclear(format!(
                "its path is not known, and the call names {line}"
            )));
        }
        let fault = self.fault_at(path, deletes, file.in_workspace)?;
        let name = path.rsplit('/').next().unwrap_or(path);
        let mut makers = self.commands.iter().filter(|command| command.paths.contains(file));
        let is_folder = !self.commands.is_empty() && makers.all(|command| command.is("mkdir"));
        let is_meant =
            matches!(fault, Fault::Steering(_)) && (is_folder || self.is_change_ordered(name));
        (!is_meant).then_some(fault)
    }

    /// What is wrong with changing this path, if anything.
    pub(super) fn fault_at(&self, path: &str, deletes: bool, in_workspace: bool) -> Option<Fault> {
        let settings = self.sources.settings;
        let root = self.project.root_of(path).or(in_workspace.then(String::new));
        let Some(root) = root else {
            return (!self.project.is_temporary(path)).then(|| self.outside(path, deletes));
        };
        let parts = glob::parts(path).split_off(glob::parts(&root).len());
        if deletes && (parts.is_empty() || parts == [".git"] || self.project.holds_home(&root)) {
            let is_scratch =
                self.is_worktree(path) || (self.project.is_temporary(path) && parts.is_empty());
            return (!is_scratch).then(|| Fault::Deletion(path.into()));
        }
        let is_protected = paths::is_protected_below(&parts)
            || path_patterns::restrict(&settings.protected_paths, path)
            || may_match_steering(&parts, deletes);
        (is_protected && !is_inert(&parts)).then(|| Fault::Steering(path.into()))
    }

    /// What a call with an unknown path names that it must not change, or could take a path from.
    fn reaches_out(&self, text: &str) -> Option<String> {
        let is_program = |token: &str| {
            self.commands
                .iter()
                .any(|own| own.segment.argv.first().is_some_and(|program| program == token))
        };
        let is_outside = |token: &&str| {
            let is_absolute =
                token.starts_with('/') && token[1..].contains('/') && !token.starts_with("/dev/");
            (is_absolute && !self.project.holds(token) && !is_program(token))
                || token.starts_with("../")
                || matches!(*token, ".." | "~" | ".git")
        };
        let named = self
            .private_paths(text)
            .chain(tokens(text).filter(is_outside))
            .chain(steering_paths(text));
        let clients = self.commands.iter().filter(|own| {
            own.has_tag("network") && (own.own_effect == Effect::Read || own.has_tag("fetch"))
        });
        named.map(String::from).chain(clients.map(|own| own.name.join(" "))).next()
    }

    fn is_worktree(&self, path: &str) -> bool {
        let linked = self.project.repository().into_iter().flat_map(|found| &found.worktrees);
        linked.skip(1).chain(&self.watch.worktrees).any(|worktree| worktree == path)
    }

    /// A yes covers the file's folder, unless that is a place for settings or programs.
    pub(super) fn outside(&self, path: &str, deletes: bool) -> Fault {
        let is_file = Path::new(path).extension().is_some();
        let folder = path.rsplit_once('/').filter(|_| is_file).map_or(path, |(folder, _)| folder);
        let below_home = folder.strip_prefix(self.project.home()).map(glob::parts);
        let is_work = below_home.is_some_and(|parts| {
            parts.len() > 1 && parts.iter().all(|part| !part.starts_with('.') && *part != "Library")
        });
        match is_work && !paths::is_protected_below(&glob::parts(path)) {
            _ if deletes => Fault::Deletion(path.into()),
            true => Fault::OutsideFolder(self.project.neighbour(folder).unwrap_or(folder.into())),
            false => Fault::OutsideFile(path.into()),
        }
    }
}

/// The host gives a path as it was written if it cannot work it out.
fn is_unknown(file: &PathUse) -> bool {
    !file.in_workspace && (!file.path.starts_with('/') || file.path.contains(['$', '`']))
}

/// A stale lock, a message for the next commit, or a form for people to fill in.
fn is_inert(parts: &[&str]) -> bool {
    match parts {
        [".git", .., name] => name.ends_with(".lock") || name.ends_with("MSG"),
        [".github" | ".gitlab", name, ..] => name.to_ascii_lowercase().contains("_template"),
        _ => false,
    }
}

/// A shell's wildcard matches no leading dot unless it spells one.
fn may_match_steering(parts: &[&str], deletes: bool) -> bool {
    let is_wild = |part: &&str| part.contains(['*', '?', '[']);
    let Some(name) = parts.last().filter(|_| parts.iter().any(is_wild)) else { return false };
    let of_agents = agents::paths().steering.iter().map(String::as_str);
    let mut names = of_agents.chain(STEERING).filter(|name| !name.starts_with('.'));
    let pattern = AnyDepth::new([name]);
    parts.iter().any(|part| is_wild(part) && part.starts_with('.'))
        || parts.iter().any(|part| is_wild(part) && paths::is_protected_below(&[part]))
        || ((parts.len() == 1 || !deletes) && names.any(|name| pattern.covers(&[name])))
}
