//! What hookgate answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::event::{Hook, words};
use crate::text;

words! {
    /// What the agent must do. Later values are stronger.
    #[derive(Default)]
    Verdict {
        /// No objection.
        #[default]
        Allow = "allow",
        /// Send the model back with `reason`.
        Revise = "revise",
        /// Put `reason` to the owner.
        Ask = "ask",
        /// Do not run the call, or do not deliver the message.
        Deny = "deny",
    }
}

words! {
    /// Where a prompt section goes.
    Placement {
        /// The same each turn: goes in once, or in the system prompt.
        Stable = "stable",
        /// Belongs to this turn.
        Turn = "turn",
    }
}

/// A named part of the prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    /// Its name.
    pub id: String,
    /// What the model reads.
    pub text: String,
    /// Where it goes.
    pub placement: Placement,
}

/// Something that a guard noticed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The guard, or `hookgate` for the host's own findings.
    pub plugin: String,
    /// The rule's stable name.
    pub rule: String,
    /// What is wrong.
    pub message: String,
    /// The line of the event's text, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The words that fired the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
    /// What would clear it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// From a guard whose mode kept it from acting: `ask`, `deny`, `revise` or `rewrite`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub would: Option<String>,
    /// The key under which `hookgate ignore` stores this finding.
    #[serde(skip)]
    pub(crate) fingerprint: String,
}

impl Finding {
    /// The name under which the host reports.
    pub const HOST: &str = "hookgate";
    /// The rule of a guard that trapped, timed out or overflowed.
    pub const PLUGIN_ERROR: &str = "plugin-error";
    /// The rule of an event whose taint could be written nowhere.
    pub(crate) const TAINT_UNSAVED: &str = "taint-unsaved";
    /// The rule of a repository's rules that could not be used.
    pub(crate) const RULES_SKIPPED: &str = "repository-rules-skipped";
    /// The rule of a changed call that ran as the model had made it.
    pub(crate) const CHANGE_IGNORED: &str = "change-ignored";

    pub(crate) fn new(plugin: &str, rule: &str, message: impl Into<String>) -> Self {
        Finding {
            plugin: plugin.into(),
            rule: rule.into(),
            message: message.into(),
            ..Self::default()
        }
    }
}

/// The answer to one event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The event's `id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    /// What the agent must do. It is required in JSON, so that a proxy's error page never reads as
    /// `allow`.
    pub verdict: Verdict,
    /// With any verdict but `allow`: the guard, the rule, and what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The new text, only when it changed. For a command, the reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The arguments with which the call must run, only when they changed and it is not denied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Value>,
    /// What the model should read with the call or its result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model_notes: Vec<String>,
    /// Prompt sections, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<Section>,
    /// What the guards noticed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// What the guards published during this event, by `plugin.key`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<String, Value>,
    /// The footer that `text` ends with, for agents that show it beside the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub footer: Option<String>,
    /// Asks the agent to start a turn with this prompt and the trigger `resume`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resume: Option<String>,
    /// The event was refused, or the host failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Outcome {
    /// The answer to an event that could not be judged. A tool call is denied, as is a line so
    /// broken that it may have been one (`hook` is `None`).
    pub fn refusal(hook: Option<Hook>, error: impl Into<String>) -> Self {
        let error = error.into();
        let mut outcome = Outcome::default();
        if matches!(hook, None | Some(Hook::BeforeToolCall)) {
            outcome.verdict = Verdict::Deny;
            outcome.reason = Some(format!("hookgate could not check this: {error}"));
        }
        outcome.error = Some(error);
        outcome.printable()
    }

    /// With hidden characters spelled out in what hookgate and its guards have to say, since they
    /// quote the model and third parties. An excerpt stays as it is, to be found in the text.
    pub(crate) fn printable(mut self) -> Self {
        let findings = self.findings.iter_mut().flat_map(|finding| {
            [&mut finding.rule, &mut finding.message].into_iter().chain(&mut finding.fix)
        });
        let texts = self.reason.iter_mut().chain(&mut self.error).chain(&mut self.model_notes);
        for said in findings.chain(texts) {
            *said = text::printable(said).into_owned();
        }
        self
    }

    /// A denial under one of the host's own rules.
    pub(crate) fn denied_by_host(rule: &str, message: &str, fix: &str) -> Self {
        let reason = format!("{} ({rule}): {message} {fix}", Finding::HOST);
        Outcome {
            verdict: Verdict::Deny,
            reason: Some(reason.trim_end().into()),
            findings: vec![Finding::new(Finding::HOST, rule, message)],
            ..Outcome::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_json_with_a_verdict_is_an_outcome() {
        assert!(serde_json::from_str::<Outcome>(r#"{"message":"Bad gateway"}"#).is_err());
        assert_eq!(
            serde_json::from_str::<Outcome>(r#"{"verdict":"allow"}"#).unwrap(),
            Outcome::default()
        );
    }
}
