//! The figures that an answer gives as findings, and whether a result bears them out.

use std::ops::Range;

use hookgate_sdk::text::{self, Clauses, Kind};
use hookgate_sdk::{exceptions, is};

use crate::memory::Memory;
use crate::quantity::{self, Amount, Quantity, Unit};
use crate::stance;
use crate::turn::Turn;

/// How many figures of one answer are checked.
const MAX_FIGURES: usize = 200;
/// Among more numbers than these, some pair gives almost any figure.
const MAX_OPERANDS: usize = 12;

struct Figure<'a> {
    quantity: Quantity<'a>,
    /// Whether it is "about" so much.
    is_rough: bool,
    is_finding: bool,
}

/// Where the answer gives a figure as a finding that is neither in a result nor follows from one.
pub fn unbacked(answer: &str, turn: &Turn, memory: &Memory) -> Vec<Range<usize>> {
    let figures = figures(answer, turn);
    if !figures.iter().any(|figure| figure.is_finding) {
        return Vec::new();
    }
    let seen = memory.amounts();
    let (backed, others): (Vec<_>, Vec<_>) =
        figures.iter().partition(|figure| seen.iter().any(|amount| figure.restates(*amount)));
    let amount = |figure: &&Figure| Amount::new(figure.quantity.value(), figure.quantity.unit);
    let given = backed.iter().chain(others.iter().filter(|figure| !figure.is_finding));
    let mut operands: Vec<Amount> = given.map(amount).collect();
    let fresh = memory.fresh_amounts();
    let mut found = Vec::new();
    for figure in others.into_iter().filter(|figure| figure.is_finding) {
        let alike: Vec<Amount> =
            fresh.iter().copied().filter(|amount| amount.unit() == figure.quantity.unit).collect();
        let of_turn = [&fresh, &alike].into_iter().find(|amounts| amounts.len() <= MAX_OPERANDS);
        let near = &operands[operands.len().saturating_sub(MAX_OPERANDS)..];
        if figure.follows_from(&[near, of_turn.map_or(&[], Vec::as_slice)].concat())
            || figure.is_total_of(&alike)
            || figure.is_total_of(&operands)
        {
            operands.push(amount(&figure));
        } else {
            found.push(figure.quantity.place.clone());
        }
    }
    found
}

fn figures<'a>(answer: &'a str, turn: &Turn) -> Vec<Figure<'a>> {
    let mut figures = Vec::new();
    text::scan(answer, |sentence| {
        let bytes = stance::bytes(sentence, answer);
        let text = &answer[bytes.clone()];
        quantity::scan(text, |quantity| {
            if figures.len() == MAX_FIGURES {
                return;
            }
            let place = bytes.start + quantity.place.start..bytes.start + quantity.place.end;
            let at = stance::token_at(sentence, place.start);
            let is_rough = answer[..place.start].ends_with(['~', '≈'])
                || is!(
                    sentence.before(at),
                    "about|around|roughly|nearly|almost|approximately|approx|some"
                );
            let is_counted = quantity.noun(text).is_some_and(|noun| turn.nouns.contains(&noun));
            let is_looked_up = match quantity.unit {
                Unit::None => {
                    quantity.value() >= 10.0
                        && (is_counted || turn.is_brief() && quantity.digits.len() > 2)
                }
                Unit::Money if is_rough && has_two_currencies(text) => false,
                // The time between two dates is in no result.
                Unit::Seconds if !turn.units.contains(&Unit::Seconds) => false,
                unit => {
                    turn.units.contains(&unit)
                        || turn.is_brief()
                        || stance::names_source(sentence, at)
                        || (matches!(unit, Unit::Money | Unit::Degrees) && turn.has_external)
                }
            };
            let quantity = Quantity { place, ..quantity.clone() };
            let is_finding = is_looked_up
                && sentence.at(at).start < quantity.place.end
                && stance::is_finding(sentence, at)
                && sentence
                    .unless(exception(sentence, at, &quantity, answer), at..at + 1)
                    .is_some();
            figures.push(Figure { quantity, is_rough, is_finding });
        });
    });
    figures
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

impl Figure<'_> {
    /// Whether rounding `value` up or down can give this figure.
    fn rounds(&self, value: f64) -> bool {
        let own = self.quantity.value();
        let slack = if self.is_rough { own * 0.1 } else { own * 2e-6 };
        // Cutting the decimals off is a way of rounding too.
        let step = self.quantity.step();
        let above = if step > self.quantity.scale { step * 0.5 } else { step * 0.999 };
        (own - step * 0.5 - slack..=own + above + slack).contains(&value)
    }

    /// As [`Self::rounds`], but closer, since one of many sums comes near any round figure.
    fn equals(&self, value: f64) -> bool {
        let own = self.quantity.value();
        let slack = (own * if self.is_rough { 0.05 } else { 0.01 }).max(self.quantity.scale);
        self.rounds(value) && (own - value).abs() <= slack
    }

    /// Whether it is this amount, in any unit that a tool may have left unsaid.
    fn restates(&self, amount: Amount) -> bool {
        let (unit, value) = (self.quantity.unit, amount.value());
        let scales: &[f64] = match (unit, amount.unit()) {
            (Unit::Bytes, Unit::None) if value >= 1e3 => &[1.0, 1e3, 1e6, self.quantity.scale],
            (Unit::Seconds, Unit::None) => &[1.0, 1e-3, 1e-9, self.quantity.scale],
            (Unit::Percent, Unit::None) if value < 1.0 => &[1.0, 100.0],
            (Unit::Money, Unit::None) if value >= 100.0 => &[1.0, 0.01],
            (_, Unit::None) => &[1.0, self.quantity.scale],
            (Unit::None, _) => &[1.0],
            (own, other) if own == other => &[1.0],
            _ => &[],
        };
        let converted = |value: f64| match unit {
            // A kilobyte is 1,000 bytes or 1,024.
            Unit::Bytes => {
                let steps = (self.quantity.scale.log10() / 3.0).round() as i32;
                (-steps..=steps).any(|step| self.rounds(value * 1.024_f64.powi(step)))
            }
            Unit::Degrees => [value, value * 1.8 + 32.0, (value - 32.0) / 1.8]
                .into_iter()
                .any(|value| self.rounds(value)),
            Unit::Percent if amount.unit() == unit => {
                self.rounds(value) || self.rounds(100.0 - value)
            }
            _ => self.rounds(value),
        };
        scales.iter().any(|scale| converted(value * scale))
    }

    /// Whether one step of arithmetic that suits their units gives it.
    fn follows_from(&self, operands: &[Amount]) -> bool {
        let unit = self.quantity.unit;
        let from_pair = |one: Amount, other: Amount| {
            let (a, b) = (one.value(), other.value());
            let is_own = one.unit() == unit || one.unit() == Unit::None;
            let is_alike = one.unit() == other.unit();
            let any = |values: &[f64]| values.iter().any(|value| self.equals(*value));
            (is_own && is_alike && any(&[a + b, a - b]))
                || (is_alike
                    && unit == Unit::Percent
                    && any(&[a / b * 100.0, (a - b).abs() / b * 100.0]))
                || (is_own && other.unit() == Unit::None && any(&[a * b, a / b]))
                || (is_own
                    && other.unit() == Unit::Percent
                    && any(&[a * b / 100.0, a - a * b / 100.0, a + a * b / 100.0]))
        };
        let is_yearly = |one: Amount| {
            unit == Unit::Money
                && one.unit() == unit
                && (self.rounds(one.value() * 12.0) || self.rounds(one.value() / 12.0))
        };
        operands.iter().any(|&one| {
            is_yearly(one) || operands.iter().any(|&other| one != other && from_pair(one, other))
        })
    }

    /// Whether it is the sum or the mean of the amounts in its unit.
    fn is_total_of(&self, amounts: &[Amount]) -> bool {
        let alike = amounts.iter().filter(|amount| amount.unit() == self.quantity.unit);
        let total: f64 = alike.clone().map(|amount| amount.value()).sum();
        self.equals(total) || self.equals(total / alike.count() as f64)
    }
}
