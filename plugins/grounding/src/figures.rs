//! The figures that an answer gives as findings, and whether a result bears them out.

use std::cell::LazyCell;
use std::ops::Range;

use hookgate_sdk::text::{self, Clauses, Kind};
use hookgate_sdk::{ends, exceptions, is};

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
    /// Whether it has the name under which a result of this turn gave such a figure.
    is_measurement: bool,
    /// Whether the answer has added it up, where no result gave a total.
    is_sum: bool,
    /// Whether it puts the figure before it another way: "$90, or $104 with breakfast".
    is_second: bool,
}

/// The figures that the answer gives as findings, and that are neither in a result nor follow from
/// one. Each comes with the gaps in what was read that could have held it.
pub fn unbacked(
    answer: &str,
    turn: &Turn,
    memory: &LazyCell<Memory>,
) -> Vec<(Range<usize>, Vec<Gap>)> {
    if !turn.may_have_figures() {
        return Vec::new();
    }
    let mentions = mentions(answer, turn);
    if !mentions.iter().any(|mention| mention.is_finding) {
        return Vec::new();
    }
    let (seen, fresh) = (memory.amounts(), memory.fresh_amounts());
    let (mut doubted, given): (Vec<_>, Vec<_>) = mentions
        .into_iter()
        .partition(|mention| mention.is_finding && !was_seen(&mention.figure, &seen, &fresh, turn));
    // An answer that gives a tool's figure truly may go on to estimate from it.
    doubted.retain(|Mention { figure, is_second, .. }| {
        let is_basis = |other: &Mention| {
            other.is_finding && other.figure.quantity.unit == figure.quantity.unit
        };
        !((figure.is_rough || *is_second) && given.iter().any(is_basis))
    });
    let mut operands = readings::spelled(answer);
    operands.extend(given.iter().map(|mention| mention.figure.quantity.amount()));
    // Twice, since a share may stand before the total that it is of.
    for _ in 0..2 {
        doubted.retain(|mention| {
            let follows = is_worked_out(mention, &operands, &fresh);
            operands.extend(follows.then(|| mention.figure.quantity.amount()));
            !follows
        });
    }
    let with_gaps = |mention: Mention| {
        let quantity = mention.figure.quantity;
        let gaps = if mention.is_measurement {
            vec![Gap::Measurement]
        } else {
            hiding_places(&quantity, turn)
        };
        (quantity.place, gaps)
    };
    doubted.into_iter().map(with_gaps).collect()
}

fn was_seen(figure: &Figure, seen: &[Amount], fresh: &[Amount], turn: &Turn) -> bool {
    seen.iter().any(|amount| match (figure.quantity.unit, amount.unit()) {
        // On some scale, any small number is a temperature.
        (Unit::Degrees, Unit::None) if turn.units.contains(&Unit::Degrees) => {
            figure.rounds(amount.value())
        }
        // `48M` is kept as a number and as a size. It is no count of kilobytes.
        (Unit::Bytes, Unit::None) => {
            figure.restates(*amount) && !fresh.contains(&Amount::new(amount.value(), Unit::Bytes))
        }
        _ => figure.restates(*amount),
    })
}

/// Whether it follows from the answer's other figures, or from the few that this turn read.
fn is_worked_out(mention: &Mention, operands: &[Amount], fresh: &[Amount]) -> bool {
    let (figure, unit) = (&mention.figure, mention.figure.quantity.unit);
    let with = |fits: &dyn Fn(Unit) -> bool| -> Vec<Amount> {
        fresh.iter().copied().filter(|amount| fits(amount.unit())).collect()
    };
    let alike = with(&|own| own == unit);
    let addends = if alike.is_empty() { &with(&|own| own == Unit::None) } else { &alike };
    // Where the tool gave the shares itself, a ratio of its counts is a coincidence.
    let is_given = mention.is_measurement && unit == Unit::Percent;
    let usable = with(&|own| !is_given || own != Unit::None);
    let of_turn = [&usable, &alike].into_iter().find(|amounts| amounts.len() <= MAX_OPERANDS);
    let near = &operands[operands.len().saturating_sub(MAX_OPERANDS)..];
    figure.follows_from(&[near, of_turn.map_or(&[], Vec::as_slice)].concat())
        || figure.is_total_of(&alike)
        || figure.is_total_of(operands)
        || figure.is_price_from(operands, fresh)
        || (mention.is_sum && figure.may_be_sum_of(addends))
}

fn hiding_places(quantity: &Quantity, turn: &Turn) -> Vec<Gap> {
    let mut gaps = vec![Gap::AnyFigure, Gap::Figure(quantity.unit)];
    // If no result shows its kind, it can only be from the part that is missing.
    if quantity.is_round() || !turn.units.contains(&quantity.unit) {
        gaps.push(Gap::RoundFigure);
    }
    gaps
}

fn mentions<'a>(answer: &'a str, turn: &Turn) -> Vec<Mention<'a>> {
    let mut mentions: Vec<Mention> = Vec::new();
    text::scan_where(answer, quantity::may_occur, |sentence| {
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
                || sentence.before(at).is_in(stance::ROUGHLY)
                || mentions
                    .last()
                    .is_some_and(|last| converts(&quantity, &last.figure.quantity, answer));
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
                && stance::is_finding(sentence, at, is_quoted, turn)
                && sentence
                    .unless(exception(sentence, at, &quantity, answer), at..at + 1)
                    .is_some();
            let is_measurement = is_finding
                && !stance::names_source(sentence, at)
                && is_measurement(sentence, &quantity, answer, turn);
            let is_second = ends!(sentence, at, ", or").is_some()
                && mentions
                    .last()
                    .is_some_and(|last| last.figure.quantity.place.start >= bytes.start);
            let figure = Figure { quantity, is_rough, is_mean };
            mentions.push(Mention { figure, is_finding, is_measurement, is_sum, is_second });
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
            let is_named = |key: u16| turn.names(key);
            let is_long = quantity.digits.len() > 2;
            // The model can count a few things for itself.
            let is_counted = quantity.nouns(answer).any(|noun| is_named(noun) || turn.is_bare())
                || (quantity.nouns(answer).next().is_some()
                    && turn.labels.contains(&quantity::key(sentence.at(at + 1).text)));
            let is_only_figure =
                || turn.is_bare() && answer.bytes().filter(u8::is_ascii_digit).count() == 1;
            (is_counted && (quantity.value() >= 10.0 || is_only_figure()))
                || (is_long && (turn.is_brief() || quantity.labels(answer).any(is_named)))
                || (is_long && turn.has_count && quantity.nouns(answer).next().is_some())
        }
        // The time between two dates, or two times of day, is in no result.
        Unit::Seconds => {
            turn.units.contains(&Unit::Seconds) && !(turn.has_clock && quantity.scale >= 60.0)
        }
        unit => {
            turn.units.contains(&unit)
                || (turn.is_brief() && turn.units.contains(&Unit::None))
                || (turn.has_external
                    && quantity.labels(answer).any(|key| turn.labels.contains(&key)))
                || (stance::names_source(sentence, at) && turn::follows_a_call())
        }
    }
}

/// Whether the figure stands where one from this turn's results would, and so is from no file.
fn is_measurement(sentence: &Clauses, quantity: &Quantity, answer: &str, turn: &Turn) -> bool {
    let looks_back =
        sentence.tokens.iter().any(|word| is!(word, "was|earlier|previously|before|from"));
    match quantity.unit {
        _ if looks_back => false,
        // The model counts up to some dozens for itself, in files too.
        Unit::None => {
            quantity.value() >= 100.0
                && (turn.has_count || quantity.nouns(answer).any(|noun| turn.names(noun)))
        }
        unit => {
            let is_named =
                sentence.tokens.iter().any(|word| turn.labels.contains(&quantity::key(word.text)));
            let is_precise = quantity.digits.contains('.') && !quantity.is_round();
            turn.units.contains(&unit)
                && (is_precise || unit == Unit::Percent && (is_named || turn.is_brief()))
        }
    }
}

/// Whether it gives the figure before it again, in brackets. Such a conversion is rounded freely.
fn converts(quantity: &Quantity, before: &Quantity, answer: &str) -> bool {
    answer[..quantity.place.start].ends_with('(')
        && answer[quantity.place.end..].starts_with(')')
        && before.place.end + 2 == quantity.place.start
        && before.unit == quantity.unit
        && quantity.unit != Unit::Money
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
