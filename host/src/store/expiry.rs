//! Deletes old entries to keep the store small. Guards' session state never expires, so neither do
//! taint and plan mode. When ledger entries expire, the session's horizon tells guards.
//!
//! An event waits for the upkeep that follows it, so a backlog is worked off in steps.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::approvals::LIFETIME_MS;
use super::clock::{self, DAY_MS, HOUR_MS};
use super::log::LogEntry;
use super::pool::Lease;
use super::schema::set_meta;
use super::sql::{Connection, params};
use super::{outbox, sightings};

/// How long runs and ledger entries are kept.
const LEDGER_MS: i64 = 30 * DAY_MS;

/// How many ticks of a session's clock its ledger keeps. Sightings in results' free text, which
/// come by the thousand, are kept for fewer.
const LEDGER_TICKS: i64 = 8192;
const RESULT_TEXT_TICKS: i64 = 1024;
const TRIM_EVERY_TICKS: i64 = 256;

/// The log is measured and trimmed in blocks. One ends at every so many entries, and at a large one.
const LOG_BLOCK_ENTRIES: i64 = 64;
/// The block that has not ended is at most one of this many shares of the log, which is kept free.
const LOG_SHARES: i64 = 16;

/// How much one step looks at, and about how much it deletes.
const STEP_ENTRIES: i64 = 1024;
const STEP_BYTES: i64 = 4 << 20;
const STEP_ROOTS: i64 = 256;
const STEP_ROWS: u64 = 4096;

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
    let max_bytes = entry.settings.max_bytes();
    let is_large = entry.bytes() > max_bytes / LOG_SHARES / LOG_BLOCK_ENTRIES;
    let ends_block = is_large || id % LOG_BLOCK_ENTRIES == 0;
    if !ends_block && !starts_run {
        return Ok(());
    }
    let now = entry.time;
    let swept = lease.query("SELECT value FROM meta WHERE name = 'swept'", &[])?;
    // A clock may have been set back since.
    let is_due = swept.first().is_none_or(|row| (now - row.int(0)).abs() > HOUR_MS);
    if !ends_block && !is_due {
        return Ok(());
    }
    let has_swept = lease.transaction(|connection| {
        let mut is_done =
            trim_log(connection, id, max_bytes)? & sightings::trim(connection, max_bytes)?;
        if is_due {
            let cutoff = now - i64::from(entry.settings.max_days) * DAY_MS;
            is_done &= expire_log(connection, cutoff, id)? & expire_ledgers(connection, now)?;
            connection.execute(
                "DELETE FROM approvals WHERE time < ?1 OR time > ?2",
                params![now - LIFETIME_MS, clock::now() + 2 * LIFETIME_MS],
            )?;
        }
        match (is_done, is_due) {
            (true, true) => set_meta(connection, "swept", now),
            (true, false) => Ok(()),
            (false, _) => set_meta(connection, "swept", 0),
        }?;
        Ok(is_done && is_due)
    })?;
    if has_swept {
        lease.reclaim();
    }
    Ok(())
}

/// Ends a block, and deletes the oldest ones until the log fits. Returns whether it does. Entry
/// `newest` always stays, so that SQLite never reuses an id.
fn trim_log(connection: &mut dyn Connection, newest: i64, max_bytes: i64) -> Result<bool> {
    // Replicas commit out of order, so a later block may be there already.
    let added = connection.query(
        "INSERT INTO log_blocks SELECT CAST(?1 AS BIGINT), COALESCE(SUM(bytes), 0) FROM log
         WHERE id <= ?1 AND id > (SELECT COALESCE(MAX(last), 0) FROM log_blocks WHERE last < ?1)
         ON CONFLICT DO NOTHING RETURNING bytes",
        params![newest],
    )?;
    let total = connection.query("SELECT CAST(SUM(bytes) AS BIGINT) FROM log_blocks", &[])?;
    let [added, total] = [added, total].map(|rows| rows.first().map_or(0, |row| row.int(0)));
    let excess = total - (max_bytes - max_bytes / LOG_SHARES);
    let mut freed = 0;
    let oldest = "SELECT last, bytes FROM log_blocks WHERE last < ?1 ORDER BY last LIMIT 1";
    while freed < excess.min(added + STEP_BYTES) {
        let Some(block) = connection.query(oldest, params![newest])?.pop() else { return Ok(true) };
        outbox::count_expired(connection, block.int(0), i64::MAX)?;
        connection.execute("DELETE FROM log WHERE id <= ?1", params![block.int(0)])?;
        connection.execute("DELETE FROM log_blocks WHERE last = ?1", params![block.int(0)])?;
        freed += block.int(1);
    }
    Ok(freed >= excess)
}

/// Deletes entries from before `cutoff`, and returns whether it is done. Ids mostly rise with time,
/// so it looks only among the first.
fn expire_log(connection: &mut dyn Connection, cutoff: i64, newest: i64) -> Result<bool> {
    let first = connection.query(
        "SELECT id, time, bytes FROM log WHERE id < ?1 ORDER BY id LIMIT ?2",
        params![newest, STEP_ENTRIES],
    )?;
    let (mut last, mut freed) = (None, 0);
    for row in first.iter().filter(|row| row.int(1) < cutoff) {
        if freed < STEP_BYTES {
            (last, freed) = (Some(row.int(0)), freed + row.int(2));
        }
    }
    let Some(last) = last else { return Ok(true) };
    outbox::count_expired(connection, last, cutoff)?;
    connection.execute("DELETE FROM log WHERE id <= ?1 AND time < ?2", params![last, cutoff])?;
    connection.execute("DELETE FROM log_blocks WHERE last < (SELECT MIN(id) FROM log)", &[])?;
    Ok(freed < STEP_BYTES && first.last().is_some_and(|row| row.int(0) > last))
}

/// Goes through the next few sessions, and returns whether they were the last.
fn expire_ledgers(connection: &mut dyn Connection, now: i64) -> Result<bool> {
    // A root's name is a number in hex.
    let after = connection.query("SELECT value FROM meta WHERE name = 'swept_root'", &[])?;
    let after = format!("{:016x}", after.first().map_or(0, |row| row.int(0)));
    let roots = connection.query(
        "SELECT root,
            (SELECT time FROM calls WHERE root = roots.root ORDER BY revision LIMIT 1),
            (SELECT time FROM prompts WHERE root = roots.root ORDER BY revision LIMIT 1),
            (SELECT time FROM runs WHERE root = roots.root ORDER BY number LIMIT 1)
         FROM roots WHERE root > ?1 ORDER BY root LIMIT ?2",
        params![&after, STEP_ROOTS],
    )?;
    let kept = now - LEDGER_MS..=clock::now() + DAY_MS;
    let mut deleted = 0;
    let mut stop = None;
    for (count, row) in (1..).zip(&roots) {
        if (1..=3).filter_map(|column| row.optional_int(column)).any(|time| !kept.contains(&time)) {
            deleted += expire_ledger(connection, row.text(0), &kept)?;
        }
        if deleted >= STEP_ROWS || count == STEP_ROOTS {
            stop = Some(u64::from_str_radix(row.text(0), 16)?);
            break;
        }
    }
    set_meta(connection, "swept_root", stop.unwrap_or(0).cast_signed())?;
    Ok(stop.is_none())
}

/// Deletes a ledger's old entries, up to the first whose time is `kept`: one with a wrong date must
/// not take those before it along. Returns the number of rows.
fn expire_ledger(
    connection: &mut dyn Connection,
    root: &str,
    kept: &RangeInclusive<i64>,
) -> Result<u64> {
    let entries = connection.query(
        "SELECT revision, time FROM calls WHERE root = ?1
         UNION ALL SELECT revision, time FROM prompts WHERE root = ?1 ORDER BY 1",
        params![root],
    )?;
    let before_kept = entries.iter().take_while(|row| !kept.contains(&row.int(1)));
    let mut deleted = 0;
    if let Some(last) = before_kept.filter(|row| row.int(1) < *kept.start()).last() {
        for sql in [
            "UPDATE roots SET horizon = ?2 WHERE root = ?1 AND horizon < ?2",
            "DELETE FROM calls WHERE root = ?1 AND revision <= ?2",
            "DELETE FROM prompts WHERE root = ?1 AND revision <= ?2",
            "DELETE FROM sightings WHERE root = ?1 AND position <= ?2",
        ] {
            deleted += connection.execute(sql, params![root, last.int(0)])?;
        }
    }
    // A run has the time of its last event, which may be wrong too.
    let runs = connection.execute(
        "DELETE FROM runs WHERE root = ?1 AND time NOT BETWEEN ?2 AND ?3 AND number NOT IN
         (SELECT run FROM prompts WHERE root = ?1 UNION SELECT run FROM calls WHERE root = ?1)",
        params![root, *kept.start(), *kept.end()],
    )?;
    Ok(deleted + runs)
}
