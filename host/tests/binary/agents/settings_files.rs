//! Settings files that Claude Code or Codex would ignore, or that switch their hooks off.

use super::*;

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/hooks.json";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_file_that_the_agent_ignores_is_refused_by_install_and_reported_by_doctor() {
    // Each mistake replaces the file's first brace.
    for (agent, file, mistake, cause) in [
        ("claude-code", CLAUDE, "{ // Mine.\n", "no comments"),
        ("claude-code", CLAUDE, r#"{"env": {"A": "b",},"#, "trailing comma at line 1"),
        (
            "claude-code",
            CLAUDE,
            r#"{"permissions": {"deny": "Bash"},"#,
            "`permissions.deny` is not a list",
        ),
        ("codex", CODEX, "{ /* Mine. */", "no comments"),
        ("codex", CODEX, "\u{feff}{", "byte-order mark"),
        ("codex", CODEX, r#"{"$schema": "a","#, "unknown field `$schema`"),
    ] {
        let user = User::new();
        let text = format!(r#"{mistake} "hooks": {{}}}}"#);
        user.write(file, &text);
        let (code, printed) = user.run(&["install", agent]);
        assert_eq!((code, user.read(file)), (2, text), "{printed}");
        assert_has(&printed, file);
        assert_has(&printed, cause);

        user.write(file, "");
        user.ok(&["install", agent]);
        user.edit(file, "{", mistake);
        let (code, printed) = user.run(&["doctor", agent]);
        assert_eq!(code, 1, "{printed}");
        assert_has(&printed, cause);
        user.ok(&["uninstall", agent]);
        assert!(!user.read(file).contains("hookgate"));
    }
}

#[test]
fn a_mistake_in_another_hook_drops_all_of_codexs() {
    let user = User::new();
    user.ok(&["install", "codex"]);
    let other = r#""PreCompact": [{"hooks": [{"type": "command"}]}], "Stop""#;
    user.edit(CODEX, r#""Stop""#, other);
    assert_has(user.run(&["doctor", "codex"]).1, "missing field `command`");
}

#[test]
fn utf_16_is_named_and_left_alone_and_claude_code_reads_it() {
    for (agent, file, is_read) in [("claude-code", CLAUDE, true), ("codex", CODEX, false)] {
        let user = User::new();
        user.ok(&["install", agent]);
        let bytes = utf16(&user.read(file));
        user.write(file, &bytes);
        assert_eq!(user.run(&["doctor", agent]).0 == 0, is_read);
        for command in ["install", "uninstall"] {
            let (code, printed) = user.run(&[command, agent]);
            assert_eq!(code, 2, "{printed}");
            assert_has(printed, "this is UTF-16; save it as UTF-8");
        }
        assert_eq!(fs::read(user.home.join(file)).unwrap(), bytes);
    }
}

#[test]
fn doctor_reads_each_switch_where_claude_code_does() {
    let (managed, project) = (".claude/remote-settings.json", "project/.claude/settings.json");
    let locked = |value| json!({ "strictPluginOnlyCustomization": value });
    let safe_mode = |value| json!({ "env": { "CLAUDE_CODE_SAFE_MODE": value } });
    let user = User::new();
    user.ok(&["install", "claude-code"]);
    for (file, settings, is_off) in [
        (managed, locked(json!(true)), true),
        (managed, locked(json!(["skills", "hooks"])), true),
        (managed, locked(json!(["skills"])), false),
        (project, locked(json!(true)), false),
        (managed, safe_mode(json!(1)), true),
        (managed, safe_mode(json!("0")), false),
        (project, json!({ "disableAllHooks": true }), true),
    ] {
        user.write(file, settings.to_string());
        let (code, printed) = user.run(&["doctor", "claude-code"]);
        assert_eq!((code == 1, printed.contains(file)), (is_off, is_off), "{settings}: {printed}");
        user.write(file, "{}");
    }
    let mut doctor = user.hookgate(&["doctor", "claude-code"]);
    let printed = doctor.env("CLAUDE_CODE_SIMPLE", "true").output().unwrap().stdout;
    assert_has(String::from_utf8(printed).unwrap(), "remove it from your environment");
}

#[test]
fn the_files_that_hold_those_switches_are_protected() {
    let user = User::new();
    for (file, is_protected) in [
        ("/etc/claude-code/managed-settings.d/10-team.json", true),
        ("/etc/codex/requirements.toml", true),
        ("~/.claude/remote-settings.json", true),
        ("~/.claude.json", true),
        ("~/.claude/notes.json", false),
    ] {
        let answer = user.shell("claude-code", &format!("touch {file}"));
        assert_eq!(answer == "ask", is_protected, "{file}");
    }
}

#[test]
fn only_a_change_that_would_end_the_guards_unseen_is_kept_from_the_session() {
    let user = User::new();
    user.ok(&["install", "claude-code"]);
    let installed = user.read(CLAUDE);
    let is_blocked = |text: &str| {
        user.write(CLAUDE, text);
        let change = json!({ "source": "user_settings", "file_path": user.home.join(CLAUDE) });
        user.hook("claude-code", "ConfigChange", change)["decision"] == "block"
    };
    let switched_off = installed.replacen('{', r#"{"disableAllHooks": true,"#, 1);
    assert!(!is_blocked(&installed) && !is_blocked("{}") && !is_blocked("{,}"));
    assert!(is_blocked(&switched_off) && is_blocked(&format!("{installed},")));
    assert_has(user.hook("claude-code", "PreToolUse", bash("ls")), "disableAllHooks");
    user.ok(&["pause", "1h"]);
    assert!(!is_blocked(&switched_off));
}
