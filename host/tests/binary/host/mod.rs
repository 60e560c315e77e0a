//! The host itself, whatever the guards.

mod commands;
mod config;
mod faults;
mod fields;
mod footer;
mod lost;
mod managed;
mod protocol;
mod repository;
mod sandbox;
mod stored;
mod swap;
mod unwritable;
