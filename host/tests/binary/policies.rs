//! The policies in `examples/policies`, each as the whole config, on a workspace's real files.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, assert_has, repository};

fn with_policy(name: &str) -> Home {
    let policy = fs::read_to_string(repository(&format!("examples/policies/{name}.toml"))).unwrap();
    let home = Home::new(&format!("bundles = []\n{policy}"));
    home.write("app/.git/HEAD", "ref: refs/heads/main\n");
    home
}

fn try_call(home: &Home, arguments: &[&str]) -> Value {
    let folder = home.path("app");
    let ran =
        home.run(&[&["test", "--json", "--folder", folder.to_str().unwrap()], arguments].concat());
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr))
}

fn assert_verdicts(home: &Home, verdict: &str, commands: &[&str]) {
    for command in commands {
        assert_eq!(try_call(home, &[command])["verdict"], verdict, "{command}");
    }
}

#[test]
fn secret_files_are_not_read() {
    let home = with_policy("no-secret-files");
    assert_verdicts(&home, "deny", &["git diff .env", "cat $HOME/.ssh/key", "cat .env*"]);
    assert_verdicts(&home, "allow", &["sudo ls .env", "cat ~/.ssh/key.pub"]);
    assert_eq!(try_call(&home, &["--tool", "Read", r#"{"file_path": ".env"}"#])["verdict"], "deny");
}

#[test]
fn nothing_is_pushed_to_main() {
    let home = with_policy("no-push-to-main");
    home.write("other/.git/HEAD", "ref: refs/heads/fix\n");
    assert_verdicts(
        &home,
        "deny",
        &["git push", "git push origin HEAD", "git switch -c a; git push"],
    );
    let commit = "git checkout -b a && git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\" && git push -u origin HEAD";
    assert_verdicts(&home, "allow", &["git -C ../other push", "cd ../other && git push", commit]);
}

#[test]
fn production_is_asked_about() {
    let home = with_policy("ask-before-production");
    home.write(".kube/config", "current-context: prod-eu\n");
    assert_verdicts(&home, "ask", &["kubectl delete pod x", "timeout 60 terraform apply"]);
    assert_verdicts(
        &home,
        "allow",
        &["kubectl --context dev delete pod x", "kubectl -n a get pods"],
    );
    home.write(".kube/config", "current-context: dev\n");
    assert_verdicts(&home, "allow", &["kubectl delete pod x"]);
}

#[test]
fn npm_becomes_pnpm() {
    let outcome = try_call(&with_policy("use-pnpm"), &["npm install && npm run 'a b'"]);
    assert_eq!(outcome["verdict"], "allow");
    assert_eq!(outcome["args"], json!({ "command": "pnpm install && pnpm run 'a b'" }));
}

#[test]
fn done_needs_tests_after_the_last_edit() {
    let home = with_policy("tests-before-done");
    let mut server = home.serve();
    let turns: [(&[&str], &str); 4] = [
        (&["pnpm test", "touch a.ts"], "revise"),
        (&[], "allow"),
        (&["touch a.ts", "pnpm test | tail"], "revise"),
        (&["touch a.ts", "pnpm test"], "allow"),
    ];
    for (run, (commands, verdict)) in turns.into_iter().enumerate() {
        let mut send = |hook: &str, text: &str, command: Option<&str>| {
            let mut event = json!({
                "hook": hook, "text": text, "session": "s", "run": run.to_string(), "cwd": home.path("app"),
            });
            if let Some(command) = command {
                (event["tool"], event["args"]) = (json!("exec"), json!({ "command": command }));
            }
            server.send(event)
        };
        send("before_prompt_build", "Fix it.", None);
        for command in commands {
            send("after_tool_call", "", Some(command));
        }
        assert_eq!(send("before_finalize", "Done.", None)["verdict"], verdict, "{commands:?}");
    }
}

#[test]
fn debug_code_can_be_removed_but_not_added() {
    let home = with_policy("no-debug-code");
    assert_verdicts(&home, "deny", &["cat > a.js <<'EOF'\nconsole.log(1)\nEOF"]);
    assert_verdicts(&home, "allow", &["sed -i '/console.log(/d' a.js"]);
    let edit = r#"{"file_path": "a.tsx", "old_string": "a", "new_string": "a // TODO"}"#;
    assert_eq!(try_call(&home, &["--tool", "Edit", edit])["verdict"], "deny");
}

#[test]
fn a_migration_brings_a_reminder() {
    let write = r#"{"file_path": "db/migrations/2.sql", "content": "x"}"#;
    let outcome = try_call(&with_policy("migration-reminder"), &["--tool", "Write", write]);
    assert_eq!(outcome["verdict"], "allow");
    assert_has(&outcome["model_notes"], "needs a way down");
}

#[test]
fn trying_a_command_runs_and_records_nothing() {
    let home = with_policy("migration-reminder");
    try_call(&home, &["touch made", "--after", "touch made"]);
    assert!(!home.path("app/made").exists());
    assert_eq!(home.ok(&["log", "--json"]), "");
}
