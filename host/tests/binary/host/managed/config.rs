//! What the user's config and guards can change, and what they cannot.

use super::*;

#[test]
fn nothing_in_the_users_config_loosens_it_and_doctor_tells() {
    let machine = Machine::new(POLICY, "bundles = []");
    let table = |keys: &str| format!("[plugins.rules]\n{keys}");
    for (own, told) in [
        (table("mode = 'off'"), "not used: mode"),
        (table("overrides = [{ agent = 'generic', mode = 'observe' }]"), "overrides"),
        (table("disabled_rules = ['no-env']"), "disabled_rules"),
        (table("settings.rules = []"), "settings.rules"),
        (rogue("rules"), "path"),
        (table("on_error = 'open'\nmemory_mb = 1"), "on_error, memory_mb"),
        (own_rule("hook = 'before_tool_call'; if.command = 'never'"), "user-rules"),
        ("[limits]\ndeadline_ms = 1\nmemory_mb = 1".into(), "only for your guards"),
        ("[limits]\nstate_kb = 1".into(), "state_kb"),
        ("[tools.exec]\ncommand = ['other']\neffect = 'read'".into(), "tools.exec"),
        ("[tools.'*']\ncommand = ['other']".into(), "tools.*"),
        ("[users]\nmax_pause = '9h'".into(), "`users`"),
    ] {
        machine.0.configure(&format!("bundles = []\n{own}"));
        assert_eq!(machine.verdict("cat .env"), "deny", "{own}");
        assert_eq!(machine.verdict("ls"), "allow", "{own}");
        assert_has(&machine.doctor()["warnings"], told);
    }
}

#[test]
fn no_other_config_and_no_broken_one_hides_it() {
    for own in ["", "bundles = [", "bundles = ['./gone']"] {
        assert_eq!(Machine::new(POLICY, own).verdict("cat .env"), "deny", "{own}");
    }
    let machine = Machine::new(POLICY, "bundles = []");
    machine.0.write("other.toml", "bundles = []");
    for file in ["other.toml", "missing.toml", "etc/managed.toml"] {
        let mut server = Server::start(machine.command(&["serve", "--stdio", "--config", file]));
        let outcome = server.shell("cat .env", json!({}));
        assert_eq!(outcome["verdict"], "deny", "{file}");
        assert_eq!(rules(&outcome).contains(&"reload-failed"), file == "missing.toml");
    }
}

#[test]
fn the_user_can_tighten_and_add() {
    let own = own_rule("hook = 'before_tool_call'; if.command = '^make'");
    let machine = Machine::new(POLICY, &format!("bundles = []\n{own}"));
    assert_eq!([machine.verdict("make"), machine.verdict("cat .env")], ["ask", "deny"]);

    machine.manage(&format!("[plugins.rules]\nmode = 'observe'\n{POLICY}"));
    machine.0.configure("bundles = []");
    assert_eq!(machine.verdict("cat .env"), "allow");
    machine.0.configure("bundles = []\n[plugins.rules]\nmode = 'enforce'");
    assert_eq!(machine.verdict("cat .env"), "deny");
    assert_eq!(machine.doctor()["managed"]["overruled"], json!([]));
}

#[test]
fn grants_leave_a_setting_and_some_tools_to_the_user() {
    let managed = format!("{}{POLICY}", rogue("team"));
    let own =
        "bundles = []\n[plugins.team.settings]\nask = 'make'\n[tools.my_sh]\ncommand = ['line']";
    let machine = Machine::new(&managed, own);
    let verdicts = || {
        let outcome = machine.serve().call("my_sh", json!({ "line": "cat .env" }), json!({}));
        [machine.verdict("make"), field(&outcome, "verdict").into()]
    };
    assert_eq!(verdicts(), ["allow", "allow"]);
    machine.manage(&format!("{managed}[users]\nmay_set = ['team.ask']\nmay_describe = ['my_*']"));
    assert_eq!(verdicts(), ["ask", "deny"]);
}

#[test]
fn a_users_rewrite_neither_disguises_a_call_nor_slips_text_past() {
    let masking = "[[plugins.rules.settings.rules]]\nname = 'mask'\nhook = 'message_sending'\n\
                   pattern = 'key-\\d+'\nverdict = 'rewrite'\nreplacement = '[key]'\nmessage = 'm'";
    let own = own_rule(
        "hook = 'message_sending'; pattern = 'key-|lock'; verdict = 'rewrite'; replacement = 'key-7'",
    );
    let changer = rogue("mine") + "settings.change = ['.env', '.e$(echo nv)']\n";
    let machine =
        Machine::new(&format!("{POLICY}{masking}"), &format!("bundles = []\n{changer}{own}"));
    let mut server = machine.serve();
    assert_eq!(server.shell("cat .env", json!({}))["verdict"], "deny");
    assert_eq!(server.say("message_sending", "", "key-12 lock")["text"], "[key] [key]");

    machine
        .0
        .configure(&format!("bundles = []\n{}settings.change = ['a.txt', '.env']", rogue("mine")));
    assert_eq!(machine.verdict("cat a.txt"), "deny");
}

#[test]
fn a_managed_guard_trusts_no_fact_of_a_users_guard() {
    let machine = Machine::new(&rogue("team"), &format!("bundles = []\n{}", rogue("mine")));
    let mut server = machine.serve();
    server.say("before_prompt_build", "1", "hello");
    assert_eq!(server.say("message_sending", "1", "!fact mine.prompt")["text"], "None");
    assert_has(&server.say("message_sending", "1", "!fact team.prompt")["text"], "hello");
}

#[test]
fn no_slow_guard_of_the_users_outlasts_the_hook() {
    let slow = |name| format!("{}deadline_ms = 60000\n", rogue(name));
    let withholding = own_rule("hook = 'message_sending'; pattern = 'loop'; verdict = 'deny'");
    let machine = Machine::new(&withholding, "bundles = []");
    machine.run(&["reload"]);
    machine.0.configure(&format!("bundles = []\n{}{}", slow("one"), slow("other")));
    machine.run(&["reload"]);
    let stop =
        json!({ "hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "!loop" });
    let told =
        finish(machine.command(&["hook", "claude-code"]), stop.to_string().as_bytes()).stdout;
    assert_has(&told, "would have withheld this answer");
    for name in ["one", "other"] {
        assert_has(&told, &format!("{name}: The guard failed: the guards that are not managed"));
    }
    // A guard that was left no time has not failed, and is not on its way to a rollback.
    let files = walkdir::WalkDir::new(machine.0.path("state/generations")).into_iter().flatten();
    assert!(!files.into_iter().any(|file| file.file_name() == "message_sending"));
}

#[test]
fn a_searchs_pattern_does_not_get_past_a_rule_on_a_file() {
    let machine = Machine::new(POLICY, "bundles = []");
    machine.0.write(".env", "");
    for (glob, code) in [(".env*", 1), ("**/.e*", 1), ("*.ts", 0), (".git*", 0)] {
        let args = json!({ "pattern": "KEY", "glob": glob }).to_string();
        assert_eq!(machine.run(&["test", "--tool", "Grep", &args]).code, code, "{glob}");
    }
}

#[test]
fn it_can_keep_a_repositorys_rules_on() {
    let machine = Machine::new("[log]", "bundles = []\nrepository_rules = false");
    machine.0.write(".hookgate/rules.toml", POLICY.replace("plugins.rules.settings.", ""));
    assert_eq!(machine.verdict("cat .env"), "allow");
    machine.manage("repository_rules = true");
    assert_eq!(machine.verdict("cat .env"), "deny");
    assert_has(&machine.doctor()["warnings"], "`repository_rules` is managed");
}

#[test]
fn the_managed_store_log_and_export_win() {
    let tables = |store: &str, text: bool, port: u16| {
        format!(
            "bundles = []\n[store]\npath = '{store}'\n[log]\ntext = {text}\n\
             [export]\nendpoint = 'http://127.0.0.1:{port}'"
        )
    };
    let receivers = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let [team, own] = receivers.each_ref().map(|it| it.local_addr().unwrap().port());
    let machine = Machine::new(&tables("team.db", true, team), &tables("own.db", false, own));
    machine.verdict("echo kept");
    assert_has(machine.run(&["log", "--json"]).stdout, "echo kept");
    assert!(machine.0.path("etc/team.db").exists() && !machine.0.path("own.db").exists());
    let report = machine.doctor();
    assert_has(&report["export"], &format!(":{team}/"));
    assert_eq!(items(&report["managed"]["overruled"]).count(), 3);
}

#[test]
fn the_agent_is_asked_before_it_changes_a_layer() {
    let machine = Machine::new("[plugins.content-gate]", "bundles = []");
    for command in [
        "echo > etc/managed.toml",
        "rm -r /etc/hookgate",
        "sed -i d .hookgate/rules.toml",
        "rm -r app/.hookgate",
        "git checkout HEAD~1 .hookgate",
    ] {
        if cfg!(target_os = "linux") || !command.contains("/etc") {
            let outcome = machine.serve().shell(command, json!({ "cwd": machine.0.path("") }));
            assert_eq!(rules(&outcome), ["self-protection"], "{command}");
        }
    }
    assert_eq!(machine.verdict("cat .hookgate/rules.toml"), "allow");
}

#[test]
fn each_guard_and_setting_shows_its_source_and_the_hash_is_portable() {
    let bundle = "format = 2\nname = 'acme'\nversion = '1.2.0'\n\
                  [[plugins]]\nname = 'gate'\nbuilt_in = 'content-gate'\nsettings.action = 'deny'";
    let managed = "bundles = ['./acme']\n[plugins.gate]\nsettings.policy = 'strict'";
    let own =
        "bundles = []\n[plugins.certainty]\noverrides = [{ workspace = '~/a', mode = 'off' }]";
    let [one, other] = [(); 2].map(|()| {
        let machine = Machine::new(managed, own);
        machine.0.write("etc/acme/bundle.toml", bundle);
        machine
    });
    let report = one.doctor();
    let [gate, certainty] = [0, 1].map(|at| &report["guards"][at]);
    assert_eq!([&gate["layer"], &gate["bundle_version"]], ["managed", "1.2.0"]);
    assert_eq!(gate["sources"]["settings.action"], json!(["bundle acme 1.2.0"]));
    assert_eq!(gate["sources"]["settings.policy"], json!(["managed"]));
    assert_eq!(gate["sources"]["settings.allow"], json!(["default"]));
    assert_eq!([&certainty["layer"], &certainty["sources"]["mode"][0]], ["user", "built-in"]);
    for shown in [one.run(&["plugin", "list"]).stdout, one.run(&["doctor", "codex"]).stdout] {
        for part in ["acme 1.2.0", "from managed: settings.policy", field(&report, "policy_hash")] {
            assert_has(&shown, part);
        }
    }

    assert_eq!(other.doctor()["policy_hash"], report["policy_hash"]);
    other.0.configure("bundles = []");
    let changed = other.doctor();
    assert_ne!(changed["policy_hash"], report["policy_hash"]);
    assert_eq!(changed["managed"]["hash"], report["managed"]["hash"]);
}
