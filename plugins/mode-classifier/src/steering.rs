//! How a message gives, withdraws or follows a direction.

use hookgate_sdk::inbound::{Message, after_preamble, clauses, find_phrase, topic};
use hookgate_sdk::text::{Prose, Sentence, Word};
use hookgate_sdk::{phrase_lists, word_is};

use crate::direction::{Direction, Directions};

phrase_lists!("words/direction.txt");

/// Applies a practitioner's message to the `directions`, and says what it did to them.
pub fn steer(message: &Message, directions: &mut Directions, extra: &[String]) -> Option<String> {
    let prose = message.prose();
    let statements = || prose.sentences().filter(|sentence| !sentence.is_question());
    let mut withdrawn: Vec<Word> = Vec::new();
    let mut cue = None;
    for sentence in statements() {
        for clause in clauses(&prose, sentence.words) {
            let object = withdrawal(clause).filter(|object| {
                let named = object.iter().filter(|word| !KIND_OF_DIRECTION.has(word));
                directions.withdraw(&named.filter_map(topic).collect::<Vec<_>>())
            });
            withdrawn.extend(object.unwrap_or_default());
            // In "lead with cost instead of the audit layer", the clause also gives one.
            let rest = object.map_or(clause, |object| &clause[..clause.len() - object.len()]);
            let is_spent = object.is_some() && WITHDRAWAL.starts(without_subject(rest)).is_some();
            if cue.is_none() && !is_spent {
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
    let has_subject = clause.first().is_some_and(|word| word_is!(word, "we|we're|we'll"));
    &clause[usize::from(has_subject)..]
}

/// What the clause takes back: "forget the audit layer", "… instead of the audit layer".
fn withdrawal<'w, 't>(clause: &'w [Word<'t>]) -> Option<&'w [Word<'t>]> {
    let order = without_subject(clause);
    let object = match WITHDRAWAL.starts(order) {
        Some(verb) => &order[verb..],
        None => &clause[IN_PLACE_OF.find(clause)?.end..],
    };
    (!object.is_empty()).then_some(object)
}

/// The words by which the clause sets a direction.
fn given<'a>(prose: &Prose<'a>, clause: &[Word], extra: &'a [String]) -> Option<&'a str> {
    let order = without_subject(clause);
    let steering = || Some(prose.quote(&order[..STEERING.starts(order)?]));
    prose.find(&DECISION, clause).or_else(steering).or(find_phrase(extra, clause))
}

fn changes_course(sentence: &Sentence) -> bool {
    CHANGE_OF_COURSE.occurs_in(sentence.words)
        || sentence.words.last().is_some_and(|word| word_is!(word, "instead"))
}

/// The direction that a request for work carries out.
pub fn followed<'d>(prose: &Prose, directions: &'d Directions) -> Option<&'d Direction> {
    let words = prose.words();
    let latest = directions.all().last().filter(|_| asks_for_work(prose))?;
    // "Based on what Ana said"
    let is_cited = CITATION.occurs_in(words)
        || words
            .windows(3)
            .any(|three| word_is!(three[0], "what|as|like") && word_is!(three[2], "said|decided"));
    directions
        .about(&words.iter().filter_map(topic).collect::<Vec<_>>())
        .or(directions.subject().filter(|_| is_cited || BACK_REFERENCE.occurs_in(words)))
        .or(is_cited.then_some(latest))
}

fn asks_for_work(prose: &Prose) -> bool {
    prose.sentences().any(|sentence| {
        clauses(prose, sentence.words).map(after_preamble).any(|clause| {
            // "Do we…?" is a question.
            PRODUCING.starts(clause).is_some()
                && !(sentence.is_question() && word_is!(clause[0], "do"))
        })
    })
}

/// Whether the message states a view: it neither asks a question nor asks for work.
pub fn is_statement(prose: &Prose) -> bool {
    prose.words().iter().filter_map(topic).count() >= 3
        && !has_question(prose)
        && !asks_for_work(prose)
}

/// Whether it asks something, with a question mark or without. "Can you…?" and "do it" are orders.
pub fn has_question(prose: &Prose) -> bool {
    prose.sentences().any(|sentence| {
        let request = after_preamble(sentence.words);
        (sentence.is_question() || QUESTION_WORD.starts(request).is_some())
            && (PRODUCING.starts(request).is_none() || is_do_question(request))
    })
}

fn is_do_question(words: &[Word]) -> bool {
    matches!(words, [verb, who, ..] if word_is!(verb, "do") && word_is!(who, "i|we|you|they|people"))
}
