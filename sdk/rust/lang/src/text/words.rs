//! Splitting text into words.

/// A run of letters and digits, with any apostrophes inside it: `can't` is one word, `plan-mode` two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    /// As written.
    pub text: &'a str,
    /// Where it starts, in bytes.
    pub start: usize,
    /// A hash that ignores ASCII case and the kind of apostrophe.
    pub(super) key: u32,
}

pub(super) const EMPTY_KEY: u32 = 0x811c_9dc5;

pub(super) const fn extend_key(key: u32, byte: u8) -> u32 {
    (key ^ byte.to_ascii_lowercase() as u32).wrapping_mul(0x0100_0193)
}

impl Word<'_> {
    /// Where it ends, in bytes.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it is `word`, ignoring ASCII case and the kind of apostrophe.
    pub fn is(&self, word: &str) -> bool {
        let plain = |c: char| if c == '’' { '\'' } else { c.to_ascii_lowercase() };
        self.text.eq_ignore_ascii_case(word)
            || (self.text.len() > word.len()
                && self.text.chars().map(plain).eq(word.chars().map(plain)))
    }

    #[doc(hidden)]
    #[expect(clippy::disallowed_methods, reason = "`word_is!` has checked the words")]
    pub fn __is_any(&self, keys: &[u32], words: &str) -> bool {
        let listed = keys.iter().position(|key| *key == self.key);
        listed.and_then(|at| words.split('|').nth(at)).is_some_and(|word| self.is(word))
    }

    /// Whether it ends with `suffix`, ignoring ASCII case.
    pub fn ends_with(&self, suffix: &str) -> bool {
        let start = self.text.len().checked_sub(suffix.len());
        start.is_some_and(|start| {
            self.text.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes())
        })
    }

    /// Whether it starts with a capital letter.
    pub fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    /// Whether it starts with a digit.
    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

/// The length of the letter or digit at `at`, if there is one.
#[inline(always)]
pub(super) fn letter(text: &str, at: usize) -> Option<usize> {
    match *text.as_bytes().get(at)? {
        byte if byte.is_ascii() => byte.is_ascii_alphanumeric().then_some(1),
        _ => wide_letter(text, at),
    }
}

#[inline(never)]
fn wide_letter(text: &str, at: usize) -> Option<usize> {
    // Curly quotes, dashes, arrows, ticks and emoji are common, and Unicode's tables are slow.
    match text.as_bytes()[at..] {
        [0xe2, 0x80 | 0x87..=0x8f | 0x94..=0x9c, ..] | [0xf0, 0x9f, 0x8c..=0xab, ..] => None,
        [0xe2, 0x86, 0x90..=0xbf, ..] => None,
        _ => text.get(at..)?.chars().next().filter(|c| c.is_alphanumeric()).map(char::len_utf8),
    }
}

/// The word that starts at `start`, if one does.
#[inline(never)]
pub(super) fn word_at(text: &str, start: usize) -> Option<Word<'_>> {
    let bytes = text.as_bytes();
    let (mut at, mut key) = (start, EMPTY_KEY);
    loop {
        while let Some(&byte) = bytes.get(at).filter(|byte| byte.is_ascii_alphanumeric()) {
            key = extend_key(key, byte);
            at += 1;
        }
        if let Some(length) = letter(text, at) {
            key = bytes[at..at + length].iter().fold(key, |key, &byte| extend_key(key, byte));
            at += length;
            continue;
        }
        let apostrophe = match bytes[at..] {
            [b'\'', ..] => 1,
            [0xe2, 0x80, 0x99, ..] => 3,
            _ => break,
        };
        if at == start || letter(text, at + apostrophe).is_none() {
            break;
        }
        key = extend_key(key, b'\'');
        at += apostrophe;
    }
    (at > start).then(|| Word { text: &text[start..at], start, key })
}

/// Every word of `text`, code and quotations included.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut found = Vec::with_capacity(text.len() / 5);
    found.extend(each_word(text));
    found
}

/// As [`words`], reading no further than it is asked to.
pub fn each_word(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let word = next_word(text, at)?;
        at = word.end();
        Some(word)
    })
}

#[inline(never)]
fn next_word(text: &str, mut at: usize) -> Option<Word<'_>> {
    loop {
        let byte = *text.as_bytes().get(at)?;
        if (byte.is_ascii_alphanumeric() || !byte.is_ascii())
            && let Some(word) = word_at(text, at)
        {
            return Some(word);
        }
        at += 1;
    }
}
