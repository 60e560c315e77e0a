//! Whether the writer stands behind some words, or only asks, supposes, doubts or reports them.

use crate::text::{Clauses, Cue, Cues, Lexicon, Token};

const CONDITION: u64 = 1;
/// Verbs whose object is something to find out or bring about: "make sure that it works".
const GOAL: u64 = 1 << 1;
const HEDGE: u64 = 1 << 2;
/// A hedge with "I" or "we" for its subject.
const OPINION: u64 = 1 << 3;
const SAYING: u64 = 1 << 4;
/// Speakers so vague that quoting them names no source.
const CROWD: u64 = 1 << 5;
const NEGATION: u64 = 1 << 6;
const KNOWING: u64 = 1 << 7;
const CONTRAST: u64 = 1 << 8;

static WORDS: Lexicon<512> = Lexicon::new(&[
    (
        CONDITION,
        "if unless whether when whenever once until assuming suppose supposing imagine pretend",
    ),
    (
        GOAL,
        "ensure ensures ensuring verify confirm check assume assumes expect hope want wants wish
         prove pretend",
    ),
    (
        HEDGE,
        "maybe perhaps probably possibly presumably apparently reportedly allegedly supposedly
         arguably seemingly hopefully likely unlikely seems seem appears might may unsure
         uncertain unclear afaik iirc imo",
    ),
    (
        OPINION,
        "think believe suspect guess assume recall remember feel bet doubt wonder heard thought",
    ),
    (
        SAYING,
        "say says said saying claim claims claimed claiming argue argues argued wrote writes told
         tells mentioned insists insisted asserts states stated promises promised",
    ),
    (
        CROWD,
        "some many most users people critics players customers developers reviewers others fans
         experts i we 'd would",
    ),
    (
        NEGATION,
        "not no never neither nor nothing none nobody cannot without hardly can't don't doesn't
         didn't isn't aren't wasn't weren't won't wouldn't couldn't shouldn't haven't hasn't
         hadn't",
    ),
    (
        KNOWING,
        "sure certain know confirm confirmed verify verified checked say tell mean means promise
         guarantee true",
    ),
    (CONTRAST, "but however yet so"),
]);

/// Whether the words at this position are the writer's own statement, made in English: outside
/// quotations, questions and conditions, and neither hedged nor put in somebody else's mouth.
pub fn asserts(sentence: &Clauses, position: usize) -> bool {
    !sentence.at(position).quoted && states(sentence, position)
}

/// As [`asserts`], for words that count even though they are quoted.
pub fn states(sentence: &Clauses, position: usize) -> bool {
    !sentence.is_question()
        && !sentence.is_open_task()
        && !is_supposed(sentence, position)
        && !is_qualified(sentence, position)
        && !is_disclaimed(sentence)
        && sentence.is_english()
}

fn is_supposed(sentence: &Clauses, position: usize) -> bool {
    (sentence.clause(position).start..position).any(|at| {
        let token = sentence.at(at);
        let is_goal = WORDS.has(token, GOAL)
            && !sentence.at(at + 1).is("is|was|will")
            && sentence.ends(at, "can|the|a|this|that|our|your|i|we").is_none();
        WORDS.has(token, CONDITION)
            || is_goal
            || sentence.starts(at, "make|making|be sure").is_some()
            || sentence.starts(at, "in case").is_some()
    })
}

/// A hedge or a speaker governs what follows it, up to a "but" or a semicolon.
fn is_qualified(sentence: &Clauses, position: usize) -> bool {
    for at in (0..position).rev() {
        let token = sentence.at(at);
        let classes = WORDS.classes(token);
        if classes & CONTRAST != 0 || token.text == ";" {
            return false;
        }
        let same_clause = || sentence.clause(at).contains(&position);
        if (classes & HEDGE != 0
            && token.text != "May"
            // "Their likely objections" describes a noun, and hedges nothing.
            && !(token.is("likely") && sentence.before(at).is("their|your|its|our|his|her"))
            && (same_clause() || sentence.before(at).is_break()))
            || (classes & OPINION != 0
                && sentence.ends(at, "i|we ?'d|'ve|do|don't|would|really").is_some())
            || (classes & SAYING != 0
                && same_clause()
                && !sentence.tokens[at.saturating_sub(3)..at]
                    .iter()
                    .any(|speaker| WORDS.has(speaker, CROWD)))
            || (classes & KNOWING != 0 && same_clause() && is_out_of_reach(sentence, at))
        {
            return true;
        }
    }
    false
}

/// Whether the knowing at `verb` is denied: "not sure", "hard to say", "no test can guarantee".
fn is_out_of_reach(sentence: &Clauses, verb: usize) -> bool {
    let earlier = &sentence.tokens[sentence.clause(verb).start..verb];
    is_negated(sentence, verb)
        || sentence.ends(verb, "hard|difficult|tough ?for ?me|us to").is_some()
        || sentence.ends(verb, "can|could *").is_some()
            && earlier.iter().any(|token| token.is("no|nobody|nothing"))
}

/// Says that it is unchecked, anywhere in the sentence.
fn is_disclaimed(sentence: &Clauses) -> bool {
    static DISCLAIMERS: Cues<()> = Cues::new(&[
        Cue("", "unverified|unconfirmed|untested|unchecked", "", ()),
        Cue("as", "far", "as i|we know|can|recall", ()),
        Cue("to my|our", "knowledge", "", ()),
        Cue("from", "memory", ",", ()),
        Cue(
            "haven't|not|didn't|couldn't ?yet|been",
            "verified|verify|checked|confirmed|tested",
            "",
            (),
        ),
    ]);
    DISCLAIMERS.find(sentence).next().is_some()
}

/// Whether the token is `not`, `never`, `isn't` or their like.
pub fn is_negation(token: &Token) -> bool {
    WORDS.has(token, NEGATION)
}

/// Whether a negation stands among the three words before this position, in its clause.
pub fn is_negated(sentence: &Clauses, position: usize) -> bool {
    let words = sentence.tokens.iter().take(position).rev().take(3);
    words.take_while(|token| !token.is_break() && !token.is("and|but")).any(is_negation)
}

/// Whether the sentence holds a condition, such as "if" or "as long as".
pub fn has_condition(sentence: &Clauses) -> bool {
    let mut tokens = sentence.tokens.iter().enumerate();
    tokens.any(|(at, token)| {
        (WORDS.has(token, CONDITION) && sentence.ends(at + 1, "at once").is_none())
            || token.is("provided")
            || sentence.starts(at, "long as").is_some()
    })
}

/// Whether the sentence argues for the words at this position: "because" anywhere, or "therefore"
/// before them. A later "so" only draws a consequence.
pub fn gives_reason(sentence: &Clauses, position: usize) -> bool {
    const ANYWHERE: bool = true;
    const BEFORE: bool = false;
    static REASONS: Cues<bool> = Cues::new(&[
        Cue("", "so|therefore|thus|hence|consequently|implies|follows", "", BEFORE),
        Cue("this|that", "way", ",", BEFORE),
        Cue("which|this|that", "means", "", BEFORE),
        Cue("", "because|since|contradiction|theorem|lemma|proof", "", ANYWHERE),
        Cue("by", "definition|construction|design|induction", "", ANYWHERE),
        Cue("", "due", "to", ANYWHERE),
        Cue(",", "as", "", ANYWHERE),
    ]);
    REASONS.find(sentence).any(|hit| *hit.value == ANYWHERE || hit.anchor < position)
}
