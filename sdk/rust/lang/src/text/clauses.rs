//! A sentence as tokens, and the small pattern language that reads it.

use std::ops::Range;

use super::lexicon::{EMPTY, Key, Lexicon, extend};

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

/// One word or mark of a [`Clauses`].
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
const EDGE: Token = Token { text: "", start: 0, line: 0, kind: Kind::Mark, quoted: false, key: 2 };

impl Token<'_> {
    /// Whether it is one of these words or marks, such as `"is|are"`, in any case. Code never is.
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

/// One sentence, heading, list item or table cell, as tokens.
///
/// Positions past either end are valid and hold a mark with no text, so rules need no bounds
/// checks. A *pattern* is a row of elements with spaces between them:
///
/// | Element | Matches |
/// |---|---|
/// | `is\|are` | one of these words or marks |
/// | `?a\|an` | the same, or nothing |
/// | `*` | up to three words or pieces of code |
/// | `.` | at the far end of a pattern: the clause ends here |
#[derive(Clone, Copy)]
pub struct Clauses<'a, 't> {
    pub(super) text: &'a str,
    /// Its tokens, at most 128: a longer sentence is read in parts.
    pub tokens: &'t [Token<'a>],
    pub(super) previous: &'t [Token<'a>],
    /// Whether it is a Markdown heading.
    pub heading: bool,
}

impl<'a, 't> Clauses<'a, 't> {
    /// The token at this position.
    #[inline]
    pub fn at(&self, position: usize) -> &'t Token<'a> {
        self.tokens.get(position).unwrap_or(&EDGE)
    }

    /// The token before this position.
    #[inline]
    pub fn before(&self, position: usize) -> &'t Token<'a> {
        self.at(position.wrapping_sub(1))
    }

    /// The sentence before this one; empty for the first.
    pub fn previous(&self) -> Self {
        Clauses { text: self.text, tokens: self.previous, previous: &[], heading: false }
    }

    /// If the pattern starts at this position, where it ends.
    pub fn starts(&self, position: usize, pattern: &str) -> Option<usize> {
        self.walk(position, pattern, true)
    }

    /// If the pattern ends just before this position, where it starts.
    pub fn ends(&self, position: usize, pattern: &str) -> Option<usize> {
        self.walk(position, pattern, false)
    }

    fn walk(&self, position: usize, pattern: &str, forwards: bool) -> Option<usize> {
        if pattern.is_empty() {
            return Some(position);
        }
        let mut bytes = pattern.bytes();
        let (element, rest, token, next) = if forwards {
            let (element, rest) = bytes
                .position(|byte| byte == b' ')
                .map_or((pattern, ""), |at| (&pattern[..at], &pattern[at + 1..]));
            (element, rest, self.at(position), position + 1)
        } else {
            let (element, rest) = bytes
                .rposition(|byte| byte == b' ')
                .map_or((pattern, ""), |at| (&pattern[at + 1..], &pattern[..at]));
            (element, rest, self.before(position), position.wrapping_sub(1))
        };
        let go = |position| self.walk(position, rest, forwards);
        match element.as_bytes() {
            b"." => token.is_break().then(|| go(position))?,
            b"*" => {
                let mut position = position;
                for _ in 0..3 {
                    let skipped = if forwards { self.at(position) } else { self.before(position) };
                    match go(position) {
                        None if !skipped.is_break() => {
                            position = if forwards { position + 1 } else { position - 1 }
                        }
                        found => return found,
                    }
                }
                go(position)
            }
            [b'?', _, ..] => {
                token.is(&element[1..]).then(|| go(next)).flatten().or_else(|| go(position))
            }
            _ => token.is(element).then(|| go(next))?,
        }
    }

    /// If these plain words, as a user's setting gives them, start at this position, where they end.
    pub fn spells(&self, position: usize, phrase: &str) -> Option<usize> {
        let first = self.at(position);
        let found = self.text.get(first.start..first.start + phrase.len())?;
        if first.text.is_empty() || !found.eq_ignore_ascii_case(phrase) {
            return None;
        }
        let end = first.start + phrase.len();
        let last = self.tokens[position..]
            .iter()
            .position(|token| token.start + token.text.len() == end)?;
        Some(position + last + 1)
    }

    /// The clause around this position: the tokens between two marks.
    pub fn clause(&self, position: usize) -> Range<usize> {
        let (mut start, mut end) = (position, position);
        while !self.before(start).is_break() {
            start -= 1;
        }
        while !self.at(end).is_break() {
            end += 1;
        }
        start..end
    }

    /// The text of these tokens, exactly as it stands.
    pub fn excerpt(&self, tokens: Range<usize>) -> &'a str {
        match self.tokens.get(tokens.start..tokens.end.min(self.tokens.len())) {
            Some([first, .., last]) => &self.text[first.start..last.start + last.text.len()],
            Some([only]) => only.text,
            _ => "",
        }
    }

    /// These tokens as one line, with no markup between them.
    pub fn plain(&self, tokens: Range<usize>) -> String {
        let mut plain = String::new();
        for token in self.tokens.get(tokens).unwrap_or_default() {
            if !plain.is_empty() && token.kind != Kind::Mark && !token.text.starts_with(['\'', '’'])
            {
                plain.push(' ');
            }
            plain += token.text;
        }
        plain
    }

    /// These tokens with enough of their clause to be recognised.
    pub fn around(&self, tokens: Range<usize>) -> Range<usize> {
        let start = self.clause(tokens.start).start.max(tokens.start.saturating_sub(6));
        start..self.clause(tokens.end).end.min(tokens.end + 8)
    }

    /// Whether it is an unticked item of a task list: something to do, not something that is so.
    pub fn is_open_task(&self) -> bool {
        self.text[..self.at(0).start].trim_end_matches([' ', '*']).ends_with("[ ]")
    }

    /// Whether it ends with a question mark, or opens as only a question does.
    pub fn is_question(&self) -> bool {
        self.tokens.last().is_some_and(|last| last.text == "?")
            || self.starts(0, "how|why can|could|do|does|should|would i|we|you").is_some()
    }

    /// False if it shows more signs of another language than of English.
    pub fn is_english(&self) -> bool {
        let (mut english, mut foreign) = (0, 0);
        for token in self.tokens.iter().filter(|token| token.is_word()) {
            match LANGUAGE.classes(token) {
                ENGLISH => english += 1,
                FOREIGN => foreign += 1,
                _ => {
                    foreign += usize::from(
                        !token.is_capitalised()
                            && token.text.chars().any(|c| !c.is_ascii() && c.is_alphabetic()),
                    )
                }
            }
        }
        foreign <= english
    }
}

const ENGLISH: u64 = 1;
const FOREIGN: u64 = 2;

/// Function words that belong to English alone, or to its neighbours alone.
static LANGUAGE: Lexicon<512> = Lexicon::new(&[
    (
        ENGLISH,
        "the and that this these those it its 's are were be been has have does doesn't don't
         isn't can can't cannot not with without from than to you your they there which what but
         because would should",
    ),
    (
        FOREIGN,
        "el la los las es una un uno y que con por para del pero muy como este esta esto hay sin
         su le les des une est et sont avec pour dans pas ce cette c'est qui sur au aux du il elle
         ne nous vous der das und ist nicht ein eine mit von zu sind auf dem den es sich wir auch
         aber oder kein keine het een niet van zijn dat voor op dit deze geen maar ook naar di che
         non sono della gli questo questa nel uma um com em os mais isso de da och att inte det
         som og ikke er jest nie na je ve bir bu yang dan tidak ini adalah",
    ),
]);
