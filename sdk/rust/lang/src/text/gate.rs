//! Rules out most patterns by one token, before their text is read.

use super::key::{EMPTY, Key, extend, hash};
use super::token::Token;

/// A Bloom filter of the tokens at which a pattern can begin to match.
#[derive(Clone, Copy, Debug)]
pub struct Gate(u64);

impl Gate {
    pub(super) const OPEN: Gate = Gate(u64::MAX);

    /// For a pattern that is read in this direction.
    pub const fn of(pattern: &str, forwards: bool) -> Gate {
        let (mut rest, mut gate) = (pattern.as_bytes(), 0);
        loop {
            let mut length = 0;
            while length < rest.len()
                && rest[if forwards { length } else { rest.len() - 1 - length }] != b' '
            {
                length += 1;
            }
            let (left, right) = rest.split_at(if forwards { length } else { rest.len() - length });
            let (element, others) = if forwards { (left, right) } else { (right, left) };
            match element {
                b"" | b"." | b"*" => return Gate::OPEN,
                [b'?', _, ..] => gate |= alternatives(element.split_at(1).1),
                _ => return Gate(gate | alternatives(element)),
            }
            rest = match (others, forwards) {
                ([_, others @ ..], true) | ([others @ .., _], false) => others,
                _ => return Gate::OPEN,
            };
        }
    }

    /// False only if the pattern cannot match with this token first.
    #[inline(always)]
    pub(super) fn admits(self, token: &Token) -> bool {
        bits(token.key) & !self.0 == 0
    }
}

#[inline(always)]
const fn bits(key: Key) -> u64 {
    1 << (hash(key) >> 58) | 1 << (hash(key) >> 52 & 63)
}

const fn alternatives(mut words: &[u8]) -> u64 {
    let (mut key, mut all) = (EMPTY, 0);
    while let [byte, rest @ ..] = words {
        if *byte == b'|' {
            all |= bits(key);
            key = EMPTY;
        } else {
            key = extend(key, *byte);
        }
        words = rest;
    }
    all | bits(key)
}
