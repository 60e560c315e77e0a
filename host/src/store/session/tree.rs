//! Session trees: a conversation, its subagents and its forks share one root. The root is not
//! itself a session, so a conversation can be reset while a fork or a subagent keeps the shared
//! state.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::{Changes, Identity, Session};
use crate::ledger::{Call, Prompt};
use crate::store::backup::Backup;
use crate::store::pool::Lease;
use crate::store::records::SessionRecord;
use crate::store::sql::{Connection, params};

/// All that a root holds of its sessions' past.
pub struct History {
    /// By rising revision.
    pub calls: Vec<Call>,
    pub prompts: Vec<Prompt>,
    pub record: SessionRecord,
}

pub fn member(agent: &str, session: &str) -> String {
    format!("{agent}\u{1f}{session}")
}

/// The session's root and parent, and whether it is new. A new session gets its parent's root, or one
/// of its own.
fn get_or_create(
    lease: &mut Lease,
    agent: &str,
    session: &str,
    parent: Option<&str>,
) -> Result<(String, Option<String>, bool)> {
    let member = member(agent, session);
    let mut is_new = false;
    loop {
        let known =
            lease.query("SELECT root, parent FROM sessions WHERE member = ?1", params![&member])?;
        if let Some(row) = known.first() {
            return Ok((row.text(0).into(), row.optional_text(1).map(str::to_owned), is_new));
        }
        let root = match parent {
            Some(parent) => get_or_create(lease, agent, parent, None)?.0,
            None => format!("{:016x}", getrandom::u64()?),
        };
        let sql = "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING";
        lease.execute(sql, params![&member, agent, session, parent, &root])?;
        is_new = true;
    }
}

impl Session {
    /// Locks the session's root and reads its record.
    pub(in crate::store) fn open(
        mut lease: Lease,
        backup: Option<Arc<Backup>>,
        agent: &str,
        id: &str,
        parent: Option<&str>,
    ) -> Result<Session> {
        let member = member(agent, id);
        for _ in 0..8 {
            let (root, parent, joined) = get_or_create(&mut lease, agent, id, parent)?;
            lease.with(|connection| connection.lock(&root))?;
            let sql = "SELECT horizon, data FROM sessions LEFT JOIN roots USING (root)
                       WHERE member = ?1 AND root = ?2";
            // No row: the session ended or moved while this event waited for the lock.
            let Some(row) = lease.query(sql, params![&member, &root])?.pop() else {
                lease.with(|connection| connection.unlock())?;
                continue;
            };
            let record: SessionRecord = match row.optional_text(1) {
                Some(_) => row.json(1)?,
                None => SessionRecord::default(),
            };
            return Ok(Session {
                lease: Some(lease),
                backup,
                identity: Some(Identity { root, member, parent }),
                changes: Changes { joined, ..Changes::default() },
                horizon: row.int(0),
                stored_record: record.clone(),
                record,
                ..Session::default()
            });
        }
        bail!("the session kept changing while it was being opened")
    }

    pub fn shares_root_with(&mut self, agent: &str, id: &str) -> bool {
        let root = self.root().unwrap_or_default().to_owned();
        let sql = "SELECT root FROM sessions WHERE member = ?1 AND root = ?2";
        !self.read(sql, params![&member(agent, id), &root], |_| Ok(())).is_empty()
    }

    /// Reads all that the session's root holds, and opens the session `id`, which is to adopt it.
    /// Both roots stay locked, so that no event adds to a history that has been read.
    pub fn into_parent(self, agent: &str, id: &str) -> Result<(Identity, History, Session)> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let (Some(mut lease), Some(identity)) = (self.lease, self.identity) else {
            bail!("only a stored session has a history")
        };
        let mut rows = |sql| lease.query(sql, params![&identity.root]);
        let calls = rows("SELECT data FROM calls WHERE root = ?1 ORDER BY revision")?;
        let prompts = rows("SELECT data FROM prompts WHERE root = ?1 ORDER BY revision")?;
        let history = History {
            calls: calls.iter().map(|row| row.json(0)).collect::<Result<_>>()?,
            prompts: prompts.iter().map(|row| row.json(0)).collect::<Result<_>>()?,
            record: self.record,
        };
        let parent = Session::open(lease, self.backup, agent, id, None)?;
        Ok((identity, history, parent.acting_for(self.actor, self.user)))
    }

    /// Moves `child`, and every session of its root, under this session, whose id is `id`. Entries
    /// that have been recorded here are committed as the child's.
    pub fn adopt(mut self, child: &Identity, id: &str) -> Result<()> {
        let (Some(mut lease), Some(root)) = (self.lease.take(), self.root().map(str::to_owned))
        else {
            bail!("only a stored session can adopt another")
        };
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        self.changes.joined = true;
        let is_due = self.date_copy();
        let member = child.member.clone();
        self.identity = Some(Identity { root: root.clone(), member, parent: Some(id.into()) });
        let snapshot = lease.transaction(|connection| {
            self.write(connection)?;
            let sql = "UPDATE sessions SET parent = ?2 WHERE member = ?1";
            connection.execute(sql, params![&child.member, id])?;
            let sql = "UPDATE sessions SET root = ?2 WHERE root = ?1";
            connection.execute(sql, params![&child.root, &root])?;
            drop_if_unused(connection, &child.root)?;
            self.snapshot(connection, is_due, Some(&child.root))
        })?;
        self.back_up(snapshot);
        Ok(())
    }
}

pub fn leave(connection: &mut dyn Connection, identity: &Identity) -> Result<()> {
    connection.execute("DELETE FROM sessions WHERE member = ?1", params![&identity.member])?;
    drop_if_unused(connection, &identity.root)
}

fn drop_if_unused(connection: &mut dyn Connection, root: &str) -> Result<()> {
    if connection
        .query("SELECT root FROM sessions WHERE root = ?1 LIMIT 1", params![root])?
        .is_empty()
    {
        for table in ["roots", "runs", "prompts", "calls", "sightings", "approvals"] {
            connection.execute(&format!("DELETE FROM {table} WHERE root = ?1"), params![root])?;
        }
    }
    Ok(())
}
