//! The owner's pause. It has its own file, so that it works while the store or the config is
//! broken. If that file cannot be written or removed, a marker stands in.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::home::{Home, write_private};
use crate::markers::Markers;

/// Each is followed by the end of a pause, in milliseconds.
const PAUSED: &str = "paused-";
const RESUMED: &str = "resumed-";

fn marker(kind: &str, until: Timestamp) -> String {
    format!("{kind}{}", until.as_millisecond())
}

fn end_of(name: &str, kind: &str) -> Option<Timestamp> {
    Timestamp::from_millisecond(name.strip_prefix(kind)?.parse().ok()?).ok()
}

impl Home {
    fn pause_file(&self) -> PathBuf {
        self.state.join("paused")
    }

    /// When the guards come back on, if the owner has paused them.
    pub fn paused_until(&self) -> Option<Timestamp> {
        self.pauses().into_iter().max()
    }

    /// The ends of the pauses in force.
    fn pauses(&self) -> Vec<Timestamp> {
        let markers = Markers::of(self);
        let mut names = markers.in_state_folder();
        let mut spare = markers.in_spare_folders();
        // An agent's sandbox may allow writing to a spare folder, so a pause there counts only
        // while the state folder cannot take one.
        spare.retain(|name| !name.starts_with(PAUSED) || markers.needs_spares());
        names.extend(spare);
        let written = fs::read_to_string(self.pause_file()).ok();
        let written = written.and_then(|text| text.trim().parse().ok());
        let ends = names.iter().filter_map(|name| end_of(name, PAUSED)).chain(written);
        ends.filter(|until| *until > Timestamp::now() && !names.contains(&marker(RESUMED, *until)))
            .collect()
    }

    /// Replaces any earlier pause. Returns whether this one ends early once the state folder can be
    /// written again.
    pub(crate) fn pause(&self, until: Timestamp) -> Result<bool> {
        self.resume()?;
        if write_private(&self.pause_file(), until.to_string().as_bytes()).is_ok() {
            return Ok(false);
        }
        let markers = Markers::of(self);
        markers.set(&marker(PAUSED, until)).context("the guards were not paused")?;
        Ok(!markers.in_state_folder().contains(&marker(PAUSED, until)))
    }

    pub(crate) fn resume(&self) -> Result<()> {
        let markers = Markers::of(self);
        // Whatever cannot be removed is cancelled below.
        let _ = fs::remove_file(self.pause_file());
        for name in markers.all() {
            let is_over = end_of(&name, RESUMED).is_some_and(|until| until <= Timestamp::now());
            if is_over || name.starts_with(PAUSED) {
                markers.remove(&name);
            }
        }
        self.pauses().into_iter().try_for_each(|until| {
            let cancelled = markers.set(&marker(RESUMED, until));
            cancelled.with_context(|| format!("the guards stay paused until {until:.0}"))
        })
    }
}
