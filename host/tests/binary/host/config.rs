use std::fs;

use serde_json::json;

use crate::support::{Home, Server, assert_has, copy_binary, repository, rogue};

const DENIAL: &str = "[[plugins.rules.settings.rules]]\nname = 'one'\nhook = 'before_tool_call'\n\
    tool = 'ex*'\npattern = 'one'\nverdict = 'deny'\nmessage = 'No.'\n";

#[test]
fn a_component_that_cannot_run_is_refused_by_cause() {
    let component = fs::read(repository("host/tests/guards/rogue.wasm")).unwrap();
    let javascript = repository("host/tests/frozen/1.0-js.wasm");
    for (table, causes) in [
        ("path = 'notes.txt'", ["notes.txt", "not a WebAssembly component"]),
        ("path = 'core.wasm'", ["core.wasm", "core WebAssembly module"]),
        ("path = 'half.wasm'", ["half.wasm", "cut short"]),
        ("path = 'bare.wasm'", ["bare.wasm", "no guard"]),
        (
            &format!("path = {javascript:?}\nmemory_mb = 1"),
            ["plugin `mine`", "raise its `memory_mb`"],
        ),
    ] {
        let home = Home::on_sqlite(&format!("[plugins.mine]\n{table}"));
        home.write("notes.txt", "hello");
        home.write("core.wasm", b"\0asm\x01\0\0\0");
        home.write("bare.wasm", b"\0asm\x0d\0\x01\0");
        home.write("half.wasm", &component[..component.len() / 2]);
        let output = home.run(&["serve", "--stdio"]);
        assert_eq!((output.code, output.stdout.as_str()), (2, ""), "{table}");
        causes.iter().for_each(|cause| assert_has(&output.stderr, cause));
    }
}

#[test]
fn a_named_config_must_exist_and_the_working_directory_is_never_read() {
    let (home, project) = (Home::bare(), Home::bare());
    assert!(home.run(&["serve", "--stdio", "--config", "gone.toml"]).stderr.contains("gone.toml"));
    project.configure("bundles = []");
    let listed = home.command(&["plugin", "list"]).current_dir(project.path("")).output().unwrap();
    let listed = String::from_utf8(listed.stdout).unwrap();
    assert!(
        ["content-gate", "follow-through", "certainty", "review-tier"]
            .iter()
            .all(|name| listed.contains(name))
    );
}

#[test]
fn a_config_reads_the_same_however_it_was_saved() {
    let config = format!("bundles = []\n\n{}settings.note = 'café'\n", rogue("rogue"));
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{config}").encode_utf16().flat_map(to_bytes).collect()
    };
    let forms: [Vec<u8>; 4] = [
        format!("\u{feff}{config}").into(),
        config.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for form in forms {
        let home = Home::bare();
        home.write("hookgate.toml", form);
        assert_eq!(home.serve().say("message_sending", "", "Hi")["footer"], "[café]");
    }
}

#[test]
fn a_slip_in_a_config_is_named_in_plain_words() {
    for (config, cause) in [
        ("```toml\nbundles = []\n```\n", ":1: this is a Markdown fence"),
        (
            "[log]\nmax_mb = '64'",
            "a whole number that is not negative; write it without the quotes",
        ),
        ("[log]\nmax_days = -1", "expected a whole number that is not negative\n"),
        ("log.text = 'false'", "expected true or false; write it without the quotes"),
        ("bundles = 'safety'", "expected a list in [brackets]"),
    ] {
        let output = Home::on_sqlite(config).run(&["reload"]);
        assert_eq!(output.code, 2);
        assert_has(&output.stderr, cause);
    }
}

#[test]
fn a_workspace_is_found_through_dots_and_links() {
    for name in ["other/../project", "link"] {
        let overrides = format!("overrides = [{{ workspace = '{name}', mode = 'enforce' }}]");
        let home = Home::new(&format!(
            "bundles = []\n[plugins.rules]\nmode = 'off'\n{overrides}\n{DENIAL}"
        ));
        let project = home.write("project/file", "").parent().unwrap().canonicalize().unwrap();
        home.write("other/file", "");
        std::os::unix::fs::symlink(&project, home.path("link")).unwrap();
        let mut server = home.serve();
        for (cwd, verdict) in [(json!(project), "deny"), (json!("/elsewhere"), "allow")] {
            assert_eq!(server.shell("one", json!({ "cwd": cwd }))["verdict"], verdict, "{name}");
        }
    }
}

#[test]
fn a_rollback_outlasts_an_upgrade_in_place() {
    let home = Home::new(&format!("bundles = []\n{DENIAL}"));
    let binary = home.path("hookgate");
    let program = || home.program(binary.to_str().unwrap());
    let run = |word| assert!(program().arg(word).output().unwrap().status.success());
    copy_binary(&binary);
    run("reload");
    home.configure("bundles = []");
    run("reload");
    run("rollback");
    copy_binary(&binary);
    let mut serve = program();
    serve.args(["serve", "--stdio"]);
    assert_eq!(Server::start(serve).shell("one", json!({}))["verdict"], "deny");
}
