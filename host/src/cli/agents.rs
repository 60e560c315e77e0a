//! `hook`, `install`, `uninstall` and `doctor`.

use std::io::{Write, stdout};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::init::{self, Preset};
use crate::agents::adapter::DEADLINE_SECONDS;
use crate::agents::setup::{Change, Launch};
use crate::agents::{self, AgentSpec};
use crate::doctor::{self, Report};
use crate::generation::archive::Archive;
use crate::home::Home;
use crate::hook::{self, HookAgent};
use crate::text::printable_json;

type Agent = &'static AgentSpec;

/// Parses the name of an agent for which `select` gives a value.
fn agent_parser<T: Clone + Send + Sync + 'static>(
    select: fn(Agent) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    let offered = agents::ALL.into_iter().filter(|agent| select(agent).is_some());
    PossibleValuesParser::new(offered.map(|agent| PossibleValue::new(agent.name).help(agent.about)))
        .try_map(move |name| agents::find(&name).and_then(select).ok_or("no such agent"))
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Register hookgate in an agent's settings
    Install {
        #[arg(value_parser = agent_parser(Some))]
        agent: Agent,
        /// Show what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// The bundles to start with, if there is no config yet
        #[arg(long)]
        preset: Option<Preset>,
    },
    /// Take hookgate out of an agent's settings
    Uninstall {
        #[arg(value_parser = agent_parser(Some))]
        agent: Agent,
        /// Show what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Check that the guards are really on; exits 1 if they are not
    Doctor {
        /// Check only this agent
        #[arg(value_parser = agent_parser(Some))]
        agent: Option<Agent>,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Answer one native hook call, read from standard input
    Hook {
        #[arg(value_parser = agent_parser(HookAgent::of))]
        agent: HookAgent,
        /// Give up after this long; must be shorter than the agent's own timeout
        #[arg(long, value_name = "SECONDS", default_value_t = DEADLINE_SECONDS)]
        deadline: u64,
    },
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    match command {
        Command::Install { agent, dry_run, preset } => install(agent, dry_run, preset, home),
        Command::Uninstall { agent, dry_run } => uninstall(agent, dry_run, home),
        Command::Doctor { agent, json } => {
            let report = Report::new(home, agent)?;
            let printed = if json {
                writeln!(stdout(), "{}", printable_json(&serde_json::to_string_pretty(&report)?))
            } else {
                write!(stdout(), "{report}")
            };
            // A closed pipe must not turn a problem into a success.
            if !report.ok {
                return Ok(ExitCode::FAILURE);
            }
            Ok(printed.map(|()| ExitCode::SUCCESS)?)
        }
        Command::Hook { agent, deadline } => {
            Ok(hook::run(agent, home, Duration::from_secs(deadline)))
        }
    }
}

fn install(agent: Agent, dry_run: bool, preset: Option<Preset>, home: &Home) -> Result<ExitCode> {
    let mut launch = Launch::current(home)?;
    launch.ensure_lasting()?;
    // A dry run compiles nothing, so it goes by the guards that were last in force.
    if let Some(record) = Archive::of(home).current() {
        launch.loaded = record.manifest.for_plugins();
    }
    // This plan only finds out early whether the settings can be edited. It is made again after
    // compiling, which takes long enough for the agent to change them.
    let planned = agent.integration.install(&launch)?;
    if !home.config.exists() {
        if !dry_run {
            init::write_default(home, preset.unwrap_or_default())?;
        }
        println!("{}create {}", if dry_run { "would " } else { "" }, home.config.display());
    } else if preset.is_some() {
        println!(
            "{} exists, so --preset is not applied: edit its `bundles`",
            home.config.display()
        );
    }
    if dry_run {
        return apply_changes(&planned, true).map(|()| ExitCode::SUCCESS);
    }
    let runtime = doctor::load(home)
        .context("the guards do not load, so the agent's settings were left alone")?;
    if let Some(refusal) = runtime.refusal() {
        bail!("the config is refused, so the agent's settings were left alone: {refusal}");
    }
    launch.loaded = runtime.generation().for_plugins();
    apply_changes(&agent.integration.install(&launch)?, false)?;

    let found = agent.inspect(&launch);
    for (label, list) in [("problem", &found.problems), ("warning", &found.warnings)] {
        list.iter().for_each(|problem| println!("{}", problem.lines(label)));
    }
    if !found.problems.is_empty() {
        println!(
            "hookgate is installed in {}, but is not fully on until that is fixed.",
            agent.name
        );
        return Ok(ExitCode::FAILURE);
    }
    println!("hookgate is installed in {}. {}", agent.name, agent.integration.next_step());
    Ok(ExitCode::SUCCESS)
}

fn uninstall(agent: Agent, dry_run: bool, home: &Home) -> Result<ExitCode> {
    let changes = agent.integration.uninstall(&Launch::current(home)?)?;
    apply_changes(&changes, dry_run)?;
    if !dry_run && !changes.is_empty() {
        println!(
            "hookgate is out of {} once that restarts. Its config and log are kept.",
            agent.name
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn apply_changes(changes: &[Change], dry_run: bool) -> Result<()> {
    if !dry_run {
        changes.iter().try_for_each(Change::apply)?;
    }
    if changes.is_empty() {
        println!("The agent's settings need no change.");
    }
    for change in changes {
        if dry_run {
            println!("would {}", change.summary());
            change.differences().iter().for_each(|line| println!("  {line}"));
        } else {
            println!("{}", change.summary());
        }
    }
    Ok(())
}
