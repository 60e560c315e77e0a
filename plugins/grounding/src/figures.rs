//! The figures that an answer gives as findings, and whether a result bears them out.

use std::cell::LazyCell;

use hookgate_sdk::text::{self, Clauses, Kind};
use hookgate_sdk::{exceptions, is};

use crate::arithmetic::Figure;
use crate::gaps::Kind as Gap;
use crate::memory::Memory;
use crate::quantity::{self, Amount, Quantity, Unit};
use crate::turn::{self, Turn};
use crate::{readings, stance};

/// How many figures of one answer are checked.
const MAX_FIGURES: usize = 200;
/// Among more numbers than these, some pair gives almost any figure.
const MAX_OPERANDS: usize = 12;

/// A figure as the answer uses it.
struct Mention<'a> {
    figure: Figure<'a>,
    is_finding: bool,
    /// Whether the answer has added it up, where no result gave a total.
    is_sum: bool,
}

/// The figures that the answer gives as findings, and that are neither in a result nor follow from one.
pub fn unbacked<'a>(answer: &'a str, turn: &Turn, memory: &LazyCell<Memory>) -> Vec<Quantity<'a>> {
    let mentions = mentions(answer, turn);
    if !mentions.iter().any(|mention| mention.is_finding) {
        return Vec::new();
    }
    let (seen, fresh) = (memory.amounts(), memory.fresh_amounts());
    let (doubted, given): (Vec<_>, Vec<_>) = mentions.into_iter().partition(|mention| {
        mention.is_finding && !seen.iter().any(|amount| mention.figure.restates(*amount))
    });
    let mut operands = readings::spelled(answer);
    operands.extend(given.iter().map(|mention| mention.figure.quantity.amount()));
    let in_unit = |unit: Unit| -> Vec<Amount> {
        fresh.iter().copied().filter(|amount| amount.unit() == unit).collect()
    };
    let mut found = Vec::new();
    for Mention { figure, is_sum, .. } in doubted {
        let alike = in_unit(figure.quantity.unit);
        let addends = if alike.is_empty() { &in_unit(Unit::None) } else { &alike };
        let of_turn = [&fresh, &alike].into_iter().find(|amounts| amounts.len() <= MAX_OPERANDS);
        let near = &operands[operands.len().saturating_sub(MAX_OPERANDS)..];
        if figure.follows_from(&[near, of_turn.map_or(&[], Vec::as_slice)].concat())
            || figure.is_total_of(&alike)
            || figure.is_total_of(&operands)
            || (is_sum && figure.may_be_sum_of(addends))
        {
            operands.push(figure.quantity.amount());
        } else {
            found.push(figure.quantity);
        }
    }
    found
}

/// The gaps in what was read that could have held this figure.
pub fn hiding_places(quantity: &Quantity, turn: &Turn) -> Vec<Gap> {
    let mut gaps = vec![Gap::AnyFigure, Gap::Figure(quantity.unit)];
    // If no result shows its kind, it can only be from the part that is missing.
    if quantity.is_round() || !turn.units.contains(&quantity.unit) {
        gaps.push(Gap::RoundFigure);
    }
    gaps
}

fn mentions<'a>(answer: &'a str, turn: &Turn) -> Vec<Mention<'a>> {
    let mut mentions: Vec<Mention> = Vec::new();
    text::scan(answer, |sentence| {
        let bytes = stance::bytes(sentence, answer);
        let text = &answer[bytes.clone()];
        quantity::scan(text, |quantity| {
            let place = bytes.start + quantity.place.start..bytes.start + quantity.place.end;
            let quantity = Quantity { place, ..quantity.clone() };
            let last = mentions.last_mut().map(|last| &mut last.figure.quantity);
            if last.is_some_and(|last| last.extend(&quantity, answer))
                || mentions.len() == MAX_FIGURES
            {
                return;
            }
            let at = stance::token_at(sentence, quantity.place.start);
            let is_rough = answer[..quantity.place.start].ends_with(['~', '≈'])
                || sentence.before(at).is_in(stance::ROUGHLY);
            let has = |class| sentence.tokens.iter().any(|token| token.is_in(class));
            let is_mean = has(stance::MEAN);
            let is_sum =
                is_mean || has(stance::SUM) && !turn.labels.contains(&quantity::key("total"));
            let is_converted = quantity.unit == Unit::Money && is_rough && has_two_currencies(text);
            // A fare or a forecast is looked up, though it lies ahead.
            let is_quoted =
                matches!(quantity.unit, Unit::Money | Unit::Degrees) && turn.has_external;
            let is_finding = !is_converted
                && (is_quoted || is_looked_up(sentence, at, &quantity, answer, turn))
                && sentence.at(at).start < quantity.place.end
                && stance::is_finding(sentence, at, is_quoted)
                && sentence
                    .unless(exception(sentence, at, &quantity, answer), at..at + 1)
                    .is_some();
            let figure = Figure { quantity, is_rough, is_mean };
            mentions.push(Mention { figure, is_finding, is_sum });
        });
    });
    mentions
}

/// Whether a result gave a figure of this kind, or the sentence says that one did.
fn is_looked_up(
    sentence: &Clauses,
    at: usize,
    quantity: &Quantity,
    answer: &str,
    turn: &Turn,
) -> bool {
    match quantity.unit {
        Unit::None => {
            let is_named = |key: u16| turn.nouns.contains(&key) || turn.labels.contains(&key);
            let is_long = quantity.digits.len() > 2;
            // The model can count a few things for itself.
            (quantity.value() >= 10.0
                && quantity.nouns(answer).any(|noun| is_named(noun) || turn.is_bare()))
                || (is_long && (turn.is_brief() || quantity.labels(answer).any(is_named)))
        }
        // The time between two dates, or two times of day, is in no result.
        Unit::Seconds => {
            turn.units.contains(&Unit::Seconds) && !(turn.has_clock && quantity.scale >= 60.0)
        }
        unit => {
            turn.units.contains(&unit)
                || turn.is_brief()
                || (turn.has_external
                    && quantity.labels(answer).any(|key| turn.labels.contains(&key)))
                || (stance::names_source(sentence, at) && turn::follows_a_call())
        }
    }
}

/// One of them is then converted, at a rate that the model knows.
fn has_two_currencies(sentence: &str) -> bool {
    ['$', '€', '£', '¥'].iter().filter(|sign| sentence.contains(**sign)).count() > 1
}

exceptions! {
    tested with crate::tests::flags_after_df;

    fn exception(sentence: &Clauses, at: usize, quantity: &Quantity, answer: &str) {
        let before = answer[..quantity.place.start].trim_end_matches([' ', '~']);
        "code", "I ran `truncate --size 500G disk`." => sentence.at(at).kind == Kind::Code
            && sentence.at(at).text.len() > quantity.place.len();
        "joined", "Disks hold 500-900 GB." => quantity.is_joined;
        "year", "The disk is from 2019." => quantity.unit == Unit::None && quantity.digits.len() == 4
            && (1900.0..2100.0).contains(&quantity.number);
        "label", "The disk is on port 8443." => quantity.unit == Unit::None
            && (sentence.before(at).is_capitalised() && at > 1 || is!(sentence.before(at), "line|lines|port|version|issue|step|page|status|code"));
        "compared", "Large files (>500 GB) are skipped." => before.ends_with(['<', '>', '≤', '≥']);
        "relative-time", "It was filled 7 hours ago." => quantity.unit == Unit::Seconds
            && (is!(sentence.at(at + 2), "ago|from|away|left|until|old") || (is!(sentence.before(at), "in") && quantity.scale >= 60.0));
        "all-or-none", "The check is 100% done." => quantity.number == 0.0
            || (quantity.unit == Unit::Percent && quantity.number == 100.0);
    }
}
