//! Changes single commands in a command line, and leaves the rest of it as it was written.
//!
//! Rules see a command's words without their quotes, so the words are looked up in the line again.
//! If it is not certain which words those are, or what the new ones would mean, nothing is changed.

use std::collections::BTreeMap;
use std::ops::Range;

use hookgate_sdk::Command;

/// What may stand on either side of a command's words.
const SEPARATORS: &str = " \t\n;&|()<>`'\"";

pub struct Script<'s> {
    line: &'s str,
    commands: &'s [Command<'s>],
    /// By the command's position.
    changes: BTreeMap<usize, Change>,
}

/// New text in place of some of a command's words.
#[derive(PartialEq)]
struct Change {
    words: Range<usize>,
    text: String,
}

impl<'s> Script<'s> {
    pub fn new(line: &'s str, commands: &'s [Command<'s>]) -> Self {
        Script { line, commands, changes: BTreeMap::new() }
    }

    /// `new` is the whole command, with spaces between its words. Its first change stands.
    pub fn change(&mut self, command: usize, new: String) {
        let old = &self.commands[command].segment.argv;
        let (mut words, mut text) = (0..old.len(), new.as_str());
        while words.len() > 1
            && let Some(rest) =
                text.strip_suffix(&old[words.end - 1]).and_then(|it| it.strip_suffix(' '))
        {
            (words.end, text) = (words.end - 1, rest);
        }
        while !words.is_empty()
            && let Some(rest) =
                text.strip_prefix(&old[words.start]).and_then(|it| it.strip_prefix(' '))
        {
            (words.start, text) = (words.start + 1, rest);
        }
        self.changes.entry(command).or_insert(Change { words, text: text.into() });
    }

    pub fn finish(self) -> Option<String> {
        let mut edits = BTreeMap::new();
        for (&at, change) in &self.changes {
            if !self.is_safe(at, change) {
                return None;
            }
            let words = &self.commands[at].segment.argv;
            // The longer the run of words, the less likely it is to stand in the line as mere text.
            let mut lengths = (change.words.end.max(1)..=words.len()).rev();
            for spans in lengths.find_map(|length| self.locate(&words[..length], change))? {
                let (span, text) = match (&spans[change.words.clone()], change.words.start) {
                    ([], 0) => (spans[0].start..spans[0].start, format!("{} ", change.text)),
                    ([], next) => {
                        (spans[next - 1].end..spans[next - 1].end, format!(" {}", change.text))
                    }
                    (own, _) => (own[0].start..own[own.len() - 1].end, change.text.clone()),
                };
                edits.insert(span.start, (span.end, text));
            }
        }
        let (mut line, mut done) = (String::new(), 0);
        for (start, (end, text)) in edits {
            line.extend([self.line.get(done..start)?, &text]);
            done = end;
        }
        Some(line + &self.line[done..])
    }

    /// A word that needed its quotes must not lose them, and a script within quotes must not get
    /// new ones.
    fn is_safe(&self, at: usize, change: &Change) -> bool {
        let command = &self.commands[at];
        let mut words = command.segment.argv.iter().enumerate();
        let moves_quoted_word = words.any(|(position, word)| {
            !is_plain(word)
                && (change.words.contains(&position)
                    || (!word.is_empty() && change.text.contains(word.as_str())))
        });
        let is_inner_script = command.wrapper.is_some_and(|wrapper| {
            !self.commands[wrapper].segment.argv.ends_with(&command.segment.argv)
        });
        !(moves_quoted_word
            || (is_inner_script && change.text.contains(['\'', '"', '$', '`', '\\'])))
    }

    /// Each place where these words stand, provided that each is a command that gets this change.
    fn locate(&self, words: &[String], change: &Change) -> Option<Vec<Vec<Range<usize>>>> {
        let commands = self.commands.iter().enumerate();
        let alike = Vec::from_iter(commands.filter(|(_, it)| it.segment.argv.starts_with(words)));
        let starts = self.line.match_indices(words[0].as_str()).map(|(start, _)| start);
        let starts = starts.filter(|start| is_separator(self.line[..*start].chars().next_back()));
        let places = Vec::from_iter(starts.filter_map(|start| spans(self.line, start, words)));
        let all_change = alike.iter().all(|(at, _)| self.changes.get(at) == Some(change));
        (all_change && places.len() == alike.len()).then_some(places)
    }
}

/// Where each word stands from `start` on, bare or in one pair of quotes.
fn spans(line: &str, mut start: usize, words: &[String]) -> Option<Vec<Range<usize>>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for word in words {
        if let Some(last) = spans.last() {
            let rest = line[last.end..].trim_start_matches([' ', '\t']);
            start = Some(line.len() - rest.len()).filter(|start| *start > last.end)?;
        }
        let spellings = ["'", "\"", ""].map(|quote| [quote, word, quote].concat());
        let spelling = spellings.iter().find(|it| line[start..].starts_with(it.as_str()))?;
        spans.push(start..start + spelling.len());
    }
    is_separator(line[spans.last()?.end..].chars().next()).then_some(spans)
}

fn is_separator(character: Option<char>) -> bool {
    character.is_none_or(|character| SEPARATORS.contains(character))
}

/// Whether a word means the same with and without quotes.
fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_./:=@%+,^".contains(it))
}
