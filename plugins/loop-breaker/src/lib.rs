//! Tells the model when it repeats a failing call with nothing changed, and then stops it.

mod failures;
mod result;

use hookgate_sdk::call::tell_model;
use hookgate_sdk::{
    Finding, Guard, Objection, OnError, Permission, Status, ToolCall, guard, settings,
};

use failures::Failures;

const RULE: &str = "repeated-failure";
const FIX: &str = "Read the error and change something first, or tell the user what is in the way. \
                   To wait for something, put `sleep` in the command.";
const WAITING_PROGRAMS: [&str; 3] = ["sleep", "wait", "watch"];

#[settings]
struct LoopBreaker {
    /// After this many equal failures, the model is told.
    tell_after: u32,
    /// After this many, the call is denied.
    stop_after: u32,
    /// A try that comes this long after the failure starts a new count.
    forget_after_seconds: u32,
}

impl Default for LoopBreaker {
    fn default() -> Self {
        LoopBreaker { tell_after: 2, stop_after: 4, forget_after_seconds: 120 }
    }
}

#[guard]
impl Guard for LoopBreaker {
    const RULES: &'static [&'static str] = &[RULE];
    // A loop only wastes time, which is no reason to deny every call.
    const ON_ERROR: OnError = OnError::Open;

    fn check(&self) -> Result<(), String> {
        if self.tell_after < 2 || self.stop_after < self.tell_after {
            return Err("`tell_after` is at least 2, and `stop_after` at least as much".into());
        }
        Ok(())
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let mut failures = Failures::load();
        failures.forget_older_than(self.forget_after_seconds);
        // Agents lose after-events, so a change counts from here.
        if may_change_things(call) && !failures.has_this_call() {
            failures.restart();
        }
        let count = failures.count();
        failures.save();
        if count < self.stop_after {
            return Permission::Allow;
        }
        Objection::new(RULE, message(count)).fix(FIX).deny()
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        let mut failures = Failures::load();
        match Status::parse(status) {
            Status::Blocked => {}
            Status::Error if is_poll(call) => {}
            Status::Error if !waits(call) => {
                if may_change_things(call) && !failures.has_this_call() {
                    failures.restart();
                }
                let count = failures.add(call, result::digest(text));
                if count >= self.tell_after && Finding::new(RULE, message(count)).fix(FIX).report()
                {
                    tell_model(&format!("{} {FIX}", message(count)));
                }
            }
            _ => {
                failures.remove_this_call();
                if may_change_things(call) {
                    failures.restart();
                } else if call.has_tag("file-read") {
                    // Editing tools refuse a file that has not been read since it last changed.
                    failures.allow_edits_once_more(self.stop_after);
                }
            }
        }
        failures.save();
        None
    }
}

fn message(count: u32) -> String {
    format!(
        "This call has failed {count} times in the same way, and nothing has changed in between."
    )
}

/// Whether other calls may go differently after this one.
fn may_change_things(call: &ToolCall) -> bool {
    call.has_side_effect() || waits(call) || call.has_tag("question") || call.has_tag("delegate")
}

fn waits(call: &ToolCall) -> bool {
    call.segments.iter().any(|it| it.program().is_some_and(|name| WAITING_PROGRAMS.contains(&name)))
}

/// Whether it only looks at something that changes by itself: a server, a job, a process.
fn is_poll(call: &ToolCall) -> bool {
    let is_remote = call.external || call.has_tag("network") || call.has_tag("system");
    let is_about_files = ["shell", "file-read", "file-search"].iter().any(|tag| call.has_tag(tag));
    !call.has_side_effect() && (is_remote || !is_about_files)
}
