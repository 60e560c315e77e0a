//! The owner's `/plan` commands.

use hookgate_sdk::{Mode, Reply, context};

use crate::plan::{Plan, Stage, shorten};

const ON: &str = "plan on";
const OFF: &str = "plan off";
const APPROVE: &str = "plan approve [NUMBER]";
const EDIT: &str = "plan edit TEXT";
const REJECT: &str = "plan reject [FEEDBACK]";

pub const USAGES: &[(&str, &str)] = &[
    (ON, "let the agent only read until you approve a plan"),
    (OFF, "leave plan mode without a plan"),
    ("plan status", "show the state and the plan"),
    (APPROVE, "open the tools; with a number, only if that plan is still the latest"),
    (EDIT, "open the tools, with your change to the plan"),
    (REJECT, "keep the tools shut and ask for another plan"),
];

pub const CHOICES: &str = "Answer /plan approve, /plan edit TEXT or /plan reject FEEDBACK";

/// How much of the plan a status shows. Chat messages are short.
const STATUS_BYTES: usize = 1500;

// content-gate trusts the values in a resume prompt, so none of them quotes the model's plan.
pub fn run(plan: &mut Plan, usage: &str, argument: &str) -> Reply {
    let undecided = matches!(plan.stage, Stage::Pending | Stage::Rejected);
    match usage {
        ON if !plan.stage.blocks_tools() => {
            plan.start();
            Reply::new(match context::mode() {
                Mode::Enforce => {
                    "Plan mode is on. The agent can only read until you approve a plan."
                }
                _ => "Plan mode is on, but this guard's mode is not `enforce`: no call is stopped.",
            })
        }
        OFF => {
            if plan.stage.blocks_tools() {
                plan.open(Stage::Off, "");
            } else {
                plan.enter(Stage::Off);
            }
            Reply::new(plan.status())
        }
        APPROVE | EDIT | REJECT if !undecided => {
            Reply::new(format!("No plan is waiting for an answer. {}", plan.status()))
        }
        APPROVE if !argument.is_empty() && argument.parse() != Ok(plan.number) => {
            Reply::new(format!(
                "Nothing was approved: the latest plan is number {}. See it with /plan status.",
                plan.number
            ))
        }
        APPROVE => {
            plan.open(Stage::Approved, "");
            Reply::new(plan.status()).resume("The plan is approved. Carry it out.")
        }
        EDIT => {
            plan.open(Stage::Edited, argument);
            let prompt =
                format!("The plan is approved with this change. Carry it out.\n\n{argument}");
            Reply::new(plan.status()).resume(prompt)
        }
        REJECT => {
            plan.reject(argument);
            match argument {
                "" => Reply::new(plan.status()),
                _ => Reply::new(plan.status()).resume("The plan is rejected. Revise it."),
            }
        }
        _ if undecided => {
            let text = shorten(&plan.text(), STATUS_BYTES);
            Reply::new(format!("{} {CHOICES}.\n\n{text}", plan.status()).trim_end())
        }
        _ => Reply::new(plan.status()),
    }
}
