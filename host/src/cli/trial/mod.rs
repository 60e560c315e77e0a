//! `hookgate test`: one made-up call through the guards, on scratch state. Nothing is run or logged.

mod view;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::decisions::write_json;
use super::read_input;
use crate::agents;
use crate::config::Config;
use crate::decision::Decision;
use crate::event::{Event, Hook, MAX_EVENT_BYTES};
use crate::generation::archive::Archive;
use crate::home::Home;
use crate::outcome::{Finding, Outcome, Verdict};
use crate::runtime::Runtime;
use crate::text::printable;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if the call would run, 1 if it would be asked about or denied, \
                        and 2 on an error."
)]
pub struct Arguments {
    /// A shell command, in quotes; with --tool, the call's arguments as JSON; - is standard input
    command: String,
    /// The agent that makes the call [default: one that can ask, and change a call]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Call this tool, and not the agent's shell
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The workspace [default: the current folder]
    #[arg(long, visible_alias = "cwd", value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// What you have asked the agent for, which some guards take as permission
    #[arg(long, value_name = "TEXT", default_value = "Hello.")]
    prompt: String,
    /// A shell command that has already run in this turn, and succeeded; can be repeated
    #[arg(long, value_name = "COMMAND")]
    after: Vec<String>,
    /// Print the outcome, the call's facts and each guard's part as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments, home: &Home) -> Result<ExitCode> {
    let Arguments { command, agent, tool, folder, prompt, after, json } = arguments;
    if let Some(meant) = agent.as_deref().and_then(agents::misspelt) {
        bail!("there is no agent `{}`; did you mean `{meant}`?", agent.unwrap_or_default());
    }
    let command = if command == "-" { read_input("-".as_ref())? } else { command };
    ensure!(!command.trim().is_empty(), "the command is empty");
    ensure!(command.len() <= MAX_EVENT_BYTES, "the command is over {} MiB", MAX_EVENT_BYTES >> 20);
    let args = match tool {
        Some(_) => serde_json::from_str(&command)
            .context("with --tool, give the call's arguments as JSON")?,
        None => json!({ "command": command.trim_end().replace("\r\n", "\n") }),
    };
    let folder = workspace(folder)?;
    let runtime = runtime(home)?;
    let turn = Turn {
        agent: agent.unwrap_or_else(|| usual_agent(&runtime, tool.as_deref())),
        folder,
        runtime,
    };

    turn.send(Hook::BeforePromptBuild, |event| event.text = Some(prompt))?;
    for (number, earlier) in after.iter().enumerate() {
        for hook in [Hook::BeforeToolCall, Hook::AfterToolCall] {
            // It has run, as it was given, whatever the guards would have said.
            turn.send(hook, |event| {
                turn.call(event, None, json!({ "command": earlier }));
                event.call_id = Some(number.to_string());
                event.can_change_args = None;
            })?;
        }
    }
    let mut decision = turn.send(Hook::BeforeToolCall, |event| turn.call(event, tool, args))?;
    turn.word_for_agent(&mut decision.outcome);

    if json {
        let Decision { outcome, call, steps, .. } = &decision;
        let mut fields = json!(outcome);
        (fields["call"], fields["guards"]) = (json!(call), json!(steps));
        write_json(&mut io::stdout(), &fields)?;
    } else {
        let shown = view::decision(&decision, &turn.runtime.generation());
        writeln!(io::stdout(), "{}", printable(&shown))?;
    }
    let outcome = decision.outcome;
    let has_failed = outcome.findings.iter().any(|finding| finding.rule == Finding::PLUGIN_ERROR);
    Ok(ExitCode::from(if has_failed { 2 } else { u8::from(outcome.verdict != Verdict::Allow) }))
}

/// The guards that the agent's next call would meet.
fn runtime(home: &Home) -> Result<Runtime> {
    if home.paused_until().is_some() {
        eprintln!("hookgate is paused. This is what it will do once it resumes.");
    }
    let record = Archive::of(home).current();
    if let Some(last) =
        record.as_ref().filter(|it| it.sources.are_current() && it.refusal.is_none())
    {
        let by_hand =
            "You have rolled back, so these are the earlier guards and not your config's.";
        if let Some(notice) = last.is_rolled_back.then(|| by_hand.into()).or(last.trials.notice()) {
            eprintln!("{}", printable(&notice));
            return Runtime::scratch_in_force(home);
        }
    }
    let runtime = Config::of(home).and_then(Runtime::scratch);
    match record {
        Some(_) => runtime.context("the config is refused, so the last good one stays in force"),
        None => runtime,
    }
}

fn workspace(folder: Option<PathBuf>) -> Result<String> {
    let folder = folder.unwrap_or(".".into());
    let found = folder.canonicalize().with_context(|| folder.display().to_string())?;
    ensure!(found.is_dir(), "{} is not a folder", folder.display());
    Ok(found.to_string_lossy().into())
}

/// `generic`, unless only one of the other agents has the tool.
fn usual_agent(runtime: &Runtime, tool: Option<&str>) -> String {
    let generation = runtime.generation();
    let mut names = ["generic"].into_iter().chain(agents::ALL.map(|agent| agent.name));
    let owner = tool.and_then(|tool| names.find(|name| generation.catalogue.knows(name, tool)));
    owner.unwrap_or("generic").into()
}

/// The one turn of a made-up session.
struct Turn {
    runtime: Runtime,
    agent: String,
    folder: String,
}

impl Turn {
    fn send(&self, hook: Hook, fill: impl FnOnce(&mut Event)) -> Result<Decision> {
        let mut event = Event::new(hook);
        event.agent = Some(self.agent.clone());
        (event.session, event.run) = (Some("test".into()), Some("1".into()));
        event.origin.cwd = Some(self.folder.clone());
        fill(&mut event);
        let decision = self.runtime.decide(event);
        let findings = decision.outcome.findings.iter();
        for skipped in findings.filter(|finding| finding.rule == Finding::RULES_SKIPPED) {
            eprintln!("warning: {}", printable(&skipped.message));
        }
        match &decision.outcome.error {
            Some(error) => bail!("{error}"),
            None => Ok(decision),
        }
    }

    /// `hookgate hook` names commands without their slash, which the agent's terminal would refuse.
    fn word_for_agent(&self, outcome: &mut Outcome) {
        if agents::find(&self.agent).is_some_and(|agent| agent.adapter.is_some()) {
            let generation = self.runtime.generation();
            for text in outcome.reason.iter_mut().chain(&mut outcome.model_notes) {
                *text = generation.commands.strip_slashes(text);
            }
        }
    }

    fn call(&self, event: &mut Event, tool: Option<String>, args: Value) {
        let shell = agents::find(&self.agent).unwrap_or(agents::ALL[0]).shell_tool;
        event.tool = tool.or(Some(shell.into()));
        event.args = args;
        (event.can_change_args, event.can_tell_model) = (Some(true), Some(true));
    }
}
