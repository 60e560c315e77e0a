//! The writer's own sentences: what is left of Markdown without code, quotations and URLs.

use std::ops::Range;

use super::markup::{LineKind, Pairs, ends_sentence, lines, url_end};
use super::phrases::Phrases;
use super::words::{Word, word_at};
use crate::exceptions::{self, Exception};

/// A text split into sentences.
#[derive(Debug)]
pub struct Prose<'a> {
    text: &'a str,
    words: Vec<Word<'a>>,
    spans: Vec<Span>,
}

#[derive(Debug)]
struct Span {
    line: u32,
    bytes: Range<usize>,
    words: Range<usize>,
}

/// One sentence. A line break always ends one.
#[derive(Clone, Copy, Debug)]
pub struct Sentence<'a> {
    /// Its line, from 1.
    pub line: u32,
    /// As written, inline code and quotations included.
    pub text: &'a str,
    /// Its words outside inline code, quotations and URLs.
    pub words: &'a [Word<'a>],
}

impl Sentence<'_> {
    /// Whether it ends with a question mark.
    pub fn is_question(&self) -> bool {
        self.text.ends_with('?')
    }
}

impl<'a> Prose<'a> {
    /// Reads `text`, skipping code blocks and block quotations.
    pub fn new(text: &'a str) -> Self {
        let mut prose =
            Prose { text, words: Vec::with_capacity(text.len() / 5), spans: Vec::new() };
        for line in lines(text).filter(|line| line.kind == LineKind::Prose) {
            prose.read_line(line.number, line.bytes());
        }
        prose
    }

    fn read_line(&mut self, line: u32, range: Range<usize>) {
        let text = &self.text[..range.end];
        let bytes = text.as_bytes();
        let mut at = range.start;
        let mut start = at;
        let mut first = self.words.len();
        let mut pairs = Pairs::default();
        while at < bytes.len() {
            if bytes[at] == b' ' {
                at += 1;
            } else if let Some(word) = word_at(text, at) {
                at = word.end();
                if bytes[at..].starts_with(b"://") {
                    at = url_end(text, at);
                } else {
                    self.words.push(word);
                }
            } else if bytes[at] == b'`' {
                at = pairs.code(text, at).1;
            } else if matches!(bytes[at..], [b'.' | b'!' | b'?', b' ', ..])
                && ends_sentence(text, at)
            {
                at += 1;
                self.end_sentence(line, start..at, first);
                start = at;
                first = self.words.len();
            } else {
                at = pairs.quotation(text, at).unwrap_or(at + 1);
            }
        }
        self.end_sentence(line, start..range.end, first);
    }

    fn end_sentence(&mut self, line: u32, bytes: Range<usize>, first: usize) {
        if self.words.len() > first {
            self.spans.push(Span { line, bytes, words: first..self.words.len() });
        }
    }

    /// The words of all sentences.
    pub fn words(&self) -> &[Word<'a>] {
        &self.words
    }

    /// The sentences, in order.
    pub fn sentences(&self) -> impl DoubleEndedIterator<Item = Sentence<'_>> + ExactSizeIterator {
        self.spans.iter().map(|span| Sentence {
            line: span.line,
            text: self.text[span.bytes.clone()].trim(),
            words: &self.words[span.words.clone()],
        })
    }

    /// The text from the first of `words` to the last, as written.
    pub fn quote(&self, words: &[Word]) -> &'a str {
        words
            .first()
            .zip(words.last())
            .map_or("", |(first, last)| &self.text[first.start..last.end()])
    }

    /// The first match of `list` in `words`, as written.
    pub fn find(&self, list: &Phrases, words: &[Word]) -> Option<&'a str> {
        list.find(words).map(|range| self.quote(&words[range]))
    }

    /// `None` if there is an exception, which is then logged with `words`.
    #[must_use]
    pub fn unless(&self, exception: Option<Exception>, words: &[Word]) -> Option<()> {
        exceptions::unless(exception, || {
            let start = words.first().map_or(0, |word| word.start);
            let span = self.spans.iter().find(|span| start < span.bytes.end);
            (span.map_or(1, |span| span.line), self.quote(words))
        })
    }
}

/// The lines of `text` within `radius` of `line`, which counts from 1.
pub fn window(text: &str, line: u32, radius: u32) -> impl Iterator<Item = &str> {
    let first = line.saturating_sub(radius).max(1);
    text.lines()
        .skip(first as usize - 1)
        .take(line.saturating_add(radius).saturating_add(1).saturating_sub(first) as usize)
}
