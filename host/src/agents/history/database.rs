//! An agent's SQLite database, which may be in use and must stay as it is.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Params, Row};
use ruzstd::decoding::StreamingDecoder;
use serde_json::Value;

use super::lines::Rows;
use crate::event::MAX_EVENT_BYTES;

pub struct Database {
    connection: Connection,
}

impl Database {
    /// Nothing, if the file is no database.
    pub fn open(path: &Path) -> Result<Option<Rc<Database>>> {
        let mut header = Vec::new();
        File::open(path)?.take(16).read_to_end(&mut header)?;
        if header != b"SQLite format 3\0" {
            return Ok(None);
        }
        let path = path.canonicalize()?;
        let has = |suffix: &str| Path::new(&format!("{}{suffix}", path.display())).exists();
        // Even a reader creates the write-ahead log and writes to its index, unless told not to.
        let option = match (has("-wal"), has("-shm")) {
            (false, _) => "immutable=1",
            (true, true) => "readonly_shm=1",
            (true, false) => "mode=ro",
        };
        let address =
            url::Url::from_file_path(&path).map_err(|()| anyhow!("its path is unusable"))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("{address}?{option}"), flags)?;
        Ok(Some(Rc::new(Database { connection })))
    }

    pub fn has_column(&self, table: &str, column: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM pragma_table_info(?1) WHERE name = ?2";
        Ok(!self.query(sql, [table, column])?.is_empty())
    }

    /// Each row as an object, so that a column that one release lacks is merely null.
    pub fn query(&self, sql: &str, params: impl Params) -> Result<Vec<Value>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let names: Vec<String> = statement.column_names().map(Into::into).collect();
        let object = |row: &Row| {
            let field = |(at, name): (usize, &String)| Ok((name.clone(), json(row.get_ref(at)?)));
            names.iter().enumerate().map(field).collect::<rusqlite::Result<Value>>()
        };
        Ok(statement.query_map(params, object)?.collect::<Result<_, _>>()?)
    }

    /// The rows of `table` that have this `session_id`, by the number in the column `order`.
    pub fn session_rows(self: &Rc<Self>, table: &str, order: &'static str, session: &str) -> Rows {
        let sql = format!(
            "SELECT * FROM {table} WHERE session_id = ?1 AND {order} > ?2 ORDER BY {order} LIMIT 32"
        );
        let (database, session) = (self.clone(), session.to_owned());
        let mut after = Some(i64::MIN);
        let mut page = VecDeque::new();
        Box::new(std::iter::from_fn(move || {
            if page.is_empty() {
                let Ok(rows) = database.query(&sql, (&session, after.take()?)) else {
                    return Some(None);
                };
                after = rows.last().and_then(|row| row[order].as_i64());
                page = rows.into();
            }
            page.pop_front().map(Some)
        }))
    }
}

/// A blob is taken for text that Zstandard has compressed.
fn json(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(blob) => {
            let text =
                StreamingDecoder::new(blob).ok().map(|text| text.take(MAX_EVENT_BYTES as u64));
            text.and_then(|text| std::io::read_to_string(text).ok()).into()
        }
    }
}
