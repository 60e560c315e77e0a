//! Packing a bundle, and what is refused when one loads.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{assert_refused, cases_expecting, home_with_probe, probe};
use crate::support::{Home, Server, eventually, field};

/// A home that loads the bundle `team`, which holds the probe.
fn packed(options: &[&str]) -> Home {
    let home = home_with_probe();
    home.ok(&[&["plugin", "bundle", "team", "probe.wasm"], options].concat());
    home.configure("bundles = ['./team']");
    home
}

fn files(home: &Home, extension: &str) -> Vec<PathBuf> {
    let all = home.path("team").read_dir().unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| path.to_str().unwrap().ends_with(extension)).collect()
}

fn edit(home: &Home, change: impl Fn(String) -> String) {
    home.write("team/bundle.toml", change(home.read("team/bundle.toml")));
}

fn greeting(server: &mut Server) -> String {
    let outcome = server.send(json!({ "hook": "before_prompt_build", "text": "Hi" }));
    field(&outcome["sections"][0], "text").into()
}

/// Neither a server nor the author's own check takes the bundle.
#[track_caller]
fn assert_refused_at_load(home: &Home, causes: &[&str]) {
    assert_refused(home, &["serve", "--stdio"], causes);
    assert_refused(home, &["plugin", "test", "./team"], causes);
}

#[test]
fn a_bundle_serves_on_another_machine_as_it_was_packed() {
    let home = home_with_probe();
    home.write("ours.toml", cases_expecting("A: b"));
    home.configure("bundles = []\n[plugins.echo]\npath = 'probe.wasm'\nmode = 'annotate'\ncases = 'ours.toml'\nsettings.greeting = 'hi'");
    home.ok(&["plugin", "bundle", "team", "echo", "probe.wasm", "--mode", "probe=observe"]);

    let other = Home::bare();
    fs::rename(home.path("team"), other.path("moved")).unwrap();
    drop(home);
    other.configure("bundles = ['./moved']");
    assert!(other.ok(&["plugin", "test", "moved"]).ends_with("21 passed, 0 failed\n"));
    let mut server = other.serve();
    assert_eq!(greeting(&mut server), "hi");
    // Neither mode may withhold a message.
    assert_eq!(server.say("message_sending", "", "withhold")["verdict"], "allow");
}

#[test]
fn packing_again_swaps_the_guard_live_and_keeps_the_rest() {
    let home = packed(&["--set", "probe.greeting=first"]);
    edit(&home, |text| format!("# Ours.\n{text}"));
    let mut server = home.serve();
    assert_eq!(greeting(&mut server), "first");

    home.write("probe.wasm", probe("rust"));
    home.ok(&["plugin", "bundle", "team", "probe.wasm"]);
    assert!(home.read("team/bundle.toml").starts_with("# Ours.\n"));
    assert_eq!(
        files(&home, ".wasm").iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>(),
        [probe("rust")]
    );
    assert!(home.ok(&["plugin", "inspect", "probe"]).contains("greeting = \"first\""));

    home.ok(&["plugin", "bundle", "team", "team", "--set", "probe.greeting='second'"]);
    eventually("the new setting serves", || greeting(&mut server) == "second");
}

#[test]
fn what_would_not_load_is_not_packed() {
    let home = home_with_probe();
    home.write("ours.toml", cases_expecting("other"));
    for (more, causes) in [
        (&["probe.wasm"][..], &["two plugins are named `probe`"][..]),
        (&["--set", "probe.greeting=1"], &["`probe`", "greeting"]),
        (&["--set", "probe.greeting=[1"], &["--set"]),
        (&["--mode", "prob=observe"], &["did you mean `probe`"]),
        (&["--cases", "probe=ours.toml"], &["`probe` fails its case \"ours\""]),
    ] {
        assert_refused(
            &home,
            &[&["plugin", "bundle", "team", "probe.wasm"], more].concat(),
            causes,
        );
        assert!(!home.path("team").exists());
    }
}

#[test]
fn a_wrong_hash_is_refused() {
    let home = packed(&[]);
    fs::write(&files(&home, ".wasm")[0], probe("rust")).unwrap();
    assert_refused_at_load(&home, &["plugin `probe`", "sha256"]);
}

#[test]
fn a_missing_file_is_refused() {
    for extension in [".wasm", ".cases.toml"] {
        let home = packed(&[]);
        home.write("ours.toml", cases_expecting("A: b"));
        home.ok(&["plugin", "bundle", "team", "probe.wasm", "--cases", "probe=ours.toml"]);
        let file = &files(&home, extension)[0];
        fs::remove_file(file).unwrap();
        assert_refused_at_load(
            &home,
            &["plugin `probe`", file.file_name().unwrap().to_str().unwrap()],
        );
    }
}

#[test]
fn a_duplicate_name_is_refused() {
    let home = packed(&[]);
    home.ok(&["plugin", "bundle", "other", "team"]);
    home.configure("bundles = ['./team', './other']");
    assert_refused(
        &home,
        &["serve", "--stdio"],
        &["two plugins are named `probe`", "team and other"],
    );

    home.configure("bundles = ['./team']");
    edit(&home, |text| format!("{text}\n{}", &text[text.find("[[plugins]]").unwrap()..]));
    assert_refused_at_load(&home, &["two plugins are named `probe`"]);
}

#[test]
fn a_newer_contract_or_format_is_refused() {
    let home = packed(&[]);
    let mut newer = probe("c");
    while let Some(at) = newer.windows(6).position(|bytes| bytes == b"@1.0.0") {
        newer[at + 3] = b'9';
    }
    fs::write(&files(&home, ".wasm")[0], newer).unwrap();
    edit(&home, |text| text.replace("sha256 =", "# sha256 ="));
    assert_refused_at_load(&home, &["plugin `probe`", "contract 1.9.0", "upgrade hookgate"]);

    edit(&home, |text| text.replace("format = 1", "format = 3\nsignature = ''"));
    assert_refused_at_load(&home, &["bundle.toml", "format is 3", "upgrade hookgate"]);
}

#[test]
fn bad_settings_are_refused() {
    let home = packed(&["--set", "probe.greeting=hi"]);
    edit(&home, |text| text.replace("greeting", "greting"));
    assert_refused_at_load(&home, &["plugin `probe`", "greting"]);
}

#[test]
fn a_failing_case_is_refused() {
    let home = packed(&[]);
    home.write("team/ours.toml", cases_expecting("other"));
    edit(&home, |text| text + "cases = 'ours.toml'\n");
    assert_refused(&home, &["serve", "--stdio"], &["plugin `probe`", "ours"]);
    assert_eq!(home.run(&["plugin", "test", "team"]).code, 1);
}

#[test]
fn rules_and_tools_are_packed_for_review() {
    let config = |pattern: &str| {
        format!(
            "bundles = []\n[tools.run_shell]\ncommand = ['line']\n[plugins.rules]\n\
             settings.rules = [{{ verdict = 'deny', name = 'banned', hook = 'before_tool_call', \
             if.command = '{pattern}', message = 'No.' }}]\n"
        )
    };
    let home = Home::on_sqlite(&config(r"^npm\b"));
    let pack =
        |version| home.ok(&["plugin", "bundle", "team", "rules", "--tools", "--version", version]);
    pack("1.0.0");
    let first = r#"format = 2
name = "team"
version = "1.0.0"

[[plugins]]
name = "rules"
built_in = "rules"
mode = "enforce"

[[plugins.settings.rules]]
name = "banned"
hook = "before_tool_call"
message = "No."
verdict = "deny"

[plugins.settings.rules.if]
command = '^npm\b'

[tools.run_shell]
command = ["line"]
"#;
    assert_eq!(home.read("team/bundle.toml"), first);
    assert!(files(&home, ".wasm").is_empty());
    home.configure(&config(r"^yarn\b"));
    pack("1.1.0");
    assert_eq!(
        home.read("team/bundle.toml"),
        first.replace("npm", "yarn").replace("1.0.0", "1.1.0")
    );
    assert_refused(&home, &["plugin", "bundle", "team", "--version", "2"], &["three numbers"]);

    home.ok(&["plugin", "bundle", "old", "rules", "--copy-built-ins"]);
    assert!(home.read("old/bundle.toml").starts_with("format = 1\n"));
    home.ok(&["plugin", "bundle", "merged", "team"]);
    home.configure("bundles = ['./merged']");
    let call = home.serve().call("run_shell", json!({ "line": "yarn test" }), json!({}));
    assert_eq!(call["verdict"], "deny");
}

#[test]
fn a_bundle_that_was_edited_by_hand_is_pinned_again() {
    let home = packed(&["--version", "1.0.0"]);
    edit(&home, |text| text + "cases = 'ours.toml' # Ours.\n");
    home.write("team/ours.toml", cases_expecting("A: b"));
    home.ok(&["plugin", "bundle", "team"]);
    assert!(home.read("team/bundle.toml").contains("# Ours.\ncases_sha256 = "));
    home.write("team/ours.toml", cases_expecting("A: b").replace('\n', "\r\n"));
    home.ok(&["reload"]);

    home.write("team/ours.toml", cases_expecting("other"));
    assert_refused(&home, &["reload"], &["ours.toml", "is pinned"]);
    assert_refused(&home, &["plugin", "bundle", "team"], &["fails its case"]);
}
