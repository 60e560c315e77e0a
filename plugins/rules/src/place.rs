//! The branch and the cluster on which a command acts. In these lists, `None` is a value that
//! exists but cannot be told from the command.

use hookgate_sdk::Command;
use hookgate_sdk::project::{Kubernetes, Repository};

/// Ways to write the current branch in a refspec.
const CURRENT_BRANCH: [&str; 5] = [
    "HEAD",
    "@",
    "$(git branch --show-current)",
    "$(git rev-parse --abbrev-ref HEAD)",
    "$(git symbolic-ref --short HEAD)",
];

/// The workspace's own.
#[derive(Default)]
pub struct Place {
    pub repository: Option<Repository>,
    pub kubernetes: Kubernetes,
}

impl Place {
    /// The branch that is checked out when the last of `commands` runs, or now if there are none.
    pub fn branches(&self, commands: &[Command]) -> Vec<Option<String>> {
        let repository = commands.last().map_or(self.repository.as_ref(), |own| self.of(own));
        let mut branches = Vec::from_iter(repository.and_then(|it| it.branch.clone()).map(Some));
        let Some((command, earlier)) = commands.split_last() else { return branches };
        if command.has_tag("git") && command.folder.is_none() && repository.is_some() {
            return vec![None];
        }
        for switch in earlier.iter().filter(|other| self.of(other) == repository) {
            let Some((target, is_sure)) = switched_to(switch) else { continue };
            // A switch that fails leaves the old branch, unless that also stops this command.
            if is_sure && switch.required_until >= commands.len() {
                branches.clear();
            }
            branches.push(Some(target.clone()).filter(|name| is_plain(name, switch)));
        }
        branches
    }

    /// The branches on the remote that the last of `commands` changes.
    pub fn pushed_branches(&self, commands: &[Command]) -> Vec<Option<String>> {
        let Some(push) = commands.last().filter(|command| command.is("git push")) else {
            return Vec::new();
        };
        let has = |option: &str| push.arguments.iter().any(|word| word == option);
        if has("--all") || has("--branches") || has("--mirror") {
            return vec![None];
        }
        let refspecs = push.operands.get(1..).unwrap_or_default();
        let current = self.branches(commands);
        if refspecs.is_empty() {
            return match self.of(push) {
                _ if has("--tags") => Vec::new(),
                // Its upstream may have another name.
                Some(it) if current == [it.branch.clone()] => vec![it.push_branch.clone()],
                _ => current,
            };
        }
        let targets = refspecs.iter().flat_map(|refspec| {
            let target = refspec.rsplit(':').next().unwrap_or_default().trim_start_matches('+');
            let target = target.strip_prefix("refs/heads/").unwrap_or(target);
            if CURRENT_BRANCH.contains(&target) {
                current.clone()
            } else {
                vec![Some(target.into()).filter(|_| is_plain(target, push))]
            }
        });
        targets.collect()
    }

    /// One part of where a command acts in Kubernetes: its own, or else the current one.
    pub fn in_cluster(
        &self,
        command: Option<&Command>,
        part: fn(&Kubernetes) -> &Option<String>,
    ) -> Vec<Option<String>> {
        match command.and_then(|command| command.kubernetes.as_ref()) {
            Some(own) => vec![part(own).clone()],
            None => part(&self.kubernetes).iter().cloned().map(Some).collect(),
        }
    }

    fn of<'a>(&'a self, command: &'a Command) -> Option<&'a Repository> {
        let has_own = command.has_tag("git") && command.folder.is_some();
        if has_own { command.repository.as_ref() } else { self.repository.as_ref() }
    }
}

/// The branch that a command checks out, and whether it is sure to be one and not a file.
fn switched_to<'c>(command: &'c Command) -> Option<(&'c String, bool)> {
    if !command.is("git switch") && !command.is("git checkout") {
        return None;
    }
    let mut words = command.arguments.iter();
    if words.any(|word| matches!(&word[..], "-b" | "-B" | "-c" | "-C" | "--create" | "--orphan")) {
        return Some((words.next()?, true));
    }
    match &command.operands[..] {
        _ if command.arguments.iter().any(|word| word == "--") => None,
        [name] => Some((name, command.is("git switch") || !name.contains('.'))),
        _ => None,
    }
}

/// Whether the word names one branch by itself.
fn is_plain(name: &str, command: &Command) -> bool {
    let is_computed = name.contains(['$', '`']) && !command.unknown_words.is_empty();
    !is_computed && !name.contains('*') && !matches!(name, "" | "-")
}
