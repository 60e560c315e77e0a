//! Numbers and sums in a text.

use super::words::{AROUND_EXPRESSION, NUMBER_WORD};
use crate::inbound::shape::after_preamble;
use crate::text::Word;

pub fn numbers(words: &[Word]) -> usize {
    words.iter().filter(|word| word.is_number() || NUMBER_WORD.has(word)).count()
}

/// The first `2^64`, `17 * 23` or `30% of 80`. A bare `-`, `/` or `x` is more often a range, a date
/// or a size, so it counts only if the message holds nothing else.
pub fn expression(text: &str) -> Option<&str> {
    let is_alone = || {
        let words = crate::text::words(text);
        let rest = after_preamble(&words);
        rest.len()
            <= numbers(rest)
                + AROUND_EXPRESSION.find_all(rest).map(|range| range.len()).sum::<usize>()
    };
    let mut alone = None;
    text.match_indices(['+', '*', '^', '×', '÷', '/', '-', 'x', '%']).find_map(|(at, sign)| {
        let (before, after) = (&text[..at], &text[at + sign.len()..]);
        let left = before.trim_end_matches([' ', ')', '*']);
        let right = after.trim_start_matches([' ', '(', '$', '*']);
        if !left.ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let is_spaced = before.ends_with(' ') && after.starts_with(' ');
        let operand = match sign {
            "%" => right
                .strip_prefix("off ")
                .or(right.strip_prefix("of "))?
                .trim_start_matches(['o', 'f', ' ', '$']),
            "x" | "/" if is_spaced => right,
            "/" | "-" | "x" if !*alone.get_or_insert_with(is_alone) => return None,
            _ => right,
        };
        let digits = operand.bytes().take_while(u8::is_ascii_digit).count();
        let start = left.trim_end_matches(|c: char| c.is_ascii_digit()).len();
        (digits > 0).then(|| &text[start..text.len() - operand.len() + digits])
    })
}
