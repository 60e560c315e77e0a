//! Looking at eight bytes at once. The sandbox checks its deadline at each turn of a loop, so a loop
//! over single bytes is slow there.

use std::ops::RangeInclusive;

pub(super) const ONES: u64 = u64::from_le_bytes([1; 8]);
pub(super) const HIGH_BITS: u64 = ONES * 0x80;

/// Sets the high bit of each byte that lies in this range of ASCII. Other bits mean nothing.
#[inline(always)]
pub(super) fn within(bytes: u64, low: u8, high: u8) -> u64 {
    let seven = bytes & !HIGH_BITS;
    (seven + ONES * u64::from(0x80 - low)) & !(seven + ONES * u64::from(0x7f - high)) & !bytes
}

/// Where `text` first has a byte in this range of ASCII, such as `b'0'..=b'9'`.
///
/// # Panics
/// If the range goes beyond ASCII.
#[inline(never)]
pub fn find_byte(text: &str, range: RangeInclusive<u8>) -> Option<usize> {
    let (low, high) = (*range.start(), *range.end());
    assert!((low | high).is_ascii(), "`find_byte` looks for ASCII");
    let mut rest = text.as_bytes();
    while let Some((chunk, after)) = rest.split_first_chunk() {
        let found = within(u64::from_le_bytes(*chunk), low, high) & HIGH_BITS;
        if found != 0 {
            return Some(text.len() - rest.len() + found.trailing_zeros() as usize / 8);
        }
        rest = after;
    }
    Some(text.len() - rest.len() + rest.iter().position(|byte| (low..=high).contains(byte))?)
}
