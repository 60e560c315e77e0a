//! Puts an event into canonical form, since clients write the same thing in different ways.

use jiff::Timestamp;
use serde_json::Value;

use crate::event::{Event, Hook, Origin};
use crate::{protocol, text};

const MAX_ID_BYTES: usize = 512;

/// Also returns why the event cannot be judged, if it cannot.
pub fn normalize(mut event: Event) -> (Event, Option<String>) {
    event.time.get_or_insert_with(Timestamp::now);
    let Origin { trigger, job, sender, channel, provider, model, cwd, .. } = &mut event.origin;
    // Many languages write a missing string as an empty one.
    for word in [&mut event.agent, trigger, job, sender, channel, provider, model, cwd] {
        word.take_if(|word| word.is_empty());
    }
    for id in [&mut event.session, &mut event.run, &mut event.parent_session, &mut event.call_id] {
        id.take_if(|id| id.is_empty());
        // Ids are keys in the store, and PostgreSQL caps an index entry.
        if let Some(long) = id.as_mut().filter(|id| id.len() > MAX_ID_BYTES) {
            *long = format!("{}{}", text::shorten(long, 64), text::digest(&[long]));
        }
    }
    let missing = event.missing_field();
    let missing = missing.map(|field| format!("{} needs the field `{field}`", event.hook));
    let error = parse_arguments(&mut event).err().or(missing);
    (event, error)
}

/// Model APIs hand over a call's arguments as JSON text.
fn parse_arguments(event: &mut Event) -> Result<(), String> {
    let Some(json) = event.args.as_str() else { return Ok(()) };
    let opens_object =
        json.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
    match serde_json::from_str(&protocol::repair_surrogates(json)) {
        Ok(object @ Value::Object(_)) => event.args = object,
        // Only a call is refused. Refusing a result would lose its taint.
        Err(error) if opens_object && event.hook == Hook::BeforeToolCall => {
            return Err(format!("field `args`: its text is not JSON: {error}"));
        }
        _ => {}
    }
    Ok(())
}
