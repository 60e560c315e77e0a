//! Turns past steps into the events that the agent would have sent. A call that did run counts as
//! approved for the session.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::report::Report;
use crate::agents;
use crate::agents::history::{Call, Context, Entry, Step};
use crate::decision::Decision;
use crate::event::{Approval, Event, Hook, Role, Status};
use crate::pipeline::store_failure;
use crate::runtime::Runtime;
use crate::store::Holders;
use crate::store::contents::Contents;

pub struct Replay<'a> {
    runtime: &'a Runtime,
    since: Option<Timestamp>,
    pub report: &'a mut Report,
    agent: &'static str,
    sessions: HashMap<(&'static str, String), Session>,
    /// By its key, the session that last had each step.
    played: Holders,
    /// Why the store first failed. Its calls then ask, which would read as stops by the guards.
    failure: Option<String>,
    /// The calls whose results have not come, oldest first.
    open: Vec<OpenCall>,
    /// Numbers the runs and the calls, whose own ids are not always unique.
    last_id: u64,
}

#[derive(Default)]
struct Session {
    parent: Option<String>,
    /// For a subagent, the session that it is counted with.
    part_of: Option<String>,
    run: Option<String>,
    is_counted: bool,
}

struct OpenCall {
    transcript: usize,
    id: String,
    /// Its `before_tool_call`.
    event: Event,
    is_hooked: bool,
    is_judged: bool,
}

impl<'a> Replay<'a> {
    pub fn new(
        runtime: &'a Runtime,
        since: Option<Timestamp>,
        report: &'a mut Report,
    ) -> Result<Self> {
        let (sessions, failure, open) = Default::default();
        let played = Holders::new()?;
        Ok(Replay {
            runtime,
            since,
            report,
            agent: "",
            sessions,
            played,
            failure,
            open,
            last_id: 0,
        })
    }

    pub fn entry(&mut self, agent: &'static str, transcript: usize, entry: Entry) -> Result<()> {
        self.agent = agent;
        let Entry { context, step, key } = entry;
        if !self.is_copy(&context, key)? {
            self.step(transcript, context, step);
        }
        Ok(())
    }

    fn step(&mut self, transcript: usize, context: Context, step: Step) {
        // The calls of one message run in turn, so each is judged once those before it have ended,
        // or when anything else happens.
        let is_of_call = matches!(step, Step::Call(_) | Step::Result { .. });
        if !is_of_call || self.open.iter().any(|it| !it.is_judged && it.transcript != transcript) {
            self.judge_calls(self.open.len());
        }
        if !matches!(step, Step::Result { .. } | Step::Reset) {
            self.count(&context);
        }
        match step {
            Step::Prompt { text, role } => self.prompt(&context, text, role),
            Step::Command(text) => {
                let mut event =
                    Event { text: Some(text.into()), ..self.event(Hook::Command, &context) };
                event.origin.sender_role = Some(Role::Owner);
                self.decide(event);
            }
            Step::Reset => {
                self.end_calls(|call| call.transcript == transcript);
                let end = self.event(Hook::SessionEnd, &context);
                self.decide(end);
                *self.session(&context.session) = Session::default();
            }
            Step::Call(call) => self.call(transcript, &context, call),
            Step::Result { id, text, status } => self.result(transcript, &id, text, status),
            Step::Answer(text) => {
                self.end_calls(|call| call.transcript == transcript);
                // No person reads a subagent's report.
                if self.session(&context.session).part_of.is_none() {
                    for hook in [Hook::BeforeFinalize, Hook::MessageSending] {
                        let event =
                            Event { text: Some(text.clone()), ..self.event(hook, &context) };
                        self.judge(event);
                    }
                }
            }
        }
    }

    pub fn finish_conversation(&mut self) -> Result<()> {
        self.judge_calls(self.open.len());
        self.end_calls(|_| true);
        self.report.summary.end_runs();
        self.failure.take().map_or(Ok(()), |failure| bail!(failure))
    }

    fn decide(&mut self, event: Event) -> Decision {
        let decision = self.runtime.decide(event);
        if self.failure.is_none() {
            self.failure = store_failure(&decision.outcome).map(str::to_owned);
        }
        decision
    }

    fn session(&mut self, id: &str) -> &mut Session {
        self.sessions.entry((self.agent, id.into())).or_default()
    }

    /// Whether the step has been played. A session that holds a copy goes on from the original.
    fn is_copy(&mut self, context: &Context, key: Option<u64>) -> Result<bool> {
        let Some(key) = key else { return Ok(false) };
        let Some(original) = self.played.insert(key, &context.session)? else { return Ok(false) };
        if original != context.session {
            self.session(&context.session).parent.get_or_insert(original);
        }
        Ok(true)
    }

    fn is_in_period(&self, time: Option<Timestamp>) -> bool {
        time.zip(self.since).is_none_or(|(time, since)| time >= since)
    }

    /// A subagent is a session of its own only if its parent's transcript is missing.
    fn count(&mut self, context: &Context) {
        let spawner = context.parent.as_ref().filter(|_| context.is_subagent);
        let part_of = spawner.and_then(|id| {
            let parent = self.sessions.get(&(self.agent, id.clone()))?;
            Some(parent.part_of.as_ref().unwrap_or(id).clone())
        });
        self.session(&context.session).part_of.clone_from(&part_of);
        if !self.is_in_period(context.time) {
            return;
        }
        self.report.note_time(context.time);
        let session = self.session(part_of.as_ref().unwrap_or(&context.session));
        if !std::mem::replace(&mut session.is_counted, true) {
            let is_gone = context.origin.cwd.as_ref().is_some_and(|cwd| !Path::new(cwd).is_dir());
            self.report.note_session(self.agent, is_gone);
        }
    }

    fn next_id(&mut self) -> Option<String> {
        self.last_id += 1;
        Some(self.last_id.to_string())
    }

    fn event(&mut self, hook: Hook, context: &Context) -> Event {
        let agent = Some(self.agent.into());
        let session = self.session(&context.session);
        Event {
            agent,
            session: Some(context.session.clone()),
            parent_session: context.parent.clone().or(session.parent.clone()),
            run: session.run.clone(),
            time: context.time,
            origin: context.origin.clone(),
            checkout: context.checkout.clone(),
            can_ask: Some(true),
            can_change_args: Some(true),
            can_tell_model: Some(true),
            ..Event::new(hook)
        }
    }

    fn prompt(&mut self, context: &Context, text: String, role: Role) {
        let end = self.event(Hook::RunEnd, context);
        if end.run.is_some() {
            self.decide(end);
        }
        self.session(&context.session).run = self.next_id();
        let mut event = self.event(Hook::BeforePromptBuild, context);
        event.origin.sender_role = agents::tagged_role(&text).or(Some(role));
        event.origin.trigger.get_or_insert_with(|| "user".into());
        self.judge(Event { text: Some(text), ..event });
    }

    fn call(&mut self, transcript: usize, context: &Context, call: Call) {
        let Call { id, tool, args, is_hooked } = call;
        let event = self.event(Hook::BeforeToolCall, context);
        let event = Event { tool: Some(tool), args, call_id: self.next_id(), ..event };
        self.open.push(OpenCall { transcript, id, event, is_hooked, is_judged: false });
    }

    /// Judges those of the first `count` open calls that are still waiting for it.
    fn judge_calls(&mut self, count: usize) {
        for at in 0..count {
            let call = &mut self.open[at];
            if std::mem::replace(&mut call.is_judged, true) {
                continue;
            }
            let event = call.event.clone();
            if call.is_hooked {
                self.judge(event);
            } else if self.is_in_period(event.time) {
                self.report.summary.calls += 1;
            }
        }
    }

    fn result(&mut self, transcript: usize, id: &str, text: String, status: Status) {
        let own = self.open.iter().position(|it| it.id == id && it.transcript == transcript);
        // A fork may hold a call whose result is only in the original.
        let Some(at) = own.or_else(|| self.open.iter().position(|call| call.id == id)) else {
            return;
        };
        self.judge_calls(at + 1);
        let call = self.open.remove(at);
        self.end_call(call.event, text, status);
    }

    /// Ends the chosen calls, which were still running or have lost their results.
    fn end_calls(&mut self, is_chosen: impl Fn(&OpenCall) -> bool) {
        let chosen: Vec<_> = self.open.extract_if(.., |call| is_chosen(call)).collect();
        chosen
            .into_iter()
            .for_each(|call| self.end_call(call.event, String::new(), Status::Unknown));
    }

    fn end_call(&mut self, call: Event, text: String, status: Status) {
        let approval =
            if status == Status::Blocked { Approval::Refused } else { Approval::Session };
        let (text, status, approval) = (Some(text), Some(status), Some(approval));
        self.judge(Event { hook: Hook::AfterToolCall, text, status, approval, ..call });
    }

    /// What came before the period is judged too, since it decides what comes after.
    fn judge(&mut self, event: Event) {
        let is_counted = self.is_in_period(event.time);
        let Decision { event, outcome, call, steps, .. } = self.decide(event);
        if is_counted {
            self.report.summary.add(Contents { event, outcome, call, steps });
        }
    }
}
