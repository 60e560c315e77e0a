//! Claude Code: command hooks in the user's `settings.json`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::settings::{self, LOCAL_SETTINGS, Layers, SETTINGS};
use super::{SPEC, adapter, cursor};
use crate::agents::adapter::Stage;
use crate::agents::setup::command_hooks::{CommandHooks, HookFormat};
use crate::agents::setup::sandbox::Sandbox;
use crate::agents::setup::{Inspection, Integration, Launch, Settings};

/// Environment variables that start Claude Code without the user's hooks.
const SWITCHES: [&str; 2] = ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"];

static FORMAT: HookFormat = HookFormat {
    agent: SPEC.name,
    adapter: &adapter::ClaudeCode,
    stages: &[
        Stage::SessionStart,
        Stage::InstructionsLoaded,
        Stage::UserPromptSubmit,
        Stage::SubagentStart,
        Stage::PreToolUse,
        Stage::PreSkillShellCommand,
        Stage::PostToolUse,
        Stage::PostToolUseFailure,
        Stage::Stop,
        Stage::ConfigChange,
    ],
    location: "the settings.json of Claude Code",
    parse: settings::parse,
    runs_call_on_timeout: false,
    needs_clean_output: false,
    call_keys: &[("onFailure", "block")],
};

pub struct ClaudeCode;

impl Integration for ClaudeCode {
    fn settings(&self, launch: &Launch) -> Result<Vec<Settings>> {
        let hooks = CommandHooks::new(&FORMAT, launch)?;
        Ok(vec![hooks.settings(SPEC.folder.path()?.join(SETTINGS))])
    }

    fn registrations(&self) -> Vec<PathBuf> {
        settings::state_file().into_iter().collect()
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let path = SPEC.folder.path()?.join(SETTINGS);
        let hooks = CommandHooks::new(&FORMAT, launch)?;
        hooks.inspect_file(&path, found)?;
        if found.registered {
            inspect_switches(found);
            cursor::inspect(found);
        }
        Ok(())
    }

    fn sandbox(&self) -> Result<Sandbox> {
        Ok(super::sandbox::inspect())
    }

    fn next_step(&self) -> &'static str {
        "Start a new Claude Code session. \
         Type commands without a slash: `plan on`, `hookgate status`."
    }
}

/// Reports the settings and variables that keep registered hooks from running.
fn inspect_switches(found: &mut Inspection) {
    let mut report = |switch: &str, place: String| {
        let message = format!("`{switch}` keeps Claude Code from running hookgate's hooks");
        found.problem(message, format!("remove it from {place}"));
    };
    let project = std::env::current_dir().ok();
    let all = Layers::read(settings::files(project.as_deref(), &[LOCAL_SETTINGS, SETTINGS]));
    let managed = Layers::read(settings::managed());
    let covers_hooks = |value: &Value| {
        value == true || value.as_array().is_some_and(|parts| parts.contains(&"hooks".into()))
    };
    for (switch, layers) in [
        ("disableAllHooks", &all),
        ("allowManagedHooksOnly", &managed),
        ("strictPluginOnlyCustomization", &managed),
    ] {
        if let Some((value, file)) = layers.get(&format!("/{switch}"))
            && covers_hooks(value)
        {
            report(switch, file.display().to_string());
        }
    }
    // A project's settings cannot set these.
    let layers = Layers::read(settings::files(None, &[]).into_iter().chain(settings::state_file()));
    for switch in SWITCHES {
        let (value, place) = match layers.get(&format!("/env/{switch}")) {
            Some((Value::String(text), file)) => (text.clone(), file.display().to_string()),
            Some((value, file)) => (value.to_string(), file.display().to_string()),
            None => (std::env::var(switch).unwrap_or_default(), "your environment".into()),
        };
        if ["1", "true", "yes", "on"].contains(&value.trim().to_lowercase().as_str()) {
            report(switch, place);
        }
    }
}
