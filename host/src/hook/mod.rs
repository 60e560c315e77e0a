//! `hookgate hook AGENT`: answers one native hook call.
//!
//! These agents run the tool when a hook crashes, hangs or prints junk, and take exit code 2 for a
//! deliberate block. So whatever happens, this process prints one reply, or nothing, and exits 0.

mod conversation;
mod state;

use std::io::{IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::Result;
use hookgate_tools::Catalogue;

use self::conversation::Conversation;
use crate::agents::adapter::{
    self, DEADLINE_SECONDS, Guest, HookAdapter, Input, Payload, Reply, Stage,
};
use crate::agents::{self, AgentSpec};
use crate::commands::CommandTable;
use crate::config::Config;
use crate::home::Home;
use crate::runtime::Runtime;
use crate::sync::Unpoisoned;

/// An agent that has an adapter.
#[derive(Clone, Copy)]
pub struct HookAgent {
    name: &'static str,
    adapter: &'static dyn HookAdapter,
}

impl HookAgent {
    pub fn of(agent: &AgentSpec) -> Option<HookAgent> {
        Some(HookAgent { name: agent.name, adapter: agent.adapter? })
    }

    /// Whoever sent the payload, unless another hook judges it.
    fn sender_of(self, payload: &Payload) -> Option<HookAgent> {
        match self.adapter.guest(payload) {
            None => Some(self),
            Some(Guest::Judged(name, adapter)) => Some(HookAgent { name, adapter }),
            Some(Guest::Covered) => None,
        }
    }
}

/// Answers the call on standard input.
pub fn run(agent: HookAgent, home: &Home, deadline: Duration) -> ExitCode {
    crate::store::fit_waits_to(deadline);
    let mut exports = false;
    let code = respond(agent, deadline, |agent, payload| match Runtime::one_shot(home) {
        Ok(runtime) => {
            exports = runtime.generation().export.is_some();
            // The process's exit frees the guards' code and instances, and is quicker at it.
            std::mem::forget(runtime.generation());
            Ok(Conversation::open(agent, home, &runtime, payload).answer())
        }
        Err(error) => Ok(without_guards(agent, Some(home), payload, &format!("{error:#}"))),
    });
    if exports {
        let _ = catch_unwind(|| crate::export::background::start_process(home));
    }
    code
}

/// Answers a `hook` invocation that could not start, as when its arguments do not parse.
pub fn usage_failure(message: &str) -> ExitCode {
    if std::io::stdin().is_terminal() {
        eprintln!("{message}");
        return ExitCode::FAILURE;
    }
    let named = std::env::args_os().filter_map(|argument| agents::find(argument.to_str()?));
    let agent = named.chain([agents::FALLBACK]).find_map(HookAgent::of);
    let agent = agent.expect("the fallback has an adapter");
    let cause = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let cause = format!("it could not start: {}", crate::text::one_line(cause, 500));
    respond(agent, Duration::from_secs(DEADLINE_SECONDS), |agent, payload| {
        Ok(without_guards(agent, Home::find(None).ok().as_ref(), payload, &cause))
    })
}

/// The reply when no guard can be loaded. Local reads pass, so that the agent can help with
/// repairs.
fn without_guards(agent: HookAgent, home: Option<&Home>, payload: &Payload, cause: &str) -> Reply {
    let paused = |home: &Home| home.pause_in_force()?.for_all_until(Config::pause_cap(home));
    if let Some(until) = home.and_then(paused) {
        return Reply::paused(payload.stage(), until);
    }
    let environment = agents::environment(&[], &CommandTable::default());
    let reads = payload.stage().is_before_call()
        && Catalogue::new(&Default::default(), environment).is_ok_and(|catalogue| {
            let tool = payload.tool();
            let (arguments, cwd) = (agent.adapter.arguments(payload), payload.cwd.as_deref());
            catalogue.describe(agent.name, tool, &arguments, cwd).is_local_read()
        });
    if reads { Reply::default() } else { Reply::failure(payload.stage(), cause) }
}

/// Prints what `judge` replies, or a failure if it fails, panics or outlasts the deadline.
fn respond(
    agent: HookAgent,
    deadline: Duration,
    judge: impl FnOnce(HookAgent, &Payload) -> Result<Reply>,
) -> ExitCode {
    static CALL: OnceLock<(HookAgent, Stage)> = OnceLock::new();
    static ANSWERED: Mutex<bool> = Mutex::new(false);
    // Until the input says otherwise, it may be a tool call.
    let call = move || CALL.get().copied().unwrap_or((agent, Stage::PreToolUse));
    let stage = move || call().1;
    let print = move |reply: Reply| {
        let mut answered = ANSWERED.lock().unpoisoned();
        if *answered {
            return;
        }
        *answered = true;
        if let Some(json) = adapter::encode(call().0.adapter, reply, stage()) {
            // If the agent has closed the pipe there is nobody left to tell.
            let _ = std::io::stdout().write_all(format!("{json}\n").as_bytes());
        }
    };

    // A watchdog. If its thread cannot start, the timeout in the agent's settings still applies.
    let _ = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(deadline);
        print(Reply::failure(stage(), &format!("it had no answer after {deadline:?}")));
        std::process::exit(0);
    });

    let judged = catch_unwind(AssertUnwindSafe(|| {
        let input = Input::read(std::io::stdin().lock())?;
        let identify = |payload: &mut Payload| {
            let sender = agent.sender_of(payload)?;
            sender.adapter.translate(payload);
            Some(CALL.get_or_init(|| (sender, payload.stage())).0)
        };
        let mut payload = input.parse().inspect_err(|_| {
            input.outline().as_mut().and_then(identify);
        })?;
        let Some(sender) = identify(&mut payload) else { return Ok(Reply::default()) };
        judge(sender, &payload)
    }));
    print(match judged {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => Reply::failure(stage(), &format!("{error:#}")),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Reply::failure(stage(), &format!("it panicked: {text}"))
        }
    });
    ExitCode::SUCCESS
}
