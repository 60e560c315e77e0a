//! A guard's change to a call, in words.

use serde_json::{Map, Value};

use crate::contract::Objection;
use crate::outcome::Verdict;
use crate::text;

const MAX_SHOWN_BYTES: usize = 2 << 10;

/// What stands in for a guard's change where the agent would run the call unchanged.
pub fn refusal(made: &Value, wanted: &Value) -> Objection {
    Objection {
        verdict: Verdict::Deny,
        rule: "change-needed".into(),
        message: "This call may run only with other arguments, and the agent cannot change it."
            .into(),
        fix: Some(format!("Make it again with this change: {}.", describe(made, wanted))),
        ..Objection::default()
    }
}

/// Only what differs is shown, since an adapter may have added arguments that the tool lacks.
pub fn describe(old: &Value, new: &Value) -> String {
    let fields = |args: &Value| args.as_object().cloned().unwrap_or_default().into_iter();
    let set: Map<_, _> = fields(new).filter(|(name, value)| old.get(name) != Some(value)).collect();
    let set = (!set.is_empty()).then(|| Value::from(set).to_string());
    let removed = fields(old).filter(|(name, _)| new.get(name).is_none());
    let parts = set.into_iter().chain(removed.map(|(name, _)| format!("no `{name}`")));
    text::ends(&Vec::from_iter(parts).join(", "), MAX_SHOWN_BYTES).into_owned()
}
