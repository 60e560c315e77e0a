//! Reading English for hookgate's guards. Guards use it through `hookgate-sdk`, which re-exports
//! all of it.
//!
//! [`text`] is supported like the rest of the SDK. [`inbound`] and [`claims`] are heuristics: their
//! signatures are stable, but their results may change in any release.

pub mod claims;
pub mod exceptions;
pub mod inbound;
pub mod text;
