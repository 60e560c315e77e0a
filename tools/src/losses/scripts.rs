//! Walks a call's commands, and follows what they hand on to be run.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::rule::{self, Language, Rule};
use super::words::Match;
use super::{Place, Search, code, files, program_name};
use crate::{CallFacts, Command, Effect, shell, tags};

const MAX_DEPTH: usize = 8;
/// For all of a call's inner scripts. Each counts as at least `MIN_SCRIPT_BYTES`.
const MAX_BYTES: usize = 1 << 20;
const MIN_SCRIPT_BYTES: usize = 256;

/// Stands for the name that `mktemp` will choose.
const TEMPORARY: &str = "/tmp/tmp.XXXXXX";

impl Search<'_> {
    pub(super) fn shell_call(&mut self, facts: &CallFacts, scripts: &[&Value], place: &Place) {
        let source = Value::from_iter(scripts.iter().copied().cloned());
        let text = source.to_string();
        let positions = Vec::from_iter(judged(facts));
        self.commands(facts, &text, &positions, place);
        if self.losses.is_empty() {
            return;
        }
        // The shell analysis takes a temporary folder's name for unknown text, so read the script
        // again with a name in its place.
        let named = with_temporary_names(&source);
        if named != source {
            let scripts = Vec::from_iter(named.as_array().into_iter().flatten());
            let again = shell::describe(&scripts, &Value::Null, &place.folder, self.scope);
            if judged(&again).count() == positions.len() {
                self.losses.clear();
                self.made.clear();
                self.commands(&again, &text, &positions, place);
            }
        }
    }

    /// `positions` has the place in the call of each command that is judged.
    fn commands(&mut self, facts: &CallFacts, source: &str, positions: &[usize], outer: &Place) {
        let commands = &facts.details.commands;
        let mut is_handed_on = vec![false; commands.len()];
        for (count, at) in judged(facts).enumerate() {
            let (segment, command) = (&facts.segments[at], &commands[at]);
            if wrappers(commands, at).any(|wrapper| is_handed_on[wrapper]) {
                continue;
            }
            let place = Place {
                position: outer.position.or(positions.get(count).copied()),
                folder: command.folder.as_ref().map(PathBuf::from),
                input: input(commands, at).or_else(|| outer.input.clone()),
                fed: fed(facts, at),
                is_unknown: !command.is_known
                    && command.own_effect >= Effect::Execute
                    && segment.argv.first().is_some_and(|word| !word.contains(['/', '$'])),
                ..*outer
            };
            if segment.tags.iter().any(|tag| tag == "unparsed") {
                self.unparsed(
                    &segment.argv.join(" "),
                    &Place { position: place.position, ..outer.clone() },
                );
                continue;
            }
            // A program's name with a blank in it is a script that was not recognised as one.
            let is_followed = commands.iter().any(|inner| {
                inner.wrapper == Some(at) && !inner.name.iter().any(|name| name.contains(' '))
            });
            let language = self.command(&segment.argv, is_followed, &place);
            is_handed_on[at] = language.is_some_and(Language::is_remote);
            if !is_followed {
                self.written_files(segment, command, source.contains(">>"), &place);
            }
        }
    }

    /// Reads each step of a script that was not understood as a whole, up to any here-document.
    fn unparsed(&mut self, script: &str, place: &Place) {
        let steps = script.split("<<").next().unwrap_or(script).split(['\n', ';', '&', '|']);
        for step in steps.take(256) {
            let words =
                step.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')']));
            let words = words.skip_while(|word| matches!(*word, "then" | "do" | "else" | "{" | ""));
            let words = Vec::from_iter(words.map(String::from));
            let words = &words[usize::from(words.first().is_some_and(|word| word == "sudo"))..];
            // Marked as followed, so that no guess is built on this one.
            self.command(words, true, place);
        }
    }

    fn may_read(&mut self, bytes: usize) -> bool {
        self.bytes += bytes;
        self.overflowed |= self.bytes > MAX_BYTES;
        !self.overflowed
    }

    fn inner(&mut self, script: &Value, is_remote: bool, outer: &Place) {
        let source = script.to_string();
        self.overflowed |= outer.depth >= MAX_DEPTH;
        if !self.may_read(source.len().max(MIN_SCRIPT_BYTES)) {
            return;
        }
        let place = Place {
            folder: outer.folder.clone().filter(|_| !is_remote),
            is_remote: outer.is_remote || is_remote,
            depth: outer.depth + 1,
            ..outer.clone()
        };
        let script = with_temporary_names(script);
        let facts = shell::describe(&[&script], &Value::Null, &place.folder, self.scope);
        self.overflowed |= facts.has_tag(tags::OVER_LIMIT);
        self.commands(&facts, &source, &[], &place);
    }

    pub(super) fn run(&mut self, rule: &Rule, argv: &[String], found: &Match, place: &Place) {
        let Some(language) = rule.runs else { return };
        let given = found.values(&rule.from);
        let input = place.input.as_deref();
        if !self.may_read(input.map_or(0, str::len)) {
            return;
        }
        let without_input = Place { input: None, ..place.clone() };
        match language {
            Language::Command | Language::RemoteCommand => match found.command(&rule.from) {
                [] => {}
                words => self.inner(&json!(words), language.is_remote(), place),
            },
            Language::Script | Language::RemoteScript => {
                let script = match &rule.from[..] {
                    "" => found.command("").join(" "),
                    _ => given.join("\n"),
                };
                match input {
                    _ if !script.is_empty() => {
                        self.inner(&json!(script), language.is_remote(), place)
                    }
                    // With an operand, the input is data for the script that it names.
                    Some(script) if found.operands().is_empty() => {
                        self.inner(&json!(script), language.is_remote(), &without_input);
                    }
                    _ => {}
                }
            }
            Language::Scripts => {
                for script in found.operands() {
                    self.inner(&json!(script), false, &without_input);
                }
            }
            Language::Statement => self.sql(rule, &argv.join(" "), Vec::new(), place),
            Language::Sql => {
                let database = self.paths(rule, found, place);
                for text in found.texts().into_iter().chain(input) {
                    self.sql(rule, text, database.clone(), place);
                }
            }
            Language::Code | Language::Mongo => {
                let is_mongo = language == Language::Mongo;
                let given = if rule.from.is_empty() { found.operands() } else { given };
                let reads_input = is_mongo || matches!(found.operands()[..], [] | ["-", ..]);
                let input = input.filter(|_| given.is_empty() && reads_input);
                for call in given.into_iter().chain(input).flat_map(code::calls) {
                    let name = [if is_mongo { "mongo" } else { "code" }, call.function];
                    if let Some(table) = rule::table(&name) {
                        self.function(table, &call, &without_input);
                    }
                }
            }
            Language::Arguments => {
                for line in input.unwrap_or_default().lines() {
                    let words = line.split_whitespace().map(String::from);
                    let words = Vec::from_iter(argv.iter().take(1).cloned().chain(words));
                    self.command(&words, false, &without_input);
                }
            }
        }
    }
}

/// The positions of the commands, but for `mktemp`, which a second reading may lack.
fn judged(facts: &CallFacts) -> impl Iterator<Item = usize> {
    let is_judged =
        |at: &usize| facts.segments[*at].argv.first().is_none_or(|name| name != "mktemp");
    (0..facts.segments.len()).filter(is_judged)
}

/// The positions of the commands that run this one, innermost first.
fn wrappers(commands: &[Command], at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(commands[at].wrapper, |at| commands[*at].wrapper)
}

/// The text that the call gives to this command or to a wrapper of it.
fn input(commands: &[Command], at: usize) -> Option<String> {
    std::iter::once(at).chain(wrappers(commands, at)).find_map(|at| {
        let before = commands[..at].last().filter(|_| commands[at].is_piped);
        let piped = before.and_then(|before| match before.name.first()?.as_str() {
            "echo" | "printf" => Some(before.operands.join(" ").replace("\\n", "\n")),
            "cat" => before.input.clone(),
            _ => None,
        });
        piped.or_else(|| commands[at].input.clone())
    })
}

/// The words that `find` or `xargs` fills in, and what with.
fn fed(facts: &CallFacts, at: usize) -> Option<(Vec<String>, Vec<String>)> {
    let commands = &facts.details.commands;
    let program = |at: usize| facts.segments[at].argv.first().map(|word| program_name(word));
    let feeder = wrappers(commands, at)
        .find(|at| matches!(program(*at).as_deref(), Some("find" | "xargs" | "gxargs")))?;
    let source = [Some(feeder), feeder.checked_sub(1).filter(|_| commands[feeder].is_piped)];
    let search = source.into_iter().flatten().find(|at| program(*at).as_deref() == Some("find"));
    let paths = match search {
        Some(at) => files::found(&facts.segments[at].argv[1..]),
        None => vec!["{}/**".into()],
    };
    Some((commands[at].unknown_words.clone(), paths))
}

/// The script with a path in place of `$(mktemp …)` and `$TMPDIR`.
fn with_temporary_names(script: &Value) -> Value {
    let text = match script {
        Value::Array(items) => return items.iter().map(with_temporary_names).collect(),
        Value::String(text) => text,
        other => return other.clone(),
    };
    let mut text = text.clone();
    if !text.contains("TMPDIR=") {
        for spelling in ["${TMPDIR:-/tmp}", "${TMPDIR}", "$TMPDIR"] {
            text = text.replace(spelling, "/tmp");
        }
    }
    let mut parts = text.split("$(mktemp");
    let mut named = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(')').filter(|(options, _)| !options.contains(['(', '|', ';', '&'])) {
            Some((_, rest)) => named.extend([TEMPORARY, rest]),
            None => named.extend(["$(mktemp", part]),
        }
    }
    named.into()
}
