//! The default back end: one SQLite file that many processes share.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::params_from_iter;
use rusqlite::types::{Assign, ToSql, ValueRef};

use super::sql::{Cell, Connection, Dialect, Param, Row};
use crate::home::open_private;

/// Shorter than any adapter's deadline, so that a stuck store degrades before the agent gives up.
const TIMEOUT: Duration = Duration::from_secs(4);

/// Sessions are hashed onto this many lock files, so that none ever needs removing.
const LOCK_FILES: u32 = 64;

pub struct Sqlite {
    database: rusqlite::Connection,
    /// Its path, and the inode that the path had when it was opened.
    file: Option<(PathBuf, Option<u64>)>,
    lock_folder: Option<PathBuf>,
    /// The lock file used last, kept open for the next event of that session.
    lock_file: Option<(u32, File)>,
    is_locked: bool,
}

impl Sqlite {
    pub fn in_memory() -> Result<Sqlite> {
        Ok(Sqlite::new(rusqlite::Connection::open_in_memory()?, None))
    }

    pub fn open(path: &Path) -> Result<Sqlite> {
        // A new file is created here to make it private. An existing one must not be opened:
        // closing a second handle would drop SQLite's POSIX locks.
        let folder = path.with_extension("locks");
        let creation = open_private(&folder.join("create"))?;
        acquire(&creation)?;
        if !path.exists() {
            open_private(path)?;
        }
        let mut database = rusqlite::Connection::open(path)?;
        database.busy_handler(Some(wait_for_writer))?;
        // A checkpoint at every exit would cost a one-shot process two syncs.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // Otherwise a statement with a bound LIMIT or LIKE is compiled again at every use.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // A commit survives the death of the process; only a power cut can lose the last ones.
        database.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA journal_size_limit = 8388608;",
        )?;
        Ok(Sqlite { file: Some((path.into(), inode(path))), ..Sqlite::new(database, Some(folder)) })
    }

    fn new(database: rusqlite::Connection, lock_folder: Option<PathBuf>) -> Sqlite {
        database.set_prepared_statement_cache_capacity(64);
        Sqlite { database, file: None, lock_folder, lock_file: None, is_locked: false }
    }
}

fn inode(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok();
    #[cfg(unix)]
    return metadata.map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata));
    #[cfg(not(unix))]
    metadata.map(|_| 0)
}

/// SQLite's own handler backs off to 100 ms, which starves a writer under steady traffic.
fn wait_for_writer(tries: i32) -> bool {
    let pause = Duration::from_micros(if tries < 20 { 100 } else { 1000 });
    std::thread::sleep(pause);
    u128::from(tries.unsigned_abs()) < TIMEOUT.as_millis()
}

fn acquire(file: &File) -> Result<()> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(_) if start.elapsed() > TIMEOUT => bail!("another process is holding its lock"),
            Err(_) => std::thread::sleep(Duration::from_micros(fastrand::u64(100..1000))),
        }
    }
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

    fn begin(&mut self) -> Result<()> {
        self.execute("BEGIN IMMEDIATE", &[]).map(drop)
    }

    fn lock(&mut self, name: &str) -> Result<()> {
        let Some(folder) = &self.lock_folder else { return Ok(()) };
        let number = crc32fast::hash(name.as_bytes()) % LOCK_FILES;
        let file = match self.lock_file.take() {
            Some((open, file)) if open == number => file,
            _ => open_private(&folder.join(number.to_string()))?,
        };
        acquire(&file)?;
        self.lock_file = Some((number, file));
        self.is_locked = true;
        Ok(())
    }

    fn unlock(&mut self) -> Result<()> {
        if let Some((_, file)) = &self.lock_file
            && self.is_locked
        {
            self.is_locked = false;
            file.unlock()?;
        }
        Ok(())
    }

    fn is_orphaned(&self) -> bool {
        self.file.as_ref().is_some_and(|(path, opened)| inode(path) != *opened)
    }

    fn dialect(&self) -> Dialect {
        Dialect { serial: "INTEGER PRIMARY KEY", clustered: "WITHOUT ROWID" }
    }
}
