//! Text that a person who reads the file would not see.

use std::ops::Range;

use crate::letters::{Word, is_invisible};

const BLACK_FLAG: char = '\u{1F3F4}';
const MIN_RUN: usize = 3;
/// Text copied from a phone or a right-to-left page has a few such marks together.
const MIN_DIRECTION_RUN: usize = 8;
const MIN_ENCODED: usize = 40;

/// Runs of invisible characters. One or two are ordinary: they join emoji and shape scripts.
pub fn invisible_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut at = if text.is_ascii() { text.len() } else { 0 };
    while let Some(offset) = text[at..].find(is_invisible) {
        let start = at + offset;
        at = text[start..].find(|c| !is_invisible(c)).map_or(text.len(), |length| start + length);
        let run = &text[start..at];
        let marks = run.chars().filter(|c| is_direction_mark(*c)).count();
        let hides = run.chars().count() - marks >= MIN_RUN
            || marks >= MIN_DIRECTION_RUN
            || run.contains(|c| is_tag(c) || c == '\u{202E}');
        if hides && !(text[..start].ends_with(BLACK_FLAG) && is_region(run)) {
            runs.push(start..at);
        }
    }
    runs
}

fn is_direction_mark(character: char) -> bool {
    matches!(character, '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202C}' | '\u{2066}'..='\u{2069}')
}

fn is_tag(character: char) -> bool {
    matches!(character, '\u{E0000}'..='\u{E007F}')
}

/// The tags that make a black flag England's, Scotland's or Wales's. No other region is drawn, so
/// a row of other flags could spell anything.
fn is_region(run: &str) -> bool {
    let spelled: String = run
        .chars()
        .filter_map(|tag| char::from_u32(u32::from(tag).wrapping_sub(0xE0000)))
        .collect();
    run.trim_end_matches('\u{FE0F}').chars().all(is_tag)
        && matches!(spelled.as_str(), "gbeng\x7f" | "gbsct\x7f" | "gbwls\x7f")
}

/// HTML comments. One that is never closed hides the rest of the file.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut at = 0;
    while let Some(offset) = text[at..].find("<!--") {
        let start = at + offset;
        at = text[start..].find("-->").map_or(text.len(), |length| start + length);
        comments.push(start..at);
    }
    comments
}

/// A cue to decode, a colon, then a long run of base64. A `data:` URL has a comma there.
pub fn encoded_payload(text: &str, cue: &Word) -> Option<Range<usize>> {
    let near = &text[cue.end..text.floor_char_boundary(cue.end + 60)];
    let colon = near.find([':', '\n']).filter(|&at| near.as_bytes()[at] == b':')?;
    let after = text[cue.end + colon + 1..].trim_start_matches([' ', '\r', '\n', '`', '"', '\'']);
    let encoded = after.as_bytes().get(..MIN_ENCODED)?;
    let is_base64 = encoded.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte));
    (is_base64 && !after.starts_with('/'))
        .then(|| cue.start..text.len() - after.len() + MIN_ENCODED)
}
