//! The keys by which tokens are compared.

use super::bytes::{HIGH_BITS, ONES, within};

/// A word's identity, whatever its ASCII case and the shape of its apostrophes. Up to eight bytes
/// it is those bytes, so that most words need no loop; beyond, it is a hash.
pub(super) type Key = u64;

pub(super) const EMPTY: Key = 0;
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
pub(super) const fn extend(key: Key, byte: u8) -> Key {
    (key >> 8 | ((byte | 0x20) as Key) << 56) ^ (key & 0xff).wrapping_mul(MIX)
}

/// The length and key of the ASCII letters and digits that `bytes` start with. This is where scanning
/// spends its time, so it looks at all eight at once.
#[inline(always)]
pub(super) fn word_start(bytes: [u8; 8]) -> (usize, Key) {
    let all = u64::from_le_bytes(bytes);
    let lower = all | (ONES * 0x20);
    let alphanumeric = within(lower, b'a', b'z') | within(all, b'0', b'9');
    let bits = (!alphanumeric & HIGH_BITS).trailing_zeros() & !7;
    (bits as usize / 8, lower.unbounded_shl(64 - bits))
}

#[inline(always)]
pub(super) const fn hash(key: Key) -> u64 {
    (key ^ key >> 32).wrapping_mul(MIX)
}

pub(super) const fn key_of(word: &str) -> Key {
    let (mut key, mut rest) = (EMPTY, word.as_bytes());
    loop {
        let (byte, length) = match rest {
            [0xe2, 0x80, 0x99, ..] => (b'\'', 3),
            [byte, ..] => (*byte, 1),
            [] => return key,
        };
        key = extend(key, byte);
        rest = rest.split_at(length).1;
    }
}
