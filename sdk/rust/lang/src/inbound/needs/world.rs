//! Requests for facts about the world that change: weather, prices, scores, news.

use super::Reading;
use crate::inbound::after_preamble;
use crate::inbound::vocabulary::{CHANGING, CURRENT, FILE, RECENT, SYSTEM};
use crate::phrases;
use crate::text::{Phrases, Word};

static LOCAL: Phrases = phrases! {
    "my", "installed", "kernel", "system", "variable", "shell", "process",
};
/// What makes a question one about the sender's own day or work.
static PERSONAL: Phrases = phrases! {
    "i", "i'm", "you", "your", "it", "that", "they", "done", "agenda", "schedule", "calendar",
    "plan", "meeting", "meetings", "due", "build", "builds", "test", "tests", "log", "logs",
    "error", "errors", "code", "job", "jobs", "task", "tasks", "ci", "hook", "hooks", "server",
    "servers", "is this", "was this", "infrastructure", "customer", "customers", "team",
    "market for", "project", "projects",
};

pub(super) fn current_facts<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    static LOOK_UP: Phrases = phrases! { "google", "look up" };
    static TRADE: Phrases = phrases! {
        "news site", "news app", "news industry", "news feed", "news item", "news hooks",
        "weather app", "weather api", "weather widget", "weather station",
    };
    if !may_be_worldly(reading, words) || TRADE.occurs_in(words) {
        return None;
    }
    let request = after_preamble(words);
    let shaped = || {
        price(request)
            .or_else(|| exchange(request))
            .or_else(|| fixture(request))
            .or_else(|| share(request))
            .or_else(|| office(request))
            .or_else(|| disruption(request))
            .or_else(|| opening_hours(request))
            .or_else(|| league(request))
    };
    reading.find(&CURRENT, words).or_else(|| {
        let changing = (RECENT.occurs_in(words) && !SYSTEM.occurs_in(words))
            .then(|| reading.find(&CHANGING, words))
            .flatten();
        changing
            .or_else(|| shaped().map(|words| reading.prose.quote(words)))
            .or_else(|| reading.opening(&LOOK_UP, words))
            .filter(|_| !LOCAL.occurs_in(words))
    })
}

/// A short, impersonal question about today is about the world, if it is about nothing else.
pub(super) fn topical<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    static QUESTION: Phrases = phrases! {
        "what", "what's", "whats", "who", "who's", "how", "how's", "when", "where", "which", "is",
        "are", "did", "has", "will", "any",
    };
    static TODAY: Phrases = phrases! {
        "today", "today's", "tonight", "tomorrow", "yesterday", "last night", "this weekend",
        "this week", "this morning", "this afternoon", "this evening", "right now", "going on in",
    };
    let request = after_preamble(words);
    let is_worldly = words.len() <= 14
        && may_be_worldly(reading, words)
        && QUESTION.starts(request).is_some()
        && !PERSONAL.occurs_in(request)
        && !LOCAL.occurs_in(request)
        && !reading.message.has_code();
    reading.find(&TODAY, words).filter(|_| is_worldly)
}

fn may_be_worldly(reading: &Reading, words: &[Word]) -> bool {
    !reading.is_about_us
        && reading.message.literals.path.is_none()
        && !FILE.occurs_in(words)
        && !reading.is_word_problem
}

/// "How much does a ticket cost?", "What's the cost of a stamp?", but not the cost of doing something.
fn price<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static HOW_MUCH: Phrases = phrases! {
        "how much", "what does", "what do", "what is", "what are",
    };
    static COSTS: Phrases = phrases! {
        "cost", "worth", "go for", "going for", "sell for", "selling for",
    };
    static COST_OF: Phrases = phrases! { "cost of", "costs of" };
    static HOW_MUCH_IS: Phrases = phrases! {
        "how much is a", "how much is an", "how much is gas", "how much is gold",
        "how much is silver", "how much is oil", "how much is petrol", "how much is diesel",
        "how much is tickets", "how much are a", "how much are an", "how much are gas",
        "how much are gold", "how much are silver", "how much are oil", "how much are petrol",
        "how much are diesel", "how much are tickets",
    };
    let is_thing =
        |at: usize| request.get(at).is_some_and(|word| !word.ends_with("ing") && !word.is("not"));
    let asked = HOW_MUCH.starts(request).filter(|&length| {
        COSTS.find(request).is_some_and(|costs| {
            request[0].is("how") || (costs.end == request.len() && costs.start > length)
        })
    });
    let has_figures = request
        .iter()
        .any(|word| word.is_number() || word.is("half") || word.is("third") || word.is("quarter"));
    let opening =
        asked.or(HOW_MUCH_IS.starts(request).filter(|_| !has_figures)).map(|length| 0..length);
    Some(&request[opening.or(COST_OF.find(request).filter(|cost| is_thing(cost.end)))?])
}

/// "How's Acme's stock?"
fn share<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    request
        .windows(2)
        .find(|pair| pair[0].ends_with("'s") && (pair[1].is("stock") || pair[1].is("shares")))
}

/// "Who is the mayor of Leeds?": offices change hands.
fn office<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static WHO_IS: Phrases = phrases! { "who is", "who's", "whos" };
    static OFFICE: Phrases = phrases! {
        "president", "prime minister", "chancellor", "governor", "mayor", "senator", "ceo", "pope",
        "king of", "queen of", "head coach", "secretary of", "speaker of", "richest", "champion",
    };
    WHO_IS.starts(request)?;
    Some(&request[..OFFICE.find(request).filter(|office| office.start <= 4)?.end])
}

/// "Is flight XY12 on time?", "Is Acme down?"
fn disruption<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static SERVICE: Phrases = phrases! { "flight", "flights", "train", "trains", "ferry" };
    static STATE: Phrases = phrases! { "delayed", "cancelled", "canceled", "on time", "landed" };
    static WHETHER: Phrases = phrases! { "is", "was", "has", "are", "did" };
    static SITE: Phrases = phrases! {
        "github", "gitlab", "reddit", "slack", "discord", "twitter", "youtube", "gmail", "google",
        "aws", "azure", "cloudflare", "npm", "pypi", "zoom", "instagram", "facebook", "whatsapp",
    };
    WHETHER.starts(request)?;
    let is_late = SERVICE.occurs_in(request) && STATE.occurs_in(request) && request.len() <= 10;
    let is_out = matches!(request, [_, name, down] if SITE.has(name) && down.is("down"));
    (is_late || is_out).then_some(request)
}

/// "Is the pharmacy open?"
fn opening_hours<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static PLACE: Phrases = phrases! {
        "bank", "banks", "store", "stores", "shop", "shops", "supermarket", "pharmacy", "mall",
        "restaurant", "gym", "museum", "zoo", "post office", "school", "schools", "airport",
    };
    let state = request.get(PLACE.find(request).filter(|place| place.start <= 4)?.end..)?;
    let state = state.iter().find(|word| !word.is("still"))?;
    let asks = request[0].is("is") || request[0].is("are");
    (asks && (state.is("open") || state.is("closed"))).then_some(request)
}

/// "Who leads the NBA in assists?", but not its history.
fn league<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static LEAGUE: Phrases = phrases! {
        "nfl", "nba", "mlb", "nhl", "mls", "premier league", "champions league", "bundesliga",
        "la liga", "serie a",
    };
    static NOW: Phrases = phrases! {
        "who is", "who's", "who has", "who leads", "which team is", "which team has", "what team is",
    };
    static EVER: Phrases = phrases! { "ever", "history", "all time", "greatest" };
    NOW.starts(request).filter(|_| !EVER.occurs_in(request))?;
    Some(&request[LEAGUE.find(request)?])
}

/// Two currencies.
fn exchange<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static CURRENCY: Phrases = phrases! {
        "dollar", "dollars", "usd", "euro", "euros", "eur", "pound", "pounds", "gbp", "yen", "jpy",
        "yuan", "cny", "peso", "pesos", "rupee", "rupees", "inr", "franc", "francs", "chf", "cad",
        "aud", "ruble", "rubles", "baht", "lira",
    };
    let mut named = request.iter().enumerate().filter(|(_, word)| CURRENCY.has(word));
    let (first, one) = named.next()?;
    let (last, _) =
        named.find(|(_, other)| !other.text[..3].eq_ignore_ascii_case(&one.text[..3]))?;
    // A pound is also a weight.
    (!request.windows(2).any(|pair| CURRENCY.has(&pair[0]) && pair[1].is("of")))
        .then(|| &request[first..=last])
}

/// "Did the Cubs win?", "When do the Jets play next?"
fn fixture<'a>(request: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    static ABOUT_A_TEAM: Phrases = phrases! {
        "did the", "are the", "will the", "do the", "how did the", "how are the", "when do the",
        "when are the", "who do the", "who did the", "who are the", "where do the", "where are the",
        "what time do the",
    };
    static PLAYING: Phrases = phrases! {
        "win", "winning", "lose", "losing", "beat", "play", "playing", "do", "doing",
    };
    let rest = &request[ABOUT_A_TEAM.starts(request)?..];
    let verb = PLAYING.find(rest).filter(|verb| (1..=3).contains(&verb.start))?;
    let is_history =
        rest.iter().any(|word| word.is_number() || word.is("war") || word.is("battle"));
    // Only a time may follow: "How did the Romans lose Britain?" is no match report.
    static WHEN: Phrases = phrases! {
        "last", "this", "next", "today", "tonight", "tomorrow", "yesterday", "on", "in", "their",
        "against", "the", "at", "right now", "again",
    };
    let tail = &rest[verb.end..];
    ((tail.is_empty() || (tail.len() <= 4 && WHEN.starts(tail).is_some()))
        && !is_history
        && !PERSONAL.occurs_in(rest))
    .then_some(request)
}
