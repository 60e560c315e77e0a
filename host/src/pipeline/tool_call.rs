//! `before_tool_call` and `after_tool_call`, and the ledger entry that they share. A call is in the
//! ledger from the moment that it is judged, since agents lose and reorder after-events.

use std::sync::Arc;

use hookgate_tools::tags::OVER_LIMIT;
use hookgate_tools::{CallFacts, values};
use serde_json::Value;

use super::chain::{self, Judgment};
use super::change::{self, Rounds};
use super::host::Host;
use super::{approval, model_notes};
use crate::event::{Approval, Event, Status};
use crate::imports::{CallContext, EventContext};
use crate::ledger::{Call, Sighting};
use crate::outcome::{Finding, Outcome, Verdict};
use crate::store::Session;
use crate::{agents, text};

const MAX_SUMMARY_BYTES: usize = 2 << 10;

/// The arguments that the key of an ignored finding leaves out. Users' stores hold such keys, so
/// this list never changes.
const LEFT_OUT_OF_IGNORES: [&str; 4] = ["description", "justification", "timeout", "yield_time_ms"];

pub fn judge_call(host: Host, event: Event, facts: CallFacts, session: &mut Session) -> Judgment {
    let made_args = event.args.clone();
    // The call as the model made it, and then after each change.
    let mut calls = Vec::new();
    let mut made_facts = Some(facts);
    let rounds = change::run_guards(host, event, session, |event, session| {
        let facts = made_facts.take().unwrap_or_else(|| facts_of(host, &event));
        let call = calls.push_mut(entry(&event, facts, session));
        let call_context = call_context(&event, call);
        host.context(event, Some(call_context))
    });
    let mut call = calls.pop().expect("there is always a round");
    let made = calls.into_iter().next().filter(|_| rounds.context.event.args != made_args);

    let is_unread = call.facts.has_tag(OVER_LIMIT) && !host.status.is_all_paused;
    let mut judged = if is_unread { over_limit() } else { rounds.verdict() };
    if let Some(made) = &made {
        call.changed_from = Some(made.fingerprint.clone()).filter(|old| *old != call.fingerprint);
        judged.reason =
            judged.reason.map(|reason| format!("{}\n\n{reason}", rounds.explain(&made_args)));
    }
    let Rounds { mut context, chain, .. } = rounds;
    // A yes vouches for the call's values, which a repository's question must not bring about.
    let is_only_repository = judged.verdict == Verdict::Ask && chain.only_repository_objects();
    let verdict = Some(if is_only_repository { Verdict::Allow } else { judged.verdict });
    let (mut outcome, approval) = approval::resolve(&context, session, &call, &chain, judged);
    let call = match outcome.verdict {
        Verdict::Deny => {
            Call { verdict: Some(Verdict::Deny), status: Some(Status::Blocked), ..call }
        }
        _ => Call { verdict, approval: approval.filter(|_| !is_only_repository), ..call },
    };
    let call = merge_with_earlier(call, session);
    record(call, session);
    if let Some(made) = made {
        let context = Arc::get_mut(&mut context).expect("every guard has returned");
        let args = restore(context, made_args, made.facts);
        outcome.args = Some(args).filter(|_| outcome.verdict != Verdict::Deny);
    }
    let outcome = model_notes::add(outcome, chain.model_notes(), &context.event, session);
    chain.conclude(context, outcome)
}

/// Gives a changed call's event its own arguments back, and returns the new ones. The log keeps the
/// event as it came, so that it can be replayed, and must know of any secret in it.
fn restore(context: &mut EventContext, args: Value, made: CallFacts) -> Value {
    if let Some(CallContext { facts, .. }) = &mut context.call {
        let mut secrets = made.controls;
        secrets.retain(|control| control.kind == "secret" && !facts.controls.contains(control));
        facts.controls.extend(secrets);
    }
    std::mem::replace(&mut context.event.args, args)
}

pub fn judge_result(
    host: Host,
    mut event: Event,
    facts: CallFacts,
    session: &mut Session,
) -> Judgment {
    let reported = entry(&event, facts, session);
    let reported_context = call_context(&event, &reported);
    // An after-event need not repeat the arguments, and an agent may have filled some in.
    let is_bare = event.args.as_object().is_none_or(|arguments| arguments.is_empty());
    let is_same = |earlier: &Call| {
        let does_the_same = earlier.facts.controls == reported.facts.controls
            && earlier.facts.segments == reported.facts.segments;
        is_bare
            || earlier.fingerprint == reported.fingerprint
            || (earlier.status.is_none() && does_the_same)
    };
    let earlier = earlier(&reported, session);
    let is_change_ignored = !is_bare
        && event.status != Some(Status::Blocked)
        && earlier.as_ref().is_some_and(|earlier| {
            earlier.status.is_none() && earlier.changed_from.as_ref() == Some(&reported.fingerprint)
        });
    let call = match earlier {
        // Its entry is of a call that never ran, and so is any approval.
        Some(Call { position, revision, .. }) if is_change_ignored => {
            Call { position, revision, ..reported }
        }
        earlier => earlier.filter(is_same).unwrap_or(reported),
    };
    let call = ended(call, &event);
    event.status = call.status;
    let arguments = if is_bare { call.summary.clone() } else { event.args.to_string() };
    let call_context = CallContext {
        facts: CallFacts { details: reported_context.facts.details.clone(), ..call.facts.clone() },
        fingerprint: call.fingerprint.clone(),
        ..reported_context
    };
    let position = record(call, session);
    // Values that only echo the arguments are left out of the index, which needs the arguments
    // whole.
    if event.status != Some(Status::Blocked) && !(is_bare && arguments.len() > MAX_SUMMARY_BYTES) {
        index_result(host, &event, session, &call_context.facts, &arguments, position);
    }
    let mut judgment = chain::rewrite(host, host.context(event, Some(call_context)), session);
    if is_change_ignored {
        let message = "A guard changed a call, but the agent ran it unchanged. Another hook or \
                       plugin may have overruled the change.";
        judgment.outcome.findings.push(Finding::new(
            Finding::HOST,
            Finding::CHANGE_IGNORED,
            message,
        ));
        session.record.notify(&format!("hookgate: {message}"));
    }
    judgment
}

pub fn facts_of(host: Host, event: &Event) -> CallFacts {
    let tool = event.tool.as_deref().unwrap_or_default();
    let cwd = event.origin.cwd.as_deref();
    host.generation.catalogue.describe(event.agent(), tool, &event.args, cwd)
}

fn entry(event: &Event, facts: CallFacts, session: &Session) -> Call {
    let fingerprint = digest(event, &facts, &Vec::from_iter(agents::incidental_arguments()));
    Call {
        run: session.run_number(),
        id: event.call_id.clone().unwrap_or_else(|| format!("#{fingerprint}")),
        fingerprint,
        facts,
        summary: text::shorten(&event.args.to_string(), MAX_SUMMARY_BYTES).into_owned(),
        time: event.millis(),
        ..Call::default()
    }
}

/// A digest of the tool, the workspace and the arguments, without a shell call's `left_out`
/// arguments. With the incidental arguments left out, it is the call's fingerprint.
fn digest(event: &Event, facts: &CallFacts, left_out: &[&str]) -> String {
    let mut arguments = event.args.clone();
    if let Some(arguments) = arguments.as_object_mut().filter(|_| facts.has_tag("shell")) {
        arguments.retain(|name, _| !left_out.contains(&name.as_str()));
    }
    arguments.sort_all_objects();
    let [tool, cwd] = [&event.tool, &event.origin.cwd].map(|part| part.as_deref().unwrap_or(""));
    text::digest(&[tool, &arguments.to_string(), cwd])
}

fn call_context(event: &Event, call: &Call) -> CallContext {
    let mut added =
        agents::incidental_arguments().filter(|name| !LEFT_OUT_OF_IGNORES.contains(name));
    let ignore_key = if added.any(|name| event.args.get(name).is_some()) {
        digest(event, &call.facts, &LEFT_OUT_OF_IGNORES)
    } else {
        call.fingerprint.clone()
    };
    CallContext { facts: call.facts.clone(), fingerprint: call.fingerprint.clone(), ignore_key }
}

/// Denies a command that is too large to analyse, since no guard can judge the unread part.
fn over_limit() -> Outcome {
    let message = "The command is past the limit of what can be checked: 256 KiB, 512 commands or \
                   160 levels of nesting.";
    Outcome::denied_by_host(OVER_LIMIT, message, "Split it, or write it to a file first.")
}

/// The ledger entry that another event of this call has made. Some agents reuse call ids, so the
/// tool must match, and a finished call must be in the same run.
fn earlier(call: &Call, session: &mut Session) -> Option<Call> {
    let found = session.find_call(&call.id).filter(|other| other.facts.tool == call.facts.tool)?;
    let is_same_run = found.run == call.run || found.run == 0 || call.run == 0;
    (is_same_run || found.status.is_none()).then_some(found)
}

/// The entry for a call that has just been judged.
fn merge_with_earlier(call: Call, session: &mut Session) -> Call {
    match earlier(&call, session).filter(|earlier| earlier.fingerprint == call.fingerprint) {
        // Its after-event overtook this one.
        Some(earlier) if earlier.verdict.is_none() => Call { verdict: call.verdict, ..earlier },
        // The same call, judged twice. If it was let through before, it may have run.
        Some(earlier) if earlier.status.is_none() && call.status.is_none() => {
            Call { position: earlier.position, revision: earlier.revision, ..call }
        }
        _ => call,
    }
}

/// The entry with the approval and the status that its after-event implies.
fn ended(call: Call, event: &Event) -> Call {
    let mut approval = call.approval;
    if call.verdict == Some(Verdict::Ask) {
        // An error is no approval: a question that timed out looks like one.
        let has_run = matches!(event.status, None | Some(Status::Ok));
        approval = approval.or(event.approval).or(has_run.then_some(Approval::Session));
    }
    // Agents report a call that was stopped as one that failed.
    let status = match (event.status, approval, call.verdict) {
        (Some(Status::Ok), ..) => Status::Ok,
        (_, Some(Approval::Refused), _) | (Some(_), _, Some(Verdict::Deny)) => Status::Blocked,
        (stated, ..) => stated.unwrap_or(Status::Ok),
    };
    Call { approval, status: Some(status), ..call }
}

/// Returns the call's position in the ledger.
fn record(call: Call, session: &mut Session) -> i64 {
    let approved = (call.approval == Some(Approval::Session)).then(|| call.facts.clone());
    let position = session.record_call(call);
    if let Some(CallFacts { tool, controls, hosts, .. }) = approved {
        let controls = controls.into_iter().map(|control| (control.kind, control.value));
        for (kind, value) in controls.chain(hosts.into_iter().map(|host| ("host".into(), host))) {
            let sighting =
                Sighting { origin: "approval".into(), tool: Some(tool.clone()), position };
            session.record_sighting(kind, value, sighting);
        }
    }
    position
}

fn index_result(
    host: Host,
    event: &Event,
    session: &mut Session,
    call: &CallFacts,
    arguments: &str,
    position: i64,
) {
    let seen = host.generation.catalogue.result_values(event.agent(), call, event.text());
    if seen.is_empty() {
        return;
    }
    // Results often echo their arguments. An echo is no sighting, or the model could get any value
    // vouched for by searching for it.
    let decoded = url::form_urlencoded::parse(arguments.as_bytes())
        .map(|(name, value)| format!("{name}={value}"));
    let decoded = decoded.collect::<Vec<_>>().join("&");
    let mut echoed = [values::in_text(arguments), values::in_text(&decoded)].concat();
    echoed.sort();
    for seen in seen {
        let origin = if seen.trusted && event.status == Some(Status::Ok) {
            "field"
        } else if !seen.trusted && call.external && echoed.binary_search(&seen).is_err() {
            if call.has_tag("search") { "search" } else { "text" }
        } else {
            continue;
        };
        let sighting = Sighting { origin: origin.into(), tool: Some(call.tool.clone()), position };
        session.record_sighting(seen.kind, seen.value, sighting);
    }
}
