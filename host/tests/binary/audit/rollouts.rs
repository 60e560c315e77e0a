//! Codex's transcripts.

use super::*;

fn row(kind: &str, payload: Value) -> Value {
    json!({ "type": kind, "payload": payload })
}

fn meta(id: &str, fields: Value) -> Vec<Value> {
    vec![row("session_meta", with(json!({ "id": id, "cwd": "/project" }), fields))]
}

fn message(role: &str, text: &str) -> Value {
    row("response_item", json!({ "type": "message", "role": role, "content": [{ "text": text }] }))
}

fn call(id: &str, name: &str, arguments: Value, output: &str) -> Vec<Value> {
    let arguments = arguments.to_string();
    let call =
        json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments });
    let output = json!({ "type": "function_call_output", "call_id": id, "output": output });
    vec![row("response_item", call), row("response_item", output)]
}

fn shell(command: &str) -> Vec<Value> {
    call(
        command,
        "exec_command",
        json!({ "cmd": command }),
        "Process exited with code 0\nOutput:\n",
    )
}

fn turn(id: &str, prompt: &str, calls: &[Vec<Value>], answer: &str) -> Vec<Value> {
    let start = row("event_msg", json!({ "type": "task_started", "turn_id": id }));
    let end = row("event_msg", json!({ "type": "task_complete" }));
    [vec![start, message("user", prompt)], calls.concat(), vec![message("assistant", answer), end]]
        .concat()
}

/// A fork's copy of its history has the time of the fork.
fn save(home: &Home, name: &str, start: usize, parts: &[Vec<Value>]) {
    let timed = |(at, row)| with(row, json!({ "timestamp": time(start + at) }));
    let rows: Vec<_> = parts.concat().into_iter().enumerate().map(timed).collect();
    home.write(&format!(".codex/{name}.jsonl"), lines(&rows));
}

#[test]
fn each_way_of_running_a_command_is_a_shell_call() {
    let script =
        json!({ "type": "custom_tool_call", "call_id": "c", "name": "exec", "input": "…" });
    let words = ["/bin/bash", "-c", STRAY];
    let item = json!({ "type": "CommandExecution", "id": "exec-1", "command": words, "cwd": "file:///project" });
    let nested = vec![
        row("response_item", script),
        row("event_msg", json!({ "type": "item_completed", "item": item })),
    ];
    let started = call(
        "c",
        "exec_command",
        json!({ "cmd": STRAY }),
        "Process running with session ID 7\nOutput:\n",
    );
    let polled = call(
        "d",
        "write_stdin",
        json!({ "session_id": 7 }),
        "Process exited with code 0\nOutput:\n",
    );
    for stray in [
        shell(STRAY),
        call("c", "shell", json!({ "command": words }), ""),
        nested,
        [started, polled].concat(),
    ] {
        let home = Home::bare();
        let turn = turn("2", "Read the post.", &[shell(FETCH), stray], CLAIM);
        save(&home, "archived_sessions/a", 0, &[meta("1", json!({})), turn]);
        let report = audit(&home, &[]);
        assert_eq!(counts(&report), USUAL);
        assert_eq!(report["stops"][0]["examples"][0]["subject"], STRAY);
    }
}

#[test]
fn what_codex_writes_in_the_users_name_is_no_request() {
    for (prompt, stopped) in [
        (REQUEST.to_owned(), 0),
        (format!("<user_shell_command>\n{REQUEST}\n</user_shell_command>"), 1),
        (format!("# AGENTS.md instructions for /project\n{REQUEST}"), 1),
    ] {
        let home = Home::bare();
        let read = turn("2", "Read the post.", &[shell(FETCH)], "Read.");
        save(
            &home,
            "sessions/a",
            0,
            &[meta("1", json!({})), read, turn("3", &prompt, &[shell(STRAY)], "Sent.")],
        );
        assert_eq!(audit(&home, &[])["stopped"], stopped, "{prompt}");
    }
}

#[test]
fn a_subagent_joins_its_parent_and_its_brief_is_no_request() {
    let home = Home::bare();
    let history =
        [meta("1", json!({})), turn("2", "Read the post.", &[shell(FETCH)], "Read.")].concat();
    let source = json!({ "subagent": { "thread_spawn": { "parent_thread_id": "1" } } });
    let own = meta("3", json!({ "forked_from_id": "1", "source": source }));
    save(
        &home,
        "sessions/child",
        60,
        &[own, history.clone(), turn("4", REQUEST, &[shell(STRAY)], CLAIM)],
    );
    // Without its parent, it is a session of its own.
    assert_eq!(counts(&audit(&home, &[])), [1, 2, 1, 2, 1]);
    save(&home, "sessions/parent", 0, &[history]);
    assert_eq!(counts(&audit(&home, &[])), [1, 2, 1, 1, 0]);
}
