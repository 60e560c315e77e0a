//! Which guards leave out the models that an agent uses. A guard says so itself, by publishing the
//! fact `inactive` at a prompt.

use serde::Serialize;

use crate::agents::AgentSpec;
use crate::agents::setup::Inspection;
use crate::event::{Event, Hook};
use crate::runtime::Runtime;

#[derive(Serialize)]
pub struct Inactive {
    pub model: String,
    pub guard: String,
    pub message: String,
}

/// The models are those in the agent's latest events and the one in its settings, or else its
/// default.
pub fn inactive(
    agent: &AgentSpec,
    settings: &Inspection,
    runtime: &Runtime,
    scratch: &Runtime,
) -> Vec<Inactive> {
    // A store that cannot be read has been reported already.
    let mut models = runtime.store().recent_models(agent.name).unwrap_or_default();
    let default = agent.adapter.and_then(|adapter| adapter.default_model());
    let configured = settings.model.as_deref().or(default.filter(|_| models.is_empty()));
    if let Some(model) = configured
        && models.iter().all(|(_, seen)| !model.ends_with(seen))
    {
        models.push((agent.adapter.and_then(|it| it.provider()).map(String::from), model.into()));
    }

    let mut inactive = Vec::new();
    for (provider, model) in models {
        let mut event = Event::new(Hook::BeforePromptBuild);
        event.agent = Some(agent.name.into());
        event.text = Some("Hello.".into());
        event.origin.provider = provider;
        event.origin.model = Some(model.clone());
        for (name, value) in scratch.dispatch(event).facts {
            if let (Some(guard), Some(message)) = (name.strip_suffix(".inactive"), value.as_str()) {
                let (model, guard, message) = (model.clone(), guard.into(), message.into());
                inactive.push(Inactive { model, guard, message });
            }
        }
    }
    inactive
}
