//! One event's view of its session. The root is locked, reads go to the database, and writes wait
//! here until [`Session::commit`], so that guards run outside any transaction.

mod ledger;
mod recent;
mod tree;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

pub(super) use self::recent::Recent;
use self::recent::Seen;
pub use self::tree::History;
use super::approvals::{ApprovalChange, ApprovalCode, LIFETIME_MS};
use super::backup::{Backup, Snapshot};
use super::log::LogEntry;
use super::pool::Lease;
use super::records::{GuardValues, Run, SessionRecord, StoredValue, Values};
use super::sql::{Connection, Param, Row, params};
use super::{expiry, users};
use crate::actor::Actor;
use crate::ledger::{Call, Prompt, Sighting};

/// How many queries' rows an event keeps.
const MAX_KEPT_QUERIES: usize = 16;

/// Identifies a stored session. A session without one has throwaway state.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub root: String,
    /// The agent and the session id, joined.
    pub member: String,
    /// The session id of its parent.
    pub parent: Option<String>,
}

#[derive(Default)]
struct Changes {
    /// The record's JSON, if it has changed.
    pub data: Option<String>,
    pub prompt: Option<Prompt>,
    pub copied_prompts: Vec<Prompt>,
    /// Each with the revision of the row that it replaces.
    pub calls: Vec<(Call, Option<i64>)>,
    pub sightings: Vec<(String, String, Sighting)>,
    pub approvals: Vec<ApprovalChange>,
    pub store_values: Vec<(String, String, Option<StoredValue>)>,
    pub other_runs: Vec<Run>,
    /// Whether a session has joined the root.
    pub joined: bool,
    pub ended: bool,
}

/// The guards' state at one moment of an event.
pub struct Checkpoint {
    run_values: GuardValues,
    session_values: GuardValues,
    store_values: BTreeMap<String, Values>,
    store_changes: usize,
    notices: usize,
}

#[derive(Default)]
pub struct Session {
    lease: Option<Lease>,
    backup: Option<Arc<Backup>>,
    recent: Option<Arc<Recent>>,
    actor: Arc<Actor>,
    /// Whose ignores and values in the scope `store` apply, in a store that may be shared.
    user: Option<String>,
    identity: Option<Identity>,
    horizon: i64,
    changes: Changes,
    pub record: SessionRecord,
    pub run: Option<Run>,
    /// The values in the scope `run` of an event whose run is unknown. They last only for the
    /// event.
    transient_run_values: GuardValues,
    stored_data: Option<String>,
    stored_record: SessionRecord,
    stored_run: Option<Run>,
    store_values: BTreeMap<String, Values>,
    ignores: Option<HashSet<String>>,
    /// The latest queries, with their rows. Guards often ask the same, and the lock keeps the answer
    /// as it is.
    answered: VecDeque<(String, Vec<Row>)>,
    /// The first read that failed. Guards then saw only part of the state, so their verdicts do not
    /// count.
    failure: Option<anyhow::Error>,
}

impl Session {
    pub(super) fn anonymous(lease: Lease, backup: Option<Arc<Backup>>) -> Session {
        Session { lease: Some(lease), backup, ..Session::default() }
    }

    pub(super) fn acting_for(self, actor: Arc<Actor>, user: Option<String>) -> Session {
        Session { actor, user, ..self }
    }

    /// Whether anything written will be there for the next event.
    pub fn is_durable(&self) -> bool {
        self.identity.is_some()
    }

    pub fn root(&self) -> Option<&str> {
        self.identity.as_ref().map(|identity| identity.root.as_str())
    }

    pub fn parent(&self) -> Option<&str> {
        self.identity.as_ref()?.parent.as_deref()
    }

    /// Whether a guard has changed a session-wide fact, such as taint.
    pub fn has_new_facts(&self) -> bool {
        self.record.values.iter().any(|(state_key, values)| {
            let stored = |key| self.stored_record.values.get(state_key)?.get(key);
            values.iter().any(|(key, value)| value.is_fact && stored(key) != Some(value))
        })
    }

    /// Runs `work`, and then forgets what guards wrote during it.
    pub fn rehearse<T>(&mut self, work: impl FnOnce(&mut Session) -> T) -> T {
        let checkpoint = self.checkpoint();
        let result = work(self);
        self.roll_back(checkpoint);
        result
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint {
            run_values: self.run_values().clone(),
            session_values: self.record.values.clone(),
            store_values: self.store_values.clone(),
            store_changes: self.changes.store_values.len(),
            notices: self.record.notices.len(),
        }
    }

    /// Forgets what guards have written since the checkpoint, and the notices of their failures.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        *self.run_values() = checkpoint.run_values;
        self.record.values = checkpoint.session_values;
        self.store_values = checkpoint.store_values;
        self.changes.store_values.truncate(checkpoint.store_changes);
        self.record.notices.truncate(checkpoint.notices);
    }

    pub fn take_failure(&mut self) -> Option<anyhow::Error> {
        self.failure.take()
    }

    /// The next number on the session's clock.
    pub fn tick(&mut self) -> i64 {
        self.record.clock += 1;
        self.record.clock
    }

    /// Reads rows, or notes the failure and returns none.
    fn read<T>(
        &mut self,
        sql: &str,
        params: &[Param],
        item: impl FnMut(&Row) -> Result<T>,
    ) -> Vec<T> {
        let Some(lease) = &mut self.lease else { return Vec::new() };
        let (query, answered) = (format!("{params:?}{sql}"), &mut self.answered);
        let read = || -> Result<Vec<T>> {
            if let Some((_, rows)) = answered.iter().find(|(earlier, _)| *earlier == query) {
                return rows.iter().map(item).collect();
            }
            let rows = lease.query(sql, params)?;
            let items = rows.iter().map(item).collect();
            answered.truncate(MAX_KEPT_QUERIES - 1);
            answered.push_front((query, rows));
            items
        };
        let items = read();
        self.or_note_failure(items)
    }

    fn or_note_failure<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.failure.get_or_insert(error);
            T::default()
        })
    }

    /// As [`Session::read`], with the root as `?1` and the member as `?2`.
    fn read_for_member<T>(
        &mut self,
        sql: &str,
        rest: &[Param],
        item: impl FnMut(&Row) -> Result<T>,
    ) -> Vec<T> {
        let Some(Identity { root, member, .. }) = self.identity.clone() else { return Vec::new() };
        self.read(sql, &[params![&root, &member], rest].concat(), item)
    }

    pub fn find_run(&mut self, id: &str) -> Option<Run> {
        let sql = "SELECT data FROM runs WHERE root = ?1 AND member = ?2 AND id = ?3";
        self.read_for_member(sql, params![id], |row| row.json(0)).pop()
    }

    /// This member's latest run, then those just before it that have not delivered or that gave
    /// one of these answers.
    pub fn recent_runs(&mut self, answers: [Option<&str>; 2]) -> Vec<Run> {
        let sql = "SELECT data,
                   CASE WHEN delivered = 0 OR answer = ?3 OR answer = ?4 THEN CAST(1 AS BIGINT) END
                   FROM runs WHERE root = ?1 AND member = ?2 ORDER BY number DESC LIMIT 8";
        let mut is_latest = true;
        let runs = self.read_for_member(sql, params![answers[0], answers[1]], |row| {
            let is_wanted = is_latest || row.int(1) == 1;
            is_latest = false;
            is_wanted.then(|| row.json(0)).transpose()
        });
        runs.into_iter().flatten().collect()
    }

    pub fn latest_run(&mut self) -> Option<Run> {
        self.recent_runs([None; 2]).into_iter().next()
    }

    /// The latest run of this session's parent.
    pub fn parent_run(&mut self, agent: &str) -> Option<Run> {
        let root = self.root()?.to_owned();
        let parent = tree::member(agent, self.parent()?);
        let sql =
            "SELECT data FROM runs WHERE root = ?1 AND member = ?2 ORDER BY number DESC LIMIT 1";
        self.read(sql, params![&root, &parent], |row| row.json(0)).pop()
    }

    /// Makes a stored run the event's run.
    pub fn enter_run(&mut self, run: Run) {
        self.stored_run = Some(run.clone());
        self.run = Some(run);
    }

    pub fn start_run(&mut self, id: Option<&str>) -> &mut Run {
        let number = self.tick();
        let id = id.map_or_else(|| format!("#{number}"), str::to_owned);
        self.run.insert(Run { number, id, ..Run::default() })
    }

    /// Every guard's values in the scope `run`.
    pub fn run_values(&mut self) -> &mut GuardValues {
        self.run.as_mut().map_or(&mut self.transient_run_values, |run| &mut run.values)
    }

    /// Saves a change to a run other than the event's.
    pub fn update_run(&mut self, run: Run) {
        self.changes.other_runs.push(run);
    }

    /// Removes this member from its root at the commit. The root is deleted with its last member.
    pub fn end(&mut self) {
        self.changes.ended = true;
    }

    /// A guard's values in the scope `store`.
    pub fn store_values(&mut self, state_key: &str) -> &Values {
        if !self.store_values.contains_key(state_key) {
            let own = users::key(state_key, self.user.as_deref());
            let namesakes = self.namesakes(state_key);
            let read = |connection: &mut dyn Connection| {
                users::read_values(connection, [state_key, &own], namesakes)
            };
            let rows = self.lease.as_mut().map(|lease| lease.with(read));
            let values = self.or_note_failure(rows.unwrap_or(Ok(Values::new())));
            self.store_values.insert(state_key.into(), values);
        }
        &self.store_values[state_key]
    }

    fn namesakes(&self, state_key: &str) -> Option<[String; 2]> {
        users::namesakes(state_key, &self.actor, self.user.as_deref())
    }

    /// Only the keys that differ are written, since other sessions may be changing the rest.
    pub fn set_store_values(&mut self, state_key: &str, values: Values) {
        let old = self.store_values(state_key).clone();
        for key in old.keys().chain(values.keys()).filter(|key| old.get(*key) != values.get(*key)) {
            self.changes.store_values.push((
                state_key.into(),
                key.clone(),
                values.get(key).cloned(),
            ));
        }
        self.store_values.insert(state_key.into(), values);
    }

    /// Whether the owner has dismissed the finding with this fingerprint.
    pub fn is_ignored(&mut self, fingerprint: &str) -> bool {
        if self.ignores.is_none() {
            let all =
                self.read("SELECT fingerprint FROM ignores", &[], |row| Ok(row.text(0).to_owned()));
            self.ignores = Some(all.into_iter().collect());
        }
        let own = users::key(fingerprint, self.user.as_deref());
        self.ignores.as_ref().is_some_and(|all| all.contains(fingerprint) || all.contains(&own))
    }

    /// The session's codes that are still good at `now`, oldest first.
    pub fn approval_codes(&mut self, now: i64) -> Vec<ApprovalCode> {
        let root = self.root().unwrap_or_default().to_owned();
        let columns = ApprovalCode::COLUMNS;
        let sql =
            format!("SELECT {columns} FROM approvals WHERE root = ?1 AND time > ?2 ORDER BY time");
        self.read(&sql, params![&root, now - LIFETIME_MS], |row| Ok(ApprovalCode::from_row(row)))
    }

    pub fn save_approval_code(&mut self, code: ApprovalCode) {
        self.changes.approvals.push(ApprovalChange::Save(code));
    }

    pub fn remove_approval_code(&mut self, code: String) {
        self.changes.approvals.push(ApprovalChange::Remove(code));
    }

    /// Writes everything in one transaction, and frees the lock. Fails only if state was lost, and
    /// not if just the log entry could not be written.
    pub fn commit(mut self, entry: &LogEntry) -> Result<()> {
        let Some(mut lease) = self.lease.take() else { return Ok(()) };
        let is_due = self.prepare();
        let with_log = lease.try_transaction(|connection| {
            self.write(connection)?;
            Ok((entry.write(connection, &self.actor)?, self.snapshot(connection, is_due, None)?))
        });
        match with_log {
            Ok(Ok((id, snapshot))) => {
                self.back_up(snapshot);
                let (starts_run, has_ended) = (self.changes.prompt.is_some(), self.changes.ended);
                self.remember();
                // The session's next event need not wait for the upkeep.
                let upkeep = lease.unlock_all().and_then(|()| {
                    let id = id.rows()?.first().map_or(0, |row| row.int(0));
                    expiry::after_event(&mut lease, id, entry, starts_run)
                });
                if let Err(error) = upkeep {
                    tracing::warn!("old entries were not removed: {error:#}");
                }
                if has_ended {
                    lease.reclaim();
                }
                Ok(())
            }
            Ok(Err(error)) | Err(error) => {
                tracing::warn!("the decision was not logged: {error:#}");
                if !self.has_changes() {
                    return Ok(());
                }
                self.save(&mut lease, is_due).map_err(|_| error)
            }
        }
    }

    /// As [`Session::commit`], for a change that no event made.
    pub fn commit_unlogged(mut self) -> Result<()> {
        let Some(mut lease) = self.lease.take() else { return Ok(()) };
        let is_due = self.prepare();
        self.save(&mut lease, is_due)
    }

    fn save(&self, lease: &mut Lease, is_due: bool) -> Result<()> {
        let snapshot = lease.transaction(|connection| {
            self.write(connection)?;
            self.snapshot(connection, is_due, None)
        })?;
        self.back_up(snapshot);
        Ok(())
    }

    /// Leaves the record for this process's next event.
    fn remember(self) {
        let data = self.changes.data.or(self.stored_data).filter(|_| !self.changes.ended);
        if let (Some(recent), Some(identity), Some(data)) = (self.recent, self.identity, data) {
            let Identity { member, root, .. } = identity;
            recent.keep(Seen { member, root, data, record: self.record });
        }
    }

    /// Does what needs no transaction, since that holds up other sessions. Returns whether this
    /// commit goes to the backup too.
    fn prepare(&mut self) -> bool {
        let is_due = self.date_copy();
        let json = || serde_json::to_string(&self.record).expect("its keys are strings");
        self.changes.data = (self.record != self.stored_record).then(json);
        is_due
    }

    /// Returns whether this commit goes to the backup too, and if so dates it. One does if it may
    /// change what guards allow, and at least once in each run.
    fn date_copy(&mut self) -> bool {
        let Changes { prompt, calls, store_values, joined, ended, .. } = &self.changes;
        let matters = self.record.copied == 0
            || *joined
            || *ended
            || prompt.is_some()
            || calls.iter().any(|(call, _)| call.facts.external)
            || self.has_new_facts();
        let is_due =
            self.backup.is_some() && (self.is_durable() && matters || !store_values.is_empty());
        if is_due {
            self.record.copied = Timestamp::now().as_millisecond().max(self.record.copied + 1);
        }
        is_due
    }

    /// `dropped` is another root that this transaction has removed.
    fn snapshot(
        &self,
        connection: &mut dyn Connection,
        is_due: bool,
        dropped: Option<&str>,
    ) -> Result<Option<Snapshot>> {
        let roots = Vec::from_iter(self.root().into_iter().chain(dropped));
        let has_values = !self.changes.store_values.is_empty();
        is_due.then(|| Snapshot::take(connection, &roots, has_values)).transpose()
    }

    fn back_up(&self, snapshot: Option<Snapshot>) {
        if let Some((backup, snapshot)) = self.backup.as_ref().zip(snapshot) {
            backup.save(snapshot);
        }
    }

    fn has_changes(&self) -> bool {
        let Changes { approvals, store_values, ended, .. } = &self.changes;
        let is_changed = self.record != self.stored_record || self.run != self.stored_run;
        (self.is_durable() && (is_changed || *ended || !approvals.is_empty()))
            || !store_values.is_empty()
    }

    fn write(&self, connection: &mut dyn Connection) -> Result<()> {
        for (state_key, name, value) in &self.changes.store_values {
            let own = users::key(state_key, self.user.as_deref());
            let namesakes = self.namesakes(state_key);
            users::write_value(connection, [state_key, &own], namesakes, name, value.as_ref())?;
        }
        let Some(identity) = &self.identity else { return Ok(()) };
        if self.changes.ended {
            return tree::leave(connection, identity);
        }
        if let Some(data) = &self.changes.data {
            connection.send(
                "INSERT INTO roots VALUES (?1, 0, ?2) ON CONFLICT (root) DO UPDATE SET data = ?2",
                params![&identity.root, data],
            )?;
        }
        let changed = self.run.iter().filter(|_| self.run != self.stored_run);
        for run in changed.chain(&self.changes.other_runs) {
            let data = serde_json::to_string(run)?;
            connection.send(
                "INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
                 ON CONFLICT (root, number)
                 DO UPDATE SET time = ?5, delivered = ?6, answer = ?7, data = ?8",
                params![
                    &identity.root,
                    run.number,
                    &identity.member,
                    &run.id,
                    run.time,
                    i64::from(run.delivered),
                    &run.answer,
                    &data
                ],
            )?;
        }
        ledger::write(connection, identity, self.run_number(), &self.changes)?;
        for change in &self.changes.approvals {
            change.write(connection, &identity.root)?;
        }
        expiry::trim_session(
            connection,
            &identity.root,
            self.stored_record.clock,
            self.record.clock,
        )
    }

    /// The number of the event's run, or 0.
    pub fn run_number(&self) -> i64 {
        self.run.as_ref().map_or(0, |run| run.number)
    }
}
