//! `message_sending`: whether a message goes out, and with which footer.

use std::sync::Arc;

use super::chain::{self, ChainResult, Judgment};
use super::host::Host;
use super::{footer, run, unattended};
use crate::event::{Event, MessageKind, Role};
use crate::imports::EventContext;
use crate::outcome::{Finding, Outcome, Verdict};
use crate::store::Session;
use crate::text;

pub fn judge(host: Host, mut event: Event, session: &mut Session) -> Judgment {
    let body: Arc<str> = split_added_footer(event.text(), session).0.into();
    let replies = &session.record.command_replies;
    if !replies.is_empty() && replies.contains(&run::answer_digest(&body)) {
        event.message_kind.get_or_insert(MessageKind::CommandReply);
    }
    let context = host.context(event, None);
    let chain = chain::run_guards(host, &context, session, body);
    let outcome = match chain.verdict() {
        Outcome { verdict: Verdict::Allow, .. } => deliver(host, &context, session, &chain),
        withheld => withheld,
    };
    chain.conclude(context, outcome)
}

/// Splits off a footer that the host has already added, so that guards do not judge it when the
/// message comes through again.
fn split_added_footer<'a>(text: &'a str, session: &Session) -> (&'a str, &'a str) {
    let (body, tail) = footer::split(text);
    let is_from_host = session.run.as_ref().is_some_and(|run| run.footer.lines().eq(tail.lines()));
    if is_from_host { (body, tail) } else { (text, "") }
}

fn deliver(
    host: Host,
    context: &EventContext,
    session: &mut Session,
    chain: &ChainResult,
) -> Outcome {
    let event = &context.event;
    let (body, old_footer) = split_added_footer(event.text(), session);
    let mut outcome = Outcome::default();
    let mut footer = String::new();
    if event.is_reply() {
        let unmet = unmet_objections(session, body);
        outcome.findings = unreported(&unmet, chain, body);
        if footer::accepts_footer(chain.rewrite.as_deref().unwrap_or(body)) {
            footer = compose_footer(&notices(host, event, session), &unmet, chain, body);
        }
        outcome.resume = resume(context, session, chain);
    }
    let text = match &chain.rewrite {
        Some(body) => footer::append(&footer::append(body, old_footer), &footer),
        None => footer::append(event.text(), &footer),
    };
    if let Some(run) = session.run.as_mut().filter(|_| event.is_reply()) {
        run.delivered = true;
        if !footer.is_empty() {
            run.footer = footer::split(&text).1.into();
        }
    }
    if text != event.text() {
        outcome.text = Some(text);
        outcome.footer = Some(footer).filter(|footer| !footer.is_empty());
    }
    outcome
}

fn compose_footer(
    notices: &[String],
    unmet: &[Finding],
    chain: &ChainResult,
    body: &str,
) -> String {
    let unmet: Vec<String> = (unmet.iter())
        .filter(|objection| chain.notes().all(|(guard, _)| guard != objection.plugin))
        .map(|objection| format!("{}: {}", objection.plugin, objection.message))
        .collect();
    let of_host = notices.iter().chain(&unmet).map(String::as_str);
    let footer = footer::compose(of_host.chain(chain.notes().map(|(_, note)| note)));
    match &chain.rewrite {
        Some(rewrite) => footer::without_removed(&footer, body, rewrite),
        None => footer,
    }
}

/// What the host has to tell the owner, if this reply is for them.
fn notices(host: Host, event: &Event, session: &mut Session) -> Vec<String> {
    if !matches!(event.role(), Role::Owner | Role::System) {
        return Vec::new();
    }
    unattended::clear_flag(event, session);
    let mut notices = std::mem::take(&mut session.record.notices);
    if let Some(until) = host.pause_in_words() {
        notices.push(format!("hookgate: guards are paused {until}"));
    }
    notices
}

/// The objections to an answer that could not be sent back. They go into its footer.
fn unmet_objections(session: &Session, body: &str) -> Vec<Finding> {
    let Some(run) = session.run.as_ref().filter(|run| !run.objections.is_empty()) else {
        return Vec::new();
    };
    // Agents reformat an answer before sending it, so the first message after an accepted answer
    // counts as that answer.
    let is_that_answer =
        run.answer == run::answer_digest(body) || !(run.sent_back || run.delivered);
    if is_that_answer { run.objections.clone() } else { Vec::new() }
}

/// The objections that their guards have not reported again for this message.
fn unreported(unmet: &[Finding], chain: &ChainResult, body: &str) -> Vec<Finding> {
    let is_new = |objection: &&Finding| {
        chain
            .findings()
            .all(|found| found.plugin != objection.plugin || found.rule != objection.rule)
    };
    let with_fingerprint = |objection: &Finding| Finding {
        fingerprint: text::digest(&[&objection.plugin, &objection.rule, "", body, ""]),
        ..objection.clone()
    };
    unmet.iter().filter(is_new).map(with_fingerprint).collect()
}

fn resume(context: &EventContext, session: &mut Session, chain: &ChainResult) -> Option<String> {
    let prompt = chain.resume().filter(|_| context.can_resume(session))?;
    session.run.as_mut()?.resumed = true;
    session.record.resumes += 1;
    session.record.resume_prompt = prompt[..prompt.floor_char_boundary(200)].into();
    Some(prompt.into())
}
