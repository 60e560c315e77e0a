//! The host itself, whatever the guards.

mod addresses;
mod commands;
mod config;
mod failing;
mod faults;
mod fields;
mod footer;
mod lost;
mod managed;
mod origin;
mod protocol;
mod repository;
mod sandbox;
mod stored;
mod stored_1_1;
mod swap;
mod unwritable;
