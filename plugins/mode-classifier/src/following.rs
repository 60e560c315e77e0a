//! Which direction a request carries out.

use hookgate_sdk::inbound::{after_preamble, clauses, topic};
use hookgate_sdk::text::{Prose, Word};
use hookgate_sdk::{phrase_lists, word_is};

use crate::direction::{Direction, Directions};
use crate::opening::any_opening;
use crate::subject::Subject;
use crate::{judgment, routine};

phrase_lists!("words/following.txt");

/// The direction that a request for work carries out.
pub fn followed<'d>(
    prose: &Prose,
    subject: Subject,
    directions: &'d Directions,
) -> Option<&'d Direction> {
    let words = prose.words();
    let latest = directions.all().last().filter(|_| asks_for_work(prose))?;
    // "Based on what Ana said"
    let is_cited = CITATION.occurs_in(words)
        || words
            .windows(3)
            .any(|three| word_is!(three[0], "what|as|like") && word_is!(three[2], "said|decided"));
    let topics = topics(words);
    // One shared word is chance, if the request has a matter of its own.
    let is_close = |held: &&Direction| {
        held.shares(&topics) > 1 || !(subject == Subject::Code || has_other_matter(words, held))
    };
    directions
        .about(&topics)
        .filter(is_close)
        .or(directions.subject().filter(|_| is_cited || BACK_REFERENCE.occurs_in(words)))
        .or(is_cited.then_some(latest))
        .or_else(|| directions.all().iter().rfind(|held| returns_to_work(words, held)))
}

pub fn topics(words: &[Word]) -> Vec<String> {
    words.iter().filter_map(topic).collect()
}

fn has_other_matter(words: &[Word], direction: &Direction) -> bool {
    let mut others = words.to_vec();
    others.retain(|word| direction.shares(&topics(&[*word])) == 0);
    judgment::names_a_matter(&others)
}

/// "Back to the flyer: add a phone number."
fn returns_to_work(words: &[Word], direction: &Direction) -> bool {
    let names_it = |pair: &[Word]| {
        word_is!(pair[0], "the|that")
            && topic(&pair[1]).is_some_and(|own| direction.has_produced(&own))
    };
    words.windows(2).any(names_it) && !has_other_matter(words, direction)
}

/// Whether it orders a change to a text, and brings no other matter.
pub fn amends(prose: &Prose) -> bool {
    any_opening(prose, &AMENDING).is_some()
        && routine::technical_words(prose.words()) < 2
        && !judgment::names_a_matter(prose.words())
}

pub fn asks_for_work(prose: &Prose) -> bool {
    asks_for_a_thing(prose)
        || prose.sentences().any(|sentence| {
            clauses(prose, sentence.words).map(after_preamble).any(|clause| {
                orders_work(clause) && !(sentence.is_question() && is_do_question(clause))
            })
        })
}

/// "Draft…", or any verb in an order's place: "whip up a flyer", "sketch a homepage", "3 slogans for…".
fn orders_work(clause: &[Word]) -> bool {
    let is_article = |word: &Word| word_is!(word, "a|an|some");
    let is_order = match clause {
        [count, ..] if count.is_number() => judgment::names_a_text(&clause[..clause.len().min(3)]),
        [verb, ..] if topic(verb).is_none() || verb.ends_with("s") || verb.ends_with("ed") => false,
        [_, particle, article, ..] if word_is!(particle, "up|out|together") => is_article(article),
        [_, article, object @ ..] => {
            is_article(article) && judgment::names_a_text(&object[..object.len().min(3)])
        }
        _ => false,
    };
    is_order || PRODUCING.starts(clause).is_some()
}

/// "I need the deck by Friday", "a flyer, please". "I want the deck to be…" says how it should be.
pub fn asks_for_a_thing(prose: &Prose) -> bool {
    let words = prose.words();
    let is_wanted = WANTING.starts(after_preamble(words)).is_some()
        || words.last().is_some_and(|word| word_is!(word, "please|pls"));
    is_wanted
        && prose.sentences().len() == 1
        && !has_question(prose)
        && judgment::names_a_text(words)
        && !words.iter().any(|word| word_is!(word, "to"))
}

/// Whether it asks something, with a question mark or without. "Can you…?" and "do it" are orders.
pub fn has_question(prose: &Prose) -> bool {
    prose.sentences().any(|sentence| {
        let request = after_preamble(sentence.words);
        (sentence.is_question() || QUESTION_WORD.starts(request).is_some())
            && (!orders_work(request) || is_do_question(request))
    })
}

/// "Do we…?", "Do schools…?", but not "do a version" or "do it".
fn is_do_question(words: &[Word]) -> bool {
    matches!(words, [verb, next, ..]
        if word_is!(verb, "do") && !word_is!(next, "a|an|the|it|that|this|one|another|both|them"))
}
