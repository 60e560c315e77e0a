//! Decides one call: the policy's concerns, less what the owner has already said yes to.

use hookgate_sdk::context::{self, Source};
use hookgate_sdk::serde_json::json;
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Objection, Permission, Role, ToolCall};

use crate::approvals::Approvals;
use crate::balanced::{self, Case};
use crate::concern::{Concern, Fault, Permit, Reach};
use crate::settings::{Action, Policy, Settings};
use crate::taint::Session;
use crate::vouch::TrustSources;
use crate::{GATE, kept, notes, provenance, question};

pub fn call(settings: &Settings, session: &mut Session, call: &ToolCall) -> Permission {
    session.awaits_entry = true;
    if context::source() == Source::ExternalContent {
        return Objection::new(GATE, format!("External content asked for {}.", call.tool))
            .fix("If the owner wants this done, they can ask for it themselves.")
            .deny();
    }
    if session.taint.is_some() || call.external {
        notes::mark_ahead(settings, call);
    }
    let before = session.clone();
    let is_tainted = before.taint.is_some();
    let case = (settings.policy == Policy::Balanced).then(|| Case::new(settings, &before, call));
    let is_judged = is_tainted && context::source() == Source::Unknown;
    let mut concerns = match &case {
        _ if provenance::stays_here(call)
            && (settings.policy != Policy::Strict || !call.external) =>
        {
            Vec::new()
        }
        // Another sender's requests get no trust from the project.
        Some(case) if context::role() != Role::Other => case.concerns(),
        _ if !is_judged => Vec::new(),
        _ if settings.policy == Policy::Strict => vec![Concern::Strict],
        _ => provenance::concerns(&TrustSources::new(settings, &before, call), call),
    };
    if !concerns.is_empty() {
        drop_permitted(settings, &before, call, &mut concerns);
    }
    let permits: Vec<Option<Permit>> =
        concerns.iter().map(|concern| concern.permit(call)).collect();
    let words: Option<Vec<String>> =
        permits.iter().map(|permit| Some(permit.as_ref()?.words.clone())).collect();
    if let Some(case) = &case {
        session.watch = case.watch_after(is_tainted);
        if !call.has_tag("hookgate") && (is_judged || !is_tainted) {
            session.permits.expect(permits.into_iter().flatten().collect(), is_tainted);
        }
    }
    concerns.retain(|_| is_judged);
    // If the owner has disabled self-protection, the gate's own rule below must still apply.
    if call.has_tag("hookgate")
        && let Some(objection) = question::self_protection(&before, call)
    {
        publish_stop("a change to hookgate itself", None);
        let denies = settings.action == Action::Deny && !concerns.is_empty();
        return if denies { objection.deny() } else { objection.ask() };
    }
    let Some(first) = concerns.first() else { return Permission::Allow };
    let mut words = words.filter(|_| context::role() != Role::Other);
    words.iter_mut().for_each(Vec::dedup);
    let is_same_call =
        |concern: &Concern| concern.permit(call).is_some_and(|own| own.reach == Reach::SameCall);
    publish_stop(first.cause(), words.as_deref().filter(|_| !concerns.iter().any(is_same_call)));
    let code = words.and_then(|words| kept::note_stop(balanced::place(), words));
    let objection = question::objection(settings, &before, call, &concerns, code.as_deref());
    // A code that leads nowhere is better than an older stop's.
    session.permits.last_stop = Some(code.unwrap_or("none".into()));
    match settings.action {
        Action::Ask => objection.ask(),
        Action::Deny => objection.deny(),
    }
}

fn drop_permitted(
    settings: &Settings,
    session: &Session,
    call: &ToolCall,
    concerns: &mut Vec<Concern>,
) {
    let is_given = session.permits.lookup(settings);
    let is_repeated = settings.policy != Policy::Strict && Approvals::load().cover_exactly(call);
    concerns.retain(|concern| {
        // The same words can do something new once the conversation has read or written more.
        let may_differ = matches!(
            concern.fault(),
            Some(
                Fault::Written { .. }
                    | Fault::Private(_)
                    | Fault::PrivateTo(..)
                    | Fault::Control(_)
            )
        );
        (may_differ || !is_repeated)
            && !concern.permit(call).is_some_and(|permit| is_given(&permit))
    });
}

/// Tells reports why the call was stopped, and which setting would have let it pass.
fn publish_stop(cause: &str, permits: Option<&[String]>) {
    let setting = permits
        .filter(|all| !all.concat().contains('*'))
        .map(|words| json!({ "key": "allow", "value": words }));
    Scope::Run.publish("stopped", &json!({ "cause": cause, "setting": setting }));
}
