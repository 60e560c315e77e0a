//! The owner's pause. It has its own file, so that it works while the store or the config is
//! broken. If that file cannot be written or removed, a marker stands in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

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

/// A pause that is in force.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    pub until: Timestamp,
    /// When it was written. A marker does not say.
    since: Option<Timestamp>,
}

/// For how long a pause holds for the managed guards; nothing if no guard is managed.
pub type Cap = Option<SignedDuration>;

impl Pause {
    pub fn until(until: Timestamp) -> Pause {
        Pause { until, since: None }
    }

    /// Until when it holds for every guard, if it still does. The cap applies here, where the pause
    /// is read, since the user can write the file.
    pub fn for_all_until(self, cap: Cap) -> Option<Timestamp> {
        let Some(cap) = cap else { return Some(self.until) };
        let now = Timestamp::now();
        let latest = self.since.unwrap_or(now).checked_add(cap).unwrap_or(Timestamp::MAX);
        let is_known = self.since.is_some() || self.until <= latest;
        Some(self.until.min(latest)).filter(|end| is_known && !cap.is_zero() && *end > now)
    }

    /// Whether it holds for every guard to its end.
    pub fn is_for_all(self, cap: Cap) -> bool {
        self.for_all_until(cap).is_some_and(|end| end.duration_until(self.until).as_secs() < 1)
    }

    /// "until …" in local time, and whether the managed guards are paused for as long.
    pub fn in_words(self, cap: Cap) -> String {
        let local = |time: Timestamp| {
            time.to_zoned_datetime(TimeZone::system()).strftime("%F %T %Z").to_string()
        };
        let exception = match self.for_all_until(cap) {
            _ if self.is_for_all(cap) => String::new(),
            Some(end) => format!(", the managed ones only until {}", local(end)),
            None => ", but the managed ones are on".into(),
        };
        format!("until {}{exception}", local(self.until))
    }
}

/// When the file last changed, by a time that its owner cannot set.
fn changed(file: &Path) -> Option<Timestamp> {
    let metadata = fs::metadata(file).ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Timestamp::new(metadata.ctime(), metadata.ctime_nsec() as i32).ok()
    }
    #[cfg(not(unix))]
    metadata.modified().ok()?.try_into().ok()
}

impl Home {
    fn pause_file(&self) -> PathBuf {
        self.state.join("paused")
    }

    /// When the guards come back on, if the owner has paused them.
    pub fn paused_until(&self) -> Option<Timestamp> {
        self.pauses().into_iter().max()
    }

    pub(crate) fn pause_in_force(&self) -> Option<Pause> {
        let until = self.paused_until()?;
        let since = changed(&self.pause_file()).filter(|_| self.written_pause() == Some(until));
        Some(Pause { until, since })
    }

    fn written_pause(&self) -> Option<Timestamp> {
        fs::read_to_string(self.pause_file()).ok()?.trim().parse().ok()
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
        let written = self.written_pause();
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
