//! Single-use codes for calls that the agent could not ask about.

use anyhow::Result;

use super::sql::{Connection, Row, params};

/// How long a code, and then the approval that it gave, stays good.
pub const LIFETIME_MS: i64 = 60 * 60 * 1000;

#[derive(Clone, Debug)]
pub struct ApprovalCode {
    pub code: String,
    pub agent: String,
    pub session: String,
    pub tool: String,
    pub summary: String,
    pub reason: String,
    pub fingerprint: String,
    pub is_granted: bool,
    pub time: i64,
}

impl ApprovalCode {
    pub(super) const COLUMNS: &str =
        "code, agent, session, tool, summary, reason, fingerprint, state, time";

    pub(super) fn from_row(row: &Row) -> ApprovalCode {
        let text = |column| row.text(column).to_owned();
        ApprovalCode {
            code: text(0),
            agent: text(1),
            session: text(2),
            tool: text(3),
            summary: text(4),
            reason: text(5),
            fingerprint: text(6),
            is_granted: row.text(7) == "granted",
            time: row.int(8),
        }
    }
}

pub(super) enum ApprovalChange {
    Save(ApprovalCode),
    Remove(String),
}

impl ApprovalChange {
    pub(super) fn write(&self, connection: &mut dyn Connection, root: &str) -> Result<()> {
        match self {
            ApprovalChange::Save(saved) => {
                let ApprovalCode {
                    code, agent, session, tool, summary, reason, fingerprint, ..
                } = saved;
                let state = if saved.is_granted { "granted" } else { "pending" };
                connection.send(
                    "INSERT INTO approvals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
                     ON CONFLICT (code) DO UPDATE SET state = ?9, time = ?10
                     WHERE approvals.root = ?2",
                    params![
                        code,
                        root,
                        agent,
                        session,
                        tool,
                        summary,
                        reason,
                        fingerprint,
                        state,
                        saved.time
                    ],
                )?
            }
            ApprovalChange::Remove(code) => {
                connection.send("DELETE FROM approvals WHERE code = ?1", params![code])?
            }
        };
        Ok(())
    }
}
