//! pi: a folder among its extensions, which it loads unless a setting excludes it.

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::{PLUGIN, SETTINGS, SPEC, history, user_folder};
use crate::agents::history::{items, owned, word};
use crate::agents::setup::sandbox::{Sandbox, State};
use crate::agents::setup::{
    Inspection, Integration, JS_CLIENT, Launch, Plugin, Settings, files, json,
};

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/agents/pi/plugin");

fn plugin() -> Result<Plugin> {
    let folder = user_folder()?.join(PLUGIN);
    Ok(Plugin { agent: SPEC.name, folder, sources: vec![&SOURCE, &JS_CLIENT] })
}

pub struct Pi;

impl Integration for Pi {
    fn settings(&self, _: &Launch) -> Result<Vec<Settings>> {
        Ok(Vec::new())
    }

    fn plugins(&self) -> Result<Vec<Plugin>> {
        Ok(vec![plugin()?])
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let plugin = plugin()?;
        found.registered = plugin.folder.exists();
        if !found.registered {
            return Ok(());
        }
        plugin.inspect(launch, found)?;
        // A project's settings cannot exclude an extension of the user's.
        let file = user_folder()?.join(SETTINGS);
        let settings = files::parse(&file, json::parse)?;
        found.model = owned(&settings["defaultModel"]);
        for entry in items(&settings["extensions"]).map(word).filter(|it| excludes(it)) {
            found.problem(
                format!("\"{entry}\" keeps pi from loading hookgate"),
                format!("take it out of `extensions` in {}", file.display()),
            );
        }
        let indexes = ["index.ts", "index.js"].map(|name| plugin.folder.with_file_name(name));
        for index in indexes.iter().filter(|index| index.exists()) {
            found.problem(
                format!("{} keeps pi from loading the extensions beside it", index.display()),
                "give it another name",
            );
        }
        if let Some(file) = plugin.installed().and_then(history::latest_if_unguarded) {
            found.problem(
                format!("pi's latest session ran without hookgate: {}", file.display()),
                "start pi again without `--no-extensions`, and send it a message",
            );
        }
        Ok(())
    }

    fn sandbox(&self) -> Result<Sandbox> {
        Ok(Sandbox::weak(State::Off, "pi has none", "run pi in a container"))
    }

    fn next_step(&self) -> &'static str {
        "Restart pi, or give it `/reload`."
    }
}

/// Whether an entry of the setting `extensions` excludes hookgate's: by name, or with all others.
fn excludes(entry: &str) -> bool {
    entry.strip_prefix(['-', '!']).is_some_and(|pattern| {
        let mut parts = pattern.split('/');
        parts.clone().any(|part| part.trim_matches('*') == "hookgate")
            || parts
                .all(|part| matches!(part, "." | "extensions" | "*" | "**" | "*.js" | "index.js"))
    })
}

#[cfg(test)]
mod tests {
    use super::excludes;

    #[test]
    fn only_an_exclusion_that_covers_hookgate_counts() {
        for entry in ["-extensions/hookgate/index.js", "!**/hookgate/**", "!*", "!extensions/**"] {
            assert!(excludes(entry), "{entry}");
        }
        for entry in ["+extensions/hookgate/index.js", "-builtin:mcp", "!extensions/other/*"] {
            assert!(!excludes(entry), "{entry}");
        }
    }
}
