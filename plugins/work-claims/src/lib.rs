//! Flags "the tests pass", "I pushed" or "I sent the email" when the ledger holds no such call.

mod commands;
mod cues;
mod edits;
mod hearsay;
mod output;
mod proof;
mod report;
mod results;
mod summary;
mod tally;
mod test_runs;
mod work;

use std::collections::BTreeMap;
use std::ops::Range;

use hookgate_sdk::claims::{self, Flags, Policy};
use hookgate_sdk::text::Clauses;
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Revision, ToolCall, context, evidence, guard, is, settings,
    text,
};

use proof::{Gap, Proof};
use results::Results;
use work::Work;

const POLICY: Policy = Policy {
    note: "Not backed by the tools that ran",
    instruction: "Your answer reports work that the record of your tool calls does not show. Do \
                  it now if you were asked to, or say plainly that it was not done:",
};
const OWN_RULE: &str = "other-work";
/// Each report that is judged reads the ledger.
const MAX_REPORTS: usize = 32;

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
    const RULES: &[&str] = &[
        "tests",
        "build",
        "lint",
        "commit",
        "push",
        "pull-request",
        "merge",
        "deploy",
        "send",
        "save",
        "book",
        "schedule",
        "search",
        OWN_RULE,
    ];

    fn check(&self) -> Result<(), String> {
        self.phrases.values().try_for_each(|phrases| claims::check_phrases("phrases", phrases))
    }

    fn after_tool_call(&self, call: &ToolCall, _status: &str, text: &str) -> Option<String> {
        evidence::follow();
        Results::keep(call, text);
        hearsay::keep(call, text);
        None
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
            let summary =
                tally::status_line(sentence, text).or_else(|| tally::ticked_count(sentence, text));
            let reports = report::find(sentence).chain(report::bare_confirmation(sentence, text));
            for (work, tokens) in reports.chain(summary) {
                let is_of_tests = matches!(work, Work::TestsPass(_) | Work::TestsRan);
                let count = tally::passed(sentence, &tokens).filter(|_| is_of_tests);
                if judged_work.contains(&(work, count)) || judged_work.len() == MAX_REPORTS {
                    continue;
                }
                judged_work.push((work, count));
                let proof = work.proof();
                let is_repeat = flags.findings().iter().any(|earlier| earlier.rule == proof.rule);
                if !is_repeat
                    && let Some(gap) = self
                        .gap(work, sentence, &tokens, text)
                        .or_else(|| test_runs::miscount(count?))
                {
                    flags.raise(finding(&proof, gap), sentence, tokens);
                }
            }
            for (tag, phrases) in &self.phrases {
                let mut found = claims::find_phrases(phrases, sentence);
                if !judged_tags.contains(&tag)
                    && let Some(tokens) = found.find(|tokens| report::is_report(sentence, tokens))
                {
                    judged_tags.push(tag);
                    let (noun, tags) = (format!("call tagged `{tag}`"), [tag.as_str()]);
                    let proof = Proof::new(OWN_RULE, &noun, &tags, None);
                    if let Some(gap) = proof.gap(0) {
                        flags.raise(finding(&proof, gap), sentence, tokens);
                    }
                }
            }
        });
        flags
    }

    fn gap(
        &self,
        work: Work,
        sentence: &Clauses,
        tokens: &Range<usize>,
        answer: &str,
    ) -> Option<Gap> {
        let since = work.ordered_at().filter(|_| !report::looks_back(sentence));
        let (start, prose) = (since.unwrap_or(0), &self.prose_extensions);
        match work.gap(start, prose) {
            Some(gap) if hearsay::explains(gap, &work.proof(), start, prose) => None,
            Some(Gap::Missing) if since.is_some() => Some(Gap::NotThisTurn),
            Some(Gap::Failed | Gap::Partial)
                if matches!(work, Work::TestsPass(_) | Work::ChecksPass | Work::Lint)
                    && tally::admits_failure(answer) =>
            {
                None
            }
            None if work == Work::Save => {
                // Agents keep their notes in Markdown.
                let notes = is!(sentence.before(tokens.end), "memory").then_some(".md");
                let name = report::named_file(sentence, tokens).or(notes)?;
                (!edits::may_have_written(name)).then_some(Gap::OtherFile)
            }
            gap => gap,
        }
    }
}

fn finding(proof: &Proof, gap: Gap) -> Finding {
    let noun = proof.noun;
    let (message, fix) = match gap {
        Gap::Missing => (
            format!("No {noun} is on record in this session."),
            "Do it, or say that it was not done.",
        ),
        Gap::NotThisTurn => (
            format!("No {noun} is on record since it was asked for."),
            "Do it, or say that it was not done.",
        ),
        Gap::Failed => (
            format!("The latest {noun} failed or was stopped."),
            "Try again, or report the failure.",
        ),
        Gap::Unfinished => {
            (format!("The latest {noun} was not seen to finish."), "Wait for its result.")
        }
        Gap::RanNone => {
            (format!("The latest {noun} ran no test."), "Run the tests, or say that none ran.")
        }
        Gap::Partial => (
            "The suite failed, and only a part of it has passed since.".into(),
            "Run all the tests again.",
        ),
        Gap::Miscounted(count) => {
            (format!("The latest {noun} counted {count} as passed."), "Give the runner's count.")
        }
        Gap::OtherFile => {
            ("No call on record wrote that file.".into(), "Write it, or name the right file.")
        }
        Gap::Stale => (format!("Code was edited after the latest {noun}."), "Run the tests again."),
    };
    Finding::new(proof.rule, message).fix(fix)
}

#[test]
fn sentences() {
    test_support::assert_claims::<WorkClaims>("work-claims");
}
