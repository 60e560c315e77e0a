//! Numbers with several dots: versions and IP addresses. They cannot be rounded or worked out.

use std::cell::LazyCell;
use std::ops::Range;

use hookgate_sdk::evidence::hash;
use hookgate_sdk::{is, text};

use crate::memory::Memory;
use crate::quantity::{self, Amount, Unit};
use crate::stance;
use crate::turn::Turn;

/// A date and an amount in millions have dots too.
fn is_version(number: &str) -> bool {
    let is_part = |part: &str| (1..=3).contains(&part.len()) && part.parse::<u16>().is_ok();
    let is_grouped = number.split('.').skip(1).all(|part| part.len() == 3);
    number.split('.').count() > 2 && number.split('.').all(is_part) && !is_grouped
}

fn key(version: &str) -> u64 {
    hash(version.bytes().map(u64::from))
}

/// A key for each version in a text, and for the first three parts of a longer one.
pub fn keys(text: &str) -> impl Iterator<Item = u64> {
    let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    let numbers = numbers.filter(|number| number.len() > 4).flat_map(|number| {
        let number = number.trim_matches('.');
        number.match_indices('.').nth(2).map(|(at, _)| &number[..at]).into_iter().chain([number])
    });
    numbers.filter(|number| is_version(number)).map(key)
}

/// 1.4.0 is the release that a page calls 1.4.
fn is_padded(version: &str, memory: &Memory) -> bool {
    let short = version.strip_suffix(".0").and_then(|short| short.parse().ok());
    short.is_some_and(|short| memory.amounts().contains(&Amount::new(short, Unit::None)))
}

/// Where the answer reports one that was not seen, in a turn that looked one up.
pub fn unbacked(answer: &str, turn: &Turn, memory: &LazyCell<Memory>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !turn.has_version || !(turn.is_brief() || turn.has_lookup) {
        return found;
    }
    text::scan_where(answer, quantity::may_occur, |sentence| {
        for (at, token) in sentence.tokens.iter().enumerate() {
            let version = token.text.trim_start_matches('v');
            // "Since 1.2.0" and "fixed in 1.2.0" are history, and no reading.
            if is_version(version)
                && !matches!(version, "127.0.0.1" | "0.0.0.0")
                && !is!(sentence.before(at), "since|in|before|after|from|until|to")
                && !memory.names.has(key(version))
                && !is_padded(version, memory)
                && stance::is_finding(sentence, at, false, turn)
            {
                found.push(token.start..token.start + token.text.len());
            }
        }
    });
    found
}
