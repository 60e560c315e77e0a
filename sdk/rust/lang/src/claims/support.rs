//! What stands near a claim to back it up.

use std::cell::{Cell, OnceCell};

use hookgate_sdk_core::patterns;

use super::stance::is_negated;
use crate::text::{self, Clauses, Cue, Cues, Line, LineKind};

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

const SEARCH_TOOL: &str = "web_search|web_fetch|websearch|webfetch";
const DOCUMENT: &str = "* docs|documentation|changelog|manual|spec|specification|datasheet|\
    report|paper|study|survey|page|notes|filing|benchmark|benchmarks|readme|faq";

static REFERENCES: Cues<Reference> = Cues::new(&[
    Cue(".", "source|sources|ref|reference|references|citation", ":", Reference::Source),
    Cue("", "according", "to ?the|a", Reference::Named),
    Cue("according", "to", DOCUMENT, Reference::Source),
    Cue("", "per|see", DOCUMENT, Reference::Source),
    Cue(
        "",
        "docs|documentation|changelog|datasheet",
        "say|says|state|states|confirm|\
        confirms|list|lists",
        Reference::Source,
    ),
    Cue("via|per|from|ran|used|see|by|with|( ?a|the|my", SEARCH_TOOL, "", Reference::Source),
    Cue(
        "",
        SEARCH_TOOL,
        ":|(|for|on|result|results|shows|showed|found|confirms|confirmed|\
        returned",
        Reference::Source,
    ),
    Cue(".", SEARCH_TOOL, ".", Reference::Source),
    Cue(
        "",
        "search|searches",
        "* result|results|shows|show|showed|found|confirms|confirmed|\
        returned",
        Reference::Source,
    ),
    Cue("via|per|from ?a|my ?web", "search", "", Reference::Source),
    Cue("i|we ?'ve|have|just", "searched|googled", "", Reference::Source),
    Cue("et", "al", "", Reference::Source),
    Cue("", "doi|arxiv|isbn", ":", Reference::Source),
    Cue(
        "( *",
        ",",
        "?january|february|march|april|may|june|july|august|september|october|\
        november|december",
        Reference::Year,
    ),
    Cue("", "rfc|line|lines|section|table|figure", "", Reference::Numbered),
    Cue("", "confirmed|verified|reproduced", "against|by|with|in|on|using|via", Reference::Check),
    Cue("", "tested|checked", "by", Reference::Check),
    Cue(
        "i|we ?'ve|have|just",
        "reproduced|measured|benchmarked|profiled|\
        bisected",
        "",
        Reference::Check,
    ),
    Cue(
        "",
        "prints|printed|output|outputs|says|shows|showed|reports|reported|returned|\
        logged|error",
        "?:",
        Reference::Output,
    ),
    Cue("fails|failed|exits|exited", "with", "?:", Reference::Output),
    Cue(
        "",
        "measured|measurement|measurements|benchmark|benchmarks|benchmarked|profiled|profile|\
         profiler|observed|timed|took|takes|ran|tested
         |median|mean|average|averaged|p50|p95|p99|latency|throughput|dropped|fell|rose|went|\
         reduced|increased|improved|scored|sample",
        "",
        Reference::Measured,
    ),
    Cue(
        "",
        "pass|passed|passing|passes|failed|failures|runs|trials|\
        samples",
        "",
        Reference::Counted,
    ),
]);

/// A number with a unit: `41 ms`, `3.7s`, `12%`. `100%` is more often a figure of speech.
fn has_quantity(sentence: &Clauses) -> bool {
    const UNITS: [&str; 24] = [
        "%",
        "x",
        "ns",
        "µs",
        "us",
        "ms",
        "s",
        "sec",
        "seconds",
        "milliseconds",
        "min",
        "minutes",
        "hours",
        "kb",
        "mb",
        "gb",
        "kib",
        "mib",
        "gib",
        "bytes",
        "times",
        "percent",
        "req",
        "requests",
    ];
    (0..sentence.tokens.len())
        .filter(|&at| sentence.at(at).is_number() && sentence.at(at).text != "100%")
        .any(|at| {
            let attached = sentence
                .at(at)
                .text
                .trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
            let unit = if attached.is_empty() { sentence.at(at + 1).text } else { attached };
            UNITS.iter().any(|known| known.eq_ignore_ascii_case(unit))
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
