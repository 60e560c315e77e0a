//! A guard's exported functions, found and type-checked once at load.

use anyhow::{Context, bail};
use wasmtime::component::{ComponentExportIndex, Instance, InstancePre};
use wasmtime::{Result, Store, format_err};

use super::bindings::hooks::before_finalize::Revision;
use super::bindings::hooks::before_prompt_build as prompt;
use super::bindings::hooks::before_tool_call::Permission;
use super::bindings::hooks::command::Reply;
use super::bindings::hooks::message_sending::{Action, Delivery};
use super::bindings::hooks::plugin;
use super::bindings::wit::types::ToolCall;
use super::guest::{Declared, Guest};
use crate::contract::{CommandHelp, Description, Objection, Request, Response};
use crate::decision::Mode;
use crate::event::Hook;
use crate::outcome::{Placement, Section, Verdict};

const HOOKS: [(Hook, &str, &str); 7] = [
    (Hook::BeforePromptBuild, "before-prompt-build", "on-prompt"),
    (Hook::ContextFile, "context-file", "on-context-file"),
    (Hook::BeforeToolCall, "before-tool-call", "on-tool-call"),
    (Hook::AfterToolCall, "after-tool-call", "on-tool-result"),
    (Hook::BeforeFinalize, "before-finalize", "on-answer"),
    (Hook::MessageSending, "message-sending", "on-message"),
    (Hook::Command, "command", "on-command"),
];

pub struct Exports {
    describe: ComponentExportIndex,
    check_settings: ComponentExportIndex,
    hooks: Vec<(Hook, ComponentExportIndex)>,
}

impl Exports {
    pub fn find(
        instance: &InstancePre<Guest>,
        exported: &[&str],
    ) -> anyhow::Result<(Exports, Vec<Hook>)> {
        let component = instance.component();
        let function = |interface: &str, name: &str| {
            let parent = component.get_export_index(None, interface);
            let index = parent.and_then(|parent| component.get_export_index(Some(&parent), name));
            index.with_context(|| format!("its export {interface} has no function `{name}`"))
        };
        let mut identity = None;
        let mut hooks = Vec::new();
        for &export in exported {
            // Toolchains add exports of their own, which are no concern of ours.
            let Some(rest) = export.strip_prefix("hookgate:guard/") else { continue };
            let interface = rest.split('@').next().unwrap_or(rest);
            match HOOKS.iter().find(|(_, known, _)| *known == interface) {
                Some((hook, _, name)) => hooks.push((*hook, function(export, name)?)),
                None if interface == "plugin" => {
                    identity =
                        Some((function(export, "describe")?, function(export, "check-settings")?));
                }
                None => {
                    bail!("it exports the hook `{interface}`, which this hookgate does not have")
                }
            }
        }
        let Some((describe, check_settings)) = identity else {
            bail!("this component is no guard: it does not export hookgate:guard/plugin")
        };
        if hooks.is_empty() {
            bail!("it exports no hook, so it would never run");
        }
        hooks.sort_by_key(|(hook, _)| *hook);
        let names = hooks.iter().map(|(hook, _)| *hook).collect();
        Ok((Exports { describe, check_settings, hooks }, names))
    }

    pub fn describe(&self, store: &mut Store<Guest>, instance: &Instance) -> Result<Description> {
        let function =
            instance.get_typed_func::<(), (plugin::Description,)>(&mut *store, self.describe)?;
        store.data_mut().declared = Some(Declared::default());
        let (its,) = function.call(&mut *store, ())?;
        let Declared { on_error } = store.data_mut().declared.take().unwrap_or_default();
        let mode = Mode::from_word(&its.default_mode);
        let help = |plugin::CommandHelp { usage, summary }| CommandHelp { usage, summary };
        Ok(Description {
            default_mode: mode.ok_or_else(|| format_err!("`{}` is no mode", its.default_mode))?,
            default_settings: serde_json::from_str(&its.default_settings)
                .map_err(|error| format_err!("its default settings are not JSON: {error}"))?,
            name: its.name,
            version: its.version,
            summary: its.summary,
            rules: its.rules,
            commands: its.commands.into_iter().map(help).collect(),
            state_version: its.state_version,
            on_error,
        })
    }

    pub fn check_settings(
        &self,
        store: &mut Store<Guest>,
        instance: &Instance,
        settings: &str,
    ) -> Result<Result<(), String>> {
        let function = instance
            .get_typed_func::<_, (Result<(), String>,)>(&mut *store, self.check_settings)?;
        Ok(function.call(store, (settings,))?.0)
    }

    pub fn call(
        &self,
        store: &mut Store<Guest>,
        instance: &Instance,
        request: Request,
    ) -> Result<Response> {
        macro_rules! call {
            ($hook:ident, $arguments:expr, $result:ty) => {{
                let export = self.hooks.iter().find(|(hook, _)| *hook == Hook::$hook);
                let (_, index) = export.ok_or_else(|| format_err!("it does not have this hook"))?;
                instance
                    .get_typed_func::<_, ($result,)>(&mut *store, index)?
                    .call(store, $arguments)?
                    .0
            }};
        }
        let mut response = Response::default();
        match request {
            Request::Prompt(text) => {
                let sections = call!(BeforePromptBuild, (text,), Vec<prompt::Section>);
                response.sections = sections.into_iter().map(section).collect();
            }
            Request::ContextFile { name, text } => {
                response.rewrite = call!(ContextFile, (name, text), Option<String>);
            }
            Request::ToolCall(call) => {
                response.objection =
                    match call!(BeforeToolCall, (ToolCall::from(call),), Permission) {
                        Permission::Allow => None,
                        Permission::Ask(objection) => Some(objection.with(Verdict::Ask)),
                        Permission::Deny(objection) => Some(objection.with(Verdict::Deny)),
                    };
            }
            Request::ToolResult { call, status, text } => {
                let arguments = (ToolCall::from(call), status.as_str(), text);
                response.rewrite = call!(AfterToolCall, arguments, Option<String>);
            }
            Request::Answer(text) => {
                let revision = call!(BeforeFinalize, (text,), Option<Revision>);
                response.objection = revision.map(|Revision { objection, instruction, budget }| {
                    Objection { instruction, budget, ..objection.with(Verdict::Revise) }
                });
            }
            Request::Message(text) => {
                let Delivery { action, notes, resume } = call!(MessageSending, (text,), Delivery);
                response = Response { notes, resume, ..response };
                match action {
                    Action::Keep => {}
                    Action::Rewrite(text) => response.rewrite = Some(text),
                    Action::Deny(objection) => {
                        response.objection = Some(objection.with(Verdict::Deny))
                    }
                }
            }
            Request::Command { usage, argument } => {
                let Reply { text, resume } = call!(Command, (usage, argument), Reply);
                response = Response { reply: text, resume, ..response };
            }
        }
        Ok(response)
    }
}

fn section(prompt::Section { id, text, placement }: prompt::Section) -> Section {
    let placement = match placement {
        prompt::Placement::Stable => Placement::Stable,
        prompt::Placement::Turn => Placement::Turn,
    };
    Section { id, text, placement }
}
