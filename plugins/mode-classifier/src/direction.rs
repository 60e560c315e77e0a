//! The directions that practitioners have set in this thread.

use hookgate_sdk::inbound::topic;
use hookgate_sdk::state::Scope;
use hookgate_sdk::text::{Word, words};
use hookgate_sdk::{context, settings};

const MAX_DIRECTIONS: usize = 8;
const MAX_TOPICS: usize = 40;
const MAX_TEXT_BYTES: usize = 300;
const HOUR: u64 = 3_600_000;

/// The key of the kept directions, which every conversation of the store shares.
const KEPT: &str = "kept";

#[settings]
#[derive(Clone, Default)]
pub struct Direction {
    pub number: u32,
    /// Its opening, on one line.
    pub text: String,
    /// What it settles, if only one direction at a time can, such as `position`.
    pub settles: Option<String>,
    /// It holds in every conversation, until it is dropped.
    pub is_kept: bool,
    time: u64,
    topics: Vec<String>,
    /// The topics of the work that was done under it, such as "flyer".
    works: Vec<String>,
}

#[settings]
#[derive(Default)]
pub struct Directions {
    held: Vec<Direction>,
    last_number: u32,
    /// The one that the thread's last request gave or followed, so that "it" refers to it.
    subject: Option<u32>,
    /// Conversations do not wait for each other, so the kept ones are written only when they change.
    #[serde(skip)]
    has_changed_kept: bool,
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
        Direction { text, settles, time: context::time(), topics, ..Direction::default() }
    }

    /// Its number differs from one conversation to the next.
    fn is(&self, other: &Direction) -> bool {
        self.time == other.time && self.text == other.text
    }

    /// How long it still holds, if it was given for `hours`.
    pub fn hours_left(&self, hours: u32) -> u64 {
        (self.time + u64::from(hours) * HOUR).saturating_sub(context::time()).div_ceil(HOUR)
    }

    pub fn has_produced(&self, topic: &String) -> bool {
        self.works.contains(topic)
    }

    /// Takes out of its topics what it turns away from, as in "instead of the audit layer".
    pub fn leave_out(&mut self, words: &[Word]) {
        let left: Vec<String> = words.iter().filter_map(topic).collect();
        self.topics.retain(|own| !left.contains(own));
    }

    /// How many of `topics` it has. "Auditor" meets "audit".
    pub fn shares(&self, topics: &[String]) -> usize {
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
        let mut kept: Vec<Direction> = Scope::Store.get(KEPT).unwrap_or_default();
        directions.held.retain(|held| match held.is_kept {
            true => kept.iter().any(|other| other.is(held)),
            false => held.hours_left(hours) > 0,
        });
        kept.retain(|other| !directions.held.iter().any(|held| held.is(other)));
        for direction in kept {
            directions.last_number += 1;
            directions.held.push(Direction { number: directions.last_number, ..direction });
        }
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
        if self.has_changed_kept {
            Scope::Store
                .set(KEPT, &self.held.iter().filter(|held| held.is_kept).collect::<Vec<_>>());
        }
    }

    pub fn all(&self) -> &[Direction] {
        &self.held
    }

    /// Adds it in place of any that settles the same thing, and returns its number.
    pub fn add(&mut self, direction: Direction) -> u32 {
        self.remove_if(|old| old.settles.is_some() && old.settles == direction.settles);
        let passing = || self.held.iter().filter(|held| !held.is_kept);
        let oldest = passing().rev().nth(MAX_DIRECTIONS - 1).map(|held| held.number);
        self.remove_if(|held| Some(held.number) == oldest);
        self.has_changed_kept |= direction.is_kept;
        self.last_number += 1;
        self.held.push(Direction { number: self.last_number, ..direction });
        self.subject = Some(self.last_number);
        self.last_number
    }

    /// Makes it hold in every conversation. False if too many do already.
    pub fn keep(&mut self, number: u32) -> bool {
        let others = self.held.iter().filter(|held| held.is_kept && held.number != number);
        let has_room = others.count() < MAX_DIRECTIONS;
        for held in self.held.iter_mut().filter(|held| has_room && held.number == number) {
            held.is_kept = true;
            self.has_changed_kept = true;
        }
        has_room
    }

    /// Returns whether there was any.
    pub fn remove_if(&mut self, is_gone: impl Fn(&Direction) -> bool) -> bool {
        let gone: Vec<_> = self.held.extract_if(.., |held| is_gone(held)).collect();
        self.has_changed_kept |= gone.iter().any(|held| held.is_kept);
        !gone.is_empty()
    }

    /// Drops those that have most of `topics`, or with no topics the one being spoken of. Returns
    /// whether there was any.
    pub fn withdraw(&mut self, topics: &[String]) -> bool {
        let subject = self.subject;
        self.remove_if(|held| match topics {
            [] => Some(held.number) == subject,
            _ => held.shares(topics) * 2 > topics.len(),
        })
    }

    /// Notes that a request with these `topics` carries out that direction.
    pub fn follow(&mut self, number: u32, topics: &[String]) {
        self.subject = Some(number);
        if let Some(held) = self.held.iter_mut().find(|held| held.number == number) {
            held.works.retain(|work| !topics.contains(work));
            held.works.extend_from_slice(topics);
            held.works.drain(..held.works.len().saturating_sub(MAX_TOPICS));
        }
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

    /// The thread has turned to something else.
    pub fn leave(&mut self) {
        self.subject = None;
    }
}
