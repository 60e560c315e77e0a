//! Bringing the generation in force up to date with the files, for `serve` and `hook` alike.

use std::process::Child;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::{fallback, prepare};
use crate::config::{Candidate, Config, Layer, Sources};
use crate::detached;
use crate::generation::archive::{Archive, Record};
use crate::home::{Home, MANAGED};
use crate::sandbox::Sandbox;

/// How long files must be unchanged before they are read. A half-written file can be valid TOML.
pub const DEBOUNCE: Duration = Duration::from_millis(150);

/// How long a hook waits for another process to build a change that needs no compile.
const QUICK_BUILD: Duration = Duration::from_secs(5);

/// The config of `home` and its guards, as read now.
fn read(
    home: &Home,
    sources: &mut Sources,
    last: Option<&Record>,
) -> Result<(Config, Vec<Candidate>)> {
    // The built-in guards change with the binary, which is always the first source.
    if let Ok(binary) = std::env::current_exe() {
        sources.note(&binary);
    }
    sources.note(&home.config);
    // Noted even if it is missing, so that a new one is seen.
    sources.note(MANAGED.as_ref());
    home.trial.iter().for_each(|file| sources.note(file));
    let config = Config::of(home)?;
    // A missing or empty file is a valid config, but would silently drop the user's guards.
    if last.is_some_and(|last| last.has_config) {
        let path = home.config.display();
        let advice = "for the defaults, run `hookgate reload`";
        ensure!(home.config.exists(), "{path} is gone; {advice}");
        ensure!(!config.is_empty_file(), "{path} is empty; {advice}");
    }
    let managed = config.of_layer(Layer::Managed);
    if let Some(path) =
        home.managed().filter(|_| last.is_some_and(|it| it.manifest.managed.is_some()))
    {
        let advice = "to end the managed layer, remove the file";
        ensure!(!managed.is_empty_file(), "{} is empty; {advice}", path.display());
    }
    config.resolved(sources)
}

/// Builds a generation from the files, and saves its record. If the build fails, the error is saved
/// with the last good generation, or returned if there is none. `is_forced` accepts a config that
/// is gone or empty, and ends a rollback.
fn rebuild(
    home: &Home,
    sandbox: &Sandbox,
    last: Option<Record>,
    is_forced: bool,
) -> Result<Record> {
    let may_keep = !is_forced && home.managed().is_none();
    if let Some(kept) = last.as_ref().filter(|_| may_keep).and_then(keep_rollback_after_upgrade) {
        return Ok(save(home, kept, &[]));
    }
    let mut sources = Sources::default();
    let built = read(home, &mut sources, last.as_ref().filter(|_| !is_forced)).and_then(
        |(config, candidates)| {
            let previous = last.as_ref().map(|last| &last.manifest);
            let manifest =
                prepare::manifest(&config, &candidates, &sources, sandbox, home, previous)?;
            Ok((manifest, candidates, config))
        },
    );
    let (record, candidates) = match (built, last) {
        // A file changed during the build, which may therefore mix two versions.
        (_, Some(last)) if !sources.are_current() => return Ok(last),
        // The files still give the generation that was rolled back. Touching them must not undo
        // that.
        (Ok((manifest, ..)), Some(mut last)) if !is_forced && last.has_rejected(&manifest) => {
            last.sources = sources;
            last.refusal = None;
            (last, Vec::new())
        }
        (Ok((manifest, candidates, config)), last) => {
            let has_config = home.config.exists() && !config.is_empty_file();
            let record = Record::new(manifest, sources, has_config);
            (with_trials(record, &config, last, is_forced), candidates)
        }
        (Err(error), last) => {
            let mut refusal = format!("{error:#}");
            let previous = last.as_ref().map(|last| &last.manifest);
            match (fallback::managed_alone(home, sandbox, &mut sources, previous), last) {
                (Some((manifest, candidates, config)), last) => {
                    let has_config = last.as_ref().is_some_and(|last| last.has_config);
                    if manifest.user_config.is_empty() {
                        refusal += "\nThe managed guards serve, with the default ones.";
                    }
                    let record = Record::new(manifest, Sources::default(), has_config);
                    let record = with_trials(record, &config, last, is_forced);
                    (record.refused(sources, refusal), candidates)
                }
                (None, Some(last)) => (last.refused(sources, refusal), Vec::new()),
                (None, None) => return Err(error),
            }
        }
    };
    Ok(save(home, record, &candidates))
}

/// Notes which guards are new since `last`, and keeps those rolled back that it had rolled back.
fn with_trials(
    mut record: Record,
    config: &Config,
    last: Option<Record>,
    is_forced: bool,
) -> Record {
    if let Some(last) = last.filter(|_| config.file.auto_rollback) {
        let trials = if is_forced { last.trials.forgiven() } else { last.trials };
        record.trials = trials.next(&last.manifest, &mut record.manifest);
    }
    record
}

fn save(home: &Home, record: Record, candidates: &[Candidate]) -> Record {
    if let Err(error) = Archive::of(home).save(&record, candidates) {
        tracing::warn!("this generation was not saved as the last good one: {error:#}");
    }
    record
}

/// The record to keep if only the binary has changed since a rollback, which an upgrade must not
/// undo.
fn keep_rollback_after_upgrade(last: &Record) -> Option<Record> {
    let binary = last.sources.paths().next().filter(|_| last.is_rolled_back)?;
    let mut kept = last.sources.changed().eq([binary]).then(|| last.clone())?;
    kept.sources = last.sources.now();
    kept.sources.note(MANAGED.as_ref());
    Some(kept)
}

/// Takes the build lock, if the disk allows it. Without it, the worst case is a duplicate build.
fn lock(archive: &Archive) -> Option<std::fs::File> {
    archive.lock_file().ok().filter(|file| file.lock().is_ok())
}

/// Whether a binary at another path built the record, as happens after some upgrades.
fn is_from_other_binary(record: &Record) -> bool {
    let is_known = |binary| record.sources.paths().any(|path| *path == binary);
    !record.is_rolled_back && !std::env::current_exe().map_or(true, is_known)
}

/// Whether there is a managed config that the record has never looked for. A rollback can keep a
/// record of release 1.0 in force.
fn misses_managed(record: &Record, home: &Home) -> bool {
    !record.sources.paths().any(|path| path.as_os_str() == MANAGED) && home.managed().is_some()
}

/// Whether a process that starts now can serve the record as it is.
fn is_in_date(record: &Record, home: &Home) -> bool {
    record.sources.are_current() && !is_from_other_binary(record) && !misses_managed(record, home)
}

/// The record that should be in force, rebuilt if the files have changed. `serving` is the running
/// host's record, used if the archive has none.
pub fn refresh(home: &Home, sandbox: &Sandbox, serving: Option<Record>) -> Result<Record> {
    let archive = Archive::of(home);
    let _lock = lock(&archive);
    // Two running hosts of different releases must not keep rebuilding each other's record.
    let is_running = serving.is_some();
    let is_current = |last: &Record| {
        if is_running { last.sources.are_current() } else { is_in_date(last, home) }
    };
    match archive.current().or(serving) {
        Some(last) if is_current(&last) && last.is_loadable(sandbox, &archive) => Ok(last),
        last => rebuild(home, sandbox, last, false),
    }
}

/// `hookgate reload`: builds the files whether or not they have changed.
pub fn force(home: &Home, sandbox: &Sandbox) -> Result<(Option<Record>, Record)> {
    let archive = Archive::of(home);
    let _lock = lock(&archive);
    let last = archive.current();
    Ok((last.clone(), rebuild(home, sandbox, last, true)?))
}

/// As [`refresh`], but never waits for a compile while there is a last good generation.
pub fn refresh_quickly(home: &Home, sandbox: &Sandbox) -> Result<Record> {
    let archive = Archive::of(home);
    let Some(last) = archive.current() else { return build_first(home, sandbox) };
    if is_in_date(&last, home) {
        return Ok(last);
    }
    let now = last.sources.now();
    std::thread::sleep(DEBOUNCE.saturating_sub(now.age()));
    if !now.are_current() {
        return Ok(last);
    }
    let lock = archive.lock_file().ok();
    let is_busy = || lock.as_ref().is_some_and(|file| file.try_lock().is_err());
    // A new component must also pass its cases, which can take as long as a compile.
    let is_known = |candidate: &Candidate| {
        last.manifest.guards.iter().any(|old| old.sha256 == candidate.sha256)
    };
    let is_quick =
        |c: &Candidate| sandbox.is_cached(&c.sha256) && (is_known(c) || c.bytes.len() < 1 << 20);
    if candidates(home, Some(&last)).is_ok_and(|guards| !guards.iter().all(is_quick)) {
        if is_busy() {
            return Ok(last);
        }
        drop(lock);
        if let Err(error) = build_in_background(home) {
            return Ok(
                last.refused(now, format!("the changed guards could not be compiled: {error:#}"))
            );
        }
        return Ok(last);
    }
    // Hooks come in parallel, and each must get the change that the first is building.
    let start = Instant::now();
    while is_busy() {
        if start.elapsed() > QUICK_BUILD {
            return Ok(last);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    match archive.current().unwrap_or(last) {
        built if is_in_date(&built, home) => Ok(built),
        last => rebuild(home, sandbox, Some(last), false),
    }
}

/// The guards that a build would load. The managed ones are built even if the user's config is
/// refused.
fn candidates(home: &Home, last: Option<&Record>) -> Result<Vec<Candidate>> {
    let candidates = read(home, &mut Sources::default(), last).map(|(_, candidates)| candidates);
    candidates.or_else(|error| {
        Config::managed_of(home)?.ok_or(error)?.candidates(&mut Sources::default())
    })
}

/// The first build, which has to be waited for. One compile may take longer than a hook is given,
/// so another process does it: begun anew at each call, it would never end.
fn build_first(home: &Home, sandbox: &Sandbox) -> Result<Record> {
    let may_be_slow = |guard: &Candidate| guard.path.is_some() && !sandbox.is_cached(&guard.sha256);
    if candidates(home, None).is_ok_and(|guards| guards.iter().any(may_be_slow))
        && let Ok(mut builder) = build_in_background(home)
    {
        // If it fails, the build below gives the cause.
        let _ = builder.wait();
    }
    refresh(home, sandbox, None)
}

fn build_in_background(home: &Home) -> Result<Child> {
    detached::spawn(home, ["reload", "--if-changed"])
}

/// Returns to the previous generation, until the files give different guards. Returns the old
/// record and the new one.
pub fn roll_back(home: &Home) -> Result<(Record, Record)> {
    let archive = Archive::of(home);
    let _lock = lock(&archive);
    // After a refused change, the generation to return to is the one still in force.
    let previous = archive.current().filter(|record| record.refusal.is_some());
    let (Some(current), Some(mut previous)) = (archive.current(), previous.or(archive.previous()))
    else {
        bail!("there is no earlier generation of {} to return to", home.config.display())
    };
    if let Some(path) = home.managed() {
        // A rollback takes the files as they are for settled, so none may be waiting or refused.
        ensure!(
            current.refusal.is_none() && current.sources.are_current(),
            "under a managed config, only a change that is in force can be rolled back; \
             run `hookgate reload`"
        );
        ensure!(
            current.manifest.managed.is_some()
                && previous.manifest.managed_hash() == current.manifest.managed_hash(),
            "the generation before does not have the managed config {} as it is now",
            path.display()
        );
    }
    if current.refusal.is_none() {
        ensure!(
            current.rejected.is_none(),
            "there is no earlier generation: you have rolled back already, and only one is kept"
        );
        let id = current.trials.configured_id.as_ref().unwrap_or(&current.manifest.id);
        previous.rejected = Some((id.clone(), current.manifest.store.clone()));
    }
    previous.sources = current.sources.now();
    previous.refusal = None;
    previous.is_rolled_back = true;
    archive.save(&previous, &[])?;
    Ok((current, previous))
}
