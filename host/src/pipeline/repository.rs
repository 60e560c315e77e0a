//! The rules of the repository in which an event takes place. The files are read for each event,
//! so an edit counts at once. A bad one is skipped, and the conversation is told once.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use hookgate_tools::CallFacts;

use super::host::Host;
use crate::config::repository::{Rules, RulesFile};
use crate::event::{Event, Hook};
use crate::generation::Guard;
use crate::outcome::Finding;
use crate::store::Session;
use crate::store::records::SessionRecord;
use crate::text;

const MAX_REMEMBERED: usize = 32;
/// How many of a call's folders and files are searched for rules.
const MAX_PLACES: usize = 16;
/// No further file is checked once an event has spent this long on them. Many slow files could
/// otherwise outlast the hook's deadline, and so keep every guard from answering.
const MAX_CHECKING: Duration = Duration::from_secs(3);

/// The guards for this event, and a finding for each file that is newly skipped.
pub fn load(
    host: Host,
    event: &Event,
    call: Option<&CallFacts>,
    session: &mut Session,
) -> (Vec<Guard>, Vec<Finding>) {
    let (mut guards, mut findings) = (Vec::new(), Vec::new());
    if !host.status.reads_repositories || host.status.pause.is_some() {
        return (guards, findings);
    }
    let start = Instant::now();
    for file in files(event.origin.cwd.as_deref(), call) {
        match guard(host, &file, event.hook, start, &mut session.record) {
            Ok(guard) => guards.extend(guard),
            Err(error) => findings.extend(report(&format!("{error:#}"), &mut session.record)),
        }
    }
    // However many they are, they take no longer than one guard.
    let count = guards.len() as u32;
    guards.iter_mut().for_each(|guard| guard.policy.limits.deadline /= count);
    (guards, findings)
}

/// The workspace's files, and those of the checkouts in which the call works. The model chooses
/// these, but that can only add rules.
fn files(workspace: Option<&str>, call: Option<&CallFacts>) -> Vec<RulesFile> {
    let commands = call.iter().flat_map(|call| &call.details.commands);
    let mut folders = commands.filter_map(|command| command.folder.as_deref()).peekable();
    let workspace = workspace.or(folders.peek().copied());
    let paths = call.iter().flat_map(|call| &call.paths).map(|file| file.path.as_str());
    let mut seen = BTreeSet::from_iter(workspace);
    let places = folders.chain(paths).filter(|place| seen.insert(place)).take(MAX_PLACES);

    let own = workspace.into_iter().flat_map(|folder| RulesFile::find(Path::new(folder)));
    let all = own.chain(places.flat_map(|place| RulesFile::above(Path::new(place))));
    let mut found = BTreeSet::new();
    all.filter(|file| found.insert(file.path.clone())).collect()
}

/// Nothing if the file has no rule for this hook, or is known to be bad.
fn guard(
    host: Host,
    file: &RulesFile,
    hook: Hook,
    start: Instant,
    record: &mut SessionRecord,
) -> Result<Option<Guard>> {
    let rules = file.read()?;
    let is_needed = rules.hooks.contains(&hook) || hook == Hook::Command;
    if !is_accepted(host, file, &rules, start, record)? || !is_needed {
        return Ok(None);
    }
    host.generation.repository_guard(file, &rules).map(Some)
}

/// Checking compiles every pattern and tries every example, so a conversation does it once.
fn is_accepted(
    host: Host,
    file: &RulesFile,
    rules: &Rules,
    start: Instant,
    record: &mut SessionRecord,
) -> Result<bool> {
    let key = key(&[&host.generation.id, &rules.settings]);
    if let Some((_, is_good)) = record.repository_rules.iter().find(|(known, _)| *known == key) {
        return Ok(*is_good);
    }
    ensure!(
        start.elapsed() < MAX_CHECKING,
        "{}: the files above it took too long to check, so it waits for the next event",
        file.path.display()
    );
    let checked = host.generation.check_rules(file, rules);
    remember(record, key, checked.is_ok());
    checked.map(|()| true)
}

/// The finding that a file was skipped for this cause, unless the conversation has had it.
pub fn report(cause: &str, record: &mut SessionRecord) -> Option<Finding> {
    let key = key(&[cause]);
    if record.repository_rules.iter().any(|(known, _)| *known == key) {
        return None;
    }
    remember(record, key, false);
    // The cause may quote the file, so it stays out of the footer, which the model reads later.
    record.notify(
        "hookgate: this repository's rules were skipped. Run `hookgate doctor` in its folder.",
    );
    let message = format!("This repository's rules were skipped: {}", text::one_line(cause, 500));
    Some(Finding::new(Finding::HOST, Finding::RULES_SKIPPED, message))
}

fn key(parts: &[&str]) -> String {
    text::digest(parts)[..16].into()
}

fn remember(record: &mut SessionRecord, key: String, is_good: bool) {
    record.repository_rules.insert(0, (key, is_good));
    record.repository_rules.truncate(MAX_REMEMBERED);
}
