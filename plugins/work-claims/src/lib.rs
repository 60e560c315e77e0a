//! Flags "the tests pass", "I pushed" or "I sent the email" when the ledger holds no such call.

mod cues;
mod proof;
mod report;
mod work;

use std::collections::BTreeMap;

use hookgate_sdk::claims::{self, Flags, Policy};
use hookgate_sdk::{Delivery, Finding, Guard, Mode, Revision, context, guard, settings, text};

use proof::{Gap, Proof};

const POLICY: Policy = Policy {
    note: "Not backed by the tools that ran",
    instruction: "Your answer reports work that the record of your tool calls does not show. Do \
                  it now if you were asked to, or say plainly that it was not done:",
};
const OWN_RULE: &str = "other-work";

#[settings]
#[derive(Default)]
struct WorkClaims {
    /// More phrases that report work, by the tag that a call must have to bear them out.
    phrases: BTreeMap<String, Vec<String>>,
    /// More extensions of files whose edits cannot change a test's result.
    prose_extensions: Vec<String>,
    /// In `enforce`, whether a message that is still flagged is withheld.
    withhold: bool,
}

#[guard]
impl Guard for WorkClaims {
    const MODE: Mode = Mode::Annotate;
    const RULES: &[&str] =
        &["tests", "build", "lint", "commit", "push", "send", "search", OWN_RULE];

    fn check(&self) -> Result<(), String> {
        self.phrases.values().try_for_each(|phrases| claims::check_phrases("phrases", phrases))
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        POLICY.revise(|| self.judge(text))
    }

    fn message_sending(&self, text: &str) -> Delivery {
        POLICY.deliver(&self.judge(text), self.withhold)
    }
}

impl WorkClaims {
    fn judge(&self, text: &str) -> Flags {
        let mut flags = Flags::default();
        // The ledger of an unknown run proves nothing.
        if !context::run_known() {
            return flags;
        }
        // Each kind of work is judged once, at its first mention.
        let mut judged_work = Vec::new();
        let mut judged_tags = Vec::new();
        text::scan(text, |sentence| {
            let mut judge = |proof: Proof, tokens| {
                if let Some(gap) = proof.gap(&self.prose_extensions) {
                    flags.raise(finding(&proof, gap), sentence, tokens);
                }
            };
            for (work, tokens) in report::find(sentence) {
                if !judged_work.contains(&work) {
                    judged_work.push(work);
                    judge(work.proof(), tokens);
                }
            }
            for (tag, phrases) in &self.phrases {
                let mut found = claims::find_phrases(phrases, sentence);
                if !judged_tags.contains(&tag)
                    && let Some(tokens) = found.find(|tokens| report::is_report(sentence, tokens))
                {
                    judged_tags.push(tag);
                    judge(
                        Proof::new(OWN_RULE, &format!("call tagged `{tag}`"), &[tag], None),
                        tokens,
                    );
                }
            }
        });
        flags
    }
}

fn finding(proof: &Proof, gap: Gap) -> Finding {
    let noun = proof.noun;
    let (message, fix) = match gap {
        Gap::Missing => (
            format!("No {noun} is on record in this session."),
            "Do it, or say that it was not done.",
        ),
        Gap::Failed => (
            format!("The latest {noun} failed or was stopped."),
            "Try again, or report the failure.",
        ),
        Gap::Stale => (format!("Code was edited after the latest {noun}."), "Run the tests again."),
    };
    Finding::new(proof.rule, message).fix(fix)
}

#[test]
fn sentences() {
    test_support::assert_claims::<WorkClaims>("work-claims");
}
