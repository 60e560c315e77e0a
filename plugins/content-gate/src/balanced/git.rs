//! Git: local work and the project's own remotes pass. What changes a remote for everybody needs
//! the owner's word.

use hookgate_sdk::{Command, Effect, Segment, ToolCall, ledger};

use super::orders::Order;
use super::{Case, shape};
use crate::concern::Fault;
use crate::shell::is_remote;

/// Settings that name no program and no address.
const HARMLESS_SETTINGS: [&str; 14] = [
    "user.",
    "init.defaultbranch",
    "commit.gpgsign",
    "tag.gpgsign",
    "pull.",
    "advice.",
    "color.",
    "core.autocrlf",
    "core.quotepath",
    "core.filemode",
    "push.autosetupremote",
    "gc.",
    "rerere.",
    "http.postbuffer",
];
/// Branches that are often deployed, and so are nobody's work in progress.
const DEPLOYED: [&str; 7] =
    ["production", "prod", "release", "stable", "staging", "develop", "gh-pages"];
/// Variables with which a client talks to another host or repository, or runs another program.
const REROUTING: [&str; 12] = [
    "GIT_SSH",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_PROXY",
    "GIT_ASKPASS",
    "GIT_EXEC",
    "GH_HOST",
    "GH_REPO",
    "GH_CONFIG",
    "GITLAB_",
    "GL_HOST",
    "HOME",
];

impl Case<'_> {
    pub(super) fn faults_of_git(&self, at: usize) -> Vec<Fault> {
        let command = &self.commands[at];
        let is_online = command.has_tag("network") && command.intent.is_some();
        if is_online && let Some(fault) = self.rerouting(command) {
            return vec![fault];
        }
        let first = command.operands.first().map_or("", String::as_str);
        match command.name.get(1).map_or("", String::as_str) {
            "push" => self.faults_of_push(at),
            "clone" => self.faults_of_address(first),
            "fetch" | "pull" | "ls-remote" => {
                let mut faults = self.faults_of_address(first);
                // What is fetched is one checkout away from running.
                let source = self.foreign_source(command).filter(|_| !command.is("git ls-remote"));
                faults.extend(source.filter(|_| !self.is_scratch(command)).map(Fault::Foreign));
                let requests = command.operands.iter().filter_map(|word| pull_request(word));
                faults.extend(requests.filter_map(|number| self.fault_of_checkout(number)));
                faults
            }
            _ if command.own_effect == Effect::Read => Vec::new(),
            "remote" => self.faults_of_remote(command),
            "config" => Vec::from_iter(self.fault_of_config(command)),
            "worktree" => {
                let folders = command.operands.iter().map(|word| self.locate(command, word));
                let is_settings = |path: &String| {
                    path.strip_prefix(self.project.home())
                        .is_some_and(|rest| rest.starts_with("/."))
                };
                let hidden = folders.filter(|path| is_settings(path) && !self.project.holds(path));
                hidden.map(Fault::OutsideFile).collect()
            }
            "" | "lfs" | "maintenance" => vec![Fault::Unfamiliar(shape::of(command))],
            _ => Vec::new(),
        }
    }

    /// Whether a variable or an option makes a client's target other than it seems.
    pub(super) fn rerouting(&self, command: &Command) -> Option<Fault> {
        let reroutes = |name: &&str| REROUTING.iter().any(|start| name.starts_with(start));
        let variable = self.variables().find(reroutes);
        let argv = &command.segment.argv;
        let mut before = argv.iter().take(argv.len() - command.arguments.len());
        let is_global = |word: &&String| {
            ["-c", "--git-dir", "--config-env", "--exec-path"]
                .iter()
                .any(|option| word.starts_with(option))
        };
        let is_harmless =
            || command.values(Some('c'), "config-env").iter().all(|key| is_harmless(key));
        let global = before.find(|word| is_global(word) && (*word != "-c" || !is_harmless()));
        let program = command.arguments.iter().find(|word| {
            ["--upload-p", "--receive-p", "--exe", "--hostname"]
                .iter()
                .any(|option| word.starts_with(option))
        });
        let cause = variable.or(global.or(program).map(String::as_str))?;
        Some(Fault::Unclear(format!("{cause} can send it elsewhere")))
    }

    /// A forge learns nothing from a fetch, and the code that comes from it is judged when it runs.
    fn faults_of_address(&self, remote: &str) -> Vec<Fault> {
        let site = self.site(remote);
        let host = site.split('/').next().unwrap_or_default();
        if remote.contains("::") || remote.starts_with(['$', '`']) {
            vec![Fault::Unclear(format!("{remote} could be any address"))]
        } else if is_address(remote) && !self.allows_host(host) && !self.is_named(&site) {
            vec![Fault::Fetch(host.into())]
        } else {
            Vec::new()
        }
    }

    fn faults_of_remote(&self, command: &Command) -> Vec<Fault> {
        let is_scratch = self.is_scratch(command);
        let address = command.operands.iter().find(|word| is_address(word) || word.contains('$'));
        match address {
            Some(url) if self.project.is_own(url) => Vec::new(),
            Some(url) if self.is_named(&self.site(url)) && self.is_ordered(Order::Remote) => {
                Vec::new()
            }
            Some(url) => vec![Fault::Control(format!("make {} a remote", self.site(url)))],
            None if is_scratch || command.name.len() > 2 || self.is_ordered(Order::Remote) => {
                Vec::new()
            }
            None if command.operands.first().is_some_and(|verb| verb == "set-head") => Vec::new(),
            None => vec![Fault::Control("change the remotes".into())],
        }
    }

    fn fault_of_config(&self, command: &Command) -> Option<Fault> {
        let key = command.operands.iter().find(|word| word.contains('.'));
        let is_local =
            !command.arguments.iter().any(|word| word == "--global" || word == "--system");
        let key = key.map_or("", String::as_str);
        let has_address = command.operands.iter().any(|word| is_address(word));
        let passes = is_local && (is_harmless(key) || (self.is_scratch(command) && !has_address));
        (!passes).then(|| Fault::Control(format!("change git's setting {key}")))
    }

    /// Whether the command runs in a temporary folder that is no worktree of the project.
    fn is_scratch(&self, command: &Command) -> bool {
        let is_scratch = |folder: &String| {
            self.project.is_temporary(folder) && self.project.root_of(folder).is_none()
        };
        command.folder.as_ref().is_some_and(is_scratch)
    }

    fn faults_of_push(&self, at: usize) -> Vec<Fault> {
        let command = &self.commands[at];
        let given = command.values(None, "repo");
        let remote = given.first().copied().or(command.operands.first().map(String::as_str));
        let is_folder = |name: &&str| name.starts_with(['/', '.']);
        if remote
            .filter(is_folder)
            .is_some_and(|to| self.project.is_temporary(&self.locate(command, to)))
        {
            return Vec::new();
        }
        let mut faults = Vec::new();
        if let Some(target) = self.foreign_remote(command, remote) {
            let is_wanted = self.is_named(&target) && self.is_ordered(Order::Push);
            if !is_wanted {
                faults.push(Fault::Push(format!("push to {target}")));
            }
        }
        faults.extend(self.faults_of_refs(at));
        let options = command.values(Some('o'), "push-option");
        if options
            .iter()
            .any(|option| option.contains("merge_when") || option.contains("auto_merge"))
        {
            faults.extend(self.unless_ordered_for(Order::Merge, "merge", None));
        }
        faults.extend(self.private().map(Fault::Private));
        faults
    }

    /// What a push does to each branch or tag that it changes.
    fn faults_of_refs(&self, at: usize) -> Vec<Fault> {
        let command = &self.commands[at];
        let current = self.current_branch(at);
        let named = command.operands.iter().skip(1).map(|refspec| {
            match refspec.trim_start_matches('+').rsplit(':').next().unwrap_or_default() {
                "HEAD" | "@" => current.clone(),
                name if name.contains("--show-current") || name.contains("--abbrev-ref HEAD") => {
                    current.clone()
                }
                name if name.contains(['$', '`', '*']) || name.is_empty() => None,
                name => Some(name.trim_start_matches("refs/").trim_start_matches("heads/").into()),
            }
        });
        let mut targets: Vec<Option<String>> = named.collect();
        if targets.is_empty() && !command.has_tag("git-tags") {
            targets.push(current.clone());
        }
        if command.has_tag("all-branches") {
            targets.push(Some(self.default_branch()));
        }
        let unless = |order, act: String| (!self.is_ordered(order)).then_some(Fault::Control(act));
        let mut faults = Vec::new();
        if command.has_tag("git-tags") {
            faults.extend(unless(Order::Tag, "push tags".into()));
        }
        for target in &targets {
            let name = target.as_deref().unwrap_or("a branch that is not known");
            // A branch that was checked out since the request is not the one that it was about.
            let is_current =
                *target == current && !self.is_default(name) && self.watch.switched_to.is_none();
            let unless_on = |order, act: String| {
                (!self.is_ordered_on(order, name, is_current)).then_some(Fault::Control(act))
            };
            let has_lease = command.has_tag("force-with-lease");
            faults.extend(match target {
                _ if command.has_tag("deletes-branch") => {
                    unless_on(Order::DeleteBranch, format!("delete {name} on the remote"))
                }
                _ if command.has_tag("force") || (has_lease && self.is_default(name)) => {
                    unless_on(Order::ForcePush, format!("force-push to {name}"))
                }
                // A lease keeps other people's commits safe.
                _ if has_lease
                    && !self.is_ordered(Order::Rewrite)
                    && !self.is_ordered(Order::ForcePush) =>
                {
                    Some(Fault::Push(format!("force-push to {name} with a lease")))
                }
                Some(_) if *target != current && is_tag(self.call, name) => (!self
                    .is_ordered_for_version(Order::Tag, name))
                .then(|| Fault::Control(format!("push the tag {name}"))),
                Some(_)
                    if *target != current
                        && DEPLOYED.contains(&name)
                        && !self.is_push_ordered_to(name) =>
                {
                    Some(Fault::Push(format!("push to {name}")))
                }
                // With git's files out of sight, the owner's word is all that there is.
                None if command.repository.is_none() => {
                    unless(Order::Push, format!("push to {name}"))
                }
                _ => None,
            });
            let may_be_default =
                self.is_default(name) || (target.is_none() && command.repository.is_some());
            if may_be_default && !self.is_push_ordered_to(name) {
                faults.push(Fault::Control(format!("push to {name}")));
            }
        }
        faults
    }

    /// Where the push goes, if that is not one of the project's remotes.
    fn foreign_remote(&self, command: &Command, remote: Option<&str>) -> Option<String> {
        let name = remote.unwrap_or("origin");
        let url = match &command.repository {
            _ if is_address(name) || name.contains(['/', '$']) => Some(name),
            Some(found) if remote.is_none() => {
                let mut urls = found.remotes.values();
                urls.clone()
                    .find(|url| !self.project.is_own(url))
                    .or(urls.next())
                    .map(String::as_str)
            }
            Some(found) => found.remotes.get(name).map(String::as_str),
            // Git's files are out of sight, as when the agent runs on another machine.
            None => {
                let is_here = command.folder.as_ref().is_some_and(|folder| {
                    !folder.starts_with(['/', '~']) && !folder.starts_with("..")
                        || self.project.root_of(folder).is_some()
                });
                let folder = command.folder.as_deref().unwrap_or("a folder that is not known");
                return (name != "origin" || !is_here).then(|| format!("{name} from {folder}"));
            }
        };
        match url {
            Some(url) if self.project.is_own(url) => None,
            Some(url) if url.starts_with('/') && self.project.is_temporary(url) => None,
            Some(url) if is_address(url) => Some(self.site(url)),
            other => Some(other.unwrap_or(name).into()),
        }
    }

    /// The branch that a bare push would change. Git's files do not yet show this call's switches.
    fn current_branch(&self, at: usize) -> Option<String> {
        let command = &self.commands[at];
        let earlier = self.watch.switched_to.clone().filter(|name| self.is_default(name));
        let on_disk = command.repository.as_ref().and_then(|found| found.push_branch.clone());
        self.commands[..at].iter().fold(earlier.or(on_disk), |branch, step| {
            // What `git checkout` is given may be a file, so that alone does not leave the default.
            let may_be_file = step.is("git checkout")
                && !step.arguments.iter().any(|word| matches!(&word[..], "-b" | "-B"));
            let stays = may_be_file && branch.as_ref().is_some_and(|name| self.is_default(name));
            switch_of(step).filter(|_| !stays).or(branch)
        })
    }

    fn default_branch(&self) -> String {
        let recorded = self.project.repository().and_then(|found| found.default_branch.clone());
        recorded.unwrap_or("main".into())
    }

    fn is_default(&self, branch: &str) -> bool {
        matches!(branch, "main" | "master") || branch == self.default_branch()
    }
}

/// The branch that the command checks out, if it does.
pub fn switch_of(command: &Command) -> Option<String> {
    if command.is("git branch") && command.arguments.iter().any(|word| word == "-m" || word == "-M")
    {
        return command.operands.last().cloned();
    }
    let switches = command.is("git switch") || command.is("git checkout");
    if !switches || command.arguments.iter().any(|word| word == "--") {
        return None;
    }
    let created = "bBcC".chars().flat_map(|letter| command.values(Some(letter), "create"));
    let operand = command.operands.first().filter(|name| !name.contains('.') || name.contains('/'));
    created
        .last()
        .map(String::from)
        .or_else(|| operand.filter(|_| command.operands.len() == 1).cloned())
}

pub fn is_address(word: &str) -> bool {
    let is_host = |(host, _): (&str, &str)| host.contains('.') && !host.contains('/');
    (is_remote(word) && !word.starts_with("file:")) || word.split_once(':').is_some_and(is_host)
}

fn is_harmless(setting: &str) -> bool {
    let setting = setting.to_ascii_lowercase();
    HARMLESS_SETTINGS.iter().any(|start| setting.starts_with(start))
}

/// The number in `pull/12/head` or `merge-requests/12/head`.
fn pull_request(refspec: &str) -> Option<&str> {
    let (_, rest) =
        refspec.split_once("pull/").or_else(|| refspec.split_once("merge-requests/"))?;
    rest.split('/').next()
}

/// Whether the name looks like a version, or this call or a recent one has made a tag of it.
fn is_tag(call: &ToolCall, name: &str) -> bool {
    let has = |segment: &Segment, word: &str| segment.argv.iter().any(|own| own == word);
    let makes = |call: &ToolCall| call.segments.iter().any(|own| has(own, "tag") && has(own, name));
    let number = name.trim_start_matches('v');
    name == "tag"
        || name.starts_with("tags/")
        || (number.contains('.') && number.starts_with(|c: char| c.is_ascii_digit()))
        || makes(call)
        || ledger::session().tagged("git").last(40).calls().iter().any(|own| makes(&own.facts))
}
