//! The ways of saying "this cannot be wrong".

use hookgate_sdk::cues;
use hookgate_sdk::text::Cues;

/// How a phrase claims certainty, which decides the exceptions that apply to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    /// In so many words: "everyone knows".
    Outright,
    /// By stressing a statement: "definitely".
    Emphatic,
    /// By a word that can also mean "in a clear way": "clearly".
    Evident,
    /// By allowing no exception: "is impossible".
    Universal,
    /// The same, of the future: "will never".
    Forecast,
    /// The same, if success or failure follows: "always wins", not "always returns".
    Outcome,
    /// By crediting a named authority: "exactly what Gartner predicted".
    Attributed,
    /// In capitals: "this WILL work".
    Shouted,
    /// By a sentence that closes the discussion: "Period."
    Final,
}

use Tone::*;

/// Words that add force to a statement.
pub static EMPHASIS: Cues<Tone> = cues!("words/cues/emphasis.txt");

/// Statements that allow no exception.
pub static UNIVERSALS: Cues<Tone> = cues!("words/cues/universals.txt");
