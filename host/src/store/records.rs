//! The documents that the store keeps for a session and a run. Fields are only ever added.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::event::Origin;
use crate::outcome::Finding;

const MAX_NOTICES: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredValue {
    pub json: String,
    /// Whether other guards may read it.
    pub is_fact: bool,
}

/// One guard's values in one scope.
pub type Values = BTreeMap<String, StoredValue>;

/// By `NAME@STATE_VERSION`, so that rolling a guard back finds its earlier state.
pub type GuardValues = BTreeMap<String, Values>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionRecord {
    /// Numbers the session's runs, prompts and calls.
    pub clock: i64,
    /// The revision of the call that changed last. It lets most queries for calls be skipped.
    pub last_call: Option<i64>,
    pub values: GuardValues,
    /// Footer lines for the owner, waiting for a reply that can carry them.
    pub notices: Vec<String>,
    /// Whether this session has left a flag in the store, for a notice about an unattended run.
    #[serde(rename = "has_unattended_mark")]
    pub has_unattended_flag: bool,
    /// The digest of the last refused reload that this session was told of.
    #[serde(rename = "told")]
    pub reported_refusal: String,
    /// The same for guards that were rolled back.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reported_rollback: String,
    /// What the owner said when rejecting a call, for the next prompt.
    pub feedback: Vec<String>,
    /// The codes that the owner has approved, with what they said, for the next prompt.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub approved: BTreeMap<String, String>,
    /// Guards' notes for the model that the agent could not pass on, for the next prompt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub model_notes: Vec<String>,
    /// By how much the time of the event that got the latest approval code was wrong.
    pub clock_error: i64,
    /// The digests of the last few commands' replies.
    pub command_replies: Vec<String>,
    /// How many runs guards have started since a real prompt, and the prompt of the last one.
    pub resumes: u32,
    pub resume_prompt: String,
    /// When it was last copied to the backup. Each copy has a later time than the one before.
    pub copied: i64,
    /// Whether it came from the backup, and no event has said so yet.
    pub was_restored: bool,
    /// Digests of the repositories' rules that were checked and the faults that were reported, each
    /// with whether it was good. Newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repository_rules: Vec<(String, bool)>,
}

impl SessionRecord {
    /// Queues a line for the next reply to the owner that can carry a footer.
    pub fn notify(&mut self, notice: &str) {
        if self.notices.len() < MAX_NOTICES && !self.notices.iter().any(|queued| queued == notice) {
            self.notices.push(notice.into());
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub number: i64,
    /// The agent's id for it, or `#NUMBER`.
    pub id: String,
    pub origin: Origin,
    /// When it last had an event, to the minute.
    pub time: i64,
    pub has_prompt: bool,
    pub ended: Option<i64>,
    pub delivered: bool,
    pub resumed: bool,
    pub attempts: u32,
    /// The largest retry budget that a guard has asked for.
    pub budget: u32,
    /// The digest of the latest answer, whether it was sent back, and the objections to it.
    pub answer: String,
    pub sent_back: bool,
    pub objections: Vec<Finding>,
    /// The footer last appended.
    pub footer: String,
    pub values: GuardValues,
}

impl Run {
    /// Whether its answer was sent back, and it has neither delivered nor ended since.
    pub fn awaits_answer(&self) -> bool {
        self.sent_back && !self.delivered && self.ended.is_none()
    }
}
