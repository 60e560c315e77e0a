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
}

pub const ALL: [Kind; 4] = [Kind::Link, Kind::Phrase, Kind::Hash, Kind::AnyFigure];

#[derive(Default, Serialize, Deserialize)]
pub struct Gaps {
    /// For each kind, the latest turn of which some were cut or lost.
    latest: Vec<(Kind, u64)>,
    /// The first turn that was read. The guard may have been switched on late.
    first: Option<u64>,
}

impl Gaps {
    pub fn start(&mut self, turn: u64) {
        self.first.get_or_insert(turn);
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
        let is_lost = |call: &ledger::Call| {
            let is_unseen = self.first.is_none_or(|first| call.position < first);
            // A question that was refused leaves its call pending.
            let is_pending = call.status() == Status::Pending && call.verdict == "allow";
            call.position > recent && (is_pending || is_unseen) && !only_edits(&call.facts)
        };
        if ledger::session().calls().iter().any(is_lost) {
            return ALL.into();
        }
        self.latest.iter().filter(|(_, turn)| *turn >= recent).map(|(kind, _)| *kind).collect()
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
