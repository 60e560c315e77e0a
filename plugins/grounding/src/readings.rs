//! Everything that the numbers in a prompt or a result can mean.

use hookgate_sdk::text;

use crate::quantity::{self, Amount, Quantity, Unit};

const MAX_PAYMENTS: usize = 500;

pub fn each(text: &str, mut visit: impl FnMut(Amount)) {
    let mut last: Option<(usize, f64)> = None;
    let mut payments: Vec<f64> = Vec::new();
    quantity::scan(text, |quantity| {
        let Quantity { digits, number, scale, unit, .. } = *quantity;
        if unit == Unit::None && is_name(quantity, text) {
            return;
        }
        visit(Amount::new(quantity.value(), unit));
        if unit == Unit::Money && digits.contains('.') && payments.len() < MAX_PAYMENTS {
            payments.push(quantity.value());
        }
        // `5M` is millions or megabytes, and `5m` minutes, metres or millions.
        if unit == Unit::None && scale > 1.0 {
            visit(Amount::new(quantity.value(), Unit::Bytes));
        } else if text[..quantity.place.end].ends_with('m') {
            visit(Amount::new(number * 1e6, Unit::None));
            visit(Amount::new(number, Unit::Metres));
        }
        // A comma parts the cells of a table, or is a decimal point.
        if digits.contains(',') {
            let decimal = digits.replace('.', "").replace(',', ".");
            let are_cells = !is_grouped(quantity);
            let cells = digits.split(',').filter(|_| are_cells);
            let others = cells.chain([decimal.as_str()]).filter_map(|part| part.parse().ok());
            others.for_each(|other: f64| visit(Amount::new(other * scale, unit)));
        }
        // `1m12s` is one length of time.
        let earlier =
            last.filter(|(end, _)| quantity.place.start <= end + 2).map_or(0.0, |(_, value)| value);
        last = (unit == Unit::Seconds).then(|| (quantity.place.end, earlier + quantity.value()));
        last.inspect(|(_, total)| visit(Amount::new(*total, unit)));
    });
    // Equal amounts are kept once, so what they add up to is kept too.
    payments.sort_by(f64::total_cmp);
    let repeated = payments.chunk_by(|one, other| one == other).filter(|equal| equal.len() > 1);
    for addends in repeated.flat_map(|equal| [equal, &payments]) {
        visit(Amount::new(addends.iter().sum(), Unit::Money));
    }
}

/// Whether its commas can only mark thousands, as in `$1,299`.
fn is_grouped(quantity: &Quantity) -> bool {
    let whole = quantity.digits.split('.').next().unwrap_or_default();
    quantity.unit != Unit::None && whole.split(',').skip(1).all(|group| group.len() == 3)
}

/// Whether the digits are part of an id, a date or a time of day, and so measure nothing.
fn is_name(quantity: &Quantity, text: &str) -> bool {
    let (before, after) = (&text[..quantity.place.start], &text[quantity.place.end..]);
    let is_in_id = after.bytes().take_while(u8::is_ascii_alphanumeric).any(|b| b.is_ascii_digit());
    let is_date = |start: usize| {
        let date = text.as_bytes().get(start..start + 10).unwrap_or_default();
        matches!(date, [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _, b'-', b'0'..=b'3', _])
    };
    before.ends_with(|c: char| c.is_ascii_alphabetic())
        || is_in_id && !after.starts_with('x')
        || quantity.is_clock(text)
        || [5, 8].iter().any(|offset| before.len().checked_sub(*offset).is_some_and(is_date))
}

/// The small numbers that a text spells out, as in "three nights".
pub fn spelled(text: &str) -> Vec<Amount> {
    const NUMBERS: [&str; 11] = [
        "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    ];
    let value =
        |word: &text::Word| match hookgate_sdk::word_is!(word, "both|half|halve|double|twice") {
            true => Some(2),
            false => NUMBERS
                .iter()
                .position(|number| word.text.eq_ignore_ascii_case(number))
                .map(|at| at + 2),
        };
    let words = text::words(hookgate_sdk::evidence::head(text, 8 << 10));
    words.iter().filter_map(value).map(|value| Amount::new(value as f64, Unit::None)).collect()
}
