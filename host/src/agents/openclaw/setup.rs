//! OpenClaw: a plugin in its extensions folder, enabled and permitted in `openclaw.json`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};
use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use super::homes::{self, Home};
use super::{SPEC, runtimes};
use crate::agents::setup::profiles::{self, Profile};
use crate::agents::setup::sandbox::Sandbox;
use crate::agents::setup::{
    Inspection, Integration, JS_CLIENT, Launch, Plugin, Settings, files, json, reinstall,
};

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/agents/openclaw/plugin");

fn plugin(home: &Home) -> Plugin {
    let folder = home.folder.join(homes::PLUGIN);
    Plugin { agent: SPEC.name, folder, sources: vec![&SOURCE, &JS_CLIENT] }
}

pub struct OpenClaw;

impl Integration for OpenClaw {
    fn settings(&self, _: &Launch) -> Result<Vec<Settings>> {
        let settings = |home: Home| Settings {
            path: home.config.clone(),
            add: Box::new(move |text| match home.legacy_config() {
                Some(old) => bail!(
                    "OpenClaw still reads {}, which a new file would hide: run `openclaw doctor \
                     --fix` first",
                    old.display()
                ),
                None => json::edit(text, add),
            }),
            remove: Box::new(|text| json::edit(text, remove)),
        };
        Ok(homes::find()?.into_iter().filter(|home| home.is_chosen).map(settings).collect())
    }

    fn plugins(&self) -> Result<Vec<Plugin>> {
        Ok(homes::find()?.iter().filter(|home| home.is_chosen).map(plugin).collect())
    }

    fn registrations(&self) -> Vec<PathBuf> {
        let homes = homes::find().unwrap_or_default().into_iter();
        let files = |home: Home| {
            [home.folder.join(homes::PLUGIN), home.folder.join(homes::ENV_FILE), home.config]
        };
        homes.flat_map(files).collect()
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        profiles::inspect(SPEC.name, &SPEC.folder, &homes::find()?, launch, found)
    }

    fn sandbox(&self) -> Result<Sandbox> {
        super::sandbox::inspect()
    }

    fn next_step(&self) -> &'static str {
        "Restart the gateway: `openclaw gateway restart`."
    }
}

impl Profile for Home {
    fn folder(&self) -> &Path {
        &self.folder
    }

    fn is_chosen(&self) -> bool {
        self.is_chosen
    }

    fn is_registered(&self) -> Result<bool> {
        let config = files::parse(&self.config, json::parse)?;
        Ok(plugin(self).folder.exists() || !config["plugins"]["entries"]["hookgate"].is_null())
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let path = &self.config;
        let config = files::parse(path, json::parse)?;
        let plugins = &config["plugins"];
        let entry = &plugins["entries"]["hookgate"];
        plugin(self).inspect(launch, found)?;
        let model = &config["agents"]["defaults"]["model"];
        let model = model["primary"].as_str().or(model.as_str());
        found.model = found.model.take().or(model.map(String::from));

        let filled = |list: &Value| list.as_array().is_some_and(|list| !list.is_empty());
        let names_us =
            |list: &Value| list.as_array().is_some_and(|list| list.contains(&json!("hookgate")));
        let by_hand = |what: &str| format!("{what} in {}", path.display());
        for (wrong, message, fix) in [
            (
                plugins["enabled"] == false,
                "OpenClaw loads no plugins",
                by_hand("set plugins.enabled to true"),
            ),
            (
                names_us(&plugins["deny"]),
                "plugins.deny names hookgate",
                by_hand("take hookgate out of plugins.deny"),
            ),
            (
                filled(&plugins["allow"]) && !names_us(&plugins["allow"]),
                "plugins.allow does not name hookgate",
                reinstall(SPEC.name),
            ),
            (entry["enabled"] != true, "the plugin is not enabled", reinstall(SPEC.name)),
            (
                entry["hooks"]["allowConversationAccess"] != true,
                "without hooks.allowConversationAccess, OpenClaw drops the hooks \
                 before_prompt_build and before_finalize, and with them what their guards do",
                reinstall(SPEC.name),
            ),
            (
                entry["hooks"]["allowPromptInjection"] == false,
                "hooks.allowPromptInjection is false, so OpenClaw drops the hook \
                 before_prompt_build",
                by_hand("remove that key from plugins.entries.hookgate"),
            ),
        ] {
            if wrong {
                found.problem(message, fix);
            }
        }
        if !filled(&config["commands"]["ownerAllowFrom"]) {
            found.warning(
                "no chat sender is the owner, so nobody can approve a call or give \
                 commands from a chat",
                by_hand("list yourself, such as \"telegram:42\", under commands.ownerAllowFrom"),
            );
        }
        if [&config, plugins, &plugins["entries"]].iter().any(|part| !part["$include"].is_null()) {
            found.warning(
                "settings behind `$include` are not read, and could switch the plugin off",
                "check with `openclaw plugins list`",
            );
        }
        runtimes::inspect(&config, found);
        self.inspect_moves(&config, found)
    }
}

fn add(top: &CstObject) -> Result<()> {
    let plugins = json::object(top, &["plugins"])?;
    let entry = json::object(&plugins, &["entries", "hookgate"])?;
    json::set(&entry, "enabled", &json!(true));
    json::set(&json::object(&entry, &["hooks"])?, "allowConversationAccess", &json!(true));
    // An empty list allows every plugin, and one name in it would shut the others out.
    if let Some(allow) = plugins.array_value("allow")
        && !allow.elements().is_empty()
        && !allow.elements().iter().any(is_hookgate)
    {
        allow.append(json::input(&json!("hookgate")));
    }
    Ok(())
}

fn remove(top: &CstObject) -> Result<()> {
    let Some(plugins) = top.object_value("plugins") else { return Ok(()) };
    // Emptying the list would allow every plugin.
    let allowed = plugins.array_value("allow").map(|allow| allow.elements()).unwrap_or_default();
    if !allowed.iter().all(is_hookgate) {
        allowed.into_iter().filter(is_hookgate).for_each(CstNode::remove);
    }
    if let Some(entry) = plugins.object_value("entries").and_then(|entries| entries.get("hookgate"))
    {
        entry.remove();
        json::prune(&plugins, "entries");
        json::prune(top, "plugins");
    }
    Ok(())
}

fn is_hookgate(name: &CstNode) -> bool {
    json::value(name) == "hookgate"
}
