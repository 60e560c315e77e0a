//! Flags a reassuring verdict, unless the answer or the run shows a risk, a counter-case or a check
//! that could have failed.

mod cues;
mod doubts;

use std::cell::LazyCell;
use std::ops::Range;

use hookgate_sdk::claims::{self, Flags, Judge, Policy, stance};
use hookgate_sdk::evidence::{Known, Sources};
use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::text::{self, Clauses};
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Revision, ToolCall, exceptions, guard, is, phrase_lists,
    research, settings, state,
};

use cues::VERDICTS;
use doubts::Doubts;

phrase_lists!("words/probes.txt");

const RULE: &str = "untested-reassurance";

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
    /// Whether the documents that the agent writes are checked too.
    documents: bool,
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
            documents: true,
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

    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        if call.has_tag("search") {
            research::record(call, status, text);
        }
        if self.documents {
            self.check_documents(call, status);
        }
        None
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        self.revise(text)
    }

    fn message_sending(&self, text: &str) -> Delivery {
        self.deliver(text, self.withhold)
    }
}

impl Judge for ComfortClass {
    const POLICY: Policy = Policy {
        note: "Reassurance with no risk or check named",
        instruction: "Your answer reassures without trying the opposite. Say what would make it \
                      wrong, or make a check that could fail and report the result:",
    };

    fn judge(&self, text: &str, flags: &mut Flags) {
        let doubts = LazyCell::new(|| Doubts::read(text, &self.risk_phrases));
        let checked = LazyCell::new(|| run_exception(self));
        text::scan(text, |sentence| {
            if !flags.is_full()
                && let Some(verdict) = self.first_verdict(sentence)
                && let line = sentence.at(verdict.start).line
                && let exception = doubt_exception(&doubts, line).or_else(|| *checked)
                && sentence.unless(exception, verdict.clone()).is_some()
            {
                flags.raise(finding(sentence, &verdict), sentence, sentence.around(verdict));
            }
        });
    }
}

impl ComfortClass {
    fn first_verdict(&self, sentence: &Clauses) -> Option<Range<usize>> {
        let built_in = VERDICTS.find(sentence).map(|hit| hit.tokens);
        built_in.chain(claims::find_phrases(&self.phrases, sentence)).find(|verdict| {
            let exception = sentence_exception(sentence, verdict)
                .or_else(|| stance::exception(sentence, verdict.start));
            sentence.unless(exception, verdict.clone()).is_some()
        })
    }

    /// A check whose latest result is a failure backs nothing.
    fn run_made_a_check(&self) -> bool {
        let calls = ledger::run().calls();
        let latest = calls.iter().rfind(|call| call.may_have_run() && self.is_check(call));
        // A pipe hides the status, and work-claims has read the output.
        let has_failed = state::fact("work-claims.tests_failed") == Some(true);
        latest.is_some_and(|call| {
            call.may_have_succeeded() && !(has_failed && call.facts.has_tag("test"))
        })
    }

    fn is_check(&self, call: &Call) -> bool {
        let own = self.check_tags.iter().map(String::as_str);
        ["test", "build", "lint"].into_iter().chain(own).any(|tag| call.facts.has_tag(tag))
            || call.summary.contains("--dry-run")
            || (call.facts.has_tag("search")
                && PROBES.occurs_in(&text::words(&call.summary))
                && Sources::recent(1).only(|call| call.has_tag("search")).any() != Known::No)
    }
}

exceptions! {
    tested with test_support::flags::<ComfortClass>;

    fn sentence_exception(sentence: &Clauses, verdict: &Range<usize>) {
        "negated", "You cannot rest assured." => stance::is_negated(sentence, verdict.start);
        "condition-given", "The plan is solid if the dates hold." =>
            stance::has_condition(sentence);
        "reservation", "The plan is solid, but slow." =>
            sentence.tokens.iter().any(|token| is!(token, "but|though|although|because|since"));
        "conclusion", "It needs no key, so it will work." =>
            stance::gives_reason(sentence, verdict.start) && !is_sweeping(sentence, verdict);
    }

    fn doubt_exception(doubts: &Doubts, line: u32) {
        "doubt-named", "The plan is solid. One risk is the lock." => doubts.bear_on(line);
    }
}

exceptions! {
    tested with flags_after_a_test;

    fn run_exception(guard: &ComfortClass) {
        "check-made", "The plan is solid." => guard.run_evidence && guard.run_made_a_check();
    }
}

/// A reason can show that one thing works, but not that nothing at all can go wrong.
fn is_sweeping(sentence: &Clauses, verdict: &Range<usize>) -> bool {
    let words = &sentence.tokens[verdict.clone()];
    words.iter().any(|word| is!(word, "risks|downsides|drawbacks|wrong"))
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
