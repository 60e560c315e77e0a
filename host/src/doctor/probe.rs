//! Starts each command that an agent has registered, as the agent would, and gives it a call that
//! must be stopped. The call is only judged, never run, and its records are removed afterwards.

use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use wait_timeout::ChildExt;

use crate::agents::AgentSpec;
use crate::agents::adapter::DEADLINE_SECONDS;
use crate::agents::setup::{Inspection, Registration, reinstall};
use crate::event::{Event, Hook};
use crate::outcome::Verdict;
use crate::runtime::Runtime;
use crate::text;

const TIMEOUT: Duration = Duration::from_secs(DEADLINE_SECONDS + 10);

/// Returns the guard and rule that stopped the call, if every command stopped it. Adds a problem
/// to `settings` if one did not.
pub fn run(
    agent: &AgentSpec,
    settings: &mut Inspection,
    runtime: &Runtime,
    scratch: &Runtime,
) -> Option<String> {
    let Some((call, rule)) = stopped_call(agent, scratch) else {
        settings.problem("no test call is stopped", "run `hookgate plugin test` on your guards");
        return None;
    };
    let mut is_logged = true;
    for registration in settings.registrations.clone() {
        let session = format!("hookgate-doctor-{:x}", fastrand::u64(..));
        let call = Event { session: Some(session.clone()), ..call.clone() };
        let tested = test(agent, &registration, &call, &rule);
        is_logged &= runtime.store().remove_log_entries(&session).is_ok_and(|count| count > 0);
        runtime.dispatch(Event { hook: Hook::SessionEnd, tool: None, args: Value::Null, ..call });
        let _ = runtime.store().remove_log_entries(&session);
        if let Err(error) = tested {
            let command = text::one_line(&registration.command.join(" "), 160);
            let message = format!("a test call was not stopped by {rule}: {error:#}\n{command}");
            settings.problem(message, reinstall(agent.name));
            return None;
        }
    }
    if !is_logged {
        let message = "its hooks write to another store, which `log` and this report do not see";
        settings.warning(message, reinstall(agent.name));
    }
    (!settings.registrations.is_empty()).then_some(rule)
}

/// A call that the config in force stops, with the guard and rule that stop it. If no guard objects
/// to the first, the second is past the host's own limit on commands.
fn stopped_call(agent: &AgentSpec, scratch: &Runtime) -> Option<(Event, String)> {
    ["hookgate pause 1s".to_owned(), "true;".repeat(1000)].into_iter().find_map(|command| {
        let mut event = Event::new(Hook::BeforeToolCall);
        event.agent = Some(agent.name.into());
        event.tool = Some(agent.shell_tool.into());
        event.args = json!({ "command": command });
        // It has no `cwd`: `hook` never takes a call's own for the workspace.
        let outcome = scratch.dispatch(event.clone());
        let reason = outcome.reason.filter(|_| outcome.verdict != Verdict::Allow)?;
        Some((event, reason.split_once(": ")?.0.to_owned()))
    })
}

fn test(agent: &AgentSpec, registration: &Registration, call: &Event, rule: &str) -> Result<()> {
    let (input, reason) = if agent.adapter.is_some() {
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": call.session,
            "tool_name": call.tool,
            "tool_input": call.args,
        });
        (payload, "/hookSpecificOutput/permissionDecisionReason")
    } else {
        (serde_json::to_value(call)?, "/reason")
    };
    let printed = output(registration, &input)?;
    ensure!(!printed.trim().is_empty(), "the command let it through");
    // An agent discards a reply that has anything else around it.
    let reply: Value = serde_json::from_str(&printed)
        .ok()
        .with_context(|| format!("the reply is not JSON: {}", text::one_line(&printed, 200)))?;
    match reply.pointer(reason).and_then(Value::as_str) {
        Some(reason) if reason.contains(rule) => Ok(()),
        Some(reason) => bail!("the command said: {}", text::one_line(reason, 300)),
        None => bail!("the command let it through"),
    }
}

/// What the command prints for `input`. Files stand in for pipes, which a hung command would block.
fn output(registration: &Registration, input: &Value) -> Result<String> {
    let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
    writeln!(stdin, "{input}")?;
    stdin.rewind()?;
    let (program, arguments) =
        registration.command.split_first().context("the command is empty")?;
    let mut child = Command::new(program)
        .args(arguments)
        .envs(&registration.env)
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(Stdio::null())
        .spawn()
        .context("the command does not start")?;
    let Some(status) = child.wait_timeout(TIMEOUT)? else {
        child.kill()?;
        child.wait()?;
        bail!("the command had no answer after {TIMEOUT:?}");
    };
    ensure!(status.success(), "the command failed, with {status}");
    let mut printed = Vec::new();
    stdout.rewind()?;
    stdout.read_to_end(&mut printed)?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}
