//! Past conversations, from the agents' own transcripts. No agent documents its format, so a reader
//! passes over the rows that it does not know.

pub mod database;
pub mod lines;
mod step;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;

use self::database::Database;
use self::lines::Rows;
pub use self::step::{Call, Context, Entry, Step, Steps};
use crate::event::Status;

/// Where one agent keeps its conversations, and in what form.
pub trait History: Sync {
    /// The files and folders that usually hold them, whether or not they exist.
    fn places(&self) -> Result<Vec<PathBuf>>;

    /// Whether only this agent writes such a row in a file of JSON lines.
    fn recognises(&self, row: &Value) -> bool;

    /// Whether only this agent gives a file such a name. That decides between two that write the
    /// same rows.
    fn names(&self, _file: &Path) -> bool {
        false
    }

    /// A reader for the rows of that file.
    fn reader(&self, file: &Path) -> Box<dyn Reader>;

    /// The transcripts in a database, if it is this agent's.
    fn in_database(&self, _: &Rc<Database>) -> Result<Option<Vec<Open>>> {
        Ok(None)
    }
}

/// Turns one transcript's rows into steps.
pub trait Reader {
    fn read(&mut self, row: &Value, steps: &mut Steps);
}

/// Starts to read a transcript from its beginning.
pub type Open = Box<dyn Fn() -> Result<Transcript>>;

/// A transcript's entries, read as they are needed.
pub struct Transcript {
    rows: Rows,
    reader: Box<dyn Reader>,
    steps: Steps,
    /// How many rows so far could not be read.
    pub damaged: usize,
}

impl Transcript {
    pub fn new(rows: Rows, reader: Box<dyn Reader>) -> Self {
        Transcript { rows: Box::new(rows.fuse()), reader, steps: Steps::default(), damaged: 0 }
    }
}

impl Iterator for Transcript {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        loop {
            if let Some(entry) = self.steps.take() {
                return Some(entry);
            }
            match self.rows.next() {
                Some(Some(row)) => self.reader.read(&row, &mut self.steps),
                Some(None) => self.damaged += 1,
                None => {
                    self.steps.end_turn();
                    return self.steps.take();
                }
            }
        }
    }
}

/// How a failed call ended in an agent whose plugin uses `js/conversation.js`.
pub fn failure(text: &str) -> Status {
    if text.starts_with("hookgate stopped this call.") { Status::Blocked } else { Status::Error }
}

/// The items of a JSON list. Anything else has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A JSON text. Anything else is empty.
pub fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A JSON text that is not empty.
pub fn owned(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(String::from)
}

/// The texts of a message's content, which is one text or a list of blocks.
pub fn blocks(content: &Value) -> impl Iterator<Item = &str> {
    content.as_str().into_iter().chain(items(content).filter_map(|block| block["text"].as_str()))
}

/// All of them as one.
pub fn text_of(content: &Value) -> String {
    blocks(content).collect::<Vec<_>>().join("\n")
}

/// The value that a JSON text spells, as a call's arguments do. Anything else stays as it is.
pub fn unquoted(value: &Value) -> Value {
    value.as_str().and_then(|json| lines::parse(json.as_bytes())).unwrap_or_else(|| value.clone())
}
