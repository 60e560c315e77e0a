//! Telling the owner of a call that was stopped while nobody was there.
//!
//! The run's own reply says so. But a job may end in silence, in a session that nobody reads, so
//! a mark waits in the store for the owner's next prompt to that agent, in any session.

use crate::event::{Event, Role};
use crate::outcome::Finding;
use crate::store::Session;
use crate::store::records::StoredValue;

/// It names nothing, since one host may serve several owners.
const NOTICE: &str = "hookgate: a call was stopped in an unattended run. \
                      `hookgate log --verdict deny` shows it, and what would allow it.";
const MAX_MARKS: usize = 16;

/// The marks are stored as a guard's values are, under this key.
fn state_key(event: &Event) -> String {
    format!("{}@unattended:{}", Finding::HOST, event.agent())
}

pub fn note(event: &Event, session: &mut Session, stop: &Finding, tool: &str) {
    let guard = &stop.plugin;
    let fix = stop.fix.as_ref().unwrap_or(&stop.message);
    let notice = format!("hookgate: {guard} stopped {tool} in an unattended run. {fix}");
    session.record.notify(&notice);
    session.record.has_unattended_mark = true;
    let key = state_key(event);
    let root = session.root().unwrap_or_default().to_owned();
    let mut marks = session.store_values(&key).clone();
    if marks.len() < MAX_MARKS {
        marks.insert(root, StoredValue { json: "true".into(), is_fact: false });
        session.set_store_values(&key, marks);
    }
}

/// This session's notices have gone out, so no other need tell of them.
pub fn clear_mark(event: &Event, session: &mut Session) {
    if std::mem::take(&mut session.record.has_unattended_mark) {
        let key = state_key(event);
        let mut marks = session.store_values(&key).clone();
        marks.remove(session.root().unwrap_or_default());
        session.set_store_values(&key, marks);
    }
}

/// At the owner's prompt, takes over what other sessions could not tell.
pub fn collect(event: &Event, session: &mut Session) {
    if event.role() != Role::Owner || !event.is_attended() {
        return;
    }
    let Some(root) = session.root().map(str::to_owned) else { return };
    let key = state_key(event);
    if session.store_values(&key).keys().any(|marked| *marked != root) {
        session.record.notify(NOTICE);
        session.set_store_values(&key, Default::default());
    }
}
