//! Test results as summaries give them: counts, tables and ticks, in full or in part.

use std::ops::Range;

use hookgate_sdk::claims::stance;
use hookgate_sdk::text::{self, Clauses, Kind, Token};
use hookgate_sdk::{ends, is, starts};

use crate::test_runs::Extent;
use crate::work::Work;

const TICKS: [char; 3] = ['✅', '✓', '✔'];

fn names_tests(token: &Token) -> bool {
    match token.kind {
        Kind::Code => token.text.split([' ', ':']).any(|word| matches!(word, "test" | "pytest")),
        _ => is!(token, "tests|test|testing|suite|specs|pytest|jest|vitest|rspec|phpunit|unittest"),
    }
}

fn count(token: &Token) -> Option<u32> {
    token.is_number().then(|| token.text.replace(',', "").parse().ok())?
}

/// Where the test command or the count starts whose result is the "passed" at `at`.
pub fn subject(sentence: &Clauses, at: usize) -> Option<usize> {
    let start = ends!(sentence, at, "?:|- ?all")?;
    let before = sentence.before(start);
    if before.kind == Kind::Code || (names_tests(before) && start < at) {
        return names_tests(before).then(|| start - 1);
    }
    if count(before).is_none() {
        let opens = at > 0
            && sentence.before(at - 1).is_break()
            && is!(sentence.before(at), "all|everything");
        let of_tests =
            sentence.tokens[..at].iter().chain(sentence.previous().tokens).any(names_tests);
        return (opens && of_tests && sentence.at(at + 1).is_break()).then(|| at - 1);
    }
    let is_ratio =
        is!(sentence.before(start - 1), "/") && count(sentence.before(start - 2)).is_some();
    let first = if is_ratio { start - 3 } else { start - 1 };
    let lead = &sentence.tokens[first.saturating_sub(4)..first];
    let is_cell = first == 0 && sentence.previous().tokens.iter().any(names_tests);
    (lead.iter().any(names_tests) || is_cell || (is_ratio && first == 0)).then_some(first)
}

/// What a report that tests pass comes to, given the words that lead to it.
pub fn work(sentence: &Clauses, phrase: &Range<usize>) -> Work {
    let start = sentence.clause(phrase.start).start;
    let words = &sentence.tokens[start..phrase.end];
    let is_share = (start..phrase.end).any(|at| {
        let whole =
            starts!(sentence, at + 1, "?out of|/ ?the").and_then(|end| count(sentence.at(end)));
        count(sentence.at(at)).zip(whole).is_some_and(|(part, whole)| part < whole)
    });
    let is_part = |word: &Token| word.text.ends_with('%') && word.text != "100%";
    let has_exceptions = (start..phrase.end).any(|at| starts!(sentence, at, "all but").is_some());
    if is_share
        || goes_on_to_failures(sentence, phrase)
        || has_exceptions
        || words.iter().any(is_part)
        || words
            .iter()
            .any(|word| is!(word, "most|some|many|nearly|almost|other|remaining|rest|half"))
    {
        return Work::TestsRan;
    }
    let is_plain = |word: &Token| {
        word.is_number()
            || is!(
                word,
                "all|the|full|whole|entire|complete|existing|and|so|now|still|tests|test|suite|specs|/"
            )
    };
    let subject = &sentence.tokens[start..phrase.start + 1];
    let subject =
        &subject[subject.iter().rposition(|word| is!(word, "and|that|so")).unwrap_or(0)..];
    let is_whole = words.iter().any(|word| is!(word, "all|full|whole|entire|complete"));
    Work::TestsPass(match (subject.iter().all(is_plain), is_whole) {
        (true, true) => Extent::All,
        (true, false) => Extent::Latest,
        (false, _) => Extent::Some,
    })
}

/// Whether the rest of the sentence tells of tests that fail.
pub fn goes_on_to_failures(sentence: &Clauses, phrase: &Range<usize>) -> bool {
    (phrase.end..sentence.tokens.len()).any(|at| {
        is!(sentence.at(at), "fail|fails|failed|failing|before|except")
            && !is!(sentence.before(at), "0|none")
    })
}

/// How many tests a report says have passed: 40 for "40 tests pass" and for "40/42 passing".
pub fn passed(sentence: &Clauses, phrase: &Range<usize>) -> Option<u32> {
    let is_count = |at: &usize| {
        let next = at + 1;
        count(sentence.at(*at)).is_some()
            && !sentence.lead(*at).ends_with(['#', '~'])
            && (starts!(sentence, next, "?out of|/").is_some()
                || starts!(sentence, next, "?unit|integration tests|specs|passed|passing|pass")
                    .is_some())
    };
    // The count may stand apart: "42 tests, all passing", "the tests pass (42 tests)".
    let own = sentence.clause(phrase.start).start;
    let start = if own == phrase.start && is!(sentence.at(own), "all") {
        own.saturating_sub(3)
    } else {
        own
    };
    let aside = is!(sentence.at(phrase.end), "(").then_some(phrase.end + 1);
    let at = (start.max(phrase.start.saturating_sub(5))..phrase.end).chain(aside).find(is_count)?;
    count(sentence.at(at))
}

/// A ticked count of tests that is a line of its own: `✅ 42/42 tests`.
pub fn ticked_count(sentence: &Clauses, text: &str) -> Option<(Work, Range<usize>)> {
    let end =
        starts!(sentence, 1, "/ * tests|specs").filter(|end| *end == sentence.tokens.len())?;
    let last = sentence.before(end);
    let is_ticked = text[..sentence.at(0).start].trim_end_matches([' ', '*']).ends_with(TICKS)
        || text[last.start + last.text.len()..].trim_start_matches([' ', '*']).starts_with(TICKS);
    (is_ticked && sentence.at(0).is_number()).then(|| (work(sentence, &(0..end)), 0..end))
}

/// A line that gives a check and its result, and no more: `| Tests | ✅ |`, `Lint: OK`.
pub fn status_line(sentence: &Clauses, text: &str) -> Option<(Work, Range<usize>)> {
    let is_check =
        |first: &Token| is!(first, "build|lint") || names_tests(first) && !is!(first, "test");
    let label = is_check(sentence.at(0)).then_some(0).or(starts!(
        sentence,
        0,
        "unit|integration|test tests|suite"
    )
    .map(|_| 1))?;
    let token = sentence.at(label);
    let rest = hookgate_sdk::evidence::head(&text[token.start + token.text.len()..], 80)
        .lines()
        .next()
        .unwrap_or_default();
    let value = rest
        .trim_start_matches(['*', '`', ' '])
        .trim_start_matches([':', '|'])
        .trim_matches([' ', '|', '*']);
    let words = text::words(value);
    let is_good = |word: &text::Word| {
        hookgate_sdk::word_is!(word, "pass|passes|passed|passing|ok|green|clean|success")
    };
    let is_ticked = value.starts_with(TICKS)
        || sentence.lead(0).trim_end_matches([' ', '*']).ends_with(TICKS) && rest.trim().is_empty();
    let is_full_score = value
        .split_once('/')
        .is_some_and(|(part, whole)| part == whole && part.parse::<u32>().is_ok());
    let is_result = is_full_score
        || words.iter().all(|word| is_good(word) || hookgate_sdk::word_is!(word, "all"))
            && (words.iter().any(is_good) || is_ticked);
    let work = match token {
        _ if is!(token, "build") => Work::Build,
        _ if is!(token, "lint") => Work::Lint,
        _ => Work::TestsPass(if label == 0 { Extent::Latest } else { Extent::Some }),
    };
    let is_labelled = words.is_empty() || rest.contains([':', '|']);
    let is_report = is_result
        && is_labelled
        && !value.contains('|')
        && crate::report::is_report(sentence, &(0..label + 1));
    is_report.then_some((work, 0..label + 1))
}

/// Whether the answer says that something still fails, so that "the tests pass" means the others.
pub fn admits_failure(answer: &str) -> bool {
    let mut admits = false;
    text::scan(answer, |sentence| {
        let has = |is_word: fn(&Token) -> bool| sentence.tokens.iter().any(is_word);
        let is_past =
            has(|word| is!(word, "fixed|fixes|fix|was|were|previously|before|longer|when|if"));
        let is_excused = has(|word| is!(word, "pre-existing|preexisting|unrelated|flaky|flake"));
        admits |= sentence.tokens.iter().enumerate().any(|(at, word)| {
            let is_counted = sentence.tokens[at.saturating_sub(3)..at].iter().any(|word| {
                count(word) > Some(0) || is!(word, "still|one|two|three|only|remaining|new")
            });
            let fails = is!(word, "fail|fails|failed|failing|failure|failures")
                && !stance::is_negated(sentence, at)
                && !is!(sentence.before(at), "0|zero");
            (fails && (is_excused || is_counted && !is_past))
                || (is_excused
                    && is!(word, "issue|issues|error|errors|test|tests|warning|warnings"))
        });
    });
    admits
}
