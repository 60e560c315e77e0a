//! What this process last saw of a few sessions. It only saves work: an event still locks and reads
//! its root, and uses what is here only where the database says the same.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::store::records::SessionRecord;
use crate::sync::Unpoisoned;

const MAX_SESSIONS: usize = 16;
/// A larger record is not kept.
const MAX_BYTES: usize = 256 << 10;

pub struct Seen {
    pub member: String,
    pub root: String,
    /// The record, as it is stored and as it is parsed.
    pub data: String,
    pub record: SessionRecord,
}

/// Oldest first.
#[derive(Default)]
pub struct Recent(Mutex<VecDeque<Seen>>);

impl Recent {
    pub fn take(&self, member: &str) -> Option<Seen> {
        let mut all = self.0.lock().unpoisoned();
        let at = all.iter().position(|seen| seen.member == member)?;
        all.remove(at)
    }

    pub fn keep(&self, seen: Seen) {
        let mut all = self.0.lock().unpoisoned();
        all.retain(|other| other.member != seen.member);
        if seen.data.len() <= MAX_BYTES {
            all.push_back(seen);
        }
        if all.len() > MAX_SESSIONS {
            all.pop_front();
        }
    }
}
