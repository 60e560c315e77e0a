//! Hermes: a Python plugin in its plugins folder, listed in `config.yaml`.

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::{SPEC, yaml};
use crate::agents::setup::{Inspection, Integration, Launch, Plugin, Settings, files, reinstall};

pub const CONFIG: &str = "config.yaml";
pub const PLUGIN: &str = "plugins/hookgate";

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/agents/hermes/plugin");

const ENABLED: [&str; 2] = ["plugins", "enabled"];
const DISABLED: [&str; 2] = ["plugins", "disabled"];

fn plugin() -> Result<Plugin> {
    Ok(Plugin {
        agent: SPEC.name,
        folder: SPEC.folder.path()?.join(PLUGIN),
        sources: vec![&SOURCE],
    })
}

pub struct Hermes;

impl Integration for Hermes {
    fn settings(&self, _: &Launch) -> Result<Vec<Settings>> {
        Ok(vec![Settings {
            path: SPEC.folder.path()?.join(CONFIG),
            add: Box::new(|text| {
                let text = yaml::set_member(text, DISABLED, "hookgate", false)?;
                yaml::set_member(&text, ENABLED, "hookgate", true)
            }),
            remove: Box::new(|text| yaml::set_member(text, ENABLED, "hookgate", false)),
        }])
    }

    fn plugin(&self) -> Result<Option<Plugin>> {
        plugin().map(Some)
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let plugin = plugin()?;
        let config = files::parse(&SPEC.folder.path()?.join(CONFIG), yaml::parse)?;
        let listed = |[section, key]: [&str; 2]| yaml::contains(&config[section][key], "hookgate");
        found.registered = plugin.folder.exists() || listed(ENABLED);
        if !found.registered {
            return Ok(());
        }
        if listed(DISABLED) {
            found.problem("plugins.disabled names hookgate", reinstall(SPEC.name));
        } else if !listed(ENABLED) {
            found.problem("plugins.enabled does not name hookgate", reinstall(SPEC.name));
        }
        plugin.inspect(launch, found)
    }

    fn next_step(&self) -> &'static str {
        "Restart Hermes, and its gateway if you run one."
    }
}
