//! A turn that only announces work is sent back, more urgently each time.
//!
//! Auto-continue adds cycles: a go-ahead, then the three tries again. They run as revisions while
//! the agent allows them, and as new turns once it does not.

mod announcement;
mod effects;
mod printed_call;
mod prompt;
#[cfg(test)]
mod tests;
mod vocabulary;
mod wording;

use hookgate_sdk::context::Trigger;
use hookgate_sdk::inbound::{GPT_5_AND_LATER, Message, model_matches};
use hookgate_sdk::state::{self, Scope};
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Objection, Revision, Role, Section, context, guard, settings,
};

use announcement::Announcement;
use effects::Progress;

const RULE: &str = "planning-only";
const MESSAGE: &str = "The agent announced work and ended its turn without doing it.";
const PRINTED_RULE: &str = "printed-call";
const PRINTED: &str = "The agent wrote a tool call as text, so nothing ran.";
const WAITING: &str = "The agent has not done this yet and is waiting. Say “go ahead” to continue";

const TRIES: [&str; 3] = [
    "Your reply only says what you are going to do. Act now: make the first tool call.",
    "CRITICAL: once more you described the work and did none of it. Do not restate the plan. Start \
     with a tool call.",
    "FINAL WARNING: this is your last try before the user is told that nothing was done. Call a \
     tool now.",
];
const GO_AHEAD: &str = "You have the go-ahead. Act at once: start with the first tool call, and do \
    not recap the plan or ask for confirmation again.";
const WHOLE_ANSWER: &str = "When the work is done, give the whole answer, since it replaces your \
    last reply. If something blocks you, say what it is.";

const REAL_CALL: &str = "You wrote a tool call as text, and it did not run. Use the tool itself.";
const GO_ON: &str = "Go on from where you stopped, and do not redo what is done.";

/// A go-ahead and its tries.
const CYCLE: u32 = TRIES.len() as u32 + 1;
const MAX_CYCLES: u32 = 10;
/// Opens the prompt of a new turn, before the cycle's number. Session state could not tell
/// overlapping runs apart.
const CYCLE_MARK: &str = "Auto-continue, cycle ";

#[settings]
struct FollowThrough {
    /// More models to cover, beside GPT-5 and later.
    models: Vec<String>,
    auto_continue: AutoContinue,
    /// More phrases that announce work.
    announcements: Vec<String>,
    /// More messages that mean "go ahead".
    acknowledgements: Vec<String>,
    /// Whether a stall is also sent back after edits, tests, builds and lints.
    after_edits: bool,
}

impl Default for FollowThrough {
    fn default() -> Self {
        FollowThrough {
            models: Vec::new(),
            auto_continue: AutoContinue::default(),
            announcements: Vec::new(),
            acknowledgements: Vec::new(),
            after_edits: true,
        }
    }
}

#[settings]
struct AutoContinue {
    enabled: bool,
    max_cycles: u32,
    /// Whether a side effect that must not be repeated ends it.
    stop_on_mutation: bool,
}

impl Default for AutoContinue {
    fn default() -> Self {
        AutoContinue { enabled: false, max_cycles: 3, stop_on_mutation: true }
    }
}

/// Kept for a run whose prompt asks for work.
#[settings]
#[derive(Default)]
struct Task {
    /// How many tries and go-aheads the model has had, in this turn and those that led to it.
    nudges: u32,
    /// The attempt number and the text of the last announcement.
    stall: Option<(u32, String)>,
    resumed: bool,
}

#[guard]
impl Guard for FollowThrough {
    const RULES: &'static [&'static str] = &[RULE, PRINTED_RULE];

    fn check(&self) -> Result<(), String> {
        if self.auto_continue.max_cycles > MAX_CYCLES {
            return Err(format!("auto_continue.max_cycles can be at most {MAX_CYCLES}"));
        }
        Ok(())
    }

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        let is_housekeeping = matches!(context::started_by(), Trigger::Memory | Trigger::Overflow);
        let models = GPT_5_AND_LATER.into_iter().chain(self.models.iter().map(String::as_str));
        if !model_matches(models) {
            Scope::Run.publish("inactive", &"does nothing, unless its `models` setting names it");
            return Vec::new();
        }
        if is_housekeeping {
            return Vec::new();
        }
        let message = Message::request(text);
        let is_go_ahead = self.is_acknowledgement(&message);
        if !is_go_ahead && prompt::wants_no_work(&message) {
            return Vec::new();
        }
        if Scope::Run.get::<Task>("task").is_none() {
            let cycle = text
                .split_once(CYCLE_MARK)
                .and_then(|(_, rest)| rest.split(' ').next()?.parse::<u32>().ok());
            let nudges = cycle.unwrap_or(0).min(MAX_CYCLES) * CYCLE;
            Scope::Run.set("task", &Task { nudges, ..Task::default() });
        }
        if !is_go_ahead || is_planning() {
            return Vec::new();
        }
        vec![Section::turn("go_ahead", GO_AHEAD)]
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        let (mut task, stall) = self.stall(text)?;
        if !stall.report() {
            return None;
        }
        task.stall = Some((context::attempt(), text.trim().into()));
        Scope::Run.set("task", &task);
        let left = (self.cycles() * CYCLE + TRIES.len() as u32).saturating_sub(task.nudges);
        let nudge = TRIES.get((task.nudges % CYCLE) as usize).unwrap_or(&GO_AHEAD);
        let (rule, message) = stall.rule();
        let mut instruction = vec![*nudge, WHOLE_ANSWER];
        if stall.is_printed_call {
            instruction.insert(0, REAL_CALL);
        }
        if stall.has_begun {
            instruction.push(GO_ON);
        }
        let revision = Objection::new(rule, message).revise(instruction.join(" "));
        if left == 0 {
            return None;
        }
        Some(if self.cycles() == 0 { revision } else { revision.budget(context::attempt() + left) })
    }

    fn message_sending(&self, text: &str) -> Delivery {
        let Some((mut task, stall)) = self.stall(text) else {
            return Delivery::keep();
        };
        // Agents also deliver what the model says between tool calls, which is no stall. And once
        // their cap is spent, some skip `before_finalize`.
        let was_final = task.stall.as_ref().is_some_and(|(_, last)| last == text.trim());
        let is_final = was_final || (task.stall.is_some() && !context::can_revise());
        if !is_final || !context::is_reply() || !stall.report() {
            return Delivery::keep();
        }
        let (cycle, cycles) = (task.nudges / CYCLE + 1, self.cycles());
        let delivery = Delivery::keep()
            .note(format!("Not done yet: continuing automatically, {cycle} of {cycles}"));
        // A message can pass more than once.
        if task.resumed {
            return delivery;
        }
        // A new turn counts as attended and as the thread's own, which a schedule or a subagent is not.
        let may_resume =
            context::holds("can-resume") && context::attended() && context::role() != Role::Agent;
        if cycle > cycles || context::mode() != Mode::Enforce || !may_resume {
            return Delivery::keep().note(WAITING);
        }
        task.resumed = true;
        Scope::Run.set("task", &task);
        delivery.resume(format!("{CYCLE_MARK}{cycle} of {cycles}. {GO_AHEAD} {WHOLE_ANSWER}"))
    }
}

impl FollowThrough {
    fn cycles(&self) -> u32 {
        if self.auto_continue.enabled { self.auto_continue.max_cycles } else { 0 }
    }

    fn is_acknowledgement(&self, message: &Message) -> bool {
        let bare = |text: &str| text.trim_end_matches(['.', '!']).to_lowercase();
        message.is_acknowledgement()
            || self.acknowledgements.iter().any(|own| bare(own) == bare(message.text()))
    }

    /// The run's task and the stall, if `answer` is one where work was due.
    fn stall<'a>(&self, answer: &'a str) -> Option<(Task, Stall<'a>)> {
        let mut task: Task = Scope::Run.get("task")?;
        let printed = printed_call::find(answer);
        let is_printed_call = printed.is_some();
        let place = printed.or_else(|| announcement::find(answer, &self.announcements))?;
        let progress = effects::progress();
        let goes_past_effects = self.cycles() > 0 && !self.auto_continue.stop_on_mutation;
        let is_waiting = is_planning() || context::holds("awaits-work");
        let limit = if self.after_edits { Progress::Begun } else { Progress::Untouched };
        if is_waiting || (!goes_past_effects && progress > limit) {
            return None;
        }
        // A nudge counts once the host has passed it on, which raises the attempt number.
        if let Some((attempt, _)) = &mut task.stall
            && *attempt < context::attempt()
        {
            task.nudges += 1;
            *attempt = u32::MAX;
        }
        Some((task, Stall { place, is_printed_call, has_begun: progress != Progress::Untouched }))
    }
}

/// An answer that leaves work undone.
struct Stall<'a> {
    place: Announcement<'a>,
    is_printed_call: bool,
    /// The run has done part of the work.
    has_begun: bool,
}

impl Stall<'_> {
    fn rule(&self) -> (&'static str, &'static str) {
        if self.is_printed_call { (PRINTED_RULE, PRINTED) } else { (RULE, MESSAGE) }
    }

    fn report(&self) -> bool {
        let (rule, message) = self.rule();
        let finding = Finding::new(rule, message).line(self.place.line).excerpt(self.place.words);
        finding.fix("Do the work, or say what blocks it.").report()
    }
}

fn is_planning() -> bool {
    state::fact::<String>("plan-mode.state")
        .is_some_and(|state| !matches!(state.as_str(), "off" | "approved" | "edited"))
}
