//! What an audit found, as data and as one screen of text.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::find::Found;
use crate::config::Config;
use crate::home::Home;
use crate::redact::mask;
use crate::summary::Summary;
use crate::text::{count, one_line, printable};

const MAX_UNREADABLE_SHOWN: usize = 3;

#[derive(Serialize)]
pub struct Report {
    pub sessions: usize,
    /// The sessions by agent.
    agents: BTreeMap<&'static str, usize>,
    from: Option<Timestamp>,
    to: Option<Timestamp>,
    #[serde(flatten)]
    pub summary: Summary,
    /// The lines that were skipped.
    pub damaged: usize,
    pub unreadable: Vec<String>,
    /// The sessions whose workspace no longer exists.
    missing_workspaces: usize,
    /// The transcripts that were found, of any age.
    transcripts: usize,
    searched: Vec<String>,
}

impl Report {
    pub(super) fn new(config: &Config, home: &Home, found: &Found) -> Self {
        Report {
            sessions: 0,
            agents: BTreeMap::new(),
            from: None,
            to: None,
            summary: Summary::new(config, home.config()),
            damaged: 0,
            unreadable: found.unreadable.clone(),
            missing_workspaces: 0,
            transcripts: found.sources.len(),
            searched: found.places.iter().map(|place| place.display().to_string()).collect(),
        }
    }

    pub(super) fn note_session(&mut self, agent: &'static str, lacks_workspace: bool) {
        self.sessions += 1;
        *self.agents.entry(agent).or_default() += 1;
        self.missing_workspaces += usize::from(lacks_workspace);
    }

    pub(super) fn note_time(&mut self, time: Option<Timestamp>) {
        self.from = self.from.into_iter().chain(time).min();
        self.to = self.to.max(time);
    }

    fn write_heading(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let agents: Vec<_> =
            self.agents.iter().map(|(name, count)| format!("{name} {count}")).collect();
        write!(f, "Replayed {} ({})", count(self.sessions, "session"), agents.join(", "))?;
        let day =
            |time: Timestamp| time.to_zoned_datetime(TimeZone::system()).strftime("%F").to_string();
        match self.from.map(day).zip(self.to.map(day)) {
            Some((from, to)) if from == to => write!(f, " of {from}")?,
            Some((from, to)) => write!(f, " from {from} to {to}")?,
            None => {}
        }
        writeln!(f, ".\nNothing was run or changed. This is what hookgate would have done.")
    }

    /// What makes the figures less than exact.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.missing_workspaces > 0 && self.summary.stopped > 0 {
            caveats.push(format!(
                "{} ran in a folder that is gone. Without its git remotes, this may count too many stops.",
                count(self.missing_workspaces, "session")
            ));
        }
        if self.damaged > 0 {
            caveats.push(format!("Skipped {}.", count(self.damaged, "damaged line")));
        }
        let unreadable = self.unreadable.iter().take(MAX_UNREADABLE_SHOWN);
        caveats.extend(
            unreadable.map(|cause| format!("Could not read {}", one_line(&mask(cause), 300))),
        );
        if let Some(more @ 1..) = self.unreadable.len().checked_sub(MAX_UNREADABLE_SHOWN) {
            caveats.push(format!("Could not read {more} more; --json lists them."));
        }
        caveats
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sessions > 0 {
            self.write_heading(f)?;
            write!(f, "{}", self.summary)?;
        } else {
            match self.transcripts {
                0 => writeln!(f, "Found no transcripts. Looked in:")?,
                found => writeln!(
                    f,
                    "Found {}, but nothing to replay in the period. Looked in:",
                    count(found, "transcript")
                )?,
            }
            self.searched.iter().try_for_each(|place| writeln!(f, "  {}", printable(place)))?;
            writeln!(f, "`hookgate audit PATH` reads another file or folder.")?;
        }
        let caveats = self.caveats();
        if caveats.is_empty() {
            Ok(())
        } else {
            writeln!(f, "\n{}", printable(&caveats.join("\n")))
        }
    }
}
