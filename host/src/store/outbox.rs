//! How far the log has been exported to one endpoint. That is kept in the store, so that machines
//! which share it send each entry once, and a replaced store starts over.

use anyhow::{Result, ensure};

use super::decisions::Entry;
use super::pool::Database;
use super::sql::{Connection, params};
use super::{Store, clock, sqlite};

/// Ids are given out before their commit, so a missing one may still come. The server ends a
/// stalled transaction much sooner than this; the rest is for machines' clocks that differ.
const GAP_LIFETIME_MS: i64 = clock::HOUR_MS / 4;

/// About how much of the log one batch holds.
const BATCH_BYTES: i64 = 512 << 10;

/// Ids below the last one sent that were not in the log at `time`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Gap {
    first: i64,
    last: i64,
    time: i64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// The highest id that was sent.
    sent: i64,
    gaps: Vec<Gap>,
    /// How many entries the log dropped before they were sent, and of how many the receiver knows.
    pub expired: i64,
    pub announced: i64,
    /// How many the receiver refused for good, or could not be read.
    pub refused: i64,
}

impl Progress {
    /// Notes that entry `id` needs no sending any more.
    fn pass(&mut self, id: i64, now: i64) {
        if id > self.sent {
            self.gaps.push(Gap { first: self.sent + 1, last: id, time: now });
            self.sent = id;
        }
        let without = |gap: &Gap| {
            [
                Gap { last: gap.last.min(id - 1), ..*gap },
                Gap { first: gap.first.max(id + 1), ..*gap },
            ]
        };
        self.gaps =
            self.gaps.iter().flat_map(without).filter(|gap| gap.first <= gap.last).collect();
    }

    fn unsent(&self) -> impl Iterator<Item = Gap> {
        let rest = Gap { first: self.sent + 1, last: i64::MAX, time: i64::MAX };
        self.gaps.iter().copied().chain([rest])
    }
}

/// The right to send, which ends when it is dropped or its process dies.
pub struct Turn(#[expect(dead_code, reason = "held for its drop")] Box<dyn Send>);

pub struct Outbox<'a> {
    store: &'a Store,
    /// What the names of its rows in `meta` start with.
    prefix: String,
}

/// Counts the unsent among the entries that are about to be deleted: those up to `last` that are
/// older than `cutoff`.
pub(super) fn count_expired(connection: &mut dyn Connection, last: i64, cutoff: i64) -> Result<()> {
    let sql = "UPDATE meta SET value = value + (
                   SELECT COUNT(*) FROM log WHERE id <= ?1 AND time < ?2 AND id > (
                       SELECT value FROM meta AS sent
                       WHERE sent.name = replace(meta.name, ' expired', ' sent')))
               WHERE name LIKE 'export % expired'";
    connection.execute(sql, params![last, cutoff]).map(drop)
}

impl Store {
    /// `key` stands for the endpoint, in hex.
    pub fn outbox(&self, key: &str) -> Outbox<'_> {
        Outbox { store: self, prefix: format!("export {key} ") }
    }
}

impl Outbox<'_> {
    /// None while another process is sending. It takes nothing from the pool, since it is held for
    /// as long as the receiver hangs.
    pub fn take_turn(&self) -> Result<Option<Turn>> {
        let name = self.prefix.trim_end().replace(' ', "-");
        Ok(match &self.store.pool.database {
            Database::Scratch(_) => Some(Turn(Box::new(()))),
            Database::File(path) => sqlite::try_lock(path, &name)?.map(|lock| Turn(Box::new(lock))),
            Database::Server(server) => server.try_lock(&name)?.map(Turn),
        })
    }

    fn name(&self, row: &str) -> String {
        format!("{}{row}", self.prefix)
    }

    /// None if nothing has been tried yet.
    fn read(&self) -> Result<Option<Progress>> {
        let sql = "SELECT name, value FROM meta WHERE name LIKE ?1";
        let rows = self.store.lease()?.query(sql, params![&self.name("%")])?;
        let mut progress = Progress::default();
        for row in &rows {
            let value = row.int(1);
            match Vec::from_iter(row.text(0).split(' ').skip(2))[..] {
                ["sent"] => progress.sent = value,
                ["expired"] => progress.expired = value,
                ["announced"] => progress.announced = value,
                ["refused"] => progress.refused = value,
                ["gap", first, last] => {
                    let (first, last) = (first.parse()?, last.parse()?);
                    progress.gaps.push(Gap { first, last, time: value });
                }
                _ => {}
            }
        }
        progress.gaps.sort_by_key(|gap| gap.first);
        Ok((!rows.is_empty()).then_some(progress))
    }

    /// The progress, and how many entries wait. It writes nothing.
    pub fn backlog(&self) -> Result<(Progress, i64)> {
        let progress = self.read()?.unwrap_or_default();
        let mut waiting = 0;
        for Gap { first, last, .. } in progress.unsent() {
            let sql = "SELECT COUNT(*) FROM log WHERE id BETWEEN ?1 AND ?2";
            let rows = self.store.lease()?.query(sql, params![first, last])?;
            waiting += rows.first().map_or(0, |row| row.int(0));
        }
        Ok((progress, waiting))
    }

    /// The progress to go on from. From now on, entries that expire unsent are counted.
    pub fn start(&self) -> Result<Progress> {
        if let Some(progress) = self.read()? {
            return Ok(progress);
        }
        let names = ["sent", "expired", "announced", "refused"].map(|row| self.name(row));
        self.store.lease()?.execute(
            "INSERT INTO meta VALUES (?1, 0), (?2, 0), (?3, 0), (?4, 0) ON CONFLICT DO NOTHING",
            params![&names[0], &names[1], &names[2], &names[3]],
        )?;
        Ok(Progress::default())
    }

    /// The ids of the next entries to send, and the progress once they are sent.
    pub fn next(&self, progress: &Progress, limit: usize) -> Result<(Vec<i64>, Progress)> {
        let now = clock::now();
        let (mut ids, mut bytes, mut after) = (Vec::new(), 0, progress.clone());
        for gap in progress.unsent() {
            let sql = "SELECT id, bytes FROM log WHERE id BETWEEN ?1 AND ?2 ORDER BY id LIMIT ?3";
            let rows =
                self.store.lease()?.query(sql, params![gap.first, gap.last, limit as i64])?;
            if rows.is_empty() && now.saturating_sub(gap.time) > GAP_LIFETIME_MS {
                after.gaps.retain(|other| *other != gap);
            }
            for row in rows {
                if ids.len() == limit || bytes >= BATCH_BYTES {
                    return Ok((ids, after));
                }
                ids.push(row.int(0));
                bytes += row.int(1);
                after.pass(row.int(0), now);
            }
        }
        Ok((ids, after))
    }

    /// None if it has just been deleted. The inner error is of a damaged entry, which no later try
    /// would mend.
    pub fn entry(&self, id: i64) -> Result<Option<Result<Entry>>> {
        let sql = format!("SELECT {} FROM log WHERE id = ?1", Entry::COLUMNS);
        Ok(self.store.lease()?.query(&sql, params![id])?.first().map(Entry::from_row))
    }

    /// Fails if the store is no longer the one that `before` was read from, since skipping ahead in
    /// another would lose its first entries.
    pub fn save(&self, before: &Progress, after: &Progress) -> Result<()> {
        self.store.lease()?.transaction(|connection| {
            let sql = format!(
                "UPDATE meta SET value = ?3 WHERE name = ?1 AND value = ?2 AND ?3 <= ({})",
                super::log::LAST_ID
            );
            let sent = self.name("sent");
            let moved = connection.execute(&sql, params![&sent, before.sent, after.sent])?;
            ensure!(moved == 1, "it changed while a batch was being sent");
            connection
                .execute("DELETE FROM meta WHERE name LIKE ?1", params![&self.name("gap %")])?;
            let gaps =
                after.gaps.iter().map(|gap| (format!("gap {} {}", gap.first, gap.last), gap.time));
            let counts = [("announced".into(), after.announced), ("refused".into(), after.refused)];
            gaps.chain(counts).try_for_each(|(row, value)| {
                super::schema::set_meta(connection, &self.name(&row), value)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_that_were_passed_over_stay_unsent_until_they_come() {
        let mut progress = Progress::default();
        let mut unsent_after = |id| {
            progress.pass(id, 0);
            Vec::from_iter(progress.unsent().map(|gap| (gap.first, gap.last.min(99))))
        };
        assert_eq!(unsent_after(1), [(2, 99)]);
        assert_eq!(unsent_after(5), [(2, 4), (6, 99)]);
        assert_eq!(unsent_after(7), [(2, 4), (6, 6), (8, 99)]);
        assert_eq!(unsent_after(3), [(2, 2), (4, 4), (6, 6), (8, 99)]);
        assert_eq!(unsent_after(6), [(2, 2), (4, 4), (8, 99)]);
    }
}
