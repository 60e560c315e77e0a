//! Many decisions on one screen, grouped by cause, for `audit` and `log --summary`.

pub mod answers;
mod causes;
mod display;
mod log;
pub mod question;
mod settings;

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use self::answers::Answers;
use self::causes::{Causes, Stop};
use self::settings::Suggestions;
use crate::config::Config;
use crate::event::{Event, Hook};
use crate::outcome::{Finding, Outcome, Verdict};
use crate::store::contents::Contents;

#[derive(Default, Serialize)]
pub struct Summary {
    pub calls: usize,
    /// The calls that were asked about or denied.
    pub stopped: usize,
    asked: usize,
    denied: usize,
    /// What the owner answered, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    answered: Option<Answered>,
    answers: usize,
    /// The answers with a finding.
    flagged: usize,
    sent_back: usize,
    /// All the traffic, if the entries were chosen by their findings.
    #[serde(skip_serializing_if = "Option::is_none")]
    out_of: Option<Totals>,
    stops: Causes,
    flags: Causes,
    /// The findings about anything else, such as a call that a guard only observed.
    other_findings: Causes,
    /// The lines that would quiet the commonest causes.
    config: Suggestions,
    /// The rules that have flagged each run's latest answer.
    #[serde(skip)]
    latest: Answers<Rules>,
}

#[derive(Clone, Copy, Serialize)]
struct Totals {
    calls: usize,
    answers: usize,
}

type Rules = BTreeSet<(String, String)>;

#[derive(Default, Serialize)]
struct Answered {
    yes: usize,
    no: usize,
    /// Not answered, or the agent did not say how.
    unknown: usize,
}

impl Summary {
    /// The suggested lines extend `config`, which is in `file`.
    pub fn new(config: &Config, file: &Path) -> Self {
        Summary { config: Suggestions::new(config, file), ..Summary::default() }
    }

    pub fn add(&mut self, mut decision: Contents) {
        let Contents { event, outcome, .. } = &mut decision;
        let hook = event.hook;
        // Before masking, which may change the text at one hook and not at the other.
        let answer = answers::is_answer(event).then(|| (event.clone(), outcome.clone()));
        let is_stop = hook == Hook::BeforeToolCall && outcome.verdict != Verdict::Allow;
        // The host's findings about itself come with every event, and are for `doctor`.
        outcome.findings.retain(|finding| is_stop || finding.plugin != Finding::HOST);
        // Before any cut, which could part a secret from what gives it away.
        if is_stop || !outcome.findings.is_empty() {
            decision.mask();
        }
        self.calls += usize::from(hook == Hook::BeforeToolCall);
        if is_stop {
            self.add_stop(&decision);
        } else if let Some((event, outcome)) = answer {
            self.add_answer(&decision, &event, &outcome);
        } else {
            for finding in first_of_each_rule(&decision, &mut Rules::new()) {
                self.other_findings.add(&decision, finding, None);
            }
        }
    }

    /// Forgets the runs so far, of which no more events will come.
    pub fn end_runs(&mut self) {
        self.latest = Answers::default();
    }

    fn add_stop(&mut self, decision: &Contents) {
        self.stopped += 1;
        *(if causes::is_question(decision) { &mut self.asked } else { &mut self.denied }) += 1;
        let Stop { finding, cause, setting } = Stop::of(decision);
        if let Some(setting) = setting {
            self.config.add_setting(&finding.plugin, setting);
        }
        self.stops.add(decision, &finding, cause);
    }

    fn add_answer(&mut self, masked: &Contents, event: &Event, outcome: &Outcome) {
        let (rules, is_new) = self.latest.follow(event, outcome);
        self.answers += usize::from(is_new);
        self.sent_back += usize::from(outcome.verdict == Verdict::Revise);
        self.flagged += usize::from(rules.is_empty() && !masked.outcome.findings.is_empty());
        for finding in first_of_each_rule(masked, rules) {
            self.flags.add(masked, finding, None);
            self.config.add_rule(finding);
        }
    }
}

fn first_of_each_rule<'a>(decision: &'a Contents, seen: &mut Rules) -> Vec<&'a Finding> {
    let findings = decision.outcome.findings.iter();
    findings.filter(|finding| seen.insert((finding.plugin.clone(), finding.rule.clone()))).collect()
}
