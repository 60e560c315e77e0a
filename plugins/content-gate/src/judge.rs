//! Decides one call: the policy's concerns, less what the owner has already said yes to.

use std::collections::BTreeSet;

use hookgate_sdk::context::{self, Source};
use hookgate_sdk::serde_json::json;
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Objection, Permission, Role, ToolCall};

use crate::approvals::Approvals;
use crate::balanced::{self, Case};
use crate::concern::{Concern, Fault, Permit, Reach};
use crate::grants::Granted;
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
    let is_judged = is_tainted && context::source() == Source::Unknown;
    let case = (settings.policy == Policy::Balanced).then(|| Case::new(settings, &before, call));
    // Before any outside text the concerns stop nothing, but say what the call has used.
    let mut concerns = match &case {
        None if !is_judged => Vec::new(),
        case => open_concerns(settings, &before, call, case.as_ref()),
    };
    if let Some(case) = &case {
        session.watch = case.watch_after(is_tainted);
        if !call.has_tag("hookgate") && (is_judged || !is_tainted) {
            let shown = concerns.iter().take(question::MAX_SHOWN);
            session.permits.expect(shown.filter_map(|own| own.permit(call)).collect(), is_tainted);
        }
    }
    concerns.retain(|_| is_judged);
    let denies = settings.action == Action::Deny && !concerns.is_empty();
    // If the owner has disabled self-protection, the gate's own rule must still apply.
    let protection = call.has_tag("hookgate").then(|| question::self_protection(&before, call));
    let objection = match protection.flatten() {
        Some(objection) => {
            publish_stop("a change to hookgate itself", None);
            objection
        }
        None if concerns.is_empty() => return Permission::Allow,
        None => {
            let code = note_stop(call, &concerns);
            // A code that leads nowhere is better than an older stop's.
            session.permits.last_stop = Some(code.clone().unwrap_or("none".into()));
            question::objection(settings, &before, call, &concerns, code.as_deref())
        }
    };
    if denies { objection.deny() } else { objection.ask() }
}

/// The concerns to which the owner has not said yes, each once, and the gravest first.
fn open_concerns<'a>(
    settings: &'a Settings,
    session: &'a Session,
    call: &'a ToolCall,
    case: Option<&Case<'a>>,
) -> Vec<Concern<'a>> {
    let stays_here = provenance::stays_here(call);
    let mut concerns = match (settings.policy, case) {
        (Policy::Strict, _) if stays_here && !call.external => return Vec::new(),
        (Policy::Strict, _) => return vec![Concern::Strict],
        // A tool's name is not enough for this policy.
        (Policy::Provenance, _)
            if call.has_tag("guessed") && !Granted::find(&settings.grants, call).applies() =>
        {
            vec![Concern::Opaque]
        }
        _ if stays_here => return Vec::new(),
        // Another sender's requests get no trust from the project.
        (_, Some(case)) if context::role() != Role::Other => case.concerns(),
        _ => provenance::concerns(&TrustSources::new(settings, session, call), call),
    };
    if !concerns.is_empty() {
        drop_permitted(settings, session, call, &mut concerns);
    }
    let mut seen = BTreeSet::new();
    concerns.retain(|concern| {
        concern
            .permit(call)
            .is_none_or(|own| own.reach == Reach::SameCall || seen.insert(own.words))
    });
    concerns.sort_by_key(Concern::rank);
    concerns
}

/// Records what would let the call pass, and returns the code for that, if anything would.
fn note_stop(call: &ToolCall, concerns: &[Concern]) -> Option<String> {
    let can_allow = concerns.len() <= question::MAX_SHOWN && context::role() != Role::Other;
    let permits: Option<Vec<Permit>> = concerns.iter().map(|own| own.permit(call)).collect();
    let permits = permits.filter(|_| can_allow);
    let is_general = permits.iter().flatten().all(|own| own.reach != Reach::SameCall);
    let mut words = permits.map(|all| Vec::from_iter(all.into_iter().map(|own| own.words)));
    words.iter_mut().for_each(Vec::dedup);
    publish_stop(concerns[0].cause(), words.as_deref().filter(|_| is_general));
    kept::note_stop(balanced::place(), words?)
}

fn drop_permitted(
    settings: &Settings,
    session: &Session,
    call: &ToolCall,
    concerns: &mut Vec<Concern>,
) {
    let is_given = session.permits.lookup(settings);
    let is_repeated = Approvals::load().cover_exactly(call);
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
