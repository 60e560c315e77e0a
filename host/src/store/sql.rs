//! The interface that the store needs of a database, so that one set of SQL serves SQLite and
//! PostgreSQL. Statements number their parameters `?1`, `?2`…, and columns are `BIGINT` or `TEXT`.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug)]
pub enum Param<'a> {
    Null,
    Int(i64),
    Text(&'a str),
}

impl From<i64> for Param<'_> {
    fn from(value: i64) -> Self {
        Param::Int(value)
    }
}

impl<'a> From<&'a str> for Param<'a> {
    fn from(value: &'a str) -> Self {
        Param::Text(value)
    }
}

impl<'a> From<&'a String> for Param<'a> {
    fn from(value: &'a String) -> Self {
        Param::Text(value)
    }
}

impl<'a, T: Into<Param<'a>>> From<Option<T>> for Param<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Param::Null, Into::into)
    }
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::store::sql::Param::from($value)),*] };
}
pub(crate) use params;

#[derive(Clone, Debug)]
pub enum Cell {
    Null,
    Int(i64),
    Text(String),
}

impl From<&Param<'_>> for Cell {
    fn from(param: &Param) -> Self {
        match *param {
            Param::Null => Cell::Null,
            Param::Int(value) => Cell::Int(value),
            Param::Text(text) => Cell::Text(text.into()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Row(pub Vec<Cell>);

impl Row {
    pub fn optional_int(&self, column: usize) -> Option<i64> {
        match self.0.get(column) {
            Some(Cell::Int(value)) => Some(*value),
            _ => None,
        }
    }

    pub fn optional_text(&self, column: usize) -> Option<&str> {
        match self.0.get(column) {
            Some(Cell::Text(value)) => Some(value),
            _ => None,
        }
    }

    /// NULL, as from a sum over nothing, is 0.
    pub fn int(&self, column: usize) -> i64 {
        self.optional_int(column).unwrap_or(0)
    }

    pub fn text(&self, column: usize) -> &str {
        self.optional_text(column).unwrap_or("")
    }

    pub fn into_text(self, column: usize) -> Option<String> {
        match self.0.into_iter().nth(column) {
            Some(Cell::Text(value)) => Some(value),
            _ => None,
        }
    }

    pub fn json<T: DeserializeOwned>(&self, column: usize) -> Result<T> {
        parse(self.text(column))
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).context("a stored record is damaged")
}

/// The rows of a statement that was sent. They are there once a later query, or the commit, has
/// succeeded.
#[derive(Clone, Default)]
pub struct Later(Arc<OnceLock<Vec<Row>>>);

impl Later {
    const MISSING: &str = "a statement was not answered";

    pub fn ready(rows: Vec<Row>) -> Later {
        Later(Arc::new(rows.into()))
    }

    #[cfg(feature = "postgres")]
    pub fn set(&self, rows: Vec<Row>) {
        self.0.get_or_init(|| rows);
    }

    pub fn rows(&self) -> Result<&[Row]> {
        self.0.get().map(Vec::as_slice).context(Self::MISSING)
    }

    pub fn into_rows(self) -> Result<Vec<Row>> {
        Arc::into_inner(self.0).and_then(OnceLock::into_inner).context(Self::MISSING)
    }
}

/// One connection. After any error the store drops it, which must undo its transaction and free
/// its locks.
pub trait Connection: Send {
    fn query(&mut self, sql: &str, params: &[Param]) -> Result<Vec<Row>>;

    /// Returns how many rows changed.
    fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64>;

    /// Runs a statement without waiting for a server. Its error may be that of the next `query` or
    /// `execute`, so one of those must follow.
    fn send(&mut self, sql: &str, params: &[Param]) -> Result<Later> {
        self.query(sql, params).map(Later::ready)
    }

    /// As [`Connection::send`], for an INSERT of one row. The answer is that row's `id`.
    fn insert(&mut self, sql: &str, params: &[Param]) -> Result<Later>;

    /// Starts a transaction that will write; `COMMIT` or [`Connection::roll_back`] ends it.
    fn begin(&mut self) -> Result<()>;

    /// Undoes the transaction, unless the database has done so already.
    fn roll_back(&mut self) -> Result<()>;

    /// Queues for the lock called `name`, which all processes share, or fails with `Busy`.
    fn lock(&mut self, name: &str) -> Result<()>;

    /// Takes a lock, and then reads what it protects.
    fn lock_and_query(&mut self, name: &str, sql: &str, params: &[Param]) -> Result<Vec<Row>> {
        self.lock(name)?;
        self.query(sql, params)
    }

    /// Frees the lock that was taken last.
    fn unlock(&mut self) -> Result<()>;

    fn holds_lock(&self) -> bool;

    /// Looks for damage, and for a lack of room, where the database does not do that itself.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }

    /// After rows were deleted, wipes what remains of them and gives their room back.
    fn reclaim(&mut self) -> Result<()> {
        Ok(())
    }

    /// Leaves the database so that the next process opens it quickly.
    fn close(&mut self) -> Result<()> {
        Ok(())
    }

    /// Fills in the schema's `{serial}`, an id column that numbers itself, and `{clustered}`, the
    /// suffix of a table that is only read by its primary key.
    fn dialect(&self) -> Dialect;
}

pub struct Dialect {
    pub serial: &'static str,
    pub clustered: &'static str,
    /// Whether a `{serial}` gives the id of a deleted last row again.
    pub reuses_ids: bool,
}
