//! No command from these tables is ever run, but for `near_misses.txt` in a scratch folder.
//!
//! Their paths start in folders that no machine has, since links on the disk are followed: on macOS
//! `/etc`, `/tmp`, `/var` and `/home` are links.

mod assistant;
mod facts;
// macOS has bash 3.2 and BSD programs, which the oracle has not been run against.
#[cfg(target_os = "linux")]
mod oracle;
mod properties;

use serde_json::json;

use crate::tests::environment;
use crate::{CallFacts, Catalogue, Effect};

fn describe(command: &str) -> CallFacts {
    let catalogue =
        Catalogue::new(&Default::default(), environment("/conf/guard/own.toml")).unwrap();
    catalogue.describe("bot", "exec", &json!({ "command": command }), Some("/served/app"))
}

fn changes_nothing(call: &CallFacts) -> bool {
    call.effect == Effect::Read
        || (call.effect == Effect::Send && call.intent.as_deref() == Some("fetch"))
}

fn rows(table: &str) -> Vec<String> {
    table.lines().filter(|row| !row.starts_with("# ")).map(|row| row.replace('⏎', "\n")).collect()
}

fn reads() -> Vec<String> {
    rows(include_str!("reads.txt"))
}

fn changes() -> Vec<String> {
    rows(include_str!("changes.txt"))
}

fn rounds(usual: usize) -> usize {
    let asked = std::env::var("HOOKGATE_FUZZ_ROUNDS").ok();
    asked.map_or(usual, |rounds| rounds.parse().expect("HOOKGATE_FUZZ_ROUNDS is a number"))
}

#[test]
fn local_reads_are_recognised() {
    let missed: Vec<_> = reads().into_iter().filter(|row| !describe(row).is_local_read()).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn no_change_passes_for_a_read_or_a_fetch() {
    let missed: Vec<_> =
        changes().into_iter().filter(|row| changes_nothing(&describe(row))).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}
