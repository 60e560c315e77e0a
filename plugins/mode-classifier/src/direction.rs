//! The directions that practitioners have set in this thread.

use hookgate_sdk::inbound::topic;
use hookgate_sdk::state::Scope;
use hookgate_sdk::text::{Word, words};
use hookgate_sdk::{context, settings};

const MAX_DIRECTIONS: usize = 8;
const MAX_TOPICS: usize = 40;
const MAX_TEXT_BYTES: usize = 300;
const HOUR: u64 = 3_600_000;

#[settings]
#[derive(Clone, Default)]
pub struct Direction {
    pub number: u32,
    /// Its opening, on one line.
    pub text: String,
    /// What it settles, if only one direction at a time can, such as `position`.
    pub settles: Option<String>,
    time: u64,
    topics: Vec<String>,
}

#[settings]
#[derive(Default)]
pub struct Directions {
    held: Vec<Direction>,
    last_number: u32,
    /// The one that the thread's last request gave or followed, so that "it" refers to it.
    subject: Option<u32>,
}

/// As release 1.0 stored them, without their text.
#[settings]
#[derive(Default)]
struct Former {
    given: Vec<(u64, Vec<String>)>,
    is_subject: bool,
}

impl Direction {
    pub fn new(text: &str, settles: Option<String>) -> Self {
        let topics = words(text).iter().filter_map(topic).take(MAX_TOPICS).collect();
        let parts = text.split(|c: char| c.is_whitespace() || c.is_control());
        let mut text = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        if text.len() > MAX_TEXT_BYTES {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            text.push('…');
        }
        Direction { number: 0, text, settles, time: context::time(), topics }
    }

    /// Takes out of its topics what it turns away from, as in "instead of the audit layer".
    pub fn leave_out(&mut self, words: &[Word]) {
        let left: Vec<String> = words.iter().filter_map(topic).collect();
        self.topics.retain(|own| !left.contains(own));
    }

    /// How many of `topics` it has. "Auditor" meets "audit".
    fn shares(&self, topics: &[String]) -> usize {
        let extends = |long: &str, short: &str| {
            long.strip_prefix(short).is_some_and(|end| matches!(end, "" | "or" | "er"))
        };
        let has =
            |stem: &&String| self.topics.iter().any(|own| extends(own, stem) || extends(stem, own));
        topics.iter().filter(has).count()
    }
}

impl Directions {
    pub fn load(hours: u32) -> Self {
        let mut directions = Scope::Session.get("held").unwrap_or_else(Self::former);
        let now = context::time();
        directions.held.retain(|held| now.saturating_sub(held.time) < u64::from(hours) * HOUR);
        directions
    }

    fn former() -> Self {
        let former: Former = Scope::Session.get("directions").unwrap_or_default();
        let mut directions = Self::default();
        for (time, topics) in former.given {
            directions.add(Direction {
                time,
                text: topics.join(" "),
                topics,
                ..Direction::default()
            });
        }
        directions.subject = directions.subject.filter(|_| former.is_subject);
        directions
    }

    pub fn save(&self) {
        if self.last_number > 0 {
            Scope::Session.set("held", self);
        }
    }

    pub fn all(&self) -> &[Direction] {
        &self.held
    }

    /// Adds it in place of any that settles the same thing, and returns its number.
    pub fn add(&mut self, direction: Direction) -> u32 {
        self.held.retain(|old| old.settles.is_none() || old.settles != direction.settles);
        if self.held.len() == MAX_DIRECTIONS {
            self.held.remove(0);
        }
        self.last_number += 1;
        self.held.push(Direction { number: self.last_number, ..direction });
        self.subject = Some(self.last_number);
        self.last_number
    }

    pub fn remove(&mut self, number: u32) -> Option<Direction> {
        let at = self.held.iter().position(|held| held.number == number)?;
        Some(self.held.remove(at))
    }

    pub fn clear(&mut self) {
        self.held.clear();
    }

    /// Drops those that have most of `topics`, or with no topics the one being spoken of. Returns
    /// whether there was any.
    pub fn withdraw(&mut self, topics: &[String]) -> bool {
        let (before, subject) = (self.held.len(), self.subject);
        self.held.retain(|held| match topics {
            [] => Some(held.number) != subject,
            _ => held.shares(topics) * 2 <= topics.len(),
        });
        self.held.len() < before
    }

    /// The one that shares most with `topics`; of equals, the latest.
    pub fn about(&self, topics: &[String]) -> Option<&Direction> {
        self.held
            .iter()
            .filter(|held| held.shares(topics) > 0)
            .max_by_key(|held| held.shares(topics))
    }

    pub fn subject(&self) -> Option<&Direction> {
        self.held.iter().find(|held| Some(held.number) == self.subject)
    }

    pub fn set_subject(&mut self, number: Option<u32>) {
        self.subject = number;
    }
}
