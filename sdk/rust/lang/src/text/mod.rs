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
//! There are two tokenisers. [`Prose`] and [`Phrases`] answer "does it say this?": `it's` is one
//! word, and `plan-mode` two. Rules about a sentence's shape need its punctuation too, and use
//! [`scan`]: there `it's` is two tokens, and `plan-mode` one. These macros refuse at build time
//! what their tokeniser could never match:
//!
//! | | With [`Prose`] | With [`scan`] |
//! |---|---|---|
//! | Lists from a file | [`phrase_lists!`](crate::phrase_lists) | [`word_classes!`](crate::word_classes) |
//! | A few words | [`word_is!`](crate::word_is) | [`is!`](crate::is) |
//! | Patterns | | [`starts!`](crate::starts), [`ends!`](crate::ends), [`cues!`](crate::cues) |
//!
//! # Files of lists
//!
//! ```text
//! # A comment. One directly above a name documents that list.
//! [ADVICE]
//! how (do|can|should) (i|we) become, any (good)? tips
//! best practice(s)?
//! ```
//!
//! Commas and line breaks separate entries, which are in lower case. `(a|b)` is a choice, and `(a)?`
//! is optional. A malformed, repeated or unmatchable entry fails the build with its file and line.

mod bytes;
#[doc(hidden)]
pub mod check;
mod classes;
mod clauses;
mod cue;
mod gate;
mod key;
mod lexicon;
mod macros;
mod markup;
mod phrases;
mod prose;
mod scan;
#[cfg(test)]
mod tests;
mod token;
mod words;

pub use bytes::find_byte;
pub use classes::{Classes, Vocabulary};
pub use clauses::Clauses;
pub use cue::{Cue, CueHit, Cues};
#[doc(hidden)]
pub use gate::Gate as __Gate;
#[doc(hidden)]
pub use hookgate_sdk_macros::{read_cues as __read_cues, read_lists as __read_lists};
pub use lexicon::Lexicon;
pub use markup::{Line, LineKind, lines};
#[doc(hidden)]
pub use phrases::index as __index;
pub use phrases::{Phrases, phrase_at};
pub use prose::{Prose, Sentence, window};
pub use scan::{scan, scan_where};
pub use token::{Kind, Token};
pub use words::{Word, each_word, words};
