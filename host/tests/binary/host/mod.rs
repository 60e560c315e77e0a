//! The host itself, whatever the guards.

mod approvals;
mod commands;
mod config;
mod config_layering;
mod faults;
mod footer;
mod modes;
mod protocol;
mod runs;
mod sandbox;
mod stored;
mod swap;
mod trust;
