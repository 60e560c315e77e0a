//! What guards that judge an answer's claims share: whether a sentence really asserts something
//! ([`stance`]), whether support stands near it ([`Support`]), and how a guard acts on what it
//! found ([`Policy`]), in answers and in the [`documents`] that the agent writes ([`Judge`]).

mod citation;
pub mod documents;
pub mod stance;
mod support;

use std::ops::Range;

pub use citation::Citation;
use hookgate_sdk_core::{Delivery, Finding, Mode, Objection, Revision, ToolCall, context};
pub use support::{Evidence, Support};

use crate::inbound::is_silence;
use crate::text::{Clauses, Kind, Token};
use crate::word_classes;

word_classes!(Subject in "words/subject.txt");

/// More findings than anyone reads, and few enough to stay within what a guard may return.
const MAX_FINDINGS: usize = 100;
/// How many of them a demand for another answer quotes.
const MAX_QUOTED: usize = 8;

/// The findings that a guard has reported on one text.
#[derive(Debug, Default)]
pub struct Flags {
    findings: Vec<Finding>,
    /// They are on a document, and are reported with the next answer.
    is_unreported: bool,
    /// The document that the first finding is on, if it is not on the answer.
    first_file: Option<String>,
}

impl Flags {
    /// Reports `finding` at these tokens, and keeps it unless the owner ignores it.
    pub fn raise(&mut self, finding: Finding, sentence: &Clauses, tokens: Range<usize>) {
        self.add(finding.line(sentence.at(tokens.start).line).excerpt(sentence.excerpt(tokens)));
    }

    /// As [`raise`](Self::raise), for a finding that has its line and excerpt. True if it is kept.
    pub fn add(&mut self, mut finding: Finding) -> bool {
        if self.findings.len() + 1 == MAX_FINDINGS && !self.is_unreported {
            finding.message += " Any further ones are not listed.";
        }
        let is_kept = !self.is_full() && (self.is_unreported || finding.report());
        self.findings.extend(is_kept.then_some(finding));
        is_kept
    }

    fn unreported() -> Self {
        Flags { is_unreported: true, ..Flags::default() }
    }

    /// Whether further findings would be left out.
    pub fn is_full(&self) -> bool {
        self.findings.len() >= MAX_FINDINGS
    }

    /// What was reported, in order.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

/// How a guard words its findings, and so how it acts at each hook.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Starts the footer's note, such as `No source given`.
    pub note: &'static str,
    /// Tells the model what to do about the passages that follow it.
    pub instruction: &'static str,
}

impl Policy {
    /// For `before_finalize`: sends the answer back if `judge` flags anything. A guard that only
    /// annotates cannot, so it reads the text once, on its way out.
    pub fn revise(&self, judge: impl FnOnce() -> Flags) -> Option<Revision> {
        if context::mode() == Mode::Annotate {
            return None;
        }
        let flags = judge();
        let objection = self.objection(&flags)?;
        let mut instruction = self.instruction.to_owned();
        for finding in flags.findings.iter().take(MAX_QUOTED) {
            instruction.extend(["\n- \"", &shorten(finding, 160), "\": ", &finding.message]);
        }
        if flags.findings.len() > MAX_QUOTED {
            instruction +=
                &format!("\n- and {} more like these.", flags.findings.len() - MAX_QUOTED);
        }
        if flags.findings.iter().any(|finding| finding.line.is_none()) {
            instruction += "\nWhere a file is named, correct that file.";
        }
        instruction += "\nThen give your whole answer again, since it replaces this one.";
        Some(objection.revise(instruction))
    }

    /// For `message_sending`: one note however many flags there are, and if `withhold`, a denial.
    pub fn deliver(&self, flags: &Flags, withhold: bool) -> Delivery {
        match self.objection(flags) {
            None => Delivery::keep(),
            Some(objection) if withhold => objection.clone().withhold().note(objection.message),
            Some(objection) => Delivery::keep().note(objection.message),
        }
    }

    fn objection(&self, flags: &Flags) -> Option<Objection> {
        let (first, others) = flags.findings.split_first()?;
        let mut message = format!("{}: \"{}\"", self.note, shorten(first, 60));
        if let Some(file) = &flags.first_file {
            message += " in ";
            message.extend(
                file.chars().filter(|c| c.is_alphanumeric() || " .-_".contains(*c)).take(60),
            );
        }
        if !others.is_empty() {
            message += &format!(" and {} more", others.len());
        }
        Some(Objection { rule: first.rule.clone(), message, fix: first.fix.clone() })
    }
}

/// A guard that judges the agent's prose: its answers, and the documents that it writes.
pub trait Judge {
    /// How it words its findings.
    const POLICY: Policy;

    /// Raises a flag for each claim in `text` that nothing backs.
    fn judge(&self, text: &str, flags: &mut Flags);

    /// For `after_tool_call`: judges what the call wrote to [`documents`].
    fn check_documents(&self, call: &ToolCall, status: &str) {
        documents::check(call, status, |text, flags| self.judge(text, flags));
    }

    /// For `before_finalize`: as [`Policy::revise`], for the answer and the documents before it.
    fn revise(&self, text: &str) -> Option<Revision> {
        Self::POLICY.revise(|| {
            let mut flags = Flags::default();
            self.judge(text, &mut flags);
            if !is_silence(text) {
                documents::report(&mut flags);
            }
            flags
        })
    }

    /// For `message_sending`: as [`Policy::deliver`]. A document's findings go out once, with a
    /// reply, and never withhold it.
    fn deliver(&self, text: &str, withhold: bool) -> Delivery {
        let mut flags = Flags::default();
        self.judge(text, &mut flags);
        let withhold = withhold && !flags.findings.is_empty();
        if context::is_reply() && !is_silence(text) {
            documents::report(&mut flags);
            documents::clear();
        }
        Self::POLICY.deliver(&flags, withhold)
    }
}

/// Whether the token can say what a sentence is about, so that a source on the matter would have it.
pub fn is_subject_word(token: &Token) -> bool {
    let is_acronym = token.text.len() > 2 && !token.text.contains(char::is_lowercase);
    token.kind == Kind::Code
        || token.is_word()
            && (token.text.len() > 3 || is_acronym)
            && !token.is_in(EMPTY)
            && !stance::is_negation(token)
}

/// The excerpt as one line of plain words, with no markup that could break a chat's formatting.
fn shorten(finding: &Finding, longest: usize) -> String {
    let mut short = String::new();
    for word in finding.excerpt.as_deref().unwrap_or_default().split_whitespace() {
        if !short.is_empty() {
            short.push(' ');
        }
        let word = word.split("](").next().unwrap_or(word);
        if short.len() + word.len() > longest {
            // A link is one long word.
            let start = word.chars().take_while(|c| c.is_alphanumeric() || ":/.-".contains(*c));
            return if short.is_empty() { start.take(longest).collect() } else { short } + "…";
        }
        short.extend(word.chars().filter(|c| !"*`[]\"“”".contains(*c)));
    }
    short
}

/// Checks a setting that lists words or phrases.
pub fn check_phrases(setting: &str, phrases: &[String]) -> Result<(), String> {
    let is_bounded = |phrase: &str| {
        phrase.starts_with(char::is_alphanumeric)
            && phrase.ends_with(|c: char| c.is_alphanumeric() || "%+#".contains(c))
    };
    match phrases.iter().find(|phrase| !is_bounded(phrase)) {
        Some(phrase) => Err(format!(
            "`{setting}` holds plain words, and {phrase:?} does not start and end with one"
        )),
        None => Ok(()),
    }
}

/// Where the user's own phrases occur in a sentence.
pub fn find_phrases<'s>(
    phrases: &'s [String],
    sentence: &'s Clauses,
) -> impl Iterator<Item = Range<usize>> {
    phrases.iter().flat_map(move |phrase| {
        (0..sentence.tokens.len()).filter_map(move |at| Some(at..sentence.spells(at, phrase)?))
    })
}
