//! Hermes: a Python plugin in each profile's plugins folder, listed in its `config.yaml`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, include_dir};
use yaml_rust2::Yaml;

use super::homes::{self, Home};
use super::{SPEC, yaml};
use crate::agents::setup::profiles::{self, Profile};
use crate::agents::setup::sandbox::Sandbox;
use crate::agents::setup::{
    Inspection, Integration, Launch, Plugin, Settings, expand, files, reinstall,
};

pub const CONFIG: &str = "config.yaml";
pub const PLUGIN: &str = "plugins/hookgate";
pub const ENV_FILES: [&str; 2] = [".env", ".op.env"];

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/agents/hermes/plugin");

const ENABLED: [&str; 2] = ["plugins", "enabled"];
const DISABLED: [&str; 2] = ["plugins", "disabled"];
const SAFE_MODE: &str = "HERMES_SAFE_MODE";

fn plugin(home: &Home) -> Plugin {
    Plugin { agent: SPEC.name, folder: home.folder.join(PLUGIN), sources: vec![&SOURCE] }
}

pub struct Hermes;

impl Integration for Hermes {
    fn settings(&self, _: &Launch) -> Result<Vec<Settings>> {
        let settings = |home: Home| Settings {
            path: home.folder.join(CONFIG),
            add: Box::new(|text| {
                let text = yaml::set_member(text, DISABLED, "hookgate", false)?;
                yaml::set_member(&text, ENABLED, "hookgate", true)
            }),
            remove: Box::new(|text| yaml::set_member(text, ENABLED, "hookgate", false)),
        };
        Ok(homes::find()?.into_iter().filter(|home| home.is_chosen).map(settings).collect())
    }

    fn plugins(&self) -> Result<Vec<Plugin>> {
        Ok(homes::find()?.iter().filter(|home| home.is_chosen).map(plugin).collect())
    }

    fn registrations(&self) -> Vec<PathBuf> {
        let homes = homes::find().unwrap_or_default();
        let files = |home: Home| SPEC.registrations.iter().map(move |file| home.folder.join(file));
        homes.into_iter().flat_map(files).chain([homes::managed()]).collect()
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        profiles::inspect(SPEC.name, &SPEC.folder, &homes::find()?, launch, found)?;
        if found.registered && std::env::var(SAFE_MODE).is_ok_and(|value| is_yes(&value)) {
            let message = format!("with {SAFE_MODE} in the environment, Hermes loads no plugins");
            found.problem(message, "unset it");
        }
        Ok(())
    }

    fn sandbox(&self) -> Result<Sandbox> {
        super::sandbox::inspect(CONFIG, ENV_FILES[0])
    }

    fn next_step(&self) -> &'static str {
        "Restart Hermes, and its gateway if you run one."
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
        let config = files::parse(&self.folder.join(CONFIG), yaml::parse)?;
        let [section, key] = ENABLED;
        Ok(plugin(self).folder.exists() || yaml::contains(&config[section][key], "hookgate"))
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        inspect_config(&self.folder, found)?;
        inspect_env_files(&self.folder, found)?;
        plugin(self).inspect(launch, found)
    }
}

fn inspect_config(folder: &Path, found: &mut Inspection) -> Result<()> {
    let [own_path, managed_path] = [folder, &homes::managed()].map(|folder| folder.join(CONFIG));
    let own = files::parse(&own_path, yaml::parse)?;
    let managed = files::parse(&managed_path, yaml::parse)?;
    let model = own["model"]["default"].as_str().or(own["model"].as_str());
    found.model = found.model.take().or(model.map(String::from));

    // Each setting, when it is wrong, what follows, and the fix. `install` mends the first two.
    type Check = (&'static [&'static str], fn(&Yaml) -> bool, &'static str, &'static str);
    let is_codex: fn(&Yaml) -> bool = |value| {
        value.as_str().is_some_and(|name| name.trim().eq_ignore_ascii_case("codex_app_server"))
    };
    let to_codex = "hands whole turns to Codex, where hookgate's plugin sees no call or answer";
    let checks: [Check; 6] = [
        (&DISABLED, |list| yaml::contains(list, "hookgate"), "names hookgate", "take it out of"),
        (&ENABLED, |list| !yaml::contains(list, "hookgate"), "does not name hookgate", "add it to"),
        (&[SAFE_MODE], is_on, "makes the gateway load no plugins", "remove"),
        (&["skills", "inline_shell"], is_on, "runs skills' commands with no hook", "remove"),
        (&["model", "openai_runtime"], is_codex, to_codex, "remove"),
        (&["model", "api_mode"], is_codex, to_codex, "remove"),
    ];
    for (keys, is_wrong, consequence, fix) in checks {
        let [own, managed] = [&own, &managed].map(|top| keys.iter().fold(top, |at, key| &at[*key]));
        let (value, path) =
            if managed.is_badvalue() { (own, &own_path) } else { (managed, &managed_path) };
        if is_wrong(value) {
            let name = keys.join(".");
            let fix = match keys {
                ["plugins", _] if *path == own_path => reinstall(SPEC.name),
                _ => format!("{fix} {name} in {}", path.display()),
            };
            found.problem(format!("{name} {consequence}"), fix);
        }
    }
    Ok(())
}

fn inspect_env_files(folder: &Path, found: &mut Inspection) -> Result<()> {
    let own = ENV_FILES.map(|name| folder.join(name));
    for file in own.into_iter().chain([homes::managed().join(ENV_FILES[0])]) {
        let fix = format!("remove that line from {}", file.display());
        if profiles::env_value(&file, SAFE_MODE)?.is_some_and(|value| is_yes(&value)) {
            found.problem(format!("with {SAFE_MODE} set, Hermes loads no plugins"), &fix);
        }
        let variable = SPEC.folder.variable;
        let moved = profiles::env_value(&file, variable)?;
        let moved = moved.and_then(|path| expand(path.into(), std::env::home_dir()));
        if moved.is_some_and(|moved| !moved.join(PLUGIN).exists()) {
            found.problem(format!("{variable} sends Hermes to a folder without hookgate"), fix);
        }
    }
    Ok(())
}

/// As Hermes reads a variable.
fn is_yes(value: &str) -> bool {
    ["1", "true", "yes", "on"].contains(&&*value.trim().to_lowercase())
}

/// As Hermes reads a setting. Its YAML has more words for false than this parser's.
fn is_on(value: &Yaml) -> bool {
    match value {
        Yaml::Boolean(flag) => *flag,
        Yaml::Integer(number) => *number != 0,
        Yaml::String(word) => !["", "no", "off", "false"].contains(&&*word.to_lowercase()),
        _ => false,
    }
}
