//! Sessions that took in third-party text while the database was down. Each is recorded as a file,
//! which outlives a one-shot process, or in memory if the disk is full.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use crate::event::Event;
use crate::home::open_private;
use crate::sync::Unpoisoned;
use crate::text;

#[derive(Default)]
pub struct MissedTaint {
    folder: Option<PathBuf>,
    sessions: Mutex<HashSet<String>>,
}

/// The keys of the event's parent and session, in that order. A subagent is recorded under its
/// parent, which is sure to have more events.
fn keys(event: &Event) -> impl Iterator<Item = String> {
    event.parent_session.iter().chain(&event.session).map(|id| text::digest(&[event.agent(), id]))
}

impl MissedTaint {
    pub fn in_folder(folder: PathBuf) -> MissedTaint {
        MissedTaint { folder: Some(folder), ..MissedTaint::default() }
    }

    pub fn note(&self, event: &Event) {
        let Some(key) = keys(event).next() else { return };
        if self.folder.as_ref().is_none_or(|folder| open_private(&folder.join(&key)).is_err()) {
            self.sessions.lock().unpoisoned().insert(key);
        }
    }

    /// Whether the event's session has missed taint. Clears the record.
    pub fn take(&self, event: &Event) -> bool {
        keys(event).any(|key| {
            let remove_file_in = |folder: &PathBuf| fs::remove_file(folder.join(&key)).is_ok();
            self.folder.as_ref().is_some_and(remove_file_in)
                || self.sessions.lock().unpoisoned().remove(&key)
        })
    }
}
