//! What stands near a claim to back it up.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;

use hookgate_sdk_core::patterns;

use super::citation::{self, Citation};
use super::stance::is_negated;
use crate::text::{self, Clauses, CueHit, Cues, Line, LineKind, Vocabulary};
use crate::{cues, is, word_classes};

word_classes!(Units in "words/units.txt");

/// Each link is looked up in the ledger, so their number is bounded.
const MAX_LINKS: usize = 8;
const MAX_FOOTNOTES: usize = 200;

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
    confirms: Box<dyn Fn(Citation) -> bool + 'a>,
    /// Whether each footnote that is spelled out gives a source.
    footnotes: OnceCell<BTreeMap<&'a str, bool>>,
    lines: OnceCell<Vec<(Line<'a>, Cell<Option<bool>>)>>,
}

impl<'a> Support<'a> {
    /// A line that matches one of the regular expressions in `patterns` counts too.
    pub fn new(text: &'a str, evidence: Evidence, patterns: &'a [String]) -> Self {
        let (footnotes, lines) = Default::default();
        Support { text, evidence, patterns, confirms: Box::new(|_| true), footnotes, lines }
    }

    /// A link or a mention of a search then counts only if `confirms` says so.
    #[must_use]
    pub fn confirmed_by(self, confirms: impl Fn(Citation) -> bool + 'a) -> Self {
        Support { confirms: Box::new(confirms), ..self }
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
        let link = self.link_holds(line.text);
        if link == Some(true) || citation::footnotes(line.text).any(|label| self.leads_on(label)) {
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
                let has_link = link.is_some();
                text::scan(line.text, |sentence| {
                    found = found || self.is_cited(sentence, has_link)
                });
                found || self.heads_a_source(line)
            }
        }
    }

    /// Whether one of the line's links is a source. None if it has no link.
    fn link_holds(&self, line: &str) -> Option<bool> {
        let mut links = citation::links(line).take(MAX_LINKS).peekable();
        links.peek()?;
        Some(links.any(|(before, url)| {
            !citation::is_own_page(before) && (self.confirms)(Citation::Link(url))
        }))
    }

    /// An entry in a list of sources stands or falls with its link, if it has one.
    fn is_source(&self, entry: &str) -> bool {
        self.link_holds(entry).unwrap_or_else(|| citation::text_identifies(entry))
    }

    fn leads_on(&self, label: &str) -> bool {
        let footnotes = self.footnotes.get_or_init(|| {
            let mut is_in_references = false;
            let spelled_out = self.text.lines().filter_map(|line| {
                is_in_references |= citation::heads_references(line);
                citation::footnote_text(line, is_in_references)
            });
            let spelled_out = spelled_out.filter(|(label, _)| {
                label.starts_with(|first: char| first == '^' || first.is_ascii_digit())
            });
            spelled_out
                .take(MAX_FOOTNOTES)
                .map(|(label, entry)| (label, self.is_source(entry)))
                .collect()
        });
        footnotes.get(label) == Some(&true)
    }

    fn heads_a_source(&self, line: &Line) -> bool {
        let mut below =
            self.text[line.bytes().end..].lines().filter(|line| !line.trim().is_empty());
        citation::heads_references(line.text)
            && below.next().is_some_and(|entry| self.is_source(entry))
    }

    /// If the line has a link that is no source, the words that introduce it are none either.
    fn is_cited(&self, sentence: &Clauses, has_link: bool) -> bool {
        REFERENCES.find(sentence).any(|hit| {
            let next = sentence.at(hit.tokens.end);
            let holds = match hit.value {
                Reference::Source | Reference::Label | Reference::Named | Reference::Year
                    if has_link =>
                {
                    false
                }
                Reference::Source => !is_indefinite(sentence, &hit),
                Reference::Label => citation::identifies(&sentence.tokens[hit.tokens.end..]),
                Reference::Search => (self.confirms)(Citation::Search),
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

/// "According to a recent study" does not say which.
fn is_indefinite(sentence: &Clauses, hit: &CueHit<Reference>) -> bool {
    let words = &sentence.tokens[hit.anchor + 1..hit.tokens.end];
    words.iter().any(|word| is!(word, "a|an|one|some|recent"))
        && !citation::identifies(&sentence.tokens[hit.anchor + 1..sentence.clause(hit.anchor).end])
}

enum Reference {
    Source,
    /// A source, if what follows names one.
    Label,
    /// A source, if there was a search.
    Search,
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
