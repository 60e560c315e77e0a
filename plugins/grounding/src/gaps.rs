//! What the model may have seen and the guard has not. Only that is left unflagged.

use hookgate_sdk::{Status, ToolCall, evidence, ledger};
use serde::{Deserialize, Serialize};

use crate::genre::Genre;
use crate::quantity::{self, Unit};
use crate::{hashes, turn};

/// A shorter text says nothing of what its missing part holds.
const MIN_SAMPLE_BYTES: usize = 2000;
/// Code with fewer has a test's made-up ids, and is no lock file or history.
const MIN_LISTED_HASHES: usize = 8;

/// A kind of thing that an answer can take from a text.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Link,
    Phrase,
    Hash,
    Figure(Unit),
    /// A figure that somebody chose, such as 30 seconds or 512 MB.
    RoundFigure,
    AnyFigure,
    /// A figure that a tool worked out or looked up in this turn, and no file of the workspace states.
    Measurement,
}

pub const ALL: [Kind; 5] =
    [Kind::Link, Kind::Phrase, Kind::Hash, Kind::AnyFigure, Kind::Measurement];

#[derive(Default, Serialize, Deserialize)]
pub struct Gaps {
    /// For each kind, the latest turn of which some were cut or lost.
    latest: Vec<(Kind, u64)>,
    /// The revision of the latest prompt that was read.
    #[serde(default)]
    prompt: u64,
}

impl Gaps {
    /// Notes the newest prompt as read. The guard may have been off or paused at the one before.
    pub fn follow_prompts(&mut self) {
        let prompts = ledger::session().last(2).prompts();
        match &prompts[..] {
            [earlier, _] if earlier.revision > self.prompt => self.add(&ALL, earlier.revision),
            [first] if evidence::taken_up_at().is_some() => self.add(&ALL, first.revision),
            _ => {}
        }
        self.prompt = prompts.last().map_or(self.prompt, |newest| newest.revision);
    }

    pub fn add(&mut self, kinds: &[Kind], turn: u64) {
        for kind in kinds {
            match self.latest.iter_mut().find(|(own, _)| own == kind) {
                Some((_, latest)) => *latest = turn.max(*latest),
                None => self.latest.push((*kind, turn)),
            }
        }
    }

    /// The kinds of which the model has lately seen some that are not kept.
    pub fn recent(&self) -> Vec<Kind> {
        let recent = turn::first_recent();
        let current = turn::current();
        if current > self.prompt || evidence::last_missed().is_some_and(|missed| missed > recent) {
            return ALL.into();
        }
        // A question that was refused leaves its call pending.
        let is_lost = |call: &&ledger::Call| {
            call.status() == Status::Pending && call.verdict == "allow" && !only_edits(&call.facts)
        };
        let lost = ledger::session().calls().iter().filter(is_lost).map(|call| call.position).max();
        let lost = lost.into_iter().flat_map(|position| ALL.map(|kind| (kind, position)));
        let is_recent = |(kind, at): &(Kind, u64)| {
            *at >= if *kind == Kind::Measurement { current } else { recent }
        };
        self.latest.iter().copied().chain(lost).filter(is_recent).map(|(kind, _)| kind).collect()
    }
}

/// What the missing part of a cut result could hold. Code and a program's output go on as they
/// began, but a page can hold anything.
pub fn behind_cut(genre: Genre, shown: &str) -> Vec<Kind> {
    match genre {
        Genre::Other => return ALL.into(),
        _ if shown.len() >= MIN_SAMPLE_BYTES => {}
        Genre::Code => return vec![Kind::Link, Kind::Phrase, Kind::AnyFigure],
        _ => return ALL.into(),
    }
    let mut kinds = vec![Kind::Phrase, Kind::RoundFigure];
    kinds.extend((genre == Genre::Document).then_some(Kind::AnyFigure));
    kinds.extend((genre == Genre::Output).then_some(Kind::Measurement));
    kinds.extend((genre != Genre::Code || shown.contains("://")).then_some(Kind::Link));
    let least = if genre == Genre::Code { MIN_LISTED_HASHES } else { 1 };
    kinds.extend((hashes::count(shown) >= least).then_some(Kind::Hash));
    quantity::scan(shown, |quantity| {
        let kind = Kind::Figure(quantity.unit);
        if (genre == Genre::Output || quantity.unit != Unit::None) && !kinds.contains(&kind) {
            kinds.push(kind);
        }
    });
    kinds
}

/// An editing tool's result only repeats what the model wrote.
pub fn only_edits(call: &ToolCall) -> bool {
    call.has_tag("file-edit") && call.segments.is_empty()
}

/// Whether the model got something other than this text: a picture, or a result that the agent kept.
pub fn is_unread(call: &ToolCall, status: &str, text: &str) -> bool {
    let is_picture = |path: &str| {
        let extension = path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        matches!(extension.as_str(), "png" | "jpg" | "jpeg" | "gif" | "webp" | "pdf")
    };
    let is_tool = call.segments.is_empty();
    let is_withheld =
        text.trim().is_empty() && (status != "ok" || is_tool && evidence::is_web(call));
    let has_picture = call.paths.iter().any(|file| is_picture(&file.path))
        || ["\"type\":\"image\"", "\"type\": \"image\""].iter().any(|block| text.contains(block))
        || call.tool.contains("screenshot");
    is_withheld || is_tool && has_picture
}
