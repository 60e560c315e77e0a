//! The keys by which tokens are compared.

/// A word's identity, whatever its ASCII case and the shape of its apostrophes. Up to eight bytes
/// it is those bytes, so that most words need no loop; beyond, it is a hash.
pub(super) type Key = u64;

pub(super) const EMPTY: Key = 0;
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

pub(super) const fn extend(key: Key, byte: u8) -> Key {
    (key >> 8 | ((byte | 0x20) as Key) << 56) ^ (key & 0xff).wrapping_mul(MIX)
}

/// The length and key of the ASCII letters and digits that `bytes` start with, if a space follows
/// within them. This is where scanning spends its time, so it looks at all eight at once.
#[inline]
pub(super) fn short_word(bytes: [u8; 8]) -> Option<(usize, Key)> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // Sets a byte's high bit if its low seven lie in the range.
    let within = |seven: u64, low: u8, high: u8| {
        (seven + ONES * u64::from(0x80 - low)) & !(seven + ONES * u64::from(0x7f - high))
    };
    let all = u64::from_le_bytes(bytes);
    let (seven, case) = (all & (ONES * 0x7f), ONES * 0x20);
    let alphanumeric = (within(seven | case, b'a', b'z') | within(seven, b'0', b'9')) & !all;
    let bits = (!alphanumeric & (ONES * 0x80)).trailing_zeros() & !7;
    let is_word = (1..64).contains(&bits) && (all >> bits) as u8 == b' ';
    is_word.then(|| (bits as usize / 8, (all | case) << (64 - bits)))
}

#[inline]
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
