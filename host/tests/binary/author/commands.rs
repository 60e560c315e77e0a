//! `plugin new`, `build`, `test`, `list` and `inspect`.

use serde_json::{Value, json};

use super::{assert_refused, cases_expecting, home_with_probe};
use crate::support::{Home, finish};

#[test]
fn a_new_project_has_its_name_its_cases_and_the_sdk() {
    let home = Home::bare();
    for (language, named_in, sdk_file) in [
        ("rust", "Cargo.toml", "hookgate-sdk/wit/guard.wit"),
        ("js", "guard.js", "hookgate-sdk/src/index.d.ts"),
        ("ts", "guard.ts", "hookgate-sdk/src/globals.d.ts"),
        ("python", "guard.py", "hookgate_sdk/testing.py"),
        ("c", "guard.c", "hookgate-sdk/generated/guard.c"),
    ] {
        let folder = format!("{language}/no-todo");
        home.ok(&["plugin", "new", &folder, "--lang", language]);
        assert!(home.read(&format!("{folder}/{named_in}")).contains("\"no-todo\""), "{language}");
        for file in [sdk_file, "cases.toml", ".gitignore"] {
            assert!(home.path(&folder).join(file).is_file(), "{language}: {file}");
        }
    }
    // Outside the checkout there is no workspace to inherit from.
    for manifest in ["Cargo.toml", "macros/Cargo.toml"] {
        assert!(!home.read(&format!("rust/no-todo/hookgate-sdk/{manifest}")).contains("workspace"));
    }
}

#[test]
fn a_new_project_overwrites_nothing() {
    let home = Home::bare();
    home.write("one/cases.toml", "mine");
    assert_refused(&home, &["plugin", "new", "one", "--lang", "c"], &["cases.toml already exists"]);
    assert_eq!(home.path("one").read_dir().unwrap().count(), 1);

    home.write("two/hookgate-sdk/hookgate.h", "mine");
    assert_refused(&home, &["plugin", "new", "two", "--lang", "c"], &["not written by hookgate"]);
    assert_eq!(home.read("two/hookgate-sdk/hookgate.h"), "mine");

    for name in ["No Todo", "1st", "a\"b", "hookgate-sdk"] {
        assert_refused(&home, &["plugin", "new", name], &[name, "cannot name a guard"]);
        assert!(!home.path(name).exists());
    }
}

#[test]
fn a_missing_toolchain_is_named_with_the_command_that_installs_it() {
    let home = Home::bare();
    for (language, command) in [
        ("rust", "sh.rustup.rs"),
        ("js", "apt install nodejs"),
        ("python", "apt install python3"),
        ("c", "apt install clang"),
    ] {
        home.ok(&["plugin", "new", language, "--lang", language]);
        let mut build = home.command(&["plugin", "build", language]);
        build.env("PATH", home.path("nothing"));
        let output = finish(build, b"");
        assert_eq!(output.code, 2);
        assert!(
            output.stderr.contains("is missing") && output.stderr.contains(command),
            "{}",
            output.stderr
        );
    }
    assert_refused(&home, &["plugin", "build"], &["no guard's project", "plugin new"]);
}

#[test]
fn test_tells_passing_from_failing_from_not_run() {
    let home = home_with_probe();
    let test = ["plugin", "test", "probe.wasm", "--cases", "ours.toml"];
    home.write("ours.toml", cases_expecting("A: b"));
    assert!(home.ok(&test).ends_with("1 passed, 0 failed\n"));

    home.write("ours.toml", cases_expecting("other"));
    let output = home.run(&test);
    assert_eq!(output.code, 1);
    assert!(
        output.stdout.contains("FAIL  ours")
            && output.stdout.contains(r#"expected "other", got "A: b""#)
    );

    home.write("ours.toml", "");
    assert_refused(&home, &test, &["no cases"]);
    home.write("ours.toml", "[[case]]\nnme = 'x'");
    assert_refused(&home, &test, &["ours.toml:2", "`name`"]);
    assert_refused(
        &home,
        &["plugin", "test", "ours.toml"],
        &["ours.toml", "not a WebAssembly component"],
    );
    assert_refused(&home, &["plugin", "test", "gone.wasm"], &["gone.wasm does not exist"]);
}

#[test]
fn a_name_means_the_configured_guard_or_else_a_built_in() {
    let home = home_with_probe();
    home.write("ours.toml", cases_expecting("A: b"));
    home.configure("bundles = []\n[plugins.echo]\npath = 'probe.wasm'\ncases = 'ours.toml'");
    assert!(home.ok(&["plugin", "test", "echo"]).ends_with("11 passed, 0 failed\n"));
    assert!(home.ok(&["plugin", "test", "heartbeat"]).starts_with("heartbeat (built in)"));
    assert_refused(&home, &["plugin", "test", "ecco"], &["did you mean `echo`"]);
}

#[test]
fn list_and_inspect_show_what_the_config_makes_of_a_guard() {
    let home = home_with_probe();
    home.configure("bundles = ['safety']\n[plugins.echo]\npath = 'probe.wasm'\nmode = 'observe'\nsettings.greeting = 'hi'");
    let list: Vec<Value> = serde_json::from_str(&home.ok(&["plugin", "list", "--json"])).unwrap();
    let names: Vec<&Value> = list.iter().map(|guard| &guard["name"]).collect();
    assert_eq!(names, ["context-scan", "plan-mode", "content-gate", "echo"]);
    let table = home.ok(&["plugin", "list"]);
    assert_eq!(
        table
            .lines()
            .find(|line| line.starts_with("echo"))
            .unwrap()
            .split_whitespace()
            .take(3)
            .collect::<Vec<_>>(),
        ["echo", "-", "observe"]
    );

    let about: Value =
        serde_json::from_str(&home.ok(&["plugin", "inspect", "echo", "--json"])).unwrap();
    assert_eq!(
        [&about["settings"], &about["default_settings"]],
        [&json!({ "greeting": "hi" }), &json!({ "greeting": "hello" })]
    );
    let shown = home.ok(&["plugin", "inspect", "echo"]);
    for part in [
        list[3]["sha256"].as_str().unwrap(),
        "message_sending",
        "hookgate:guard/ledger",
        "/probe WHAT",
        "greeting = \"hi\"",
    ] {
        assert!(shown.contains(part), "{part}: {shown}");
    }
}

#[test]
fn a_guards_text_cannot_steer_the_terminal() {
    let home = home_with_probe();
    home.write("ours.toml", cases_expecting("A: b").replace("'ours'", r#""\u001b[2Jours""#));
    let output = home.ok(&["plugin", "test", "probe.wasm", "--cases", "ours.toml"]);
    assert!(output.contains("[2Jours") && !output.contains('\u{1b}'), "{output:?}");
}
