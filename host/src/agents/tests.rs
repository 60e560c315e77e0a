use std::path::Path;

use hookgate_tools::{CallFacts, Catalogue, Environment};
use serde_json::Value;

use super::*;

fn catalogue() -> Catalogue {
    let environment = environment(&[], &CommandTable::default());
    let home = Some("/home/me".into());
    Catalogue::new(
        &Default::default(),
        Environment { home, plan_folder: |_, _| None, ..environment },
    )
    .unwrap()
}

#[test]
fn every_agent_has_every_part() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folders = std::fs::read_dir(repository.join("host/src/agents")).unwrap().flatten();
    for folder in folders.filter(|folder| folder.path().join("tools.toml").exists()) {
        let name = folder.file_name().to_string_lossy().replace('_', "-");
        assert!(find(&name).is_some(), "{name} has a folder, and is not in `ALL`");
    }
    catalogue().validate().unwrap();
    assert!(FALLBACK.adapter.is_some());
    for agent in ALL {
        let name = agent.name;
        let module = name.replace('-', "_");
        for part in [
            format!("host/src/agents/{module}/tools.toml"),
            format!("host/src/agents/{module}/programs.toml"),
            format!("docs/agents/{name}.md"),
            format!("tests/agents/install/{name}.sh"),
            format!("tests/agents/harness/{module}.py"),
            format!("tests/agents/test_{module}.py"),
        ] {
            assert!(repository.join(&part).is_file(), "{name} lacks {part}");
        }
        for (page, mention) in [
            ("README.md", name.to_owned()),
            ("docs/protocol.md", format!("`{name}`")),
            ("docs/agents.md", format!("(agents/{name}.md)")),
        ] {
            let text = std::fs::read_to_string(repository.join(page)).unwrap();
            assert!(text.contains(&mention), "{page} lacks {mention}");
        }
        let has_plugin = !agent.integration.plugins().unwrap().is_empty();
        assert_ne!(has_plugin, agent.adapter.is_some(), "{name} needs a plugin or an adapter");
        assert!(!agent.registrations.is_empty(), "{name} names no file that registers hookgate");
        let steering = &Conventions::join([agent.conventions].into_iter()).paths["steering"];
        let is_folder =
            |pattern: &Value| pattern.as_str().unwrap().trim_end_matches('*') == agent.folder.name;
        assert!(steering.iter().any(is_folder), "{name}'s folder steers it");
        let explains = agent.limitations.iter().any(|(hook, _)| *hook == Hook::BeforeToolCall);
        assert!(agent.capabilities.ask || explains, "`doctor` must say that {name} cannot ask");
    }
}

#[test]
fn each_agents_registration_is_protected() {
    let is_tagged = |command: &str| {
        describe("generic", "exec", json!({ "command": command })).has_tag("hookgate")
    };
    for agent in ALL {
        let folder = agent.folder.name;
        for file in agent.registrations {
            for place in ["/home/me", "/app"] {
                let path = Path::new(place).join(folder).join(file);
                assert!(is_tagged(&format!("echo > '{}'", path.display())), "{}", path.display());
            }
        }
        assert!(is_tagged(&format!("rm -r ~/{folder}")), "{folder}");
        assert!(is_tagged(&format!("cp -r backup/{folder} .")), "{folder}");
        assert!(is_tagged(&format!("{} config set a b", &folder[1..])), "{folder}");
        assert!(!is_tagged(&format!("echo > {folder}/notes.md")), "{folder}");
    }
    for command in [
        "pi -ne -p hello",
        "pi install npm:other",
        "pi -c -p hello",
        "opencode -s ses_1 --prompt hello",
        "copilot --continue -p hello",
        "claude -c -p hello",
        "codex exec resume --last hello",
        "echo > .github/hooks/other.json",
        "echo > ~/.pi/agent/extensions/hookgate/index.js",
        "echo > ~/.pi/agent/extensions/index.ts",
        "opencode run --pure hello",
        "echo '{}' > opencode.json",
        "echo > .opencode/plugins/other.js",
        "openclaw plugins disable hookgate",
        "openclaw --log-level debug config set a b",
        "openclaw --profile spare gateway run",
        "openclaw --profile=spare agent",
        "copilot --config-dir /tmp/other -p hello",
        "echo '{}' > .github/copilot/settings.local.json",
        "hermes profile use spare",
        "hermes profile create spare --clone",
        "hermes -p spare plugins disable hookgate",
        "hermes chat --safe-mode -q hello",
    ] {
        assert!(is_tagged(command), "{command}");
    }
    for command in [
        "claude -p hello",
        "codex exec hello",
        "pi -p hello",
        "hermes plugins list",
        "hermes profile list",
        "hermes -p spare status",
        "rm .github/CODEOWNERS",
    ] {
        assert!(!is_tagged(command), "{command}");
    }
}

#[test]
fn guards_get_every_path_and_marker_of_the_first_release() {
    let released: Value =
        serde_json::from_str(include_str!("../../assets/sdk/rust/core/src/agents-1.0.json"))
            .unwrap();
    for (name, lists) in
        [("agent_paths", &released["paths"]), ("agent_markers", &released["markers"])]
    {
        let given: Value = serde_json::from_str(&field(name).unwrap()).unwrap();
        for (key, items) in given.as_object().unwrap() {
            assert!(lists[key].is_array(), "guards do not read {name}.{key}");
            let is_text = lists[key][0].is_string();
            assert!(
                items.as_array().unwrap().iter().all(|item| item.is_string() == is_text),
                "{key}"
            );
        }
        for (key, items) in lists.as_object().unwrap() {
            for item in items.as_array().unwrap() {
                assert!(given[key].as_array().unwrap().contains(item), "{name}.{key} lacks {item}");
            }
        }
    }
    // The SDK does not look a longer reply up.
    let replies = ["silent_replies", "heartbeat_replies"].map(|key| &CONVENTIONS.markers[key]);
    assert!(replies.into_iter().flatten().all(|reply| reply.as_str().unwrap().len() <= 32));
}

fn describe(agent: &str, tool: &str, args: Value) -> CallFacts {
    catalogue().describe(agent, tool, &args, Some("/app"))
}

#[test]
fn calls_have_the_facts_that_their_table_gives() {
    let table: Value = toml::from_str(include_str!("calls.toml")).unwrap();
    for (name, group) in table.as_object().unwrap() {
        for call in group["calls"].as_array().unwrap() {
            let (agent, tool, args): (String, String, Value) =
                serde_json::from_value(call.clone()).unwrap();
            let facts = describe(&agent, &tool, args);
            for (key, expected) in group["expect"].as_object().unwrap() {
                let found = match key.as_str() {
                    "local_read" => json!(facts.is_local_read()),
                    "controls" => facts.controls.iter().map(|it| json!(it.kind)).collect(),
                    _ if let Some(tag) = key.strip_prefix("tag-") => json!(facts.has_tag(tag)),
                    _ => json!(facts)[key].take(),
                };
                assert_eq!(found, *expected, "{name}: {key} of {call}");
            }
        }
    }
}
