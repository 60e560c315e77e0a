//! Flags a negative or comparative claim about a vendor or product, and a statistic, unless a source
//! stands near it or the conversation has read about the matter.

mod backing;
mod dictionary;
mod grammar;
mod matter;
mod names;
mod reader;
mod statistics;
mod tables;
mod usage;
mod words;

use std::cell::LazyCell;

use hookgate_sdk::claims::{self, Flags, Judge, Policy};
use hookgate_sdk::text::{self, Clauses};
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Revision, ToolCall, evidence, exceptions, guard, is, patterns,
    research, settings,
};

use backing::Backing;
use grammar::claim::Shape;
use matter::Matter;
use names::{Name, Names};
use reader::Reader;
use tables::Denial;

const RULE: &str = "unsourced-claim";
const STATISTIC_RULE: &str = "unsourced-statistic";
/// How many lines below a heading its product stays the topic.
const TOPIC_LINES: u32 = 8;

#[settings]
struct ExternalClaims {
    /// How many lines away a source may stand.
    window: u32,
    /// Whether what the conversation has read counts as a source.
    run_evidence: bool,
    /// More names of vendors and products.
    vendors: Vec<String>,
    /// Names that need no source, such as the user's own products.
    exempt: Vec<String>,
    /// More phrases that find fault with their subject.
    phrases: Vec<String>,
    /// Regular expressions for more kinds of source.
    source_patterns: Vec<String>,
    /// Whether the documents that the agent writes are checked too.
    documents: bool,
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
            documents: true,
            withhold: false,
        }
    }
}

#[guard]
impl Guard for ExternalClaims {
    const MODE: Mode = Mode::Annotate;
    const RULES: &[&str] = &[RULE, STATISTIC_RULE];

    fn check(&self) -> Result<(), String> {
        claims::check_phrases("vendors", &self.vendors)?;
        claims::check_phrases("exempt", &self.exempt)?;
        claims::check_phrases("phrases", &self.phrases)?;
        patterns::check(&self.source_patterns)
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        evidence::follow();
        research::record(call, status, text);
        usage::record(call, status, text);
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

impl Judge for ExternalClaims {
    const POLICY: Policy = Policy {
        note: "No source given",
        instruction: "Your answer makes claims about vendors, products or markets with no source. \
                      Look each one up and link the source beside it, or say that it is \
                      unverified, or leave it out:",
    };

    fn judge(&self, text: &str, flags: &mut Flags) {
        let names = Names { vendors: &self.vendors, exempt: &self.exempt };
        let research = research::Research::default();
        let backing = Backing::new(text, self, &research);
        let mut topic = None;
        let mut is_under_goals = false;
        text::scan(text, |sentence| {
            let line = sentence.at(0).line;
            topic = opening_topic(sentence, &names)
                .or(topic.take().filter(|_| !opens_section(sentence)));
            let topic = topic.as_ref().filter(|(_, until)| line <= *until).map(|(name, _)| name);
            let reader = Reader { sentence, names: &names, topic };
            if sentence.heading {
                is_under_goals = statistics::heads_goals(sentence);
            }
            if !flags.is_full()
                && !self.flag_claims(&reader, &backing, flags)
                && let Some(words) = statistics::find(&reader, &backing, is_under_goals)
            {
                let finding = Finding::new(STATISTIC_RULE, "A figure or a study has no source.");
                flags.raise(finding.fix(self.fix()), sentence, words);
            }
        });
        self.flag_tables(text, &names, &backing, flags);
    }
}

impl ExternalClaims {
    /// Flags the sentence's claims about products. True if it did.
    fn flag_claims(&self, reader: &Reader, backing: &Backing, flags: &mut Flags) -> bool {
        let sentence = reader.sentence;
        let may_have_subject = LazyCell::new(|| reader.may_have_subject());
        let (mut read_until, mut has_flagged) = (0, false);
        for (at, token) in sentence.tokens.iter().enumerate() {
            if at < read_until
                || (self.phrases.is_empty() && !token.is_in(words::CUE))
                || !*may_have_subject
            {
                continue;
            }
            let Some(claim) = reader.claim(at).or_else(|| reader.own_phrase(at, &self.phrases))
            else {
                continue;
            };
            read_until = claim.tokens.end;
            let matter = Matter::of(&claim, sentence, token.line);
            if sentence.unless(backing::exception(backing, &matter), claim.tokens.clone()).is_some()
            {
                flags.raise(self.finding(claim.shape, claim.names[0].text), sentence, claim.tokens);
                has_flagged = true;
            }
        }
        has_flagged
    }

    /// Flags each row of a comparison table once.
    fn flag_tables(&self, text: &str, names: &Names, backing: &Backing, flags: &mut Flags) {
        tables::each_denial(text, names, |Denial { row, name, matter }| {
            let is_flagged = flags.findings().iter().any(|found| found.line == Some(row.number));
            if !is_flagged
                && !flags.is_full()
                && let exception = backing::exception(backing, &matter)
                && exceptions::unless(exception, || (row.number, row.text)).is_some()
            {
                flags.add(self.finding(Shape::Negative, name).line(row.number).excerpt(row.text));
            }
        });
    }

    fn finding(&self, shape: Shape, name: &str) -> Finding {
        let message = match shape {
            Shape::Negative => format!("A negative claim about {name} has no source."),
            Shape::Comparative => format!("A comparison involving {name} has no source."),
            Shape::Sweeping => format!("A claim about every {name} has no source."),
        };
        Finding::new(RULE, message).fix(self.fix())
    }

    fn fix(&self) -> String {
        format!("Link or cite a source within {} lines, or say that it is unverified.", self.window)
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
