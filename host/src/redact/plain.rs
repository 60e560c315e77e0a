//! A text as it is meant to be read. Tool results are full of colour codes and of JSON escapes, at
//! any depth, which would hide where a word starts.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::colour_code;

/// How ESC is written after a backslash.
const ESC_SPELLINGS: &[&str] = &["u001b", "u001B", "u{1b}", "x1b", "x1B", "033", "e"];

pub struct Plain<'a> {
    /// Without colour codes, and with escapes decoded. Those of quotes stay, to show the nesting.
    pub text: Cow<'a, str>,
    edits: Vec<Edit>,
}

struct Edit {
    plain: Range<usize>,
    original_end: usize,
}

impl Plain<'_> {
    pub fn of(original: &str) -> Plain<'_> {
        let mut text = String::new();
        let mut edits = Vec::new();
        let mut copied = 0;
        let mut at = 0;
        let opens = |byte: &u8| matches!(byte, b'\\' | 0x1b);
        while let Some(offset) = original.as_bytes()[at..].iter().position(opens) {
            let start = at + offset;
            let rest = &original[start..];
            let (body, decoded) = match rest.strip_prefix('\u{1b}') {
                Some(body) => (body, colour_code(body).map(|length| (length, None))),
                None => {
                    let body = rest.trim_start_matches('\\');
                    (body, unescape(body))
                }
            };
            at = original.len() - body.len();
            if let Some((length, character)) = decoded {
                text += &original[copied..start];
                let plain_start = text.len();
                text.extend(character);
                at += length;
                copied = at;
                edits.push(Edit { plain: plain_start..text.len(), original_end: at });
            }
        }
        let text = if copied == 0 { original.into() } else { (text + &original[copied..]).into() };
        Plain { text, edits }
    }

    /// Where a part of the plain text stands in the original, less the colour codes around it.
    pub fn original(&self, part: Range<usize>) -> Range<usize> {
        let shift = |at: usize, edits: usize| match self.edits[..edits].last() {
            Some(edit) => edit.original_end + at - edit.plain.end,
            None => at,
        };
        let start = self.text.floor_char_boundary(part.start);
        let end = self.text.ceil_char_boundary(part.end);
        shift(start, self.edits.partition_point(|edit| edit.plain.end <= start))
            ..shift(end, self.edits.partition_point(|edit| edit.plain.start < end))
    }
}

/// The length of the escape that follows a backslash, and the character that it stands for, if any.
fn unescape(body: &str) -> Option<(usize, Option<char>)> {
    let colour = |esc: &&str| Some(esc.len() + colour_code(body.strip_prefix(esc)?)?);
    if let Some(length) = ESC_SPELLINGS.iter().find_map(colour) {
        return Some((length, None));
    }
    let (length, character) = match body.as_bytes().first()? {
        b'n' => (1, '\n'),
        b'r' => (1, '\r'),
        b't' | b'b' | b'f' => (1, '\t'),
        b'/' => (1, '/'),
        b'u' => {
            let character = char::from_u32(u32::from_str_radix(body.get(1..5)?, 16).ok()?);
            (5, character.filter(|c| !matches!(c, '"' | '\\')).unwrap_or('?'))
        }
        _ => return None,
    };
    Some((length, Some(character)))
}
