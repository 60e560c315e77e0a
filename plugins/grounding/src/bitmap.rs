//! A set of hashes of a fixed size. It never denies a member, so "absent" is certain.

use std::cell::OnceCell;

use hookgate_sdk::evidence::hash;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// `CELLS` cells of six bits, of which each member sets `PROBES`.
#[derive(Default)]
pub struct Bitmap<const CELLS: usize, const PROBES: u64> {
    stored: String,
    /// Unpacked at their first use, which most replies never make.
    cells: OnceCell<Vec<u8>>,
}

impl<const CELLS: usize, const PROBES: u64> Bitmap<CELLS, PROBES> {
    fn probes(member: u64) -> impl Iterator<Item = (usize, u8)> {
        (0..PROBES).map(move |probe| {
            let bit = hash([member, probe]) % (CELLS as u64 * 6);
            ((bit / 6) as usize, 1 << (bit % 6))
        })
    }

    fn cells(&self) -> &[u8] {
        self.cells.get_or_init(|| unpack(&self.stored, CELLS))
    }

    fn cells_mut(&mut self) -> &mut [u8] {
        self.cells();
        self.cells.get_mut().expect("they were just unpacked")
    }

    pub fn insert(&mut self, member: u64) {
        let cells = self.cells_mut();
        Self::probes(member).for_each(|(at, bit)| cells[at] |= bit);
    }

    pub fn has(&self, member: u64) -> bool {
        Self::probes(member).all(|(at, bit)| self.cells()[at] & bit != 0)
    }

    /// Empties it if it is so full that it would seem to have most hashes, and says whether it did.
    pub fn clear_if_full(&mut self) -> bool {
        let is_full =
            self.cells().iter().map(|cell| cell.count_ones() as usize).sum::<usize>() > CELLS * 3;
        if is_full {
            self.cells_mut().fill(0);
        }
        is_full
    }
}

// A cell is one character from `0` up, with `!` for the backslash that JSON would double. The
// letters from `p` up stand for 2, 4, 8… empty cells, so that a short conversation stores little.
const RUN: u8 = b'p';
const LONGEST_RUN: u32 = 11;

impl<const CELLS: usize, const PROBES: u64> Serialize for Bitmap<CELLS, PROBES> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut text, mut rest) = (String::new(), self.cells());
        while let Some(first) = rest.first() {
            let empty = rest.iter().take(1 << LONGEST_RUN).take_while(|cell| **cell == 0).count();
            let power = empty.max(1).ilog2();
            text.push(match (power, char::from(b'0' + first)) {
                (0, '\\') => '!',
                (0, digit) => digit,
                _ => char::from(RUN + power as u8 - 1),
            });
            rest = &rest[1 << power..];
        }
        serializer.serialize_str(&text)
    }
}

impl<'de, const CELLS: usize, const PROBES: u64> Deserialize<'de> for Bitmap<CELLS, PROBES> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Bitmap { stored: String::deserialize(deserializer)?, cells: OnceCell::new() })
    }
}

fn unpack(stored: &str, count: usize) -> Vec<u8> {
    let (mut cells, mut at) = (vec![0; count], 0);
    for byte in stored.bytes() {
        match byte {
            b'!' => cells[at] = b'\\' - b'0',
            RUN.. => at += (2 << (byte - RUN)) - 1,
            _ => cells[at] = byte - b'0',
        }
        at += 1;
    }
    cells
}

#[test]
fn it_is_the_same_after_being_stored() {
    use hookgate_sdk::serde_json::{from_str, to_string};
    for members in [0, 3, 20_000] {
        let mut bitmap = Bitmap::<5000, 1>::default();
        (0..members).for_each(|member| bitmap.insert(member));
        let stored = to_string(&bitmap).unwrap();
        assert!(stored.len() <= (30 + members as usize * 12).min(5002));
        assert_eq!(from_str::<Bitmap<5000, 1>>(&stored).unwrap().cells(), bitmap.cells());
    }
}
