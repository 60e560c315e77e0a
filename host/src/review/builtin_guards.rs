//! All that the review page knows of particular guards. No other part of the host names one.

/// Its session facts `state`, `plan` and `number` describe a plan that waits for the owner.
pub const PLAN_GUARD: &str = "plan-mode";
pub const APPROVE_PLAN: &str = "/plan approve";
pub const REJECT_PLAN: &str = "/plan reject";
pub const APPROVE_PLAN_WITH_CHANGE: &str = "/plan edit";
/// The guard notices a timeout only at the session's next event, so the page works it out from
/// this value, its field and this setting.
pub const PLAN_TIME: (&str, &str) = ("progress", "proposed_at");
pub const PLAN_TIMEOUT: &str = "timeout_seconds";
pub const DEFAULT_PLAN_TIMEOUT: i64 = 600;

/// The command that publishes the lasting approvals as the fact [`ALLOWED`].
pub const LIST_ALLOWED: &str = "/hookgate allowed";
pub const ALLOWED: &str = "content-gate.allowed";
pub const REVOKE: &str = "/hookgate forget";
/// Whether a command has changed them.
pub const ALLOWED_CHANGED: &str = "content-gate.allowed_changed";

/// The fact that sorts replies into the review queues.
pub const TIER: &str = "review-tier.tier";
/// The fact that says where a conversation's external content came from.
pub const TAINT: &str = "content-gate.taint";

pub const CLASSIFIER: &str = "mode-classifier";
/// Its fact, which a reviewer can mark as wrong, and the two values that are then swapped.
pub const WORK_MODE: &str = "mode-classifier.mode";
pub const WORK_MODES: [&str; 2] = ["practice", "library"];

/// The guard that a user's own new rule goes into.
pub const RULES_GUARD: &str = "rules";
