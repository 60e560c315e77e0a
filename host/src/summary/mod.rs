//! Many decisions on one screen, grouped by cause, for `audit` and `log --summary`.

mod causes;
mod display;
mod log;
mod settings;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde::Serialize;

use self::causes::{Causes, Stop};
use self::settings::Suggestions;
use crate::config::Config;
use crate::event::Hook;
use crate::outcome::{Finding, Verdict};
use crate::store::contents::Contents;
use crate::text;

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
    stops: Causes,
    flags: Causes,
    /// The findings about anything else, such as a call that a guard only observed.
    other_findings: Causes,
    /// The lines that would quiet the commonest causes.
    config: Suggestions,
    /// By session, the answer that is about to be sent, and the rules that have flagged it.
    #[serde(skip)]
    unsent: HashMap<Option<String>, (String, Rules)>,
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
        let is_answer =
            hook == Hook::BeforeFinalize || (hook == Hook::MessageSending && event.is_reply());
        let answer_digest = is_answer.then(|| text::digest(&[event.text().trim()]));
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
        } else if let Some(digest) = answer_digest {
            self.add_answer(&decision, digest);
        } else {
            for finding in first_of_each_rule(&decision, &mut Rules::new()) {
                self.other_findings.add(&decision, finding, None);
            }
        }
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

    /// An answer passes two hooks, and counts once.
    fn add_answer(&mut self, decision: &Contents, digest: String) {
        let Contents { event, outcome, .. } = decision;
        let earlier = self.unsent.remove(&event.session);
        let earlier =
            earlier.filter(|(text, _)| event.hook == Hook::MessageSending && *text == digest);
        self.answers += usize::from(earlier.is_none());
        self.sent_back += usize::from(outcome.verdict == Verdict::Revise);
        let (_, mut rules) = earlier.unwrap_or_default();
        self.flagged += usize::from(rules.is_empty() && !outcome.findings.is_empty());
        for finding in first_of_each_rule(decision, &mut rules) {
            self.flags.add(decision, finding, None);
            self.config.add_rule(finding);
        }
        if event.hook == Hook::BeforeFinalize {
            self.unsent.insert(event.session.clone(), (digest, rules));
        }
    }
}

fn first_of_each_rule<'a>(decision: &'a Contents, seen: &mut Rules) -> Vec<&'a Finding> {
    let findings = decision.outcome.findings.iter();
    findings.filter(|finding| seen.insert((finding.plugin.clone(), finding.rule.clone()))).collect()
}
