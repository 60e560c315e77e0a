//! Connections, opened when needed and dropped at the first error, so that the store recovers by
//! itself once its database is back.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex};

use anyhow::{Context, Result, anyhow};

use super::sql::{Connection, Param, Row};
use super::sqlite::Sqlite;
use super::{postgres, schema};
use crate::sync::Unpoisoned;

pub enum Database {
    Memory,
    File(PathBuf),
    Server(Box<postgres::Server>),
}

impl Database {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        let mut connection: Box<dyn Connection> = match self {
            Database::Memory => Box::new(Sqlite::in_memory()?),
            Database::File(path) => Box::new(Sqlite::open(path)?),
            Database::Server(server) => Box::new(server.connect()?),
        };
        schema::migrate(&mut *connection)?;
        Ok(connection)
    }

    fn capacity(&self) -> usize {
        // Each connection to an in-memory database would get its own database.
        if matches!(self, Database::Memory) { 1 } else { 16 }
    }

    pub fn name(&self) -> String {
        match self {
            Database::Memory => "the scratch store".into(),
            Database::File(path) => format!("the store {}", path.display()),
            Database::Server(_) => "the PostgreSQL store".into(),
        }
    }
}

#[derive(Default)]
struct PoolState {
    idle: Vec<Box<dyn Connection>>,
    leased: usize,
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

    pub fn lease(self: &Arc<Pool>) -> Result<Lease> {
        let is_full = |state: &mut PoolState| state.leased >= self.database.capacity();
        let mut state =
            self.returned.wait_while(self.state.lock().unpoisoned(), is_full).unpoisoned();
        state.leased += 1;
        if state.idle.last().is_some_and(|connection| connection.is_orphaned()) {
            tracing::warn!(
                "{} was removed or replaced, with the state that it held",
                self.database.name()
            );
            state.idle.clear();
        }
        let mut lease =
            Lease { pool: self.clone(), connection: state.idle.pop(), in_transaction: false };
        drop(state);
        if lease.connection.is_none() {
            lease.connection = Some(self.database.connect().with_context(|| self.database.name())?);
        }
        Ok(lease)
    }
}

/// A connection borrowed from the pool. After an error, every later use fails too.
pub struct Lease {
    pool: Arc<Pool>,
    connection: Option<Box<dyn Connection>>,
    in_transaction: bool,
}

impl Lease {
    pub fn with<T>(&mut self, work: impl FnOnce(&mut dyn Connection) -> Result<T>) -> Result<T> {
        let result = match &mut self.connection {
            Some(connection) => work(&mut **connection),
            None => Err(anyhow!("the connection was lost")),
        };
        if result.is_err() && !matches!(self.pool.database, Database::Memory) {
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
            if result.is_err() {
                // SQLite may have rolled back already.
                let _ = connection.execute("ROLLBACK", &[]);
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

impl Drop for Lease {
    fn drop(&mut self) {
        let idle = self.connection.take().filter(|_| !self.in_transaction);
        let reusable =
            idle.and_then(|mut connection| connection.unlock().is_ok().then_some(connection));
        let mut state = self.pool.state.lock().unpoisoned();
        let was_full = state.leased >= self.pool.database.capacity();
        state.leased -= 1;
        state.idle.extend(reusable);
        if was_full {
            self.pool.returned.notify_all();
        }
    }
}
