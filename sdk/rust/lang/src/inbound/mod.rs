//! Reading an inbound message: the sender's own words, and what kind of message they make.
//!
//! ```
//! # extern crate hookgate_lang as hookgate_sdk;
//! use hookgate_sdk::inbound::Message;
//!
//! let message = Message::new("[Wed 2026-03-11 23:51 PDT] How much free disk space?");
//! assert_eq!(message.text(), "How much free disk space?");
//! assert_eq!(message.needs()[0].category, "system");
//! assert!(Message::new("ok, do it").is_acknowledgement());
//! assert!(Message::new("Thanks, good night!").is_small_talk());
//! ```

mod chat;
mod envelope;
mod follow_up;
mod literals;
mod message;
mod models;
mod musing;
mod needs;
mod orders;
mod pasted;
mod records;
mod shape;
mod topics;

pub use chat::is_silence;
pub use message::Message;
pub use models::{GPT_5_AND_LATER, model_matches};
pub use musing::is_musing;
pub use needs::{CATEGORIES, Need};
pub use orders::{has_order, is_go_ahead, offer, opens_with_yes};
pub use shape::{after_preamble, clauses, find_phrase};
pub use topics::topic;
