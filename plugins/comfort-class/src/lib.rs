//! Flags a reassuring verdict, after looking for its inverse: a risk, a counter-case or a check
//! that could have failed, in the answer or in the run.

mod cues;

use std::cell::LazyCell;

use hookgate_sdk::claims::{self, Flags, Policy, stance};
use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::text::{self, Clauses};
use hookgate_sdk::{Delivery, Finding, Guard, Mode, Revision, Status, guard, settings};

use cues::{DOUBTS, Doubt, PROBES, VERDICTS};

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
        let was_tried = LazyCell::new(|| {
            self.names_a_doubt(text) || (self.run_evidence && self.run_made_a_check())
        });
        let mut flags = Flags::default();
        text::scan(text, |sentence| {
            let built_in = VERDICTS.find(sentence).map(|hit| hit.tokens);
            let mut verdicts = built_in.chain(claims::find_phrases(&self.phrases, sentence));
            if let Some(verdict) = verdicts.find(|verdict| is_unreserved(sentence, verdict.start))
                && !*was_tried
            {
                let message = format!(
                    "\"{}\" reassures, and the answer names no risk or check.",
                    sentence.plain(verdict.clone())
                );
                let fix = "Name a risk, a case where it would not hold, or a check that could have failed.";
                flags.raise(
                    Finding::new(RULE, message).fix(fix),
                    sentence,
                    sentence.around(verdict),
                );
            }
        });
        flags
    }

    /// The falsification valve, for the answer.
    fn names_a_doubt(&self, text: &str) -> bool {
        let mut found = false;
        text::scan(text, |sentence| {
            found = found
                || claims::find_phrases(&self.risk_phrases, sentence).next().is_some()
                || DOUBTS.find(sentence).any(|hit| {
                    // "No risks or downsides" names none, while "not tested" admits one.
                    let mut earlier = sentence.tokens
                        [sentence.clause(hit.anchor).start..hit.tokens.start]
                        .iter()
                        .rev()
                        .take(5);
                    *hit.value == Doubt::Admission
                        || !earlier.any(|token| stance::is_negation(token) || token.is("zero"))
                });
        });
        found
    }

    /// The falsification valve, for the run. A check whose latest result is a failure backs nothing.
    fn run_made_a_check(&self) -> bool {
        let is_check = |call: &&Call| {
            let tags = ["test", "build", "lint"]
                .into_iter()
                .chain(self.check_tags.iter().map(String::as_str));
            let is_probe = || {
                call.summary.contains("--dry-run")
                    || call.facts.has_tag("search") && PROBES.occurs_in(&text::words(&call.summary))
            };
            call.may_have_run()
                && (tags.into_iter().any(|tag| call.facts.has_tag(tag)) || is_probe())
        };
        ledger::run()
            .calls()
            .iter()
            .rfind(is_check)
            .is_some_and(|call| call.status() != Status::Error)
    }
}

/// Asserted, with no "if", "but" or "because" that shows where it could fail.
fn is_unreserved(sentence: &Clauses, position: usize) -> bool {
    !stance::is_negated(sentence, position)
        && stance::asserts(sentence, position)
        && !stance::has_condition(sentence)
        && !sentence.tokens.iter().any(|token| token.is("but|though|although|because|since"))
}
