//! Requests for the time or the date.

use super::reading::Reading;
use super::words::*;
use crate::inbound::shape::after_preamble;
use crate::text::{Prose, Word};
use crate::{exceptions, word_is};

pub fn time<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    if words.len() > 24 {
        return None;
    }
    let prose = reading.prose;
    let shaped = || {
        bare(words)
            .or_else(|| in_named_zone(words))
            .or_else(|| only_calendar(prose, words))
            .or_else(|| countdown(prose, words))
            .or_else(|| part_of_day(words))
            .map(|words| prose.quote(words))
    };
    let found = reading.find(&TIME, words).or_else(|| (words.len() <= 14).then(shaped)?)?;
    prose.unless(exception(words), words)?;
    Some(found)
}

exceptions! {
    tested with crate::inbound::needs::tests::needs;

    fn exception(words: &[Word]) {
        "time-of-event", "What is the weather for today's date?" => CURRENT.occurs_in(words);
        "time-of-file", "Show the files with today's date." => FILE.occurs_in(words);
    }

    fn countdown_exception(rest: &[Word]) {
        "span-as-definition", "How many weeks since conception is a trimester?" =>
            rest.iter().any(|word| word_is!(word, "is|does"));
    }

    fn calendar_exception(request: &[Word]) {
        "diary", "What do I have today?" =>
            request.windows(2).any(|pair| word_is!(pair[0], "do") && !word_is!(pair[1], "you"));
        "programme", "What is on today?" => request.iter().any(|word| word_is!(word, "on"))
            && !request.iter().any(|word| word_is!(word, "day|date"));
    }
}

/// "The time", with nothing after it but a place or a day.
fn bare<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let range = BARE_TIME.find_all(words).find(|range| {
        let rest = &words[range.end..];
        if word_is!(words[range.end - 1], "in") {
            range.start == 0 && rest.len() <= 4
        } else if word_is!(words[range.start], "what") {
            rest.is_empty() || OWN_ZONE.starts(rest).is_some()
        } else {
            rest.is_empty() || (AFTER_BARE_TIME.starts(rest).is_some() && rest.len() <= 6)
        }
    })?;
    Some(&words[range])
}

/// "The current Pacific time"
fn in_named_zone<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let phrase = &words[words.iter().position(|word| word_is!(word, "current"))?..];
    let length = phrase.iter().take(4).position(|word| word_is!(word, "time|date"))? + 1;
    phrase.get(length).is_none_or(|next| word_is!(next, "in")).then(|| &phrase[..length])
}

/// "How many days are left until the launch?", "How many weeks since May?"
fn countdown<'a>(prose: &Prose, words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let phrase = &words[TIME_SPAN.find(words)?.start..];
    let end = FROM_NOW.find(phrase).filter(|end| end.start <= 6)?.end;
    prose.unless(countdown_exception(&phrase[end..]), phrase)?;
    Some(&phrase[..end])
}

/// "Is it already evening in Lima?"
fn part_of_day<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let request = after_preamble(words);
    let [is, it, rest @ ..] = request else { return None };
    let adverbs = rest.iter().take_while(|word| TIME_ADVERB.has(word)).count();
    let ends =
        rest.get(adverbs + 1).is_none_or(|next| AFTER_BARE_TIME.has(next) || word_is!(next, "yet"));
    (word_is!(is, "is") && word_is!(it, "it") && PART_OF_DAY.has(rest.get(adverbs)?) && ends)
        .then(|| &request[..adverbs + 3])
}

/// A question with no other subject than the calendar: "Is it the 14th today?"
fn only_calendar<'a>(prose: &Prose, words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let request = after_preamble(words);
    let fits = |word: &Word| {
        let is_weekday = ["days", "day's", "day’s"].iter().any(|end| word.ends_with(end));
        word.is_number()
            || is_weekday && !word.ends_with("holidays") && !word.ends_with("birthdays")
            || [&CALENDAR, &AROUND_CALENDAR, &NUMBER_WORD].iter().any(|list| list.has(word))
    };
    let is_question = CALENDAR.occurs_in(request) && CALENDAR_QUESTION.occurs_in(request);
    if !is_question || !request.iter().all(fits) {
        return None;
    }
    prose.unless(calendar_exception(request), request)?;
    Some(request)
}
