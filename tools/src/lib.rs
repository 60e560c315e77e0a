//! Turns any agent's tool call into [`CallFacts`] that mean the same for every agent.
//!
//! A [`Catalogue`] looks the tool up, and reads a shell command down to each program's options.
//! What tools and programs do is data: the files in `data/`, and each [`Agent`]'s own. Whatever is
//! not understood counts as running code.
//!
//! This crate is a part of [hookgate](https://docs.rs/hookgate), kept apart so that it builds and
//! tests without wasmtime. Its Rust API may change in any release.

mod added;
mod arguments;
mod call;
mod catalogue;
mod checkout;
mod contacts;
mod entry;
mod environment;
mod facts;
mod guess;
mod kubernetes;
mod losses;
mod mcp;
mod patch;
mod paths;
mod program;
mod proposal;
mod protection;
mod reminder;
mod repository;
mod shell;
mod sql;
mod tables;
pub mod tags;
#[cfg(test)]
mod tests;
mod unlisted;
pub mod values;

pub use catalogue::Catalogue;
pub use checkout::Checkout;
pub use entry::ToolEntry;
pub use environment::{Agent, Environment};
pub use facts::{
    Access, AddedText, CallFacts, Command, Control, Details, Effect, PathUse, SeenValue, Segment,
};
pub use kubernetes::{Kubeconfig, Kubernetes};
pub use losses::{Destroys, Loss, Made};
pub use paths::normalize;
pub use program::Program;
pub use proposal::propose;
pub use protection::REPOSITORY_RULES;
pub use repository::Repository;
pub use tables::LazyTables;
