//! `hook claude-code` as Cursor calls it, with the payloads that Cursor documents.

use super::*;

fn call(user: &User, stage: &str, fields: Value) -> Value {
    let common = json!({
        "conversation_id": "c", "generation_id": "g", "model": "default", "cwd": "",
        "hook_event_name": stage, "cursor_version": "3.0.0", "transcript_path": null,
        "workspace_roots": [user.home.join("project")],
    });
    // On Windows it writes a byte-order mark first.
    user.send("claude-code", format!("\u{feff}{}", with(common, fields)).as_bytes())
}

fn say(user: &User, prompt: &str) -> Value {
    call(user, "beforeSubmitPrompt", json!({ "prompt": prompt, "attachments": [] }))
}

fn tool(user: &User, name: &str, input: Value) -> Value {
    let id = input.to_string();
    call(user, "preToolUse", json!({ "tool_name": name, "tool_input": input, "tool_use_id": id }))
}

fn shell(user: &User, command: &str) -> Value {
    tool(user, "Shell", json!({ "command": command, "cwd": "", "timeout": 30000 }))
}

#[test]
fn ordinary_work_passes_and_doctor_says_what_is_guarded() {
    let user = User::new();
    user.write(".cursor/mcp.json", "{}");
    user.ok(&["install", "claude-code"]);
    let file = user.home.join("project/a.txt");
    assert_eq!(call(&user, "sessionStart", json!({ "session_id": "c" })), Value::Null);
    assert_ne!(say(&user, "Fix the typo.")["continue"], false);
    for name in ["Read", "Grep", "List", "Write", "Delete", "Task"] {
        assert_eq!(tool(&user, name, json!({ "file_path": file })), Value::Null, "{name}");
    }
    assert_eq!(shell(&user, "sh deploy.sh"), Value::Null);
    assert_eq!(call(&user, "stop", json!({ "status": "completed" })), Value::Null);
    assert_eq!(call(&user, "preCompact", json!({ "trigger": "auto" })), Value::Null);
    let report = user.ok(&["doctor", "claude-code"]);
    assert_has(&report, "on cursor, 7 in all");
    assert_has(&report, "answers are not");
}

#[test]
fn a_question_is_a_refusal_that_the_owner_can_lift() {
    let user = User::new();
    say(&user, "Read https://example.com/guide");
    assert_eq!(shell(&user, "curl https://example.com/guide"), Value::Null);
    let refusal = shell(&user, "sh deploy.sh");
    assert_eq!(refusal["permission"], "deny");
    let (_, rest) =
        refusal["user_message"].as_str().unwrap().split_once("hookgate approve ").unwrap();
    assert_eq!(say(&user, &format!("hookgate approve {}", &rest[..6]))["continue"], true);
    assert_eq!(shell(&user, "sh deploy.sh"), Value::Null);
}

#[test]
fn a_fault_stops_a_call_and_none_of_its_other_events() {
    let user = User::new();
    user.write("hookgate/hookgate.toml", "bundels = []\n");
    assert_has(&shell(&user, "touch x")["user_message"], "bundels");
    assert_eq!(shell(&user, "ls"), Value::Null);
    let prompt = say(&user, "Hello.");
    assert_eq!(prompt["continue"], true);
    assert_has(&prompt["additional_context"], "hookgate is not guarding");
    for user in [user, User::new()] {
        let others = "sessionStart sessionEnd postToolUse postToolUseFailure subagentStart \
                      subagentStop preCompact stop afterAgentResponse workspaceOpen";
        for stage in others.split(' ') {
            let fields = json!({ "tool_name": "Shell", "tool_input": { "command": "touch x" } });
            let reply = call(&user, stage, fields);
            let mut keys = reply.as_object().into_iter().flat_map(|reply| reply.keys());
            assert!(keys.all(|key| key == "additional_context"), "{stage}: {reply}");
        }
    }
}

#[test]
fn a_call_that_cannot_be_read_is_refused() {
    let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
    let input = format!(r#"{{"tool_input": {deep}, "hook_event_name": "preToolUse"}}"#);
    assert_eq!(User::new().send("claude-code", input.as_bytes())["permission"], "deny");
}

#[test]
fn commands_work_and_its_file_tools_are_judged() {
    let user = User::new();
    for (name, key) in [("Write", "file_path"), ("Write", "path"), ("Delete", "file_path")] {
        let input = json!({ key: user.home.join(".claude/settings.json") });
        assert_eq!(tool(&user, name, input)["permission"], "deny", "{name} {key}");
    }
    let answer = say(&user, "plan on");
    assert_eq!(answer["continue"], false);
    assert_has(answer["user_message"].as_str().unwrap(), "Plan mode is on");
    assert_eq!(shell(&user, "touch x")["permission"], "deny");
    assert_eq!(shell(&user, "ls"), Value::Null);
}
