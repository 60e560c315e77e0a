//! `hookgate doctor`: whether the guards are really on in each agent, and what they cannot do
//! there.

mod display;
mod layers;
mod models;
mod probe;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use self::layers::GuardSummary;
pub use self::layers::Layers;
use self::models::Inactive;
use crate::agents::setup::{Inspection, Launch, Problem, sandbox};
use crate::agents::{self, AgentSpec};
use crate::config;
use crate::decision::Mode;
use crate::event::{Event, Hook};
use crate::export::{self, Exporter};
use crate::generation::archive::Archive;
use crate::home::{Home, MANAGED};
use crate::runtime::{Runtime, reload};
use crate::sandbox::Sandbox;
use crate::store::HookActivity;

/// The hooks that fire in every turn that has a tool call.
const EXPECTED: [Hook; 5] = [
    Hook::BeforePromptBuild,
    Hook::BeforeToolCall,
    Hook::AfterToolCall,
    Hook::BeforeFinalize,
    Hook::MessageSending,
];

/// All that `doctor` found.
#[derive(Serialize)]
pub struct Report {
    /// Whether nothing keeps a guard from running.
    pub ok: bool,
    config: String,
    #[serde(flatten)]
    layers: Layers,
    problems: Vec<Problem>,
    warnings: Vec<Problem>,
    agents: Vec<AgentReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    export: Option<export::Status>,
}

#[derive(Default, Serialize)]
struct AgentReport {
    agent: &'static str,
    /// Whether the agent has a settings folder.
    found: bool,
    #[serde(flatten)]
    settings: Inspection,
    /// Its own sandbox, if it is on this machine.
    sandbox: Option<sandbox::Sandbox>,
    hooks: Vec<HookStatus>,
    limits: Vec<Limitation>,
    /// The guard and rule that stopped the test call, if every registered command stopped it.
    test_call_stopped_by: Option<String>,
    inactive: Vec<Inactive>,
}

/// When a hook last fired on one channel.
#[derive(Serialize)]
struct HookStatus {
    hook: Hook,
    channel: Option<String>,
    count: u64,
    last_fired: Option<Timestamp>,
}

/// What guards cannot do at one hook of an agent.
#[derive(Serialize)]
struct Limitation {
    hook: Hook,
    message: &'static str,
    guards: Vec<String>,
}

impl Report {
    /// Examines hookgate itself, and one agent or all.
    pub fn new(home: &Home, only: Option<&AgentSpec>) -> Result<Self> {
        let mut launch = Launch::current(home)?;
        let config = home.config.display().to_string();
        let mut report = Report {
            ok: false,
            config,
            layers: Layers::default(),
            problems: Vec::new(),
            warnings: Vec::new(),
            agents: Vec::new(),
            export: None,
        };
        let runtime = report.examine_host(home);
        let activity =
            runtime.as_ref().map(|runtime| report.examine_store(runtime)).unwrap_or_default();

        if let Some(runtime) = &runtime {
            launch.loaded = runtime.generation().for_plugins();
            report.examine_export(runtime, home);
        }
        // The same guards on scratch state, to learn what they do without leaving a trace.
        let scratch = runtime.as_ref().map(Runtime::on_scratch_state);
        for agent in
            agents::ALL.into_iter().filter(|agent| only.is_none_or(|only| only.name == agent.name))
        {
            let mut found = AgentReport {
                agent: agent.name,
                found: agent.folder.path().is_ok_and(|folder| folder.exists()),
                settings: agent.inspect(&launch),
                ..AgentReport::default()
            };
            if found.found || found.settings.registered {
                found.sandbox = Some(agent_sandbox(agent));
            }
            let settings = &mut found.settings;
            if settings.registered {
                found.hooks = hook_statuses(agent, &activity);
                found.limits = report.limits(agent);
                name_guards(&mut settings.problems, &report.layers.guards);
                if let (Some(runtime), Some(scratch)) = (&runtime, &scratch) {
                    note_idle_guards(agent, runtime, settings);
                    found.inactive = models::inactive(agent, settings, runtime, scratch);
                    // After another problem a test would only fail for that same cause.
                    if report.problems.is_empty() && settings.problems.is_empty() {
                        found.test_call_stopped_by = probe::run(agent, settings, runtime, scratch);
                    }
                }
                if found.hooks.iter().all(|hook| hook.count == 0) {
                    settings.warning(
                        "no hook has fired yet, so nothing shows that the agent calls hookgate",
                        "restart the agent, send it a message, and run `hookgate doctor` again",
                    );
                }
            }
            report.agents.push(found);
        }
        if !report.agents.iter().any(|agent| agent.settings.registered) {
            let (which, name) =
                only.map_or(("any agent", "AGENT"), |agent| (agent.name, agent.name));
            report.problem(
                format!("hookgate is not installed in {which}"),
                format!("run `hookgate install {name}`"),
            );
        }
        report.ok = report.problems.is_empty()
            && report.agents.iter().all(|agent| agent.settings.problems.is_empty());
        Ok(report)
    }

    fn problem(&mut self, message: String, fix: impl Into<String>) {
        self.problems.push(Problem { message, fix: fix.into() });
    }

    /// Loads the guards, as an agent's next call would.
    fn examine_host(&mut self, home: &Home) -> Option<Runtime> {
        let loaded = load(home);
        let faults = config::access_faults(home).into_iter();
        self.warnings.extend(faults.map(|(message, fix)| Problem { message, fix: fix.into() }));
        if let Some(pause) = home.pause_in_force() {
            let cap = loaded.as_ref().ok().and_then(|runtime| runtime.generation().pause_cap());
            let which = if cap.is_some() { "guards are" } else { "every guard is" };
            self.problem(
                format!("{which} paused {}", pause.in_words(cap)),
                "run `hookgate resume`",
            );
        }
        let runtime = match loaded {
            Ok(runtime) => runtime,
            Err(error) => {
                self.problem(format!("no guard loads: {error:#}"), "correct what this names");
                return None;
            }
        };
        if let Some(refusal) = runtime.refusal() {
            let message =
                format!("a change was refused, and the last good guards still serve: {refusal}");
            self.problem(message, "correct what this names");
        }
        if let Some(notice) = runtime.failed_guards() {
            self.problem(notice, "repair the guard, or run `hookgate reload` to try it again");
        }
        if Archive::of(home).current().is_some_and(|record| record.is_rolled_back) {
            let message = "after a rollback, the guards in force are not those of the config";
            self.problem(
                message.into(),
                "correct the config, or run `hookgate reload` to apply it",
            );
        }
        self.examine_layers(home, &runtime);
        self.offer_accidents(&runtime);
        Some(runtime)
    }

    fn examine_layers(&mut self, home: &Home, runtime: &Runtime) {
        self.layers = Layers::of(&runtime.generation());
        let mut warn = |message: String, fix: &str| {
            self.warnings.push(Problem { message, fix: fix.into() });
        };
        for overruled in self.layers.managed.iter().flat_map(|managed| &managed.overruled) {
            let fix = "take that out of your config, or ask your administrator";
            warn(format!("the managed config overrules yours: {overruled}"), fix);
        }
        if let Some(file) = &home.trial {
            warn(
                format!(
                    "HOOKGATE_MANAGED names {}, which holds only where it is set",
                    file.display()
                ),
                &format!("to apply it to every agent, copy it to {MANAGED}"),
            );
        }
        for error in self.layers.repository.iter().filter_map(|file| file.error.as_ref()) {
            let message = format!("this repository's rules are skipped: {error}");
            self.problems.push(Problem { message, fix: "correct what this names".into() });
        }
    }

    /// A config from before that bundle existed does not list it.
    fn offer_accidents(&mut self, runtime: &Runtime) {
        let guards = &runtime.generation().guards;
        if !guards.iter().any(|guard| guard.bundle.as_deref() == Some("accidents")) {
            self.warnings.push(Problem {
                message:
                    "the bundle `accidents`, which stops the agent's own mistakes, is not loaded"
                        .into(),
                fix: "add \"accidents\" to `bundles` in the config".into(),
            });
        }
    }

    fn examine_store(&mut self, runtime: &Runtime) -> Vec<HookActivity> {
        let store = runtime.store();
        let activity = store.probe().and_then(|()| store.hook_activity()).unwrap_or_else(|error| {
            let fix = "free some space, repair the store, or move a damaged file aside";
            self.problem(format!("hookgate cannot use {error:#}"), fix);
            Vec::new()
        });
        let warnings = store.warnings().into_iter();
        self.warnings.extend(warnings.map(|(message, fix)| Problem { message, fix }));
        activity
    }

    /// A store that cannot be read has been reported already.
    fn examine_export(&mut self, runtime: &Runtime, home: &Home) {
        let Some(settings) = &runtime.generation().export else { return };
        self.export = Exporter::new(settings, &runtime.store(), home).status().ok();
        let warnings = self.export.iter().flat_map(export::Status::warnings);
        self.warnings.extend(warnings.map(|(message, fix)| Problem { message, fix }));
    }

    fn limits(&self, agent: &AgentSpec) -> Vec<Limitation> {
        let can = &agent.capabilities;
        let mut limits = Vec::new();
        for &hook in Hook::ALL {
            let limitation = agent.limitations.iter().find(|(limited, _)| *limited == hook);
            let message = match (hook, limitation) {
                (_, Some((_, message))) => message,
                _ if can.rewrites.contains(&hook) => continue,
                (Hook::ContextFile, _) => "cannot fence a file; the user and the model are warned",
                (Hook::MessageSending, _) => {
                    "cannot change or withhold an answer; notes are shown beside it"
                }
                _ => continue,
            };
            let guards = guards_at(&self.layers.guards, |used| used == hook);
            if !guards.is_empty() {
                limits.push(Limitation { hook, message, guards });
            }
        }
        limits
    }
}

/// Loads the guards that an agent's next call would get, and compiles them so that it need not
/// wait.
pub fn load(home: &Home) -> Result<Runtime> {
    reload::refresh(home, &Sandbox::new(&home.cache)?, None)?;
    let runtime = Runtime::one_shot(home)?;
    runtime.warm()?;
    Ok(runtime)
}

fn agent_sandbox(agent: &AgentSpec) -> sandbox::Sandbox {
    agent.integration.sandbox().unwrap_or_else(|error| {
        sandbox::Sandbox::weak(sandbox::State::Unknown, format!("{error:#}"), "repair that file")
    })
}

/// Reports the guards that the config keeps from acting in this agent.
fn note_idle_guards(agent: &AgentSpec, runtime: &Runtime, settings: &mut Inspection) {
    let event = Event { agent: Some(agent.name.into()), ..Event::new(Hook::BeforePromptBuild) };
    let generation = runtime.generation();
    let modes = generation.guards.iter().map(|guard| (&guard.name, guard.mode_for(&event)));
    let idle: Vec<String> = modes
        .clone()
        .filter(|(_, mode)| *mode < Mode::Annotate)
        .map(|(name, mode)| format!("{name} ({mode})"))
        .collect();
    // An override by workspace, channel or trigger may still switch one on.
    let mut overrides = generation.guards.iter().flat_map(|guard| &guard.policy.overrides);
    let runs_somewhere = modes.clone().any(|(_, mode)| mode != Mode::Off)
        || overrides.any(|rule| {
            rule.mode != Mode::Off && rule.agent.as_deref().is_none_or(|name| name == agent.name)
        });
    if !runs_somewhere {
        let fix = "list `bundles` in the config, and give their guards a mode other than `off`";
        settings.problems.push(Problem { message: "no guard is on".into(), fix: fix.into() });
    } else if !idle.is_empty() {
        settings.warnings.push(Problem {
            message: format!("these guards do not act here: {}", idle.join(", ")),
            fix: "if that is not meant, change their `mode` or `overrides` in the config".into(),
        });
    }
}

fn guards_at(guards: &[GuardSummary], chosen: impl Fn(Hook) -> bool) -> Vec<String> {
    let guards = guards
        .iter()
        .filter(|guard| guard.mode != Mode::Off && guard.hooks.iter().copied().any(&chosen));
    guards.map(|guard| guard.name.clone()).collect()
}

/// Where a problem's message names a hook, appends the guards that use that hook.
fn name_guards(problems: &mut [Problem], guards: &[GuardSummary]) {
    for problem in problems {
        let lost = guards_at(guards, |hook| problem.message.contains(hook.as_str()));
        if !lost.is_empty() {
            problem.message += &format!(" ({})", lost.join(", "));
        }
    }
}

fn hook_statuses(agent: &AgentSpec, activity: &[HookActivity]) -> Vec<HookStatus> {
    let mut hook_statuses = Vec::new();
    for &hook in Hook::ALL {
        let before = hook_statuses.len();
        let rows = activity.iter().filter(|row| row.agent == agent.name && row.hook == hook);
        hook_statuses.extend(rows.map(|row| HookStatus {
            hook,
            channel: row.channel.clone(),
            count: row.count,
            last_fired: Some(row.time),
        }));
        if hook_statuses.len() == before && EXPECTED.contains(&hook) {
            hook_statuses.push(HookStatus { hook, channel: None, count: 0, last_fired: None });
        }
    }
    hook_statuses
}
