//! The ways in which one sentence announces work.

use hookgate_sdk::text::{Phrases, Prose, Sentence, Word, words};
use hookgate_sdk::{exceptions, word_is};

use crate::vocabulary::*;

/// `words` without the phrases from `list` and the adverbs that they start with.
fn skip<'w, 't>(list: &Phrases, mut words: &'w [Word<'t>]) -> &'w [Word<'t>] {
    loop {
        let is_adverb =
            |word: &&Word| word.text.len() > 5 && word.ends_with("ly") && !WORK.has(word);
        match list.starts(words).or(words.first().filter(is_adverb).map(|_| 1)) {
            Some(length) => words = &words[length..],
            None => return words,
        }
    }
}

/// Whether `words` start with a verb of work.
fn is_work(words: &[Word]) -> bool {
    let is_derived = |word: &Word| {
        let repeats = word.text.get(..2).is_some_and(|re| re.eq_ignore_ascii_case("re"))
            && is_listed(&word.text[2..]);
        repeats
            || (word.text.len() > 6
                && ["ate", "ize", "ise", "ify"].iter().any(|suffix| word.ends_with(suffix)))
    };
    let declines = matches!(words, [verb] if word_is!(verb, "pass"));
    // The longer phrase decides: "keep digging" is work, and "keep quiet" is not.
    let (work, idiom) = (WORK.starts(words), NOT_WORK.starts(words));
    !declines && (work > idiom || (idiom.is_none() && words.first().is_some_and(is_derived)))
}

fn is_listed(verb: &str) -> bool {
    WORK.starts(&words(verb)).is_some()
}

pub fn promises_edit(words: &[Word]) -> bool {
    PROMISE
        .find_all(words)
        .any(|promise| EDIT_VERB.starts(skip(&FILLER, &words[promise.end..])).is_some())
}

/// "I'll keep an eye on CI": nothing does, once the turn has ended.
pub fn promises_to_watch(words: &[Word]) -> bool {
    PROMISE
        .find_all(words)
        .any(|promise| WATCH.starts(skip(&FILLER, &words[promise.end..])).is_some())
}

/// "I'll check", "let me first run", "I also need to update".
pub fn commits(prose: &Prose, words: &[Word], introduces_steps: bool, has_steps: bool) -> bool {
    let after = |list: &Phrases, at: usize| list.starts(&words[at..]).map(|length| at + length);
    let past = |list: &Phrases, at: usize| words.len() - skip(list, &words[at..]).len();
    let is_imminent = NOW.occurs_in(words);
    // With no subject, only where the sentence opens: "Also need to update the imports".
    let opening = past(&OPENER, 0);
    let bare = after(&INTENT, opening).or(after(&TIME_TO, opening)).or(after(&TIME_TO, 0));
    // In "Then `ls` should show it", the inline code is the subject.
    let bare = bare.filter(|end| !prose.quote(&words[..*end]).contains('`'));
    let with_subject = (0..words.len()).filter_map(|at| {
        after(&PROMISE, at)
            .or_else(|| after(&JOINT_INTENT, at).filter(|_| is_imminent))
            .or_else(|| after(&INTENT, past(&FILLER, after(&SPEAKER, at)?)))
    });
    bare.into_iter().chain(with_subject).any(|end| {
        let end = past(&FILLER, end);
        // "I'll need to check"
        let verb = &words[past(&FILLER, after(&INTENT, end).unwrap_or(end))..];
        // In "I'll keep it and add a wrapper", the work is in the second verb.
        let second =
            HOLDING.starts(verb).and_then(|_| verb.iter().position(|word| word_is!(word, "and")));
        let verb = second.map_or(verb, |and| skip(&FILLER, &verb[and + 1..]));
        // After "let me" or "now I'll", any verb that is no idiom is work.
        let is_next_step = (words[..opening].iter().any(|word| word_is!(word, "now"))
            || after(&LET_ME, opening).is_some())
            && !verb.is_empty()
            && NOT_WORK.starts(verb).is_none();
        (is_work(verb) || is_next_step || (verb.is_empty() && introduces_steps))
            && prose.unless(commitment_exception(verb, has_steps), words).is_some()
    })
}

exceptions! {
    tested with crate::tests::is_stall;

    fn commitment_exception(verb: &[Word], has_steps: bool) {
        "kept-in-steps", "Let me list them:\n- red\n- green" =>
            has_steps && SPEECH.starts(verb).is_some();
    }

    /// `action` starts with the `-ing` form.
    fn action_exception(action: &[Word]) {
        "state", "I'm running on Linux." => STATE.starts(action).is_some();
        "tool-in-use", "I'm using Python 3." =>
            word_is!(action[0], "using") && !action.iter().any(|word| word_is!(word, "to"));
    }

    /// Why an `-ing` form with no subject is itself the subject.
    fn gerund_exception(action: &[Word]) {
        let main = main_clause(action);
        "new-behaviour", "Parsing now stops at a blank line." => matches!(action, [_, now, verb, ..]
            if word_is!(now, "now") && verb.ends_with("s") && !OBJECT.has(verb));
        "cleft", "Deleting the lock while it ran is what broke it." => CLEFT.occurs_in(action);
        "statement", "Deleting the cache is safe." => FINITE.occurs_in(main);
        "past-result", "Linting the docs passed." => (0..main.len()).any(|at| {
            main[at].ends_with("ed") && main.get(at + 1).is_none_or(|next| OBJECT.has(next))
        });
    }
}

/// "On it", "one moment".
pub fn is_stock(clause: &[Word]) -> bool {
    let clause = skip(&OPENER, clause);
    STOCK.starts(clause).is_some_and(|length| {
        clause.len() <= length + 4
            && (!FINITE.occurs_in(&clause[length..])
                || SUBORDINATOR.starts(&clause[length..]).is_some())
    })
}

/// "I'm running it now", "Relaunching with the new flags".
pub fn is_under_way(prose: &Prose, clause: &[Word], sentence: &[Word]) -> bool {
    let clause = skip(&OPENER, clause);
    let subject = I_AM.starts(clause);
    let action = skip(&FILLER, &clause[subject.unwrap_or(0)..]);
    if !opens_with_participle_of_work(action) {
        return false;
    }
    let exception = match subject {
        Some(_) => action_exception(action),
        None if stands_alone(action, clause, sentence) => {
            action_exception(action).or_else(|| gerund_exception(action))
        }
        None => return false,
    };
    prose.unless(exception, action).is_some()
}

fn opens_with_participle_of_work(action: &[Word]) -> bool {
    let Some(verb) = action.first().filter(|verb| verb.ends_with("ing")) else {
        return false;
    };
    let stem = &verb.text[..verb.text.len() - 3];
    let undoubled = stem
        .get(..stem.len().saturating_sub(1))
        .filter(|rest| rest.as_bytes().last() == stem.as_bytes().last());
    // "Pick" is work only as "pick up".
    let next = action.get(1).map_or("", |word| word.text);
    let is_verb = |stem: &str| is_work(&words(stem)) || is_listed(&format!("{stem} {next}"));
    is_verb(stem) || is_verb(&format!("{stem}e")) || undoubled.is_some_and(is_verb)
}

/// Whether an `-ing` form with no subject has an object, and hangs on no other clause.
fn stands_alone(action: &[Word], clause: &[Word], sentence: &[Word]) -> bool {
    let opens = skip(&OPENER, sentence).first() == clause.first();
    let ends = clause.last() == sentence.last() || action.iter().any(|word| word_is!(word, "now"));
    let has_object = main_clause(action).first().is_none_or(|word| {
        // A gap is where inline code stood.
        let follows_gap = word.start > action[0].end() + 1;
        OBJECT.has(word) || word.is_capitalised() || word.ends_with("s") || follows_gap
    });
    ends && ((opens && has_object) || NOW.occurs_in(clause))
}

/// The words after the verb, up to a subordinate clause.
fn main_clause<'w, 't>(action: &'w [Word<'t>]) -> &'w [Word<'t>] {
    &action[1..SUBORDINATOR.find(action).map_or(action.len(), |range| range.start.max(1))]
}

/// "Now add the helper": an order to oneself, which a user could not be meant to follow.
pub fn is_note_to_self(sentence: &Sentence) -> bool {
    let words = sentence.words;
    let order = skip(&OPENER, words);
    let is_check = CHECK.starts(order).is_some() && OWN_WORK.occurs_in(order);
    NOW.occurs_in(&words[..words.len() - order.len()])
        && (EDIT.starts(order).is_some() || is_check)
        && (sentence.text.contains(['`', '_']) || OWN_WORK.occurs_in(order))
        && !ADDRESSEE.occurs_in(words)
}

/// "Now the linter", "Next up is the parser": the heading of a step, with nothing under it.
pub fn is_next_item(sentence: &Sentence) -> bool {
    let words = sentence.words;
    let names_one = matches!(words, [now, the, _] if word_is!(now, "now") && word_is!(the, "the"))
        && !sentence.text.contains('`');
    names_one
        || (TURNING_TO.starts(words).is_some()
            && words.len() <= 8
            && !ADDRESSEE.occurs_in(words)
            && !FINITE.occurs_in(&words[words.len().min(3)..]))
}
