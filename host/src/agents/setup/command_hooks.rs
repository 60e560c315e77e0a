//! The `hooks` object in the settings of an agent that starts a process at each event.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use super::files::{self, Settings};
use super::launch::on_path;
use super::{Inspection, Launch, Registration, json, reinstall};
use crate::agents::adapter::{self, DEADLINE_SECONDS, HookAdapter, Reply, Stage};
use crate::text;

/// How one agent's hooks are written.
pub struct HookFormat {
    pub agent: &'static str,
    pub adapter: &'static dyn HookAdapter,
    pub stages: &'static [Stage],
    /// The file that holds them, as messages name it.
    pub location: &'static str,
    /// Reads that file as the agent does. The agent ignores all of a file that this refuses.
    pub parse: fn(&[u8]) -> Result<Value>,
    /// Whether the agent runs a call when its hook times out. The command then gets its own,
    /// shorter timeout.
    pub runs_call_on_timeout: bool,
    /// Whether the agent runs the commands with bash, and a call when its hook prints junk. Nothing
    /// but one whole reply may then be printed.
    pub needs_clean_output: bool,
    /// More keys for the hook before a tool call.
    pub call_keys: &'static [(&'static str, &'static str)],
}

/// One command hook, with its position in the settings.
#[derive(Clone)]
pub struct Handler {
    pub stage: String,
    pub group: usize,
    pub index: usize,
    pub matcher: Option<String>,
    pub definition: Value,
    /// The program, if the hook is hookgate's.
    pub program: Option<String>,
}

/// hookgate's hooks for one agent.
#[derive(Clone)]
pub struct CommandHooks {
    agent: &'static str,
    parse: fn(&[u8]) -> Result<Value>,
    program: String,
    wanted: Vec<(Stage, Value)>,
}

impl CommandHooks {
    pub fn new(format: &HookFormat, launch: &Launch) -> Result<Self> {
        let wanted =
            format.stages.iter().map(|&stage| Ok((stage, definition(format, stage, launch)?)));
        Ok(CommandHooks {
            agent: format.agent,
            parse: format.parse,
            program: launch.program.clone(),
            wanted: wanted.collect::<Result<_>>()?,
        })
    }

    pub fn settings(&self, path: PathBuf) -> Settings {
        let (adding, removing) = (self.clone(), self.clone());
        Settings {
            path: path.clone(),
            add: Box::new(move |text| {
                let added = adding.add(text)?;
                let bytes = files::read_bytes(&path)?.unwrap_or_default();
                adding.check(&bytes).context("the agent ignores this file")?;
                Ok(added)
            }),
            remove: Box::new(move |text| removing.remove(text)),
        }
    }

    /// Why the agent would ignore a file with these bytes.
    fn check(&self, bytes: &[u8]) -> Result<()> {
        if bytes.trim_ascii().is_empty() { Ok(()) } else { (self.parse)(bytes).map(drop) }
    }

    /// Every command hook in the settings, hookgate's or not.
    pub fn handlers(&self, settings: &Value) -> Vec<Handler> {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default().into_iter();
        let mut handlers = Vec::new();
        for (stage, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (group, entry) in list(groups).enumerate() {
                let matcher = entry["matcher"].as_str().map(String::from);
                handlers.extend(list(&entry["hooks"]).enumerate().map(|(index, definition)| {
                    Handler {
                        stage: stage.clone(),
                        group,
                        index,
                        matcher: matcher.clone(),
                        program: self.program(&definition),
                        definition,
                    }
                }));
            }
        }
        handlers
    }

    fn program(&self, definition: &Value) -> Option<String> {
        let words = shlex::split(definition["command"].as_str()?)?;
        let call = words.windows(3).find(|call| call[1] == "hook" && call[2] == self.agent)?;
        // Other tools are called as `TOOL hook AGENT` too.
        let name = call[0].rsplit('/').next()?;
        (name.starts_with("hookgate") || call[0] == self.program).then(|| call[0].clone())
    }

    /// hookgate's hooks at one stage, each with its group.
    fn hookgate_hooks(&self, hooks: &CstObject, stage: &str) -> Vec<(CstObject, CstNode)> {
        let groups = hooks.array_value(stage).map(|groups| groups.elements()).unwrap_or_default();
        let mut ours = Vec::new();
        for group in groups.iter().filter_map(CstNode::as_object) {
            for handler in
                group.array_value("hooks").map(|list| list.elements()).unwrap_or_default()
            {
                if self.program(&json::value(&handler)).is_some() {
                    ours.push((group.clone(), handler));
                }
            }
        }
        ours
    }

    pub fn add(&self, text: &str) -> Result<String> {
        json::edit(text, |top| {
            let hooks = json::object(top, &["hooks"])?;
            for (stage, wanted) in &self.wanted {
                // One hook is updated in place, since an agent may trust the user's other hooks by
                // their position.
                let mut ours = self.hookgate_hooks(&hooks, stage.as_str());
                let kept = ours.iter().position(|(group, _)| group.get("matcher").is_none());
                match kept.and_then(|index| ours.remove(index).1.as_object()) {
                    Some(old) if json::value(&old.clone().into()) == *wanted => {}
                    Some(old) => {
                        old.replace_with(json::input(wanted));
                    }
                    None => {
                        let groups = json::array(&hooks, stage.as_str())?;
                        groups.append(json::input(&json!({ "hooks": [wanted] })));
                    }
                }
                ours.into_iter().for_each(discard);
            }
            Ok(())
        })
    }

    pub fn remove(&self, text: &str) -> Result<String> {
        json::edit(text, |top| {
            let Some(hooks) = top.object_value("hooks") else { return Ok(()) };
            for stage in hooks.properties().iter().filter_map(|field| field.decoded_name()) {
                let ours = self.hookgate_hooks(&hooks, &stage);
                if !ours.is_empty() {
                    ours.into_iter().for_each(discard);
                    json::prune(&hooks, &stage);
                    json::prune(top, "hooks");
                }
            }
            Ok(())
        })
    }

    /// Checks that the agent reads the file and finds hookgate there, and returns hookgate's hooks.
    pub fn inspect_file(&self, path: &Path, found: &mut Inspection) -> Result<Vec<Handler>> {
        let bytes = files::read_bytes(path)?.unwrap_or_default();
        let settings = text::decode(&bytes).and_then(|text| json::parse(&text));
        let settings = settings.with_context(|| format!("cannot read {}", path.display()))?;
        let ours = self.inspect(&settings, found);
        if let (true, Err(error)) = (found.registered, self.check(&bytes)) {
            let message = format!("the agent ignores {}, and so runs no hook", path.display());
            found.problem(format!("{message}: {error:#}"), "correct that file");
        }
        Ok(ours)
    }

    /// Checks that every stage reaches hookgate, and returns hookgate's hooks.
    fn inspect(&self, settings: &Value, found: &mut Inspection) -> Vec<Handler> {
        let agent = self.agent;
        let mut ours = self.handlers(settings);
        ours.retain(|handler| handler.program.is_some());
        found.registered = !ours.is_empty();
        let mut is_current = true;
        for (stage, wanted) in self.wanted.iter().filter(|_| !ours.is_empty()) {
            let at_stage: Vec<_> =
                ours.iter().filter(|hook| hook.stage == stage.as_str()).collect();
            let fault = match at_stage[..] {
                [] => "is not registered",
                [hook] if !matches!(hook.matcher.as_deref(), None | Some("" | "*")) => {
                    "has a matcher, so it misses some events"
                }
                [hook] if hook.definition["async"] == true => "is async, so nothing waits for it",
                [hook] => {
                    is_current &= hook.definition == *wanted;
                    continue;
                }
                _ => "is registered more than once",
            };
            found.problem(format!("the {stage} hook {fault}"), reinstall(agent));
        }
        let programs: std::collections::BTreeSet<_> =
            ours.iter().flat_map(|hook| &hook.program).collect();
        for program in programs {
            Launch::check(agent, program, is_current, found);
        }
        for line in ours.iter().filter_map(|hook| hook.definition["command"].as_str()) {
            let command = ["/bin/sh", "-c", line].map(String::from).into();
            let env = serde_json::from_value(settings["env"].clone()).unwrap_or_default();
            found.registrations.insert(Registration { command, env });
        }
        ours
    }
}

fn discard((group, handler): (CstObject, CstNode)) {
    handler.remove();
    if group.array_value("hooks").is_some_and(|rest| json::is_bare(&rest.into())) {
        group.remove();
    }
}

/// The hook's entry in the settings. Its command has an `|| echo` fallback for a hookgate that is
/// missing or was killed, in syntax that sh, zsh and fish share.
fn definition(format: &HookFormat, stage: Stage, launch: &Launch) -> Result<Value> {
    let mut words = Vec::new();
    for (variable, path) in &launch.env {
        words.push(format!("{variable}={}", shlex::try_quote(path)?));
    }
    if format.runs_call_on_timeout
        && stage.is_before_call()
        && let Some(timeout) = on_path("timeout").or_else(|| on_path("gtimeout"))
    {
        let seconds = (DEADLINE_SECONDS + 5).to_string();
        words.push(shlex::try_join([&*timeout.to_string_lossy(), "-s", "KILL", &seconds])?);
    }
    let call = [&launch.program, "hook", format.agent];
    words.push(shlex::try_join(call.into_iter().chain(launch.options.iter().map(String::as_str)))?);
    if format.needs_clean_output && stage.is_before_call() {
        words.insert(0, "out=$(".into());
        words.push(r#") && case $out in ""|"{"*"}") printf %s "$out";; *) false;; esac"#.into());
    }

    let explanation = format!(
        "it is missing, hung or was killed. Run hookgate doctor, or take its hooks out of {}.",
        format.location
    );
    if (stage.is_before_call() || matches!(stage, Stage::UserPromptSubmit | Stage::Stop))
        && let Some(reply) =
            adapter::encode(format.adapter, Reply::unguarded(stage, &explanation), stage)
    {
        words.push(format!("|| echo '{reply}'"));
    }
    let mut definition =
        json!({ "type": "command", "command": words.join(" "), "timeout": DEADLINE_SECONDS + 10 });
    if format.needs_clean_output {
        definition["env"] = json!({ "BASH_ENV": "" });
    }
    for (key, value) in format.call_keys.iter().filter(|_| stage.is_before_call()) {
        definition[key] = json!(value);
    }
    Ok(definition)
}
