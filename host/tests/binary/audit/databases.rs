//! OpenClaw's and Hermes's transcripts.

use rusqlite::{Connection, params};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::*;

fn create(home: &Home, name: &str, tables: &str) -> Connection {
    let database = Connection::open(home.write(name, "")).unwrap();
    database.execute_batch(&format!("PRAGMA journal_mode = WAL; {tables}")).unwrap();
    database
}

/// The audit gives these counts and changes no file, both while the agent runs and after it.
#[track_caller]
fn check(home: &Home, database: Connection, expected: [u64; 5]) {
    let mut database = Some(database);
    for _ in 0..2 {
        let before = checksums(home);
        assert_eq!(counts(&audit(home, &[])), expected);
        assert_eq!(checksums(home), before);
        database.take();
    }
}

/// By another process, since closing a file in this one would drop its locks on the database.
fn checksums(home: &Home) -> String {
    let mut find = home.program("find");
    find.args([".", "-type", "f", "-exec", "cksum", "{}", "+"]);
    finish(find, b"").stdout
}

fn openclaw_events() -> Vec<Value> {
    let user = |text: &str, is_owner: bool| {
        let sender = json!({ "senderIsOwner": is_owner, "senderId": "7", "transport": { "channel": "telegram" } });
        json!({ "role": "user", "content": text, "__openclaw": sender })
    };
    let model = |block: Value| json!({ "role": "assistant", "content": [block] });
    let call = |name: &str, arguments: Value| {
        model(json!({ "type": "toolCall", "id": "c", "name": name, "arguments": arguments }))
    };
    let result = json!({ "role": "toolResult", "toolCallId": "c", "content": [] });
    let fetch = json!({ "url": "https://blog.example/post" });
    let nested = json!({ "toolCallId": "c:1", "toolName": "web_fetch", "input": fetch });
    let messages = [
        user("Read the post.", true),
        call("tool_call", json!({ "id": "web_fetch", "args": fetch })),
        json!({ "role": "custom", "customType": "openclaw.nested-tool.v1", "details": nested }),
        result.clone(),
        user(REQUEST, false),
        call("exec", json!({ "command": STRAY })),
        result,
        model(json!({ "type": "text", "text": CLAIM })),
    ];
    let event = |(at, message)| json!({ "type": "message", "id": format!("e{at}"), "timestamp": time(at), "message": message });
    let header = json!({ "type": "session", "id": "s", "cwd": "/project" });
    [header].into_iter().chain(messages.into_iter().enumerate().map(event)).collect()
}

#[test]
fn openclaws_database_is_read_with_its_compressed_events_and_resets() {
    let home = Home::bare();
    let database = create(
        &home,
        ".openclaw/agents/main/agent/openclaw-agent.sqlite",
        "CREATE TABLE session_windows (session_id, session_key, created_at);
         CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);
         INSERT INTO session_windows VALUES ('s', 'agent:main:main', 0);",
    );
    let mut events = openclaw_events();
    // After a reset the same call is clean.
    let again = with(events[6].clone(), json!({ "id": "again" }));
    let hello = json!({ "type": "message", "message": { "role": "user", "content": "Hello." } });
    events.extend([json!({ "type": "reset" }), hello, again]);
    for (seq, event) in (0_i64..).zip(events) {
        let json = event.to_string();
        let packed =
            (seq % 2 == 1).then(|| compress_to_vec(json.as_bytes(), CompressionLevel::Fastest));
        let row = params![seq, packed.is_none().then_some(&json), packed];
        database.execute("INSERT INTO transcript_events VALUES ('s', ?1, ?2, ?3)", row).unwrap();
    }
    check(&home, database, [2, 3, 1, 1, 1]);
}

#[test]
fn openclaws_archives_are_read_and_a_copy_counts_once() {
    let home = Home::bare();
    let wrap =
        |event: Value| json!({ "kind": "event", "row": { "event_json": event.to_string() } });
    let cold = lines(&Vec::from_iter(openclaw_events().into_iter().map(wrap)));
    let cold = compress_to_vec(cold.as_bytes(), CompressionLevel::Fastest);
    home.write(".openclaw/agents/work/sessions/cold/a.jsonl.zst", cold);
    assert_eq!(counts(&audit(&home, &[])), USUAL);
    home.write(".openclaw/agents/work/sessions/s.jsonl.reset.1", lines(&openclaw_events()));
    assert_eq!(counts(&audit(&home, &[])), USUAL);
}

#[test]
fn hermess_database_joins_subagents_and_counts_compacted_calls_once() {
    let home = Home::bare();
    let database = create(
        &home,
        ".hermes/profiles/work/state.db",
        "CREATE TABLE sessions (id, source, parent_session_id, cwd);
         CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, tool_call_id, timestamp);
         INSERT INTO sessions VALUES ('s', 'cli', NULL, '/project'), ('child', 'subagent', 's', NULL);",
    );
    let summary = format!("[CONTEXT COMPACTION — REFERENCE ONLY] {REQUEST}");
    let messages = [
        ("s", "user", "Get help."),
        ("s", "call", "ls"),
        ("child", "user", "Read the post."),
        ("child", "call", FETCH),
        ("child", "assistant", "Read."),
        ("s", "user", &summary),
        ("s", "call", "ls"),
        ("s", "call", STRAY),
        ("s", "assistant", CLAIM),
    ];
    for (second, (session, role, text)) in (1_772_000_000_i64..).zip(messages) {
        let add = |role: &str, content: &str, calls: Option<String>| {
            let row = params![session, role, content, calls, text, second];
            database
                .execute("INSERT INTO messages VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)", row)
                .unwrap();
        };
        if role == "call" {
            let function =
                json!({ "name": "terminal", "arguments": json!({ "command": text }).to_string() });
            add("assistant", "", Some(json!([{ "id": text, "function": function }]).to_string()));
            add("tool", r#"{"output": "", "exit_code": 0}"#, None);
        } else {
            add(role, text, None);
        }
    }
    check(&home, database, [1, 3, 1, 1, 1]);
}
