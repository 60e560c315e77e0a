//! A shell call's commands, as their programs will read them.

use serde::Deserialize;

use crate::project::{Kubernetes, Repository};
use crate::{Control, Effect, PathUse, Segment, ToolCall, context};

/// One [`Segment`], with its words sorted and its own share of the call's facts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command<'a> {
    /// Its words as given, its effect and its tags.
    pub segment: &'a Segment,
    /// The program without its folder, then the subcommands that the catalogue knows. Empty for a
    /// step that is no program.
    pub name: Vec<String>,
    /// Whether the catalogue has the program.
    pub is_known: bool,
    /// The words after the name. Options that stand before a subcommand are left out.
    pub arguments: Vec<String>,
    /// The arguments that are no options, nor the values of options that the catalogue lists.
    pub operands: Vec<String>,
    /// The words that hold an expansion whose value is not known.
    pub unknown_words: Vec<String>,
    /// What the program does by itself, without its redirections.
    pub own_effect: Effect,
    /// The kind of request that licenses it.
    pub intent: Option<String>,
    /// Where it runs, if each `cd` succeeds. None if that is not known.
    pub folder: Option<String>,
    /// For a command that uses git or a forge, the repository of that folder.
    pub repository: Option<Repository>,
    /// For a command that uses a Kubernetes cluster, its context and namespace.
    pub kubernetes: Option<Kubernetes>,
    /// The text that the call itself gives it as input: a here-document, or an `echo` before a pipe.
    pub input: Option<String>,
    /// Whether its input is the output of the command before it.
    pub is_piped: bool,
    /// Whether the program is known to read `-ab` as `-a -b`.
    pub joins_options: bool,
    /// The commands after it and before this position run only if it succeeds, as after `&&`.
    pub required_until: usize,
    /// The position of the command that runs it, such as `sudo` or `xargs`.
    pub wrapper: Option<usize>,
    /// The files that it touches. A wrapper also has those of what it runs.
    pub paths: Vec<PathUse>,
    /// The hosts that it contacts.
    pub hosts: Vec<String>,
    /// Its control values.
    pub controls: Vec<Control>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Stated {
    name: Vec<String>,
    is_known: bool,
    arguments: Vec<String>,
    operands: Vec<String>,
    unknown_words: Vec<String>,
    own_effect: String,
    intent: Option<String>,
    folder: Option<String>,
    repository: Option<Repository>,
    kubernetes: Option<Kubernetes>,
    input: Option<String>,
    is_piped: bool,
    joins_options: bool,
    required_until: usize,
    wrapper: Option<usize>,
    paths: Vec<StatedPath>,
    hosts: Vec<String>,
    controls: Vec<StatedControl>,
}

#[derive(Deserialize)]
pub(crate) struct StatedPath {
    path: String,
    access: String,
    in_workspace: bool,
}

#[derive(Deserialize)]
pub(crate) struct StatedControl {
    argument: String,
    kind: String,
    value: String,
}

impl From<StatedPath> for PathUse {
    fn from(StatedPath { path, access, in_workspace }: StatedPath) -> Self {
        PathUse { path, access, in_workspace }
    }
}

impl From<StatedControl> for Control {
    fn from(StatedControl { argument, kind, value }: StatedControl) -> Self {
        Control { argument, kind, value }
    }
}

impl ToolCall {
    /// One command for each segment. Only the event's own call has them, and not one from the
    /// ledger. A host of release 1.0 gives none.
    pub fn commands(&self) -> Vec<Command<'_>> {
        if self.segments.is_empty() {
            return Vec::new();
        }
        let stated: Vec<Stated> = context::json("commands").unwrap_or_default();
        self.segments
            .iter()
            .zip(stated)
            .map(|(segment, stated)| Command::new(segment, stated))
            .collect()
    }
}

impl<'a> Command<'a> {
    pub(crate) fn new(segment: &'a Segment, stated: Stated) -> Self {
        Command {
            segment,
            name: stated.name,
            is_known: stated.is_known,
            arguments: stated.arguments,
            operands: stated.operands,
            unknown_words: stated.unknown_words,
            own_effect: Effect::parse(&stated.own_effect),
            intent: stated.intent,
            folder: stated.folder,
            repository: stated.repository,
            kubernetes: stated.kubernetes,
            input: stated.input,
            is_piped: stated.is_piped,
            joins_options: stated.joins_options,
            required_until: stated.required_until,
            wrapper: stated.wrapper,
            paths: stated.paths.into_iter().map(Into::into).collect(),
            hosts: stated.hosts,
            controls: stated.controls.into_iter().map(Into::into).collect(),
        }
    }

    /// Whether it has this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.segment.has_tag(tag)
    }

    /// Whether its name starts with these words, as `git stash drop` does with `git stash`.
    pub fn is(&self, name: &str) -> bool {
        let mut own = self.name.iter();
        name.split(' ').all(|word| own.next().is_some_and(|own| own == word))
    }

    /// The values given to the option with this letter or this long name, in any spelling:
    /// `-R x`, `-dRx`, `--repo x`, `--repo=x`. Another option's value may be taken for one.
    pub fn values(&self, letter: Option<char>, long: &str) -> Vec<&'a str> {
        let argv = &self.segment.argv;
        let value = |(at, word): (usize, &'a String)| {
            let attached = match word.strip_prefix("--") {
                Some(name) => name
                    .strip_prefix(long)
                    .filter(|rest| rest.is_empty() || rest.starts_with('='))?,
                None => {
                    let (flags, rest) = word.strip_prefix('-')?.split_once(letter?)?;
                    let is_cluster = flags.len() < 4 && flags.chars().all(char::is_alphabetic);
                    is_cluster.then_some(rest)?
                }
            };
            match attached {
                "" => argv.get(at + 1).map(String::as_str),
                _ => Some(attached.strip_prefix('=').unwrap_or(attached)),
            }
        };
        argv.iter().enumerate().skip(1).filter_map(value).collect()
    }

    /// Its name and arguments on one line: `git push -f` for `/usr/bin/git --no-pager push -f`.
    pub fn normal_form(&self) -> String {
        if self.name.is_empty() {
            return self.segment.argv.join(" ");
        }
        [&self.name[..], &self.arguments].concat().join(" ")
    }
}
