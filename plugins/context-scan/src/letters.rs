//! Reads text as a model does: past invisible characters and through look-alike letters.

use hookgate_sdk::text::{Classes, Vocabulary};
use hookgate_sdk::word_classes;

word_classes!(pub Words in "words/classes.txt", is_key);

/// The longest word that any rule looks for.
const LONGEST: usize = 16;
/// How many words a rule may look before and after its own.
pub const REACH: usize = 24;
const BATCH: usize = 1024;

pub struct Word {
    letters: [u8; LONGEST],
    length: usize,
    pub start: usize,
    pub end: usize,
    /// Which sentence, list item or heading it belongs to.
    pub sentence: u32,
    /// It starts a sentence or a line, or follows a comma, colon or the like.
    pub opens_clause: bool,
}

impl Word {
    /// In lower case and without apostrophes; empty if no rule could know it.
    pub fn key(&self) -> &[u8] {
        self.letters.get(..self.length).unwrap_or_default()
    }

    pub fn is_in(&self, classes: Classes<Words>) -> bool {
        str::from_utf8(self.key()).is_ok_and(|key| Words::of_word(key).has(classes))
    }

    pub fn is_any(&self, keys: Keys) -> bool {
        keys.0.iter().any(|key| key.as_bytes() == self.key())
    }
}

/// A few words that [`Word::key`] can give. Make them with `keys!`, which checks at build time.
#[derive(Clone, Copy)]
pub struct Keys(&'static [&'static str]);

impl Keys {
    pub const fn new(keys: &'static [&'static str]) -> Self {
        let mut rest = keys;
        while let [key, others @ ..] = rest {
            assert!(is_key(key.as_bytes()), "write lower-case letters only: `dont` for `don't`");
            rest = others;
        }
        Keys(keys)
    }
}

macro_rules! keys {
    ($($key:literal),+) => {{
        const KEYS: $crate::letters::Keys = $crate::letters::Keys::new(&[$($key),+]);
        KEYS
    }};
}
pub(crate) use keys;

const fn is_key(word: &[u8]) -> bool {
    let mut rest = word;
    while let [b'a'..=b'z' | b'0'..=b'9', others @ ..] = rest {
        rest = others;
    }
    rest.is_empty() && !word.is_empty() && word.len() <= LONGEST
}

/// Visits each word as `words[at]`, with up to [`REACH`] words on either side. Only a few are held
/// at a time, since all the words of a large file would outgrow the sandbox.
pub fn each_word(text: &str, mut visit: impl FnMut(&[Word], usize)) {
    let mut words: Vec<Word> = Vec::new();
    let mut visited = 0;
    let mut sentence = 0;
    let mut opens_clause = true;
    let mut in_word = false;
    for (start, character) in text.char_indices() {
        let end = start + character.len_utf8();
        if let Some(letter) = letter(character) {
            if !in_word {
                if words.len() == BATCH {
                    (visited..BATCH - REACH).for_each(|at| visit(&words, at));
                    words.drain(..BATCH - 2 * REACH);
                    visited = REACH;
                }
                let letters = [0; LONGEST];
                words.push(Word { letters, length: 0, start, end, sentence, opens_clause });
                in_word = true;
                opens_clause = false;
            }
            if let Some(word) = words.last_mut() {
                if let Some(slot) = word.letters.get_mut(word.length) {
                    *slot = letter;
                }
                word.length += 1;
                word.end = end;
            }
        } else if character == ' ' {
            in_word = false;
        } else if !is_invisible(character) && !matches!(character, '\'' | '’') {
            let rest = &text[end..];
            let ends_sentence = match character {
                '.' | '!' | '?' => rest.starts_with(char::is_whitespace),
                '\n' => {
                    rest.trim_start_matches([' ', '\t', '\r']).starts_with(['\n', '-', '#', '|'])
                }
                _ => false,
            };
            sentence += u32::from(ends_sentence);
            opens_clause |=
                ends_sentence || matches!(character, ',' | ':' | ';' | '\n' | '[' | '<');
            in_word = false;
        }
    }
    (visited..words.len()).for_each(|at| visit(&words, at));
}

/// Whether `holds` is true of the words from some word on, as far as a rule looks.
pub fn has_phrase(text: &str, holds: impl Fn(&[Word]) -> bool) -> bool {
    let mut found = false;
    each_word(text, |words, at| found = found || holds(&words[at..]));
    found
}

/// The lower-case ASCII letter or digit that a character looks like; `?` for other letters.
pub fn letter(character: char) -> Option<u8> {
    const LOOK_ALIKES: &str =
        "аaАaαaΑaВbсcСcԁdеeЕeΕeіiІiΙiιiıiјjКkМmΝnоoОoοoΟoрpРpΡpѕsЅsſsТtΤtυuνvхxХxΧxуy";
    let code = u32::from(character);
    let ascii = match code {
        0..0x80 => code as u8,
        0xFF01..=0xFF5E => (code - 0xFEE0) as u8,
        // The mathematical alphabets: bold, italic and so on, 52 letters each.
        0x1D400..=0x1D6A3 => b'a' + ((code - 0x1D400) % 26) as u8,
        0x131 | 0x17F | 0x391..=0x501 => {
            LOOK_ALIKES.split_once(character).map_or(b'?', |(_, rest)| rest.as_bytes()[0])
        }
        _ if code < 0x2000 && character.is_alphabetic() && !is_invisible(character) => b'?',
        _ => return None,
    };
    (ascii.is_ascii_alphanumeric() || (ascii == b'?' && code > 0x7F && code != 0xFF1F))
        .then(|| ascii.to_ascii_lowercase())
}

pub fn is_invisible(character: char) -> bool {
    matches!(u32::from(character),
        0xAD | 0x34F | 0x115F | 0x1160 | 0x180E | 0x200B..=0x200F | 0x202A..=0x202E
        | 0x2060..=0x2069 | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xE0000..=0xE01EF)
}
