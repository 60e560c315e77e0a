//! Whether a text names a day: `2026-03-04`, "March 4th", "4 Mar", "3/4", "tomorrow", "on Friday".

use hookgate_sdk::text::{self, Word};
use hookgate_sdk::{context, word_is};

const MONTHS: &str =
    "january february march april may june july august september october november december";
/// From the weekday of 1970-01-01.
const WEEKDAYS: [&str; 7] =
    ["thursday", "friday", "saturday", "sunday", "monday", "tuesday", "wednesday"];
const HOUR: i64 = 3_600_000;

pub fn is_day(value: &str) -> bool {
    parse(value).is_some()
}

pub fn names(text: &str, value: &str) -> bool {
    let Some((year, month, day)) = parse(value) else { return false };
    let is_month = |word: &Word| {
        let name = MONTHS.split(' ').nth(month as usize - 1).unwrap_or_default();
        spells(word, name) || spells(word, &name[..3]) || (month == 9 && word_is!(word, "sept"))
    };
    let is_day = |word: &Word| number(word) == Some(day);
    let words = text::words(text);
    let written = (0..words.len()).any(|at| match &words[at..] {
        [one, other, ..] if &text[one.end()..other.start] == "/" => {
            [(number(one), number(other)), (number(other), number(one))]
                .contains(&(Some(month), Some(day)))
        }
        [one, other, ..] if is_month(one) && is_day(other) || is_day(one) && is_month(other) => {
            true
        }
        [one, of, other, ..] if is_day(one) && word_is!(of, "of") && is_month(other) => true,
        // The end of a range: "May 1st to 5th".
        [one, first, to, last, ..] if is_month(one) && number(first).is_some() => {
            word_is!(to, "to") && is_day(last)
        }
        _ => false,
    });
    let days = days_since_1970(year, month, day);
    text.contains(value) || written || words.iter().any(|word| names_relatively(word, days))
}

/// The owner's time zone is unknown, so "today" is any day that it is somewhere.
fn names_relatively(word: &Word, days: i64) -> bool {
    let now = context::time() as i64;
    let (earliest, latest) = ((now - 12 * HOUR) / (24 * HOUR), (now + 14 * HOUR) / (24 * HOUR));
    let ahead = if word_is!(word, "today|tonight") {
        (0, 0)
    } else if word_is!(word, "tomorrow") {
        (1, 1)
    } else if spells(word, WEEKDAYS[days.rem_euclid(7) as usize]) {
        (0, 13)
    } else {
        return false;
    };
    (earliest + ahead.0..=latest + ahead.1).contains(&days)
}

fn spells(word: &Word, name: &str) -> bool {
    word.text.eq_ignore_ascii_case(name)
}

fn number(word: &Word) -> Option<i64> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.text.strip_suffix(end));
    digits.unwrap_or(word.text).parse().ok()
}

fn parse(value: &str) -> Option<(i64, i64, i64)> {
    let mut parts = value.splitn(3, '-').map(|part| part.parse::<u16>().ok().map(i64::from));
    let (year, month, day) = (parts.next()??, parts.next()??, parts.next()??);
    (1..=12).contains(&month).then_some((year, month, day))
}

/// Counts years from March, so that a leap day comes last.
fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469
}
