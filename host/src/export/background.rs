//! Exporting unasked: in a thread of a long-lived host, or in a process that a short one leaves behind.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Exporter;
use crate::generation::archive::Archive;
use crate::home::{Home, try_lock};
use crate::runtime::Runtime;
use crate::{detached, text};

/// The rest before each try, in which entries gather into a batch.
const INTERVAL: Duration = Duration::from_secs(2);
/// How long a detached process keeps trying. The next event starts another.
const LIFETIME: Duration = Duration::from_secs(3600);
/// How long a host that is stopping waits for its last entries to go out.
const LAST_WAIT: Duration = Duration::from_secs(3);

/// Sends what waits, unless a failure was too recent. Returns whether something may still wait.
fn step(runtime: &Runtime, home: &Home) -> Result<bool> {
    let (generation, store) = (runtime.generation(), runtime.store());
    let Some(settings) = &generation.export else { return Ok(false) };
    let exporter = Exporter::new(settings, &store, home);
    if !exporter.local.may_try() {
        return Ok(true);
    }
    if !exporter.has_work()? {
        return Ok(false);
    }
    if let Some(losses) = exporter.send()?.and_then(|report| report.losses()) {
        tracing::warn!("the export is incomplete: {losses}");
    }
    exporter.has_work()
}

/// Exports until the runtime is dropped.
pub fn spawn_thread(runtime: &Arc<Runtime>, home: &Home) -> Result<()> {
    let (runtime, home) = (Arc::downgrade(runtime), home.clone());
    let export = move || {
        let mut told = None;
        loop {
            thread::sleep(INTERVAL);
            let Some(runtime) = runtime.upgrade() else { return };
            match catch_unwind(AssertUnwindSafe(|| step(&runtime, &home))) {
                Ok(Err(error)) => {
                    let error = format!("{error:#}");
                    if told.replace(error.clone()).is_none_or(|told| told != error) {
                        tracing::warn!("the export failed, and will be tried again: {error}");
                    }
                }
                Ok(Ok(false)) => told = None,
                _ => {}
            }
        }
    };
    thread::Builder::new().name("export".into()).spawn(export)?;
    Ok(())
}

/// A short last try, since a container's other processes end with its service.
pub fn flush(runtime: Arc<Runtime>, home: &Home) {
    let (home, (sender, done)) = (home.clone(), mpsc::channel());
    let _ = thread::Builder::new().spawn(move || sender.send(step(&runtime, &home).is_ok()));
    let _ = done.recv_timeout(LAST_WAIT);
}

/// Held by the one detached process of a config.
fn lock_path(home: &Home) -> PathBuf {
    let key = text::digest(&[&home.config.to_string_lossy()]);
    home.state.join("export").join(format!("{}.lock", &key[..16]))
}

/// As [`start_process`], if the generation in force exports.
pub fn start_process_if_on(home: &Home) {
    if Archive::of(home).current().is_some_and(|record| record.manifest.export.is_some()) {
        start_process(home);
    }
}

/// Sees to it that a detached process sends what has been logged so far.
pub fn start_process(home: &Home) {
    let start = || {
        if try_lock(&lock_path(home))?.is_none() {
            return Ok(());
        }
        detached::spawn(home, ["export", "--background"]).map(drop)
    };
    if let Err(error) = start() {
        tracing::warn!("the log is not being exported: {error:#}");
    }
}

/// The detached process. It ends when nothing waits, or its state folder is gone.
pub fn run_process(home: &Home) -> Result<()> {
    let (path, start) = (lock_path(home), Instant::now());
    let is_wanted = || path.exists() && start.elapsed() < LIFETIME;
    // Loaded anew each time, so that a changed config counts.
    let has_more = || step(&Runtime::one_shot(home)?, home);
    while let Some(lock) = try_lock(&path)? {
        loop {
            thread::sleep(INTERVAL);
            if !path.exists() {
                return Ok(());
            }
            if !has_more().unwrap_or(true) || !is_wanted() {
                break;
            }
        }
        // An event that found the lock taken has started no process, so look once more without it.
        drop(lock);
        if !has_more().unwrap_or(true) || !is_wanted() {
            break;
        }
    }
    Ok(())
}
