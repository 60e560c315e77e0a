//! Requests for a calculation.

use super::Reading;
use crate::inbound::after_preamble;
use crate::inbound::vocabulary::{NUMBER_WORD, OPERATOR, QUANTITY, UNIT};
use crate::phrases;
use crate::text::{Phrases, Word};

pub(super) fn numbers(words: &[Word]) -> usize {
    words.iter().filter(|word| word.is_number() || NUMBER_WORD.has(word)).count()
}

pub(super) fn arithmetic<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    static CONVERT: Phrases = phrases! { "convert", "how many", "in", "to" };
    static RELATION: Phrases = phrases! { "less than", "more than", "over", "take away" };
    static FIGURE: Phrases = phrases! {
        "area", "volume", "perimeter", "circumference", "hypotenuse",
    };
    static CALCULATE: Phrases = phrases! {
        "calculate", "compute", "solve", "work out", "round", "factor", "factorize",
    };
    static SOLVE: Phrases = phrases! {
        "find", "given", "what is", "what are", "what's", "evaluate", "simplify", "express",
    };
    static PROPERTY: Phrases = phrases! {
        "prime", "tip on", "tip for", "statistically significant", "significant if", "bmi",
        "as a fraction", "as a decimal", "as a percentage", "in binary", "to binary",
    };
    static NOT_A_SUM: Phrases = phrases! {
        "times a day", "times a week", "times a month", "times a year", "times per day",
        "times per week", "times per month", "times per year", "error", "bug", "version", "upgrade",
        "released", "founded", "war", "century", "python", "code", "market", "prime minister",
        "prime video", "prime time", "prime day", "amazon prime",
    };
    if reading.message.has_code() || reading.prose.words().len() > 120 || NOT_A_SUM.occurs_in(words)
    {
        return None;
    }
    let here = numbers(words);
    let request = after_preamble(words);
    let adds = request.iter().any(|verb| verb.is("add")) && here >= 2 && request.len() <= here + 5;
    let converts = here >= 1 && UNIT.find_all(words).count() >= 2 && CONVERT.occurs_in(words);
    let measures = here >= 1 && FIGURE.occurs_in(words);
    let counts = here >= 2
        && (QUANTITY.occurs_in(words)
            || (reading.message.plain.contains("% of ") && request.len() <= here + 8)
            || (request.len() <= here + 5 && RELATION.occurs_in(words)));
    let is_ordered =
        here >= 1 && CALCULATE.starts(request).is_some() && reading.prose.sentences().len() == 1;
    let is_equation = here >= 1
        && reading.message.plain.contains('=')
        && reading.opening(&SOLVE, words).is_some();
    // "2 to the 10th"
    let raises = here == 2
        && words.last_chunk().is_some_and(|[base, to, the, power]| {
            base.text.parse::<u64>().is_ok() && to.is("to") && the.is("the") && power.is_number()
        });
    let tests = here >= 1 && PROPERTY.occurs_in(words);
    let is_plain = words.len() <= 32
        && !reading.is_about_us
        && (adds || converts || measures || counts || is_ordered || is_equation || raises || tests);
    // "Times" and "plus" are operators only between numbers.
    let operator = reading.find(&OPERATOR, words).filter(|operator| {
        here + words.iter().filter(|word| word.is("one")).count()
            > usize::from(["times", "plus"].contains(operator))
    });
    operator.or(reading.expression).or_else(|| {
        let quantity = reading.find(&QUANTITY, words).unwrap_or(reading.prose.quote(words));
        (is_plain || reading.is_word_problem).then_some(quantity)
    })
}

/// The first `2^64`, `17 * 23` or `30% of 80`. A bare `-`, `/` or `x` is more often a range, a date
/// or a size, so it counts only if the message holds nothing else.
pub(super) fn expression(text: &str) -> Option<&str> {
    static ALONE: Phrases = phrases! {
        "what", "what's", "whats", "is", "calculate", "compute", "how much", "does", "equal",
        "equals", "the answer to", "the result of", "with", "of", "tell me", "solve", "equal to",
    };
    let is_alone = || {
        let words = crate::text::words(text);
        let rest = after_preamble(&words);
        rest.len() <= numbers(rest) + ALONE.find_all(rest).map(|range| range.len()).sum::<usize>()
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
