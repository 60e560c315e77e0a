//! A set of hashes that is small enough for a guard's state.

use std::collections::BTreeSet;

use crate::serde::{Deserialize, Serialize};

const PROBES: u64 = 7;
/// Six bits each, so that a stored filter is used without decoding it.
const DIGITS: &[u8; 64] = b"0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[p]^_`abcdefghijklmno";

/// A hash of a sequence, such as a word's letters. It is the same in every release.
pub fn hash(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0x9e37_79b9_7f4a_7c15, |state, part| {
        let mixed = (state ^ part).wrapping_mul(0xff51_afd7_ed55_8ccd);
        mixed ^ (mixed >> 32)
    })
}

/// A Bloom filter of two bytes a member. It has every member, and about one in 200 other hashes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(crate = "crate::serde")]
pub struct Filter(String);

impl Filter {
    /// The set of these results of [`hash`].
    pub fn new(members: &BTreeSet<u64>) -> Self {
        let mut cells = vec![0_u8; members.len() * 2 + 8];
        for member in members {
            for (cell, bit) in probes(*member, cells.len()) {
                cells[cell] |= bit;
            }
        }
        Filter(cells.iter().map(|cell| char::from(DIGITS[usize::from(*cell)])).collect())
    }

    /// Whether `member` may be in the set.
    pub fn has(&self, member: u64) -> bool {
        let cells = self.0.as_bytes();
        let bits = |digit: u8| if digit == b'p' { b'\\' - b'0' } else { digit - b'0' };
        !cells.is_empty() && probes(member, cells.len()).all(|(at, bit)| bits(cells[at]) & bit != 0)
    }

    /// Its size in the state.
    pub fn bytes(&self) -> usize {
        self.0.len()
    }
}

fn probes(member: u64, cells: usize) -> impl Iterator<Item = (usize, u8)> {
    (0..PROBES).map(move |probe| {
        let bit = hash([member, probe]) % (cells as u64 * 6);
        ((bit / 6) as usize, 1 << (bit % 6))
    })
}
