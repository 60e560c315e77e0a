//! The programs that the analysis knows. `data/README.md` explains the keys.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::facts::Effect;
use crate::tables::{LazyTables, matches_one, rows};

static BUILT_IN: LazyTables<Program> = LazyTables::new(&[
    include_str!("../data/unix.toml"),
    include_str!("../data/wrappers.toml"),
    include_str!("../data/git.toml"),
    include_str!("../data/forge.toml"),
    include_str!("../data/assistant.toml"),
    include_str!("../data/cloud.toml"),
    include_str!("../data/database.toml"),
    include_str!("../data/system.toml"),
    include_str!("../data/development.toml"),
    include_str!("../data/network.toml"),
]);

/// What an operand or an option's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Text,
    Read,
    Write,
    Delete,
    /// A path that is read, if it looks like one or follows `--`. Else a ref or a name.
    MaybeRead,
    /// The same, for a path that is written.
    MaybeWrite,
    /// A pattern for the files that a search reads.
    Glob,
    /// A path that is moved away. It counts as deleted, but the effect is only `write`.
    Move,
    /// Where a download goes, in place of the current folder; `-` prints it.
    Output,
    /// Takes the place of the first operand, as `grep -e` does.
    Pattern,
    /// A dotted config key, which is only looked up. Any other word may set it, or be a subcommand.
    Key,
    /// A git ref, as for `git reflog`. Any other word may be a subcommand.
    Revision,
    /// Makes the program write the files that it would read.
    Edit,
    /// Makes the program change something that is not a named file.
    Change,
    Run,
    /// Makes a program that would change something only report.
    List,
    Folder,
    Script,
    /// The rest of the words are a command.
    Command,
    /// The rest of the words, joined, are a shell script.
    Line,
    /// What `xargs` replaces with its input.
    Marker,
    /// Where `xargs` cuts its input.
    Delimiter,
    /// `date`'s `+FORMAT`. Any other word sets the clock.
    Format,
    /// A target or script of a task runner, whose name says what it is for.
    Task,
    Url,
    Host,
    /// `host:path` or a URL; anything else is no address.
    Remote,
    /// `[HOST/]OWNER/NAME`.
    Repository,
    /// A database's name or URL.
    Database,
    Upload,
    /// Goes out with a request, as a header does.
    Secret,
    /// Email addresses, with commas between them.
    Email,
    /// A phone number, an email address, or the name of a person or a channel.
    Recipient,
    /// An account on a social network, with or without its `@`.
    Handle,
    /// A Google calendar: the owner's `primary`, or an address.
    Calendar,
    /// Names the record that is acted on.
    Id,
    /// Text that goes to another party.
    Payload,
    /// A file that goes to another party.
    Attachment,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Language {
    Sed,
    Awk,
    Bash,
    /// Perhaps dash, to which some of bash's syntax means something else.
    Sh,
    Patch,
    Sql,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Trait {
    /// An option that is not listed makes it `execute`.
    Strict,
    Subcommands,
    /// Its options apply after a subcommand too.
    Global,
    /// Its options are words with one dash, never clusters of letters.
    Words,
    /// Its first word is a cluster even without a dash.
    Bundled,
    /// Its options are `key=value`, as `dd`'s are.
    Keyed,
    /// Its options end at the first operand.
    Ordered,
    /// `NAME=value` may stand before its command.
    Assigns,
    /// Adds its input to its command as arguments, as `xargs` does.
    Feeds,
    /// Puts the other operands into the last, as `cp` does.
    Copies,
    /// With no operands it only reports.
    BareReads,
    /// Changes the current folder's tree, in ways that no operand shows.
    WritesHere,
    /// Writes into the current folder unless an option names the output.
    Saves,
    PrintsNames,
    PrintsNumber,
    /// Prints the name of a new temporary file or folder.
    PrintsTemporary,
    /// Passes on whole lines of its input, given no options but those of `names_with`.
    Filters,
    External,
    /// Runs each task that it is given: `make test` says nothing of `make test deploy`.
    RunsTasks,
    /// Runs a project's script by its name.
    RunsScripts,
    /// It and its subcommands talk only to their own service, so a URL among their words is not
    /// contacted. Only such a program has the roles from `email` on, and `run_if_mentions`.
    OneService,
    /// Sends its input as a mail, to whomever the headers name.
    MailsInput,
}

/// What a program, or one of its subcommands, does.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub(crate) effect: Effect,
    pub(crate) intent: Option<String>,
    #[serde(default)]
    pub(crate) tags: Vec<String>,
    /// By tag, the words that give it at any position.
    #[serde(default)]
    tags_if_has: BTreeMap<String, String>,
    /// By tag, the words that give it when they come first.
    #[serde(default)]
    tags_if_starts: BTreeMap<String, Vec<String>>,
    /// Words that make a test, build or lint more than routine.
    #[serde(default)]
    pub(crate) routine_unless: String,
    /// Text that makes it `execute`, in any word and any case.
    #[serde(default)]
    run_if_mentions: String,
    /// The kind of control that an `id` is.
    #[serde(default = "any_id")]
    pub(crate) id_kind: String,
    #[serde(default)]
    is: Vec<Trait>,
    /// By position; the last one repeats.
    #[serde(default)]
    pub(crate) operands: Vec<Role>,
    #[serde(default)]
    options: BTreeMap<Role, String>,
    /// If it is given some of these options and no others, it prints only names.
    #[serde(default)]
    pub(crate) names_with: String,
    pub(crate) language: Option<Language>,
}

fn any_id() -> String {
    "item_id".into()
}

/// How an option takes a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arity {
    None,
    /// `-n=`: the rest of the word, or else the next word.
    Required,
    /// `-i?`: only the rest of the word.
    Attached,
}

impl Role {
    /// Whether missing such an option could hide an effect.
    pub(crate) fn matters(self) -> bool {
        use Role::{Glob, MaybeRead, Pattern, Read, Task, Text};
        !matches!(self, Text | Read | MaybeRead | Glob | Task | Pattern)
    }
}

impl Program {
    /// The tags that `words`, which follow its name, give it.
    pub(crate) fn conditional_tags(&self, words: &[&str]) -> impl Iterator<Item = &str> {
        let starts = |start: &String| words.starts_with(&Vec::from_iter(start.split(' ')));
        let by_start = self.tags_if_starts.iter().filter(move |(_, all)| all.iter().any(starts));
        let by_word = self.tags_if_has.iter().filter(|(_, patterns)| has_any(patterns, words));
        by_start.map(|(tag, _)| tag).chain(by_word.map(|(tag, _)| tag)).map(String::as_str)
    }

    /// Whether this word makes it `execute`. One that is not known may mention anything.
    pub(crate) fn runs_with(&self, word: Option<&str>) -> bool {
        let mut marks = self.run_if_mentions.split_ascii_whitespace();
        marks.any(|mark| word.is_none_or(|word| word.to_lowercase().contains(mark)))
    }

    pub(crate) fn is(&self, what: Trait) -> bool {
        self.is.contains(&what)
    }

    pub(crate) fn operand(&self, position: usize) -> Role {
        *self.operands.get(position).or(self.operands.last()).unwrap_or(&Role::Text)
    }

    pub(crate) fn wraps(&self) -> bool {
        matches!(self.operands.last(), Some(Role::Command | Role::Line))
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.is(Trait::Strict) || self.wraps()
    }

    /// Whether an unknown word among its arguments could change what it does.
    pub(crate) fn is_sensitive(&self) -> bool {
        self.is_strict()
            || self.is(Trait::Subcommands)
            || self.has_options_that_matter()
            || (self.operands.len() > 1 && self.operands.iter().any(|role| role.matters()))
    }

    pub(crate) fn has_options_that_matter(&self) -> bool {
        self.options.keys().any(|role| role.matters())
    }

    fn all_options(&self) -> impl Iterator<Item = (&str, Role, Arity)> {
        self.options.iter().flat_map(|(role, options)| {
            options.split_ascii_whitespace().map(|option| {
                match (option.strip_suffix('='), option.strip_suffix('?')) {
                    (Some(name), _) => (name, *role, Arity::Required),
                    (_, Some(name)) => (name, *role, Arity::Attached),
                    _ => (option, *role, Arity::None),
                }
            })
        })
    }

    pub(crate) fn option(&self, name: &str) -> Option<(Role, Arity)> {
        let found = self
            .all_options()
            .filter(|(option, ..)| !option.contains('=') && matches_one(option, name))
            .min_by_key(|(option, ..)| *option == "--*");
        found.map(|(_, role, arity)| (role, arity))
    }

    /// A long option with an effect that `name` may abbreviate, as `--out` does `--output`.
    pub(crate) fn abbreviated(&self, name: &str) -> Option<(Role, Arity)> {
        let long = |option: &str| name.starts_with("--") && option.starts_with(name);
        let found = self
            .all_options()
            .find(|(option, role, _)| long(option) && role.matters() && *role != Role::List);
        found.map(|(_, role, arity)| (role, arity))
    }

    /// Whether the entry lists this value of the option as harmless, as in `-X=GET`.
    pub(crate) fn is_harmless_value(&self, name: &str, value: &str) -> bool {
        let harmless = self.options.get(&Role::Text).map_or("", String::as_str);
        let mut pairs = harmless.split_ascii_whitespace().filter_map(|pair| pair.split_once('='));
        let value = value.replace(' ', "_");
        pairs.any(|(option, harmless_value)| {
            option == name && !harmless_value.is_empty() && matches_one(harmless_value, &value)
        })
    }
}

/// The built-in programs, and each agent's own command line.
pub(crate) struct Programs(Vec<&'static LazyTables<Program>>);

impl Programs {
    pub fn new(agents: impl Iterator<Item = &'static LazyTables<Program>>) -> Programs {
        Programs(std::iter::once(&BUILT_IN).chain(agents).collect())
    }

    /// By its name and subcommands.
    pub fn get(&self, words: &[&str]) -> Option<&'static Program> {
        self.0.iter().find_map(|tables| tables.get(words))
    }

    /// Checks that every table can be reached, and returns the tags that they give.
    pub fn validate(&self) -> Result<Vec<&'static str>> {
        let mut tags = Vec::new();
        for tables in &self.0 {
            for (name, program) in tables.validate()? {
                for row in rows(name) {
                    let is_found = self.get(&row).is_some_and(|found| std::ptr::eq(found, program));
                    ensure!(is_found, "{row:?} has two tables");
                    let parent = self.get(&row[..row.len() - 1]);
                    let descends = parent.is_some_and(|parent| parent.is(Trait::Subcommands));
                    ensure!(row.len() == 1 || descends, "{row:?} is no subcommand");
                }
                let mut seen = HashSet::new();
                for (option, ..) in program.all_options() {
                    ensure!(seen.insert(option), "{name} lists {option} twice");
                }
                let conditional = program.tags_if_has.keys().chain(program.tags_if_starts.keys());
                tags.extend(program.tags.iter().chain(conditional).map(String::as_str));
            }
        }
        Ok(tags)
    }
}

/// Whether one of `words` is, or may be, among `patterns`. `-f` is found in a cluster too. Not
/// every option is listed, so this does not try to tell options from their values.
pub(crate) fn has_any(patterns: &str, words: &[&str]) -> bool {
    let matches = |pattern: &str, word: &str| match pattern.as_bytes() {
        [b'-', letter] => {
            word.starts_with('-') && !word.starts_with("--") && word.as_bytes().contains(letter)
        }
        _ => matches_one(pattern, word.trim_end_matches('/')),
    };
    let mut patterns = patterns.split_ascii_whitespace();
    patterns.any(|pattern| words.iter().any(|word| matches(pattern, word)))
}
