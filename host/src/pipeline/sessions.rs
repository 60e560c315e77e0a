//! Opens an event's session. If it names a parent only after its first events, joins it to that
//! parent.

use anyhow::Result;

use crate::event::{Event, Role};
use crate::ledger::Call;
use crate::store::{History, Session, Store};

pub struct Opened {
    /// Throwaway state, if the store has failed.
    pub session: Session,
    pub failure: Option<anyhow::Error>,
}

pub fn open(store: &Store, event: &Event) -> Opened {
    match try_open(store, event) {
        Ok(session) => Opened { session, failure: None },
        Err(error) => Opened { session: Session::default(), failure: Some(error) },
    }
}

fn try_open(store: &Store, event: &Event) -> Result<Session> {
    let agent = event.agent();
    let Some(id) = event.session.as_deref() else { return store.anonymous_session() };
    let parent_id = event.parent_session.as_deref().filter(|parent| *parent != id);
    let session = store.session(agent, id, parent_id)?;
    let Some(parent_id) = parent_id.filter(|_| session.parent().is_none()) else {
        return Ok(session);
    };
    let (child, history) = session.into_history()?;
    let mut parent = store.session(agent, parent_id, None)?;
    if parent.root() != Some(&child.root) {
        merge(history, &mut parent);
    }
    parent.adopt(&child, parent_id)?;
    store.session(agent, id, None)
}

/// Copies to the parent the child's calls and one prompt from another sender, so that the child's
/// taint still counts. A guard's state is copied only if the parent has none.
fn merge(child: History, parent: &mut Session) {
    for call in child.calls {
        parent.record_call(Call { position: 0, revision: 0, run: 0, ..call });
    }
    if let Some(prompt) = child.prompts.into_iter().find(|prompt| prompt.role == Role::Other) {
        parent.record_prompt(prompt);
    }
    for (state_key, values) in child.values {
        let has_facts = values.values().any(|value| value.is_fact);
        let kept = parent.record.values.entry(state_key.clone()).or_insert(values.clone());
        if has_facts && *kept != values {
            let guard = state_key.split('@').next().unwrap_or_default();
            parent.record.notify(&format!(
                "hookgate: a session joined this one, and now follows its {guard} state"
            ));
        }
    }
}
