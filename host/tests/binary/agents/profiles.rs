//! The profiles of Hermes and OpenClaw, and their settings that leave calls unguarded.

use super::*;

/// An agent, its variable, its default folder, a profile's folder, its config and its plugin.
const AGENTS: [[&str; 6]; 2] = [
    ["hermes", "HERMES_HOME", ".hermes", ".hermes/profiles/b", "config.yaml", "plugins/hookgate"],
    [
        "openclaw",
        "OPENCLAW_STATE_DIR",
        ".openclaw",
        ".openclaw-b",
        "openclaw.json",
        "extensions/hookgate",
    ],
];

fn run_with(user: &User, variables: &[(&str, &str)], arguments: &[&str]) -> (i32, String) {
    let output = user.hookgate(arguments).envs(variables.iter().copied()).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn every_profile_is_installed_into_or_is_a_problem() {
    for [agent, variable, default, profile, config, plugin] in AGENTS {
        let user = User::new();
        let installed = || [default, profile].map(|it| user.home.join(it).join(plugin).exists());
        user.ok(&["install", agent]);
        user.write(&format!("{profile}/{config}"), "{}\n");
        let (code, printed) = user.run(&["doctor"]);
        assert_has(&printed, &format!("{profile}: this profile runs without hookgate"));
        assert_eq!(code, 1);
        user.ok(&["install", agent]);
        assert_eq!(installed(), [true, true]);

        let one = format!("~/{profile}");
        assert_eq!(run_with(&user, &[(variable, &one)], &["uninstall", agent]).0, 0);
        assert_eq!(installed(), [true, false]);
        user.ok(&["uninstall", agent]);
        assert_eq!(installed(), [false, false]);
        assert_eq!(user.read(&format!("{profile}/{config}")), "{}\n");

        let (code, printed) = run_with(&user, &[(variable, &one)], &["install", agent]);
        assert_eq!((code, installed()), (1, [false, true]));
        assert_has(printed, &format!("with {variable} set to that folder"));
    }
}

#[test]
fn each_variable_moves_the_files_as_it_does_for_the_agent() {
    for (agent, variables, written) in [
        ("hermes", &[("HERMES_HOME", "~/data")][..], "data/profiles/b/plugins/hookgate"),
        ("openclaw", &[("OPENCLAW_HOME", "~/data")], "data/.openclaw/extensions/hookgate"),
        ("openclaw", &[("OPENCLAW_HOME", " null ")], ".openclaw/extensions/hookgate"),
        ("openclaw", &[("OPENCLAW_PROFILE", "b")], ".openclaw-b/extensions/hookgate"),
        ("openclaw", &[("OPENCLAW_CONFIG_PATH", "~/data/a.json")], "data/extensions/hookgate"),
        (
            "openclaw",
            &[("OPENCLAW_HOME", "~/data"), ("OPENCLAW_STATE_DIR", "~/state")],
            "data/state/openclaw.json",
        ),
    ] {
        let user = User::new();
        user.write("data/profiles/b/config.yaml", "");
        assert_eq!(run_with(&user, variables, &["install", agent]).0, 0, "{variables:?}");
        assert!(user.home.join(written).exists(), "{written}");
    }
}

#[test]
fn a_config_under_openclaws_former_name_is_not_hidden() {
    let user = User::new();
    user.write(".clawdbot/clawdbot.json", "{}");
    let (code, printed) = user.run(&["install", "openclaw"]);
    assert_has(printed, "openclaw doctor --fix");
    assert!(code == 2 && !user.home.join(".openclaw").exists());
}

#[test]
fn hermes_settings_that_skip_the_hooks_are_problems() {
    let user = User::new();
    let (config, env) = (".hermes/profiles/b/config.yaml", ".hermes/profiles/b/.env");
    user.write(config, "");
    user.write("managed/config.yaml", "");
    user.ok(&["install", "hermes"]);
    for (file, added, message) in [
        (env, "A='b\nexport HERMES_SAFE_MODE = \"Yes\" # c\n", Some("loads no plugins")),
        (env, "HERMES_SAFE_MODE=1\nHERMES_SAFE_MODE=0\n# HERMES_SAFE_MODE=1\n", None),
        (env, "HERMES_HOME=/srv/other\n", Some("a folder without hookgate")),
        (".hermes/.op.env", "HERMES_SAFE_MODE=1", Some("loads no plugins")),
        ("managed/.env", "HERMES_SAFE_MODE=on", Some("managed/.env")),
        ("managed/config.yaml", "plugins: {enabled: [a]}", Some("add it to plugins.enabled")),
        (config, "HERMES_SAFE_MODE: true", Some("load no plugins")),
        (config, "skills: {inline_shell: yes}", Some("skills.inline_shell")),
        (config, "skills: {inline_shell: off}", None),
        (config, "model: {openai_runtime: codex_app_server}", Some("turns to Codex")),
        (config, "model: {api_mode: codex_app_server}", Some("turns to Codex")),
        (config, "model: {openai_runtime: auto}", None),
    ] {
        let before = fs::read_to_string(user.home.join(file)).unwrap_or_default();
        user.write(file, before.clone() + added);
        let (code, printed) = run_with(&user, &[("HERMES_MANAGED_DIR", "~/managed")], &["doctor"]);
        assert_has(&printed, message.unwrap_or("registered and permitted"));
        assert_eq!(code, message.is_some() as i32, "{printed}");
        user.write(file, before);
    }
    assert_eq!(run_with(&user, &[("HERMES_SAFE_MODE", "1")], &["doctor"]).0, 1);
}

#[test]
fn openclaw_settings_that_hand_a_turn_over_are_reported() {
    let user = User::new();
    let config = ".openclaw/openclaw.json";
    user.ok(&["install", "openclaw"]);
    let installed = user.read(config);
    let openai = "agents: {defaults: {model: {primary: 'openai/a'}}}";
    let runtime = |id| format!("models: {{providers: {{a: {{agentRuntime: {{id: '{id}'}}}}}}}}");
    for (added, code, message) in [
        (openai.into(), 0, Some("`codex` runtime")),
        (runtime("claude-cli"), 0, Some("`claude-cli` runtime")),
        (format!("{openai}, {}", runtime("openclaw")), 0, None),
        ("bindings: [{type: 'acp'}]".into(), 1, Some("fire no hook")),
        ("agents: {entries: {a: {runtime: {type: 'acp'}}}}".into(), 1, Some("fire no hook")),
        ("env: {vars: {OPENCLAW_STATE_DIR: '/srv/a'}}".into(), 1, Some("set it to /srv/a")),
        ("$include: 'more.json'".into(), 0, Some("behind `$include`")),
    ] {
        user.write(config, installed.replacen('{', &format!("{{{added},"), 1));
        let (exit, printed) = user.run(&["doctor"]);
        assert_eq!(exit, code, "{printed}");
        match message {
            Some(message) => assert_has(printed, message),
            None => assert!(!printed.contains("` runtime"), "{printed}"),
        }
    }
    user.write(".openclaw/.env", "OPENCLAW_CONFIG_PATH=/srv/b.json\n");
    assert_has(user.run(&["doctor"]).1, "set it to /srv/b.json");
}

#[test]
fn a_profiles_registration_is_protected_and_its_other_files_are_not() {
    for [_, _, default, profile, config, plugin] in AGENTS {
        let user = User::new();
        user.write(&format!("{profile}/{config}"), "{}\n");
        let is_protected = |command: String| {
            let arguments = json!({ "command": command }).to_string();
            user.ok(&["tools", "--describe", "exec", "--args", &arguments]).contains("\"hookgate\"")
        };
        for file in [config, ".env", &format!("{plugin}/hookgate.json")] {
            assert!(is_protected(format!("echo > ~/{profile}/{file}")), "{file}");
        }
        assert!(is_protected(format!("echo >> ~/{default}/.env")));
        assert!(is_protected(format!("rm -r ~/{profile}")));
        assert!(!is_protected(format!("echo > ~/{profile}/memories/a.md")));
    }
}
