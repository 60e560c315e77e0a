//! The rules of the repository in which an event takes place. The files are read for each event,
//! so an edit counts at once. A bad one is skipped, and the conversation is told once.

use std::path::Path;

use anyhow::Result;

use super::host::Host;
use crate::config::repository::{Rules, RulesFile};
use crate::event::{Event, Hook};
use crate::generation::Guard;
use crate::outcome::Finding;
use crate::store::Session;
use crate::store::records::SessionRecord;
use crate::text;

const MAX_REMEMBERED: usize = 32;

/// The guards for this event, and a finding for each file that is newly skipped.
pub fn load(host: Host, event: &Event, session: &mut Session) -> (Vec<Guard>, Vec<Finding>) {
    let (mut guards, mut findings) = (Vec::new(), Vec::new());
    let applies = host.status.reads_repositories && host.status.pause.is_none();
    let workspace = event.origin.cwd.as_deref().filter(|_| applies);
    for file in workspace.map(Path::new).map(RulesFile::find).unwrap_or_default() {
        match guard(host, &file, event.hook, &mut session.record) {
            Ok(guard) => guards.extend(guard),
            Err(error) => findings.extend(report(&format!("{error:#}"), &mut session.record)),
        }
    }
    (guards, findings)
}

/// Nothing if the file has no rule for this hook, or is known to be bad.
fn guard(
    host: Host,
    file: &RulesFile,
    hook: Hook,
    record: &mut SessionRecord,
) -> Result<Option<Guard>> {
    let rules = file.read()?;
    let is_needed = rules.hooks.contains(&hook) || hook == Hook::Command;
    if !is_accepted(host, file, &rules, record)? || !is_needed {
        return Ok(None);
    }
    host.generation.repository_guard(file, &rules).map(Some)
}

/// Checking compiles every pattern and tries every example, so a conversation does it once.
fn is_accepted(
    host: Host,
    file: &RulesFile,
    rules: &Rules,
    record: &mut SessionRecord,
) -> Result<bool> {
    let key = key(&[&host.generation.id, &rules.settings]);
    if let Some((_, is_good)) = record.repository_rules.iter().find(|(known, _)| *known == key) {
        return Ok(*is_good);
    }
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
