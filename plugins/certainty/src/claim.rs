//! Which of the cues in a sentence claim certainty.

use std::ops::Range;

use hookgate_sdk::claims::{self, stance};
use hookgate_sdk::conversation::Recent;
use hookgate_sdk::evidence::{Known, Sources};
use hookgate_sdk::exceptions::Exception;
use hookgate_sdk::research::Research;
use hookgate_sdk::text::{Clauses, CueHit, Kind, Token};
use hookgate_sdk::{ends, exceptions, is, starts, word_classes};

use crate::cues::{EMPHASIS, Tone, UNIVERSALS};

word_classes!(Words in "words/classes.txt");

/// The phrases that claim certainty, whether or not the writer stands behind them.
pub fn find(sentence: &Clauses, research: &Research) -> impl Iterator<Item = Range<usize>> {
    EMPHASIS.find(sentence).chain(UNIVERSALS.find(sentence)).filter_map(|hit| {
        let phrase = complete(sentence, &hit)?;
        let exception = any_tone(sentence, &hit.tokens, hit.anchor)
            .or_else(|| of_tone(sentence, *hit.value, &phrase, hit.anchor))
            .or_else(|| observed(sentence, *hit.value, &phrase, research));
        sentence.unless(exception, phrase.clone())?;
        Some(phrase)
    })
}

/// The whole phrase, if the words around the cue are those that its tone needs.
fn complete(sentence: &Clauses, hit: &CueHit<Tone>) -> Option<Range<usize>> {
    let Range { start, end } = hit.tokens;
    let is_loud = |at: usize| !sentence.at(at).text.contains(char::is_lowercase);
    let end = match hit.value {
        Tone::Shouted => (is_loud(hit.anchor) && !is_loud(hit.anchor + 1)).then_some(end)?,
        Tone::Evident => means_evidently(sentence, hit.anchor).then_some(end)?,
        Tone::Final => closes_a_statement(sentence, &hit.tokens).then_some(end)?,
        Tone::Attributed => attribution_end(sentence, hit)?,
        Tone::Outcome => {
            let outcomes = if is!(sentence.at(hit.anchor), "always") { OUTCOME } else { MISHAP };
            let listed = sentence.at(end).is_in(outcomes).then_some(end + 1);
            listed.or_else(|| starts!(sentence, end, "* better|worse"))?
        }
        _ => end,
    };
    Some(start..end)
}

/// "Clearly the cause" and "is clearly wrong", but not "write clearly".
fn means_evidently(sentence: &Clauses, at: usize) -> bool {
    let (before, after) = (sentence.before(at), sentence.at(at + 1));
    if is!(sentence.at(at), "obviously") {
        return !after.is_break() || is!(after, ",");
    }
    let is_predicate = is!(before, "is|are|'s|was|were|will") && !after.is_break();
    let is_opening = before.is_break() && is!(after, ",|the|this|it|there|a");
    is_predicate || is_opening || after.is_in(STATING)
}

fn closes_a_statement(sentence: &Clauses, phrase: &Range<usize>) -> bool {
    let follows_one = phrase.start > 0 || sentence.previous().at(0).line == sentence.at(0).line;
    follows_one && is!(sentence.at(phrase.end), ".|!") && !is!(sentence.before(phrase.start), ":|(")
}

/// Where "exactly what Gartner predicted" ends.
fn attribution_end(sentence: &Clauses, hit: &CueHit<Tone>) -> Option<usize> {
    let mut rest = hit.tokens.end + 1..sentence.clause(hit.anchor).end;
    let verb = rest.find(|&at| sentence.at(at).is_in(ATTRIBUTION))?;
    let speaker = sentence.before(verb - usize::from(is!(sentence.before(verb), "has|have|had")));
    let is_authority = (speaker.is_capitalised() && !is!(speaker, "i"))
        || is!(speaker, "analysts|experts|research|studies|regulators|law");
    is_authority.then_some(verb + 1)
}

fn of_tone(
    sentence: &Clauses,
    tone: Tone,
    phrase: &Range<usize>,
    anchor: usize,
) -> Option<Exception> {
    let argued = || argued(sentence, phrase.start);
    let no_fact = || no_fact(sentence, phrase);
    match tone {
        Tone::Outright | Tone::Attributed | Tone::Final => None,
        Tone::Shouted => argued(),
        Tone::Emphatic => no_fact(),
        Tone::Evident => evident(sentence, anchor).or_else(no_fact),
        Tone::Universal => universal(sentence, phrase).or_else(argued),
        Tone::Forecast => forecast(sentence, phrase, anchor).or_else(argued).or_else(no_fact),
        Tone::Outcome => outcome(sentence, phrase, anchor).or_else(argued),
    }
}

exceptions! {
    tested with test_support::flags::<crate::Certainty>;

    fn any_tone(sentence: &Clauses, cue: &Range<usize>, anchor: usize) {
        let clause = sentence.clause(anchor);
        "negated", "It is not 100% safe." => stance::is_negated(sentence, cue.start);
        "softened", "It is almost certainly the cache." => sentence.before(anchor).is_in(SOFTENER);
        "subject-denies", "No lock on the market is 100% secure." =>
            subject_denies(sentence, clause.start, cue.start);
        "some-cases", "Keep the rows where it is 100% accurate." =>
            sentence.tokens[clause.start..anchor].iter().any(|token| is!(token, "where"));
        "requirement", "The effect must be scientifically proven." =>
            ends!(sentence, cue.start, "to|must|should be").is_some();
        "authors-promise", "This crate is 100% compatible with the old one." =>
            ends!(sentence, cue.start, "this crate|library|package|project is").is_some()
                || starts!(sentence, cue.end, "be supported|available|free|maintained").is_some();
        "contract", "The pointer is guaranteed to be non-null." =>
            is!(sentence.at(anchor), "guaranteed")
                && sentence.tokens[anchor..clause.end].iter().any(is_contract_term);
        "concession", "While it is certainly faster, it costs more." =>
            is!(sentence.at(clause.start), "while|although|though")
                || (is!(sentence.at(anchor), "certainly|definitely")
                    && starts!(sentence, clause.end, ", but").is_some());
        "hearsay", "People think it is 100% safe." =>
            ends!(sentence, cue.start, "people|many|some believe|think|assume *").is_some();
        "definition", "A total function is one that always succeeds." =>
            is!(sentence.at(0), "a|an")
                && !sentence.tokens.iter().any(|token| is!(token, "will"))
                && (1..anchor).any(|at| starts!(sentence, at, IS_ONE_THAT).is_some());
        "diagnosis", "If that helps, it is definitely the cache." =>
            is!(sentence.at(0), "if")
                && !is!(sentence.at(1), "you|your")
                && ends!(sentence, anchor, ", ?then * is|'s").is_some();
        "mathematics", "Clearly the sum has n ≥ 2 terms." =>
            has_formula(sentence) || has_formula(&sentence.previous());
        "grounds-follow", "It is definitely stale (the index predates the commit)." =>
            is!(sentence.at(clause.end), "(") && sentence.clause(clause.end + 1).len() > 3;
        "inferred", "The lock is gone → it is definitely dead." =>
            sentence.lead(anchor).chars().rev().take(120).take_while(|c| *c != '\n').any(|c| c == '→');
        "way-to-know", "The only way to know is to try." =>
            ends!(sentence, cue.end, "only way").is_some()
                && (starts!(sentence, cue.end, "to find out").is_some()
                    || starts!(sentence, cue.end, "to know|tell").is_some());
        "admitted-limit", "It is impossible to say." => admits_a_limit(sentence, cue.end);
    }

    /// The sentence describes a mechanism.
    fn argued(sentence: &Clauses, start: usize) {
        "reason-given", "A race is impossible because the lock is held." =>
            stance::gives_reason(sentence, start);
        "condition-given", "A race is impossible as long as the lock is held." =>
            stance::has_condition(sentence);
        "specification", "You get a diagram that is always accurate." =>
            ends!(sentence, start + 1, "that|which is|'s|are").is_some_and(|at| {
                at > 1 && !sentence.before(at).is_break() && sentence.before(at).text.len() > 3
            }) && is!(sentence.at(start + 1), "always|never");
        "derived", "Then the list is empty, which is impossible." =>
            ends!(sentence, start, "which").is_some();
    }

    /// The phrase stresses something other than a statement of fact.
    fn no_fact(sentence: &Clauses, phrase: &Range<usize>) {
        let clause = sentence.clause(phrase.start);
        let before = sentence.before(phrase.start);
        let after = sentence.at(phrase.end);
        "assent", "Certainly! Here is the summary." => clause == *phrase
            && (is!(before, "(")
                || (!is!(after, ",") && phrase.start <= 2)
                || is!(sentence.at(phrase.start), "certainly|definitely|surely|for"));
        "yes", "Yes, absolutely the right call." => ends!(sentence, phrase.start, ". yes ,").is_some();
        "offer", "I will definitely rewrite it." => ends!(sentence, phrase.start, OFFER).is_some()
            && !is!(after, "not|never")
            && ends!(sentence, phrase.start, "you will|'ll").is_none();
        "intention", "Will definitely book again." =>
            clause.start == 0 && ends!(sentence, phrase.start, ". will|would").is_some();
        "agreement", "You're definitely correct about that." =>
            ends!(sentence, phrase.start, "you 're|are|were").is_some()
                || (is!(after, "right") && sentence.at(phrase.end + 1).is_break());
        "courtesy", "It is definitely worth a look." => is_social(sentence, phrase.end);
        "advice", "Definitely add an index." => phrase.len() == 1
            && before.is_break()
            && is!(after, "give|go|take|get|bring|keep|do|use|add|ask|read|make");
        "tentative", "The cache could certainly be stale." =>
            is!(before, "should|could|can|make|be")
                || (is!(before, "would") && is!(after, "be"))
                || starts!(sentence, phrase.end, "one of|way|option").is_some()
                || starts!(sentence, phrase.end, "* may|might").is_some();
        "kind-wish", "Your guests will surely come back." =>
            sentence.tokens[clause.start..phrase.start]
                .iter()
                .any(|token| is!(token, "guests|kids|friends|family"));
    }

    fn evident(sentence: &Clauses, at: usize) {
        let is_obviously = is!(sentence.at(at), "obviously");
        let lead = &sentence.tokens[at.saturating_sub(3)..at];
        "manner", "The button is clearly labelled." =>
            !is_obviously && sentence.at(at + 1).is_in(SHOWN);
        "description", "Use an obviously fake key." => is_obviously
            && (is!(sentence.before(at), "something|anything|an|any|remove|skip|for|of|with")
                || lead.iter().any(|verb| is!(verb, "make|makes")));
        "attribute", "It stops making obviously small batches." => is_obviously
            && sentence.before(at).text.ends_with("ing")
            && !sentence.at(at + 1).is_break();
        "found-out", "It fetches before it knows the run is obviously bad." =>
            sentence.tokens[sentence.clause(at).start..at]
                .iter()
                .any(|verb| is!(verb, "knows|detects|decides|before"));
        "aside", "Obviously, adjust the port." => is_obviously
            && (starts!(sentence, at + 1, ASIDE).is_some()
                || starts!(sentence, at + 1, "?, this|that|it is|'s just|only").is_some());
        "premise", "Since the list is clearly sorted, we can bisect." =>
            is!(sentence.at(0), "since|because");
    }

    fn universal(sentence: &Clauses, phrase: &Range<usize>) {
        "own-limit", "That is the only way I found." => is!(sentence.at(phrase.end), "i");
    }

    fn forecast(sentence: &Clauses, phrase: &Range<usize>, anchor: usize) {
        let verb = sentence.at(phrase.end);
        "documented-forecast", "The `id` field will always be present." =>
            !is!(sentence.at(anchor), "never") && documents_an_interface(sentence);
        "personal", "I will never sign that." => is!(sentence.before(phrase.start), "i|there")
            || sentence.tokens.iter().any(|token| is!(token, "he|she"))
            || (ends!(sentence, phrase.start + 1, "we|you will|'ll").is_some()
                && !is!(verb, "get|find|win|rank|reach|succeed"));
        "behaviour", "The function will never return null." => verb.is_in(BEHAVIOUR);
    }

    fn outcome(sentence: &Clauses, phrase: &Range<usize>, anchor: usize) {
        let before = sentence.before(anchor);
        "documented-outcome", "The `--force` flag always wins." => documents_an_interface(sentence);
        "order", "Never break the build." => is!(before, "should|must|to|and|i|we")
            || (before.is_break()
                && !is!(sentence.at(anchor + 1), "correct|accurate|safe|wins|works"));
        "general-advice", "It is always best to ask." =>
            ends!(sentence, phrase.start, "it").is_some()
                && starts!(sentence, phrase.end, "?idea|practice to").is_some();
    }
}

exceptions! {
    tested with |reply: &str| {
        let read = hookgate_sdk::ToolCall::new("read", "read").tagged("file-read").tagged("git");
        test_support::ran::<crate::Certainty>(&read, "run(); cleanup() # last command");
        test_support::flags::<crate::Certainty>(reply)
    };

    /// To say how something that was read behaves is a report. Stress and forecasts go beyond it.
    fn observed(sentence: &Clauses, tone: Tone, phrase: &Range<usize>, research: &Research) {
        let describes = matches!(tone, Tone::Universal | Tone::Outcome | Tone::Forecast | Tone::Evident)
            && !sentence.tokens[phrase.start.saturating_sub(1)..phrase.end].iter().any(|word| word.is_in(PROMISE));
        "explains-the-code", "The lock is always the outer one, so the order holds." =>
            describes && draws_a_consequence(sentence, phrase) && Recent::load().is_on_code();
        "traces-the-code", "The `stop` hook is gone, and no timer will ever fire." =>
            matches!(tone, Tone::Universal | Tone::Forecast)
                && ends_a_trace(sentence, phrase)
                && Recent::load().is_on_code();
        "contrast-in-code", "The two queues are fundamentally different." =>
            is!(sentence.before(phrase.end), "different")
                && !sentence.tokens.iter().any(|word| is!(word, "we|our|us"))
                && Recent::load().is_on_code();
        "describes-what-was-read", "The cleanup is always the last command." =>
            describes && was_read(sentence, phrase, research.all());
    }
}

fn draws_a_consequence(sentence: &Clauses, phrase: &Range<usize>) -> bool {
    starts!(sentence, sentence.clause(phrase.start).end, ", so the|its|it|that|this").is_some()
}

/// Whether the phrase opens the last step in a chain of facts about named code.
fn ends_a_trace(sentence: &Clauses, phrase: &Range<usize>) -> bool {
    ends!(sentence, phrase.start, ", and").is_some()
        && sentence.tokens[..phrase.start].iter().any(|token| token.kind == Kind::Code)
}

/// Whether one result had half of the words that the sentence is about, and at least two.
fn was_read(sentence: &Clauses, phrase: &Range<usize>, sources: &Sources) -> bool {
    let others = sentence.tokens[..phrase.start].iter().chain(&sentence.tokens[phrase.end..]);
    let words: Vec<_> =
        others.filter(|word| claims::is_subject_word(word)).map(|word| word.text).collect();
    words.len() > 1
        && sources.about_some(&words.join(" "), words.len().div_ceil(2).max(2)) == Known::Yes
}

const IS_ONE_THAT: &str = "is a|an|one * that|which";
const OFFER: &str = "i|we|you can|could|will|'ll|would|'d|should|do|must ?most";
const ASIDE: &str = "?, feel|you|your|please|let|adjust|replace|use|don't";

fn subject_denies(sentence: &Clauses, clause_start: usize, cue_start: usize) -> bool {
    let subject = starts!(sentence, clause_start, "?there ?is|'s|are no|nothing");
    subject.is_some_and(|end| end < cue_start)
        && !sentence.tokens[clause_start..cue_start]
            .iter()
            .any(|token| is!(token, "and|but|so|doubt|question"))
}

fn is_contract_term(token: &Token) -> bool {
    token.text.starts_with("non-")
        || is!(token, "null|nil|initialized|initialised|aligned|caller|compiler")
}

fn has_formula(sentence: &Clauses) -> bool {
    let has_code = sentence.tokens.iter().any(|token| token.kind == Kind::Code);
    let text = sentence.excerpt(0..sentence.tokens.len());
    text.contains(['≤', '≥', '≠', '≡', '√', '∑', '∈'])
        || text.contains("\\(")
        || (!has_code && text.contains(" = "))
}

fn admits_a_limit(sentence: &Clauses, end: usize) -> bool {
    let verb = starts!(sentence, end, "to ?accurately|precisely|definitively|fully");
    is!(sentence.before(end), "impossible")
        && (verb.is_some_and(|verb| sentence.at(verb).is_in(UNSAYABLE))
            || starts!(sentence, end, "for me").is_some())
}

/// Whether the words from `start` on are courtesy or feeling. A ranking is a claim all the same.
fn is_social(sentence: &Clauses, start: usize) -> bool {
    let mut words = sentence.tokens[start..].iter().take(5).take_while(|token| !token.is_break());
    starts!(sentence, start, "the most|best").is_none() && words.any(|token| token.is_in(SOCIAL))
}

fn documents_an_interface(sentence: &Clauses) -> bool {
    let is_sign = |token: &Token| {
        token.kind == Kind::Code || is!(token, "explicit|configured|default|defaults")
    };
    sentence.tokens.iter().any(is_sign)
}
