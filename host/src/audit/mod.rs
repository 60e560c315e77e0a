//! `hookgate audit`: the agents' past conversations, replayed through the guards on scratch state.

mod find;
mod order;
mod replay;
mod report;

use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;

use self::order::Merged;
use self::replay::Replay;
pub use self::report::Report;
use crate::config::{Config, StoreSettings};
use crate::home::Home;
use crate::runtime::Runtime;
use crate::store::Store;

const NO_ROOM: &str = "cannot write a temporary file; set TMPDIR to a folder with room";

/// Audits these files and folders, or else each agent's usual ones.
pub fn run(paths: &[PathBuf], since: Option<Timestamp>, home: &Home) -> Result<Report> {
    let config = Config::of(home)?;
    // It draws only on a terminal.
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    bar.set_message("Looking for transcripts");
    let found = find::transcripts(paths, &bar)?;
    let mut report = Report::new(&config, home, &found);
    let count = found.sources.len();
    let conversations = order::conversations(found.sources, since, &bar);
    if conversations.is_empty() {
        return Ok(report);
    }

    bar.set_message("Compiling the guards");
    // A user who has no cache of compiled code is not given one.
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let cache = if home.cache.is_dir() { home.cache.clone() } else { scratch.path().into() };
    let runtime = Runtime::scratch_in(&without_records(config), &Home { cache, ..home.clone() })?;
    // Any later transcript may turn out to go on from an earlier one, so all state is kept.
    let runtime = runtime.on_store(Store::temporary());

    bar.set_style(ProgressStyle::with_template("{bar:40} {pos}/{len} transcripts, {msg}")?);
    bar.set_length(count as u64);
    bar.set_position((count - conversations.iter().map(Vec::len).sum::<usize>()) as u64);
    let mut replay = Replay::new(&runtime, since, &mut report)?;
    for conversation in conversations {
        let (agent, transcripts) = (conversation[0].source.agent, conversation.len());
        let mut merged = Merged::new(conversation);
        for (transcript, entry) in &mut merged {
            replay.entry(agent, transcript, entry).context(NO_ROOM)?;
            bar.set_message(format!("{} calls", replay.report.summary.calls));
        }
        replay.finish_conversation().context(NO_ROOM)?;
        replay.report.damaged += merged.damaged;
        replay.report.unreadable.extend(merged.unreadable);
        bar.inc(transcripts as u64);
    }
    Ok(report)
}

/// Nobody reads the scratch store's log, and the config's own store is not used.
fn without_records(mut config: Config) -> Config {
    config.file.log.text = false;
    config.file.store = StoreSettings::default();
    config
}
