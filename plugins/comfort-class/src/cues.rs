//! Reassuring verdicts, and the signs that their opposite was considered.

use hookgate_sdk::cues;
use hookgate_sdk::text::Cues;

pub static VERDICTS: Cues<()> = cues!("words/cues/verdicts.txt");

#[derive(PartialEq)]
pub enum Doubt {
    /// A risk, counter-case or check, unless it is denied.
    Named,
    /// Counts as it stands, negation included.
    Admission,
}

use Doubt::*;

pub static DOUBTS: Cues<Doubt> = cues!("words/cues/doubts.txt");
