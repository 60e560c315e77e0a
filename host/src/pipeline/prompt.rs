//! `before_prompt_build`: starting a run, and gathering its sections.

use hookgate_tools::values;

use super::chain::{ChainResult, Judgment};
use super::host::Host;
use super::{approval, command, model_notes, run, unattended};
use crate::agents;
use crate::commands::Lookup;
use crate::contract::LEADING_SECTIONS;
use crate::event::{Event, Role};
use crate::ledger::{Prompt, Query, Sighting};
use crate::outcome::{Outcome, Placement, Section};
use crate::store::Session;
use crate::text;

const MAX_PROMPT_BYTES: usize = 64 << 10;

pub fn judge(host: Host, mut event: Event, session: &mut Session) -> Judgment {
    let repeated = run::repeated(&event, session);
    if let Some(run) = &repeated {
        event.origin.inherit(&run.origin);
    }
    let (chain, outcome) = match as_command(host, &event) {
        Lookup::NoCommand => Default::default(),
        lookup => {
            let context = host.context(event.clone(), None);
            let (chain, outcome) = command::answer(host, &context, session, lookup);
            if outcome.resume.is_none() {
                return chain.conclude(context, outcome);
            }
            (chain, outcome)
        }
    };
    let event = run::begin(event, session, repeated);
    unattended::collect(&event, session);
    let text = first_prompt(&event, session);
    let context = host.context(event, None);
    let chain = chain.run_guards(host, &context, session, text.into());
    let mut sections = sections(&chain, session);
    sections.extend(approval::announce(&context.event, session));
    chain.conclude(context, Outcome { sections, ..outcome })
}

/// On an agent with no command hook, the owner's prompt can be a command.
fn as_command<'a>(host: Host<'a>, event: &'a Event) -> Lookup<'a> {
    if agents::capabilities(event.agent()).commands || event.role() != Role::Owner {
        return Lookup::NoCommand;
    }
    host.generation.commands.find_in_prompt(event.text())
}

/// Records the run's first prompt and returns its text. Guards get that text on every later pass
/// too.
fn first_prompt(event: &Event, session: &mut Session) -> String {
    let has_prompt = session.run.as_ref().is_some_and(|run| run.has_prompt);
    let query = Query { this_run: true, changed_after: 0, oldest: true, limit: 1 };
    let first = has_prompt.then(|| session.prompts(&query).pop()).flatten();
    // A stranger's message in the middle of a run is recorded too, since the model has read it. So
    // is the owner's, in a run that an agent began.
    let is_other_sender = |first: &Prompt| match event.role() {
        Role::Other => first.role != Role::Other || first.sender != event.origin.sender,
        Role::Owner => first.role == Role::Agent,
        _ => false,
    };
    if first.as_ref().is_none_or(is_other_sender) {
        record(event, session);
    }
    first.map_or_else(|| event.text().into(), |first| first.text)
}

fn sections(chain: &ChainResult, session: &mut Session) -> Vec<Section> {
    let mut sections = chain.sections();
    sections.retain(|section| !section.text.trim().is_empty());
    sections.sort_by_key(|section| {
        LEADING_SECTIONS.iter().position(|id| *id == section.id).unwrap_or(usize::MAX)
    });
    let feedback = std::mem::take(&mut session.record.feedback);
    if !feedback.is_empty() {
        let text = feedback.join("\n");
        sections.push(Section { id: "rejected_calls".into(), text, placement: Placement::Turn });
    }
    sections.extend(model_notes::take_waiting(session));
    sections
}

fn record(event: &Event, session: &mut Session) {
    let text = event.text();
    let role = event.role();
    let record = &mut session.record;
    let is_resumed = event.origin.trigger.as_deref() == Some("resume")
        || (!record.resume_prompt.is_empty() && text.contains(&record.resume_prompt));
    if !is_resumed {
        record.resumes = 0;
        record.resume_prompt.clear();
    }
    if let Some(run) = &mut session.run {
        run.has_prompt = true;
        run.origin.sender_role = Some(role);
    }
    let position = session.record_prompt(Prompt {
        revision: 0,
        text: text::ends(text, MAX_PROMPT_BYTES).into_owned(),
        role,
        sender: event.origin.sender.clone(),
        time: event.millis(),
    });
    for seen in values::in_text(text) {
        session.record_sighting(
            seen.kind,
            seen.value,
            Sighting { origin: role.as_str().into(), tool: None, position },
        );
    }
}
