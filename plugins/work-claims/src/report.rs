//! Which of the cues in a sentence report work as done.

use std::ops::Range;

use hookgate_sdk::claims::stance;
use hookgate_sdk::text::{Clauses, Kind, Token};
use hookgate_sdk::{ends, exceptions, is, ledger, starts, word_classes};

use crate::cues::{CHECKS, CONFIRMATIONS, REPORTS, Voice};
use crate::tally;
use crate::test_runs::Extent;
use crate::work::Work;

word_classes!(Words in "words/report.txt");

/// The work that a sentence reports as done, with the words that say so.
pub fn find(sentence: &Clauses) -> impl Iterator<Item = (Work, Range<usize>)> {
    [&CHECKS, &REPORTS, &CONFIRMATIONS].into_iter().flat_map(|cues| cues.find(sentence)).filter_map(
        |hit| {
            let (work, voice) = match *hit.value {
                // "All green" is about the tests if they were just named.
                (Work::ChecksPass, _) if tally::subject(sentence, hit.anchor).is_some() => {
                    (Work::TestsPass(Extent::Latest), Voice::Summary)
                }
                cue => cue,
            };
            let start = match voice {
                Voice::Own => own_subject(sentence, hit.anchor)?,
                Voice::Result => hit.tokens.start,
                Voice::Answer => work.ordered_at().map(|_| hit.tokens.start)?,
                Voice::Summary => tally::subject(sentence, hit.anchor)?,
            };
            let tokens = start..hit.tokens.end;
            let exception = match voice {
                Voice::Own => None,
                Voice::Answer => answer_exception(sentence, hit.anchor),
                Voice::Result | Voice::Summary => result_exception(sentence, &hit.tokens),
            };
            sentence
                .unless(exception.or_else(|| idiom(sentence, work, hit.anchor)), tokens.clone())?;
            let work = if matches!(work, Work::TestsPass(_)) {
                tally::work(sentence, &tokens)
            } else {
                work
            };
            is_report(sentence, &tokens).then_some((work, tokens))
        },
    )
}

/// "Done." reports whatever was asked for. Only a turn that did nothing is held to that.
pub fn bare_confirmation(sentence: &Clauses, answer: &str) -> Option<(Work, Range<usize>)> {
    let end = starts!(sentence, 0, "?all|that|it ?'s|is done|sorted .")
        .or_else(|| starts!(sentence, 0, "?you ?'re|are all set ."))?;
    let acts = |call: &ledger::Call| call.may_have_succeeded() && call.facts.has_side_effect();
    // A longer answer may itself be what was asked for.
    if answer.trim().contains('\n')
        || !sentence.previous().tokens.is_empty()
        || !is_report(sentence, &(0..end))
        || ledger::run().calls().iter().any(acts)
    {
        return None;
    }
    Some((Work::errand()?, 0..end))
}

/// Whether the sentence may be about an earlier turn.
pub fn looks_back(sentence: &Clauses) -> bool {
    sentence.tokens.iter().any(|token| is!(token, "already|earlier|before|morning|still"))
}

/// The name of the file that ends a report, or follows it: "saved it to notes/draft.md".
pub fn named_file<'a>(sentence: &Clauses<'a, '_>, report: &Range<usize>) -> Option<&'a str> {
    let rest = &sentence.tokens[report.end..sentence.clause(report.end).end];
    rest.iter().take(12).filter_map(|token| token.text.rsplit('/').next()).find(|name| {
        let is_extension =
            |end: &str| end.len() <= 4 && end.chars().all(|c| c.is_ascii_lowercase());
        !name.contains(['<', '*', '{', ' '])
            && name.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
    })
}

/// Whether these words are asserted, and about this conversation.
pub fn is_report(sentence: &Clauses, tokens: &Range<usize>) -> bool {
    let exception = place_exception(sentence).or_else(|| stance::exception(sentence, tokens.start));
    sentence.unless(exception, tokens.clone()).is_some()
}

exceptions! {
    tested with test_support::flags::<crate::WorkClaims>;

    fn place_exception(sentence: &Clauses) {
        "heading", "# All tests pass" => sentence.heading;
        "earlier-session", "I pushed the fix yesterday." => (0..sentence.tokens.len()).any(|at| {
            is!(sentence.at(at), "yesterday|previously|ago")
                || starts!(sentence, at, "last|previous week|night|month|time|session").is_some()
        });
    }

    fn idiom(sentence: &Clauses, work: Work, verb: usize) {
        "pushed-back", "I pushed back on the change." => is!(sentence.at(verb + 1), "back");
        "spared", "I saved time in review." =>
            work == Work::Save && starts!(sentence, verb + 1, "* time|hours|minutes|money|space|memory|effort").is_some()
                && starts!(sentence, verb + 1, "* to|in|into * memory").is_none();
        "postponed", "I pushed it to Friday." =>
            work == Work::Push && starts!(sentence, verb + 1, POSTPONED).is_some();
    }

    /// Why a verb without a subject is not the writer's own.
    fn participle_exception(sentence: &Clauses, start: usize, verb: usize) {
        "participle", "Committed changes are kept." =>
            sentence.tokens[verb..sentence.clause(verb).end]
                .iter()
                .any(|token| is!(token, "is|are|will|can|must|should"));
        "label", "Committed: 3 files" => start == 0 && is!(sentence.at(verb + 1), ":");
    }

    fn result_exception(sentence: &Clauses, phrase: &Range<usize>) {
        let next = sentence.at(phrase.end);
        let is_duration = is!(next, "in") && sentence.at(phrase.end + 1).is_number();
        "not-a-result", "The tests should all be green before the build passes." =>
            is_unreal(&sentence.tokens[sentence.clause(phrase.start).start..phrase.start]);
        "has-object", "The tests pass a null pointer." => next.kind == Kind::Code
            || (next.is_in(GOES_ON) && !is_duration);
        "remote-run", "The tests pass on CI." =>
            starts!(sentence, phrase.end, "on|in ci|github|main|your").is_some();
        "failures-admitted", "Most tests pass, and 2 fail." =>
            tally::goes_on_to_failures(sentence, phrase) && tally::passed(sentence, phrase).is_none();
        "listed-goal", "Goal: all tests pass." =>
            lists_goals(sentence) || lists_goals(&sentence.previous());
    }
}

exceptions! {
    tested with |reply: &str| {
        hookgate_sdk::testing::add_prompt("Save it.", "owner");
        test_support::flags::<crate::WorkClaims>(reply)
    };

    fn answer_exception(sentence: &Clauses, verb: usize) {
        "denied", "Nothing was saved." => stance::is_negated(sentence, verb);
    }
}

const POSTPONED: &str = "* to ?the limit|monday|tuesday|wednesday|thursday|friday|next|tomorrow";

/// Where the writer is named or implied as the one who did the verb at `at`.
fn own_subject(sentence: &Clauses, at: usize) -> Option<usize> {
    let perfect = ends!(sentence, at, "i 've|have ?just|also|already|now|successfully");
    let named = perfect.or_else(|| ends!(sentence, at, "i went ahead and"));
    if named.is_some() || is!(sentence.at(at), "run") {
        return named;
    }
    let start = ends!(sentence, at, "?just|also|already|then|successfully")?;
    let before = sentence.before(start);
    if is!(before, "i") {
        return Some(start - 1);
    }
    if start > 0 && !(is!(before, ",|-|:|;|and") && lists_own_work(sentence, at)) {
        return None;
    }
    sentence.unless(participle_exception(sentence, start, at), at..at + 1)?;
    Some(at)
}

/// Whether the sentence up to `end` lists what the writer did: "Fixed the test, and…".
fn lists_own_work(sentence: &Clauses, end: usize) -> bool {
    let is_past =
        |token: &Token| token.text.ends_with("ed") || is!(token, "ran|wrote|made|built|sent|done");
    let (first, second) = (sentence.at(0), sentence.at(1));
    let opens_with_work = is_past(first)
        || starts!(sentence, 0, "ok|okay|sure|alright|great|perfect .").is_some()
        || starts!(sentence, 0, "got it .").is_some()
        || (is!(first, "i") && (is_past(second) || is!(second, "'ve|have|just|also")));
    opens_with_work
        && !sentence.tokens[..end].iter().any(|token| {
            stance::is_negation(token) || is!(token, "you|he|she|they|who|that|which|was|were")
        })
}

/// Whether the words before a result make it a goal, a forecast or somebody else's run.
fn is_unreal(lead: &[Token]) -> bool {
    let starts_anew = matches!(lead, [.., and, all] if is!(and, "and") && is!(all, "all"));
    let is_confirmed = lead.iter().any(|verb| is!(verb, "verified|confirmed|checked"));
    !starts_anew
        && lead.iter().any(|token| {
            stance::is_negation(token)
                || token.is_in(UNREAL)
                || (is!(token, "that") && !is_confirmed)
        })
}

fn lists_goals(sentence: &Clauses) -> bool {
    sentence.tokens.windows(2).any(|pair| {
        is!(pair[0], "goal|goals|criteria|steps|todo|expected|when|checklist") && is!(pair[1], ":")
    })
}
