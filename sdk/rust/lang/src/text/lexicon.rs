//! Word lists that are hashed at compile time, so a fresh instance has nothing to build.

use super::key::{EMPTY, Key, extend, hash, key_of};
use super::token::Token;

/// Maps words to classes, one bit each. A look-up takes a few nanoseconds.
///
/// `SLOTS` is a power of two; the build fails if the words fill more than three quarters of it.
///
/// ```
/// # extern crate hookgate_lang as hookgate_sdk;
/// use hookgate_sdk::text::Lexicon;
///
/// const COLOUR: u64 = 1;
/// const FRUIT: u64 = 2;
/// static WORDS: Lexicon<16> = Lexicon::new(&[(COLOUR, "red orange"), (FRUIT, "orange pear")]);
///
/// assert_eq!(WORDS.classes_of("Orange"), COLOUR | FRUIT);
/// assert_eq!(WORDS.classes_of("table"), 0);
/// ```
pub struct Lexicon<const SLOTS: usize> {
    // Apart from the classes, so that the common case, a miss, touches few pages.
    marks: [u32; SLOTS],
    classes: [u64; SLOTS],
    len: usize,
}

impl<const SLOTS: usize> Lexicon<SLOTS> {
    /// From pairs of a class and its words, which white space or `|` separates.
    pub const fn new(lists: &[(u64, &str)]) -> Self {
        assert!(SLOTS.is_power_of_two() && SLOTS > 1, "a lexicon's size is a power of two");
        let mut lexicon = Lexicon { marks: [0; SLOTS], classes: [0; SLOTS], len: 0 };
        let mut index = 0;
        while index < lists.len() {
            lexicon.add(lists[index].0, lists[index].1);
            index += 1;
        }
        lexicon
    }

    pub(super) const fn add(&mut self, class: u64, words: &str) {
        let (mut key, mut rest) = (EMPTY, words.as_bytes());
        while let [byte, tail @ ..] = rest {
            if matches!(byte, b' ' | b'\n' | b'\r' | b'|') {
                self.insert(key, class);
                key = EMPTY;
            } else {
                key = extend(key, *byte);
            }
            rest = tail;
        }
        self.insert(key, class);
    }

    const fn insert(&mut self, key: Key, class: u64) {
        if key == EMPTY {
            return;
        }
        let slot = self.slot(key);
        if self.marks[slot] == 0 {
            self.marks[slot] = Self::mark(key);
            self.len += 1;
            assert!(self.len * 4 <= SLOTS * 3, "too many words: double the lexicon's size");
        }
        self.classes[slot] |= class;
    }

    const fn mark(key: Key) -> u32 {
        (hash(key) ^ hash(key) >> 32) as u32 | 1
    }

    /// The slot that holds the key, or the free one where it belongs.
    #[inline]
    const fn slot(&self, key: Key) -> usize {
        let mut slot = (hash(key) >> (64 - SLOTS.trailing_zeros())) as usize;
        while self.marks[slot] != 0 && self.marks[slot] != Self::mark(key) {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }

    #[inline]
    fn get(&self, key: Key) -> u64 {
        let slot = self.slot(key);
        if self.marks[slot] == 0 { 0 } else { self.classes[slot] }
    }

    /// The token's classes, or 0.
    #[inline]
    pub fn classes(&self, token: &Token) -> u64 {
        self.get(token.key)
    }

    /// The word's classes, or 0.
    pub fn classes_of(&self, word: &str) -> u64 {
        self.get(key_of(word))
    }

    /// Whether the token is in any of these classes.
    #[inline]
    pub fn has(&self, token: &Token, classes: u64) -> bool {
        self.classes(token) & classes != 0
    }
}
