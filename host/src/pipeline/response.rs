//! What counts of one guard's call: a response that is within the limits, or what stands in for it.

use anyhow::{Result, ensure};

use super::{difference, repository};
use crate::config::OnError;
use crate::contract::{Objection, Response};
use crate::decision::Mode;
use crate::event::Hook;
use crate::generation::Guard;
use crate::imports::{HostImports, Reported};
use crate::outcome::{Finding, Verdict};
use crate::store::Session;
use crate::text;

/// For everything that a guard returns but a rewritten text.
const MAX_RESPONSE_BYTES: usize = 256 << 10;
const MAX_NOTES: usize = 16;

/// Checks a response's size, and reports its objection, which is dropped if the owner has dismissed
/// it.
pub fn accept(response: Response, text: &str, imports: &mut HostImports) -> Result<Response> {
    let mut response = imports.with_actions(response);
    // The import `call` has limits of its own.
    let Response { sections, notes, reply, resume, rewrite, objection, args: _, model_notes: _ } =
        &response;
    let sections = sections.iter().flat_map(|section| [&section.id, &section.text]);
    let objection = objection.iter().flat_map(|objection| {
        [&objection.rule, &objection.message, &objection.instruction]
            .into_iter()
            .chain(&objection.fix)
    });
    let parts = sections.chain(objection).chain(notes).chain(resume).chain([reply]);
    let bytes: usize = parts.map(|part| part.len() + 64).sum();
    ensure!(bytes <= MAX_RESPONSE_BYTES, "it returned more than {} KiB", MAX_RESPONSE_BYTES >> 10);
    ensure!(notes.len() <= MAX_NOTES, "it returned more than {MAX_NOTES} notes");
    ensure!(
        rewrite.as_ref().is_none_or(|new| new.len() <= 2 * text.len() + (1 << 20)),
        "its new text is over twice the old one plus 1 MiB"
    );
    response.rewrite.take_if(|new| new == text);
    if let Some(objection) = &response.objection
        && !imports.report_objection(objection)?
    {
        response.objection = None;
    }
    if response.objection.as_ref().is_some_and(|objection| objection.verdict == Verdict::Deny) {
        response.args = None;
    }
    if let Some(args) = response.args.take_if(|_| !imports.context.event.can_change_args()) {
        let refusal = difference::refusal(&imports.context.event.args, &args);
        if imports.report_objection(&refusal)? {
            response.objection = Some(refusal);
        }
    }
    Ok(response)
}

/// A repository's rules that have failed are skipped for this event, and the owner is told once.
pub fn skip(guard: &Guard, error: &anyhow::Error, session: &mut Session) -> (Response, Reported) {
    let file = guard.path.clone().unwrap_or_default();
    let cause = format!("{}: {error}", file.display());
    let findings = Vec::from_iter(repository::report(&cause, &mut session.record));
    (Response::default(), Reported { findings, ..Reported::default() })
}

/// The failure policy: what stands in for the response and the findings of a guard that failed.
pub fn fail(
    guard: &Guard,
    mode: Mode,
    hook: Hook,
    error: &anyhow::Error,
    output: &str,
    session: &mut Session,
) -> (Response, Reported) {
    let name = &guard.name;
    if mode >= Mode::Annotate {
        let cause = text::one_line(&error.to_string(), 100);
        session.record.notify(&format!("hookgate: {name} failed and did not check this ({cause})"));
    }
    let mut message = format!("The guard failed: {error}.");
    if !output.is_empty() {
        let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(1500))..];
        message = format!("{message} It last printed:\n{tail}\n");
    }
    let objection = Objection {
        verdict: Verdict::Deny,
        rule: Finding::PLUGIN_ERROR.into(),
        message,
        fix: Some(if guard.is_managed() {
            format!("{name} is managed, so tell your administrator.")
        } else {
            format!("Repair {name}, set its mode to \"off\", or run `hookgate pause`.")
        }),
        ..Objection::default()
    };
    let reported = Reported { findings: vec![objection.to_finding(name)], ..Reported::default() };
    let mut response = Response { reply: objection.message.clone(), ..Response::default() };
    let default = if hook == Hook::BeforeToolCall { OnError::Closed } else { OnError::Open };
    match (guard.on_error().unwrap_or(default), hook) {
        (OnError::Closed, Hook::BeforeToolCall | Hook::MessageSending) => {
            response.objection = Some(objection);
        }
        (OnError::Closed, Hook::ContextFile | Hook::AfterToolCall) => {
            response.rewrite =
                Some(format!("[hookgate withheld this text, because {name} failed to check it]"));
        }
        // A failure never sends an answer back, since the model could not repair it.
        _ => {}
    }
    (response, reported)
}
