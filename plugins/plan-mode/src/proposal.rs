//! What counts as putting a plan forward.

use hookgate_sdk::serde_json::Value;
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Role, ToolCall, context, inbound, ledger};

use crate::plan::{MAX_TEXT_BYTES, Plan, Stage};

/// This run has submitted its plan by a tool made for that, so its answer only comments on it.
const SUBMITTED: &str = "submitted";
/// This run's answer has been put forward, and may pass again on its way out.
const ANSWERED: &str = "answered";
/// The arguments in which plan tools hold their text, or the text of one step.
const TEXT_FIELDS: [&str; 8] =
    ["plan", "markdown", "todos", "steps", "content", "step", "text", "subject"];

pub fn by_tool(plan: &mut Plan, call: &ToolCall) {
    if !call.has_tag("plan") || !is_for_the_owner() {
        return;
    }
    let submits = call.has_tag("plan-proposal");
    if submits {
        Scope::Run.set(SUBMITTED, &true);
    }
    match text_of(&context::args()).trim() {
        "" if submits && plan.stage == Stage::Planning => plan.propose(""),
        "" if submits => plan.renew(),
        "" => {}
        text if text == plan.text() => plan.renew(),
        text => plan.propose(text),
    }
}

/// Returns whether this answer leaves a plan waiting for the owner.
pub fn by_answer(plan: &mut Plan, answer: &str) -> bool {
    let answer = answer.trim();
    if !plan.stage.blocks_tools() || !is_for_the_owner() || inbound::is_silence(answer) {
        return false;
    }
    let text = plan.text();
    // An answer is seen when it is finished and again, perhaps in parts, when it is delivered.
    let is_repeat = text.contains(&answer[..answer.floor_char_boundary(MAX_TEXT_BYTES)]);
    let is_submitted = Scope::Run.get(SUBMITTED).unwrap_or(false) && !text.is_empty();
    match plan.stage {
        // A reply to a question about the plan must not take its place.
        Stage::Pending if is_repeat || is_submitted || !has_steps(answer) => plan.renew(),
        // The owner has already decided on what this run put forward.
        Stage::Rejected
            if is_submitted || (is_repeat && Scope::Run.get(ANSWERED) == Some(true)) =>
        {
            return false;
        }
        Stage::TimedOut if !has_steps(answer) && !is_repeat => return false,
        _ if is_bare_question(answer) || (!has_steps(answer) && answers_small_talk()) => {
            return false;
        }
        _ => plan.propose(answer),
    }
    Scope::Run.set(ANSWERED, &true);
    true
}

/// A subagent, a schedule or a stranger's turn must not swap the plan that the owner is reading.
fn is_for_the_owner() -> bool {
    let follows_stranger =
        || ledger::session().last(1).prompts().iter().any(|prompt| prompt.role() == Role::Other);
    context::attended()
        && (context::run_known() || !follows_stranger())
        && context::role() != Role::Other
        // A fork has a parent too, and there the owner speaks.
        && (context::field("parent_session").is_none() || context::role() == Role::Owner)
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(steps) => {
            let lines = steps.iter().zip(1..).map(|(step, n)| format!("{n}. {}", text_of(step)));
            lines.collect::<Vec<_>>().join("\n")
        }
        Value::Object(fields) => {
            let texts = TEXT_FIELDS.iter().filter_map(|name| fields.get(*name)).map(text_of);
            texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
        }
        _ => String::new(),
    }
}

/// Whether it has two list items, or calls itself a plan in a heading or label.
fn has_steps(answer: &str) -> bool {
    let is_item = |line: &&str| {
        let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let marks = if after_number.len() < line.len() { ['.', ')'] } else { ['-', '*'] };
        after_number.strip_prefix(marks).is_some_and(|rest| rest.starts_with(' '))
    };
    let is_title = |line: &str| {
        let label = line.split_once(':').map(|(label, _)| label);
        let title = label.or(line.strip_prefix('#')).unwrap_or_default();
        title.split(|c: char| !c.is_alphabetic()).any(|word| word.eq_ignore_ascii_case("plan"))
    };
    let lines = || answer.lines().map(str::trim_start);
    lines().filter(is_item).nth(1).is_some() || lines().any(is_title)
}

fn is_bare_question(answer: &str) -> bool {
    answer.ends_with(['?', '？']) && !answer.contains(['\n', ':']) && !answer.contains(". ")
}

fn answers_small_talk() -> bool {
    ledger::prompt().is_some_and(|prompt| inbound::Message::new(&prompt.text).is_small_talk())
}
