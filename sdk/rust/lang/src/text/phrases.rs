//! Lists of words and phrases, indexed at compile time.

use std::ops::Range;

use super::words::{EMPTY_KEY, Word, extend_key};

/// Builds [`Phrases`](crate::text::Phrases) from words separated by single spaces.
#[macro_export]
macro_rules! phrases {
    ($($phrase:expr),* $(,)?) => {{
        const LIST: &[&str] = &[$($phrase),*];
        const SLOTS: usize = (LIST.len() * 4).next_power_of_two();
        const INDEX: [u32; SLOTS] = $crate::text::__index(LIST);
        $crate::text::Phrases::__new(LIST, &INDEX)
    }};
}

/// A fixed list of phrases, matched by whole words and ignoring ASCII case. See [`phrases!`].
#[derive(Clone, Copy, Debug)]
pub struct Phrases {
    list: &'static [&'static str],
    /// Open addressing on the first word's key: its high half, then the phrase's number from 1.
    slots: &'static [u32],
}

const NUMBER: u32 = 0xffff;

#[doc(hidden)]
pub const fn index<const SLOTS: usize>(list: &[&str]) -> [u32; SLOTS] {
    let mut slots = [0; SLOTS];
    let mut number = 0;
    while number < list.len() {
        let bytes = list[number].as_bytes();
        let (mut key, mut at) = (EMPTY_KEY, 0);
        while at < bytes.len() && bytes[at] != b' ' {
            key = extend_key(key, bytes[at]);
            at += 1;
        }
        // Punctuation is never part of a word, so such a phrase could never match.
        at = 0;
        while at < bytes.len() {
            let allowed = bytes[at] == b'\'' || !bytes[at].is_ascii_punctuation();
            assert!(allowed, "a phrase is words and spaces: write `trade off` for `trade-off`");
            at += 1;
        }
        let mut slot = key as usize % SLOTS;
        while slots[slot] != 0 {
            slot = (slot + 1) % SLOTS;
        }
        number += 1;
        slots[slot] = (key & !NUMBER) | number as u32;
    }
    slots
}

/// How many words `phrase` covers if `words` start with it. For phrases from settings.
#[expect(clippy::disallowed_methods, reason = "the phrase is not known at build time")]
pub fn phrase_at(phrase: &str, words: &[Word]) -> Option<usize> {
    let mut count = 0;
    for part in phrase.split([' ', '-']).filter(|part| !part.is_empty()) {
        words.get(count).filter(|word| word.is(part))?;
        count += 1;
    }
    (count > 0).then_some(count)
}

/// Many phrases share a first word; the second's first letter rules most of them out.
#[inline]
fn may_go_on(phrase: &str, words: &[Word]) -> bool {
    match phrase.as_bytes().get(words[0].text.len()..) {
        Some([b' ', letter, ..]) if words[0].text.is_ascii() => {
            words.get(1).is_some_and(|next| next.text.as_bytes()[0].eq_ignore_ascii_case(letter))
        }
        _ => true,
    }
}

impl Phrases {
    #[doc(hidden)]
    pub const fn __new(list: &'static [&'static str], slots: &'static [u32]) -> Self {
        Phrases { list, slots }
    }

    /// The length in words of the longest phrase that `words` start with.
    #[inline]
    pub fn starts(&self, words: &[Word]) -> Option<usize> {
        let key = words.first()?.key;
        let mask = self.slots.len() - 1;
        let (mut slot, mut longest) = (key as usize & mask, None);
        while self.slots[slot] != 0 {
            if self.slots[slot] & !NUMBER == key & !NUMBER {
                let phrase = self.list[(self.slots[slot] & NUMBER) as usize - 1];
                if may_go_on(phrase, words) {
                    longest = longest.max(phrase_at(phrase, words));
                }
            }
            slot = (slot + 1) & mask;
        }
        longest
    }

    /// Whether this one word is in the list.
    pub fn has(&self, word: &Word) -> bool {
        self.starts(std::slice::from_ref(word)).is_some()
    }

    /// Every match, as a range of `words`.
    pub fn find_all<'a>(&'a self, words: &'a [Word]) -> impl Iterator<Item = Range<usize>> + 'a {
        (0..words.len()).filter_map(|at| Some(at..at + self.starts(&words[at..])?))
    }

    /// The first match, as a range of `words`.
    pub fn find(&self, words: &[Word]) -> Option<Range<usize>> {
        self.find_all(words).next()
    }

    /// Whether any phrase occurs in `words`.
    pub fn occurs_in(&self, words: &[Word]) -> bool {
        self.find(words).is_some()
    }
}
