//! The `state` import.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::HostImports;
use crate::contract::Scope;
use crate::decision::Mode;
use crate::store::Session;
use crate::store::records::{StoredValue, Values};
use crate::text;

/// Narrowest first.
const SCOPES: [Scope; 3] = [Scope::Run, Scope::Session, Scope::Store];
const MAX_FACTS: usize = 256;

#[derive(Default)]
pub struct PendingWrites {
    /// By scope, once the guard has written there.
    drafts: [Option<Draft>; 3],
    facts: BTreeMap<String, Value>,
}

/// All of the guard's values in one scope, with its writes.
struct Draft {
    values: Values,
    bytes: usize,
}

fn size(key: &str, value: &StoredValue) -> usize {
    32 + key.len() + value.json.len()
}

fn stored<'a>(session: &'a mut Session, scope: Scope, state_key: &str) -> Option<&'a Values> {
    match scope {
        Scope::Run => session.run_values().get(state_key),
        Scope::Session => session.record.values.get(state_key),
        Scope::Store => Some(session.store_values(state_key)),
    }
}

impl HostImports {
    /// The values of the guard at `index`. The calling guard sees its own writes.
    fn values(&mut self, scope: Scope, index: usize) -> Option<&Values> {
        match &self.writes.drafts[scope as usize] {
            Some(draft) if index == self.guard => Some(&draft.values),
            _ => stored(&mut self.session, scope, &self.context.guards[index].state_key),
        }
    }

    pub fn get(&mut self, scope: Scope, key: &str) -> Option<String> {
        Some(self.values(scope, self.guard)?.get(key)?.json.clone())
    }

    pub fn keys(&mut self, scope: Scope) -> Vec<String> {
        self.values(scope, self.guard).into_iter().flat_map(Values::keys).cloned().collect()
    }

    pub fn fact(&mut self, name: &str) -> Option<String> {
        let (publisher, key) = name.split_once('.')?;
        let guards = &self.context.guards;
        let Some(index) = guards.iter().position(|guard| guard.name == publisher) else {
            return self.context.given_facts.get(name).cloned();
        };
        if index != self.guard && guards[index].mode < Mode::Annotate {
            return None;
        }
        // A guard of the user's own could publish anything under a name that a managed one trusts.
        if guards[self.guard].is_managed && !guards[index].is_managed && !guards[index].is_built_in
        {
            return None;
        }
        SCOPES.into_iter().find_map(|scope| {
            let value = self.values(scope, index)?.get(key)?;
            value.is_fact.then(|| value.json.clone())
        })
    }

    /// Writes a value, or with no `json` removes it.
    pub fn set(
        &mut self,
        scope: Scope,
        key: String,
        json: Option<String>,
        is_fact: bool,
    ) -> Result<()> {
        let shown = text::one_line(&key, 100);
        ensure!(
            !(is_fact && key.contains('.')),
            "it tried to publish `{shown}`, but may write only under its own name"
        );
        ensure!(key.len() <= 1024, "its state key `{shown}` is longer than 1 KiB");
        let guard = &self.context.guards[self.guard];
        let draft = self.writes.drafts[scope as usize].get_or_insert_with(|| {
            let values = stored(&mut self.session, scope, &guard.state_key);
            let values = values.cloned().unwrap_or_default();
            Draft { bytes: values.iter().map(|(key, value)| size(key, value)).sum(), values }
        });
        draft.bytes -= draft.values.remove(&key).map_or(0, |old| size(&key, &old));
        let Some(json) = json else { return Ok(()) };
        let value = StoredValue { json, is_fact };
        draft.bytes += size(&key, &value);
        let quota = self.context.limits.state_kb;
        ensure!(
            draft.bytes <= (quota as usize) << 10,
            "it went past its state quota of {quota} KiB"
        );
        let Ok(parsed) = serde_json::from_str(&value.json) else {
            bail!("its value for `{shown}` is not JSON")
        };
        if is_fact {
            let has_room = self.writes.facts.len() < MAX_FACTS;
            ensure!(has_room, "it published more than {MAX_FACTS} facts at once");
            self.writes.facts.insert(format!("{}.{key}", guard.name), parsed);
        }
        draft.values.insert(key, value);
        Ok(())
    }

    /// Hands the writes to the session, and returns the facts among them.
    pub(super) fn commit_writes(&mut self) -> BTreeMap<String, Value> {
        let PendingWrites { drafts, facts } = std::mem::take(&mut self.writes);
        let state_key = &self.context.guards[self.guard].state_key;
        for (scope, draft) in SCOPES.into_iter().zip(drafts) {
            let Some(Draft { values, .. }) = draft else { continue };
            match scope {
                Scope::Run => {
                    self.session.run_values().insert(state_key.clone(), values);
                }
                Scope::Session => {
                    self.session.record.values.insert(state_key.clone(), values);
                }
                Scope::Store => self.session.set_store_values(state_key, values),
            }
        }
        facts
    }
}
