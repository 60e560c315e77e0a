//! Bounds the sightings from tool results, across all sessions: one page can hold thousands of
//! links. A sighting only ever vouches for a value, so losing one can only cause an ask.
//!
//! Each large result joins a queue, under the number of bytes that all such results have added so
//! far. The queue is kept like a guard's values.

use std::collections::BTreeMap;

use anyhow::Result;

use super::sql::{Connection, params};
use crate::ledger::Sighting;

pub const QUEUE: &str = "hookgate@sightings";
const RESULT_ORIGINS: [&str; 3] = ["text", "search", "field"];
/// A row's size, less its value.
const ROW_BYTES: usize = 100;
/// A result that adds less weighs about as much as its call, and expires with it.
const LARGE_BYTES: usize = 8 << 10;
/// More than can have joined the queue since it was last trimmed.
const STEP_RESULTS: i64 = 80;

/// Sorts as the number does.
fn place(bytes: i64) -> String {
    format!("{:020}", bytes.max(0))
}

/// Notes the sightings that one event has added.
pub fn count(
    connection: &mut dyn Connection,
    root: &str,
    added: &[(String, String, Sighting)],
) -> Result<()> {
    let (mut bytes, mut position) = (0, 0);
    for (_, value, sighting) in added {
        if RESULT_ORIGINS.contains(&sighting.origin.as_str()) {
            bytes += ROW_BYTES + value.len();
            position = sighting.position;
        }
    }
    if bytes >= LARGE_BYTES {
        let sql = "INSERT INTO meta VALUES ('sighted', ?1)
                   ON CONFLICT (name) DO UPDATE SET value = meta.value + ?1 RETURNING value";
        let total = connection.query(sql, params![bytes as i64])?.pop().map_or(0, |row| row.int(0));
        connection.execute(
            "INSERT INTO store_values VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
            params![QUEUE, &place(total), &serde_json::to_string(&(root, position))?],
        )?;
    }
    Ok(())
}

/// Deletes the oldest results' sightings, beyond the latest `max_bytes`. Returns whether it is done.
pub fn trim(connection: &mut dyn Connection, max_bytes: i64) -> Result<bool> {
    let total = connection.query("SELECT value FROM meta WHERE name = 'sighted'", &[])?;
    let end = place(total.first().map_or(0, |row| row.int(0)) - max_bytes);
    let oldest = connection.query(
        "SELECT name, data FROM store_values WHERE owner = ?1 AND name <= ?2 ORDER BY name LIMIT ?3",
        params![QUEUE, &end, STEP_RESULTS],
    )?;
    let Some(last) = oldest.last() else { return Ok(true) };
    let mut positions = BTreeMap::<String, i64>::new();
    for row in &oldest {
        let (root, position) = row.json(1)?;
        let latest = positions.entry(root).or_default();
        *latest = i64::max(*latest, position);
    }
    let [text, search, field] = RESULT_ORIGINS;
    for (root, position) in &positions {
        connection.execute(
            "DELETE FROM sightings WHERE root = ?1 AND position <= ?2 AND origin IN (?3, ?4, ?5)",
            params![root, *position, text, search, field],
        )?;
    }
    let sql = "DELETE FROM store_values WHERE owner = ?1 AND name <= ?2";
    Ok(connection.execute(sql, params![QUEUE, last.text(0)])? < STEP_RESULTS as u64)
}
