//! How a message gives or withdraws a direction.

use hookgate_sdk::inbound::{Message, after_preamble, clauses, find_phrase, topic};
use hookgate_sdk::text::{Prose, Sentence, Word};
use hookgate_sdk::{phrase_lists, word_is};

use crate::direction::{Direction, Directions};
use crate::following::{asks_for_work, has_question, topics};
use crate::{judgment, routine};

phrase_lists!("words/direction.txt");

/// A longer remark about oneself may be thinking aloud.
const MAX_NEWS_WORDS: usize = 14;

/// Applies a practitioner's message to the `directions`, and says what it did to them.
pub fn steer(message: &Message, directions: &mut Directions, extra: &[String]) -> Option<String> {
    let prose = message.prose();
    let statements = || prose.sentences().filter(|sentence| !sentence.is_question());
    let mut withdrawn: Vec<Word> = Vec::new();
    let mut cue = None;
    for sentence in statements() {
        for clause in clauses(&prose, sentence.words) {
            let object = withdrawal(clause).filter(|object| {
                // "My last message" names no direction, and so means the latest.
                let is_kind = |word: &Word| KIND_OF_DIRECTION.has(word);
                let is_latest = |word: &Word| {
                    word_is!(word, "last|previous") && object.last().is_some_and(is_kind)
                };
                let named = object.iter().filter(|word| !is_kind(word) && !is_latest(word));
                directions.withdraw(&named.filter_map(topic).collect::<Vec<_>>())
            });
            withdrawn.extend(object.unwrap_or_default());
            // In "lead with cost instead of the audit layer", the clause also gives one.
            let rest = match (object, IN_PLACE_OF.find(clause)) {
                (Some(_), Some(turn)) => &clause[..turn.start],
                (Some(_), None) => &[],
                (None, _) => clause,
            };
            if cue.is_none() {
                cue = given(&prose, rest, extra).map(|words| (words, clause));
            }
        }
    }
    let Some((words, clause)) = cue else {
        return (!withdrawn.is_empty()).then(|| "a practitioner withdraws a direction".into());
    };
    if withdrawn.is_empty() && statements().any(|sentence| changes_course(&sentence)) {
        directions.withdraw(&[]);
    }
    // What stands before it is its background, unless that is the withdrawal.
    let is_after = withdrawn.first().is_some_and(|word| word.start < clause[0].start);
    let start = if is_after { clause[0].start } else { 0 };
    let settles = prose.find(&EXCLUSIVE, clause).and_then(|words| words.split(' ').next());
    let mut direction = Direction::new(&message.text()[start..], settles.map(str::to_lowercase));
    if !is_after {
        direction.leave_out(&withdrawn);
    }
    directions.add(direction);
    Some(format!("a practitioner gives direction: “{words}”"))
}

fn without_subject<'w, 't>(clause: &'w [Word<'t>]) -> &'w [Word<'t>] {
    let clause = after_preamble(clause);
    let has_subject = clause.first().is_some_and(|word| word_is!(word, "we|we're|we'll|we've"));
    &clause[usize::from(has_subject)..]
}

/// What the clause takes back: "forget the audit layer", "the audit layer is dead", "… instead of
/// the audit layer".
fn withdrawal<'w, 't>(clause: &'w [Word<'t>]) -> Option<&'w [Word<'t>]> {
    let order = without_subject(clause);
    let ended = || ENDED.find(order).filter(|verdict| verdict.end + 2 >= order.len());
    // "Don't target schools after all"
    let reversed = || Some((NEGATION.find(order)?.end, REVERSAL.find(order)?.start));
    let object = if let Some(verb) = WITHDRAWAL.starts(order) {
        &order[verb..]
    } else if let Some(verdict) = ended() {
        &order[..verdict.start]
    } else if let Some((start, end)) = reversed() {
        match &order[..start - 1] {
            // "The audit layer is not happening anymore"
            [subject @ .., verb] if word_is!(verb, "is|are") && !topics(subject).is_empty() => {
                subject
            }
            _ => order.get(start..end)?,
        }
    } else {
        &clause[IN_PLACE_OF.find(clause)?.end..]
    };
    (!object.is_empty()).then_some(object)
}

/// The words by which the clause sets a direction.
fn given<'a>(prose: &Prose<'a>, clause: &[Word], extra: &'a [String]) -> Option<&'a str> {
    let order = without_subject(clause);
    let steering = || Some(prose.quote(&order[..STEERING.starts(order)?]));
    // "I think the build is broken" reports a fault.
    let view = || prose.find(&VIEW, clause).filter(|_| !routine::reports_fault(clause));
    let steering = || steering().filter(|_| WITHDRAWAL.starts(order).is_none());
    prose.find(&DECISION, clause).or_else(view).or_else(steering).or(find_phrase(extra, clause))
}

fn changes_course(sentence: &Sentence) -> bool {
    CHANGE_OF_COURSE.occurs_in(sentence.words)
        || sentence.words.last().is_some_and(|word| word_is!(word, "instead"))
}

/// Whether the message states a view: it is no question, order, fault or news of the sender's day.
pub fn is_statement(prose: &Prose) -> bool {
    let words = prose.words();
    let is_news = words.len() <= MAX_NEWS_WORDS
        && words.first().is_some_and(|word| word_is!(word, "i|i'm|i've|my"))
        && !judgment::has_stake(words)
        && judgment::worldliness(words) == 0;
    words.iter().filter_map(topic).count() >= 3
        && WITHDRAWAL.starts(after_preamble(words)).is_none()
        && !is_news
        && !routine::reports_fault(words)
        && !has_question(prose)
        && !asks_for_work(prose)
}
