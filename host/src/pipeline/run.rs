//! Which run an event belongs to. Agents often leave the id out, and a wrong guess is worse than
//! none: guards are told when the run is unknown.

use super::footer;
use crate::event::{Event, Hook, Origin, Role};
use crate::outcome::Finding;
use crate::store::Session;
use crate::store::records::Run;
use crate::text;

const MINUTE_MS: i64 = 60_000;
/// How long after its end a run still counts as just ended.
const RECENT_MS: i64 = 10 * MINUTE_MS;

pub fn answer_digest(text: &str) -> String {
    text::digest(&[text.trim()])
}

/// Finds the run of any event but a prompt. Returns the event with what it inherits from the run.
pub fn assign(event: Event, session: &mut Session) -> Event {
    let can_start = session.is_durable()
        && !matches!(event.hook, Hook::RunEnd | Hook::SessionEnd | Hook::Command);
    match &event.run {
        Some(id) => match session.find_run(id) {
            Some(run) => session.enter_run(run),
            None if can_start => {
                session.start_run(Some(id));
            }
            None => {}
        },
        // These belong to no run. In particular, a command must never inherit a run's sender.
        None if matches!(event.hook, Hook::ContextFile | Hook::Command | Hook::SessionEnd) => {}
        None => {
            let answers = answers_in(&event);
            let runs = session.recent_runs(answers.each_ref().map(Option::as_deref));
            let has_open = runs.iter().any(|run| run.ended.is_none());
            match recover(runs, event.hook, &answers, event.millis()) {
                Some(run) => session.enter_run(run),
                // A run with no prompt, only so that its retries can be counted.
                None if can_start && !has_open && event.hook == Hook::BeforeFinalize => {
                    session.start_run(None);
                }
                None => {}
            }
        }
    }
    inherit(event, session)
}

/// The run that a prompt continues, as when the agent repeats the hook after a `revise`.
pub fn repeated(event: &Event, session: &mut Session) -> Option<Run> {
    if let Some(id) = &event.run {
        return session.find_run(id);
    }
    // With no id, a prompt continues the latest run if it quotes the reason of that run's `revise`.
    let latest = session.latest_run().filter(Run::awaits_answer)?;
    let is_quoted = |objection: &Finding| {
        event.text().contains(&format!("{} ({})", objection.plugin, objection.rule))
    };
    latest.objections.iter().any(is_quoted).then_some(latest)
}

/// Puts a prompt in the run that it repeats, or else in a new one.
pub fn begin(event: Event, session: &mut Session, repeated: Option<Run>) -> Event {
    if let Some(run) = repeated {
        session.enter_run(run);
        return inherit(event, session);
    }
    let mut attempts = 0;
    // An agent that sends no run ids has one run at a time, and may never send `run_end`.
    if event.run.is_none() {
        let is_open = |run: &Run| run.ended.is_none() && run.id.starts_with('#');
        for run in session.recent_runs([None; 2]).into_iter().filter(is_open) {
            // This prompt may yet be that run's next pass, so its retries go on counting.
            if run.awaits_answer() {
                attempts = run.attempts;
            }
            session.update_run(Run { ended: Some(event.millis()), delivered: true, ..run });
        }
    }
    session.start_run(event.run.as_deref()).attempts = attempts;
    inherit(event, session)
}

/// Records the end of a run, or of a session's history.
pub fn end(event: &Event, session: &mut Session) {
    if event.hook == Hook::SessionEnd {
        session.end();
    } else if let Some(run) = &mut session.run {
        run.ended = Some(event.millis());
    }
}

/// A subagent inherits the origin of its parent's run, except for the model.
fn inherit_from_parent(event: &mut Event, session: &mut Session) {
    let is_new = session.run.as_ref().is_none_or(|run| !run.has_prompt);
    if is_new
        && event.role() == Role::Agent
        && let Some(Run { origin, .. }) = session.parent_run(event.agent())
    {
        let is_other_sender = origin.sender_role == Some(Role::Other);
        event.origin.sender_role = Some(if is_other_sender { Role::Other } else { Role::Agent });
        event.origin.inherit(&Origin { provider: None, model: None, ..origin });
    }
}

fn inherit(mut event: Event, session: &mut Session) -> Event {
    inherit_from_parent(&mut event, session);
    let Some(run) = &mut session.run else { return event };
    event.origin.inherit(&run.origin);
    if event.hook == Hook::BeforePromptBuild && !run.has_prompt {
        run.origin = event.origin.clone();
        run.origin.sender_role = Some(event.role());
    } else {
        run.origin.inherit(&event.origin);
    }
    // To the minute, so that most events leave the run's row as it is.
    if (event.millis() - run.time).abs() >= MINUTE_MS {
        run.time = event.millis();
    }
    event.run = Some(run.id.clone());
    event
}

/// The digests of the answers that a message may carry: its text, with and without a footer.
fn answers_in(event: &Event) -> [Option<String>; 2] {
    if event.hook != Hook::MessageSending {
        return [None, None];
    }
    let (body, footer) = footer::split(event.text());
    [Some(answer_digest(event.text())), (!footer.is_empty()).then(|| answer_digest(body))]
}

/// The run of an event that names none, if just one fits. `runs` are newest first.
fn recover(mut runs: Vec<Run>, hook: Hook, answers: &[Option<String>], now: i64) -> Option<Run> {
    let same_answer =
        runs.iter().filter(|run| answers.iter().flatten().any(|answer| *answer == run.answer));
    // Of runs with the same answer, prefer one that has not delivered. A delivered run counts only
    // if the newest run has delivered too.
    if let Some(run) = same_answer
        .min_by_key(|run| run.delivered)
        .filter(|run| !run.delivered || runs[0].delivered)
    {
        return Some(run.clone());
    }
    let newest = runs.first()?.number;
    let follows_end =
        matches!(hook, Hook::MessageSending | Hook::BeforeFinalize | Hook::AfterToolCall);
    runs.retain(|run| {
        let is_superseded = run.delivered && run.number != newest;
        !is_superseded && run.ended.is_none_or(|ended| follows_end && now - ended <= RECENT_MS)
    });
    if hook != Hook::MessageSending && runs.iter().any(|run| run.ended.is_none()) {
        runs.retain(|run| run.ended.is_none());
    }
    // A run whose end was lost must not make every later one ambiguous.
    let is_live = |run: &Run| now - run.ended.unwrap_or(run.time + MINUTE_MS) <= RECENT_MS;
    if runs.iter().any(is_live) {
        runs.retain(is_live);
    }
    runs.pop().filter(|_| runs.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(number: i64, answer: &str, ended: Option<i64>, delivered: bool) -> Run {
        Run { number, answer: answer.into(), ended, delivered, ..Run::default() }
    }

    #[test]
    fn a_run_is_recovered_only_if_just_one_fits() {
        use Hook::{BeforeToolCall, MessageSending};
        let open = |number| run(number, "", None, false);
        let ended = |number| run(number, "", Some(0), false);
        for (runs, hook, now, expected) in [
            (vec![open(2), ended(1)], BeforeToolCall, 0, Some(2)),
            (vec![open(2), open(1)], BeforeToolCall, 0, None),
            (
                vec![Run { time: 3 * RECENT_MS, ..open(2) }, open(1)],
                BeforeToolCall,
                3 * RECENT_MS,
                Some(2),
            ),
            (vec![ended(1)], BeforeToolCall, 0, None),
            (vec![ended(1)], MessageSending, RECENT_MS, Some(1)),
            (vec![ended(1)], MessageSending, RECENT_MS + 1, None),
            (vec![open(2), ended(1)], MessageSending, 0, None),
            (vec![open(2), run(1, "same", Some(0), false)], MessageSending, 0, Some(1)),
            (vec![open(2), run(1, "same", Some(0), true)], MessageSending, 0, Some(2)),
        ] {
            let shown = format!("{hook} at {now} among {runs:?}");
            let found = recover(runs, hook, &[Some("same".into()), None], now);
            assert_eq!(found.map(|run| run.number), expected, "{shown}");
        }
    }
}
