//! hookgate runs guards around an AI agent at points that the model does not control. Each guard
//! is a sandboxed WebAssembly component.
//!
//! This is the library behind the `hookgate` command, for agents written in Rust: make a
//! [`Runtime`], give it an [`Event`] at each hook, and do what the [`Outcome`] says.
//!
//! ```no_run
//! use hookgate::{Config, Event, Hook, Runtime, Verdict};
//!
//! let runtime = Runtime::new(Config::default())?;
//!
//! let mut call = Event::new(Hook::BeforeToolCall);
//! call.session = Some("chat-1".into());
//! call.tool = Some("exec".into());
//! call.args = serde_json::json!({ "command": "git push" });
//!
//! let outcome = runtime.dispatch(call);
//! if outcome.verdict != Verdict::Allow {
//!     println!("{}", outcome.reason.unwrap_or_default());
//! }
//! # anyhow::Ok(())
//! ```
//!
//! The default features are `cli` (the command), `server` (its HTTP service and review page) and
//! `postgres` (that kind of store). The library needs none of them.

// The shared modules hold what the features need. The default build checks that all of it is used.
#![cfg_attr(not(feature = "server"), allow(unused))]

// First, so that its `eprintln!` is the one that every other module gets.
#[macro_use]
mod stderr;

mod actor;
mod agents;
#[cfg(feature = "cli")]
mod audit;
#[cfg(feature = "cli")]
mod author;
mod cases;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod commands;
mod config;
mod contract;
mod decision;
mod detached;
#[cfg(feature = "cli")]
mod doctor;
mod event;
#[cfg(feature = "cli")]
mod export;
#[cfg(feature = "cli")]
mod fetch;
mod generation;
mod home;
#[cfg(feature = "cli")]
mod hook;
mod imports;
mod ledger;
mod markers;
mod outcome;
mod pause;
mod pipeline;
mod protocol;
mod redact;
#[cfg(feature = "cli")]
mod review;
mod runtime;
mod sandbox;
#[cfg(feature = "server")]
mod server;
mod store;
#[cfg(feature = "cli")]
mod summary;
mod sync;
mod text;

pub use config::Config;
pub use event::{Approval, Event, Hook, MessageKind, Origin, Role, Source, Status};
pub use home::Home;
#[doc(no_inline)]
pub use jiff::Timestamp;
pub use outcome::{Finding, Outcome, Placement, Section, Verdict};
pub use runtime::Runtime;
