//! Requests for the time or the date.

use super::Reading;
use crate::inbound::after_preamble;
use crate::inbound::vocabulary::{AFTER_BARE_TIME, BARE_TIME, CURRENT, FILE, NUMBER_WORD, TIME};
use crate::phrases;
use crate::text::{Phrases, Word};

pub(super) fn time<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    // "The weather today" and "the files' date and time" ask about other things.
    if CURRENT.occurs_in(words) || FILE.occurs_in(words) || words.len() > 24 {
        return None;
    }
    reading.find(&TIME, words).or_else(|| {
        let found = [bare, in_named_zone, only_calendar, countdown, part_of_day]
            .iter()
            .find_map(|shape| shape(words));
        found.filter(|_| words.len() <= 14).map(|words| reading.prose.quote(words))
    })
}

/// "The time", with nothing after it but a place or a day.
fn bare<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static OWN_ZONE: Phrases = phrases! {
        "zone am i", "zone are we", "zone is this", "zone is it", "zone is my", "zone is the",
    };
    let range = BARE_TIME.find_all(words).find(|range| {
        let rest = &words[range.end..];
        match (words[range.end - 1].is("in"), words[range.start].is("what")) {
            (true, _) => range.start == 0 && rest.len() <= 4,
            (_, true) => rest.is_empty() || OWN_ZONE.starts(rest).is_some(),
            _ => rest.is_empty() || (AFTER_BARE_TIME.starts(rest).is_some() && rest.len() <= 6),
        }
    })?;
    Some(&words[range])
}

/// "The current Pacific time"
fn in_named_zone<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let phrase = &words[words.iter().position(|word| word.is("current"))?..];
    let length = phrase.iter().take(4).position(|word| word.is("time") || word.is("date"))? + 1;
    phrase.get(length).is_none_or(|next| next.is("in")).then(|| &phrase[..length])
}

/// "How many days are left until the launch?", "How many weeks since May?"
fn countdown<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static SPAN: Phrases = phrases! {
        "many minutes", "many hours", "many days", "many weeks", "many months", "many sleeps",
    };
    static FROM_NOW: Phrases = phrases! {
        "until", "till", "since", "ago", "left in this", "left in the year", "left in the month",
        "left this", "to go",
    };
    let phrase = &words[SPAN.find(words)?.start..];
    let end = FROM_NOW.find(phrase).filter(|end| end.start <= 6)?.end;
    // "How many weeks since conception is a trimester?" goes on to ask something else.
    (!phrase[end..].iter().any(|word| word.is("is") || word.is("does"))).then(|| &phrase[..end])
}

/// "Is it already evening in Lima?"
fn part_of_day<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static ADVERB: Phrases = phrases! { "still", "already", "past", "after", "before", "almost" };
    static PART: Phrases = phrases! {
        "morning", "noon", "afternoon", "evening", "night", "midnight", "daytime", "nighttime",
    };
    let request = after_preamble(words);
    let [is, it, rest @ ..] = request else { return None };
    let adverbs = rest.iter().take_while(|word| ADVERB.has(word)).count();
    let ends = rest.get(adverbs + 1).is_none_or(|next| AFTER_BARE_TIME.has(next) || next.is("yet"));
    (is.is("is") && it.is("it") && PART.has(rest.get(adverbs)?) && ends)
        .then(|| &request[..adverbs + 3])
}

/// A question with no other subject than the calendar: "Is it the 14th today?"
fn only_calendar<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static CALENDAR: Phrases = phrases! {
        "time", "date", "day", "today", "today's", "todays", "tomorrow", "tomorrow's", "tomorrows",
        "yesterday", "month", "year", "weekday", "o'clock", "clock",
    };
    static FRAME: Phrases = phrases! {
        "what", "what's", "whats", "which", "is", "it", "it's", "was", "will", "would", "be",
        "going", "gonna", "to", "the", "a", "an", "of", "in", "on", "for", "from", "after",
        "before", "ago", "now", "right", "this", "next", "last", "current", "currently", "exact",
        "exactly", "full", "tell", "give", "show", "say", "let", "me", "know", "do", "does", "you",
        "have", "got", "i", "need", "we", "are", "at", "and", "or", "please", "one", "days", "week",
        "weeks", "months", "hour", "hours", "minutes", "fall", "falls", "monday", "tuesday",
        "wednesday", "thursday", "friday", "saturday", "sunday", "we're", "remind", "still", "yet",
        "already", "coming",
    };
    static QUESTION: Phrases = phrases! {
        "what", "what's", "whats", "which", "is it", "tell", "give", "know", "have", "got",
    };
    let request = after_preamble(words);
    let fits = |word: &Word| {
        let is_weekday = ["days", "day's", "day’s"].iter().any(|end| word.ends_with(end));
        word.is_number()
            || is_weekday && !word.ends_with("holidays") && !word.ends_with("birthdays")
            || [&CALENDAR, &FRAME, &NUMBER_WORD].iter().any(|list| list.has(word))
    };
    // "What do I have today?" is about the diary.
    let is_diary = request.windows(2).any(|pair| pair[0].is("do") && !pair[1].is("you"))
        || request.iter().any(|word| word.is("on"))
            && !request.iter().any(|word| word.is("day") || word.is("date"));
    (CALENDAR.occurs_in(request)
        && QUESTION.occurs_in(request)
        && request.iter().all(fits)
        && !is_diary)
        .then_some(request)
}
