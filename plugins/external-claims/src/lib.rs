//! Flags a negative or comparative claim about a vendor or product, unless a source stands near it
//! or the run looked that vendor up.

mod backing;
mod dictionary;
mod grammar;
mod names;
mod reader;
mod words;

use std::cell::LazyCell;

use hookgate_sdk::claims::{self, Flags, Policy};
use hookgate_sdk::text::{self, Clauses};
use hookgate_sdk::{Delivery, Finding, Guard, Mode, Revision, guard, is, patterns, settings};

use backing::Backing;
use grammar::claim::{Claim, Shape};
use names::{Name, Names};
use reader::Reader;

const RULE: &str = "unsourced-claim";
const POLICY: Policy = Policy {
    note: "No source given",
    instruction: "Your answer makes claims about vendors or products with no source. Look each \
                  one up and link the source beside it, or say that it is unverified, or leave \
                  it out:",
};
/// How many lines below a heading its product stays the topic.
const TOPIC_LINES: u32 = 8;

#[settings]
struct ExternalClaims {
    /// How many lines away a source may stand.
    window: u32,
    /// Whether a search or fetch about the vendor in this run counts as a source.
    run_evidence: bool,
    /// More names of vendors and products.
    vendors: Vec<String>,
    /// Names that need no source, such as the user's own products.
    exempt: Vec<String>,
    /// More phrases that find fault with their subject.
    phrases: Vec<String>,
    /// Regular expressions for more kinds of source.
    source_patterns: Vec<String>,
    /// In `enforce`, whether a message that is still flagged is withheld.
    withhold: bool,
}

impl Default for ExternalClaims {
    fn default() -> Self {
        Self {
            window: 5,
            run_evidence: true,
            vendors: Vec::new(),
            exempt: Vec::new(),
            phrases: Vec::new(),
            source_patterns: Vec::new(),
            withhold: false,
        }
    }
}

#[guard]
impl Guard for ExternalClaims {
    const MODE: Mode = Mode::Annotate;
    const RULES: &[&str] = &[RULE];

    fn check(&self) -> Result<(), String> {
        claims::check_phrases("vendors", &self.vendors)?;
        claims::check_phrases("exempt", &self.exempt)?;
        claims::check_phrases("phrases", &self.phrases)?;
        patterns::check(&self.source_patterns)
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        POLICY.revise(|| self.judge(text))
    }

    fn message_sending(&self, text: &str) -> Delivery {
        POLICY.deliver(&self.judge(text), self.withhold)
    }
}

impl ExternalClaims {
    fn judge(&self, text: &str) -> Flags {
        let names = Names { vendors: &self.vendors, exempt: &self.exempt };
        let backing = Backing::new(text, self.window, &self.source_patterns, self.run_evidence);
        let mut flags = Flags::default();
        let mut topic = None;
        text::scan(text, |sentence| {
            let line = sentence.at(0).line;
            topic = opening_topic(sentence, &names)
                .or(topic.take().filter(|_| !opens_section(sentence)));
            let topic = topic.as_ref().filter(|(_, until)| line <= *until).map(|(name, _)| name);
            let reader = Reader { sentence, names: &names, topic };
            let may_have_subject = LazyCell::new(|| reader.may_have_subject());
            let mut read_until = 0;
            for (at, token) in sentence.tokens.iter().enumerate() {
                if at < read_until
                    || (self.phrases.is_empty() && !token.is_in(words::CUE))
                    || flags.is_full()
                    || !*may_have_subject
                {
                    continue;
                }
                let Some(claim) = reader.claim(at).or_else(|| reader.own_phrase(at, &self.phrases))
                else {
                    continue;
                };
                read_until = claim.tokens.end;
                let exception = backing::exception(&backing, &claim, token.line);
                if sentence.unless(exception, claim.tokens.clone()).is_some() {
                    flags.raise(self.finding(&claim), sentence, claim.tokens);
                }
            }
        });
        flags
    }

    fn finding(&self, claim: &Claim) -> Finding {
        let name = claim.names[0].text;
        let message = match claim.shape {
            Shape::Negative => format!("A negative claim about {name} has no source."),
            Shape::Comparative => format!("A comparison involving {name} has no source."),
            Shape::Sweeping => format!("A claim about every {name} has no source."),
        };
        let fix = format!(
            "Link or cite a source within {} lines, or say that it is unverified.",
            self.window
        );
        Finding::new(RULE, message).fix(fix)
    }
}

/// A heading, or a line of a few words such as "1. **Acme Cloud**".
fn is_title(sentence: &Clauses) -> bool {
    let last = sentence.before(sentence.tokens.len());
    sentence.heading
        || (sentence.tokens.len() <= 4
            && !is!(last, ".|!|?")
            && sentence.previous().at(0).line != last.line)
}

/// A heading ends the topic, unless it only sorts what is said of it.
fn opens_section(sentence: &Clauses) -> bool {
    sentence.heading
        && !is!(sentence.at(0), "pros|cons|strengths|weaknesses|advantages|disadvantages|drawbacks")
}

/// The product that the sentence opens with, and the last line on which it is still the topic.
fn opening_topic<'a>(sentence: &Clauses<'a, '_>, names: &Names) -> Option<(Name<'a>, u32)> {
    let at = sentence.tokens.iter().take(3).position(names::is_listed)?;
    let name = names.at(sentence, at).filter(|name| name.weight == names::SURE)?;
    let (next, line) = (sentence.at(name.tokens.end), sentence.before(sentence.tokens.len()).line);
    if is_title(sentence) && next.is_break() {
        return Some((name, line + TOPIC_LINES));
    }
    let is_subject = is!(next, ":|-|(|.|is|has|offers|provides");
    (is_subject && sentence.before(name.tokens.start).is_break()).then_some((name, line))
}

#[test]
fn sentences() {
    test_support::assert_claims::<ExternalClaims>("external-claims");
}
