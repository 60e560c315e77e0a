use std::path::Path;

use hookgate_tools::{Access, CallFacts, Catalogue, Effect, Environment};
use serde_json::Value;

use super::*;

fn catalogue() -> Catalogue {
    let environment = environment(&[], &CommandTable::default());
    let home = Some("/home/me".into());
    Catalogue::new(&Default::default(), Environment { home, ..environment }).unwrap()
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
        let has_plugin = agent.integration.plugin().unwrap().is_some();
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
    assert!(is_tagged("openclaw plugins disable hookgate") && !is_tagged("hermes plugins list"));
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

fn paths(call: &CallFacts) -> Vec<(&str, Access, bool)> {
    call.paths.iter().map(|used| (&used.path[..], used.access, used.in_workspace)).collect()
}

#[test]
fn one_act_has_the_same_facts_under_every_agent() {
    let patch = "*** Begin Patch\n*** Update File: src/../a\n@@\n-x\n+y\n*** End Patch";
    for (agent, tool, args) in [
        ("openclaw", "write", json!({ "path": "a" })),
        ("somebody-else", "apply_patch", json!({ "input": patch })),
        ("generic", "tool_call", json!({ "id": "edit", "args": { "path": "./a" } })),
        ("claude-code", "Edit", json!({ "file_path": "/app/a" })),
        ("claude-code", "Bash", json!({ "command": "touch ../a", "workdir": "/app/src" })),
        ("codex", "apply_patch", json!({ "command": patch })),
        ("codex", "shell", json!({ "command": ["bash", "-lc", "echo > a"] })),
        ("hermes", "patch", json!({ "patch": "--- a/a\n+++ b/a\n" })),
        ("hermes", "mcp_filesystem_write_file", json!({ "path": "a" })),
    ] {
        let call = describe(agent, tool, args);
        assert_eq!((call.effect, call.external), (Effect::Write, false), "{agent} {tool}");
        assert_eq!(paths(&call), [("/app/a", Access::Write, true)], "{agent} {tool}");
        assert!(call.has_tag("file-edit"), "{agent} {tool}");
    }
    let url = "HTTPS://user@Example.COM.:8443/a";
    for (agent, tool, args) in [
        ("openclaw", "web_fetch", json!({ "url": url })),
        ("openclaw", "pdf", json!({ "pdf": url.to_lowercase() })),
        ("claude-code", "WebFetch", json!({ "url": url })),
        ("codex", "mcp__fetch__fetch", json!({ "url": url })),
        ("hermes", "web_extract", json!({ "urls": [url] })),
    ] {
        let call = describe(agent, tool, args);
        assert_eq!((call.effect, call.intent.as_deref()), (Effect::Send, Some("fetch")), "{tool}");
        assert!(call.external && call.has_tag("fetch"), "{tool}");
        assert_eq!((&call.hosts[..], call.controls.len()), (&["example.com".into()][..], 1));
    }
}

#[test]
fn every_file_of_a_patch_counts() {
    let patch = "*** Begin Patch\n  *** Add File: a\n+*** Add File: text\n*** Update File: b\n\
                 *** Move to: ../c\n***  Delete  File:~/d\r\n*** End Patch";
    let call = describe("codex", "apply_patch", json!({ "command": patch }));
    let expected = [
        ("/app/a", Access::Write, true),
        ("/app/b", Access::Write, true),
        ("/c", Access::Write, false),
        ("/home/me/d", Access::Delete, false),
    ];
    assert_eq!(paths(&call), expected);
}

#[test]
fn actions_and_given_arguments_select_a_variant() {
    let message = |args| describe("openclaw", "message", args);
    assert!(message(json!({ "action": "send", "message": "Hi", "target": "" })).has_tag("reply"));
    let sent =
        message(json!({ "action": "send", "message": "See https://a.example", "target": 7 }));
    assert!(!sent.has_tag("reply"));
    assert!(!message(json!({ "action": "send", "channel": "slack" })).has_tag("reply"));
    assert_eq!(sent.controls.iter().map(|c| &c.kind[..]).collect::<Vec<_>>(), ["recipient", "url"]);
    assert_eq!(message(json!({ "action": "read" })).effect, Effect::Read);
    assert_eq!(message(json!({ "action": "read", "gatewayUrl": "ws://a" })).effect, Effect::Send);
    assert_eq!(message(json!({ "action": ["read"] })).effect, Effect::Send);
}

#[test]
fn a_shell_call_is_only_a_read_if_all_its_arguments_say_so() {
    for args in [
        json!({ "command": "ls", "env": { "LD_PRELOAD": "x.so" } }),
        json!({ "command": "ls", "env": "PATH=." }),
        json!({ "command": "ls", "code": "fs.rmSync('a')" }),
        json!({ "command": "ls", "elevated": true }),
        json!({ "command": 7 }),
        json!({ "cmd": "ls" }),
        json!("ls"),
    ] {
        assert_eq!(describe("openclaw", "exec", args.clone()).effect, Effect::Execute, "{args}");
    }
    let args = json!({ "command": "ls", "env": { "NO_COLOR": 1 }, "elevated": false });
    assert!(describe("openclaw", "exec", args).is_local_read());
}

#[test]
fn only_a_markdown_file_in_the_plan_folder_is_planning() {
    let write = |path| describe("claude-code", "Write", json!({ "file_path": path }));
    assert!(write("/home/me/.claude/plans/a.md").has_tag("plan"));
    for path in ["~/.claude/plans/../CLAUDE.md", "~/.claude/plans/a.sh", ".claude/plans/a.md"] {
        assert_eq!(write(path).effect, Effect::Write, "{path}");
    }
}
