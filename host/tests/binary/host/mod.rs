//! The host itself, whatever the guards.

mod addresses;
mod commands;
mod config;
mod failing;
mod faults;
mod fields;
mod footer;
mod lost;
mod origin;
mod protocol;
mod sandbox;
mod stored;
mod swap;
mod unwritable;
