//! A guard's test cases. Each is a few events, with settings and the expected outcomes. They run
//! through the real pipeline on scratch state. `docs/sdk/testing.md` gives the format.

mod expectation;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use self::expectation::Expectation;
use crate::config::{Config, Limits, Policy, toml_file};
use crate::contract::CallLimits;
use crate::decision::Mode;
use crate::event::{Event, Hook};
use crate::generation::{Generation, Guard, Manifest};
use crate::pipeline::{self, HostStatus};
use crate::sandbox::{CompiledGuard, Sandbox};
use crate::store::Store;
use hookgate_tools::ToolEntry;

/// The custom section in which a component carries its own cases.
pub const SECTION: &str = "hookgate-cases";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    /// Whether the cases test the guard as it is configured, and not its defaults.
    configured: Option<bool>,
    #[serde(default)]
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    mode: Option<Mode>,
    settings: Option<toml::Table>,
    #[serde(default)]
    disabled_rules: Vec<String>,
    #[serde(default)]
    facts: toml::Table,
    #[serde(default)]
    tools: BTreeMap<String, ToolEntry>,
    step: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    expect: Option<Expectation>,
    #[serde(flatten)]
    event: toml::Table,
}

/// What the config or a bundle gives a guard.
#[derive(Clone, Copy)]
pub struct Configured<'a> {
    /// A JSON object.
    pub settings: &'a str,
    pub tools: &'a BTreeMap<String, ToolEntry>,
}

impl Configured<'_> {
    const DEFAULTS: Configured<'static> = Configured { settings: "{}", tools: &BTreeMap::new() };
}

pub struct CaseResult {
    pub name: String,
    /// Empty if it passed.
    pub failures: Vec<String>,
}

/// The cases that a component carries.
pub fn embedded(component: &[u8]) -> Option<&str> {
    wasmparser::Parser::new(0)
        .parse_all(component)
        .map_while(Result::ok)
        .filter_map(|payload| match payload {
            wasmparser::Payload::CustomSection(section) if section.name() == SECTION => {
                std::str::from_utf8(section.data()).ok()
            }
            _ => None,
        })
        .last()
}

/// Reads a file of cases from the command line. They test the guard as it is configured unless they
/// say otherwise, and the text says so, since it may be packed into a bundle.
pub fn read_as_configured(path: &Path) -> Result<String> {
    let cases = crate::text::read(path)?;
    let file: CaseFile = toml_file::parse(&cases, path)?;
    Ok(if file.configured.is_some() { cases } else { format!("configured = true\n{cases}") })
}

/// Whether the cases test the guard as it is configured.
pub fn are_configured(cases: &str) -> bool {
    // A file that does not parse fails when it is run.
    cases.contains("configured")
        && toml::from_str(cases).is_ok_and(|file: CaseFile| file.configured == Some(true))
}

/// Runs the cases in the TOML text `cases`. `path` only names them in errors.
pub fn run_loaded(
    sandbox: &Sandbox,
    compiled: &Arc<CompiledGuard>,
    cases: &str,
    path: &Path,
) -> Result<Vec<CaseResult>> {
    run_configured(sandbox, compiled, cases, path, Configured::DEFAULTS)
}

/// As [`run_loaded`], with what the cases get if they test the guard as it is configured.
pub fn run_configured(
    sandbox: &Sandbox,
    compiled: &Arc<CompiledGuard>,
    cases: &str,
    path: &Path,
    configured: Configured,
) -> Result<Vec<CaseResult>> {
    let (file, store): (CaseFile, _) = (toml_file::parse(cases, path)?, Store::in_memory());
    let base = if file.configured == Some(true) { configured } else { Configured::DEFAULTS };
    let result = |case: &Case| {
        let failures = store.clear().and_then(|()| run_case(sandbox, compiled, &store, case, base));
        CaseResult {
            name: case.name.clone(),
            failures: failures.unwrap_or_else(|error| vec![format!("{error:#}")]),
        }
    };
    Ok(file.case.iter().map(result).collect())
}

fn run_case(
    sandbox: &Sandbox,
    compiled: &Arc<CompiledGuard>,
    store: &Store,
    case: &Case,
    base: Configured,
) -> Result<Vec<String>> {
    let expects =
        |step: &Step| step.expect.as_ref().is_some_and(|expect| *expect != Expectation::default());
    ensure!(case.step.iter().any(expects), "no step has an `expect`, so the case cannot fail");
    let policy = Policy {
        mode: case.mode.or(Some(Mode::Enforce)),
        overrides: Vec::new(),
        on_error: None,
        disabled_rules: case.disabled_rules.clone(),
        // Generous, because cases test results and not speed, and may run during a compile.
        limits: CallLimits {
            deadline: std::time::Duration::from_secs(5),
            memory_mb: Limits::default().memory_mb * 4,
        },
        settings: (case.settings.as_ref())
            .map_or(base.settings.into(), |own| toml_file::table_to_json(own).to_string()),
    };
    let guard = Guard::new(&compiled.description.name, compiled.clone(), policy, None)?;
    let mut config = Config::default();
    config.file.tools = base.tools.clone();
    config.file.tools.extend(case.tools.clone());
    let mut generation =
        Generation::new(Manifest::new(&config, vec![guard], Vec::new())?, sandbox, None)?;
    generation.given_facts = case
        .facts
        .iter()
        .map(|(name, fact)| (name.clone(), toml_file::to_json(fact).to_string()))
        .collect();
    let mut events = EventBuilder::default();
    let mut failures = Vec::new();
    for (number, step) in (1..).zip(&case.step) {
        let event = events.complete(&step.event).with_context(|| format!("step {number}"))?;
        let decision = pipeline::decide(&generation, store, &HostStatus::default(), event, None);
        let mismatches = step
            .expect
            .as_ref()
            .unwrap_or(&Expectation::default())
            .mismatches(&decision.event, &decision.outcome);
        failures.extend(
            mismatches
                .into_iter()
                .map(|mismatch| format!("step {number} ({}): {mismatch}", decision.event)),
        );
    }
    Ok(failures)
}

/// Makes events from a case's steps, filling in the ids that they leave out: each prompt starts a
/// run, and a result belongs to the latest open call of its tool.
#[derive(Default)]
struct EventBuilder {
    runs: u32,
    run: Option<String>,
    calls: u32,
    open_calls: Vec<(Option<String>, Option<String>)>,
}

impl EventBuilder {
    fn complete(&mut self, fields: &toml::Table) -> Result<Event> {
        let fields = toml_file::table_to_json(fields);
        let mut event = crate::protocol::parse(fields.to_string().as_bytes())
            .map_err(|refusal| anyhow::anyhow!(refusal.error.unwrap_or_default()))?;
        // The protocol ignores unknown fields, but in a case one is a typo that weakens the test.
        let known = serde_json::to_value(&event)?;
        if let Some(unknown) = fields
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys())
            .find(|key| known.get(key).is_none())
        {
            anyhow::bail!("an event has no field `{unknown}`");
        }
        event.session.get_or_insert_with(|| "case".into());
        event.can_change_args.get_or_insert(true);
        event.can_tell_model.get_or_insert(true);
        if event.hook == Hook::BeforePromptBuild {
            self.runs += 1;
            self.run = event.run.clone().or(Some(format!("run-{}", self.runs)));
        }
        if event.hook != Hook::Command {
            event.run = event.run.or(self.run.clone());
        }
        if event.call_id.is_none() && event.tool.is_some() {
            let open = self.open_calls.iter().rposition(|(tool, _)| *tool == event.tool);
            self.calls += 1;
            event.call_id = match open.filter(|_| event.hook == Hook::AfterToolCall) {
                Some(index) => self.open_calls.remove(index).1,
                None => Some(format!("call-{}", self.calls)),
            };
        }
        if event.hook == Hook::BeforeToolCall {
            self.open_calls.push((event.tool.clone(), event.call_id.clone()));
        }
        Ok(event)
    }
}
