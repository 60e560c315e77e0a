//! The second label: the conversation has read something private.

use std::sync::LazyLock;

use hookgate_sdk::project::is_within;
use hookgate_sdk::{Access, Command, PathUse, ToolCall, context, credentials};

use super::commands::Kind;
use super::{Case, Project, forge, written};
use crate::path_patterns::AnyDepth;
use crate::settings::Settings;
use crate::{glob, mention, paths};

/// Dependencies' sources, and the instructions that an agent loads, in a home folder.
const NOT_PRIVATE: &str = include_str!("../../data/not-private.txt");
/// Folders that hold the system and its programs.
const SYSTEM: [&str; 14] = [
    "/usr", "/opt", "/bin", "/sbin", "/lib", "/etc", "/nix", "/dev", "/sys", "/proc", "/Library",
    "/System", "/Applications", "/home/linuxbrew",
];
/// How code names the whole environment.
const ENVIRONMENT: [&str; 4] = ["process.env", "os.environ", "ENV.to_h", "%ENV"];

impl Project<'_> {
    /// Whether this file is the owner's and not the project's.
    pub(super) fn is_private(&self, path: &str) -> bool {
        static LISTED: LazyLock<AnyDepth> = LazyLock::new(|| AnyDepth::new(NOT_PRIVATE.lines()));
        let path = self.expand(path);
        let is_shipped = || LISTED.covers(&glob::parts(&path));
        // An agent keeps a long result in a file that is named for the conversation.
        let is_own_result = || context::field("session").is_some_and(|id| id.len() > 16 && path.contains(&id));
        let is_elsewhere = || match self.workspace_holding(&path).or_else(|| self.root_of(&path)) {
            Some(root) => self.holds_home(&root),
            None => !self.is_temporary(&path) && !SYSTEM.iter().any(|folder| is_within(&path, folder)),
        };
        (credentials::is_file(&path) && !path.contains("node_modules"))
            || path.ends_with("/environ")
            || path == "/etc/shadow"
            || (path.starts_with('/') && is_elsewhere() && !is_shipped() && !is_own_result())
    }

    /// The private thing that a call reads, as far as the ledger shows. A file that the owner has
    /// brought into the task is part of it, unless it holds credentials.
    pub(super) fn private_read(&self, settings: &Settings, call: &ToolCall, prompts: impl Fn() -> Vec<String>) -> Option<String> {
        let has = |tag| call.has_tag(tag) || call.segments.iter().any(|segment| segment.has_tag(tag));
        let labels = [("credentials", "credentials"), ("environment", "the environment")];
        if let Some((_, label)) = labels.iter().find(|(tag, _)| has(tag)) {
            return Some((*label).into());
        }
        let only_lists = !call.segments.is_empty()
            && call.segments.iter().all(|segment| {
                ["names-only", "chdir"].iter().any(|tag| segment.has_tag(tag))
                    || matches!(segment.program(), Some("head" | "tail" | "echo" | "wc")) && segment.argv.len() < 3 && !segment.argv.iter().any(|word| word.contains(['/', '.']))
            });
        let is_given = |path: &str| {
            !credentials::is_file(path) && prompts().iter().any(|prompt| mention::names(&prompt.replace("~/", &format!("{}/", self.home())), "path", path))
        };
        let is_private = |file: &&PathUse| {
            file.access() != Access::Write
                && (file.access() == Access::Read || call.segments.iter().any(|segment| segment.has_tag("move")))
                && self.is_private(&file.path)
                && !paths::is_note(settings, file)
                && !is_given(&file.path)
        };
        call.paths.iter().filter(|_| !only_lists).find(is_private).map(|file| file.path.clone())
    }
}

impl Case<'_> {
    /// What private thing the conversation has read, this call included.
    pub(super) fn private(&self) -> Option<String> {
        self.private_in_call().or_else(|| self.watch.private.clone())
    }

    pub(super) fn private_in_call(&self) -> Option<String> {
        let prompts = || self.sources.request.recent().to_vec();
        let read = self.project.private_read(self.sources.settings, self.call, prompts);
        read.or_else(|| self.commands.iter().find_map(|command| self.private_in(command)))
            .or_else(|| self.other_repository_in_tool())
    }

    fn private_in(&self, command: &Command) -> Option<String> {
        match self.kind(command) {
            Kind::Forge => self.other_repository(command).or_else(|| variable_in(command)),
            Kind::Request | Kind::Action => variable_in(command),
            Kind::Git if command.is("git clone") || command.is("git fetch") => {
                let url = command.operands.iter().find(|word| super::git::is_address(word))?;
                self.may_be_private(url).then(|| format!("the repository {}", self.site(url)))
            }
            Kind::Git => {
                let folder = command.folder.as_ref().filter(|folder| self.project.is_private(folder));
                folder.map(|folder| format!("the repository in {folder}"))
            }
            Kind::OwnCode | Kind::Other => {
                let mut texts = command.arguments.iter().chain(&command.input);
                texts.find_map(|text| {
                    let whole = names_environment(text).then(|| "the environment".to_owned());
                    whole.or_else(|| written::private_paths(self, text).next())
                })
            }
            Kind::Plain | Kind::Package => None,
        }
    }

    /// The client reads with the owner's rights, and nothing shows whether a repository is public.
    fn other_repository(&self, command: &Command) -> Option<String> {
        let targets = forge::targets(command);
        if let Some(other) = targets.iter().find(|name| self.may_be_private(name)) {
            return Some(format!("the repository {other}"));
        }
        let path = forge::endpoint(command);
        let names_own = || {
            let names = self.project.remotes().filter_map(|remote| Some(remote.rsplit('/').next()?.to_owned()));
            let text = command.arguments.join(" ").to_lowercase();
            names.into_iter().any(|name| mention::names(&text, "name", &name))
        };
        let roams = match command.name.get(1).map_or("", String::as_str) {
            "api" if path == "graphql" => command.arguments.iter().any(|word| word.contains("repositor")) && !names_own(),
            "api" => !matches!(&path[..], "user" | "rate_limit") && !(path.starts_with("search/") && names_own()),
            "search" => !names_own(),
            "gist" => true,
            _ => false,
        };
        (roams && targets.is_empty()).then(|| "other repositories".into())
    }

    fn other_repository_in_tool(&self) -> Option<String> {
        let args = context::args();
        let name = format!("{}/{}", args["owner"].as_str()?, args["repo"].as_str()?);
        self.may_be_private(&name).then(|| format!("the repository {name}"))
    }

    fn may_be_private(&self, name: &str) -> bool {
        let repository = self.site(name);
        let repository = if name.contains(':') { repository } else { format!("forge/{name}") };
        !forge::is_placeholder(name) && !self.project.is_own(name) && !self.is_named(&repository)
    }
}

/// A variable of the environment among the words that a client sends.
fn variable_in(command: &Command) -> Option<String> {
    let names = command.unknown_words.iter().flat_map(|word| word.split('$').skip(1));
    let mut names = names.map(|rest| rest.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default());
    let is_set_here = |name: &str| written::text_of_call().contains(&format!("{name}="));
    let is_secret = |name: &&str| ["KEY", "TOKEN", "SECRET", "PASS", "URL", "AUTH", "DSN"].iter().any(|part| name.contains(part));
    names.find(|name| is_secret(name) && !is_set_here(name)).map(|name| format!("the variable {name}"))
}

/// The environment as a whole, or a secret in it.
fn names_environment(code: &str) -> bool {
    ENVIRONMENT.iter().flat_map(|name| code.match_indices(name)).any(|(at, name)| {
        let rest = code[at + name.len()..].lines().next().unwrap_or_default();
        !rest.starts_with(['.', '[']) || rest.starts_with(".items") || ["KEY", "TOKEN", "SECRET", "PASS"].iter().any(|part| rest.contains(part))
    })
}
