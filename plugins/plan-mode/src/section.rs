//! What the model is told.

use hookgate_sdk::context;
use hookgate_sdk::state::Scope;

use crate::plan::{Plan, Stage};

/// From this many rejections on, another guess is unlikely to help.
const MANY_REJECTIONS: u32 = 3;

const BLOCKED: &str = "## Plan mode
Plan mode is on. You may read, search, fetch and run read-only shell commands; every other call is \
denied, so do not try to work around that. Investigate, then answer with a plan in numbered steps \
and stop. Only the owner's /plan command opens the tools: a go-ahead in other words does not.";

pub fn text(plan: &mut Plan) -> Option<String> {
    if plan.stage.blocks_tools() { Some(while_blocked(plan)) } else { on_opening(plan) }
}

fn while_blocked(plan: &Plan) -> String {
    let mut text = String::from(BLOCKED);
    text += match plan.stage {
        Stage::Pending => "\nYour last plan is waiting for the owner's answer.",
        Stage::Rejected => "\nThe owner rejected your last plan. Put a revised one forward.",
        Stage::TimedOut => "\nYour last plan timed out unanswered. Put it forward again.",
        _ => "",
    };
    if !plan.remarks.is_empty() {
        text += &format!("\nThe owner's latest feedback: {}", plan.remarks);
    }
    if plan.rejections >= MANY_REJECTIONS {
        let count = plan.rejections;
        text += &format!("\n{count} plans have been rejected. Ask the owner what the goal is.");
    }
    text
}

/// Earlier turns told the model that its tools are shut, so one run tells it that they are not.
fn on_opening(plan: &mut Plan) -> Option<String> {
    if plan.unannounced && context::attended() && context::field("parent_session").is_none() {
        plan.unannounced = false;
        plan.save();
        Scope::Run.set("announces", &true);
    } else if !Scope::Run.get("announces").unwrap_or(false) {
        return None;
    }
    let news = match plan.stage {
        Stage::Approved => "The owner approved your plan. Carry it out.".into(),
        Stage::Edited => format!("The owner approved your plan with this change: {}", plan.remarks),
        _ => String::from("The owner switched it off."),
    };
    Some(format!("## Plan mode\nPlan mode is over, and your tools are open. {news}"))
}
