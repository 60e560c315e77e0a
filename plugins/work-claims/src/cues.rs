//! The ways of reporting work as done.

use hookgate_sdk::cues;
use hookgate_sdk::text::Cues;

use crate::work::Work::{self, *};

/// How a phrase becomes a report.
#[derive(Clone, Copy)]
pub enum Voice {
    /// The writer must be its subject: "I pushed", "Pushed.", "I committed and pushed".
    Own,
    /// It states a result: "the tests pass".
    Result,
    /// It states the result of a test command: "`cargo test` passes".
    Command,
}

use Voice::*;

pub static CUES: Cues<(Work, Voice)> = cues!("words/cues/reports.txt");
