//! Which parts of Markdown are the writer's own prose, and where its sentences end.

use std::ops::Range;

use super::bytes::find_byte;

/// What a line of Markdown is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind<'a> {
    /// The writer's own text: a paragraph, heading, list item or table row.
    Prose,
    /// White space.
    Blank,
    /// Part of a block quotation.
    Quotation,
    /// Part of a code block, fences included, with the block's language or `""`.
    Code(&'a str),
}

/// One line of Markdown.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// From 1.
    pub number: u32,
    /// Where `text` starts, in bytes.
    pub start: usize,
    /// Without the white space around it.
    pub text: &'a str,
    /// What it is.
    pub kind: LineKind<'a>,
}

impl Line<'_> {
    /// Where `text` lies, in bytes.
    pub fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The lines of `text`, each with its kind.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    Lines { rest: text, ..Lines::default() }
}

#[derive(Default)]
struct Lines<'a> {
    rest: &'a str,
    offset: usize,
    number: u32,
    /// The fence and language of the code block that is open.
    open: Option<(&'a str, &'a str)>,
    // Indented text is code only where it cannot continue a paragraph or a list.
    in_list: bool,
    in_paragraph: bool,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Line<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let length = find_byte(self.rest, b'\n'..=b'\n').map_or(self.rest.len(), |at| at + 1);
        let whole;
        (whole, self.rest) = self.rest.split_at(length);
        self.number += 1;
        let rest = whole.trim_ascii_start();
        let (text, indent) = (rest.trim_ascii_end(), whole.len() - rest.len());
        let marker = list_marker(text);
        let kind = if let Some((opening, language)) = self.open {
            if fence(text)
                .is_some_and(|(closing, rest)| closing.starts_with(opening) && rest.is_empty())
            {
                self.open = None;
            }
            LineKind::Code(language)
        } else if let Some((opening, language)) = fence(&text[marker..]) {
            self.open = Some((opening, language));
            LineKind::Code(language)
        } else if text.is_empty() {
            LineKind::Blank
        } else if text[marker..].starts_with('>') {
            LineKind::Quotation
        } else if (indent >= 4 || whole.starts_with('\t'))
            && self.number > 1
            && marker == 0
            && !self.in_list
            && !self.in_paragraph
        {
            LineKind::Code("text")
        } else {
            self.in_list = marker > 0 || (self.in_list && (indent > 0 || self.in_paragraph));
            LineKind::Prose
        };
        self.in_paragraph = kind == LineKind::Prose;
        let start = self.offset + indent;
        self.offset += whole.len();
        Some(Line { number: self.number, start, text, kind })
    }
}

/// A fence's marks, and what follows them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let mark = line.bytes().next().filter(|mark| matches!(mark, b'`' | b'~'))?;
    let (marks, rest) = line.split_at(line.bytes().take_while(|&byte| byte == mark).count());
    (marks.len() >= 3 && !rest.contains('`')).then(|| (marks, rest.trim_ascii()))
}

/// The length of the bullet or number that starts a list item, with its space; 0 if there is none.
pub(super) fn list_marker(line: &str) -> usize {
    let digits = line.bytes().take(3).take_while(u8::is_ascii_digit).count();
    match line.as_bytes()[digits..] {
        [b'.' | b')', b' ', ..] if digits > 0 => digits + 2,
        [b'-' | b'*' | b'+', b' ', ..] if digits == 0 => 2,
        [0xe2, 0x80, 0xa2, b' ', ..] if digits == 0 => 4,
        _ => 0,
    }
}

/// Finds the ends of inline code and quotations in one stretch of prose.
#[derive(Default)]
pub(super) struct Pairs {
    /// One bit for each mark that had no partner. Looking again would make the stretch quadratic.
    unpaired: u8,
}

impl Pairs {
    fn search(&mut self, bit: usize, search: impl FnOnce() -> Option<usize>) -> Option<usize> {
        let found = (self.unpaired >> bit & 1 == 0).then(search)?;
        self.unpaired |= u8::from(found.is_none()) << bit;
        found
    }

    /// For the backtick at `at`: the code that it opens, and where reading goes on.
    #[inline(never)]
    pub(super) fn code(&mut self, text: &str, at: usize) -> (Option<Range<usize>>, usize) {
        let ticks = text.as_bytes()[at..].iter().take_while(|&&byte| byte == b'`').count();
        let (start, rest) = (at + ticks, &text.as_bytes()[at + ticks..]);
        let closing =
            || rest.windows(ticks).position(|window| window.iter().all(|&byte| byte == b'`'));
        match (ticks <= 3).then(|| self.search(ticks, closing)).flatten() {
            Some(length) => (Some(start..start + length), start + length + ticks),
            None => (None, start),
        }
    }

    /// If a quotation opens at `at`, where it ends.
    #[inline(never)]
    pub(super) fn quotation(&mut self, text: &str, at: usize) -> Option<usize> {
        let (bit, opening, closing) = match text.as_bytes()[at..] {
            [b'"', ..] => (0, 1, '"'),
            [0xe2, 0x80, 0x9c, ..] => (4, 3, '”'),
            [0xc2, 0xab, ..] => (5, 2, '»'),
            [b'\'', ..] => (6, 1, '\''),
            [0xe2, 0x80, 0x98, ..] => (7, 3, '’'),
            _ => return None,
        };
        let (rest, single) = (&text[at + opening..], bit >= 6);
        // Inches, possessives and years such as '90s open nothing.
        if text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '`')
            || (single && !rest.starts_with(char::is_alphabetic))
        {
            return None;
        }
        let is_apostrophe = |end: usize| single && rest[end..].starts_with(char::is_alphanumeric);
        let mut ends = rest.match_indices(closing).map(|(at, mark)| at + mark.len());
        Some(at + opening + self.search(bit, || ends.find(|&end| !is_apostrophe(end)))?)
    }
}

/// Where the URL that goes on at `at` ends. Punctuation after it belongs to the sentence.
#[inline(never)]
pub(super) fn url_end(text: &str, at: usize) -> usize {
    let rest = &text.as_bytes()[at..];
    let length = rest
        .iter()
        .take_while(|byte| {
            byte.is_ascii_graphic() && !matches!(byte, b')' | b'>' | b'"' | b'`' | b'|')
        })
        .count();
    at + length - rest[..length].iter().rev().take_while(|byte| b".,;!?".contains(byte)).count()
}

/// Whether the `.`, `!` or `?` at `at` ends a sentence.
#[inline(never)]
pub(super) fn ends_sentence(text: &str, at: usize) -> bool {
    let bytes = text.as_bytes();
    let next = bytes[at + 1..].iter().find(|byte| !matches!(byte, b'*' | b'_' | b')'));
    if next.is_some_and(|next| !next.is_ascii_whitespace()) {
        return false;
    }
    let length = bytes[..at]
        .iter()
        .rev()
        .take(7)
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'.')
        .count();
    let is_abbreviation = |word: &[u8]| {
        matches!(word, b"e.g" | b"E.g" | b"i.e" | b"vs" | b"cf" | b"al" | b"approx" | b"U.S")
            || matches!(word, b"Mr" | b"Mrs" | b"Ms" | b"Dr" | b"Prof")
            || matches!(word, b"Inc" | b"Bros" | b"Corp" | b"Ltd")
    };
    bytes[at] != b'.' || !is_abbreviation(&bytes[at - length..at])
}
