//! The fields that tell a guard what a call adds, and where it acts.

use serde_json::{Value, json};

use crate::support::Home;

/// The field as the guard sees it for this call, made in the folder `project`.
fn field(home: &Home, name: &str, tool: &str, args: Value) -> Value {
    let event = json!({
        "hook": "after_tool_call", "tool": tool, "args": args, "cwd": home.path("project"),
        "can_tell_model": true,
    });
    let outcome = home.serve().try_line(event.to_string().as_bytes()).unwrap();
    let Some(note) = outcome["model_notes"][0].as_str() else { return Value::Null };
    serde_json::from_str(note.strip_prefix(&format!("{name} is ")).unwrap()).unwrap()
}

fn telling(name: &str) -> Home {
    Home::with_rogue(&format!("settings.tell = '{name}'"))
}

#[test]
fn added_text_leaves_out_what_an_edit_keeps_or_removes() {
    let home = telling("added_text");
    let added = |text| json!([{ "path": home.path("project/a.js"), "text": text }]);
    let edit =
        json!({ "path": "a.js", "edits": [{ "oldText": "kept\nold", "newText": "kept\nnew" }] });
    let patch = "*** Begin Patch\n*** Update File: a.js\n@@\n kept\n-old\n+new\n*** End Patch";
    for (tool, args) in [
        ("write", json!({ "path": "a.js", "content": "new" })),
        ("edit", edit),
        ("apply_patch", json!({ "input": patch })),
        ("exec", json!({ "command": "echo new >> a.js" })),
    ] {
        let mut found = field(&home, "added_text", tool, args);
        found[0]["text"] = found[0]["text"].as_str().map(str::trim_end).into();
        assert_eq!(found, added("new"), "{tool}");
    }
    assert_eq!(field(&home, "added_text", "read", json!({ "path": "a.js" })), json!([]));
}

#[test]
fn the_repository_has_its_branch_and_its_remotes_without_passwords() {
    let home = telling("repository");
    home.write("project/.git/HEAD", "ref: refs/heads/topic\n");
    home.write("project/.git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/main\n");
    home.write("project/.git/config", "[remote \"origin\"]\n\turl = https://a:b@git.example/c\n");
    let root = home.path("project");
    assert_eq!(
        field(&home, "repository", "exec", json!({ "command": "ls" })),
        json!({
            "root": root, "worktrees": [root], "branch": "topic", "default_branch": "main",
            "push_branch": "topic", "remotes": { "origin": "https://git.example/c" },
        })
    );
}

#[test]
fn each_command_has_its_own_repository_and_cluster() {
    let home = telling("commands");
    home.write("other/.git/HEAD", "ref: refs/heads/main\n");
    home.write(".kube/config", "current-context: dev");
    home.write("project/prod.yaml", "current-context: prod");
    let command = "git -C ../other push; kubectl get pods; kubectl --context test get pods";
    let commands = field(&home, "commands", "exec", json!({ "command": command }));
    assert_eq!(commands[0]["name"], json!(["git", "push"]));
    assert_eq!(commands[0]["repository"]["branch"], "main");
    assert_eq!([1, 2].map(|at| &commands[at]["kubernetes"]["context"]), ["dev", "test"]);

    let call = json!({ "command": "ls; kubectl get pods", "env": { "KUBECONFIG": "prod.yaml" } });
    let commands = field(&home, "commands", "exec", call);
    assert_eq!(commands.as_array().unwrap().last().unwrap()["kubernetes"]["context"], "prod");
}
