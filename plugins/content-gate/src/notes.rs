//! Marks memory notes that were written under taint, so that reading one later taints too. Notes
//! outlive the conversation, so the marks are in the scope `store`. Each is its own key, since
//! concurrent sessions would lose each other's additions to a shared list.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use hookgate_sdk::ledger::{Call, Verdict};
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Access, Effect, ToolCall, agents, context};

use crate::path_patterns::AnyDepth;
use crate::settings::Settings;
use crate::{glob, kept, paths};

/// Past this many marks, every note counts as marked.
const MAX_MARKS: usize = 200;
const MAX_PATH_BYTES: usize = 256;
/// The mark for every note, and for a memory that is not a file.
const ALL: &str = "memory";
/// Starts a mark's key, so that the host keeps it when the user's machine changes. Marks of release
/// 1.0 lack it.
const CAUTION: &str = "!";
/// The session key for the marks that the last judged call added, in case it is denied.
const FRESH: &str = "fresh-marks";

/// Marks the notes that a call is about to write, without waiting for a result that may be lost.
pub fn mark_ahead(settings: &Settings, call: &ToolCall) {
    let fresh = mark(settings, call);
    if !fresh.is_empty() {
        Scope::Session.set(FRESH, &fresh);
    }
}

/// Marks the notes that a call writes, and returns those that had no mark.
pub fn mark<'a>(settings: &Settings, call: &'a ToolCall) -> Vec<&'a str> {
    let written = call.paths.iter().filter(|file| file.access() == Access::Write);
    let notes =
        written.filter(|file| paths::is_note(settings, file)).map(|file| file.path.as_str());
    let pathless = is_memory_write(call) && call.paths.is_empty();
    let mut fresh = Vec::new();
    for note in notes.chain(pathless.then_some(ALL)) {
        let fits = note.len() <= MAX_PATH_BYTES
            && !note.starts_with(kept::PREFIX)
            && marks().len() < MAX_MARKS;
        let note = if fits { note } else { ALL };
        fresh.extend((!marks().iter().any(|old| old == note)).then_some(note));
        // A new value makes the mark this user's own, so it stays if a namesake clears theirs.
        Scope::Store.set(&format!("{CAUTION}{note}"), &context::time());
        Scope::Store.remove(note);
    }
    fresh
}

/// Removes the marks that the last judged call added, if it was denied. `call` is its ledger entry.
pub fn unmark_if_denied(call: &Call) {
    let Some(fresh) = Scope::Session.get::<Vec<String>>(FRESH) else { return };
    Scope::Session.remove(FRESH);
    if call.verdict() == Verdict::Deny && !call.may_have_run() {
        fresh.iter().for_each(|note| unmark(note));
    }
}

pub fn is_memory_write(call: &ToolCall) -> bool {
    call.effect() == Effect::Write && call.has_tag("memory")
}

/// A marked note that the call reads, or searches through.
pub fn marked_read(settings: &Settings, call: &ToolCall, inputs: &[String]) -> Option<String> {
    let read: Vec<_> = call.paths.iter().filter(|file| file.access() == Access::Read).collect();
    let searches_memory =
        call.effect() == Effect::Read && call.has_tag("memory") && read.is_empty();
    let mut places: Vec<String> = read.iter().map(|file| file.path.clone()).collect();
    places.extend((read.is_empty() && searches_here(call)).then(context::cwd).flatten());
    let inputs = inputs.iter().filter(|name| name.ends_with(".md")).take(MAX_MARKS);
    places.extend(inputs.map(|name| in_workspace(name.trim_start_matches("./"))));
    if places.is_empty() && !searches_memory {
        return None;
    }
    // A shell expands the wildcards in a path.
    let places = LazyCell::new(|| AnyDepth::new(&places));
    marks().into_iter().find(|note| match note.as_str() {
        _ if searches_memory => true,
        ALL => read.iter().any(|file| paths::is_note(settings, file)),
        _ => places.covers(&glob::parts(note)),
    })
}

/// Whether the call shows lines from the whole current folder when it is given no path. Only a
/// shell's first command counts, since a later search may just filter that one's output.
fn searches_here(call: &ToolCall) -> bool {
    let Some(first) = call.segments.iter().find(|segment| !segment.has_tag("chdir")) else {
        return call.has_tag("file-search") && call.tool.to_lowercase().contains("grep");
    };
    first.has_tag("recursive")
}

fn in_workspace(name: &str) -> String {
    match context::cwd() {
        Some(workspace) if !name.starts_with('/') => format!("{workspace}/{name}"),
        _ => name.into(),
    }
}

/// The marked note that this context file is, if any. `name` is a path, or a name in the workspace.
pub fn marked_file(name: &str) -> Option<String> {
    let path = in_workspace(name);
    marks().into_iter().find(|note| match note.as_str() {
        ALL => AnyDepth::new(&agents::paths().memory_in_prompt).covers(&glob::parts(name)),
        _ => AnyDepth::new([&path]).covers(&glob::parts(note)),
    })
}

fn marks() -> Vec<String> {
    let keys = Scope::Store.keys().into_iter().filter(|key| !key.starts_with(kept::PREFIX));
    let notes = keys.map(|key| key.strip_prefix(CAUTION).unwrap_or(&key).to_owned());
    BTreeSet::from_iter(notes).into_iter().collect()
}

fn unmark(note: &str) {
    Scope::Store.remove(&format!("{CAUTION}{note}"));
    Scope::Store.remove(note);
}

pub fn source(note: &str) -> String {
    format!("a note written after external content ({note})")
}

pub fn count() -> usize {
    marks().len()
}

pub fn clear() -> String {
    let notes = marks();
    notes.iter().for_each(|note| unmark(note));
    format!("Memory notes no longer count as external content ({} cleared).", notes.len())
}
