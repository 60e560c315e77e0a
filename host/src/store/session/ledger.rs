//! Reading and writing a session's ledger. Queries see the event's own entries before they commit.

use anyhow::Result;

use super::{Changes, Identity, Session};
use crate::ledger::{Call, Prompt, Query, Sighting};
use crate::store::sql::{Connection, params};
use crate::store::{clock, sightings};

/// Longer values are not indexed, and so are never vouched for. PostgreSQL caps an index entry.
const MAX_VALUE_BYTES: usize = 2000;

/// Keeps the `limit` entries that the query wants, of those sorted by rising revision.
fn page<T>(mut entries: Vec<T>, query: &Query) -> Vec<T> {
    if !query.oldest {
        entries.drain(..entries.len().saturating_sub(query.limit));
    }
    entries.truncate(query.limit);
    entries
}

fn direction(query: &Query) -> &'static str {
    if query.oldest { "ASC" } else { "DESC" }
}

impl Session {
    /// The highest revision that has expired.
    pub fn horizon(&self) -> i64 {
        self.horizon
    }

    pub fn record_prompt(&mut self, mut prompt: Prompt) -> i64 {
        prompt.revision = self.tick();
        self.changes.prompt.insert(prompt).revision
    }

    /// Adds a prompt that belongs to none of this root's runs.
    pub fn copy_prompt(&mut self, prompt: Prompt) {
        let revision = self.tick();
        self.changes.copied_prompts.push(Prompt { revision, ..prompt });
    }

    /// Adds a call, or replaces the entry that it was read from. Returns its position.
    pub fn record_call(&mut self, mut call: Call) -> i64 {
        let replaced = Some(call.revision).filter(|revision| *revision > 0);
        call.revision = self.tick();
        if replaced.is_none() {
            call.position = call.revision;
        }
        self.record.last_call = Some(call.revision);
        let position = call.position;
        self.changes.calls.push((call, replaced));
        position
    }

    pub fn record_sighting(&mut self, kind: String, value: String, sighting: Sighting) {
        if kind.len() + value.len() <= MAX_VALUE_BYTES {
            self.changes.sightings.push((kind, value, sighting));
        }
    }

    /// This member's latest call with this id.
    pub fn find_call(&mut self, id: &str) -> Option<Call> {
        let sql = "SELECT data FROM calls WHERE root = ?1 AND member = ?2 AND id = ?3
                   ORDER BY revision DESC LIMIT 1";
        self.read_for_member(sql, params![id], |row| row.json(0)).pop()
    }

    pub fn prompts(&mut self, query: &Query) -> Vec<Prompt> {
        let run = self.run_number();
        let Some(root) = self.root().map(str::to_owned) else {
            return page(self.changes.prompt.iter().cloned().collect(), query);
        };
        if query.this_run && (run == 0 || self.changes.prompt.is_some()) {
            return page(self.changes.prompt.iter().cloned().collect(), query);
        }
        let mut prompts: Vec<Prompt> = if query.this_run {
            let sql = "SELECT data FROM prompts WHERE root = ?1 AND revision > ?2 AND run = ?2
                       ORDER BY revision LIMIT 1";
            self.read(sql, params![&root, run], |row| row.json(0))
        } else if query.changed_after >= self.stored_record.clock {
            Vec::new()
        } else {
            let order = direction(query);
            let sql = format!(
                "SELECT data FROM prompts WHERE root = ?1 AND revision > ?2
                 ORDER BY revision {order} LIMIT ?3"
            );
            self.read(&sql, params![&root, query.changed_after, query.limit as i64], |row| {
                row.json(0)
            })
        };
        prompts.extend(self.changes.prompt.iter().chain(&self.changes.copied_prompts).cloned());
        prompts.retain(|prompt| prompt.revision > query.changed_after);
        prompts.sort_by_key(|prompt| prompt.revision);
        page(prompts, query)
    }

    /// A run's calls include those made since it began by subagents, or in no known run. Otherwise
    /// a guard would conclude that no tool was used.
    pub fn calls(&mut self, query: &Query, tag: Option<&str>) -> Vec<Call> {
        let run = if query.this_run { self.run_number() } else { 0 };
        let mut calls: Vec<Call> = Vec::new();
        let floor = query.changed_after.max(run);
        if self.stored_record.last_call.is_some_and(|last| last > floor)
            && (run > 0 || !query.this_run)
        {
            let order = direction(query);
            let sql = format!(
                "SELECT data FROM calls WHERE root = ?1 AND revision > ?3
                 AND tags LIKE ?5 ESCAPE '!'
                 AND (run = ?4 OR ?4 = 0
                      OR position > ?4 AND (run = 0 OR delegated = 1 AND member <> ?2))
                 ORDER BY revision {order} LIMIT ?6"
            );
            let escape = |tag: &str| tag.replace('!', "!!").replace('%', "!%").replace('_', "!_");
            let tags = tag.map_or("%".into(), |tag| format!("% {} %", escape(tag)));
            let limit = (query.limit + self.changes.calls.len()) as i64;
            calls =
                self.read_for_member(&sql, params![floor, run, &tags, limit], |row| row.json(0));
        }
        for (call, _) in &self.changes.calls {
            calls.retain(|stored| stored.position != call.position);
            calls.push(call.clone());
        }
        calls.retain(|call| call.revision > floor && tag.is_none_or(|tag| call.facts.has_tag(tag)));
        calls.sort_by_key(|call| call.revision);
        page(calls, query)
    }

    pub fn sightings(&mut self, kind: &str, value: &str) -> Vec<Sighting> {
        let root = self.root().unwrap_or_default().to_owned();
        let sql = "SELECT origin, tool, position FROM sightings
                   WHERE root = ?1 AND kind = ?2 AND value = ?3 ORDER BY origin";
        let mut found = self.read(sql, params![&root, kind, value], |row| {
            let tool = row.optional_text(1).map(str::to_owned);
            Ok(Sighting { origin: row.text(0).into(), tool, position: row.int(2) })
        });
        for (_, _, sighting) in
            self.changes.sightings.iter().filter(|s| s.0 == kind && s.1 == value)
        {
            found.retain(|stored| stored.origin != sighting.origin);
            found.push(sighting.clone());
        }
        found
    }
}

pub(super) fn write(
    connection: &mut dyn Connection,
    identity: &Identity,
    run: i64,
    changes: &Changes,
) -> Result<()> {
    let Identity { root, member, parent } = identity;
    for prompt in changes.prompt.iter().chain(&changes.copied_prompts) {
        connection.send(
            "INSERT INTO prompts VALUES (?1, ?2, ?3, ?4, ?5)",
            params![
                root,
                prompt.revision,
                run,
                clock::credible(prompt.time),
                &serde_json::to_string(prompt)?
            ],
        )?;
    }
    for (call, replaced) in &changes.calls {
        if let Some(revision) = *replaced {
            let sql = "DELETE FROM calls WHERE root = ?1 AND revision = ?2";
            connection.send(sql, params![root, revision])?;
        }
        let Call { revision, id, run, position, time, .. } = call;
        let tags = format!(" {} ", call.facts.tags.join(" "));
        let data = serde_json::to_string(call)?;
        connection.send(
            "INSERT INTO calls VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            params![
                root,
                *revision,
                member,
                id,
                *run,
                *position,
                i64::from(parent.is_some()),
                &tags,
                clock::credible(*time),
                &data
            ],
        )?;
    }
    for (kind, value, Sighting { origin, tool, position }) in &changes.sightings {
        connection.send(
            "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT (root, kind, value, origin) DO UPDATE SET tool = ?5, position = ?6",
            params![root, kind, value, origin, tool.as_ref(), *position],
        )?;
    }
    sightings::count(connection, root, &changes.sightings)
}
