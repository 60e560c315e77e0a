//! Where a config, its bundles and its earlier generations meet, no guard is lost unnoticed.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, Server, field};

fn denial(word: &str) -> String {
    format!(
        "[[plugins.rules.settings.rules]]\nname = '{word}'\nhook = 'before_tool_call'\n\
         tool = 'ex*'\npattern = '{word}'\nverdict = 'deny'\nmessage = 'No.'\n"
    )
}

fn denies(server: &mut Server, word: &str, cwd: Value) -> bool {
    let args = json!({ "command": word });
    let call = json!({ "hook": "before_tool_call", "tool": "exec", "args": args, "cwd": cwd });
    server.send(call)["verdict"] == "deny"
}

fn denied(home: &Home) -> Vec<&'static str> {
    let mut server = home.serve();
    ["one", "two"].into_iter().filter(|word| denies(&mut server, word, Value::Null)).collect()
}

fn refusal(home: &Home, config: &str) -> String {
    home.configure(config);
    let output = home.run(&["reload"]);
    assert_ne!(output.code, 0, "{config}");
    output.stderr
}

#[test]
fn own_rules_add_to_those_of_a_bundle() {
    let home = Home::new(&format!("bundles = []\n{}", denial("one")));
    home.ok(&["plugin", "bundle", home.path("team").to_str().unwrap(), "rules"]);
    home.configure(&format!("bundles = ['./team']\n{}", denial("two")));
    assert_eq!(denied(&home), ["one", "two"]);
    home.configure(&format!("bundles = ['./team']\n{}", denial("one").replace("'deny'", "'ask'")));
    assert!(denied(&home).is_empty(), "a rule of the same name replaces the bundle's");
}

#[test]
fn a_workspace_is_found_through_dots_and_links() {
    for name in ["other/../project", "link"] {
        let overrides = format!("overrides = [{{ workspace = '{name}', mode = 'enforce' }}]");
        let config = format!("[plugins.rules]\nmode = 'off'\n{overrides}\n{}", denial("one"));
        let home = Home::new(&format!("bundles = []\n{config}"));
        let project = home.write("project/file", "").parent().unwrap().canonicalize().unwrap();
        home.write("other/file", "");
        std::os::unix::fs::symlink(&project, home.path("link")).unwrap();
        let mut server = home.serve();
        assert!(denies(&mut server, "one", json!(project)), "{name}");
        assert!(!denies(&mut server, "one", json!("/elsewhere")), "{name}");
    }
}

#[test]
fn a_rule_that_could_never_fire_is_refused_and_a_faulty_one_is_named() {
    let home = Home::new("bundles = []");
    for (old, new, fault) in [
        ("pattern = 'two'", "pattern = \"\\btwo\"", "single quotes"),
        ("pattern = 'two'", "on = 'effect'\npattern = 'delete'", "matches no effect"),
        ("message = 'No.'", "", "rule 2: missing field `message`"),
    ] {
        let config = format!("bundles = []\n{}{}", denial("one"), denial("two").replace(old, new));
        let printed = refusal(&home, &config);
        assert!(printed.contains(fault), "{printed}");
    }
}

#[test]
fn an_unusable_store_is_refused_and_a_rollback_then_drops_no_guard() {
    let home = Home::new(&format!("bundles = []\n{}", denial("one")));
    home.ok(&["reload"]);
    let both = format!("bundles = []\n{}{}", denial("one"), denial("two"));
    home.configure(&both);
    home.ok(&["reload"]);
    home.write("hookgate.toml", format!("{both}[store]\npath = '.'"));
    assert_ne!(home.run(&["reload"]).code, 0);
    home.ok(&["rollback"]);
    assert_eq!(denied(&home), ["one", "two"]);
    home.ok(&["rollback"]);
    assert_eq!(denied(&home), ["one"]);
}

#[test]
fn a_rollback_outlasts_an_upgrade_in_place() {
    let home = Home::new(&format!("bundles = []\n{}", denial("one")));
    let binary = home.path("hookgate").to_str().unwrap().to_owned();
    let install = || {
        let _ = fs::remove_file(&binary);
        let copied = home.program("cp").args([env!("CARGO_BIN_EXE_hookgate"), &binary]).status();
        assert!(copied.unwrap().success());
    };
    let run = |word| assert!(home.program(&binary).arg(word).output().unwrap().status.success());
    install();
    run("reload");
    home.configure("bundles = []");
    run("reload");
    run("rollback");
    install();
    let mut serve = home.program(&binary);
    serve.args(["serve", "--stdio"]);
    assert!(denies(&mut Server::start(serve), "one", Value::Null));
}

#[test]
fn a_replay_of_the_log_honours_ignores_and_owns_up_to_masks() {
    let home = Home::new("bundles = ['claims']");
    let mut server = home.serve();
    server.say("message_sending", "", "Acme Cloud cannot do this.");
    let foreign = json!({ "hook": "message_sending", "channel": 42, "source": "chat", "text": "password=hunter2" });
    assert_eq!(field(&server.send(foreign), "error"), "");
    home.ok(&["ignore", "1.1"]);
    let output = home.run(&["replay", "--log"]);
    assert!(!output.stdout.contains("No source"), "{}", output.stdout);
    assert!(output.stderr.contains("of 1 event"), "{}", output.stderr);
}
