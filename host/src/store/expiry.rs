//! Deletes old entries to keep the store small. Guards' session state never expires, so neither do
//! taint and plan mode. When ledger entries expire, the session's horizon tells guards.

use anyhow::Result;

use super::approvals::LIFETIME_MS;
use super::log::LogEntry;
use super::pool::Lease;
use super::schema::set_meta;
use super::sql::{Connection, params};

const HOUR_MS: i64 = 60 * 60 * 1000;

/// How long runs and ledger entries are kept.
const LEDGER_MS: i64 = 30 * 24 * HOUR_MS;

/// How many ticks of a session's clock its ledger keeps. Sightings in results' free text, which
/// come by the thousand, are kept for fewer.
const LEDGER_TICKS: i64 = 8192;
const RESULT_TEXT_TICKS: i64 = 1024;
const TRIM_EVERY_TICKS: i64 = 256;

const LOG_BLOCK_ENTRIES: i64 = 64;

/// Bounds one session's ledger, as its clock moves from `before` to `clock`.
pub fn trim_session(
    connection: &mut dyn Connection,
    root: &str,
    before: i64,
    clock: i64,
) -> Result<()> {
    if before / TRIM_EVERY_TICKS == clock / TRIM_EVERY_TICKS || clock <= RESULT_TEXT_TICKS {
        return Ok(());
    }
    let horizon = clock - LEDGER_TICKS;
    connection.execute(
        "DELETE FROM sightings WHERE root = ?1
         AND (position <= ?2 OR position <= ?3 AND origin IN ('text', 'search'))",
        params![root, horizon, clock - RESULT_TEXT_TICKS],
    )?;
    for sql in [
        "UPDATE roots SET horizon = ?2 WHERE root = ?1 AND horizon < ?2",
        "DELETE FROM calls WHERE root = ?1 AND revision <= ?2",
        "DELETE FROM prompts WHERE root = ?1 AND revision <= ?2",
        "DELETE FROM runs WHERE root = ?1 AND number <= ?2",
    ] {
        connection.execute(sql, params![root, horizon])?;
    }
    Ok(())
}

/// Does whatever upkeep is due after log entry `id`.
pub fn after_event(lease: &mut Lease, id: i64, entry: &LogEntry, starts_run: bool) -> Result<()> {
    let ends_block = id % LOG_BLOCK_ENTRIES == 0;
    if ends_block {
        lease.transaction(|connection| trim_log(connection, id, entry.settings.max_bytes()))?;
    }
    if ends_block || starts_run {
        // An event dated in the future must not expire current entries.
        let now = entry.time.min(jiff::Timestamp::now().as_millisecond());
        let swept = lease.query("SELECT value FROM meta WHERE name = 'swept'", &[])?;
        if swept.first().is_none_or(|row| now - row.int(0) > HOUR_MS) {
            let log_cutoff = now - i64::from(entry.settings.max_days) * 24 * HOUR_MS;
            lease.transaction(|connection| sweep(connection, now, log_cutoff, id))?;
            lease.reclaim();
        }
    }
    Ok(())
}

/// Deletes the oldest blocks until the log fits. Entry `newest` always stays, so that SQLite never
/// reuses an id.
fn trim_log(connection: &mut dyn Connection, newest: i64, max_bytes: i64) -> Result<()> {
    connection.execute(
        "INSERT INTO log_blocks SELECT CAST(?1 AS BIGINT), COALESCE(SUM(bytes), 0) FROM log
         WHERE id <= ?1 AND id > (SELECT COALESCE(MAX(last), 0) FROM log_blocks)
         ON CONFLICT DO NOTHING",
        params![newest],
    )?;
    let total = connection.query("SELECT CAST(SUM(bytes) AS BIGINT) FROM log_blocks", &[])?;
    let mut excess = total.first().map_or(0, |row| row.int(0)) - max_bytes;
    let oldest = "SELECT last, bytes FROM log_blocks WHERE last < ?1 ORDER BY last LIMIT 1";
    while excess > 0
        && let Some(block) = connection.query(oldest, params![newest])?.pop()
    {
        connection.execute("DELETE FROM log WHERE id <= ?1", params![block.int(0)])?;
        connection.execute("DELETE FROM log_blocks WHERE last = ?1", params![block.int(0)])?;
        excess -= block.int(1);
    }
    Ok(())
}

fn sweep(connection: &mut dyn Connection, now: i64, log_cutoff: i64, newest: i64) -> Result<()> {
    set_meta(connection, "swept", now)?;
    // Ids rise with time, so this reads only as far as the first entry that stays.
    let kept = "SELECT id FROM log WHERE time >= ?1 OR id >= ?2 ORDER BY id LIMIT 1";
    let kept =
        connection.query(kept, params![log_cutoff, newest])?.first().map_or(0, |row| row.int(0));
    connection.execute("DELETE FROM log WHERE id < ?1", params![kept])?;
    connection.execute("DELETE FROM log_blocks WHERE last < ?1", params![kept])?;
    connection.execute("DELETE FROM approvals WHERE time < ?1", params![now - LIFETIME_MS])?;
    connection.execute("DELETE FROM runs WHERE time < ?1", params![now - LEDGER_MS])?;
    let expired = connection.query(
        "SELECT root, MAX(revision) FROM (SELECT root, revision FROM calls WHERE time < ?1
         UNION ALL SELECT root, revision FROM prompts WHERE time < ?1) AS old GROUP BY root",
        params![now - LEDGER_MS],
    )?;
    for row in &expired {
        for sql in [
            "UPDATE roots SET horizon = ?2 WHERE root = ?1 AND horizon < ?2",
            "DELETE FROM calls WHERE root = ?1 AND revision <= ?2",
            "DELETE FROM prompts WHERE root = ?1 AND revision <= ?2",
            "DELETE FROM sightings WHERE root = ?1 AND position <= ?2",
        ] {
            connection.execute(sql, params![row.text(0), row.int(1)])?;
        }
    }
    Ok(())
}
