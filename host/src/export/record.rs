//! Log entries as OTLP log records, in the protocol's JSON encoding.
//!
//! Attributes are picked one by one, so that a new field of an entry stays on the machine.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::actor::Actor;
use crate::decision::{Action, Step};
use crate::outcome::{Finding, Verdict};
use crate::store::decisions::Entry;
use crate::text;

const INFO: (u8, &str) = (9, "INFO");
const WARN: (u8, &str) = (13, "WARN");
const ERROR: (u8, &str) = (17, "ERROR");

pub struct Record {
    resource: Value,
    json: Value,
}

/// The body of one request.
pub fn request(records: &[Record]) -> Value {
    let scope = json!({ "name": "hookgate", "version": env!("CARGO_PKG_VERSION") });
    let group = |records: &[Record]| {
        let logs = Vec::from_iter(records.iter().map(|record| &record.json));
        json!({
            "resource": { "attributes": records[0].resource },
            "scopeLogs": [{ "scope": scope, "logRecords": logs }],
        })
    };
    let groups = records.chunk_by(|a, b| a.resource == b.resource).map(group);
    json!({ "resourceLogs": Value::from_iter(groups) })
}

impl Record {
    pub fn of(entry: &Entry, with_text: bool) -> Record {
        let Entry { event, outcome, call, steps, .. } = entry;
        let mut rules = Vec::new();
        for rule in outcome.findings.iter().map(|one| format!("{}/{}", one.plugin, one.rule)) {
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        let actions = |action: fn(&Step) -> Option<Action>| {
            let named = |step: &Step| Some(format!("{}:{}", step.plugin, action(step)?));
            Vec::from_iter(steps.iter().filter_map(named))
        };
        let attributes = json!({
            "log.record.uid": uid(entry),
            "session.id": event.session,
            "gen_ai.agent.name": event.agent(),
            "gen_ai.provider.name": event.origin.provider,
            "gen_ai.request.model": event.origin.model,
            "gen_ai.tool.name": event.tool,
            "gen_ai.tool.call.id": event.call_id,
            "hookgate.entry.id": entry.id,
            "hookgate.policy.hash": entry.policy_hash,
            "hookgate.managed.hash": entry.managed_hash,
            "hookgate.generation": entry.generation,
            "hookgate.hook": event.hook,
            "hookgate.verdict": outcome.verdict,
            "hookgate.findings": rules,
            "hookgate.did": actions(|step| step.did),
            "hookgate.would": actions(|step| step.would),
            "hookgate.run": event.run,
            "hookgate.parent_session": event.parent_session,
            "hookgate.trigger": event.origin.trigger,
            "hookgate.call.effect": call.as_ref().map(|call| call.effect.as_str()),
            "hookgate.call.tags": call.as_ref().map(|call| &call.tags),
            "hookgate.call.status": event.status,
            "hookgate.call.approval": event.approval,
            "error.type": outcome.error.as_ref().map(|_| "refused-event"),
        });
        let body = if with_text {
            json!(entry).to_string()
        } else {
            let summary = [outcome.verdict.as_str(), event.hook.as_str()].into_iter();
            let summary = summary.chain(event.tool.as_deref()).chain(rules.iter().map(|it| &**it));
            text::printable(&Vec::from_iter(summary).join(" ")).into_owned()
        };
        let has = |is: fn(&Finding) -> bool| outcome.findings.iter().any(is);
        let severity = if outcome.error.is_some() || has(|one| one.rule == Finding::PLUGIN_ERROR) {
            ERROR
        } else if outcome.verdict != Verdict::Allow || has(|one| one.plugin == Finding::HOST) {
            WARN
        } else {
            INFO
        };
        let actor = entry.actor.as_ref();
        Record::new("hookgate.decision", actor, entry.time, severity, body, attributes)
    }

    /// Says that some entries will never arrive.
    pub fn loss(
        by: &Actor,
        cause: &str,
        mark: &str,
        count: Option<i64>,
        message: String,
    ) -> Record {
        let attributes = json!({
            "log.record.uid": text::digest(&[&by.machine_id, &by.user_id, cause, mark]),
            "hookgate.loss.cause": cause,
            "hookgate.loss.count": count,
        });
        Record::new("hookgate.loss", Some(by), Timestamp::now(), ERROR, message, attributes)
    }

    fn new(
        name: &str,
        actor: Option<&Actor>,
        time: Timestamp,
        (severity, severity_name): (u8, &str),
        body: String,
        mut attributes: Value,
    ) -> Record {
        // Older receivers know an event's name only as an attribute.
        attributes["event.name"] = name.into();
        attributes["user.name"] = json!(actor.map(|actor| &actor.user));
        attributes["user.id"] = json!(actor.map(|actor| &actor.user_id));
        let resource = json!({
            "service.name": "hookgate",
            "process.owner": actor.map(|actor| actor.login.as_ref().unwrap_or(&actor.user)),
            "host.name": actor.map(|actor| &actor.machine),
            "host.id": actor.map(|actor| &actor.machine_id),
        });
        let json = json!({
            "timeUnixNano": time.as_nanosecond().to_string(),
            "observedTimeUnixNano": Timestamp::now().as_nanosecond().to_string(),
            "severityNumber": severity,
            "severityText": severity_name,
            "eventName": name,
            "body": { "stringValue": body },
            "attributes": key_values(&attributes),
        });
        Record { resource: key_values(&resource), json }
    }
}

/// The same at every try, and different for an entry with the same id in another store. It takes in
/// no text, which could be guessed from it.
fn uid(entry: &Entry) -> String {
    let micros = Vec::from_iter(entry.steps.iter().map(|step| step.micros));
    let Entry { id, time, root, generation, actor, .. } = entry;
    let ids = actor.as_ref().map(|actor| [&actor.user_id, &actor.machine_id]);
    text::digest(&[&json!([id, time, root, generation, ids, micros]).to_string()])
}

/// Leaves out what is null or an empty list.
fn key_values(object: &Value) -> Value {
    let pair = |(key, value)| Some(json!({ "key": key, "value": any_value(value)? }));
    object.as_object().into_iter().flatten().filter_map(pair).collect()
}

fn any_value(value: &Value) -> Option<Value> {
    Some(match value {
        Value::String(_) => json!({ "stringValue": value }),
        Value::Number(number) => json!({ "intValue": number.to_string() }),
        Value::Array(items) if !items.is_empty() => {
            let values = Value::from_iter(items.iter().filter_map(any_value));
            json!({ "arrayValue": { "values": values } })
        }
        _ => return None,
    })
}
