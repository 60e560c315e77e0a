use std::collections::BTreeMap;
use std::path::Path;

use super::*;

/// Each agent's settings as a user might have them. Every `keep` must survive.
const SETTINGS: [(&str, &str, &str); 5] = [
    (
        "claude-code",
        ".claude/settings.json",
        "\u{feff}{\n\t\"env\": {\"keep\": \"é\"},\n\t\"hooks\": {\n\t\t\"Stop\": [{\"hooks\": [{\"type\": \"command\", \
         \"command\": \"keep hook claude-code\"}]}]\n\t}\n}",
    ),
    ("codex", ".codex/hooks.json", "{\r\n  \"description\": \"keep\"\r\n}\r\n"),
    ("codex", ".codex/config.toml", "# keep\r\nmodel = 'keep' # keep\r\n\r\n[keep]\r\na = 1\r\n"),
    (
        "openclaw",
        ".openclaw/openclaw.json",
        "// keep\n{\n  gateway: { port: 0x10, token: 'keep', }, /* keep */\n  plugins: {\n    \
         allow: ['keep'], // keep\n  },\n}\n",
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "# keep\nplugins:\n  enabled:\n  - keep # keep\nmodel: keep\n",
    ),
];

const AGENTS: [&str; 4] = ["claude-code", "codex", "openclaw", "hermes"];

fn user_with_settings() -> User {
    let user = User::new();
    SETTINGS.iter().for_each(|(_, file, text)| user.write(file, text));
    user
}

/// Every file but hookgate's own state.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if !path.is_dir() {
            found.insert(path.clone(), fs::read(path).unwrap());
        } else if !path.ends_with("state") {
            found.extend(files(&path));
        }
    }
    found
}

#[test]
fn install_keeps_what_was_there_repeats_and_is_undone_to_the_byte() {
    for agent in AGENTS {
        let user = user_with_settings();
        let own = || SETTINGS.iter().filter(|(owner, ..)| *owner == agent);
        user.ok(&["install", agent]);
        for (_, file, text) in own() {
            assert_ne!(user.read(file), *text);
            assert_eq!(
                user.read(file).matches("keep").count(),
                text.matches("keep").count(),
                "{file}"
            );
            assert_eq!(user.read(&format!("{file}.hookgate-backup")), *text);
        }
        assert_has(user.ok(&["doctor", agent]), "registered and permitted");

        let installed = files(&user.home);
        assert_has(user.ok(&["install", agent]), "need no change");
        assert!(files(&user.home) == installed);

        user.ok(&["uninstall", agent]);
        own().for_each(|(_, file, text)| assert_eq!(user.read(file), *text));
        assert_has(user.run(&["doctor", agent]).1, "not installed");
        assert_has(user.ok(&["uninstall", agent]), "need no change");
    }
}

#[test]
fn uninstall_keeps_what_the_user_changed_since() {
    for (agent, file, text) in SETTINGS {
        let user = user_with_settings();
        user.ok(&["install", agent]);
        user.edit(file, "keep", "changed");
        user.ok(&["uninstall", agent]);
        let bare = |text: &str| text.split_whitespace().collect::<String>();
        assert_eq!(bare(&user.read(file)), bare(&text.replacen("keep", "changed", 1)));
    }
}

#[test]
fn uninstall_removes_the_files_that_install_created() {
    for agent in AGENTS.into_iter().chain(["pi", "opencode", "copilot"]) {
        let user = User::new();
        user.ok(&["install", agent]);
        user.ok(&["doctor", agent]);
        user.ok(&["uninstall", agent]);
        assert_eq!(
            Vec::from_iter(files(&user.home).into_keys()),
            [user.home.join("hookgate/hookgate.toml")]
        );
    }
}

#[test]
fn a_dry_run_shows_the_changes_and_makes_none() {
    for agent in AGENTS {
        let user = user_with_settings();
        let before = files(&user.home);
        let printed = user.ok(&["install", agent, "--dry-run"]);
        assert_has(&printed, "would edit");
        assert!(
            printed.lines().any(|line| line.starts_with("  + ") && line.contains("hookgate")),
            "{printed}"
        );
        assert!(files(&user.home) == before && !user.home.join("hookgate").exists());
    }
}

#[test]
fn practitioner_is_left_out_unless_asked_for() {
    for (options, expected) in [(&[][..], false), (&["--preset", "practitioner"], true)] {
        let user = User::new();
        user.ok(&[&["install", "codex"], options].concat());
        assert_eq!(user.ok(&["doctor", "--json"]).contains("review-tier"), expected);
    }
}

#[test]
fn settings_that_cannot_be_edited_are_named_and_left_alone() {
    for (agent, file, text, cause) in [
        ("claude-code", ".claude/settings.json", "{\n\"a\": 1\n\"b\": 2}", "line 2"),
        ("claude-code", ".claude/settings.json", "{\"hooks\": []}", "`hooks` is not an object"),
        ("codex", ".codex/config.toml", "a = 1\nb =\n", "line 2"),
        ("openclaw", ".openclaw/openclaw.json", "[]", "does not hold an object"),
        ("hermes", ".hermes/config.yaml", "plugins: all\n", "add `hookgate` to the list"),
        ("opencode", ".config/opencode/plugins/hookgate.js", "// Mine.", "is not hookgate's"),
    ] {
        let user = User::new();
        user.write(file, text);
        let before = files(&user.home);
        let (code, printed) = user.run(&["install", agent]);
        assert_eq!(code, 2, "{printed}");
        assert_has(&printed, file);
        assert_has(&printed, cause);
        assert!(files(&user.home) == before);
    }
}

#[test]
fn an_opencode_config_that_is_not_json_does_not_end_doctors_inspection() {
    let user = User::new();
    user.ok(&["install", "opencode"]);
    user.write(".config/opencode/opencode.json", "{ \"model\": {env:MODEL} }");
    user.write(".config/opencode/opencode.jsonc", "{ \"plugins\": [\"-hookgate\"] }");
    let (_, printed) = user.run(&["doctor", "opencode"]);
    assert_has(&printed, "see that its plugins include hookgate");
    assert_has(&printed, "keeps OpenCode 2 from loading hookgate");
}

#[test]
fn guards_that_do_not_load_are_not_registered() {
    let user = User::new();
    user.write("hookgate/hookgate.toml", "bundles = [\"saftey\"]\n");
    let (code, printed) = user.run(&["install", "claude-code"]);
    assert_eq!(code, 2);
    assert_has(printed, "saftey");
    assert!(!user.home.join(".claude").exists());
}

#[test]
fn a_hook_registered_by_hand_is_replaced_not_doubled() {
    let user = User::new();
    let hooks = json!([{ "type": "command", "command": "hookgate hook codex" }, { "type": "command", "command": "mine" }]);
    user.write(
        ".codex/hooks.json",
        json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": hooks }] } }).to_string(),
    );
    assert_has(user.run(&["doctor"]).1, "PreToolUse hook has a matcher");
    user.ok(&["install", "codex"]);
    user.ok(&["doctor"]);
    let settings: Value = serde_json::from_str(&user.read(".codex/hooks.json")).unwrap();
    assert_eq!(
        settings["hooks"]["PreToolUse"][0],
        json!({ "matcher": "Bash", "hooks": [hooks[1]] })
    );
}

#[cfg(unix)]
#[test]
fn links_and_modes_are_kept_and_a_backup_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let user = User::new();
    let mode = |name: &str| user.home.join(name).metadata().unwrap().permissions().mode() & 0o777;
    user.write("dotfiles/claude.json", "{}\n");
    fs::set_permissions(user.home.join("dotfiles/claude.json"), fs::Permissions::from_mode(0o640))
        .unwrap();
    fs::create_dir(user.home.join(".claude")).unwrap();
    symlink("../dotfiles/claude.json", user.home.join(".claude/settings.json")).unwrap();
    for (command, registered) in [("install", true), ("uninstall", false)] {
        user.ok(&[command, "claude-code"]);
        assert!(user.home.join(".claude/settings.json").is_symlink());
        assert_eq!(user.read("dotfiles/claude.json").contains("hookgate"), registered);
        assert_eq!(
            [mode("dotfiles/claude.json"), mode(".claude/settings.json.hookgate-backup")],
            [0o640, 0o600]
        );
    }
}

#[test]
fn each_agents_own_variable_moves_its_settings() {
    for (agent, variable, file) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("openclaw", "OPENCLAW_STATE_DIR", "extensions/hookgate/hookgate.json"),
        ("hermes", "HERMES_HOME", "plugins/hookgate/hookgate.json"),
    ] {
        let user = User::new();
        assert!(
            user.hookgate(&["install", agent])
                .env(variable, "~/moved")
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_has(user.read(&format!("moved/{file}")), "HOOKGATE_HOME");
    }
}

#[test]
fn a_plugins_command_menu_follows_the_guards() {
    for (agent, folder) in [("openclaw", ".openclaw/extensions"), ("hermes", ".hermes/plugins")] {
        let user = User::new();
        let menu = || {
            let launch = user.read(&format!("{folder}/hookgate/hookgate.json"));
            serde_json::from_str::<Value>(&launch).unwrap()["menu"].take()
        };
        user.write("hookgate/hookgate.toml", "bundles = ['claims']");
        user.ok(&["install", agent]);
        assert_eq!(menu(), json!({ "hookgate": "status, approve CODE, reject CODE [FEEDBACK]" }));

        user.write("hookgate/hookgate.toml", "bundles = ['safety']");
        assert_has(user.ok(&["doctor", agent]), "/plan is not in the agent's command menu");
        user.ok(&["install", agent]);
        assert_has(&menu()["plan"], "approve [NUMBER], edit TEXT");
        assert_has(&menu()["hookgate"], "trust HOST");
        assert!(!user.ok(&["doctor", agent]).contains("menu"));
    }
}
