//! What a shell command does. Every step, redirection, substitution and wrapper counts, and
//! whatever is not understood is `execute`.
//!
//! `parser` and `lexer` turn the text into a `script`, `flow` walks it, `word` expands its words,
//! and `command` judges each program by its entry in `data/`.

mod arguments;
mod awk;
mod builtins;
mod checks;
mod command;
mod details;
mod effects;
mod find;
mod flow;
mod folders;
mod heredoc;
mod lexer;
mod mail;
mod named;
mod order;
mod parser;
mod phrases;
mod roles;
mod script;
mod sed;
mod targets;
#[cfg(test)]
mod tests;
mod variables;
mod word;

use std::rc::Rc;

use serde_json::Value as Json;

pub use self::checks::leaves_workspace;
use self::effects::CommandEffects;
use self::folders::Folders;
use self::parser::{Budget, NESTING_COST};
pub use self::phrases::all_tags;
use self::variables::{Value, Variables};
use self::word::Word;
use crate::facts::{Access, CallFacts, Effect, Segment};
use crate::paths::{Folder, Workspace};
use crate::program::{Programs, Trait};
use crate::protection::Protection;
use crate::tags::{self, OVER_LIMIT};

/// Room for a long file in a here-document.
const MAX_COMMAND_BYTES: usize = 256 << 10;
const MAX_SEGMENTS: usize = 512;
const MAX_PATHS: usize = 1024;
const MAX_WORDS: usize = 8192;
/// How much of a command that is not understood is searched for addresses and kept as its segment.
const EXCERPT_BYTES: usize = 16 << 10;

/// The context in which one call is analysed.
pub struct Scope<'a> {
    pub workspace: Workspace<'a>,
    pub programs: &'a Programs,
    pub protection: Protection<'a>,
}

/// The state of one analysis.
struct Shell<'a> {
    workspace: &'a Workspace<'a>,
    programs: &'a Programs,
    protection: &'a Protection<'a>,
    facts: CallFacts,
    /// Each segment's effect and intent.
    intents: Vec<(Effect, Option<&'static str>)>,
    commands: Vec<details::Pending>,
    order: order::Order,
    /// The segment whose words are being read, which is the wrapper of any that starts meanwhile.
    running: Option<usize>,
    /// The script being read.
    source: Rc<str>,
    folders: Folders,
    variables: Variables,
    budget: Budget,
    wrappers: usize,
    /// How many `$(…)` and `<(…)` stand around the command being read.
    substitutions: usize,
    steps: usize,
    words: usize,
    /// A limit was passed, so some of the command was not read.
    overflowed: bool,
}

/// Each of `commands` is a script or a list of words, and `env` a map of variables.
pub fn describe<'a>(
    commands: &[&Json],
    env: &Json,
    folder: &Folder,
    Scope { workspace, programs, protection }: &'a Scope<'a>,
) -> CallFacts {
    let mut shell = Shell {
        workspace,
        programs,
        protection,
        facts: CallFacts { effect: Effect::Read, tags: vec!["shell".into()], ..Default::default() },
        intents: Vec::new(),
        commands: Vec::new(),
        order: order::Order::default(),
        running: None,
        source: "".into(),
        folders: Folders::new(folder.clone()),
        variables: Variables::default(),
        budget: Budget::default(),
        wrappers: 0,
        substitutions: 0,
        steps: 0,
        words: 0,
        overflowed: false,
    };
    match env {
        Json::Null => {}
        Json::Object(variables) if variables.len() < MAX_SEGMENTS => {
            for (name, value) in variables {
                let value = value.as_str().map_or_else(|| value.to_string(), String::from);
                shell.export(&Word::literal(&format!("{name}={value}")));
            }
        }
        other => shell.unparsed(&other.to_string()),
    }
    for command in commands {
        shell.command(command);
    }
    if commands.is_empty() {
        shell.unparsed("");
    }
    if shell.overflowed || shell.budget.is_spent() {
        shell.facts.tag(OVER_LIMIT);
    }
    shell.summary()
}

impl Shell<'_> {
    fn command(&mut self, command: &Json) {
        let words = command.as_array().and_then(|words| {
            let words: Option<Vec<_>> = words.iter().map(Json::as_str).collect();
            words.filter(|words| {
                words.iter().map(|word| word.len() + 32).sum::<usize>() < MAX_COMMAND_BYTES
            })
        });
        match (command.as_str(), words) {
            (Some(script), _) => self.script(script),
            (_, Some(words)) => {
                self.source = words.join("\n").into();
                self.run_inner(&words.into_iter().map(Word::literal).collect::<Vec<_>>());
            }
            _ => self.unparsed(&command.to_string()),
        }
        if self.overflowed {
            self.unparsed(&command.as_str().map_or_else(|| command.to_string(), String::from));
        }
    }

    fn script(&mut self, source: &str) {
        let depth = self.wrappers * NESTING_COST;
        let fits = source.len() <= MAX_COMMAND_BYTES;
        if !fits {
            self.facts.tag(OVER_LIMIT);
        }
        if fits && let Ok(block) = parser::parse(source, depth, &self.budget) {
            let outer = std::mem::replace(&mut self.source, source.into());
            self.subshell(&block);
            self.source = outer;
        } else {
            self.unparsed(source);
        }
    }

    /// A script that another shell runs, without this one's variables.
    fn inner_script(&mut self, source: &str) {
        let outer = std::mem::take(&mut self.variables);
        self.script(source);
        self.variables = outer;
    }

    /// Adds an `execute` segment for something that is not a program but can change what programs
    /// do, such as setting `PATH`.
    fn mark_opaque(&mut self, what: &str) {
        let segment =
            Segment { argv: vec![what.into()], effect: Effect::Execute, tags: Vec::new() };
        self.facts.segments.push(segment);
    }

    /// Adds a segment for text that was not understood. It is still searched for signs that it uses
    /// the network or touches hookgate.
    fn unparsed(&mut self, source: &str) {
        let excerpt = &source[..source.floor_char_boundary(EXCERPT_BYTES)];
        let mut effects = CommandEffects::new(Value::Unknown);
        effects.tag("unparsed");
        let mut words = excerpt.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1);
        let programs = self.programs;
        let is_client = |word| programs.get(&[word]).is_some_and(|p| p.is(Trait::External));
        self.facts.external |= self.contact_links(&mut effects, &Word::literal(excerpt))
            || excerpt.len() < source.len()
            || words.by_ref().take(MAX_SEGMENTS).any(is_client)
            || words.next().is_some();
        let mentions = source.match_indices("hookgate ").map(|(at, _)| &source[at..]);
        if mentions.take(MAX_SEGMENTS).any(|rest| self.changes_hookgate(rest)) {
            effects.tag("hookgate");
        }
        let argv = vec![excerpt.to_owned()];
        self.facts.segments.push(Segment { argv, effect: Effect::Execute, tags: effects.tags });
    }

    /// Whether text that starts with `hookgate` is an owner's command, or a subcommand that changes
    /// hookgate.
    fn changes_hookgate(&self, text: &str) -> bool {
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).take(2).collect();
        let program = self.programs.get(&words);
        program.is_some_and(|program| program.tags.iter().any(|tag| tag == "hookgate"))
            || self.protection.is_owner_command(text)
            || self.protection.is_owner_command(&words.join(" "))
    }

    fn summary(mut self) -> CallFacts {
        self.finish_details();
        self.order.state(&mut self.facts);
        for segment in std::mem::take(&mut self.facts.segments) {
            self.facts.effect = self.facts.effect.max(segment.effect);
            for tag in segment.tags.iter().filter(|tag| !tags::is_listed(tags::OF_SEGMENTS, tag)) {
                self.facts.tag(tag);
            }
            self.facts.segments.push(segment);
        }
        let mut facts = self.facts;
        let strongest = self.intents.iter().filter(|(effect, _)| *effect == facts.effect);
        let intent =
            strongest.map(|(_, intent)| *intent).min_by_key(|intent| *intent == Some("fetch"));
        // A call is a mere fetch only if nothing else in it has an effect.
        let writes = self.intents.iter().any(|(effect, _)| *effect == Effect::Write)
            || facts.paths.iter().any(|path| path.access != Access::Read);
        let intent = match (facts.effect, intent.flatten()) {
            (Effect::Read, _) => None,
            (Effect::Write, _) => Some("write"),
            (Effect::Destructive, _) => Some("delete"),
            (_, Some("fetch")) if writes => Some("download"),
            (_, intent) => intent,
        };
        facts.intent = intent.map(String::from);
        facts
    }
}
