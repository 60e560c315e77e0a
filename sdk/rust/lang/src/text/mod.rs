//! Reading prose quickly: words and sentences outside code and quotations, and lists of phrases
//! that are indexed at compile time, so that a fresh instance has nothing to build.
//!
//! ```
//! # extern crate hookgate_lang as hookgate_sdk;
//! use hookgate_sdk::{phrases, text::{Phrases, Prose}};
//!
//! static ABSOLUTE: Phrases = phrases!["always", "without a doubt", "can't fail"];
//!
//! let prose = Prose::new("Run `always --fast`.\nIt can’t fail.");
//! let sentence = prose.sentences().find(|s| ABSOLUTE.occurs_in(s.words)).unwrap();
//! assert_eq!((sentence.line, sentence.text), (2, "It can’t fail."));
//! ```
//!
//! [`Prose`] and [`Phrases`] answer "does it say this?". Rules about a sentence's shape need its
//! punctuation too: [`scan`] gives that, with [`Lexicon`] for word classes and [`Cues`] for patterns.

mod clauses;
mod cue;
mod lexicon;
mod markup;
mod phrases;
mod prose;
mod scan;
#[cfg(test)]
mod tests;
mod words;

pub use clauses::{Clauses, Kind, Token};
pub use cue::{Cue, CueHit, Cues};
pub use lexicon::Lexicon;
pub use markup::{Line, LineKind, lines};
#[doc(hidden)]
pub use phrases::index as __index;
pub use phrases::{Phrases, phrase_at};
pub use prose::{Prose, Sentence, window};
pub use scan::scan;
pub use words::{Word, words};
