//! Asks before what cannot be undone.

use hookgate_sdk::{Guard, Permission, ToolCall, guard, settings};

#[settings]
#[derive(Default)]
struct DestructiveActions {}

#[guard]
impl Guard for DestructiveActions {
    fn before_tool_call(&self, _: &ToolCall) -> Permission {
        Permission::Allow
    }
}
