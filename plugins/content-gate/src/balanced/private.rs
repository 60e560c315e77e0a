//! The second label: the conversation has read something private.

use std::sync::LazyLock;

use hookgate_sdk::project::is_within;
use hookgate_sdk::{Access, Command, PathUse, Segment, ToolCall, context, credentials};
use serde::{Deserialize, Serialize};

use super::commands::Kind;
use super::programs::is_local_request;
use super::scan::names_environment;
use super::tokens::text_of_call;
use super::{Case, Project, forge};
use crate::path_patterns::AnyDepth;
use crate::question::shorten;
use crate::settings::Settings;
use crate::{glob, inputs, mention, paths};

/// Dependencies' sources, and the instructions that an agent loads, in a home folder.
const NOT_PRIVATE: &str = include_str!("../../data/not-private.txt");
/// Where people keep their files, beside their own home folder.
const DATA_FOLDERS: [&str; 9] =
    ["/home", "/Users", "/root", "/mnt", "/media", "/Volumes", "/srv", "/data", "/run/secrets"];
/// These print what the owner has typed or copied.
const OWNERS_TEXT: [&str; 2] = ["history", "pbpaste"];
/// Parts of the names of variables that hold a secret.
const SECRET_NAMES: [&str; 7] = ["KEY", "TOKEN", "SECRET", "PASS", "URL", "AUTH", "DSN"];

/// One private thing that a conversation has read.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Private {
    pub what: String,
    /// Credentials or the environment, for which no yes counts twice.
    pub is_secret: bool,
}

impl Private {
    pub fn secret(what: &str) -> Self {
        Private { what: shorten(what, 120), is_secret: true }
    }

    pub fn other(what: &str) -> Self {
        Private { is_secret: false, ..Private::secret(what) }
    }
}

impl Project<'_> {
    /// Whether this file is the owner's and not the project's.
    pub(super) fn is_private(&self, path: &str) -> bool {
        static LISTED: LazyLock<AnyDepth> = LazyLock::new(|| AnyDepth::new(NOT_PRIVATE.lines()));
        let path = self.expand(path);
        let is_owners = || {
            (self.home().len() > 1 && is_within(&path, self.home()))
                || DATA_FOLDERS.iter().any(|folder| is_within(&path, folder))
        };
        let is_elsewhere = || match self.workspace_holding(&path).or_else(|| self.root_of(&path)) {
            Some(root) => self.holds_home(&root),
            None => is_owners() && !self.is_temporary(&path),
        };
        let is_listed = || {
            let parts = glob::parts(&path);
            let certain = parts.iter().take_while(|part| !part.contains(['*', '?', '[']));
            LISTED.covers(&parts[..certain.count()])
        };
        holds_secrets(&path) || (path.starts_with('/') && is_elsewhere() && !is_listed())
    }

    /// The label for reading a private file. A checkout beside the project is one thing.
    fn label(&self, path: &str) -> Private {
        let path = self.expand(path);
        if holds_secrets(&path) {
            return Private::secret(&path);
        }
        Private::other(&self.neighbour(&path).unwrap_or(path))
    }

    /// The private things that a call reads, as far as the ledger shows. A file that the owner has
    /// brought into the task is part of it, unless it holds credentials.
    pub(super) fn private_reads(
        &self,
        settings: &Settings,
        call: &ToolCall,
        prompts: impl Fn() -> Vec<String>,
    ) -> Vec<Private> {
        let is_given = |path: &str| {
            let home = format!("{}/", self.home());
            let names =
                |prompt: &String| mention::names(&prompt.replace("~/", &home), "path", path);
            !holds_secrets(path) && prompts().iter().any(names)
        };
        let moves = call.segments.iter().any(|segment| segment.has_tag("move"));
        let is_private = |file: &&PathUse| {
            (file.access() == Access::Read || (moves && file.access() == Access::Delete))
                && self.is_private(&file.path)
                && (call.has_tag("git") || !inputs::is_only_listed(call, &file.path))
                && !is_only_loaded(call, &file.path)
                && !paths::is_note(settings, file)
                && !is_given(&file.path)
        };
        let files = call.paths.iter().filter(is_private).map(|file| self.label(&file.path));
        let printed = [("credentials", "credentials"), ("environment", "the environment")];
        let printed = printed.into_iter().filter(|(tag, _)| call.has_tag(tag));
        printed.map(|(_, what)| Private::secret(what)).chain(files).collect()
    }
}

fn holds_secrets(path: &str) -> bool {
    (credentials::is_file(path) && !path.contains("node_modules"))
        || path.ends_with("/environ")
        || path == "/etc/shadow"
}

impl Case<'_> {
    /// What the conversation has read that is private, this call included.
    pub(super) fn private(&self) -> impl Iterator<Item = Private> {
        let earlier = self.watch.private.iter().filter(|own| !self.private_in_call().contains(own));
        self.private_in_call().iter().chain(earlier).cloned()
    }

    pub(super) fn private_in_call(&self) -> &[Private] {
        self.private.get_or_init(|| {
            let prompts = || self.sources.request.recent().to_vec();
            let mut all = self.project.private_reads(self.sources.settings, self.call, prompts);
            all.extend(self.commands.iter().filter_map(|command| self.private_in(command)));
            all.extend(self.other_repository_in_tool().as_deref().map(Private::other));
            all.dedup();
            all
        })
    }

    fn private_in(&self, command: &Command) -> Option<Private> {
        let repository = |name: String| Private::other(&format!("the repository {name}"));
        match self.kind(command) {
            Kind::Forge if forge::only_reads(command) => {
                self.other_repository(command).as_deref().map(Private::other)
            }
            Kind::Request if is_local_request(command) => None,
            Kind::Forge | Kind::Request | Kind::Action => variable_in(command),
            Kind::Git if command.is("git clone") || command.is("git fetch") => {
                let url = command.operands.iter().find(|word| super::git::is_address(word))?;
                self.may_be_private(url).then(|| repository(self.site(url)))
            }
            Kind::Git
                if command.is("git commit")
                    && let Some(variable) = variable_in(command) =>
            {
                Some(variable)
            }
            Kind::Git
                if command.is("git grep")
                    && let Some(file) =
                        command.operands.iter().skip(1).find(|word| holds_secrets(word)) =>
            {
                Some(Private::secret(file))
            }
            Kind::Git => {
                let folder =
                    command.folder.as_ref().filter(|folder| self.project.is_private(folder));
                folder.map(|folder| self.project.label(folder))
            }
            Kind::OwnCode | Kind::Other => {
                command.arguments.iter().chain(&command.input).find_map(|text| {
                    let whole = reads_environment(text).then(|| Private::secret("the environment"));
                    let path =
                        || self.private_paths(text).find(|path| !is_only_loaded(self.call, path));
                    whole.or_else(|| Some(self.project.label(path()?)))
                })
            }
            Kind::Plain if OWNERS_TEXT.iter().any(|name| command.is(name)) => {
                Some(Private::other(&format!("the output of {}", command.name.join(" "))))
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
            let names = self
                .project
                .remotes()
                .filter_map(|remote| Some(remote.rsplit('/').next()?.to_owned()));
            let text = command.arguments.join(" ").to_lowercase();
            names.into_iter().any(|name| mention::names(&text, "name", &name))
        };
        let roams = match command.name.get(1).map_or("", String::as_str) {
            "api" if path == "graphql" => {
                command.arguments.iter().any(|word| word.contains("repositor")) && !names_own()
            }
            "api" if path.starts_with("search/") => !names_own(),
            "api" => !matches!(&path[..], "user" | "rate_limit"),
            "search" => !names_own(),
            "gist" | "variable" => true,
            "repo" => command.name.last().is_some_and(|verb| verb == "list"),
            _ => false,
        };
        (roams && targets.is_empty()).then(|| "other repositories".into())
    }

    fn other_repository_in_tool(&self) -> Option<String> {
        let args = self.call.has_tag("network").then(context::args)?;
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
fn variable_in(command: &Command) -> Option<Private> {
    let after_signs = command.unknown_words.iter().flat_map(|word| word.split('$').skip(1));
    let ends = |c: char| !c.is_alphanumeric() && c != '_';
    let mut names = after_signs.filter_map(|rest| rest.trim_start_matches('{').split(ends).next());
    let is_secret = |name: &&str| SECRET_NAMES.iter().any(|part| name.contains(part));
    let name =
        names.find(|name| is_secret(name) && !text_of_call().contains(&format!("{name}=")))?;
    Some(Private::secret(&format!("the variable {name}")))
}

/// Whether inline code names the whole environment, or a secret in it.
fn reads_environment(code: &str) -> bool {
    let names_secret = |line: &str| {
        ["process.env", "environ", "getenv"].iter().any(|name| line.contains(name))
            && SECRET_NAMES[..4].iter().any(|part| line.contains(part))
    };
    names_environment(code) || code.lines().any(names_secret)
}

/// Whether the file only goes into the variables of the call's programs, and is not shown.
fn is_only_loaded(call: &ToolCall, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut naming = call
        .segments
        .iter()
        .filter(|own| own.argv.iter().any(|word| word.ends_with(name)))
        .peekable();
    let loads = |own: &Segment| {
        matches!(own.program(), Some("source" | "."))
            || own.argv.iter().any(|word| word.starts_with("--env-file"))
    };
    name.starts_with(".env") && naming.peek().is_some() && naming.all(loads)
}
