//! Tells the owner of a call that was stopped in an unattended run.
//!
//! The run's own reply says so. But a job may send no reply, or run in a session that nobody reads.
//! So a flag is also stored, which raises a notice at the owner's next prompt to that agent, in any
//! session.

use crate::event::{Event, Role};
use crate::outcome::Finding;
use crate::store::Session;
use crate::store::records::StoredValue;

/// It gives no details, since one host may serve several owners.
const NOTICE: &str = "hookgate: a call was stopped in an unattended run. \
                      `hookgate log --verdict deny` shows it, and what would allow it.";
const MAX_FLAGS: usize = 16;

/// The flags are stored like a guard's values, under this key, with one for each root.
fn state_key(event: &Event) -> String {
    format!("{}@unattended:{}", Finding::HOST, event.agent())
}

pub fn note(event: &Event, session: &mut Session, stop: &Finding, tool: &str) {
    let guard = &stop.plugin;
    let fix = stop.fix.as_ref().unwrap_or(&stop.message);
    let notice = format!("hookgate: {guard} stopped {tool} in an unattended run. {fix}");
    session.record.notify(&notice);
    session.record.has_unattended_flag = true;
    let key = state_key(event);
    let root = session.root().unwrap_or_default().to_owned();
    let mut flags = session.store_values(&key).clone();
    if flags.len() < MAX_FLAGS {
        flags.insert(root, StoredValue { json: "true".into(), is_fact: false });
        session.set_store_values(&key, flags);
    }
}

/// Removes this session's flag, once its own notices have been delivered.
pub fn clear_flag(event: &Event, session: &mut Session) {
    if std::mem::take(&mut session.record.has_unattended_flag) {
        let key = state_key(event);
        let mut flags = session.store_values(&key).clone();
        flags.remove(session.root().unwrap_or_default());
        session.set_store_values(&key, flags);
    }
}

/// At the owner's prompt, queues a notice if another session has left a flag, and clears the flags.
pub fn collect(event: &Event, session: &mut Session) {
    if event.role() != Role::Owner || !event.is_attended() {
        return;
    }
    let Some(root) = session.root().map(str::to_owned) else { return };
    let key = state_key(event);
    if session.store_values(&key).keys().any(|flagged| *flagged != root) {
        session.record.notify(NOTICE);
        session.set_store_values(&key, Default::default());
    }
}
