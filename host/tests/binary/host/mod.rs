//! The host itself, whatever the guards.

mod commands;
mod config;
mod faults;
mod footer;
mod protocol;
mod sandbox;
mod stored;
mod swap;
