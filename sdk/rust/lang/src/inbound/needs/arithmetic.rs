//! Requests for a calculation.

use super::figures::numbers;
use super::reading::Reading;
use super::words::*;
use crate::inbound::shape::after_preamble;
use crate::text::Word;
use crate::{exceptions, word_is};

pub fn calculation<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    if reading.prose.words().len() > 120 {
        return None;
    }
    let numbers = numbers(words);
    // "Times" and "plus" are operators only between numbers.
    let operator = reading.find(&OPERATOR, words).filter(|operator| {
        let ones = words.iter().filter(|word| word_is!(word, "one")).count();
        numbers + ones > usize::from(matches!(*operator, "times" | "plus"))
    });
    let found = operator.or(reading.expression).or_else(|| {
        (reading.is_word_problem || is_short_sum(reading, words, numbers))
            .then(|| reading.find(&QUANTITY, words).unwrap_or(reading.prose.quote(words)))
    })?;
    reading.prose.unless(exception(reading, words), words)?;
    Some(found)
}

exceptions! {
    tested with crate::inbound::needs::tests::needs;

    fn exception(reading: &Reading, words: &[Word]) {
        "sum-in-code", "Is `limit` still 4 * 1024?" => reading.message.has_code();
        "not-a-sum", "Is 2 pills 3 times a day a lot?" => NOT_A_SUM.occurs_in(words);
    }
}

/// A calculation in words, with no operator.
fn is_short_sum<'a>(reading: &Reading<'a>, words: &'a [Word<'a>], numbers: usize) -> bool {
    if numbers == 0 || words.len() > 32 || reading.is_about_us {
        return false;
    }
    let plain = &reading.message.plain;
    let request = after_preamble(words);
    let is_terse = request.len() <= numbers + 5;
    let adds = is_terse && request.iter().any(|verb| word_is!(verb, "add"));
    let relates = is_terse && RELATION.occurs_in(words);
    let takes_percent = plain.contains("% of ") && request.len() <= numbers + 8;
    let combines = numbers >= 2 && (adds || relates || takes_percent || QUANTITY.occurs_in(words));
    let converts = UNIT.find_all(words).count() >= 2 && CONVERT.occurs_in(words);
    let is_order = CALCULATE.starts(request).is_some() && reading.is_one_sentence();
    let is_equation = plain.contains('=') && reading.opening(&SOLVE, words).is_some();
    combines
        || converts
        || is_order
        || is_equation
        || (numbers == 2 && ends_with_power(words))
        || GEOMETRY.occurs_in(words)
        || PROPERTY.occurs_in(words)
}

/// "2 to the 10th"
fn ends_with_power(words: &[Word]) -> bool {
    let Some([base, to, the, power]) = words.last_chunk() else { return false };
    base.text.parse::<u64>().is_ok()
        && word_is!(to, "to")
        && word_is!(the, "the")
        && power.is_number()
}
