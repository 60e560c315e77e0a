//! Each segment's [`Command`], and the text that a script adds to files.

use std::ops::Range;

use super::Shell;
use super::arguments::Arguments;
use super::effects::CommandEffects;
use super::word::Word;
use crate::paths::normalize;
use crate::program::Trait;
use crate::{Access, AddedText, CallFacts, Command, Segment};

/// How long the call's lists were at some moment.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    paths: usize,
    hosts: usize,
    controls: usize,
}

impl Mark {
    pub fn of(facts: &CallFacts) -> Mark {
        Mark { paths: facts.paths.len(), hosts: facts.hosts.len(), controls: facts.controls.len() }
    }
}

/// A command whose share of the call's lists is filled in at the end, since a loop can still change
/// what is known of its paths.
pub(super) struct Pending {
    pub segment: usize,
    pub command: Command,
    pub share: Range<Mark>,
}

pub(super) fn name(
    command: &mut Command,
    program: &str,
    words: &[Word],
    known: Option<&Arguments>,
) {
    let text = |word: &Word| word.text.clone();
    let unknown = words.iter().filter(|word| word.dynamic);
    command.unknown_words = unknown.map(text).collect();
    command.is_known = known.is_some();
    if let Some(known) = known {
        command.name = known.path.iter().copied().map(String::from).collect();
        command.arguments = words[known.words_in_name..].iter().map(text).collect();
        command.joins_options = !known.program.is(Trait::Words);
        command.operands = known.operands.iter().copied().map(text).collect();
    } else {
        command.name = vec![program.into()];
        command.arguments = words.iter().map(text).collect();
        command.operands =
            words.iter().filter(|word| !word.text.starts_with('-')).map(text).collect();
    }
}

/// What a command prints, if the call spells that out.
fn printed(command: &Command) -> Option<String> {
    match command.name.first()?.as_str() {
        "cat" if command.operands.is_empty() => command.input.clone(),
        "tee" => command.input.clone(),
        "echo" | "printf" => {
            let words =
                command.arguments.iter().skip_while(|word| matches!(&word[..], "-n" | "-e"));
            Some(words.map(String::as_str).collect::<Vec<_>>().join(" ").replace("\\n", "\n"))
        }
        _ => None,
    }
}

impl Shell<'_> {
    /// Keeps the command of the segment that has just been read.
    pub fn keep_command(&mut self, segment: usize, start: Mark, effects: &mut CommandEffects) {
        let mut command = std::mem::take(&mut effects.command);
        command.own_effect = effects.effect;
        command.intent = effects.intent.map(String::from);
        if command.is_piped && command.input.is_none() {
            command.input = self.commands.last().and_then(|before| printed(&before.command));
        }
        self.commands.push(Pending { segment, command, share: start..Mark::of(&self.facts) });
    }

    pub fn note_folder(&self, effects: &mut CommandEffects) {
        let folder = self.folders.current[0].as_ref();
        effects.command.folder = folder.map(|folder| normalize(folder).to_string_lossy().into());
    }

    pub fn add_text(&mut self, path: &str, text: String) {
        let path = self.workspace.name(&self.folders.current[0], path);
        self.facts.details.added_text.push(AddedText { path, text });
    }

    pub fn finish_details(&mut self) {
        let facts = &mut self.facts;
        let opaque =
            |segment: &Segment| Command { own_effect: segment.effect, ..Command::default() };
        let mut commands: Vec<_> = facts.segments.iter().map(opaque).collect();
        for Pending { segment, command, share: Range { start, end } } in self.commands.drain(..) {
            let paths = facts.paths[start.paths..end.paths].to_vec();
            let written = paths.iter().find(|file| file.access == Access::Write);
            if let Some((file, text)) = written.and_then(|file| Some((file, printed(&command)?))) {
                facts.details.added_text.push(AddedText { path: file.path.clone(), text });
            }
            commands[segment] = Command {
                paths,
                hosts: facts.hosts[start.hosts..end.hosts].to_vec(),
                controls: facts.controls[start.controls..end.controls].to_vec(),
                ..command
            };
        }
        facts.details.commands = commands;
    }
}
