//! What the latest calls printed, since the ledger has only their status.

use hookgate_sdk::evidence::{self, Body};
use hookgate_sdk::serde_json::Value;
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Effect, ToolCall, call, context};
use serde::{Deserialize, Serialize};

use crate::output::Output;

const KEY: &str = "results";
/// The fact that this turn's latest test run printed a failure.
const FAILED: &str = "tests_failed";
const KEPT: usize = 32;

/// By their position in the ledger. A result that says nothing of note is left out.
#[derive(Default, Serialize, Deserialize)]
pub struct Results(Vec<(u64, Output)>);

impl Results {
    pub fn load() -> Self {
        Scope::Session.get(KEY).unwrap_or_default()
    }

    pub fn keep(call: &ToolCall, text: &str) {
        if shows_only_source(call) {
            return;
        }
        let mut output = Output::read(text);
        output.ends_badly &= call.has_tag("test");
        if !call.segments.is_empty() {
            let args = context::args();
            let line = command_line(&args);
            output.is_unfinished |= is_detached(&args, line);
            let code = text.trim_end().lines().next_back().and_then(|last| last.parse::<u8>().ok());
            output.has_bad_exit |= line.ends_with("echo $?") && code > Some(0);
        }
        // A tool can answer "ok" with an error for its text. A program may warn, and go on.
        if call.effect() != Effect::Read && !call.has_tag("test") {
            let is_tool = call.segments.is_empty();
            let is_one_message = text.starts_with('{') || text.trim().lines().nth(1).is_none();
            output.is_refused = (is_tool || is_one_message) && Body::of(text) == Body::Error;
            output.has_error = output.is_refused || (output.has_error && !is_tool);
        }
        if call.has_tag("test") && output.failed && !output.ends_well {
            Scope::Run.publish(FAILED, &true);
        } else if call.has_tag("test") {
            Scope::Run.remove(FAILED);
        }
        if let Some(position) = evidence::position().filter(|_| output != Output::default()) {
            let Results(mut kept) = Self::load();
            kept.retain(|(old, _)| *old != position);
            kept.push((position, output));
            Scope::Session.set(KEY, &kept[kept.len().saturating_sub(KEPT)..]);
        }
    }

    pub fn of(&self, position: u64) -> Output {
        self.0
            .iter()
            .find(|(own, _)| *own == position)
            .map_or_else(Output::default, |(_, output)| *output)
    }
}

/// Whether the result is code or prose, in which "2 failed" is no run's summary.
fn shows_only_source(call: &ToolCall) -> bool {
    let is_log = |path: &str| {
        matches!(path.rsplit('.').next(), Some("log" | "out" | "output" | "txt"))
            || path.starts_with("/tmp/")
    };
    let is_reading = evidence::is_local(call) && call.effect() == Effect::Read;
    (is_reading && !call.paths.iter().any(|file| is_log(&file.path)))
        || (call.segments.is_empty() && (call.has_tag("file-edit") || evidence::is_web(call)))
}

/// Whether the call returns before its command does, by an argument or by a closing `&`.
fn is_detached(args: &Value, line: &str) -> bool {
    let mut fields = args.as_object().into_iter().flatten();
    let is_asked = fields.any(|(name, value)| name.ends_with("background") && *value == true);
    is_asked || line.ends_with('&') || line.ends_with("& echo $!")
}

fn command_line(args: &Value) -> &str {
    let argument = call::command_argument().unwrap_or_else(|| "command".into());
    args[argument].as_str().unwrap_or_default().trim_end()
}
