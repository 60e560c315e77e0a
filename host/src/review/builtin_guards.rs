//! All that the review page knows of particular guards. No other part of the host names one.

/// Its session facts `state`, `plan` and `number` describe a plan that waits for the owner.
pub const PLAN_GUARD: &str = "plan-mode";
pub const APPROVE_PLAN: &str = "/plan approve";
pub const REJECT_PLAN: &str = "/plan reject";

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
