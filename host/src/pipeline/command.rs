//! Carrying out the owner's chat commands.

use std::fmt::Write;
use std::sync::Arc;

use super::chain::{ChainResult, Judgment};
use super::host::Host;
use super::{approval, run};
use crate::commands::{self, Command, Lookup};
use crate::contract::Request;
use crate::decision::Mode;
use crate::event::{Event, Role};
use crate::imports::EventContext;
use crate::outcome::Outcome;
use crate::store::Session;
use crate::text;

/// One command's answer.
struct Reply {
    text: String,
    resume: Option<String>,
}

impl From<String> for Reply {
    fn from(text: String) -> Reply {
        Reply { text, resume: None }
    }
}

pub fn judge(host: Host, mut event: Event, session: &mut Session) -> Judgment {
    // A command belongs to no run, but a guard's mode may depend on the workspace.
    if event.origin.cwd.is_none() {
        event.origin.cwd = session.latest_run().and_then(|run| run.origin.cwd);
    }
    let context = host.context(event, None);
    let lookup = host.generation.commands.find(context.event.text());
    let (chain, outcome) = answer(host, &context, session, lookup);
    chain.conclude(context, outcome)
}

/// Carries out what `lookup` found in the event's text. The outcome's text is the reply.
pub fn answer(
    host: Host,
    context: &Arc<EventContext>,
    session: &mut Session,
    lookup: Lookup,
) -> (ChainResult, Outcome) {
    let event = &context.event;
    let mut chain = ChainResult::default();
    let outcome = match lookup {
        Lookup::NoCommand => {
            let name = text::one_line(commands::first_word(event.text().trim()).0, 40);
            let error = format!("{name} is not a command of hookgate or its guards");
            Outcome { error: Some(error), ..Outcome::default() }
        }
        _ if event.role() != Role::Owner => not_owner(),
        Lookup::Usage(commands) => outcome_of(vec![usage(&commands).into()]),
        Lookup::Found(_) if event.session.is_none() => outcome_of(vec![
            "Nothing was done: this command came with no session.".to_owned().into(),
        ]),
        Lookup::Found(found) if let Some(guard) = locked_guard(context, &found) => locked(guard),
        Lookup::Found(found) => {
            let run = |(command, argument): (&Command, &str)| match command.guard {
                Some(index) => {
                    run_guard(host, context, session, &mut chain, index, command, argument)
                }
                None => run_host_command(host, context, session, command, argument),
            };
            outcome_of(found.into_iter().map(run).collect())
        }
    };
    if let Some(reply) = &outcome.text {
        session.record.command_replies.insert(0, run::answer_digest(reply));
        session.record.command_replies.truncate(4);
    }
    (chain, outcome)
}

fn outcome_of(replies: Vec<Reply>) -> Outcome {
    let texts = replies.iter().map(|reply| reply.text.as_str()).filter(|text| !text.is_empty());
    let text = Some(text::printable(&Vec::from_iter(texts).join("\n")).into_owned());
    Outcome {
        text,
        resume: replies.into_iter().find_map(|reply| reply.resume),
        ..Outcome::default()
    }
}

fn not_owner() -> Outcome {
    let message = "Only the owner can give this command.";
    let denial = Outcome::denied_by_host("not-owner", message, "");
    Outcome { text: Some(message.into()), ..denial }
}

/// The managed guard that one of the commands would loosen.
fn locked_guard<'a>(context: &'a EventContext, found: &[(&Command, &str)]) -> Option<&'a str> {
    let loosened = found.iter().filter(|(command, _)| command.may_loosen());
    let mut guards = loosened.filter_map(|(command, _)| Some(&context.guards[command.guard?]));
    guards.find(|guard| guard.is_locked).map(|guard| guard.name.as_str())
}

fn locked(guard: &str) -> Outcome {
    let message = format!("Nothing was done, because {guard} is managed. Ask your administrator.");
    Outcome { text: Some(message.clone()), ..Outcome::denied_by_host("managed", &message, "") }
}

fn usage(commands: &[&Command]) -> String {
    let mut lines = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        if commands[..index].iter().all(|earlier| earlier.usage != command.usage) {
            lines.push(format!("/{}: {}", command.usage, command.summary));
        }
    }
    lines.join("\n")
}

fn run_host_command(
    host: Host,
    context: &EventContext,
    session: &mut Session,
    command: &Command,
    argument: &str,
) -> Reply {
    let now = context.event.millis();
    match command.usage.as_str() {
        commands::APPROVE => match approval::approve(session, now, argument) {
            Ok(text) => Reply { text, resume: Some(approval::RESUME.into()) },
            Err(text) => text.into(),
        },
        commands::REJECT => approval::reject(session, now, argument).into(),
        _ => status(host, context, session).into(),
    }
}

fn run_guard(
    host: Host,
    context: &Arc<EventContext>,
    session: &mut Session,
    chain: &mut ChainResult,
    index: usize,
    command: &Command,
    argument: &str,
) -> Reply {
    let request = Request::Command { usage: &command.usage, argument };
    let Some(response) = chain.run_guard(host, context, session, index, &argument.into(), request)
    else {
        return format!("{} is off here, so nothing was done.", context.guards[index].name).into();
    };
    let text = match caveat(host, context, index).filter(|_| command.usage != commands::STATUS) {
        Some(caveat) => format!("{}\n({caveat})", response.reply),
        None => response.reply.clone(),
    };
    Reply { text, resume: response.resume.clone() }
}

/// A warning to add to a guard's reply, if the guard may do less here than it was made to.
fn caveat(host: Host, context: &EventContext, index: usize) -> Option<String> {
    let guard = &host.generation.guards[index];
    let name = &guard.name;
    let mode = context.guards[index].mode;
    let intended = guard.description.default_mode.max(Mode::Annotate);
    if mode < intended {
        return Some(format!("{name} is in {mode} mode here, so it will not stop anything."));
    }
    if host.status.is_paused(guard) {
        return Some(format!("Guards are paused, so {name} will not stop anything."));
    }
    let mut lax = guard.policy.overrides.iter().filter(|rule| rule.mode < intended);
    let folder = lax.find_map(|rule| rule.workspace.as_ref());
    let folder = folder.filter(|_| context.event.origin.cwd.is_none())?;
    Some(format!("{name} will not stop anything in {}.", folder.display()))
}

fn status(host: Host, context: &EventContext, session: &mut Session) -> String {
    let mut reply =
        format!("hookgate {}, generation {}", env!("CARGO_PKG_VERSION"), host.generation.id);
    if let Some(until) = host.pause_in_words() {
        let _ = write!(reply, "\nPaused {until}.");
    }
    if let Some(refusal) = &host.status.refusal {
        let _ = write!(reply, "\nThe last change was refused: {refusal}");
    }
    if host.status.is_rolled_back {
        reply += "\nRolled back: the config file is not in force until a guard in it changes.";
    }
    if let Some(notice) = &host.status.failed_guards {
        let _ = write!(reply, "\n{notice}");
    }
    for mode in Mode::ALL.iter().rev() {
        let guards = context.guards.iter().filter(|guard| guard.mode == *mode);
        let names: Vec<&str> = guards.map(|guard| guard.name.as_str()).collect();
        if !names.is_empty() {
            let _ = write!(reply, "\n{mode}: {}", names.join(", "));
        }
    }
    for code in approval::codes(session, context.event.millis()) {
        if !code.is_granted {
            let call = text::one_line(&code.summary, 120);
            let _ = write!(reply, "\nWaiting as {}: {} {call}", code.code, code.tool);
        }
    }
    reply
}
