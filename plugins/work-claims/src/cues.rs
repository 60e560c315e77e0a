//! The ways of reporting work as done.

use hookgate_sdk::cues;
use hookgate_sdk::text::Cues;

use crate::test_runs::Extent;
use crate::work::Work::{self, *};

/// How a phrase becomes a report.
#[derive(Clone, Copy)]
pub enum Voice {
    /// The writer must be its subject: "I pushed", "Pushed.", "I committed and pushed".
    Own,
    /// It states a result: "the tests pass".
    Result,
    /// It states a result if a test command or a count leads to it: "`cargo test` passes", "37 passed".
    Summary,
    /// It reports the work only if this turn's prompt asked for it: "Sent!", "It is live".
    Answer,
}

use Voice::*;

/// The words around it narrow or widen this.
const PASS: Work = TestsPass(Extent::Latest);

pub static CHECKS: Cues<(Work, Voice)> = cues!("words/cues/checks.txt");
pub static REPORTS: Cues<(Work, Voice)> = cues!("words/cues/reports.txt");
pub static CONFIRMATIONS: Cues<(Work, Voice)> = cues!("words/cues/confirmations.txt");
