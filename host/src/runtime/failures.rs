//! Counts how new guards fare on live traffic, and rolls back one that keeps failing.
//!
//! The counts are files with a byte for each call, so that one-shot processes share them. There is
//! one for each hook, since a guard may work at one and always fail at another.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use anyhow::Result;

use crate::decision::{Action, Decision, Step};
use crate::event::Hook;
use crate::generation::Manifest;
use crate::generation::archive::Archive;
use crate::generation::trials::{Trial, Trials};
use crate::home::{Home, create_private_folder};
use crate::outcome::Finding;
use crate::pipeline::TIME_IS_UP;
use crate::text;

/// A guard is rolled back once it has failed this often at a hook, and more often than not.
const MIN_FAILURES: usize = 10;
/// After this many passes at a hook, no failure there rolls it back.
const PROVEN: usize = 50;
/// Failing on more than this says little about a guard, and is easy to bring about.
const MAX_INPUT_BYTES: usize = 16 << 10;

const PASS: u8 = b'.';
const FAILURE: u8 = b'x';

/// The processor time that this process has used.
fn cpu_time() -> Option<Duration> {
    #[cfg(unix)]
    {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is valid for writing.
        if unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) } == 0 {
            return Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32));
        }
    }
    None
}

/// Makes a decision, and counts it.
pub fn counting(
    home: &Home,
    trials: &Trials,
    manifest: &Manifest,
    decide: impl FnOnce() -> Decision,
) -> Decision {
    let start = cpu_time();
    let decision = decide();
    let cpu = cpu_time().zip(start).map(|(end, start)| end.saturating_sub(start));
    count(home, trials, manifest, &decision, cpu);
    decision
}

/// Trouble with the files only delays a rollback.
fn count(
    home: &Home,
    trials: &Trials,
    manifest: &Manifest,
    decision: &Decision,
    cpu: Option<Duration>,
) {
    // With the store down, any guard may fail. A command is not the agent's traffic.
    if decision.outcome.error.is_some() || decision.event.hook == Hook::Command {
        return;
    }
    for trial in trials.open.iter().filter(|trial| !trial.is_over()) {
        let Some(step) = decision.steps.iter().rfind(|step| step.plugin == trial.guard) else {
            continue;
        };
        let has_failed = step.did == Some(Action::Error);
        let had_no_time = |error: &str| error.contains(TIME_IS_UP);
        let is_excused = || {
            is_oversize(decision)
                || was_starved(step, manifest, cpu)
                || error_of(decision, trial).is_some_and(had_no_time)
        };
        if has_failed && is_excused() {
            continue;
        }
        if let Err(error) = count_call(&Archive::of(home), trial, decision, has_failed) {
            tracing::debug!("a call of {} was not counted: {error:#}", trial.guard);
        }
    }
}

fn error_of<'a>(decision: &'a Decision, trial: &Trial) -> Option<&'a str> {
    let mut findings = decision.outcome.findings.iter();
    let error = findings.find(|one| one.plugin == trial.guard && one.rule == Finding::PLUGIN_ERROR);
    error.map(|error| error.message.as_str())
}

fn is_oversize(Decision { event, .. }: &Decision) -> bool {
    event.text().len() + event.args.to_string().len() > MAX_INPUT_BYTES
}

/// Whether it ran out of time because a busy or sleeping machine hardly let it run.
fn was_starved(step: &Step, manifest: &Manifest, cpu: Option<Duration>) -> bool {
    let guard = manifest.guards.iter().find(|guard| guard.name == step.plugin);
    let deadline = guard.map_or(Duration::MAX, |guard| guard.policy.limits.deadline);
    Duration::from_micros(step.micros) >= deadline && cpu.is_none_or(|cpu| cpu < deadline / 4)
}

fn count_call(archive: &Archive, trial: &Trial, decision: &Decision, failed: bool) -> Result<()> {
    let hook = decision.event.hook;
    let folder = archive.trial_folder(trial);
    let path = folder.join(hook.as_str());
    let calls = fs::read(&path).unwrap_or_default();
    let passes = calls.iter().filter(|call| **call == PASS).count();
    if passes >= PROVEN {
        return Ok(());
    }
    create_private_folder(&folder)?;
    let mut file = File::options().append(true).create(true).open(path)?;
    file.write_all(&[if failed { FAILURE } else { PASS }])?;
    let failures = calls.len() - passes + 1;
    if !failed || failures < MIN_FAILURES || failures <= passes {
        return Ok(());
    }
    // What the guard printed may quote this conversation, and the notice goes to every other.
    let error =
        error_of(decision, trial).and_then(|error| error.strip_prefix("The guard failed: "));
    let error = error.and_then(|error| error.split(" It last printed").next()).unwrap_or("failed");
    let error = text::one_line(error.trim_end_matches('.'), 100);
    let cause = format!("{failures} of {} calls at {hook}: {error}", failures + passes);
    roll_back(archive, trial, cause)
}

/// A running host sees the changed record, as it does after `hookgate rollback`.
fn roll_back(archive: &Archive, trial: &Trial, cause: String) -> Result<()> {
    // An event never waits for a build. The next failure tries again.
    let lock = archive.lock_file()?;
    lock.try_lock()?;
    let Some(mut record) = archive.current() else { return Ok(()) };
    if let Some(notice) = record.trials.roll_back(&trial.id, cause, &mut record.manifest) {
        archive.amend(&record)?;
        tracing::warn!("{notice}");
    }
    Ok(())
}
