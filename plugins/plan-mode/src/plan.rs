//! Where the session's plan stands.

use hookgate_sdk::context;
use hookgate_sdk::serde::{Deserialize, Serialize};
use hookgate_sdk::state::Scope;

const KEY: &str = "progress";
/// Of a plan or the owner's words; more would crowd the guard's state quota.
pub const MAX_TEXT_BYTES: usize = 24 << 10;

/// The fact `plan-mode.state`.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(crate = "hookgate_sdk::serde", rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Off,
    Planning,
    Pending,
    Approved,
    Edited,
    Rejected,
    TimedOut,
}

impl Stage {
    pub fn blocks_tools(self) -> bool {
        !matches!(self, Stage::Off | Stage::Approved | Stage::Edited)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(crate = "hookgate_sdk::serde", default)]
pub struct Plan {
    pub stage: Stage,
    /// Rises with each new text, so that the owner can approve exactly the one that they read.
    pub number: u32,
    proposed_at: u64,
    pub rejections: u32,
    /// The owner's feedback, or their edit.
    pub remarks: String,
    /// The tools have opened, and the model has yet to be told.
    pub unannounced: bool,
}

impl Plan {
    /// The plan as it stands at the event's time.
    pub fn load(timeout_seconds: u64) -> Plan {
        let mut plan: Plan = Scope::Session.get(KEY).unwrap_or_default();
        let waited = context::time().saturating_sub(plan.proposed_at) / 1000;
        if plan.stage == Stage::Pending && timeout_seconds > 0 && waited >= timeout_seconds {
            plan.enter(Stage::TimedOut);
        }
        plan
    }

    pub fn save(&self) {
        Scope::Session.set(KEY, self);
    }

    pub fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        self.save();
        Scope::Session.publish("state", &stage);
    }

    /// The text last put forward.
    pub fn text(&self) -> String {
        Scope::Session.get("plan").unwrap_or_default()
    }

    pub fn start(&mut self) {
        *self = Plan { number: self.number, ..Plan::default() };
        Scope::Session.remove("plan");
        self.enter(Stage::Planning);
    }

    pub fn propose(&mut self, text: &str) {
        self.number += 1;
        Scope::Session.publish("plan", &shorten(text, MAX_TEXT_BYTES));
        Scope::Session.publish("number", &self.number);
        self.renew();
    }

    /// Puts the same text forward again.
    pub fn renew(&mut self) {
        self.proposed_at = context::time();
        self.enter(Stage::Pending);
    }

    pub fn open(&mut self, stage: Stage, edit: &str) {
        self.rejections = 0;
        self.unannounced = true;
        self.remarks = shorten(edit, MAX_TEXT_BYTES);
        self.enter(stage);
    }

    pub fn reject(&mut self, feedback: &str) {
        self.rejections += 1;
        self.remarks = shorten(feedback, MAX_TEXT_BYTES);
        self.enter(Stage::Rejected);
    }

    pub fn status(&self) -> String {
        let number = self.number;
        match self.stage {
            Stage::Off => "Plan mode is off.".into(),
            Stage::Planning => "Plan mode is on, and no plan has been put forward yet.".into(),
            Stage::Pending => format!("Plan {number} is pending."),
            Stage::Approved => format!("Plan {number} is approved, and the tools are open."),
            Stage::Edited => {
                format!("Plan {number} is approved as edited, and the tools are open.")
            }
            Stage::Rejected => format!(
                "Plan {number} is rejected (cycle {}), and the tools stay shut.",
                self.rejections
            ),
            Stage::TimedOut => {
                format!("Plan {number} timed out, and the tools stay shut. Ask for the plan again.")
            }
        }
    }

    pub fn fix(&self) -> &'static str {
        match self.stage {
            Stage::Pending => {
                "Wait for the owner, who can open the tools with /plan approve or /plan off."
            }
            _ => {
                "Keep to reading and put a plan forward. The owner can then open the tools with \
                 /plan approve, or at any time with /plan off."
            }
        }
    }
}

pub fn shorten(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}
