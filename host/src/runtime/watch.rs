//! Hot swap for a long-lived runtime, off the request path.
//!
//! It polls a handful of `stat`s. File-system notifications would miss a swapped symlink, a folder
//! replaced whole and a network mount, and a guard that silently stays old is the worse fault.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{RwLock, Weak};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::{Serving, reload};
use crate::config::Sources;
use crate::generation::archive::{Archive, Record};
use crate::home::Home;
use crate::pipeline;
use crate::sandbox::Sandbox;
use crate::sync::Unpoisoned;

const POLL: Duration = Duration::from_millis(100);

/// Watches until the runtime is dropped.
pub fn spawn(
    serving: Weak<RwLock<Serving>>,
    home: Home,
    sandbox: Sandbox,
    mut record: Record,
) -> Result<()> {
    // Another process changes the archive when it rolls back or reloads.
    let mut archived = Sources::default();
    archived.note(&Archive::of(&home).current_path());
    let watch = move || {
        while let Some(serving) = serving.upgrade() {
            let now = record.sources.now();
            if now == record.sources && archived.are_current() {
                drop(serving);
                thread::sleep(POLL);
                continue;
            }
            thread::sleep(
                reload::DEBOUNCE.saturating_sub(now.age()).max(Duration::from_millis(10)),
            );
            if !now.are_current() {
                continue;
            }
            archived = archived.now();
            let next = catch_unwind(AssertUnwindSafe(|| {
                let next = reload::refresh(&home, &sandbox, Some(record.clone()))?;
                swap(&serving, &home, &sandbox, &record, next)
            }));
            record = match next.unwrap_or_else(|_| Err(anyhow!("hookgate hit a bug in loading it")))
            {
                Ok(next) => next,
                Err(error) => update_status(&serving, record.refused(now, format!("{error:#}"))),
            };
        }
    };
    thread::Builder::new().name("watcher".into()).spawn(watch)?;
    Ok(())
}

/// Tells the store of taint from an outage as soon as it is back, since the session's next event may
/// go to another replica. It has its own thread, so that a hung store delays no swap.
pub fn report_missed_taint(serving: Weak<RwLock<Serving>>) -> Result<()> {
    let store = move || Some(serving.upgrade()?.read().unpoisoned().store.clone());
    let report = move || {
        while store().map(|store| pipeline::save_missed_taint(&store)).is_some() {
            thread::sleep(2 * POLL);
        }
    };
    thread::Builder::new().name("missed taint".into()).spawn(report)?;
    Ok(())
}

fn swap(
    serving: &RwLock<Serving>,
    home: &Home,
    sandbox: &Sandbox,
    old: &Record,
    new: Record,
) -> Result<Record> {
    if !new.manifest.is_same(&old.manifest) {
        let mut next = Serving::of(new.clone(), sandbox, home)?;
        next.generation.warm()?;
        if new.manifest.store == old.manifest.store {
            next.store = serving.read().unpoisoned().store.clone();
        }
        // Dropped after the lock is freed, as unmapping its code takes a moment.
        let _retired = std::mem::replace(&mut *serving.write().unpoisoned(), next);
        tracing::info!(
            "generation {} is serving: {}",
            new.manifest.id,
            new.manifest.changes_from(&old.manifest)
        );
    }
    Ok(update_status(serving, new))
}

/// Copies the record's refusal and rollback state to the runtime, and logs any change of refusal.
fn update_status(serving: &RwLock<Serving>, record: Record) -> Record {
    let refusal = record.refusal.as_deref();
    let old = {
        let mut serving = serving.write().unpoisoned();
        serving.is_rolled_back = record.is_rolled_back;
        serving.trials = record.trials.clone().into();
        std::mem::replace(&mut serving.refusal, refusal.map(Into::into))
    };
    match refusal {
        _ if old.as_deref() == refusal => {}
        Some(refusal) => tracing::warn!(
            "a change was refused, and generation {} still serves: {refusal}",
            record.manifest.id
        ),
        None => tracing::info!("the config is good again"),
    }
    record
}
