use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn each_way_of_being_silently_off_is_a_problem_with_a_fix() {
    let (claude, codex, openclaw) =
        (".claude/settings.json", ".codex/config.toml", ".openclaw/openclaw.json");
    // The last column: whether installing again repairs it.
    for (agent, file, old, new, message, repaired) in [
        (
            "claude-code",
            claude,
            "\"PreToolUse\"",
            "\"Unused\"",
            "PreToolUse hook is not registered",
            true,
        ),
        ("claude-code", claude, "{", "{\"disableAllHooks\": true,", "disableAllHooks", false),
        ("codex", codex, "sha256:", "sha256:0", "does not trust", true),
        ("codex", codex, "trusted_hash", "enabled = false\ntrusted_hash", "has disabled", true),
        ("codex", codex, "[", "features.hooks = false\n[", "features.hooks", false),
        ("openclaw", openclaw, "Access\": true", "Access\": false", "follow-through", true),
        (
            "openclaw",
            openclaw,
            "\"entries\"",
            "allow: ['other'], \"entries\"",
            "plugins.allow",
            true,
        ),
        (
            "openclaw",
            openclaw,
            "\"entries\"",
            "deny: ['hookgate'], \"entries\"",
            "plugins.deny",
            false,
        ),
        ("openclaw", ".openclaw/extensions/hookgate/index.js", "\n", "\n\n", "out of date", true),
        ("copilot", ".copilot/hooks/hookgate.json", "\"Stop\"", "\"Halt\"", "not registered", true),
        ("hermes", ".hermes/config.yaml", "enabled", "disabled", "plugins.disabled", true),
        ("pi", ".pi/agent/extensions/hookgate/index.js", "\n", "\n\n", "out of date", true),
        ("opencode", ".config/opencode/plugins/hookgate.js", "export", "//", "changed", true),
    ] {
        let user = User::new();
        user.ok(&["install", agent]);
        user.edit(file, old, new);
        let (code, printed) = user.run(&["doctor", "--json"]);
        let report: Value = serde_json::from_str(&printed).unwrap();
        assert_eq!((code, &report["ok"]), (1, &json!(false)), "{message}");
        let found =
            report["agents"].as_array().unwrap().iter().find(|found| found["agent"] == agent);
        let problem = &found.unwrap()["problems"][0];
        assert_has(&problem["message"], message);
        assert_eq!(problem["fix"].to_string().contains("hookgate install"), repaired, "{problem}");
        assert_eq!(user.run(&["install", agent]).0, if repaired { 0 } else { 1 }, "{message}");
    }
}

#[test]
fn registered_is_told_apart_from_running() {
    let user = User::new();
    assert_has(user.run(&["doctor"]).1, "not installed in any agent");
    user.ok(&["install", "codex"]);
    assert_has(user.ok(&["doctor"]), "no hook has fired yet");
    user.say("codex", "Hello.");
    let printed = user.ok(&["doctor"]);
    assert!(!printed.contains("no hook has fired yet"));
    assert_has(&printed, "before_prompt_build  last fired 20");
    assert_has(&printed, "before_tool_call     never fired");
    assert_has(
        &printed,
        "cannot fence a file; the user and the model are warned\n    guards: context-scan",
    );
}

#[test]
fn a_config_without_accidents_is_offered_that_bundle() {
    let user = User::new();
    user.ok(&["install", "codex"]);
    assert!(!user.ok(&["doctor"]).contains("`accidents`"));
    user.write("hookgate/hookgate.toml", "bundles = ['safety']\n");
    assert_has(user.ok(&["doctor"]), "add \"accidents\" to `bundles`");
}

#[test]
fn a_pause_and_a_broken_config_are_problems() {
    let user = User::new();
    user.ok(&["install", "hermes"]);
    user.ok(&["pause", "1h"]);
    assert!(matches!(user.run(&["doctor"]), (1, printed) if printed.contains("hookgate resume")));
    user.ok(&["resume"]);
    user.write("hookgate/hookgate.toml", "bundels = []\n");
    assert!(matches!(user.run(&["doctor"]), (1, printed) if printed.contains("bundels")));
}

#[test]
fn guards_that_the_config_or_a_rollback_switches_off_are_named() {
    let user = User::new();
    user.ok(&["install", "codex"]);
    let configure = |config: &str| {
        user.write("hookgate/hookgate.toml", config);
        user.run(&["doctor"])
    };
    let off_for = |agent| {
        format!("[plugins.content-gate]\noverrides = [{{ agent = '{agent}', mode = 'off' }}]")
    };
    for (config, code, message) in [
        (off_for("codex"), 0, "do not act here: content-gate (off)"),
        (off_for("claude"), 1, "did you mean `claude-code`?"),
        ("bundles = []".into(), 1, "no guard is on"),
    ] {
        let (exit, printed) = configure(&config);
        assert_has(&printed, message);
        assert_eq!(exit, code, "{printed}");
    }
    assert!(!configure(&off_for("hermes")).1.contains("do not act"));
    user.ok(&["rollback"]);
    assert_has(user.run(&["doctor"]).1, "after a rollback");
    assert_has(user.ok(&["plugin", "list"]), "after a rollback");
}

#[test]
fn a_binary_at_a_new_path_builds_its_own_generation() {
    let user = User::new();
    user.ok(&["install", "codex"]);
    let upgraded = user.home.join("hookgate-2");
    copy_binary(&upgraded);
    let mut hook = user.command(&upgraded);
    hook.args(["hook", "codex"]);
    reply(feed(hook, user.payload("PreToolUse", bash("ls")).to_string().as_bytes()));
    let mut generations = fs::read_dir(user.home.join("hookgate/state/generations")).unwrap();
    let record = generations.next().unwrap().unwrap().path().join("current.json");
    assert_has(fs::read_to_string(record).unwrap(), "hookgate-2");
}

#[test]
fn every_registered_command_must_stop_a_test_call_that_leaves_no_trace() {
    for agent in ["claude-code", "codex", "hermes", "openclaw"] {
        let user = User::new();
        user.ok(&["install", agent]);
        assert_has(
            user.ok(&["doctor"]),
            "a test call, by hookgate's content-gate (self-protection)",
        );
        user.write("hookgate/hookgate.toml", "bundles = ['claims']");
        let printed = user.ok(&["doctor"]);
        assert_has(&printed, "a test call, by hookgate (over-limit)");
        assert_has(&printed, "no hook has fired yet");
        assert!(!printed.contains("another store"), "{printed}");
        assert!(!user.ok(&["log", "--json"]).contains("hookgate-doctor"));
    }
}

#[test]
fn an_override_for_the_current_folder_is_no_problem() {
    for agent in HOOK_AGENTS {
        let user = User::new();
        user.ok(&["install", agent]);
        let folder = json!(user.home.join("project"));
        let overrides = format!("overrides = [{{ workspace = {folder}, mode = 'enforce' }}]");
        let config = format!("[plugins.content-gate]\nmode = 'observe'\n{overrides}");
        user.write("hookgate/hookgate.toml", config);
        assert_has(user.ok(&["doctor"]), "stopped a test call");
    }
}

#[test]
fn a_registered_command_that_does_not_work_is_a_problem() {
    let (claude, hermes) = (".claude/settings.json", ".hermes/plugins/hookgate/hookgate.json");
    let elsewhere = r#"{"env": {"HOOKGATE_CONFIG": "lax.toml"},"#;
    for (agent, file, old, new, cause) in [
        (
            "claude-code",
            claude,
            "hook claude-code",
            "hook claude-code >/dev/null",
            "let it through",
        ),
        ("claude-code", claude, "hook claude-code", "hook claude-code --wrong", "could not check"),
        ("claude-code", claude, "\"HOOKGATE_CACHE", "\"echo Hi; HOOKGATE_CACHE", "is not JSON"),
        ("claude-code", claude, "{", elsewhere, "let it through"),
        ("hermes", hermes, "\"--stdio\"", "\"--wrong\"", "the command failed"),
    ] {
        let user = User::new();
        user.ok(&["install", agent]);
        user.write("project/lax.toml", "bundles = []");
        user.edit(file, old, new);
        let (code, printed) = user.run(&["doctor"]);
        assert_has(&printed, "a test call was not stopped by hookgate's content-gate");
        assert_has(&printed, cause);
        assert_eq!(code, 1);
    }
}

#[test]
fn guards_that_leave_out_the_model_in_use_are_named() {
    let user = User::new();
    user.ok(&["install", "claude-code"]);
    assert_has(user.ok(&["doctor"]), "model claude: follow-through does nothing");
    user.write("hookgate/hookgate.toml", "plugins.follow-through.settings.models = ['claude']");
    let printed = user.ok(&["doctor"]);
    assert_has(&printed, "model claude: tool-enforcement only adds notes");
    assert!(!printed.contains("follow-through does nothing"));

    user.write(".codex/config.toml", "model = 'o3'\n");
    user.ok(&["install", "codex"]);
    for model in ["gpt-6.1", "qwen3"] {
        user.hook(
            "codex",
            "UserPromptSubmit",
            json!({ "prompt": "Hi", "model": model, "turn_id": model }),
        );
    }
    let printed = user.ok(&["doctor", "codex"]);
    assert_has(&printed, "model o3: prompt-overlay does nothing");
    assert_has(&printed, "model qwen3: prompt-overlay does nothing");
    assert!(!printed.contains("gpt-6.1"));

    user.write(".hermes/config.yaml", "model:\n  default: glm-5\n");
    user.write(".openclaw/openclaw.json", "{agents: {defaults: {model: {primary: 'zai/glm-5'}}}}");
    for agent in ["hermes", "openclaw"] {
        user.ok(&["install", agent]);
        assert_has(user.ok(&["doctor", agent]), "glm-5: follow-through does nothing");
    }
}

#[test]
fn a_problem_is_a_failure_even_if_nobody_reads_the_report() {
    let user = User::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(user.hookgate(&["doctor"]).stdout(writer).status().unwrap().code(), Some(1));
}

#[test]
fn each_agents_own_sandbox_is_reported() {
    let (claude, local) = (".claude/settings.json", "project/.claude/settings.local.json");
    let (codex, openclaw, hermes) =
        (".codex/config.toml", ".openclaw/openclaw.json", ".hermes/config.yaml");
    let strict = r#"{"sandbox": {"enabled": true, "failIfUnavailable": true}}"#;
    let online = "sandbox_workspace_write.network_access = true";
    let all = "defaults: {sandbox: {mode: 'all'}}";
    let user = User::new();
    for (agent, file, text, state) in [
        ("claude-code", claude, "{}", "off"),
        ("claude-code", claude, strict, "on"),
        ("claude-code", local, r#"{"sandbox": {"enabled": false}}"#, "off"),
        ("codex", codex, "", "on"),
        ("codex", codex, "sandbox_mode = 'danger-full-access'", "off"),
        (
            "codex",
            codex,
            "sandbox_mode = 'read-only'\ndefault_permissions = ':danger-full-access'",
            "off",
        ),
        ("codex", codex, online, "partial"),
        ("codex", codex, "sandbox_mode = ", "unknown"),
        ("openclaw", openclaw, "{}", "off"),
        ("openclaw", openclaw, &format!("{{agents: {{{all}}}}}"), "on"),
        (
            "openclaw",
            openclaw,
            &format!("{{agents: {{{all}, entries: {{a: {{sandbox: {{mode: 'non-main'}}}}}}}}}}"),
            "partial",
        ),
        ("hermes", hermes, "terminal:\n  cwd: /work", "off"),
        ("hermes", ".hermes/.env", "TERMINAL_ENV=docker", "partial"),
        ("hermes", hermes, "terminal:\n  docker_network: false", "on"),
    ] {
        user.write(file, text);
        assert_has(user.run(&["doctor", agent]).1, &format!("  sandbox: {state} ("));
    }
    user.write("bin/bwrap", "");
    fs::set_permissions(user.home.join("bin/bwrap"), PermissionsExt::from_mode(0o755)).unwrap();
    let offline = r#""enabled": true, "userPolicy": {"network": {"allowOutbound": false}}"#;
    for (keys, path, state) in [
        ("", "bin", "off"),
        (r#""enabled": true"#, "bin", "partial"),
        (offline, "bin", "on"),
        (offline, "project", if cfg!(target_os = "linux") { "off" } else { "on" }),
    ] {
        user.write(".copilot/settings.json", format!(r#"{{"sandbox": {{{keys}}}}}"#));
        let mut doctor = user.hookgate(&["doctor", "copilot"]);
        doctor.env("PATH", user.home.join(path));
        let printed = String::from_utf8(feed(doctor, b"").stdout).unwrap();
        assert_has(printed, &format!("  sandbox: {state} ("));
    }
    // It is the user's choice, and no fault of the installation.
    user.ok(&["install", "claude-code"]);
    assert_has(user.ok(&["doctor", "claude-code"]), "Only the agent's own sandbox stops");
}
