//! What waits for the owner, across all sessions.

use anyhow::Result;
use serde_json::Value;

use super::Store;
use super::approvals::{ApprovalCode, LIFETIME_MS};
use super::records::{SessionRecord, Values};
use super::sql::params;

/// One guard's state in one conversation.
pub struct GuardState {
    pub agent: String,
    pub session: String,
    values: Values,
}

impl GuardState {
    /// A value, whether or not it is published.
    pub fn value(&self, key: &str) -> Option<Value> {
        serde_json::from_str(&self.values.get(key)?.json).ok()
    }

    pub fn fact(&self, key: &str) -> Option<Value> {
        serde_json::from_str(&self.values.get(key).filter(|value| value.is_fact)?.json).ok()
    }
}

impl Store {
    /// Oldest first.
    pub fn pending_codes(&self) -> Result<Vec<ApprovalCode>> {
        let columns = ApprovalCode::COLUMNS;
        let sql = format!(
            "SELECT {columns} FROM approvals WHERE state = 'pending' AND time > ?1 ORDER BY time"
        );
        let oldest = jiff::Timestamp::now().as_millisecond() - LIFETIME_MS;
        Ok(self.lease()?.query(&sql, params![oldest])?.iter().map(ApprovalCode::from_row).collect())
    }

    /// Adds the owner's words to what the next prompt says of the approved call `code`. False if
    /// that prompt has already come.
    pub fn add_feedback(
        &self,
        agent: &str,
        session: &str,
        code: &str,
        words: &str,
    ) -> Result<bool> {
        let mut session = self.session(agent, session, None)?;
        let Some(feedback) = session.record.approved.get_mut(code) else { return Ok(false) };
        *feedback = words.into();
        session.commit_unlogged().map(|()| true)
    }

    /// The conversations in which the fact `key` of the guard `state_key` (`NAME@STATE_VERSION`) is
    /// `word`. Each is listed once, under its top session if that still exists.
    pub fn sessions_where(
        &self,
        state_key: &str,
        key: &str,
        word: &str,
    ) -> Result<Vec<GuardState>> {
        let mut rows = self.lease()?.query(
            "SELECT root, agent, session, data FROM roots JOIN sessions USING (root)
             WHERE data LIKE ?1 ORDER BY root, parent IS NOT NULL, member",
            params![&format!("%{state_key}%{word}%")],
        )?;
        rows.dedup_by(|a, b| a.text(0) == b.text(0));
        let mut found = Vec::new();
        for row in rows {
            let values = row.json::<SessionRecord>(3)?.values.remove(state_key).unwrap_or_default();
            let state =
                GuardState { agent: row.text(1).into(), session: row.text(2).into(), values };
            if state.fact(key).is_some_and(|fact| fact == word) {
                found.push(state);
            }
        }
        Ok(found)
    }
}
