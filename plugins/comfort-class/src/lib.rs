//! Flags a reassuring verdict, unless the answer or the run shows a risk, a counter-case or a check
//! that could have failed.

mod cues;

use std::cell::LazyCell;
use std::ops::Range;

use hookgate_sdk::claims::{self, Flags, Policy, stance};
use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::text::{self, Clauses, CueHit};
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Revision, exceptions, guard, is, phrase_lists, settings,
};

use cues::{DOUBTS, Doubt, VERDICTS};

phrase_lists!("words/probes.txt");

const RULE: &str = "untested-reassurance";
const POLICY: Policy = Policy {
    note: "Reassurance with no risk or check named",
    instruction: "Your answer reassures without trying the opposite. Say what would make it \
                  wrong, or make a check that could fail and report the result:",
};

#[settings]
struct ComfortClass {
    /// More reassuring phrases.
    phrases: Vec<String>,
    /// More phrases that name a risk or a check.
    risk_phrases: Vec<String>,
    /// More tags of calls that could have failed.
    check_tags: Vec<String>,
    /// Whether a check in this run counts, even if the answer does not mention it.
    run_evidence: bool,
    /// In `enforce`, whether a message that is still flagged is withheld.
    withhold: bool,
}

impl Default for ComfortClass {
    fn default() -> Self {
        Self {
            phrases: Vec::new(),
            risk_phrases: Vec::new(),
            check_tags: Vec::new(),
            run_evidence: true,
            withhold: false,
        }
    }
}

#[guard]
impl Guard for ComfortClass {
    const MODE: Mode = Mode::Annotate;
    const RULES: &[&str] = &[RULE];

    fn check(&self) -> Result<(), String> {
        claims::check_phrases("phrases", &self.phrases)?;
        claims::check_phrases("risk_phrases", &self.risk_phrases)
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        POLICY.revise(|| self.judge(text))
    }

    fn message_sending(&self, text: &str) -> Delivery {
        POLICY.deliver(&self.judge(text), self.withhold)
    }
}

impl ComfortClass {
    fn judge(&self, text: &str) -> Flags {
        let tested = LazyCell::new(|| doubt_exception(self, text).or_else(|| run_exception(self)));
        let mut flags = Flags::default();
        text::scan(text, |sentence| {
            if let Some(verdict) = self.first_verdict(sentence)
                && sentence.unless(*tested, verdict.clone()).is_some()
            {
                flags.raise(finding(sentence, &verdict), sentence, sentence.around(verdict));
            }
        });
        flags
    }

    fn first_verdict(&self, sentence: &Clauses) -> Option<Range<usize>> {
        let built_in = VERDICTS.find(sentence).map(|hit| hit.tokens);
        built_in.chain(claims::find_phrases(&self.phrases, sentence)).find(|verdict| {
            let exception = sentence_exception(sentence, verdict.start)
                .or_else(|| stance::exception(sentence, verdict.start));
            sentence.unless(exception, verdict.clone()).is_some()
        })
    }

    fn names_a_doubt(&self, text: &str) -> bool {
        let mut found = false;
        text::scan(text, |sentence| {
            found = found
                || claims::find_phrases(&self.risk_phrases, sentence).next().is_some()
                || DOUBTS.find(sentence).any(|hit| is_doubt(sentence, &hit));
        });
        found
    }

    /// A check whose latest result is a failure backs nothing.
    fn run_made_a_check(&self) -> bool {
        let calls = ledger::run().calls();
        let latest = calls.iter().rfind(|call| call.may_have_run() && self.is_check(call));
        latest.is_some_and(Call::may_have_succeeded)
    }

    fn is_check(&self, call: &Call) -> bool {
        let own = self.check_tags.iter().map(String::as_str);
        ["test", "build", "lint"].into_iter().chain(own).any(|tag| call.facts.has_tag(tag))
            || call.summary.contains("--dry-run")
            || (call.facts.has_tag("search") && PROBES.occurs_in(&text::words(&call.summary)))
    }
}

exceptions! {
    tested with test_support::flags::<ComfortClass>;

    fn sentence_exception(sentence: &Clauses, start: usize) {
        "negated", "You cannot rest assured." => stance::is_negated(sentence, start);
        "condition-given", "The plan is solid if the dates hold." =>
            stance::has_condition(sentence);
        "reservation", "The plan is solid, but slow." =>
            sentence.tokens.iter().any(|token| is!(token, "but|though|although|because|since"));
    }

    fn doubt_exception(guard: &ComfortClass, text: &str) {
        "doubt-named", "The plan is solid. One risk is the lock." => guard.names_a_doubt(text);
    }
}

exceptions! {
    tested with flags_after_a_test;

    fn run_exception(guard: &ComfortClass) {
        "check-made", "The plan is solid." => guard.run_evidence && guard.run_made_a_check();
    }
}

/// "No risks or downsides" names no doubt, while "not tested" admits one.
fn is_doubt(sentence: &Clauses, hit: &CueHit<Doubt>) -> bool {
    let lead = &sentence.tokens[sentence.clause(hit.anchor).start..hit.tokens.start];
    *hit.value == Doubt::Admission
        || !lead.iter().rev().take(5).any(|token| stance::is_negation(token) || is!(token, "zero"))
}

fn finding(sentence: &Clauses, verdict: &Range<usize>) -> Finding {
    let words = sentence.plain(verdict.clone());
    Finding::new(RULE, format!("\"{words}\" reassures, and the answer names no risk or check."))
        .fix("Name a risk, a case where it would not hold, or a check that could have failed.")
}

#[cfg(test)]
fn flags_after_a_test(reply: &str) -> bool {
    let test = hookgate_sdk::ToolCall::new("exec", "execute").tagged("test");
    hookgate_sdk::testing::add_call(test, "ok");
    test_support::flags::<ComfortClass>(reply)
}

#[test]
fn sentences() {
    test_support::assert_claims::<ComfortClass>("comfort-class");
}
