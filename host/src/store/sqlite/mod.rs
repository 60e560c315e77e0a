//! The default back end: one SQLite file that many processes share.

mod files;
#[cfg_attr(not(target_os = "linux"), path = "no_index.rs")]
mod index;
mod lock;

use std::cell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rusqlite::config::DbConfig;
use rusqlite::params_from_iter;
use rusqlite::types::{Assign, ToSql, ValueRef};

use self::files::side_files;
pub use self::files::{Files, is_on_network};
use self::index::KeptIndex;
use self::lock::FileLock;
use super::sql::{Cell, Connection, Dialect, Later, Param, Row};
use super::wait;
use crate::home::open_private;

/// Without a [`KeptIndex`], a process that opens the database alone reads the whole write-ahead log.
/// Emptying the log costs a few syncs. This size balances the two.
const MAX_LOG_BYTES_AT_EXIT: u64 = 512 << 10;

/// With one, the log may be long. At 1,000 pages SQLite would move it into the file during a commit,
/// while the session is locked, so a process that has finished does that a little earlier.
const MAX_LOG_PAGES_AT_EXIT: i64 = 750;

/// A file of release 1.0 must be rewritten once before it can shrink. With more data than this, that
/// would hold up events for too long.
const MAX_REWRITTEN_BYTES: i64 = 64 << 20;

/// The room that a healthy store has to grow.
const SPARE_BYTES: usize = 256 << 10;

pub struct Sqlite {
    database: rusqlite::Connection,
    path: Option<PathBuf>,
    index: Option<KeptIndex>,
    /// In the order taken. Missing where the lock was held already, or no other process exists.
    locks: Vec<Option<FileLock>>,
}

fn lock_path(database: &Path, name: &str) -> PathBuf {
    database.with_extension("locks").join(name)
}

/// Takes the lock called `name` if it is free.
pub fn try_lock(database: &Path, name: &str) -> Result<Option<fs::File>> {
    crate::home::try_lock(&lock_path(database, name))
}

/// Makes the file if it is missing. Returns whether the database is new.
fn create(path: &Path) -> Result<bool> {
    // A new file is created here to make it private. An existing one must not be opened: closing a
    // second handle would drop SQLite's POSIX locks.
    if !path.exists() {
        open_private(path)?;
    }
    let is_new = path.metadata()?.len() == 0;
    if is_new {
        // These are of an earlier database, and another process may still have them open.
        side_files(path).iter().for_each(|file| drop(fs::remove_file(file)));
    }
    Ok(is_new)
}

impl Sqlite {
    pub fn in_memory() -> Result<Sqlite> {
        Ok(Sqlite::new(rusqlite::Connection::open_in_memory()?, None))
    }

    /// SQLite keeps what outgrows its cache in a file that has no name.
    pub fn temporary() -> Result<Sqlite> {
        let database = rusqlite::Connection::open("")?;
        database.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -1024")?;
        Ok(Sqlite::new(database, None))
    }

    pub fn open(path: &Path) -> Result<Sqlite> {
        // In this order, since a new database is empty until an earlier one's log is gone.
        let has_log =
            path.metadata().is_ok_and(|found| found.len() > 0) && side_files(path)[0].exists();
        let creation = (!has_log).then(|| FileLock::acquire(&lock_path(path, "create")));
        let _creation = creation.transpose()?;
        let is_new = !has_log && create(path)?;
        let index = wait::is_one_shot().then(|| KeptIndex::take_over(path)).flatten();
        let mut database = rusqlite::Connection::open(path)?;
        database.busy_handler(Some(wait_for_writer))?;
        // A checkpoint at every exit would cost a one-shot process two syncs.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // Otherwise a statement with a bound LIMIT or LIKE is compiled again at every use.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        if is_new {
            database.execute_batch("PRAGMA auto_vacuum = FULL")?;
        }
        // A commit survives the death of the process; only a power cut can lose the last ones.
        database.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA journal_size_limit = 8388608; PRAGMA secure_delete = ON;",
        )?;
        Ok(Sqlite { index, ..Sqlite::new(database, Some(path.into())) })
    }

    fn new(database: rusqlite::Connection, path: Option<PathBuf>) -> Sqlite {
        database.set_prepared_statement_cache_capacity(64);
        Sqlite { database, path, index: None, locks: Vec::new() }
    }

    fn pragma(&self, name: &str) -> Result<i64> {
        Ok(self.database.query_row(&format!("PRAGMA {name}"), [], |row| row.get(0))?)
    }

    /// Moves the write-ahead log into the file and empties it, unless other connections are in the
    /// way for longer than `patience`.
    fn checkpoint(&mut self, patience: Duration) -> Result<()> {
        self.database.busy_timeout(patience)?;
        let result = self.pragma("wal_checkpoint(TRUNCATE)");
        self.database.busy_handler(Some(wait_for_writer))?;
        result.map(drop)
    }
}

/// SQLite's own handler backs off to 100 ms, which starves a writer under steady traffic.
fn wait_for_writer(tries: i32) -> bool {
    thread_local!(static START: cell::Cell<Instant> = Instant::now().into());
    if tries == 0 {
        START.set(Instant::now());
    }
    std::thread::sleep(Duration::from_micros(if tries < 20 { 100 } else { 1000 }));
    !wait::left(START.get()).is_zero()
}

impl ToSql for Param<'_> {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        match *self {
            Param::Null => place.assign_null(),
            Param::Int(value) => place.assign_int(value),
            Param::Text(value) => place.assign_transient_text(value),
        }
    }
}

impl Connection for Sqlite {
    fn query(&mut self, sql: &str, params: &[Param]) -> Result<Vec<Row>> {
        let mut statement = self.database.prepare_cached(sql)?;
        let columns = statement.column_count();
        let rows = statement.query_map(params_from_iter(params), |row| {
            let cell = |column| match row.get_ref(column)? {
                ValueRef::Integer(value) => Ok(Cell::Int(value)),
                ValueRef::Text(_) => row.get(column).map(Cell::Text),
                _ => Ok(Cell::Null),
            };
            (0..columns).map(cell).collect::<rusqlite::Result<_>>().map(Row)
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64> {
        Ok(self.database.prepare_cached(sql)?.execute(params_from_iter(params))? as u64)
    }

    fn insert(&mut self, sql: &str, params: &[Param]) -> Result<Later> {
        // RETURNING would set up a temporary table each time.
        self.execute(sql, params)?;
        Ok(Later::ready(vec![Row(vec![Cell::Int(self.database.last_insert_rowid())])]))
    }

    fn begin(&mut self) -> Result<()> {
        self.execute("BEGIN IMMEDIATE", &[]).map(drop)
    }

    fn roll_back(&mut self) -> Result<()> {
        if self.database.is_autocommit() { Ok(()) } else { self.execute("ROLLBACK", &[]).map(drop) }
    }

    fn lock(&mut self, name: &str) -> Result<()> {
        let path = self.path.as_ref().map(|database| lock_path(database, name));
        let path = path.filter(|path| self.locks.iter().flatten().all(|held| held.path != *path));
        self.locks.push(path.as_deref().map(FileLock::acquire).transpose()?);
        Ok(())
    }

    fn unlock(&mut self) -> Result<()> {
        self.locks.pop();
        Ok(())
    }

    fn holds_lock(&self) -> bool {
        !self.locks.is_empty()
    }

    fn check(&mut self) -> Result<()> {
        let rows = self.query("PRAGMA integrity_check(1)", &[])?;
        let found = rows.first().and_then(|row| row.text(0).lines().last()).unwrap_or_default();
        ensure!(found == "ok", "it is damaged: {found}");
        let Some(folder) = self.path.as_deref().and_then(Path::parent) else { return Ok(()) };
        // On a full disk, a small commit may still fit in room that the log already has.
        let grow = || tempfile::tempfile_in(folder)?.write_all(&vec![0; SPARE_BYTES]);
        grow().context("it has no room to grow")
    }

    fn reclaim(&mut self) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        lock::remove_unused(&lock_path(path, ""));
        if self.pragma("auto_vacuum")? == 0 {
            let used = self.pragma("page_count")? - self.pragma("freelist_count")?;
            if used * self.pragma("page_size")? <= MAX_REWRITTEN_BYTES {
                self.database.execute_batch("PRAGMA auto_vacuum = FULL; VACUUM")?;
            }
        }
        self.checkpoint(Duration::from_millis(100))
    }

    fn close(&mut self) -> Result<()> {
        let Some([log, _]) = self.path.as_deref().map(side_files) else { return Ok(()) };
        if self.index.as_ref().is_some_and(KeptIndex::was_ready) {
            let counts = self.query("PRAGMA wal_checkpoint(NOOP)", &[])?;
            if counts.iter().any(|row| row.int(1) - row.int(2) > MAX_LOG_PAGES_AT_EXIT) {
                self.pragma("wal_checkpoint(PASSIVE)")?;
            }
        } else if log.metadata()?.len() > MAX_LOG_BYTES_AT_EXIT {
            self.checkpoint(Duration::ZERO)?;
        }
        self.index.as_mut().map_or(Ok(()), KeptIndex::seal)
    }

    fn dialect(&self) -> Dialect {
        Dialect { serial: "INTEGER PRIMARY KEY", clustered: "WITHOUT ROWID", reuses_ids: true }
    }
}
