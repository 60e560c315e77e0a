//! The entries of a session's ledger. These mirror the contract's `ledger` interface.

use serde::{Deserialize, Serialize};

use crate::event::{Approval, Role, Status};
use crate::outcome::Verdict;
use hookgate_tools::CallFacts;

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub this_run: bool,
    pub changed_after: i64,
    pub oldest: bool,
    pub limit: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prompt {
    pub revision: i64,
    pub text: String,
    pub role: Role,
    pub sender: Option<String>,
    pub time: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    pub position: i64,
    pub revision: i64,
    /// The number of its run, or 0 if that is unknown.
    pub run: i64,
    pub id: String,
    /// Equal for two calls of the same tool with the same arguments and workspace.
    pub fingerprint: String,
    /// If a guard changed the call, the fingerprint that it had before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_from: Option<String>,
    pub facts: CallFacts,
    pub summary: String,
    /// Missing if only its after-event has arrived.
    pub verdict: Option<Verdict>,
    /// Missing until its after-event arrives.
    pub status: Option<Status>,
    pub approval: Option<Approval>,
    pub time: i64,
}

#[derive(Clone, Debug)]
pub struct Sighting {
    pub origin: String,
    pub tool: Option<String>,
    pub position: i64,
}
