//! State, the ledger and the decision log, in SQLite or PostgreSQL. All SQL is in this module.
//!
//! An event locks its root session, reads what it needs, and commits once before it is answered.
//! Nothing is trusted from one event to the next, so any number of processes can share a store.

pub mod approvals;
mod backup;
pub mod clock;
pub mod contents;
pub mod decisions;
mod expiry;
mod health;
mod holders;
mod log;
pub mod marks;
mod missed_taint;
pub mod outbox;
pub mod overview;
pub mod pending;
mod pool;
#[cfg_attr(not(feature = "postgres"), path = "postgres/absent.rs")]
mod postgres;
pub mod records;
mod schema;
mod session;
mod sightings;
pub(crate) mod sql;
mod sqlite;
mod traffic;
mod users;
mod wait;

use std::sync::{Arc, Mutex};

use anyhow::Result;

use self::backup::Backup;
pub use self::holders::Holders;
pub use self::log::LogEntry;
use self::missed_taint::MissedTaint;
pub use self::missed_taint::Note;
use self::pool::{Database, Lease, Pool};
use self::session::Recent;
pub use self::session::{History, Session};
use self::sqlite::Sqlite;
pub use self::traffic::HookActivity;
pub use self::wait::fit_waits_to;
use crate::actor::Actor;
use crate::config::StoreSettings;
use crate::home::Home;
use crate::markers::Markers;
use crate::text;

/// A handle to the database. It connects lazily, so it can be made while the database is down.
pub struct Store {
    pool: Arc<Pool>,
    backup: Option<Arc<Backup>>,
    recent: Arc<Recent>,
    pub missed_taint: MissedTaint,
    /// Who writes the log entries.
    pub actor: Arc<Actor>,
    user: Mutex<Option<String>>,
}

impl Store {
    pub fn in_memory() -> Store {
        Store::scratch(Sqlite::in_memory)
    }

    /// A scratch store of any size. What outgrows a small cache goes to a file that has no name.
    pub fn temporary() -> Store {
        Store::scratch(Sqlite::temporary)
    }

    fn scratch(open: fn() -> Result<Sqlite>) -> Store {
        Store {
            pool: Pool::new(Database::Scratch(open)),
            backup: None,
            recent: Arc::default(),
            missed_taint: MissedTaint::default(),
            actor: Arc::default(),
            user: Mutex::default(),
        }
    }

    /// The store that the config names, or else the one in `home`.
    pub fn open(settings: &StoreSettings, home: &Home) -> Result<Store> {
        let database = match (&settings.url, &settings.path) {
            (Some(url), _) => Database::Server(Box::new(postgres::Server::new(url)?)),
            (None, Some(path)) => Database::File(path.clone()),
            (None, None) => Database::File(home.state.join("hookgate.db")),
        };
        // Each store has its own backup, so that changing the config's store is no loss.
        let path = settings.path.as_deref().unwrap_or("".as_ref()).to_string_lossy();
        let key = text::digest(&[settings.url.as_deref().unwrap_or(&path)]);
        let actor = Actor::find(settings.user.as_deref(), &home.state);
        let may_be_shared = settings.url.is_some() || settings.path.is_some();
        Ok(Store {
            user: Mutex::new(may_be_shared.then(|| actor.user_id.clone())),
            actor: Arc::new(actor),
            pool: Pool::new(database),
            backup: Some(Arc::new(Backup::in_folder(home.state.join("backup").join(&key[..16])))),
            recent: Arc::default(),
            missed_taint: MissedTaint::new(Markers::of(home), &key[..16]),
        })
    }

    fn lease(&self) -> Result<Lease> {
        self.pool.lease()
    }

    /// A lease for guards' state, which is first restored if the database has lost it.
    fn verified_lease(&self) -> Result<Lease> {
        let mut lease = self.lease()?;
        self.backup.iter().try_for_each(|backup| backup.verify(&mut lease))?;
        Ok(lease)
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
        self.with_retry(|| {
            let (backup, recent) = (self.backup.clone(), Some(self.recent.clone()));
            Session::open(self.lease()?, backup, recent, agent, id, parent)
        })
    }

    /// For an event that names no session. Only values in the scope `store` are saved.
    pub fn anonymous_session(&self) -> Result<Session> {
        self.with_retry(|| Ok(Session::anonymous(self.verified_lease()?, self.backup.clone())))
    }

    fn with_retry(&self, attempt: impl Fn() -> Result<Session>) -> Result<Session> {
        let had_idle = self.pool.has_idle();
        let session = match (attempt(), &self.pool.database) {
            // The server may have closed an idle connection; the pool has now dropped them all.
            (Err(error), Database::Server(_)) if had_idle && !error.is::<wait::Busy>() => attempt(),
            (session, _) => session,
        };
        Ok(session?.acting_for(self.actor.clone(), self.user()))
    }
}
