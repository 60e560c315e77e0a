//! A sentence as tokens, and the small pattern language that reads it.

use std::ops::Range;

use super::classes::Vocabulary;
use super::gate::Gate;
use super::token::{EDGE, Kind, Token};
use crate::exceptions::{self, Exception};
use crate::{starts, word_classes};

word_classes!(Language in "words/language.txt");

/// One sentence, heading, list item or table cell, as tokens.
///
/// Positions past either end are valid and hold a mark with no text, so rules need no bounds
/// checks. A *pattern* is a row of elements with spaces between them:
///
/// | Element | Matches |
/// |---|---|
/// | `is\|are` | one of these words or marks |
/// | `?a\|an` | the same, or nothing |
/// | `*` | up to three words or pieces of code |
/// | `.` | at the far end of a pattern: the clause ends here |
#[derive(Clone, Copy)]
pub struct Clauses<'a, 't> {
    pub(super) text: &'a str,
    /// Its tokens, at most 128: a longer sentence is read in parts.
    pub tokens: &'t [Token<'a>],
    pub(super) previous: &'t [Token<'a>],
    /// Whether it is a Markdown heading.
    pub heading: bool,
}

impl<'a, 't> Clauses<'a, 't> {
    /// The token at this position.
    #[inline]
    pub fn at(&self, position: usize) -> &'t Token<'a> {
        self.tokens.get(position).unwrap_or(&EDGE)
    }

    /// The token before this position.
    #[inline]
    pub fn before(&self, position: usize) -> &'t Token<'a> {
        self.at(position.wrapping_sub(1))
    }

    /// The sentence before this one; empty for the first.
    pub fn previous(&self) -> Self {
        Clauses { text: self.text, tokens: self.previous, previous: &[], heading: false }
    }

    /// If the pattern starts at this position, where it ends.
    pub fn starts(&self, position: usize, pattern: &str) -> Option<usize> {
        self.__walk(position, pattern, true)
    }

    /// If the pattern ends just before this position, where it starts.
    pub fn ends(&self, position: usize, pattern: &str) -> Option<usize> {
        self.__walk(position, pattern, false)
    }

    #[doc(hidden)]
    #[inline(never)]
    pub fn __starts(&self, position: usize, (pattern, gate): &(&str, Gate)) -> Option<usize> {
        gate.admits(self.at(position)).then(|| self.__walk(position, pattern, true))?
    }

    #[doc(hidden)]
    #[inline(never)]
    pub fn __ends(&self, position: usize, (pattern, gate): &(&str, Gate)) -> Option<usize> {
        gate.admits(self.before(position)).then(|| self.__walk(position, pattern, false))?
    }

    #[doc(hidden)]
    #[expect(clippy::disallowed_methods, reason = "this is what runs patterns")]
    pub fn __walk(&self, position: usize, pattern: &str, forwards: bool) -> Option<usize> {
        if pattern.is_empty() {
            return Some(position);
        }
        let mut bytes = pattern.bytes();
        let (element, rest, token, next) = if forwards {
            let (element, rest) = bytes
                .position(|byte| byte == b' ')
                .map_or((pattern, ""), |at| (&pattern[..at], &pattern[at + 1..]));
            (element, rest, self.at(position), position + 1)
        } else {
            let (element, rest) = bytes
                .rposition(|byte| byte == b' ')
                .map_or((pattern, ""), |at| (&pattern[at + 1..], &pattern[..at]));
            (element, rest, self.before(position), position.wrapping_sub(1))
        };
        let go = |position| self.__walk(position, rest, forwards);
        match element.as_bytes() {
            b"." => token.is_break().then(|| go(position))?,
            b"*" => {
                let mut position = position;
                for _ in 0..3 {
                    let skipped = if forwards { self.at(position) } else { self.before(position) };
                    match go(position) {
                        None if !skipped.is_break() => {
                            position = if forwards { position + 1 } else { position - 1 }
                        }
                        found => return found,
                    }
                }
                go(position)
            }
            [b'?', _, ..] => {
                token.is(&element[1..]).then(|| go(next)).flatten().or_else(|| go(position))
            }
            _ => token.is(element).then(|| go(next))?,
        }
    }

    /// If these plain words, as a user's setting gives them, start at this position, where they end.
    pub fn spells(&self, position: usize, phrase: &str) -> Option<usize> {
        let first = self.at(position);
        let found = self.text.get(first.start..first.start + phrase.len())?;
        if first.text.is_empty() || !found.eq_ignore_ascii_case(phrase) {
            return None;
        }
        let end = first.start + phrase.len();
        let last = self.tokens[position..]
            .iter()
            .position(|token| token.start + token.text.len() == end)?;
        Some(position + last + 1)
    }

    /// The clause around this position: the tokens between two marks.
    pub fn clause(&self, position: usize) -> Range<usize> {
        let (mut start, mut end) = (position, position);
        while !self.before(start).is_break() {
            start -= 1;
        }
        while !self.at(end).is_break() {
            end += 1;
        }
        start..end
    }

    /// The text of these tokens, exactly as it stands.
    pub fn excerpt(&self, tokens: Range<usize>) -> &'a str {
        match self.tokens.get(tokens.start..tokens.end.min(self.tokens.len())) {
            Some([first, .., last]) => &self.text[first.start..last.start + last.text.len()],
            Some([only]) => only.text,
            _ => "",
        }
    }

    /// All the text before this token, for a sign that is no token, such as `$`.
    pub fn lead(&self, position: usize) -> &'a str {
        &self.text[..self.at(position).start]
    }

    /// These tokens as one line, with no markup between them.
    pub fn plain(&self, tokens: Range<usize>) -> String {
        let mut plain = String::new();
        for token in self.tokens.get(tokens).unwrap_or_default() {
            if !plain.is_empty() && token.kind != Kind::Mark && !token.text.starts_with(['\'', '’'])
            {
                plain.push(' ');
            }
            plain += token.text;
        }
        plain
    }

    /// These tokens with enough of their clause to be recognised.
    pub fn around(&self, tokens: Range<usize>) -> Range<usize> {
        let start = self.clause(tokens.start).start.max(tokens.start.saturating_sub(6));
        start..self.clause(tokens.end).end.min(tokens.end + 8)
    }

    /// `None` if there is an exception, which is then logged with these tokens.
    #[must_use]
    pub fn unless(&self, exception: Option<Exception>, tokens: Range<usize>) -> Option<()> {
        exceptions::unless(exception, || (self.at(tokens.start).line, self.excerpt(tokens)))
    }

    /// Whether it is an unticked item of a task list: something to do, not something that is so.
    pub fn is_open_task(&self) -> bool {
        self.text[..self.at(0).start].trim_end_matches([' ', '*']).ends_with("[ ]")
    }

    /// Whether it ends with a question mark, or opens as only a question does.
    pub fn is_question(&self) -> bool {
        self.tokens.last().is_some_and(|last| last.text == "?")
            || starts!(self, 0, "how|why can|could|do|does|should|would i|we|you").is_some()
    }

    /// False if it shows more signs of another language than of English.
    pub fn is_english(&self) -> bool {
        let mut english = 0;
        let mut foreign = 0;
        for token in self.tokens.iter().filter(|token| token.is_word()) {
            let classes = Language::of(token);
            let has_accent = || token.text.chars().any(|c| !c.is_ascii() && c.is_alphabetic());
            if classes == ENGLISH {
                english += 1;
            } else if classes == FOREIGN || (!token.is_capitalised() && has_accent()) {
                foreign += 1;
            }
        }
        foreign <= english
    }
}
