//! Claude Code: command hooks in the user's `settings.json`.

use std::path::PathBuf;

use anyhow::Result;

use super::{SPEC, adapter};
use crate::agents::adapter::Stage;
use crate::agents::setup::command_hooks::{CommandHooks, HookFormat};
use crate::agents::setup::{Inspection, Integration, Launch, Settings, files, json};

pub const SETTINGS: &str = "settings.json";
pub const LOCAL_SETTINGS: &str = "settings.local.json";
pub const MANAGED_ON_LINUX: &str = "/etc/claude-code/managed-settings.json";
pub const MANAGED_ON_MACOS: &str = "/Library/Application Support/ClaudeCode/managed-settings.json";

static FORMAT: HookFormat = HookFormat {
    agent: SPEC.name,
    adapter: &adapter::ClaudeCode,
    stages: &[
        Stage::SessionStart,
        Stage::InstructionsLoaded,
        Stage::UserPromptSubmit,
        Stage::SubagentStart,
        Stage::PreToolUse,
        Stage::PostToolUse,
        Stage::PostToolUseFailure,
        Stage::Stop,
    ],
    location: "the settings.json of Claude Code",
    runs_call_on_timeout: false,
    call_keys: &[("onFailure", "block")],
};

pub struct ClaudeCode;

impl Integration for ClaudeCode {
    fn settings(&self, launch: &Launch) -> Result<Vec<Settings>> {
        let hooks = CommandHooks::new(&FORMAT, launch)?;
        Ok(vec![hooks.settings(SPEC.folder.path()?.join(SETTINGS))])
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let path = SPEC.folder.path()?.join(SETTINGS);
        let hooks = CommandHooks::new(&FORMAT, launch)?;
        hooks.inspect(&files::parse(&path, json::parse)?, found);
        if !found.registered {
            return Ok(());
        }
        // Strongest first: the first file to set a switch decides it.
        let project = std::env::current_dir().unwrap_or_default().join(SPEC.folder.name);
        let layers = [
            PathBuf::from(if cfg!(target_os = "macos") {
                MANAGED_ON_MACOS
            } else {
                MANAGED_ON_LINUX
            }),
            project.join(LOCAL_SETTINGS),
            project.join(SETTINGS),
            path,
        ];
        for (switch, layers) in
            [("disableAllHooks", &layers[..]), ("allowManagedHooksOnly", &layers[..1])]
        {
            let decided = layers.iter().find_map(|path| {
                Some((path, files::parse(path, json::parse).ok()?[switch].as_bool()?))
            });
            if let Some((path, true)) = decided {
                found.problem(
                    format!("`{switch}` keeps Claude Code from running hookgate's hooks"),
                    format!("remove it from {}", path.display()),
                );
            }
        }
        Ok(())
    }

    fn next_step(&self) -> &'static str {
        "Start a new Claude Code session. \
         Type commands without a slash: `plan on`, `hookgate status`."
    }
}
