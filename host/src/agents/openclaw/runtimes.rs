//! Settings that make OpenClaw hand a turn to another agent program.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::agents::setup::Inspection;

pub fn inspect(config: &Value, found: &mut Inspection) {
    let agents = &config["agents"];
    let routes = [&config["bindings"], agents];
    if routes.into_iter().flat_map(|part| under(part, "type")).any(|kind| kind == "acp") {
        found.problem(
            "an agent or a binding has the type `acp`, and another program's calls fire no hook",
            "remove it, so that OpenClaw runs those chats itself",
        );
    }

    let policies = [agents, &config["models"]].map(|part| under(part, "agentRuntime"));
    let mut runtimes: BTreeSet<_> =
        policies.into_iter().flatten().filter_map(|policy| policy["id"].as_str()).collect();
    let models = under(agents, "model").into_iter().map(|it| it.get("primary").unwrap_or(it));
    if !runtimes.contains("openclaw")
        && models.filter_map(Value::as_str).any(|model| model.starts_with("openai/"))
    {
        runtimes.insert("codex");
    }
    for runtime in runtimes.into_iter().filter(|id| !["openclaw", "auto"].contains(id)) {
        found.warning(
            format!(
                "turns may run in the `{runtime}` runtime, where guards see only the calls that \
                 it relays"
            ),
            "set agentRuntime.id to \"openclaw\" on the provider or the model",
        );
    }
}

/// The values of `key`, at any depth.
fn under<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    let inner: Vec<&Value> = match value {
        Value::Object(fields) => fields.values().collect(),
        Value::Array(items) => items.iter().collect(),
        _ => Vec::new(),
    };
    value.get(key).into_iter().chain(inner.into_iter().flat_map(|it| under(it, key))).collect()
}
