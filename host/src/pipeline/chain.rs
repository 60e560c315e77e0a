//! Calling the guards in order, and gathering what they say.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

use super::host::Host;
use super::model_notes;
use super::modes::{self, Applied};
use super::response::{accept, fail, skip};
use crate::config::Layer;
use crate::contract::{Objection, Request, Response};
use crate::decision::{Action, Mode, Step};
use crate::event::{Hook, Status};
use crate::generation::Guard;
use crate::imports::{EventContext, HostImports, Reported};
use crate::outcome::{Finding, Outcome, Section, Verdict};
use crate::sandbox::CallResult;
use crate::store::Session;

/// One guard's result, with its mode applied.
struct GuardResult {
    layer: Layer,
    step: Step,
    applied: Applied,
    findings: Vec<Finding>,
    facts: BTreeMap<String, Value>,
}

/// What the guards said, in their order.
#[derive(Default)]
pub struct ChainResult {
    results: Vec<GuardResult>,
    /// The findings that later guards may see.
    shared_findings: Arc<Vec<Finding>>,
    /// The text after every rewrite, if that changed it.
    pub rewrite: Option<String>,
    /// The arguments that the last guard gave the call. Later guards have not run.
    pub args: Option<Value>,
}

/// An event that has been judged, and not yet committed.
pub struct Judgment {
    pub context: Arc<EventContext>,
    pub steps: Vec<Step>,
    pub outcome: Outcome,
}

/// Runs every guard that has the event's hook, on `text` as rewritten so far.
pub fn run_guards(
    host: Host,
    context: &Arc<EventContext>,
    session: &mut Session,
    text: Arc<str>,
) -> ChainResult {
    ChainResult::default().run_guards(host, context, session, text)
}

/// Judges an event whose guards can only rewrite its text.
pub fn rewrite(host: Host, context: Arc<EventContext>, session: &mut Session) -> Judgment {
    let mut chain = run_guards(host, &context, session, context.event.text().into());
    let outcome = Outcome { text: chain.rewrite.take(), ..Outcome::default() };
    let outcome = model_notes::add(outcome, chain.model_notes(), &context.event, session);
    chain.conclude(context, outcome)
}

impl ChainResult {
    /// As [`run_guards`], after the guards that have already run.
    pub fn run_guards(
        mut self,
        host: Host,
        context: &Arc<EventContext>,
        session: &mut Session,
        original: Arc<str>,
    ) -> ChainResult {
        let is_managed = |guard: &Guard| guard.is_managed();
        let passed = self.run_some(host, context, session, original.clone(), is_managed);
        let mut text = passed.clone();
        if self.args.is_none() {
            text = self.run_some(host, context, session, text, |guard| !guard.is_managed());
        }
        // What goes out has always passed the managed guards. Their state counts the event once.
        if !Arc::ptr_eq(&text, &passed) && host.guards().any(is_managed) {
            let mut again = ChainResult::default();
            text = session.rehearse(|it| again.run_some(host, context, it, text, is_managed));
            for mut result in again.results {
                result.findings.retain(|finding| !self.has_finding(finding));
                result.facts.clear();
                self.results.push(result);
            }
        }
        let is_changed = !Arc::ptr_eq(&text, &original) && text != original;
        ChainResult { rewrite: is_changed.then(|| text.to_string()), ..self }
    }

    /// Runs the chosen guards until one changes the call. Returns the text as they leave it.
    fn run_some(
        &mut self,
        host: Host,
        context: &Arc<EventContext>,
        session: &mut Session,
        mut text: Arc<str>,
        is_chosen: impl Fn(&Guard) -> bool,
    ) -> Arc<str> {
        for (index, guard) in host.guards().enumerate() {
            let judged = text.clone();
            if is_chosen(guard)
                && !host.status.is_paused(guard)
                && guard.hooks.contains(&context.event.hook)
                && let Some(request) = request(context, &judged)
                && let Some(response) =
                    self.run_guard(host, context, session, index, &judged, request)
            {
                if let Some(args) = response.args.take() {
                    self.args = Some(args);
                    break;
                }
                if let Some(rewrite) = response.rewrite.take() {
                    text = rewrite.into();
                }
            }
        }
        text
    }

    /// Calls the guard at `index`, and adds its result. Returns the parts of the response that its
    /// mode allows, or nothing if it is off.
    pub fn run_guard(
        &mut self,
        host: Host,
        context: &Arc<EventContext>,
        session: &mut Session,
        index: usize,
        text: &Arc<str>,
        request: Request,
    ) -> Option<&mut Response> {
        let guard = host.guard(index);
        let layer = guard.provenance.layer;
        let mode = Some(context.guards[index].mode).filter(|mode| *mode != Mode::Off)?;
        let imports = HostImports::new(
            context.clone(),
            std::mem::take(session),
            (index, &guard.policy),
            text.clone(),
            self.shared_findings.clone(),
        );
        let is_command = matches!(request, Request::Command { .. });
        let limits = host.allowance.limits(guard);
        let ready = limits.and_then(|limits| Ok((limits, host.generation.compiled(guard)?)));
        let start = Instant::now();
        let (mut imports, CallResult { result, output }) = match ready {
            Ok((limits, compiled)) => compiled.call(imports, limits, request),
            Err(error) => (imports, CallResult { result: Err(error), output: String::new() }),
        };
        let took = start.elapsed();
        let micros = took.as_micros() as u64;

        let result = host.allowance.charge(guard, took, result);
        let result = result.and_then(|response| accept(response, text, &mut imports));
        let result = result.map(|response| self.confine(layer, response));
        let error = result.as_ref().err().map(|_| Action::Error);
        let (response, mut reported) = match result {
            Ok(response) => (response, imports.commit(session)),
            Err(error) => {
                imports.abandon(session);
                match layer {
                    Layer::Repository => skip(guard, &error, session),
                    _ => fail(guard, mode, context.event.hook, &error, &output, session),
                }
            }
        };
        let budget = response.objection.as_ref().and_then(|objection| objection.budget);
        let applied = modes::apply(mode, context.can_revise(session, budget), response);
        let did = error.or(applied.did);
        let step =
            Step { plugin: guard.name.clone(), mode, micros, did, would: applied.would, output };
        // Like its reply, a command's facts tell the owner what it did, in any mode.
        if mode < Mode::Annotate && !is_command {
            reported.facts.clear();
        }
        Some(&mut self.push(layer, step, applied, reported).applied.response)
    }

    /// The part of a response that its guard's layer allows.
    fn confine(&self, layer: Layer, response: Response) -> Response {
        let is_stopped = || self.objecting_layers().any(|layer| layer == Layer::Managed);
        match layer {
            Layer::Repository => {
                let objection = response.objection.filter(|it| it.verdict != Verdict::Revise);
                Response { objection, ..Response::default() }
            }
            // A change could disguise the call that a managed guard has stopped.
            Layer::User if response.args.is_some() && is_stopped() => {
                Response { args: None, model_notes: Vec::new(), ..response }
            }
            _ => response,
        }
    }

    fn objecting_layers(&self) -> impl Iterator<Item = Layer> {
        self.results.iter().filter(|result| result.applied.is_enforced()).map(|it| it.layer)
    }

    pub fn only_repository_objects(&self) -> bool {
        self.objecting_layers().all(|layer| layer == Layer::Repository)
    }

    fn has_finding(&self, one: &Finding) -> bool {
        self.findings().any(|other| {
            (&other.plugin, &other.rule, &other.message) == (&one.plugin, &one.rule, &one.message)
        })
    }

    fn push(
        &mut self,
        layer: Layer,
        step: Step,
        applied: Applied,
        reported: Reported,
    ) -> &mut GuardResult {
        let Reported { mut findings, facts } = reported;
        // A finding's `would` names only an action that changes or stops the event.
        let would = step.would.filter(|action| step.mode < Mode::Enforce && action.intervenes());
        for finding in &mut findings {
            finding.would = would.map(|action| action.as_str().into());
        }
        if step.mode >= Mode::Annotate {
            Arc::make_mut(&mut self.shared_findings).extend(findings.iter().cloned());
        }
        self.results.push_mut(GuardResult { layer, step, applied, findings, facts })
    }

    /// Puts what the last guard of `earlier` said when it changed the call in front, without its
    /// facts, whose state was rolled back. The other guards judged a call that will not run.
    pub fn keep_change_from(&mut self, mut earlier: ChainResult) {
        let Some(mut result) = earlier.results.pop() else { return };
        result.facts.clear();
        result.findings.retain(|finding| !self.has_finding(finding));
        self.results.insert(0, result);
    }

    /// The guard that ran last.
    pub fn last_guard(&self) -> &str {
        self.results.last().map_or("", |result| &result.step.plugin)
    }

    /// Each response with its guard's name.
    fn responses(&self) -> impl Iterator<Item = (&str, &Response)> {
        self.results.iter().map(|result| (result.step.plugin.as_str(), &result.applied.response))
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.results.iter().flat_map(|result| &result.findings)
    }

    /// Every objection with its guard's name, enforced or not.
    pub fn objections(&self) -> impl Iterator<Item = (&str, &Objection)> {
        self.responses().filter_map(|(guard, response)| Some((guard, response.objection.as_ref()?)))
    }

    pub fn enforced_objections(&self) -> impl Iterator<Item = (&str, &Objection)> {
        let enforced = self.results.iter().filter(|result| result.applied.is_enforced());
        enforced.filter_map(|result| {
            Some((result.step.plugin.as_str(), result.applied.response.objection.as_ref()?))
        })
    }

    /// The first writer of an id wins.
    pub fn sections(&self) -> Vec<Section> {
        let mut sections: Vec<Section> = Vec::new();
        for section in self.responses().flat_map(|(_, response)| &response.sections) {
            if sections.iter().all(|earlier| earlier.id != section.id) {
                sections.push(section.clone());
            }
        }
        sections
    }

    /// Each note with its guard's name.
    pub fn notes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.responses()
            .flat_map(|(guard, response)| response.notes.iter().map(move |note| (guard, &**note)))
    }

    pub fn model_notes(&self) -> Vec<String> {
        distinct(self.responses().flat_map(|(_, response)| response.model_notes.iter().cloned()))
    }

    pub fn resume(&self) -> Option<&str> {
        self.responses().find_map(|(_, response)| response.resume.as_deref())
    }

    /// An outcome with the strongest enforced verdict, and the reasons of the guards that gave it.
    pub fn verdict(&self) -> Outcome {
        let verdicts = self.enforced_objections().map(|(_, objection)| objection.verdict);
        let verdict = verdicts.max().unwrap_or_default();
        let strongest = self.enforced_objections().filter(|(_, one)| one.verdict == verdict);
        let reasons = distinct(strongest.map(|(guard, one)| one.reason(guard)));
        let reason = (!reasons.is_empty()).then(|| reasons.join("\n\n"));
        Outcome { verdict, reason, ..Outcome::default() }
    }

    /// Adds the guards' facts and findings to `outcome`. Their findings go before the host's.
    pub fn conclude(self, context: Arc<EventContext>, mut outcome: Outcome) -> Judgment {
        let host_findings = std::mem::take(&mut outcome.findings);
        let mut steps = Vec::new();
        for GuardResult { step, findings, facts, .. } in self.results {
            outcome.findings.extend(findings);
            outcome.facts.extend(facts);
            steps.push(step);
        }
        outcome.findings.extend(host_findings);
        Judgment { context, steps, outcome }
    }
}

/// A guard that changes a call judges it more than once, and may repeat itself.
pub fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect()
}

/// What guards are asked at this event. Nothing for a command, which goes to one guard only, or for
/// the end of a run or session.
fn request<'a>(context: &'a EventContext, text: &'a str) -> Option<Request<'a>> {
    let event = &context.event;
    let call = context.call.as_ref().map(|call| &call.facts);
    Some(match event.hook {
        Hook::BeforePromptBuild => Request::Prompt(text),
        Hook::ContextFile => {
            Request::ContextFile { name: event.name.as_deref().unwrap_or(""), text }
        }
        Hook::BeforeToolCall => Request::ToolCall(call?),
        Hook::AfterToolCall => {
            Request::ToolResult { call: call?, status: event.status.unwrap_or(Status::Ok), text }
        }
        Hook::BeforeFinalize => Request::Answer(text),
        Hook::MessageSending => Request::Message(text),
        Hook::Command | Hook::RunEnd | Hook::SessionEnd => return None,
    })
}
