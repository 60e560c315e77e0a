//! Characters that control a terminal or hide text, and how to show them.

use std::borrow::Cow;

use icu_properties::props::{
    BidiClass, BinaryProperty, DefaultIgnorableCodePoint, EnumeratedProperty, GeneralCategory,
    VariationSelector,
};

/// Spells out hidden characters, as `\u{202e}`. Line breaks and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape_hidden(text, |c| c.escape_unicode().to_string())
}

/// The same JSON, with hidden characters as escapes. `serde_json` escapes only those below U+0020.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    escape_hidden(json, |c| {
        c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

/// Replaces each hidden character with its spelling, unless an emoji or a script needs it there.
pub fn escape_hidden(text: &str, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    let mut escaped = String::new();
    let mut copied = 0;
    for (at, c) in text.char_indices().filter(|(_, c)| is_hidden(*c)) {
        let end = at + c.len_utf8();
        if !is_needed(&text[..at], c, &text[end..]) {
            escaped.extend([&text[copied..at], &spell(c)]);
            copied = end;
        }
    }
    if copied == 0 { text.into() } else { (escaped + &text[copied..]).into() }
}

/// Unicode's controls, format characters, line separators, and whatever else it draws as nothing.
fn is_hidden(c: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    if c.is_ascii() {
        return c.is_control() && !matches!(c, '\n' | '\t');
    }
    match GeneralCategory::for_char(c) {
        Control | LineSeparator | ParagraphSeparator => true,
        // The Arabic signs that span a number are visible.
        Format => BidiClass::for_char(c) != BidiClass::ArabicNumber,
        _ => DefaultIgnorableCodePoint::for_char(c),
    }
}

/// Whether the hidden character `c` has an ordinary use between these texts. It has none within
/// ASCII, and none in a run that could carry a message.
fn is_needed(before: &str, c: char, after: &str) -> bool {
    let ends_in_symbol = |text: &str| text.ends_with(|c: char| !c.is_ascii() && !is_hidden(c));
    let is_right_to_left =
        |c| matches!(BidiClass::for_char(c), BidiClass::RightToLeft | BidiClass::ArabicLetter);
    match c {
        '\r' => after.starts_with('\n'),
        // Joiners, in emoji and in Persian or Indic words.
        '\u{200c}' | '\u{200d}' => {
            ends_in_symbol(before.strip_suffix('\u{fe0f}').unwrap_or(before))
        }
        // Direction marks, beside a right-to-left word or its punctuation.
        '\u{200e}' | '\u{200f}' | '\u{61c}' => {
            let letter = before.chars().rev().take(4).find(|c| c.is_alphabetic());
            let mut neighbours = letter.into_iter().chain(after.chars().next());
            !before.ends_with(is_hidden) && neighbours.any(|c| is_right_to_left(c) && !is_hidden(c))
        }
        '\u{e0020}'..='\u{e007f}' => is_in_flag(before, c, after),
        _ if VariationSelector::for_char(c) => {
            ends_in_symbol(before)
                || (after.starts_with('\u{20e3}') && !before.ends_with(is_hidden))
        }
        _ => false,
    }
}

/// Whether a tag character belongs to the flag of England, Scotland or Wales. No other is drawn.
fn is_in_flag(before: &str, tag: char, after: &str) -> bool {
    ["gbeng\x7f", "gbsct\x7f", "gbwls\x7f"].iter().any(|region| {
        let tags = region.chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c)));
        let flag: String = std::iter::once('🏴').chain(tags).collect();
        flag.match_indices(tag).any(|(at, tag)| {
            before.ends_with(&flag[..at]) && after.starts_with(&flag[at + tag.len()..])
        })
    })
}

/// The length of the colour or cursor code that `rest` starts with, where `rest` follows an ESC.
/// Codes that carry text, such as links and titles, do not count: that text must still be read.
pub fn colour_code(rest: &str) -> Option<usize> {
    if rest.starts_with("(B") {
        return Some(2);
    }
    let is_parameter = |c: char| c.is_ascii_digit() || ";:?".contains(c);
    let last = rest.strip_prefix('[')?.trim_start_matches(is_parameter);
    last.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| rest.len() - last.len() + 1)
}

/// Captured terminal output as it reads on the screen.
pub fn without_colours(text: &str) -> String {
    let mut pieces = text.split('\u{1b}');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match colour_code(piece) {
            Some(length) => plain += &piece[length..],
            None => plain.extend(["\u{1b}", piece]),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    const WALES: &str = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";

    #[test]
    fn every_kind_of_hidden_character_is_spelled_out() {
        let hidden = "\0\r\u{1b}\u{7f}\u{85}\u{9b}\u{ad}\u{34f}\u{61c}\u{180e}\u{200b}\u{200d}\
                      \u{200f}\u{2028}\u{202e}\u{2066}\u{3164}\u{fe0f}\u{feff}\u{fff9}\u{e0041}\u{e0100}";
        for c in hidden.chars() {
            let text = format!("a{c}b");
            assert_eq!(printable(&text), format!("a{}b", c.escape_unicode()));
            let json = printable_json(&serde_json::to_string(&text).unwrap()).into_owned();
            assert!(json.bytes().all(|byte| byte.is_ascii_graphic()), "{json}");
            assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }

    #[test]
    fn emoji_and_prose_stay_as_they_are() {
        for text in [
            "👩\u{200d}🔬 ❤\u{fe0f}\u{200d}🔥 3\u{fe0f}\u{20e3} 👍🏽",
            WALES,
            "\u{200f}שלום!\u{200f} (v2)",
            "می\u{200c}خواهم \u{600}١٢",
            "葛\u{e0100}\tcafe\u{301}\r\n",
        ] {
            assert_eq!(printable(text), text);
        }
    }

    #[test]
    fn an_emoji_or_a_right_to_left_word_shelters_nothing_more() {
        for (text, expected) in [
            ("😀\u{fe0f}\u{fe01}", "😀\u{fe0f}\\u{fe01}"),
            ("😀\u{200d}\u{200c}", "😀\u{200d}\\u{200c}"),
            ("🏴\u{e0067}\u{e007f}", "🏴\\u{e0067}\\u{e007f}"),
            (&format!("{WALES}\u{e0067}"), &format!("{WALES}\\u{{e0067}}")),
            ("א\u{200f}\u{200f}\u{202e}", "א\u{200f}\\u{200f}\\u{202e}"),
        ] {
            assert_eq!(printable(text), *expected);
        }
    }
}
