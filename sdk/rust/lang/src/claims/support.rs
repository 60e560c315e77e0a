//! What stands near a claim to back it up.

use std::cell::{Cell, OnceCell};

use hookgate_sdk_core::patterns;

use super::stance::is_negated;
use crate::text::{self, Clauses, Cues, Line, LineKind, Vocabulary};
use crate::{cues, word_classes};

word_classes!(Units in "words/units.txt");

/// How much counts as support.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// A URL, a citation, or a reference to a search or a document.
    Source,
    /// A source, a file and line, quoted output or a measurement.
    Any,
}

/// The support in one text. Lines are read on demand and once, so a text with no claim costs nothing.
pub struct Support<'a> {
    text: &'a str,
    evidence: Evidence,
    patterns: &'a [String],
    lines: OnceCell<Vec<(Line<'a>, Cell<Option<bool>>)>>,
}

impl<'a> Support<'a> {
    /// A line that matches one of the regular expressions in `patterns` counts too.
    pub fn new(text: &'a str, evidence: Evidence, patterns: &'a [String]) -> Self {
        Support { text, evidence, patterns, lines: OnceCell::new() }
    }

    /// Whether there is support within `radius` lines of `line`.
    pub fn near(&self, line: u32, radius: u32) -> bool {
        let lines = self.lines.get_or_init(|| {
            let lines: Vec<_> =
                text::lines(self.text).map(|line| (line, Cell::new(None))).collect();
            for hit in patterns::find(self.patterns, self.text) {
                if let Some((_, known)) = lines.get(hit.line as usize - 1) {
                    known.set(Some(true));
                }
            }
            lines
        });
        let first = line.saturating_sub(radius).max(1) as usize - 1;
        let window = lines.iter().take(line.saturating_add(radius) as usize).skip(first);
        // A link is the usual source and quick to find, so the lines with one are read first.
        let linked = window
            .clone()
            .filter(|(line, known)| known.get().is_none() && line.text.contains("://"));
        linked.chain(window).any(|(line, known)| {
            let supports = known.get().unwrap_or_else(|| self.supports(line));
            known.set(Some(supports));
            supports
        })
    }

    fn supports(&self, line: &Line) -> bool {
        let any = self.evidence == Evidence::Any;
        if has_source_mark(line.text) {
            return !matches!(line.kind, LineKind::Code(language) if !is_output(language));
        }
        match line.kind {
            LineKind::Blank => false,
            LineKind::Code(language) => {
                any && is_output(language) && !line.text.starts_with(['`', '~'])
            }
            LineKind::Quotation => any && has_place(line.text),
            LineKind::Prose => {
                let mut found = any && has_place(line.text);
                text::scan(line.text, |sentence| found = found || self.is_cited(sentence));
                found
            }
        }
    }

    fn is_cited(&self, sentence: &Clauses) -> bool {
        REFERENCES.find(sentence).any(|hit| {
            let next = sentence.at(hit.tokens.end);
            let holds = match hit.value {
                Reference::Source => true,
                Reference::Named => next.is_capitalised() || next.kind == text::Kind::Code,
                Reference::Year => next.is_number() && next.text.len() == 4,
                _ if self.evidence == Evidence::Source => false,
                Reference::Check => true,
                Reference::Numbered => next.is_number(),
                Reference::Output => next.quoted || next.kind == text::Kind::Code,
                Reference::Measured => has_quantity(sentence),
                Reference::Counted => sentence.tokens[hit.anchor.saturating_sub(4)..hit.anchor]
                    .iter()
                    .any(|token| token.is_number()),
            };
            holds && !is_negated(sentence, hit.tokens.start)
        })
    }
}

enum Reference {
    Source,
    /// A source, if a name follows.
    Named,
    /// A source, if a year follows.
    Year,
    Check,
    /// Evidence, if a number follows.
    Numbered,
    /// Evidence, if code or a quotation follows.
    Output,
    /// Evidence, if the sentence has a quantity.
    Measured,
    /// Evidence, if a number comes just before.
    Counted,
}

static REFERENCES: Cues<Reference> = {
    use Reference::*;
    cues!("words/cues/references.txt")
};

/// A number with a unit: `41 ms`, `3.7s`, `12%`. `100%` is more often a figure of speech.
fn has_quantity(sentence: &Clauses) -> bool {
    sentence.tokens.iter().enumerate().any(|(at, number)| {
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.' || c == '-';
        let attached = number.text.trim_start_matches(is_numeric);
        let unit = if attached.is_empty() { sentence.at(at + 1).text } else { attached };
        number.is_number()
            && number.text != "100%"
            && (unit == "%" || Units::of_word(unit).has(UNIT))
    })
}

/// Whether a code block in this language shows what a program printed, and not a program.
fn is_output(language: &str) -> bool {
    matches!(
        language,
        "" | "text" | "txt" | "console" | "output" | "log" | "stdout" | "stderr" | "shell-session"
    )
}

/// A URL that a reader can open, or a footnote such as `[1]` or `[^note]`.
fn has_source_mark(line: &str) -> bool {
    let bytes = line.as_bytes();
    (0..bytes.len()).any(|at| match bytes[at] {
        b':' => {
            let is_local = |host: &[u8]| {
                [&b"localhost"[..], b"127.", b"0.0.0.0", b"[::1]"]
                    .iter()
                    .any(|local| host.starts_with(local))
            };
            (bytes[..at].ends_with(b"http") || bytes[..at].ends_with(b"https"))
                && bytes[at..].strip_prefix(b"://").is_some_and(|host| !is_local(host))
        }
        b'.' => bytes[..at].ends_with(b"www"),
        b'[' => {
            let digits =
                bytes[at + 1..].iter().take(3).take_while(|byte| byte.is_ascii_digit()).count();
            let is_index = bytes.get(at + 1) == Some(&b'0')
                || (at > 0
                    && (bytes[at - 1].is_ascii_alphanumeric()
                        && bytes[at..].iter().take(80).any(|&byte| byte == b'`')));
            bytes.get(at + 1) == Some(&b'^')
                || (digits > 0 && bytes.get(at + 1 + digits) == Some(&b']') && !is_index)
        }
        _ => false,
    })
}

/// A file with a line: `src/main.rs:42` or `main.rs#L42`.
fn has_place(line: &str) -> bool {
    let bytes = line.as_bytes();
    (0..bytes.len()).any(|at| {
        if !matches!(bytes[at..], [b':', b'1'..=b'9', ..] | [b'#', b'L', b'1'..=b'9', ..]) {
            return false;
        }
        let extension =
            bytes[..at].iter().rev().take(6).take_while(|byte| byte.is_ascii_lowercase()).count();
        extension > 0 && bytes[..at - extension].ends_with(b".")
    })
}
