//! Connections, opened when needed and dropped at the first error, so that the store recovers by
//! itself once its database is back.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use super::sql::{Connection, Param, Row};
use super::sqlite::{Files, Sqlite};
use super::wait::{self, Busy};
use super::{postgres, schema};
use crate::sync::Unpoisoned;

pub enum Database {
    /// This process's own, which ends with it.
    Scratch(fn() -> Result<Sqlite>),
    File(PathBuf),
    Server(Box<postgres::Server>),
}

impl Database {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        let mut connection: Box<dyn Connection> = match self {
            Database::Scratch(open) => Box::new(open()?),
            Database::File(path) => Box::new(Sqlite::open(path)?),
            Database::Server(server) => server.connect()?,
        };
        schema::migrate(&mut *connection)?;
        Ok(connection)
    }

    fn files(&self) -> Option<Files> {
        if let Database::File(path) = self { Some(Files::of(path)) } else { None }
    }

    fn capacity(&self) -> usize {
        // Each connection to a scratch database would get its own database.
        if matches!(self, Database::Scratch(_)) { 1 } else { 16 }
    }

    pub fn name(&self) -> String {
        match self {
            Database::Scratch(_) => "the scratch store".into(),
            Database::File(path) => format!("the store {}", path.display()),
            Database::Server(_) => "the PostgreSQL store".into(),
        }
    }
}

#[derive(Default)]
struct PoolState {
    idle: Vec<Box<dyn Connection>>,
    leased: usize,
    /// The files that the connections have open.
    files: Option<Files>,
}

pub struct Pool {
    pub database: Database,
    state: Mutex<PoolState>,
    returned: Condvar,
}

impl Pool {
    pub fn new(database: Database) -> Arc<Pool> {
        Arc::new(Pool { database, state: Mutex::default(), returned: Condvar::new() })
    }

    pub fn has_idle(&self) -> bool {
        !self.state.lock().unpoisoned().idle.is_empty()
    }

    /// Whether a file has been removed or replaced under the connections.
    fn is_orphaned(&self, state: &PoolState) -> bool {
        state.files.is_some() && state.files != self.database.files()
    }

    pub fn lease(self: &Arc<Pool>) -> Result<Lease> {
        let start = Instant::now();
        let mut state = self.state.lock().unpoisoned();
        loop {
            let is_orphaned = self.is_orphaned(&state);
            // A process's connections share SQLite's index of the log, so all the old ones must be
            // closed before one is opened on the new files.
            if is_orphaned && state.leased == 0 {
                state.idle.clear();
                state.files = None;
                break;
            }
            if !is_orphaned && state.leased < self.database.capacity() {
                break;
            }
            let left = wait::left(start);
            if left.is_zero() {
                return Err(Busy).context(self.database.name());
            }
            state = self.returned.wait_timeout(state, left).unpoisoned().0;
        }
        state.leased += 1;
        let mut lease =
            Lease { pool: self.clone(), connection: state.idle.pop(), in_transaction: false };
        drop(state);
        if lease.connection.is_none() {
            lease.connection = Some(self.database.connect().with_context(|| self.database.name())?);
            let mut state = self.state.lock().unpoisoned();
            state.files = state.files.take().or_else(|| self.database.files());
        }
        Ok(lease)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = self.state.lock().unpoisoned();
        if !self.is_orphaned(&state) {
            // If this fails, the next process only starts more slowly.
            state.idle.iter_mut().for_each(|connection| drop(connection.close()));
        }
    }
}

/// A connection borrowed from the pool. After an error, every later use fails too.
pub struct Lease {
    pool: Arc<Pool>,
    connection: Option<Box<dyn Connection>>,
    in_transaction: bool,
}

impl Lease {
    pub fn name(&self) -> String {
        self.pool.database.name()
    }

    /// Call after rows were deleted. If it fails, the next call makes up for it.
    pub fn reclaim(&mut self) {
        if let Err(error) = self.with(|connection| connection.reclaim()) {
            tracing::warn!("deleted entries still take up room: {error:#}");
        }
    }

    pub fn with<T>(&mut self, work: impl FnOnce(&mut dyn Connection) -> Result<T>) -> Result<T> {
        let result = match &mut self.connection {
            Some(connection) => work(&mut **connection),
            None => Err(anyhow!("the connection was lost")),
        };
        if result.is_err() && !matches!(self.pool.database, Database::Scratch(_)) {
            self.connection = None;
            // What broke one connection has most likely broken the idle ones too.
            self.pool.state.lock().unpoisoned().idle.clear();
        }
        result.with_context(|| self.pool.database.name())
    }

    pub fn query(&mut self, sql: &str, params: &[Param]) -> Result<Vec<Row>> {
        self.with(|connection| connection.query(sql, params))
    }

    pub fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64> {
        self.with(|connection| connection.execute(sql, params))
    }

    pub fn unlock_all(&mut self) -> Result<()> {
        self.with(unlock_all)
    }

    /// Runs `work` in a transaction. If only `work` or the commit fails, the inner result says so,
    /// and the connection and its lock are still good.
    pub fn try_transaction<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<Result<T>> {
        self.in_transaction = true;
        let result = self.with(|connection| {
            connection.begin()?;
            let result = work(connection).and_then(|value| {
                connection.execute("COMMIT", &[])?;
                Ok(value)
            });
            if result.is_err() && connection.roll_back().is_err() {
                return result.map(Ok);
            }
            Ok(result)
        });
        self.in_transaction = false;
        Ok(result?.with_context(|| self.pool.database.name()))
    }

    pub fn transaction<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<T> {
        self.try_transaction(work)?
    }
}

fn unlock_all(connection: &mut dyn Connection) -> Result<()> {
    while connection.holds_lock() {
        connection.unlock()?;
    }
    Ok(())
}

impl Drop for Lease {
    fn drop(&mut self) {
        let idle = self.connection.take().filter(|_| !self.in_transaction);
        let reusable =
            idle.and_then(|mut connection| unlock_all(&mut *connection).ok().map(|()| connection));
        let mut state = self.pool.state.lock().unpoisoned();
        state.leased -= 1;
        state.idle.extend(reusable);
        self.pool.returned.notify_all();
    }
}
