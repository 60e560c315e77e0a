//! Flags an absolute claim that has no evidence near it. Politeness and rhetoric pass.

mod claim;
mod cues;

use std::ops::Range;

use hookgate_sdk::claims::{self, Evidence, Flags, Judge, Policy, Support, stance};
use hookgate_sdk::research::{self, Research};
use hookgate_sdk::text::{self, Clauses};
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Revision, ToolCall, exceptions, guard, patterns, settings,
};

const RULE: &str = "unsupported-certainty";

#[settings]
struct Certainty {
    /// How many lines away evidence may stand.
    window: u32,
    /// More phrases that claim certainty.
    phrases: Vec<String>,
    /// Regular expressions for more kinds of evidence.
    evidence_patterns: Vec<String>,
    /// Whether the documents that the agent writes are checked too.
    documents: bool,
    /// In `enforce`, whether a message that is still flagged is withheld.
    withhold: bool,
}

impl Default for Certainty {
    fn default() -> Self {
        Self {
            window: 10,
            phrases: Vec::new(),
            evidence_patterns: Vec::new(),
            documents: true,
            withhold: false,
        }
    }
}

#[guard]
impl Guard for Certainty {
    const MODE: Mode = Mode::Annotate;
    const RULES: &[&str] = &[RULE];

    fn check(&self) -> Result<(), String> {
        claims::check_phrases("phrases", &self.phrases)?;
        patterns::check(&self.evidence_patterns)
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        research::record(call, status, text);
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

impl Judge for Certainty {
    const POLICY: Policy = Policy {
        note: "Stated as certain, with no evidence",
        instruction: "Your answer states things as certain and shows no evidence. Put the \
                      evidence beside each one (a link, a file and line, output or a \
                      measurement), or say how sure you really are:",
    };

    fn judge(&self, text: &str, flags: &mut Flags) {
        let research = Research::default();
        let support = Support::new(text, Evidence::Any, &self.evidence_patterns)
            .confirmed_by(|citation| research.confirms(citation));
        text::scan(text, |sentence| {
            if !flags.is_full()
                && let Some(phrase) = self.first_claim(sentence, &research)
                && let exception = exception(self, &support, sentence.at(phrase.start).line)
                && sentence.unless(exception, phrase.clone()).is_some()
            {
                flags.raise(self.finding(sentence, &phrase), sentence, sentence.around(phrase));
            }
        });
    }
}

impl Certainty {
    fn first_claim(&self, sentence: &Clauses, research: &Research) -> Option<Range<usize>> {
        let own = claims::find_phrases(&self.phrases, sentence);
        claim::find(sentence, research).chain(own).find(|phrase| {
            sentence.unless(stance::exception(sentence, phrase.start), phrase.clone()).is_some()
        })
    }

    fn finding(&self, sentence: &Clauses, phrase: &Range<usize>) -> Finding {
        let words = sentence.plain(phrase.clone());
        let message = format!("\"{words}\" claims certainty, with no evidence near it.");
        Finding::new(RULE, message).fix(format!(
            "Give a link, citation, file and line, output or measurement within {} lines, or soften it.",
            self.window
        ))
    }
}

exceptions! {
    tested with test_support::flags::<Certainty>;

    fn exception(guard: &Certainty, support: &Support, line: u32) {
        "evidence-nearby", "It is definitely the cache: see pool.rs:88." =>
            support.near(line, guard.window);
    }
}

#[test]
fn sentences() {
    test_support::assert_claims::<Certainty>("certainty");
}
