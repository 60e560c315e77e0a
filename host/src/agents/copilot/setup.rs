//! Copilot: command hooks in a file of their own, in the user's `hooks` folder.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::{SPEC, adapter, settings};
use crate::agents::adapter::Stage;
use crate::agents::history::{items, owned};
use crate::agents::setup::command_hooks::{CommandHooks, HookFormat};
use crate::agents::setup::sandbox::{Sandbox, State};
use crate::agents::setup::{Inspection, Integration, Launch, Settings, on_path};

static FORMAT: HookFormat = HookFormat {
    agent: SPEC.name,
    adapter: &adapter::Copilot,
    stages: &[
        Stage::SessionStart,
        Stage::UserPromptSubmit,
        Stage::PreToolUse,
        Stage::PostToolUse,
        Stage::PostToolUseFailure,
        Stage::Stop,
        Stage::PreCompact,
    ],
    location: "the hooks folder of Copilot",
    parse: settings::parse_hooks,
    runs_call_on_timeout: true,
    needs_clean_output: true,
    call_keys: &[],
};

pub struct Copilot;

impl Integration for Copilot {
    fn settings(&self, launch: &Launch) -> Result<Vec<Settings>> {
        let hooks = CommandHooks::new(&FORMAT, launch)?;
        Ok(vec![hooks.settings(SPEC.folder.path()?.join(settings::HOOKS))])
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let hooks = SPEC.folder.path()?.join(settings::HOOKS);
        CommandHooks::new(&FORMAT, launch)?.inspect_file(&hooks, found)?;
        if !found.registered {
            return Ok(());
        }
        let of_project = settings::of_project(&std::env::current_dir()?);
        let of_user = settings::of_user()?;
        for files in [&[hooks][..], &of_project] {
            if let Some((Value::Bool(true), file)) = settings::find(files, "/disableAllHooks") {
                let message = "`disableAllHooks` keeps Copilot from running hookgate's hooks";
                found.problem(message, format!("remove it from {}", file.display()));
            }
        }
        if let Some((Value::Bool(true), file)) = settings::find(&of_user, "/disableAllHooks") {
            let message = "`disableAllHooks` is meant to switch hookgate's hooks off, though \
                           Copilot 1.0.102 ignores it in your own settings";
            found.warning(message, format!("remove it from {}", file.display()));
        }
        let all = [of_project, of_user].concat();
        // It names them by a digest that is not documented.
        if let Some((list, file)) = settings::find(&all, "/disabledHooks")
            && items(&list).next().is_some()
        {
            let message = "`disabledHooks` switches some hooks off, which may be hookgate's";
            found.warning(message, format!("remove it from {}", file.display()));
        }
        let managed = Path::new(settings::POLICY).join("managed-settings.json");
        if settings::read(&managed)["allowManagedHooksOnly"] == true {
            let message = "`allowManagedHooksOnly` keeps Copilot from running hookgate's hooks";
            found.problem(message, format!("remove it from {}", managed.display()));
        }
        let of_env = std::env::var("COPILOT_MODEL").ok().filter(|model| !model.is_empty());
        let configured = || settings::find(&all, "/model").and_then(|(model, _)| owned(&model));
        found.model = of_env.or_else(configured).filter(|model| model != "auto");
        Ok(())
    }

    fn sandbox(&self) -> Result<Sandbox> {
        let files = settings::of_user()?;
        let Some((Value::Bool(true), file)) = settings::find(&files, "/sandbox/enabled") else {
            let fix = "run /sandbox enable in Copilot";
            return Ok(Sandbox::weak(State::Off, "sandbox.enabled is not true", fix));
        };
        if cfg!(target_os = "linux") && on_path("bwrap").is_none() {
            let cause = "it is enabled, but cannot start without bwrap";
            return Ok(Sandbox::weak(State::Off, cause, "install bubblewrap"));
        }
        let cause = format!("sandbox.enabled in {}", file.display());
        Ok(match settings::find(&files, "/sandbox/userPolicy/network/allowOutbound") {
            Some((Value::Bool(false), _)) => Sandbox::on(cause),
            _ => Sandbox::weak(
                State::Partial,
                format!("{cause}, but commands may use the network"),
                "set sandbox.userPolicy.network.allowOutbound to false there",
            ),
        })
    }

    fn next_step(&self) -> &'static str {
        "Start a new Copilot session. Type commands without a slash: `plan on`, `hookgate status`."
    }
}
