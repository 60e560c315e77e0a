//! What a call would destroy for good, and what it makes. `data/destroys.toml` says what each
//! program can do. Whether a loss matters is for guards to judge.
//!
//! This reads the commands that the shell analysis has found, and those that they hand on to
//! another machine, a database or an interpreter.

mod code;
mod files;
mod rule;
mod scripts;
#[cfg(test)]
mod tests;
mod words;

use serde::Serialize;
use serde_json::Value;

pub use self::rule::Destroys;
pub(crate) use self::rule::validate;
use self::rule::{Language, Rule, Table, Targets};
use self::words::{Match, Words};
use crate::arguments::{select, snake_case, strings};
use crate::paths::Folder;
use crate::shell::Scope;
use crate::{CallFacts, Effect, ToolEntry, sql};

const MAX_COMMAND_BYTES: usize = 400;

/// Something that a call would destroy.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loss {
    /// The position of its command among the call's, if it is a shell call.
    pub position: Option<usize>,
    /// The start of the command or statement that does it.
    pub command: String,
    /// A table of `data/destroys-kinds.toml`.
    pub kind: String,
    /// What the command does, as the rest of a sentence about it.
    pub what: String,
    /// A safer way, as a sentence.
    pub safer: String,
    /// The branches, tables or resources that it names.
    pub names: Vec<String>,
    /// The files that it names. `**` stands for what a search finds.
    pub paths: Vec<String>,
    /// Where it runs, if that is known.
    pub folder: Option<String>,
    /// Whether it runs on another machine or in a container.
    pub is_remote: bool,
}

/// Something that a call creates, if it succeeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Made {
    /// As in a [`Loss`].
    pub position: Option<usize>,
    /// The kind of loss that would destroy it.
    pub kind: String,
    /// Its name. For `files`, a path that does not exist yet.
    pub name: String,
}

/// Where a command stands, and what it is given.
#[derive(Clone, Default)]
struct Place {
    position: Option<usize>,
    folder: Folder,
    is_remote: bool,
    input: Option<String>,
    /// The words that `find` or `xargs` fills in, and the paths that they stand for.
    fed: Option<(Vec<String>, Vec<String>)>,
    /// Whether it is an installed program of which the catalogue knows nothing.
    is_unknown: bool,
    /// How many scripts enclose it.
    depth: usize,
}

struct Search<'a> {
    scope: &'a Scope<'a>,
    /// The config's rules, each with its program.
    configured: Vec<(Option<String>, Rule)>,
    losses: Vec<Loss>,
    made: Vec<Made>,
    /// The size of the inner scripts read so far.
    bytes: usize,
    overflowed: bool,
}

pub(crate) fn add(
    facts: &mut CallFacts,
    entry: &ToolEntry,
    args: &Value,
    folder: &Folder,
    scope: &Scope,
) {
    let mut search = Search {
        scope,
        configured: entry.destroys.iter().flatten().map(Destroys::rule).collect(),
        losses: Vec::new(),
        made: Vec::new(),
        bytes: 0,
        overflowed: false,
    };
    let place = Place { folder: folder.clone(), ..Place::default() };
    match &entry.command {
        Some(names) => {
            let scripts: Vec<_> = names.iter().flat_map(|name| select(args, name)).collect();
            search.shell_call(facts, &scripts, &place);
        }
        None => search.tool_call(facts, args, &place),
    }
    if search.overflowed {
        let rule = Rule::losing("unread");
        search.losses.extend(loss(&rule, &facts.tool, Vec::new(), Vec::new(), &place));
    }
    search.made.dedup();
    facts.details.losses = search.losses;
    facts.details.made = search.made;
}

impl Search<'_> {
    fn tool_call(&mut self, facts: &CallFacts, args: &Value, place: &Place) {
        self.new_files(&facts.paths, place);
        let own = self.configured.iter().find(|(program, _)| program.is_none());
        let values = args.as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
        let names = Vec::from_iter(values.take(1).map(cut));
        if let Some((_, rule)) = own {
            return self.losses.extend(loss(rule, &facts.tool, names, Vec::new(), place));
        }
        if facts.effect < Effect::Destructive {
            return;
        }
        let name = snake_case(&facts.tool);
        let name = Vec::from_iter(name.split(['_', '-', '.']).map(String::from));
        let words = Words::new(&name, "");
        for rule in rule::table(&["tool", "names"]).iter().flat_map(|table| &table.rules) {
            if words.matching(rule).is_none() {
                continue;
            }
            self.losses.extend(loss(rule, &facts.tool, names.clone(), Vec::new(), place));
            for text in rule.from.split(' ').flat_map(|argument| strings(args, argument)) {
                self.sql(rule, text, Vec::new(), place);
            }
        }
    }

    /// Applies a program's rules to one command. Only the first loss counts.
    fn command(&mut self, argv: &[String], is_followed: bool, place: &Place) -> Option<Language> {
        let (program, arguments) = argv.split_first()?;
        let program = program_name(program);
        let other = || rule::table(&["other", "programs"]).filter(|_| place.is_unknown);
        let table = rule::table(&[&program]).or_else(other);
        let words = Words::new(arguments, table.map_or("", |table| &table.values));
        let configured = self.configured.iter().filter(|(own, _)| own.as_ref() == Some(&program));
        let configured: Vec<_> = configured.map(|(_, rule)| rule.clone()).collect();
        let rules = configured.iter().chain(table.iter().flat_map(|table| &table.rules));
        let is_dry_run = words.is_dry_run(table.map_or("", |table| &table.dry_run));
        let mut is_lost = false;
        let mut handed_on = None;
        for rule in rules {
            let Some(found) = words.matching(rule) else { continue };
            match rule.runs {
                // The shell analysis has read what it runs.
                Some(language) if is_followed && language.is_local_shell() => {}
                Some(language) => {
                    self.run(rule, argv, &found, place);
                    handed_on = handed_on.or(Some(language));
                }
                None if is_dry_run || is_lost => {}
                None => is_lost = self.apply(rule, &argv.join(" "), &found, place),
            }
        }
        handed_on
    }

    /// Applies a table's rules to a function's call in inline code.
    fn function(&mut self, table: &Table, call: &code::Call, place: &Place) {
        let words = Words::of_call(&call.arguments, call.is_recursive);
        for rule in &table.rules {
            let Some(found) = words.matching(rule) else { continue };
            if rule.runs.is_some() {
                self.run(rule, &[], &found, place);
            } else {
                self.apply(rule, call.text, &found, place);
            }
        }
    }

    /// Records what the rule loses or makes. True if it is a loss.
    fn apply(&mut self, rule: &Rule, command: &str, found: &Match, place: &Place) -> bool {
        let paths = self.paths(rule, found, place);
        if rule.targets == Targets::ExistingPaths && paths.is_empty() {
            return false;
        }
        let mut names = match rule.targets {
            Targets::Names | Targets::TypedNames => found.names(rule),
            _ => Vec::new(),
        };
        if rule.targets == Targets::TypedNames && names.len() > 1 {
            names.remove(0);
        }
        match rule.makes.as_deref() {
            Some("files") => paths.iter().for_each(|path| self.new_file(path, place)),
            Some(kind) => names.into_iter().take(1).for_each(|name| self.make(kind, name, place)),
            None => self.losses.extend(loss(rule, command, names, paths, place)),
        }
        rule.loses.is_some()
    }

    fn make(&mut self, kind: &str, name: String, place: &Place) {
        if !place.is_remote {
            self.made.push(Made { position: place.position, kind: kind.into(), name });
        }
    }

    /// `paths` holds the database, if it is a file.
    fn sql(&mut self, rule: &Rule, text: &str, paths: Vec<String>, place: &Place) {
        if !matches!(rule.runs, Some(Language::Sql | Language::Statement)) {
            return;
        }
        let changes = sql::changes(text);
        changes.created.into_iter().for_each(|name| self.make("data", name, place));
        if let Some(first) = changes.destroyed.first() {
            let rule = Rule { what: Some(first.what.into()), ..Rule::losing("data") };
            let statements = Vec::from_iter(changes.destroyed.iter().map(|lost| lost.statement));
            let names = changes.destroyed.iter().flat_map(|lost| lost.names.clone()).collect();
            self.losses.extend(loss(&rule, &statements.join("; "), names, paths, place));
        }
    }
}

fn loss(
    rule: &Rule,
    command: &str,
    names: Vec<String>,
    paths: Vec<String>,
    place: &Place,
) -> Option<Loss> {
    let kind = rule.loses.as_ref()?;
    let usual = rule::kind(kind)?;
    Some(Loss {
        position: place.position,
        command: cut(command),
        kind: kind.clone(),
        what: rule.what.as_ref().unwrap_or(&usual.what).clone(),
        safer: rule.safer.as_ref().unwrap_or(&usual.safer).clone(),
        names,
        paths,
        folder: place.folder.as_ref().map(|folder| folder.to_string_lossy().into()),
        is_remote: place.is_remote,
    })
}

fn cut(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_COMMAND_BYTES)].into()
}

/// `prisma` for `./bin/prisma`, `prisma@latest` and `$(which prisma)`.
fn program_name(word: &str) -> String {
    let looked_up = ["$(which ", "$(command -v "].iter().find_map(|start| word.strip_prefix(start));
    let word = looked_up.map_or(word, |rest| rest.trim_end_matches(')'));
    let name = word.rsplit('/').next().unwrap_or(word);
    name.split('@').next().unwrap_or(name).trim_end_matches(".exe").to_ascii_lowercase()
}
