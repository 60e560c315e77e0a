//! Session trees: a conversation, its subagents and its forks share one root. The root is not
//! itself a session, so a conversation can be reset while a fork or a subagent keeps the shared
//! state.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::recent::{Recent, Seen};
use super::{Changes, Identity, Session};
use crate::ledger::{Call, Prompt};
use crate::store::backup::{Backup, STAMP_COLUMNS};
use crate::store::pool::Lease;
use crate::store::records::SessionRecord;
use crate::store::sql::{Connection, Row, params, parse};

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

fn root_of(lease: &mut Lease, member: &str) -> Result<Option<String>> {
    let mut rows = lease.query("SELECT root FROM sessions WHERE member = ?1", params![member])?;
    Ok(rows.pop().and_then(|row| row.into_text(0)))
}

/// The session's root, and whether the session is new. A new one gets its parent's root, or one of
/// its own.
fn get_or_create(
    lease: &mut Lease,
    agent: &str,
    session: &str,
    parent: Option<&str>,
) -> Result<(String, bool)> {
    let member = member(agent, session);
    let mut is_new = false;
    loop {
        if let Some(root) = root_of(lease, &member)? {
            return Ok((root, is_new));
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

/// A session whose root is locked.
struct Locked {
    identity: Identity,
    horizon: i64,
    data: Option<String>,
}

/// Locks `root` and reads it. Leaves it unlocked if the session has ended or moved meanwhile, or if
/// `is_sound` refuses the row, which starts with the store's stamp.
fn lock_root(
    lease: &mut Lease,
    member: &str,
    root: String,
    is_sound: impl Fn(&Row) -> bool,
) -> Result<Option<Locked>> {
    let sql = format!(
        "SELECT {STAMP_COLUMNS}, parent, horizon, data FROM sessions LEFT JOIN roots USING (root)
         WHERE member = ?1 AND root = ?2"
    );
    let mut rows =
        lease.with(|connection| connection.lock_and_query(&root, &sql, params![member, &root]))?;
    let Some(row) = rows.pop().filter(is_sound) else {
        lease.with(|connection| connection.unlock())?;
        return Ok(None);
    };
    let parent = row.optional_text(2).map(str::to_owned);
    let identity = Identity { root, member: member.into(), parent };
    Ok(Some(Locked { identity, horizon: row.int(3), data: row.into_text(4) }))
}

/// The usual case in one step: the session is known, and the store has lost nothing.
fn lock_known(
    lease: &mut Lease,
    backup: Option<&Backup>,
    member: &str,
    seen: Option<&Seen>,
) -> Result<Option<Locked>> {
    let root = match seen {
        Some(seen) => Some(seen.root.clone()),
        None => root_of(lease, member)?,
    };
    let Some(root) = root else { return Ok(None) };
    let expected = backup.map(Backup::expected);
    lock_root(lease, member, root, |row| expected.iter().all(|stamps| stamps.is_met_by(row)))
}

/// Restores what the store has lost, and adds the session if it is new, which is returned too.
fn lock_any(
    lease: &mut Lease,
    backup: Option<&Backup>,
    agent: &str,
    id: &str,
    parent: Option<&str>,
) -> Result<(Locked, bool)> {
    backup.iter().try_for_each(|backup| backup.verify(lease))?;
    for _ in 0..8 {
        let (root, is_new) = get_or_create(lease, agent, id, parent)?;
        if let Some(locked) = lock_root(lease, &member(agent, id), root, |_| true)? {
            return Ok((locked, is_new));
        }
    }
    bail!("the session kept changing while it was being opened")
}

impl Session {
    /// Locks the session's root and reads its record.
    pub(in crate::store) fn open(
        mut lease: Lease,
        backup: Option<Arc<Backup>>,
        recent: Option<Arc<Recent>>,
        agent: &str,
        id: &str,
        parent: Option<&str>,
    ) -> Result<Session> {
        let member = member(agent, id);
        let seen = recent.as_ref().and_then(|recent| recent.take(&member));
        let (locked, joined) =
            match lock_known(&mut lease, backup.as_deref(), &member, seen.as_ref())? {
                Some(locked) => (locked, false),
                None => lock_any(&mut lease, backup.as_deref(), agent, id, parent)?,
            };
        let record = match (&locked.data, seen) {
            (Some(data), Some(seen)) if *data == seen.data => seen.record,
            (Some(data), _) => parse(data)?,
            (None, _) => SessionRecord::default(),
        };
        Ok(Session {
            lease: Some(lease),
            backup,
            recent,
            identity: Some(locked.identity),
            changes: Changes { joined, ..Changes::default() },
            horizon: locked.horizon,
            stored_data: locked.data,
            stored_record: record.clone(),
            record,
            ..Session::default()
        })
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
        let parent = Session::open(lease, self.backup, self.recent, agent, id, None)?;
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
        let is_due = self.prepare();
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
