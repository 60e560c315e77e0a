//! Turns prose into tokens, one sentence at a time, in one pass and two small buffers.

use std::ops::Range;
use std::{iter, mem};

use super::clauses::Clauses;
use super::key::{EMPTY, Key, extend, key_of, word_start};
use super::markup::{Line, LineKind, Pairs, ends_sentence, lines, list_marker, url_end};
use super::token::{Kind, Token};
use super::words::letter;

/// Rules look around within a sentence, so its length is bounded to keep their time linear.
const LONGEST_SENTENCE: usize = 128;

/// Calls `visit` with each sentence outside code blocks and block quotations. A sentence goes on
/// across a line break where the text is wrapped.
pub fn scan<'a>(text: &'a str, mut visit: impl FnMut(&Clauses<'a, '_>)) {
    scan_with(text, &|_| true, &mut visit);
}

/// As [`scan`], but only for the paragraphs, headings, list items and table rows that `matters`
/// accepts. Their sentences are just as `scan` gives them, and so is the one before each.
pub fn scan_where<'a>(
    text: &'a str,
    matters: impl Fn(&str) -> bool,
    mut visit: impl FnMut(&Clauses<'a, '_>),
) {
    scan_with(text, &matters, &mut visit);
}

#[inline(never)]
fn scan_with<'a>(
    text: &'a str,
    matters: &dyn Fn(&str) -> bool,
    visit: &mut dyn FnMut(&Clauses<'a, '_>),
) {
    let buffer = || Vec::with_capacity(32);
    let mut scanner = Scanner {
        text,
        visit,
        tokens: buffer(),
        previous: buffer(),
        line: 0,
        heading: false,
        quoted_until: 0,
        is_wanted: true,
    };
    let mut skipped: Vec<Paragraph> = Vec::new();
    for paragraph in paragraphs(text) {
        if !matters(&text[paragraph.bytes.clone()]) {
            skipped.push(paragraph);
            continue;
        }
        // A rule may look back by one sentence.
        while let Some(earlier) = skipped.pop() {
            scanner.read(&earlier, false);
            if scanner.previous.first().is_some_and(|token| token.start >= earlier.bytes.start) {
                skipped.clear();
            }
        }
        scanner.read(&paragraph, true);
    }
}

/// A line of prose, with those that it wraps into.
struct Paragraph {
    line: u32,
    /// The length of its bullet or number.
    marker: usize,
    bytes: Range<usize>,
}

fn paragraphs(text: &str) -> impl Iterator<Item = Paragraph> {
    let mut lines = lines(text).filter(|line| line.kind == LineKind::Prose).peekable();
    iter::from_fn(move || {
        let first = lines.next()?;
        let mut last = first;
        while let Some(next) = lines.next_if(|next| wraps(&last, next)) {
            last = next;
        }
        Some(Paragraph {
            line: first.number,
            marker: list_marker(first.text),
            bytes: first.start..last.bytes().end,
        })
    })
}

/// In chat a line break often stands for a full stop, so only clear cases count as wrapping.
fn wraps(line: &Line, next: &Line) -> bool {
    let unfinished = !line.text.ends_with(['.', '!', '?', ':', '|']) && !line.text.starts_with('#');
    let lower_case = next.text.starts_with(|c: char| c.is_ascii_lowercase());
    let full = (60..=100).contains(&line.text.len()) && next.text.starts_with(char::is_alphabetic);
    next.number == line.number + 1 && unfinished && (lower_case || full)
}

struct Scanner<'a, 'v> {
    text: &'a str,
    visit: &'v mut dyn FnMut(&Clauses<'a, '_>),
    tokens: Vec<Token<'a>>,
    previous: Vec<Token<'a>>,
    line: u32,
    heading: bool,
    quoted_until: usize,
    is_wanted: bool,
}

// Each call runs this code cold, so the usual path is kept small, and the rest out of its way.
impl<'a> Scanner<'a, '_> {
    #[inline(never)]
    fn read(&mut self, paragraph: &Paragraph, is_wanted: bool) {
        let text = &self.text[..paragraph.bytes.end];
        let own = &text[paragraph.bytes.start..];
        self.line = paragraph.line;
        self.heading = matches!(own.as_bytes(), [b'#', ..]);
        self.quoted_until = 0;
        self.is_wanted = is_wanted;
        let mut at = paragraph.bytes.start + paragraph.marker;
        let mut pairs = Pairs::default();
        while let Some(rest @ [byte, ..]) = text.as_bytes().get(at..) {
            let (length, key) = rest.first_chunk().map_or((0, EMPTY), |bytes| word_start(*bytes));
            at = if length > 0 && rest.get(length) == Some(&b' ') {
                self.push_inline(Kind::Word, &text[at..at + length], at, key);
                at + length + 1
            } else if *byte == b' ' {
                at + 1
            } else if length > 0 || letter(text, at).is_some() {
                self.word(text, at, at + length, key)
            } else {
                self.mark(text, at, &mut pairs)
            };
        }
        self.finish();
    }

    /// Reads the rest of a word that has this key up to `at`.
    #[inline(never)]
    fn word(&mut self, text: &'a str, start: usize, mut at: usize, mut key: Key) -> usize {
        let bytes = text.as_bytes();
        loop {
            while let Some(&byte) = bytes.get(at).filter(|byte| byte.is_ascii_alphanumeric()) {
                key = extend(key, byte);
                at += 1;
            }
            let length = match bytes[at..] {
                [b'-' | b'.' | b'_' | b'&' | b'@', ..] if letter(text, at + 1).is_some() => 1,
                [b'%' | b'+' | b'#', ..] => 1,
                [b':', b'/', b'/', ..] => {
                    let end = url_end(text, at);
                    self.push(Kind::Code, &text[start..end], start, 1);
                    return end;
                }
                [b'\'', b't' | b'T', ..] => 1,
                [0xe2, 0x80, 0x99, b't' | b'T', ..] => {
                    key = extend(key, b'\'');
                    at += 3;
                    continue;
                }
                _ => match letter(text, at) {
                    Some(length) => length,
                    None => break,
                },
            };
            key = bytes[at..at + length].iter().fold(key, |key, &byte| extend(key, byte));
            at += length;
        }
        self.push(Kind::Word, &text[start..at], start, key);
        at
    }

    #[inline(never)]
    fn mark(&mut self, text: &'a str, at: usize, pairs: &mut Pairs) -> usize {
        let rest = &text[at..];
        let mark = rest.chars().next().unwrap_or_default();
        let next = at + mark.len_utf8();
        match mark {
            '\n' => self.line += 1,
            '|' => self.finish(),
            '`' => {
                let (code, next) = pairs.code(text, at);
                if let Some(code) = code {
                    // A key of its own kind, so that code never passes for a word.
                    self.push(Kind::Code, &text[code.clone()], code.start, 1);
                    self.line += text[code].bytes().filter(|&byte| byte == b'\n').count() as u32;
                }
                return next;
            }
            '<' if rest[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') => {
                // An HTML tag, unless it is a comparison such as `a<b`.
                let mut tag =
                    rest.bytes().take(200).skip(1).take_while(|byte| !b"<\n`".contains(byte));
                return tag.position(|byte| byte == b'>').map_or(next, |length| next + length + 1);
            }
            ']' if rest.starts_with("](") => {
                let end = url_end(text, at + 2);
                return end + usize::from(text[end..].starts_with(')'));
            }
            '\'' | '’'
                if text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '`' || c == '*') =>
            {
                let length = text[next..].bytes().take_while(u8::is_ascii_alphabetic).count();
                if length > 0 {
                    let clitic = &text[at..next + length];
                    self.push(Kind::Word, clitic, at, key_of(clitic));
                }
                return next + length;
            }
            '"' | '“' | '«' | '\'' | '‘' if at >= self.quoted_until => {
                self.quoted_until = pairs.quotation(text, at).unwrap_or(0);
            }
            '.' | '!' | '?' => {
                let closes = self.quoted_until > at
                    && self.quoted_until - at <= 4
                    && !text[next..].starts_with(char::is_alphanumeric);
                if closes || ends_sentence(text, at) {
                    self.push(Kind::Mark, &text[at..next], at, key_of(&text[at..next]));
                    self.finish();
                }
            }
            ',' | ';' | ':' | '(' | ')' | '/' => {
                self.push(Kind::Mark, &text[at..next], at, key_of(&text[at..next]))
            }
            '-' if !text[next..].starts_with(char::is_alphanumeric)
                && self.tokens.last().is_none_or(|last| last.text != "-") =>
            {
                self.push(Kind::Mark, "-", at, key_of("-"));
            }
            '—' | '–' | '→' | '…' => {
                self.push(Kind::Mark, &text[at..next], at, key_of("-"))
            }
            _ => {}
        }
        next
    }

    #[inline(never)]
    fn push(&mut self, kind: Kind, text: &'a str, start: usize, key: Key) {
        self.push_inline(kind, text, start, key);
    }

    #[inline(always)]
    fn push_inline(&mut self, kind: Kind, text: &'a str, start: usize, key: Key) {
        if self.tokens.len() == LONGEST_SENTENCE {
            self.finish();
        }
        self.tokens.push(Token {
            text,
            start,
            line: self.line,
            kind,
            quoted: start < self.quoted_until,
            key,
        });
    }

    #[inline(never)]
    fn finish(&mut self) {
        if !self.tokens.is_empty() {
            if self.is_wanted {
                (self.visit)(&Clauses {
                    text: self.text,
                    tokens: &self.tokens,
                    previous: &self.previous,
                    heading: self.heading,
                });
            }
            mem::swap(&mut self.tokens, &mut self.previous);
            self.tokens.clear();
        }
    }
}
