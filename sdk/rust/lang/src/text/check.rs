//! The build-time checks behind the macros: could the tokeniser ever produce this?

use super::key::{EMPTY, extend};
use super::words::{EMPTY_KEY, extend_key};

pub type Checked = Result<(), &'static str>;

/// Fails the build with the fault and the text that has it.
pub const fn require(checked: Checked, text: &'static str) -> &'static str {
    let Err(fault) = checked else { return text };
    // A constant cannot format a message of several parts.
    let mut message = [b' '; 2048];
    let length = fault.len() + 1 + text.len();
    if length <= message.len() {
        let (used, _) = message.split_at_mut(length);
        used.split_at_mut(fault.len()).0.copy_from_slice(fault.as_bytes());
        used.split_at_mut(fault.len() + 1).1.copy_from_slice(text.as_bytes());
        if let Ok(message) = str::from_utf8(used) {
            panic!("{}", message);
        }
    }
    panic!("{}", fault)
}

/// Alternatives for a token of `scan`: `is|'s`.
pub const fn tokens(text: &str) -> Checked {
    alternatives(text.as_bytes(), true)
}

/// Alternatives for a word of `Prose`: `is|it's`.
pub const fn words(text: &str) -> Checked {
    alternatives(text.as_bytes(), false)
}

/// The three parts of a cue.
pub const fn cue(before: &str, anchor: &str, after: &str) -> Checked {
    match (pattern(before, false), pattern(after, true)) {
        (Err(fault), _) if !before.is_empty() => Err(fault),
        (_, Err(fault)) if !after.is_empty() => Err(fault),
        _ => tokens(anchor),
    }
}

/// A pattern of `Clauses`, read in this direction.
pub const fn pattern(text: &str, forwards: bool) -> Checked {
    let mut remaining = Some(text.as_bytes());
    let mut is_first = true;
    while let Some(text) = remaining {
        let (element, rest) = split(text, b' ');
        let is_far_end = if forwards { rest.is_none() } else { is_first };
        let checked = match element {
            [] => Err("a stray space in"),
            b"." if !is_far_end => Err("a `.` that is not at the far end of"),
            b"." | b"*" => Ok(()),
            [b'?', _, ..] => alternatives(element.split_at(1).1, true),
            _ => alternatives(element, true),
        };
        if checked.is_err() {
            return checked;
        }
        remaining = rest;
        is_first = false;
    }
    Ok(())
}

const fn alternatives(text: &[u8], are_tokens: bool) -> Checked {
    let (first, rest) = split(text, b'|');
    if first.is_empty() {
        return Err("an empty alternative in");
    }
    if !(if are_tokens { is_token(first) } else { is_word(first) }) {
        return Err("a capital, a space, or a word that the tokeniser would split, in");
    }
    match rest {
        Some(rest) if lists(rest, first) => Err("a repeated alternative in"),
        Some(rest) => alternatives(rest, are_tokens),
        None => Ok(()),
    }
}

const fn lists(alternatives: &[u8], word: &[u8]) -> bool {
    let mut remaining = Some(alternatives);
    while let Some(text) = remaining {
        let (first, rest) = split(text, b'|');
        if first.eq_ignore_ascii_case(word) {
            return true;
        }
        remaining = rest;
    }
    false
}

/// What stands before the first `separator`, and what follows it.
const fn split(text: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    let mut at = 0;
    while at < text.len() {
        if text[at] == separator {
            return (text.split_at(at).0, Some(text.split_at(at + 1).1));
        }
        at += 1;
    }
    (text, None)
}

/// Whether `text` starts with a lower-case letter or a digit. A constant has no Unicode tables, so
/// beyond ASCII only the common punctuation, symbols and emoji are refused.
const fn starts_with_letter(text: &[u8]) -> bool {
    match text {
        [0xe2, 0x80..=0xaf, ..] | [0xf0, 0x9f, ..] | [0xc2, 0xa0..=0xa9 | 0xab | 0xbb, ..] => false,
        [first, ..] => first.is_ascii_lowercase() || first.is_ascii_digit() || !first.is_ascii(),
        [] => false,
    }
}

pub const fn is_token(mut text: &[u8]) -> bool {
    match text {
        [b',' | b';' | b':' | b'(' | b')' | b'/' | b'-' | b'.' | b'!' | b'?'] => return true,
        b"'s" | b"'re" | b"'ve" | b"'ll" | b"'d" | b"'m" => return true,
        _ if !starts_with_letter(text) => return false,
        _ => {}
    }
    while let [first, rest @ ..] = text {
        let is_joined = match first {
            b'-' | b'.' | b'_' | b'&' | b'@' => starts_with_letter(rest),
            b'%' | b'+' | b'#' => true,
            b'\'' => matches!(rest, [b't', ..]),
            _ => starts_with_letter(text),
        };
        if !is_joined {
            return false;
        }
        text = rest;
    }
    true
}

const fn is_word(mut text: &[u8]) -> bool {
    while starts_with_letter(text) {
        text = match text {
            [_, b'\'', rest @ ..] => rest,
            [_] => return true,
            _ => text.split_at(1).1,
        };
    }
    false
}

pub const fn is_phrase(text: &[u8]) -> bool {
    match split(text, b' ') {
        (word, Some(rest)) => is_word(word) && is_phrase(rest),
        (word, None) => is_word(word),
    }
}

/// How many alternatives `text` has.
pub const fn count(text: &str) -> usize {
    let mut count = 1;
    let mut remaining = text.as_bytes();
    while let (_, Some(rest)) = split(remaining, b'|') {
        count += 1;
        remaining = rest;
    }
    count
}

/// The keys of `N` alternatives: as tokens, and as words.
pub const fn keys<const N: usize>(text: &str) -> ([u64; N], [u32; N]) {
    let mut keys = ([EMPTY; N], [EMPTY_KEY; N]);
    let mut index = 0;
    let mut remaining = text.as_bytes();
    while let [byte, rest @ ..] = remaining {
        if *byte == b'|' {
            index += 1;
        } else {
            keys.0[index] = extend(keys.0[index], *byte);
            keys.1[index] = extend_key(keys.1[index], *byte);
        }
        remaining = rest;
    }
    keys
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text;

    #[test]
    fn bad_patterns_are_refused() {
        for (text, fault) in [
            ("", "stray space"),
            ("is  not", "stray space"),
            ("is ", "stray space"),
            ("is |are", "empty alternative"),
            ("is||are", "empty alternative"),
            ("?a|", "empty alternative"),
            ("is|are|is", "repeated"),
            ("it's", "would split"),
            ("can’t", "would split"),
            ("and/or", "would split"),
            ("=", "would split"),
            ("Safari", "capital"),
            (". is", "far end"),
        ] {
            assert!(pattern(text, true).is_err_and(|own| own.contains(fault)), "{text}");
        }
        assert!(pattern("is .", false).is_err() && tokens("a b").is_err());
        assert!(
            cue("", "it's", "").is_err()
                && cue("a |b", "c", "").is_err()
                && cue("", "c", "").is_ok()
        );
        assert!(words("plan-mode").is_err() && words("'s").is_err());
        assert_eq!(pattern("it 's|can't ?a|an * 100%|plan-mode|, .", true), Ok(()));
        assert_eq!(words("it's|sí"), Ok(()));
    }

    #[test]
    fn the_checks_agree_with_the_tokenisers() {
        let pieces = ["", "a", "t", "7", "é", "'", "-", ".", "_", "%", "#", "/", " ", "—", "🙂"];
        for number in 0..pieces.len().pow(4) {
            let piece = |place| pieces[number / pieces.len().pow(place) % pieces.len()];
            let entry = format!("x{}", [0, 1, 2, 3].map(piece).concat());
            let mut is_scanned = false;
            text::scan(&entry, |sentence| is_scanned |= sentence.at(0).text == entry);
            assert_eq!(is_token(entry.as_bytes()), is_scanned, "{entry}");
            let words = Vec::from_iter(text::words(&entry).iter().map(|word| word.text));
            assert_eq!(is_phrase(entry.as_bytes()), words.join(" ") == entry, "{entry}");
        }
    }

    #[test]
    #[should_panic(expected = "words.txt:2")]
    fn a_bad_entry_is_refused_with_its_place() {
        crate::__check_entries!(is_phrase, "it's" "words.txt:1" "trade-off" "words.txt:2");
    }
}
