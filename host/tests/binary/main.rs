//! Tests through the real binary and real components, in one test binary to keep linking short.

mod agents;
mod author;
mod bundles;
mod claims;
mod host;
mod safety;
mod service;
mod support;
mod tools;
