//! Tests through the real binary and real components, in one test binary to keep linking short.
//! A test that is only events, commands and expectations belongs in `../scenarios`.

mod agents;
mod audit;
mod author;
mod bundles;
mod claims;
mod host;
mod policies;
mod safety;
mod secrets;
mod service;
mod support;
mod tools;
