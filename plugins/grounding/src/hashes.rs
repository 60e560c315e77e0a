//! Checksums and commit ids.

use std::cell::LazyCell;
use std::ops::Range;

use hookgate_sdk::evidence::hash;
use hookgate_sdk::{ledger, text, word_is};

use crate::memory::Memory;
use crate::turn::Turn;
use crate::{quantity, stance};

/// The lengths at which a hash is compared: as git shortens it, and as MD5, SHA-1 and SHA-256 end.
const PREFIXES: [usize; 4] = [7, 32, 40, 64];

fn is_hash(word: &str) -> bool {
    word.len() >= PREFIXES[0] && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn prefixes(word: &str) -> impl Iterator<Item = u64> {
    let prefixes = PREFIXES.into_iter().filter_map(|length| word.get(..length));
    prefixes.map(|prefix| hash(prefix.bytes().map(|byte| u64::from(byte.to_ascii_lowercase()))))
}

/// A key for each hash in a text.
pub fn keys(text: &str) -> impl Iterator<Item = u64> {
    let words = text.split(|c: char| !c.is_ascii_hexdigit());
    words.filter(|word| is_hash(word) && word.contains(char::is_alphabetic)).flat_map(prefixes)
}

/// How many hashes the text shows, other than in the headers of a diff.
pub fn count(text: &str) -> usize {
    let lines = text.lines().filter(|line| !line.starts_with("index "));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric()));
    words
        .filter(|word| is_hash(word) && is_mixed(word) && !is_placeholder(&word[..PREFIXES[0]]))
        .count()
}

fn is_mixed(hash: &str) -> bool {
    hash[..PREFIXES[0]].contains(char::is_alphabetic) && hash.contains(char::is_numeric)
}

/// Where the answer reports a hash that was not seen, in a turn in which a tool gave one.
pub fn unbacked(answer: &str, turn: &Turn, memory: &LazyCell<Memory>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !turn.has_hash {
        return found;
    }
    let is_unseen = |word: &str| {
        is_hash(word)
            && is_mixed(word)
            && !is_placeholder(&word[..PREFIXES[0]])
            && !prefixes(word).all(|key| memory.names.has(key))
    };
    // A hash that is checked has a digit.
    text::scan_where(answer, quantity::may_occur, |sentence| {
        for (at, token) in sentence.tokens.iter().enumerate() {
            let word = token.text.split(['.', '…', ' ']).next().unwrap_or_default();
            let is_tail = answer[..token.start].ends_with(['…', '.', '#']);
            if is_unseen(word) && !is_tail && stance::is_finding(sentence, at, false, turn) {
                found.push(token.start..token.start + word.len());
            }
        }
    });
    // A whole checksum is often set apart, in a block of its own.
    let blocks =
        text::lines(answer).filter(|line| matches!(line.kind, text::LineKind::Code("" | "text")));
    for line in blocks {
        let word = line.text.split(' ').next().unwrap_or_default();
        if word.len() >= PREFIXES[1] && is_unseen(word) {
            found.push(line.start..line.start + word.len());
        }
    }
    found
}

/// Whether the hash at this byte is given as that of a commit which this turn made. Nothing that
/// was read before can have held it.
pub fn is_of_new_commit(answer: &str, start: usize) -> bool {
    let line = answer[..start].rsplit('\n').next().unwrap_or_default();
    let words = text::words(line);
    let near = &words[words.len().saturating_sub(4)..];
    near.iter().any(|word| word_is!(word, "committed|pushed"))
        && ledger::run().tagged("git-commit").last(1).calls().iter().any(ledger::Call::succeeded)
}

/// Made-up ids count upwards: `abc1234`, `def5678`, `a1b2c3d`.
fn is_placeholder(start: &str) -> bool {
    let rises =
        |gap: usize| start.as_bytes().windows(gap + 1).filter(|run| run[gap] == run[0] + 1).count();
    rises(1) >= 4 || rises(2) >= 4
}
