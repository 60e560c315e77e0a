//! Reading numbers and their units.

use std::ops::Range;

use hookgate_sdk::evidence::{hash, head};
use serde::{Deserialize, Serialize};

use crate::wording::without_line_number;

pub const METRES_PER_MILE: f64 = 1609.344;
pub const GRAMS_PER_POUND: f64 = 453.592;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Unit {
    None,
    Money,
    Percent,
    Bytes,
    Seconds,
    Degrees,
    Metres,
    Grams,
}

/// A value and its unit in 32 bits. It is exact to about one part in a million.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Amount(u32);

impl Amount {
    pub fn new(value: f64, unit: Unit) -> Self {
        Amount(((value as f32).to_bits() & !7) | unit as u32)
    }

    pub fn value(self) -> f64 {
        f32::from_bits(self.0 & !7).into()
    }

    pub fn unit(self) -> Unit {
        use Unit::*;
        [None, Money, Percent, Bytes, Seconds, Degrees, Metres, Grams][self.0 as usize & 7]
    }
}

/// A number as it is written in a text.
#[derive(Clone, Debug)]
pub struct Quantity<'a> {
    /// With its currency sign and its unit.
    pub place: Range<usize>,
    pub digits: &'a str,
    pub number: f64,
    /// What turns the number into its unit, or what "million" says.
    pub scale: f64,
    pub unit: Unit,
    /// Whether it is part of a date, a time, a version, a range or a name.
    pub is_joined: bool,
}

impl Quantity<'_> {
    pub fn value(&self) -> f64 {
        self.number * self.scale
    }

    /// How far the true value may lie from a figure that was rounded to these digits.
    pub fn step(&self) -> f64 {
        let step = match self.digits.split_once('.') {
            Some((_, decimals)) => 0.1_f64.powi(decimals.len() as i32),
            None => 10_f64.powi(
                self.digits
                    .bytes()
                    .rev()
                    .filter(u8::is_ascii_digit)
                    .take_while(|digit| *digit == b'0')
                    .count() as i32,
            ),
        };
        step.min((self.number / 6.0).max(1.0)) * self.scale
    }

    pub fn amount(&self) -> Amount {
        Amount::new(self.value(), self.unit)
    }

    /// Whether it looks chosen, and not measured.
    pub fn is_round(&self) -> bool {
        let digits = self.digits.replace([',', '.'], "");
        let digits = digits.trim_matches('0');
        digits.len() < 2
            || (digits.len() == 2 && self.number.fract() == 0.0)
            || (self.number.fract() == 0.0 && (self.number as u64).is_power_of_two())
    }

    /// Whether it is the hour, the minute or the second of a time of day.
    pub fn is_clock(&self, text: &str) -> bool {
        let (before, after) = (&text[..self.place.start], &text[self.place.end..]);
        let ends_digit = |text: &str| text.ends_with(|c: char| c.is_ascii_digit());
        self.is_joined
            && self.digits.len() <= 2
            && (after.starts_with(':') || before.strip_suffix(':').is_some_and(ends_digit))
    }

    /// Takes in the "30 minutes" that follow "2 hours", and says whether it did.
    pub fn extend(&mut self, next: &Self, text: &str) -> bool {
        let goes_on = [self.unit, next.unit] == [Unit::Seconds; 2]
            && next.scale < self.scale
            && matches!(text.get(self.place.end..next.place.start), Some(" " | ", " | " and "));
        if goes_on {
            let (place, number) = (self.place.start..next.place.end, self.value() / next.scale);
            *self = Quantity { place, number: number + next.number, ..next.clone() };
        }
        goes_on
    }

    /// Keys for what it counts: a plural or a participle in the two words after it.
    pub fn nouns(&self, text: &str) -> impl Iterator<Item = u16> {
        let rest = text[self.place.end..].trim_start_matches('*').strip_prefix(' ');
        let rest =
            head(rest.filter(|_| self.unit == Unit::None && !self.is_joined).unwrap_or(""), 48);
        let words = rest.split(|c: char| !c.is_ascii_alphabetic() && c != ' ').next().unwrap_or("");
        let words = words.split(' ').take(2).take_while(|word| word.len() > 2);
        words
            .filter(|word| word.len() > 3 && (word.ends_with('s') || word.ends_with("ed")))
            .map(key)
    }

    /// Keys for what it is called: the words in `open_issues: 12`, or in "a population of 500".
    pub fn labels(&self, text: &str) -> impl Iterator<Item = u16> {
        let before = text[..self.place.start].trim_end_matches([' ', '*', '"']);
        let links = [":", "=", "|", " of", " is", " was", " are", " at"];
        let name = links.iter().find_map(|link| before.strip_suffix(link));
        let name = name.filter(|_| !self.is_joined).unwrap_or("").trim_end_matches([' ', '*', '"']);
        let name = name.rsplit(|c: char| !c.is_ascii_alphabetic() && c != '_').next().unwrap_or("");
        name.split('_').filter(|word| word.len() > 3).map(key)
    }
}

/// A short key for a word, in any case.
pub fn key(word: &str) -> u16 {
    hash(word.bytes().map(|byte| u64::from(byte.to_ascii_lowercase()))) as u16
}

fn unit_of(word: &str, is_attached: bool) -> Option<(Unit, f64)> {
    let power = |letter: u8| {
        b"kmgt".iter().position(|own| *own == letter).map(|at| 1e3_f64.powi(at as i32 + 1))
    };
    let lower = word.to_ascii_lowercase();
    Some(match lower.as_str() {
        "%" | "percent" => (Unit::Percent, 1.0),
        "°" | "°c" | "°f" | "degrees" => (Unit::Degrees, 1.0),
        "€" | "usd" | "eur" | "gbp" | "chf" | "dollars" | "euros" => (Unit::Money, 1.0),
        "bytes" => (Unit::Bytes, 1.0),
        "ms" | "milliseconds" => (Unit::Seconds, 1e-3),
        "s" | "sec" | "secs" | "second" | "seconds" => (Unit::Seconds, 1.0),
        "min" | "mins" | "minute" | "minutes" => (Unit::Seconds, 60.0),
        "h" | "hr" | "hrs" | "hour" | "hours" => (Unit::Seconds, 3600.0),
        "day" | "days" => (Unit::Seconds, 86400.0),
        "metres" | "meters" => (Unit::Metres, 1.0),
        "km" | "kilometres" | "kilometers" => (Unit::Metres, 1e3),
        "mile" | "miles" => (Unit::Metres, METRES_PER_MILE),
        "mi" if word == "mi" => (Unit::Metres, METRES_PER_MILE),
        "grams" => (Unit::Grams, 1.0),
        "kg" | "kilos" | "kilograms" => (Unit::Grams, 1e3),
        "lb" | "lbs" => (Unit::Grams, GRAMS_PER_POUND),
        "thousand" => (Unit::None, 1e3),
        "million" => (Unit::None, 1e6),
        "billion" | "bn" => (Unit::None, 1e9),
        "trillion" => (Unit::None, 1e12),
        "m" if is_attached && word == "m" => (Unit::Seconds, 60.0),
        "b" if is_attached => (Unit::None, 1e9),
        "k" | "m" if is_attached => (Unit::None, power(lower.as_bytes()[0])?),
        "g" | "t" if is_attached && word != lower => (Unit::Bytes, power(lower.as_bytes()[0])?),
        _ => match lower.as_bytes() {
            [letter, b'b'] | [letter, b'i', b'b'] => (Unit::Bytes, power(*letter)?),
            [letter, b'i'] if is_attached => (Unit::Bytes, power(*letter)?),
            _ => return None,
        },
    })
}

/// Calls `visit` with each number in the text, but for line numbers.
pub fn scan<'a>(text: &'a str, mut visit: impl FnMut(&Quantity<'a>)) {
    if !may_occur(text) {
        return;
    }
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let mut at = end - without_line_number(line).len();
        while let Some(skipped) = first_digit(&text[at..end]) {
            let quantity = read(text, at + skipped);
            at = quantity.place.end;
            visit(&quantity);
        }
    }
}

/// Each quantity has a digit.
pub fn may_occur(text: &str) -> bool {
    first_digit(text).is_some()
}

fn first_digit(text: &str) -> Option<usize> {
    hookgate_sdk::text::find_byte(text, b'0'..=b'9')
}

fn read(text: &str, start: usize) -> Quantity<'_> {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let mut end = start;
    while is_digit(end) || (matches!(bytes.get(end), Some(b'.' | b',')) && is_digit(end + 1)) {
        end += 1;
    }
    let (before, digits, after) = (&text[..start], &text[start..end], &text[end..]);
    let rest = after.strip_prefix([' ', '\u{a0}']).unwrap_or(after);
    let length = match rest.chars().next() {
        Some('°') if rest['°'.len_utf8()..].starts_with(['C', 'F']) => "°C".len(),
        Some(sign @ ('%' | '°' | '€')) => sign.len_utf8(),
        _ => rest.bytes().take(14).take_while(u8::is_ascii_alphabetic).count(),
    };
    let suffix = unit_of(&rest[..length], rest.len() == after.len());
    let (mut unit, mut scale) = suffix.unwrap_or((Unit::None, 1.0));
    let sign = before.strip_suffix(['$', '€', '£', '¥', '₹']);
    // `US$5`, `A$5`
    let unsigned =
        sign.map(|rest| rest.trim_end_matches(|c: char| c.is_ascii_uppercase())).or_else(|| {
            ["USD ", "EUR ", "GBP ", "CHF "].iter().find_map(|code| before.strip_suffix(code))
        });
    if unsigned.is_some() {
        scale = match unit {
            Unit::Seconds if &rest[..length] == "m" => 1e6,
            Unit::None => scale,
            _ => 1.0,
        };
        unit = Unit::Money;
    }
    let place =
        unsigned.map_or(start, str::len)..suffix.map_or(end, |_| text.len() - rest.len() + length);
    let joins = |mark: Option<char>, next: Option<char>| {
        mark.is_some_and(|mark| "-–:/.".contains(mark))
            && next.is_some_and(|next| next.is_ascii_digit())
    };
    let (mut left, mut right) = (text[..place.start].chars().rev(), text[place.end..].chars());
    let (previous, next) = (left.next(), right.next());
    let number = digits.replace(',', "").parse();
    let is_joined = number.is_err()
        || [previous, next].iter().flatten().any(|c| c.is_alphanumeric() || "_#".contains(*c))
        || joins(previous, left.next())
        || joins(next, right.next());
    Quantity { place, digits, number: number.unwrap_or(0.0), scale, unit, is_joined }
}
