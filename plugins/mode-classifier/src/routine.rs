//! Evidence that the answer already exists: a look-up, a piece of code, an errand, a plain fact.

use hookgate_sdk::inbound::{Message, Need, after_preamble, find_phrase, is_musing};
use hookgate_sdk::text::{Phrases, Prose, Sentence, Word};
use hookgate_sdk::{exceptions, phrase_lists, word_is};

use crate::opening::{OPERATION, any_opening, opening};
use crate::{knowledge, subject};

phrase_lists!("words/routine.txt");

/// Why a request looks routine.
pub struct Evidence {
    pub words: String,
    pub strength: Strength,
}

/// The stronger the evidence, the fewer words about business or people can outweigh it.
#[derive(Clone, Copy, PartialEq)]
pub enum Strength {
    /// An everyday order, an errand or a plain question.
    Loose,
    /// It names a look-up or a technology, so it may mention a customer or a price.
    Concrete,
    /// It asks for a program or sets a word problem, which may be about anything.
    Exercise,
    /// It asks what was said or decided, which is on record whatever the subject.
    Recall,
}

/// How many of the words are about programs.
pub fn technical_words(words: &[Word]) -> usize {
    [&TECHNOLOGY, &CODE, &VERSION_CONTROL].iter().map(|list| list.find_all(words).count()).sum()
}

pub fn reports_fault(words: &[Word]) -> bool {
    FAULT.occurs_in(words) && technical_words(words) > 0
}

pub fn evidence(message: &Message, prose: &Prose, extra: &[String]) -> Option<Evidence> {
    prose.unless(exception(prose), prose.words())?;
    if let Some(words) = recall(prose) {
        return Some(Evidence { words: words.into(), strength: Strength::Recall });
    }
    if let Some(words) = message.asks_for_records() {
        return Some(Evidence { words: words.into(), strength: Strength::Concrete });
    }
    if let Some(need) = message.needs().first() {
        prose.unless(look_up_exception(need, prose), prose.words())?;
        return Some(Evidence { words: need.words.clone(), strength: strength_of(need, prose) });
    }
    let everyday = || {
        [errand, adjustment, sample_data, knowledge::asked_for].iter().find_map(|kind| kind(prose))
    };
    let (words, strength) = find_phrase(extra, prose.words())
        .map(|phrase| (phrase, Strength::Concrete))
        .or_else(|| technical_work(message, prose))
        .or_else(|| Some((everyday()?, Strength::Loose)))?;
    Some(Evidence { words: words.into(), strength })
}

exceptions! {
    tested with crate::tests::mode;

    fn exception(prose: &Prose) {
        "named-product", "What does Prisma Cloud do?" => asks_about_product(prose.words());
    }

    fn look_up_exception(need: &Need, prose: &Prose) {
        "design-talk-beside", "Show the last commit. Do we keep it that way?" =>
            matches!(need.category, "git" | "file")
                && prose.sentences().any(|sentence| is_musing(prose, &sentence));
        "research-wanted", "Look up what Initech lacks and put it in the README." =>
            need.category == "file" && subject::asks_for_research(prose);
        "text-wanted", "Draft three lines on today's weather." =>
            need.category == "current_facts" && any_opening(prose, &COMPOSING).is_some();
    }

    fn technical_exception(message: &Message, prose: &Prose, is_order: bool) {
        "view-on-technology", "What is the outlook for Java?" =>
            !message.has_code() && !is_order && knowledge::asks_for_view(prose);
        "open-question", "Add a retry to the Python client. Who owns it?" =>
            prose.sentences().any(|sentence| is_open_question(prose, &sentence));
    }

    /// What is "ours" has a history and a purpose, so only a plain operation on it is routine.
    fn commission_exception(prose: &Prose) {
        "our-system", "Add a retry to our Python client." =>
            prose.words().iter().any(|word| word_is!(word, "our"));
    }
}

fn strength_of(need: &Need, prose: &Prose) -> Strength {
    if need.category != "arithmetic" {
        Strength::Concrete
    } else if !SENDER.occurs_in(prose.words()) {
        Strength::Exercise
    } else if any_opening(prose, &ASKS_A_FIGURE).is_some() {
        Strength::Concrete
    } else {
        // The sender's own figures are as often the background to a decision.
        Strength::Loose
    }
}

/// An order, a fault or a how-to, about something technical.
fn technical_work<'a>(message: &Message, prose: &Prose<'a>) -> Option<(&'a str, Strength)> {
    let words = prose.words();
    let opening = |list: &Phrases| any_opening(prose, list);
    // In "a post about Rust", the technology is only the topic.
    let topic = TOPIC.find(words).map_or(words.len(), |range| range.start);
    let technology = prose.find(&TECHNOLOGY, &words[..topic]);
    let is_concrete = technology.is_some() || message.has_code();
    let thing = technology.or_else(|| prose.find(&PIECE_OF_CODE, words));
    let everyday_thing = thing.or_else(|| prose.find(&CODE, words));
    if !is_concrete && everyday_thing.is_none() {
        return None;
    }
    let operation = opening(&OPERATION).or_else(|| prose.find(&FAULT, words));
    let order = operation.or_else(|| opening(&ORDER)).or_else(|| opening(&HOW));
    let request =
        order.or_else(|| opening(&COMMISSION).filter(|_| is_concrete || thing.is_some()))?;
    if operation.is_none() {
        prose.unless(commission_exception(prose), words)?;
    }
    prose.unless(technical_exception(message, prose, order.is_some()), words)?;
    let strength = if technology.is_some() && PROGRAM.occurs_in(words) {
        Strength::Exercise
    } else if is_concrete {
        Strength::Concrete
    } else {
        Strength::Loose
    };
    Some((everyday_thing.unwrap_or(request), strength))
}

/// "What did we decide about pricing?", and nothing more.
fn recall<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    let words = prose.words();
    let is_alone = prose.sentences().len() == 1
        && words.len() <= 14
        && !after_preamble(words).iter().any(|word| word_is!(word, "and"));
    any_opening(prose, &RECALL).filter(|_| is_alone)
}

/// "What does Prisma Cloud do?" asks about a vendor's product, whatever its first word.
fn asks_about_product(words: &[Word]) -> bool {
    matches!(after_preamble(words), [what, does, _, name, verb]
        if word_is!(what, "what") && word_is!(does, "does|can") && word_is!(verb, "do|offer")
            && name.is_capitalised() && !TECHNOLOGY.has(name) && !CODE.has(name))
}

fn errand<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    let words = prose.words();
    let named = prose.find(&ERRAND, words);
    let chore = || {
        let request = after_preamble(words);
        let is_alone = prose.sentences().len() == 1 && !WE.occurs_in(request);
        Some(prose.quote(&request[..CHORE.starts(request).filter(|_| is_alone)?]))
    };
    // "Turn the heating down", but not "turn the notes into a poster".
    let is_remade =
        words.iter().skip_while(|word| !word_is!(word, "turn")).any(|word| word_is!(word, "into"));
    let clerical = || any_opening(prose, &CLERICAL).filter(|_| !is_remade);
    named.or_else(clerical).or_else(chore).filter(|_| words.len() <= 20)
}

/// "Make the border a bit darker"
fn adjustment<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    let words = prose.words();
    any_opening(prose, &MAKE)
        .filter(|_| words.len() <= 12 && words.last().is_some_and(|last| APPEARANCE.has(last)))
}

/// "Generate ten rows of dummy data"
fn sample_data<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    let words = prose.words();
    let found = SAMPLE_DATA.find(words).filter(|_| words.len() <= 14)?;
    any_opening(prose, &COMMISSION).map(|_| prose.quote(&words[found]))
}

/// A question that is no polite order and no "how do I", or that asks about our own decisions.
fn is_open_question<'a>(prose: &Prose<'a>, sentence: &Sentence<'a>) -> bool {
    let is_polite = after_preamble(sentence.words).len() + 1 < sentence.words.len();
    let opens = |list: &&Phrases| opening(prose, sentence, list).is_some();
    let muses = is_musing(prose, sentence);
    let is_routine = [&HOW, &COMMISSION, &WHY].iter().any(opens)
        || (is_polite && !muses && [&OPERATION, &ORDER].iter().any(opens));
    let is_ours = WE.occurs_in(after_preamble(sentence.words));
    (sentence.is_question() || muses) && (!is_routine || is_ours)
}
