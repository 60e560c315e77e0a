//! A map for more keys than should be held in memory.

use anyhow::Result;

use super::sql::{Connection, params};
use super::sqlite::Sqlite;

/// Who last had each key.
pub struct Holders(Sqlite);

impl Holders {
    pub fn new() -> Result<Holders> {
        let mut database = Sqlite::temporary()?;
        database.execute("CREATE TABLE holders (id INTEGER PRIMARY KEY, name TEXT)", &[])?;
        Ok(Holders(database))
    }

    /// Returns who had it before.
    pub fn insert(&mut self, key: u64, holder: &str) -> Result<Option<String>> {
        let key = key.cast_signed();
        let before = self.0.query("SELECT name FROM holders WHERE id = ?1", params![key])?;
        self.0.execute("REPLACE INTO holders VALUES (?1, ?2)", params![key, holder])?;
        Ok(before.first().map(|row| row.text(0).into()))
    }
}
