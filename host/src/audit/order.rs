//! The order of a replay. A session, its subagents and its forks share their state, so their steps
//! are played together, by time.

use std::collections::{BTreeMap, HashMap};

use indicatif::ProgressBar;
use jiff::Timestamp;

use super::find::Source;
use crate::agents::history::{Context, Entry, Transcript};

pub struct Member {
    pub source: Source,
    /// That of its first step.
    start: Context,
}

/// The transcripts of each conversation that has a step after `since`, oldest first.
pub fn conversations(
    sources: Vec<Source>,
    since: Option<Timestamp>,
    bar: &ProgressBar,
) -> Vec<Vec<Member>> {
    let member = |source: Source| {
        bar.tick();
        let first = (source.open)().ok().and_then(|mut transcript| transcript.next());
        Member { start: first.map(|entry| entry.context).unwrap_or_default(), source }
    };
    let mut members: Vec<Member> = sources.into_iter().map(member).collect();
    members.sort_by_key(|member| member.start.time);

    let mut conversations: Vec<Vec<Member>> = Vec::new();
    let mut places = HashMap::new();
    for member in members {
        let Context { session, parent, .. } = &member.start;
        let ids = parent.iter().chain([session]).map(|id| (member.source.agent, id.clone()));
        let ids: Vec<_> = ids.collect();
        let place = ids.iter().find_map(|id| places.get(id).copied()).unwrap_or_else(|| {
            conversations.push(Vec::new());
            conversations.len() - 1
        });
        places.extend(ids.into_iter().map(|id| (id, place)));
        conversations[place].push(member);
    }
    if let Some(since) = since {
        conversations.retain(|members| {
            bar.tick();
            members.iter().any(|member| reaches(&member.source, since))
        });
    }
    conversations
}

/// Whether the transcript may have a step after `since`.
fn reaches(source: &Source, since: Timestamp) -> bool {
    let is_late = |entry: Entry| entry.context.time.is_none_or(|time| time >= since);
    (source.open)().map_or(true, |mut transcript| transcript.any(is_late))
}

/// A transcript, with its next entry.
type Opened = (Entry, Transcript);

/// A conversation's entries by time, each with the number of its transcript. A transcript is open
/// only from its first step to its last.
pub struct Merged {
    members: Vec<Member>,
    /// By the time of its next entry, each transcript that has one. Nothing, before it is opened.
    next: BTreeMap<(Option<Timestamp>, usize), Option<Opened>>,
    pub damaged: usize,
    pub unreadable: Vec<String>,
}

impl Merged {
    pub fn new(members: Vec<Member>) -> Self {
        let next = members.iter().enumerate().map(|(at, it)| ((it.start.time, at), None)).collect();
        Merged { members, next, damaged: 0, unreadable: Vec::new() }
    }

    fn advance(&mut self, number: usize, mut transcript: Transcript) {
        match transcript.next() {
            Some(entry) => {
                self.next.insert((entry.context.time, number), Some((entry, transcript)));
            }
            None => self.damaged += transcript.damaged,
        }
    }
}

impl Iterator for Merged {
    type Item = (usize, Entry);

    fn next(&mut self) -> Option<(usize, Entry)> {
        loop {
            let ((_, number), opened) = self.next.pop_first()?;
            if let Some((entry, transcript)) = opened {
                self.advance(number, transcript);
                return Some((number, entry));
            }
            let Source { path, open, .. } = &self.members[number].source;
            match open() {
                Ok(transcript) => self.advance(number, transcript),
                Err(error) => self.unreadable.push(format!("{}: {error:#}", path.display())),
            }
        }
    }
}
