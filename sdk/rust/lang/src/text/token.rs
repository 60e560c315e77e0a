//! One word or mark of a scanned sentence.

use super::key::{EMPTY, Key, extend};

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A word or number. `go-git`, `Node.js`, `100%` and `can't` are one each; `it's` is two.
    Word,
    /// Punctuation; every dash and arrow reads as `-`. Emphasis, quotation marks and emoji give no token.
    Mark,
    /// Inline code, without its backticks, or a URL.
    Code,
}

/// One word or mark of a [`Clauses`](super::Clauses).
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// As it stands in the text.
    pub text: &'a str,
    /// Where it starts, in bytes.
    pub start: usize,
    /// Its line, from 1.
    pub line: u32,
    /// What it is.
    pub kind: Kind,
    /// Whether it stands between quotation marks.
    pub quoted: bool,
    pub(super) key: Key,
}

/// What lies past either end of a sentence.
pub(super) const EDGE: Token =
    Token { text: "", start: 0, line: 0, kind: Kind::Mark, quoted: false, key: 2 };

impl Token<'_> {
    /// Whether it is one of these words or marks, such as `"is|are"`, in any case. Code never is.
    /// [`is!`](crate::is) also checks them at build time.
    pub fn is(&self, words: &str) -> bool {
        let mut key = EMPTY;
        for byte in words.bytes() {
            if byte != b'|' {
                key = extend(key, byte);
            } else if key == self.key {
                return true;
            } else {
                key = EMPTY;
            }
        }
        key == self.key
    }

    #[doc(hidden)]
    #[inline(never)]
    pub fn __has_key(&self, keys: &[u64]) -> bool {
        keys.contains(&self.key)
    }

    /// Whether it is a word.
    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }

    /// Whether it starts with a digit.
    pub fn is_number(&self) -> bool {
        self.is_word() && self.text.starts_with(|first: char| first.is_ascii_digit())
    }

    /// Whether it is a word that starts with a capital letter.
    pub fn is_capitalised(&self) -> bool {
        self.is_word() && self.text.starts_with(char::is_uppercase)
    }

    /// Whether it ends a clause: punctuation other than a slash, or an end of the sentence.
    pub fn is_break(&self) -> bool {
        self.kind == Kind::Mark && self.text != "/"
    }
}
