//! State, the ledger and the decision log, in SQLite or PostgreSQL. All SQL is in this module.
//!
//! An event locks its root session, reads what it needs, and commits once before it is answered.
//! Nothing is cached between events, so any number of processes can share a store.

pub mod approvals;
pub mod clock;
pub mod contents;
pub mod decisions;
mod expiry;
mod log;
pub mod marks;
mod missed_taint;
pub mod pending;
mod pool;
mod postgres;
pub mod records;
mod schema;
mod session;
mod sightings;
pub(crate) mod sql;
mod sqlite;
mod traffic;

use std::sync::Arc;

use anyhow::Result;

pub use self::log::LogEntry;
use self::missed_taint::MissedTaint;
use self::pool::{Database, Lease, Pool};
pub use self::session::{History, Session};
pub use self::traffic::HookActivity;
use crate::config::StoreSettings;
use crate::home::Home;

/// A handle to the database. It connects lazily, so it can be made while the database is down.
pub struct Store {
    pool: Arc<Pool>,
    pub missed_taint: MissedTaint,
}

impl Store {
    pub fn in_memory() -> Store {
        Store { pool: Pool::new(Database::Memory), missed_taint: MissedTaint::default() }
    }

    /// The store that the config names, or else the one in `home`.
    pub fn open(settings: &StoreSettings, home: &Home) -> Result<Store> {
        let database = match (&settings.url, &settings.path) {
            (Some(url), _) => Database::Server(Box::new(postgres::Server::new(url)?)),
            (None, Some(path)) => Database::File(path.clone()),
            (None, None) => Database::File(home.state.join("hookgate.db")),
        };
        Ok(Store {
            pool: Pool::new(database),
            missed_taint: MissedTaint::in_folder(home.state.join("gaps")),
        })
    }

    fn lease(&self) -> Result<Lease> {
        self.pool.lease()
    }

    /// Fails, with the cause, if the database cannot be read.
    pub fn ping(&self) -> Result<()> {
        let read = || self.lease()?.query("SELECT value FROM meta", &[]).map(drop);
        read().or_else(|_| read())
    }

    /// Forgets every session and value, so that one scratch store can serve many cases.
    pub fn clear(&self) -> Result<()> {
        let mut lease = self.lease()?;
        let mut empty = |table| lease.execute(&format!("DELETE FROM {table}"), &[]).map(drop);
        ["sessions", "store_values"].into_iter().try_for_each(&mut empty)
    }

    /// Locks and reads a session. A new one joins the root of its `parent`, and a known one keeps
    /// its own.
    pub fn session(&self, agent: &str, id: &str, parent: Option<&str>) -> Result<Session> {
        let open = |lease| Session::open(lease, agent, id, parent);
        match (open(self.lease()?), &self.pool.database) {
            // The server may have closed an idle connection; the pool has now dropped them all.
            (Err(_), Database::Server(_)) => open(self.lease()?),
            (session, _) => session,
        }
    }

    /// For an event that names no session. Only values in the scope `store` are saved.
    pub fn anonymous_session(&self) -> Result<Session> {
        self.lease().map(Session::anonymous)
    }
}
