//! Requests for facts about the world that change: weather, prices, scores, news.

use super::reading::Reading;
use super::words::*;
use crate::inbound::shape::after_preamble;
use crate::text::{Prose, Word};
use crate::{exceptions, word_is};

exceptions! {
    tested with crate::inbound::needs::tests::needs;

    /// Why a request is not about the world at large.
    fn exception(reading: &Reading, words: &[Word]) {
        "own-affairs", "What is the price of our plan?" => reading.is_about_us;
        "facts-in-file", "What is the weather in log.csv?" =>
            reading.has_path() || FILE.occurs_in(words);
        "puzzle-about-prices", "A pen is $2 and a pad is $3. What is the price of 4 pens?" =>
            reading.is_word_problem;
    }

    fn product_exception(words: &[Word]) {
        "news-product", "Name my weather app." => NEWS_OR_WEATHER_PRODUCT.occurs_in(words);
    }

    fn local_exception(words: &[Word]) {
        "own-machine", "What is the latest release of my editor?" => LOCAL.occurs_in(words);
    }

    fn today_exception(reading: &Reading, request: &[Word]) {
        "own-day", "Which meetings are today?" => PERSONAL.occurs_in(request);
        "own-code", "Did `sync_all` crash today?" => reading.message.has_code();
    }

    fn league_exception(request: &[Word]) {
        "league-history", "Who is the greatest in the NBA?" => EVER.occurs_in(request);
    }

    fn exchange_exception(request: &[Word]) {
        "pound-as-weight", "A pound of flour in euros" =>
            request.windows(2).any(|pair| CURRENCY.has(&pair[0]) && word_is!(pair[1], "of"));
    }

    fn fixture_exception(rest: &[Word]) {
        "past-contest", "Did the Greeks win the war?" =>
            rest.iter().any(|word| word.is_number() || word_is!(word, "war|battle"));
        "own-contest", "Did the team win?" => PERSONAL.occurs_in(rest);
    }
}

pub fn current_facts<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let found = reading.find(&CURRENT, words).or_else(|| implied(reading, words))?;
    reading.prose.unless(exception(reading, words).or_else(|| product_exception(words)), words)?;
    Some(found)
}

/// A request whose shape, and no single phrase, shows that it needs current facts.
fn implied<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let prose = reading.prose;
    let request = after_preamble(words);
    let shaped = || {
        price(request)
            .or_else(|| exchange(prose, request))
            .or_else(|| fixture(prose, request))
            .or_else(|| share(request))
            .or_else(|| office(request))
            .or_else(|| disruption(request))
            .or_else(|| opening_hours(request))
            .or_else(|| league(prose, request))
    };
    let is_recent = RECENT.occurs_in(words) && !SYSTEM.occurs_in(words);
    let found = is_recent
        .then(|| reading.find(&CHANGING, words))
        .flatten()
        .or_else(|| shaped().map(|words| prose.quote(words)))
        .or_else(|| reading.opening(&LOOK_UP, words))?;
    prose.unless(local_exception(words), words)?;
    Some(found)
}

/// A short, impersonal question about today is about the world, if it is about nothing else.
pub fn today<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let request = after_preamble(words);
    TOPICAL_QUESTION.starts(request).filter(|_| words.len() <= 14)?;
    let found = reading.find(&TODAY, words)?;
    let exception = exception(reading, words)
        .or_else(|| local_exception(request))
        .or_else(|| today_exception(reading, request));
    reading.prose.unless(exception, words)?;
    Some(found)
}

/// "How much does a ticket cost?", "What's the cost of a stamp?", but not the cost of doing something.
fn price<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let is_thing = |at: usize| {
        request.get(at).is_some_and(|word| !word.ends_with("ing") && !word_is!(word, "not"))
    };
    let asked = HOW_MUCH.starts(request).filter(|&length| {
        COSTS.find(request).is_some_and(|costs| {
            word_is!(request[0], "how") || (costs.end == request.len() && costs.start > length)
        })
    });
    let has_figures =
        request.iter().any(|word| word.is_number() || word_is!(word, "half|third|quarter"));
    let opening =
        asked.or(HOW_MUCH_IS.starts(request).filter(|_| !has_figures)).map(|length| 0..length);
    Some(&request[opening.or(COST_OF.find(request).filter(|cost| is_thing(cost.end)))?])
}

/// "How's Acme's stock?"
fn share<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    request.windows(2).find(|pair| pair[0].ends_with("'s") && (word_is!(pair[1], "stock|shares")))
}

/// "Who is the mayor of Leeds?": offices change hands.
fn office<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    WHO_IS.starts(request)?;
    Some(&request[..OFFICE.find(request).filter(|office| office.start <= 4)?.end])
}

/// "Is flight XY12 on time?", "Is Acme down?"
fn disruption<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    STATUS_QUESTION.starts(request)?;
    let is_late =
        TRANSPORT.occurs_in(request) && TRANSPORT_STATE.occurs_in(request) && request.len() <= 10;
    let is_out = matches!(request, [_, name, down] if SITE.has(name) && word_is!(down, "down"));
    (is_late || is_out).then_some(request)
}

/// "Is the pharmacy open?"
fn opening_hours<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let state = request.get(VENUE.find(request).filter(|place| place.start <= 4)?.end..)?;
    let state = state.iter().find(|word| !word_is!(word, "still"))?;
    let asks = word_is!(request[0], "is|are");
    (asks && (word_is!(state, "open|closed"))).then_some(request)
}

/// "Who leads the NBA in assists?"
fn league<'a>(prose: &Prose, request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    LEAGUE_QUESTION.starts(request)?;
    let league = LEAGUE.find(request)?;
    prose.unless(league_exception(request), request)?;
    Some(&request[league])
}

/// Two currencies.
fn exchange<'a>(prose: &Prose, request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let mut named = request.iter().enumerate().filter(|(_, word)| CURRENCY.has(word));
    let (first, one) = named.next()?;
    let (last, _) =
        named.find(|(_, other)| !other.text[..3].eq_ignore_ascii_case(&one.text[..3]))?;
    prose.unless(exchange_exception(request), request)?;
    Some(&request[first..=last])
}

/// "Did the Cubs win?", "When do the Jets play next?"
fn fixture<'a>(prose: &Prose, request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let rest = &request[ABOUT_A_TEAM.starts(request)?..];
    let verb = PLAYING.find(rest).filter(|verb| (1..=3).contains(&verb.start))?;
    // Only a time may follow: "How did the Romans lose Britain?" is no match report.
    let tail = &rest[verb.end..];
    if !tail.is_empty() {
        MATCH_TIME.starts(tail).filter(|_| tail.len() <= 4)?;
    }
    prose.unless(fixture_exception(rest), request)?;
    Some(request)
}
