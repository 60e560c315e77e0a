//! Whether the store works, for `doctor` and the service's health check.

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};

use super::pool::Database;
use super::sql::params;
use super::{Store, sqlite};

/// The tables that an event writes to.
const TABLES: [&str; 9] = [
    "sessions",
    "roots",
    "runs",
    "prompts",
    "calls",
    "sightings",
    "store_values",
    "approvals",
    "log",
];

/// How long a loss of state is worth a warning.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Store {
    /// Fails, with the cause, if the database cannot be read.
    pub fn ping(&self) -> Result<()> {
        let read = || self.lease()?.query("SELECT value FROM meta", &[]).map(drop);
        read().or_else(|_| read())
    }

    /// Fails, with the cause, if the database is damaged or does not keep what is written to it. It
    /// may read the whole file.
    pub fn probe(&self) -> Result<()> {
        let mut lease = self.lease()?;
        lease.with(|connection| connection.check())?;
        drop(lease);
        let mut lease = self.verified_lease()?;
        lease.with(|connection| connection.lock("probe"))?;
        let written = getrandom::u64()? as i64;
        lease.transaction(|connection| {
            for table in TABLES {
                connection.query(&format!("SELECT 1 FROM {table} LIMIT 1"), &[])?;
                connection.execute(&format!("DELETE FROM {table} WHERE 1 = 0"), &[])?;
            }
            super::schema::set_meta(connection, "probe", written)
        })?;
        let sql = "DELETE FROM meta WHERE name = 'probe' AND value = ?1";
        let found = lease.execute(sql, params![written])?;
        let kept = || {
            ensure!(found == 1, "what was written to it could not be read back");
            Ok(())
        };
        kept().with_context(|| lease.name())
    }

    /// When this machine last found the store removed, replaced or rolled back.
    pub fn last_loss(&self) -> Option<Timestamp> {
        self.backup.as_ref()?.last_loss()
    }

    /// What the owner should know, though the store works: each a message and its fix. Call
    /// [`Store::probe`] first, which notices a loss that no event has met yet.
    pub fn warnings(&self) -> Vec<(String, String)> {
        let name = self.pool.database.name();
        let mut warnings = Vec::new();
        let loss = self.last_loss();
        if let Some(time) = loss.filter(|time| Timestamp::now().duration_since(*time) < RECENT) {
            warnings.push((
                format!(
                    "at {time:.0}, {name} was found removed, replaced or rolled back. Taint and \
                     plan mode were restored from this machine's copies, but the log was not"
                ),
                "if you did not do that, find out what did; this warning ends after a week".into(),
            ));
        }
        if let Database::File(path) = &self.pool.database
            && sqlite::is_on_network(path)
        {
            warnings.push((
                format!("{name} is on a network file system, where a second machine corrupts it"),
                "set `store.path` to a local disk, or `store.url` to PostgreSQL".into(),
            ));
        }
        warnings
    }
}
