//! `hookgate bundle`: bundles from git repositories.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::origin::{KEY, Key, Origin, denying};
use crate::service::client::Site;
use crate::support::{BINARY, Home, assert_has, eventually, finish, repository};

/// Whether a hook, as one process, denies the command.
fn denies(home: &Home, command: &str) -> bool {
    let call = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "cwd": home.path(""),
        "tool_name": "Bash", "tool_input": { "command": command } });
    home.run_with_input(&["hook", "claude-code"], call.to_string()).stdout.contains("Not here.")
}

/// The config, the lock file and the fetched copies.
fn files(home: &Home) -> BTreeMap<PathBuf, Vec<u8>> {
    let roots = ["hookgate.toml", "hookgate.lock", "hookgate.bundles"].map(|name| home.path(name));
    let all =
        roots.into_iter().flat_map(walkdir::WalkDir::new).flatten().map(|one| one.into_path());
    all.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

fn copy_of(home: &Home, name: &str) -> PathBuf {
    files(home).into_keys().find(|path| path.ends_with(name)).unwrap()
}

#[track_caller]
fn assert_changes_nothing(home: &Home, arguments: &[&str], cause: &str) {
    let before = files(home);
    let output = home.run(&[&["bundle"], arguments].concat());
    assert_eq!(output.code, 2, "{}", output.stdout);
    assert_has(output.stderr, cause);
    assert_eq!(files(home), before);
}

fn cases(verdict: &str) -> String {
    format!(
        "[[case]]\nname = 'ours'\n[[case.step]]\nhook = 'before_tool_call'\ntool = 'read'\n\
         expect.verdict = '{verdict}'\n"
    )
}

/// Version 1.1.0 with a component and cases, packed and signed but not committed.
fn add_rogue(origin: &Origin) {
    origin.0.write("ours.toml", cases("allow"));
    let rogue = repository("host/tests/guards/rogue.wasm");
    let options = ["--version", "1.1.0", "--cases", "rogue=ours.toml"];
    origin.0.ok(&[&["plugin", "bundle", "team", rogue.to_str().unwrap()], &options[..]].concat());
    origin.sign(&KEY);
}

fn packed_file(origin: &Origin, extension: &str) -> PathBuf {
    let mut all = origin.folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
    all.find(|path| path.to_str().unwrap().ends_with(extension)).unwrap()
}

#[test]
fn an_added_bundle_serves_beside_the_defaults_and_an_update_is_swapped_in() {
    let origin = Origin::released();
    let home = Home::on_sqlite("# Mine.\n[log]\nmax_days = 3\n");
    let added =
        home.ok(&["bundle", "add", origin.folder().to_str().unwrap(), "--key", &KEY.public()]);
    assert_has(added, "team: added at 1.0.0");
    assert_has(home.read("hookgate.toml"), "# Mine.\n[log]");
    assert_has(home.read("hookgate.lock"), &origin.git(&["rev-parse", "HEAD"]));
    let list: Value = serde_json::from_str(&home.ok(&["bundle", "list", "--json"])).unwrap();
    assert_eq!((&list[0]["name"], &list[5]["version"]), (&json!("safety"), &json!("1.0.0")));
    assert!(denies(&home, "npm test") && !denies(&home, "yarn test"));

    let mut server = home.serve();
    origin.release(&denying("yarn", "1.1.0"));
    let before = files(&home);
    assert_has(home.ok(&["bundle", "update", "--dry-run"]), "+if.command = '^yarn'");
    assert_eq!(files(&home), before);
    assert_has(home.ok(&["bundle", "update", "team"]), "-if.command = '^npm'");
    assert_eq!(files(&home).len(), before.len(), "the old copy is removed");
    assert!(denies(&home, "yarn test") && !denies(&home, "npm test"));
    eventually("it serves", || server.shell("yarn test", json!({}))["verdict"] == "deny");
    assert_changes_nothing(&home, &["update", "teem"], "no fetched bundle is named `teem`");
}

#[test]
fn a_second_machine_gets_what_is_pinned_and_no_hook_fetches() {
    let origin = Origin::released();
    let first = origin.subscriber();
    origin.release(&denying("yarn", "1.1.0"));
    // Under the first protocol, a server gives no old commit by its id.
    for protocol in [2, 0] {
        let second = Home::on_sqlite(&first.read("hookgate.toml"));
        second.write(".gitconfig", format!("[protocol]\nversion = {protocol}\n"));
        assert_changes_nothing(&second, &["fetch"], "copy that file too");
        second.write("hookgate.lock", first.read("hookgate.lock").replace("1.0.0", "1.1.0"));
        assert_changes_nothing(&second, &["fetch"], "in the lock file");
        second.write("hookgate.lock", first.read("hookgate.lock").replace('\n', "\r\n"));
        assert!(!denies(&second, "npm test"));
        assert_has(second.run(&["serve", "--stdio"]).stderr, "run `hookgate bundle fetch");
        assert_eq!(second.run(&["bundle", "list"]).code, 1);
        assert!(!second.path("hookgate.bundles").exists());

        second.ok(&["bundle", "fetch"]);
        assert!(denies(&second, "npm test") && !denies(&second, "yarn test"));
    }
}

#[test]
fn a_bad_update_leaves_the_last_good_one() {
    let origin = Origin::released();
    let home = origin.subscriber();
    add_rogue(&origin);
    origin.commit();
    let good = origin.git(&["rev-parse", "HEAD"]);
    let resign = |from: &str, to: &str| {
        origin.write("bundle.toml", origin.0.read("team/bundle.toml").replace(from, to));
        origin.sign(&KEY);
    };
    let (component, own_cases) =
        (packed_file(&origin, ".wasm"), packed_file(&origin, "cases.toml"));
    let faults: [(&str, &dyn Fn()); 13] = [
        ("signature is wrong", &|| origin.write("bundle.toml", denying("nothing", "1.1.0"))),
        ("another key", &|| origin.sign(&Key(2))),
        ("no bundle.toml.minisig", &|| drop(origin.git(&["rm", "bundle.toml.minisig"]))),
        ("is pinned", &|| fs::write(&component, "other").unwrap()),
        ("is pinned", &|| fs::write(&own_cases, "").unwrap()),
        ("must pin every file", &|| resign("cases_sha256", "# cases_sha256")),
        ("older than the pinned 1.0.0", &|| resign("1.1.0", "0.9.0")),
        ("its version is still 1.0.0", &|| resign("1.1.0", "1.0.0")),
        ("is now `other`", &|| resign("'team'", "'other'")),
        ("settings were refused", &|| resign("^npm", "(")),
        ("must stay inside", &|| resign("path = \"", "path = \"../")),
        ("is a link", &|| {
            fs::remove_file(&component).unwrap();
            symlink(repository("host/tests/guards/rogue.wasm"), &component).unwrap();
        }),
        ("fails its own case \"ours\"", &|| {
            origin.write("failing.toml", cases("deny"));
            let name = own_cases.file_name().unwrap().to_str().unwrap();
            resign(name, "failing.toml");
            let hash = |file: &PathBuf| -> String {
                let digest = ring::digest::digest(&ring::digest::SHA256, &fs::read(file).unwrap());
                digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
            };
            resign(&hash(&own_cases), &hash(&origin.folder().join("failing.toml")));
        }),
    ];
    for (cause, fault) in faults {
        fault();
        origin.commit();
        assert_changes_nothing(&home, &["update"], cause);
        origin.git(&["reset", "--hard", &good]);
    }
    assert!(denies(&home, "npm test"));

    assert_has(home.ok(&["bundle", "update"]), "to 1.1.0");
    origin.release(&denying("yarn", "0.9.0"));
    assert_has(home.ok(&["bundle", "update", "--allow-downgrade"]), "to 0.9.0");
    fs::remove_dir_all(origin.folder()).unwrap();
    assert_changes_nothing(&home, &["update"], "git failed");
    assert_has(home.ok(&["bundle", "fetch"]), "at 0.9.0");
}

#[test]
fn a_copy_that_is_changed_after_the_fetch_is_refused() {
    let origin = Origin::released();
    add_rogue(&origin);
    origin.commit();
    let home = origin.subscriber();
    let site = Site::service(&home);
    let cases = packed_file(&origin, "cases.toml");
    for (file, cause) in [
        ("bundle.toml", "the hash in the lock file"),
        ("bundle.toml.minisig", "no minisign signature"),
        (cases.file_name().unwrap().to_str().unwrap(), "is pinned"),
    ] {
        fs::write(copy_of(&home, file), denying("nothing", "1.1.0")).unwrap();
        assert_has(home.run(&["reload"]).stderr, cause);
        assert!(denies(&home, "npm test"));
        let refused = json!({ "status": "ok", "config": "refused" });
        eventually("health shows it", || site.get("/healthz").json() == refused);
        assert_has(site.get("/metrics").body, "hookgate_config_refused 1");

        home.ok(&["bundle", "fetch"]);
        eventually("it is mended", || site.get("/healthz").json() == json!({ "status": "ok" }));
    }
    home.configure(&home.read("hookgate.toml").replace(&KEY.public(), &Key(2).public()));
    assert_has(home.run(&["reload"]).stderr, "another key");
}

#[test]
fn an_unsigned_bundle_is_pinned_whole_at_a_ref_and_a_folder() {
    let origin = Origin::new();
    let bundle = denying("npm", "1.0.0").replace("built_in", "cases = 'a b/ours.toml'\nbuilt_in");
    origin.write("policy/bundle.toml", bundle + "[tools.run_shell]\ncommand = ['line']\n");
    origin.write("policy/a b/ours.toml", cases("allow"));
    origin.commit();
    origin.git(&["tag", "-a", "v1", "-m", "First"]);
    origin.git(&["rm", "-r", "policy"]);
    origin.commit();

    let home = Home::on_sqlite("bundles = []\n[tools.run_shell]\ntags = ['mine']\n");
    let url = origin.url();
    assert_changes_nothing(&home, &["add", &url, "--ref", "v1"], "`--path` names");
    assert_changes_nothing(&home, &["add", &url, "--ref", "v2"], "v2");
    home.ok(&["bundle", "add", &url, "--ref", "v1", "--path", "./policy/"]);
    assert_has(home.read("hookgate.lock"), &origin.git(&["rev-parse", "v1^{commit}"]));
    let call = home.serve().call("run_shell", json!({ "line": "npm test" }), json!({}));
    assert_eq!(call["verdict"], "deny");
    fs::write(copy_of(&home, "ours.toml"), "").unwrap();
    assert_has(home.run(&["reload"]).stderr, "is pinned");
}

#[test]
fn a_url_in_the_config_is_an_address() {
    let origin = Origin::released();
    let home = Home::on_sqlite(&format!("bundles = ['{}']", origin.url()));
    assert_has(home.run(&["reload"]).stderr, "run `hookgate bundle update");
    home.ok(&["bundle", "update"]);
    assert!(denies(&home, "npm test"));
    for (arguments, cause) in [
        (&["add", "ext::true"][..], "cannot be fetched"),
        (&["add", &origin.url(), "--ref=--upload-pack=true"], "no branch"),
        (&["add", &origin.url(), "--path", "../x"], "must stay inside"),
        (&["add", &origin.url(), "--key", "RWshort"], "no minisign public key"),
    ] {
        assert_changes_nothing(&home, arguments, cause);
    }
}

#[test]
fn the_users_git_settings_change_no_byte_and_run_nothing() {
    let origin = Origin::released();
    origin.write(".gitattributes", "* text filter=mark\n");
    // As on Windows: signed with CRLF, and stored with LF.
    origin.release(&denying("npm", "1.0.1").replace('\n', "\r\n"));
    let home = Home::on_sqlite("bundles = []\n");
    let hook = home.write("hooks/reference-transaction", "#!/bin/sh\ntouch ~/ran\n");
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    home.write(
        ".gitconfig",
        "[core]\nautocrlf = true\nhooksPath = ~/hooks\n[filter \"mark\"]\nsmudge = touch ~/ran\n",
    );
    let mut add = home.command(&["bundle", "add", &origin.url(), "--key", &KEY.public()]);
    add.env("GIT_DIR", home.path("elsewhere")).env("GIT_WORK_TREE", home.path(""));
    let output = finish(add, b"");
    assert_eq!(output.code, 0, "{}", output.stderr);
    assert_eq!(fs::read_to_string(copy_of(&home, "bundle.toml")).unwrap(), denying("npm", "1.0.1"));
    assert!(!home.path("ran").exists());
}

#[test]
fn ssh_is_the_users_own_and_is_stopped_if_it_hangs() {
    let origin = Origin::released();
    let home = Home::on_sqlite("bundles = []\n");
    // A script stands in for ssh, so no connection is made.
    let use_ssh = |script: &str| {
        home.write("ssh.sh", script);
        home.write(".gitconfig", "[core]\nsshCommand = sh ~/ssh.sh\n[ssh]\nvariant = simple\n");
    };
    let url = format!("git@git.example:{}", origin.folder().display());
    use_ssh("sleep 600");
    assert_changes_nothing(&home, &["add", &url, "--timeout", "2"], "had not finished after 2 s");
    use_ssh("exec sh -c \"$2\"");
    home.ok(&["bundle", "add", &url]);
    assert!(denies(&home, "npm test"));
}

#[test]
fn what_an_administrator_fetches_is_beside_the_config_and_readable_by_all() {
    let origin = Origin::released();
    let home = Home::bare();
    let mut add = home.program("sh");
    add.args(["-c", "umask 077; exec \"$0\" bundle add \"$1\" --config system/team.toml"]);
    add.args([BINARY, &origin.url()]);
    let output = finish(add, b"");
    assert_eq!(output.code, 0, "{}", output.stderr);
    assert_has(home.read("system/team.lock"), "1.0.0");
    for entry in walkdir::WalkDir::new(home.path("system")) {
        let metadata = entry.unwrap().metadata().unwrap();
        let expected = if metadata.is_dir() { 0o755 } else { 0o644 };
        assert_eq!(metadata.permissions().mode() & 0o777, expected);
    }
}

#[test]
fn adding_compiles_so_that_no_hook_does() {
    let origin = Origin::released();
    add_rogue(&origin);
    origin.git(&["add", "--all"]);
    let bundle = origin.0.read("team/bundle.toml");
    let rogue = &bundle[bundle.rfind("[[plugins]]").unwrap()..];
    origin.release(&format!("format = 2\nname = 'team'\n{rogue}"));
    let home = Home::on_sqlite("bundles = []\n");
    let run = |arguments: &[&str], input: &str| {
        let mut command = home.command(arguments);
        command.env_remove("HOOKGATE_CACHE");
        let output = finish(command, input.as_bytes());
        let cached = walkdir::WalkDir::new(home.path("cache")).sort_by_file_name().into_iter();
        (output, Vec::from_iter(cached.map(|entry| entry.unwrap().into_path())))
    };
    let (_, compiled) = run(&["bundle", "add", &origin.url()], "");
    let call = json!({ "hook_event_name": "PreToolUse", "tool_name": "!deny", "tool_input": {} });
    let (output, after) = run(&["hook", "claude-code"], &call.to_string());
    assert_has(output.stdout, "Asked to deny.");
    assert_eq!(after, compiled);
}

#[test]
fn a_signature_that_minisign_made_is_accepted() {
    let origin = Origin::new();
    let signed = repository("host/tests/binary/host/signed");
    for file in ["bundle.toml", "bundle.toml.minisig"] {
        origin.write(file, fs::read(signed.join(file)).unwrap());
    }
    origin.commit();
    let key = signed.join("minisign.pub");
    let added = Home::on_sqlite("bundles = []").ok(&[
        "bundle",
        "add",
        &origin.url(),
        "--key",
        key.to_str().unwrap(),
    ]);
    assert_has(added, "signature checked");
}

#[test]
#[ignore = "needs minisign"]
fn minisign_signs_a_packed_bundle() {
    let origin = Origin::released();
    add_rogue(&origin);
    for line in ["-G -W -p key.pub -s key", "-S -s key -m team/bundle.toml"] {
        let mut minisign = origin.0.program("minisign");
        minisign.args(line.split(' '));
        assert_eq!(finish(minisign, b"").code, 0);
    }
    origin.commit();
    let (home, key) = (Home::on_sqlite("bundles = []"), origin.0.path("key.pub"));
    home.ok(&["bundle", "add", &origin.url(), "--key", key.to_str().unwrap()]);
    assert!(denies(&home, "npm test"));
    origin.write("bundle.toml", denying("nothing", "2.0.0"));
    origin.commit();
    assert_changes_nothing(&home, &["update"], "signature is wrong");
}

#[test]
fn an_agent_must_ask_before_it_changes_a_bundle() {
    let origin = Origin::new();
    origin.write("policy/bundle.toml", denying("npm", "1.0.0"));
    let checkout = origin.folder().display().to_string();
    let home = Home::new(&format!("bundles = ['safety', '{checkout}/policy']"));
    let (config, project) = (home.path("").display().to_string(), home.path("project"));
    let mut server = home.serve();
    let mut verdict = |command: &str, cwd: &std::path::Path| {
        let fields = json!({ "session": command, "cwd": cwd });
        server.shell(command, fields)["verdict"].clone()
    };
    for command in [
        format!("git -C {checkout}/policy checkout HEAD~1"),
        format!("cd {checkout} && git pull"),
        format!("git -C {checkout} reset --hard v1"),
        format!("git -C {checkout} stash"),
        format!("echo > {config}/hookgate.lock"),
        format!("rm -r {config}/hookgate.bundles/x"),
        "hookgate bundle update".into(),
    ] {
        assert_eq!(verdict(&command, &project), "ask", "{command}");
    }
    for command in [&format!("git -C {checkout} log"), "git checkout x", "hookgate bundle list"] {
        assert_eq!(verdict(command, &project), "allow", "{command}");
    }
    assert_eq!(verdict("git switch topic", &origin.folder()), "allow");
    assert_eq!(verdict("git -C policy switch topic", &origin.folder()), "ask");
}

#[test]
fn a_damaged_lock_file_keeps_the_guards_and_says_how_to_mend_it() {
    let origin = Origin::released();
    let home = origin.subscriber();
    let conflict = format!("<<<<<<< HEAD\n{}", home.read("hookgate.lock"));
    for (damaged, cause) in [("", "is empty"), (&conflict, "merge conflict")] {
        home.write("hookgate.lock", damaged);
        assert_changes_nothing(&home, &["update"], cause);
        assert_changes_nothing(&home, &["fetch"], "remove it and run `hookgate bundle update");
        assert!(denies(&home, "npm i"));
    }
    fs::remove_file(home.path("hookgate.lock")).unwrap();
    home.ok(&["bundle", "update"]);
}
