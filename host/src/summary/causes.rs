//! Findings grouped by their cause, each with a few examples.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};

use super::settings::Setting;
use crate::decision::Action;
use crate::outcome::{Finding, Verdict};
use crate::store::contents::Contents;
use crate::text::one_line;

const MAX_EXAMPLES: usize = 5;
const MAX_TEXT_BYTES: usize = 500;

#[derive(Default)]
pub struct Causes(Vec<Cause>);

#[derive(Serialize)]
pub struct Cause {
    pub plugin: String,
    pub rule: String,
    /// The guard's own phrase for it, if it gives one.
    pub cause: Option<String>,
    pub count: usize,
    /// The first few that differ.
    pub examples: Vec<Example>,
}

#[derive(Serialize)]
pub struct Example {
    agent: String,
    session: Option<String>,
    time: Option<Timestamp>,
    /// The call, or the words that were flagged.
    pub subject: String,
    pub message: String,
}

impl Causes {
    pub fn add(&mut self, decision: &Contents, finding: &Finding, cause: Option<String>) {
        let Finding { plugin, rule, message, .. } = finding;
        let is_same = |it: &Cause| it.plugin == *plugin && it.rule == *rule && it.cause == cause;
        let at = self.0.iter().position(is_same).unwrap_or_else(|| {
            let (plugin, rule) = (plugin.clone(), rule.clone());
            self.0.push(Cause { plugin, rule, cause, count: 0, examples: Vec::new() });
            self.0.len() - 1
        });
        let Cause { count, examples, .. } = &mut self.0[at];
        *count += 1;
        if examples.len() >= MAX_EXAMPLES {
            return;
        }
        let subject = one_line(&subject(decision, finding), MAX_TEXT_BYTES);
        if examples.iter().all(|it| it.subject != subject) {
            let event = &decision.event;
            let (agent, session, time) = (event.agent().into(), event.session.clone(), event.time);
            let message = one_line(message, MAX_TEXT_BYTES);
            examples.push(Example { agent, session, time, subject, message });
        }
    }

    /// The commonest first.
    pub fn sorted(&self) -> Vec<&Cause> {
        let mut causes: Vec<_> = self.0.iter().collect();
        causes.sort_by_key(|cause| Reverse(cause.count));
        causes
    }
}

impl Serialize for Causes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sorted().serialize(serializer)
    }
}

fn subject(Contents { event, call, .. }: &Contents, finding: &Finding) -> String {
    let (Some(tool), Some(call)) = (&event.tool, call) else {
        return finding.excerpt.as_deref().unwrap_or(event.text()).into();
    };
    match (event.args["command"].as_str().filter(|_| call.has_tag("shell")), call.paths.first()) {
        (Some(command), _) => command.into(),
        (None, Some(first)) => format!("{tool} {}", first.path),
        (None, None) => format!("{tool} {}", event.args),
    }
}

/// Why a call was stopped.
pub struct Stop {
    pub finding: Finding,
    pub cause: Option<String>,
    /// What would have let it pass.
    pub setting: Option<Setting>,
}

/// The fact `GUARD.stopped`, which any guard may publish when it stops a call.
#[derive(Default, Deserialize)]
struct Stopped {
    cause: Option<String>,
    setting: Option<Setting>,
}

impl Stop {
    pub fn of(Contents { outcome, steps, .. }: &Contents) -> Stop {
        let stops = |did| matches!(did, Some(Action::Ask | Action::Deny | Action::Error));
        let guards: Vec<_> = steps.iter().filter(|step| stops(step.did)).collect();
        let strongest = guards.iter().min_by_key(|step| step.did == Some(Action::Ask));
        let guard = strongest.map_or(Finding::HOST, |step| &step.plugin);
        // A guard's objection is its last finding.
        let finding = outcome.findings.iter().rfind(|finding| finding.plugin == guard).cloned();
        let refusal = || Finding::new(guard, "refused", outcome.error.clone().unwrap_or_default());
        let fact = outcome.facts.get(&format!("{guard}.stopped"));
        let Stopped { cause, setting } =
            fact.and_then(|fact| Stopped::deserialize(fact).ok()).unwrap_or_default();
        Stop {
            finding: finding.unwrap_or_else(refusal),
            cause: cause.map(|cause| one_line(&cause, MAX_TEXT_BYTES)),
            setting: setting.filter(|_| guards.len() == 1),
        }
    }
}

/// Whether a stopped call was put to the owner: by the agent, or else with an approval code.
pub fn is_question(Contents { event, outcome, steps, .. }: &Contents) -> bool {
    let any = |action| steps.iter().any(|step| step.did == Some(action));
    let has_code =
        event.is_attended() && any(Action::Ask) && !any(Action::Deny) && !any(Action::Error);
    outcome.verdict == Verdict::Ask || has_code
}
