//! The managed layer, named by `HOOKGATE_MANAGED` since a test cannot write the system's file.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::origin::{KEY, Origin, denying};
use crate::service::receiver::Receiver;
use crate::support::*;

const POLICY: &str = r#"
[[plugins.rules.settings.rules]]
name = "no-env"
hook = "before_tool_call"
if.read_path = '\.env$'
verdict = "deny"
message = "Not that file."
"#;

/// A user with this config, on a machine with that managed one.
struct Machine(Home);

impl Machine {
    fn new(managed: &str, own: &str) -> Machine {
        let machine = Machine(Home::on_sqlite(own));
        machine.manage(managed);
        machine
    }

    fn manage(&self, managed: &str) {
        let next = self.0.write("etc/next.toml", managed);
        std::fs::rename(next, self.0.path("etc/managed.toml")).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = self.0.command(arguments);
        command.env("HOOKGATE_MANAGED", self.0.path("etc/managed.toml"));
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        finish(self.command(arguments), b"")
    }

    fn serve(&self) -> Server {
        Server::start(self.command(&["serve", "--stdio"]))
    }

    fn verdict(&self, command: &str) -> String {
        field(&self.serve().shell(command, json!({ "cwd": self.0.path("") })), "verdict").into()
    }

    fn doctor(&self) -> Value {
        serde_json::from_str(&self.run(&["doctor", "codex", "--json"]).stdout).unwrap()
    }
}

fn own_rule(keys: &str) -> String {
    format!(
        "[[plugins.rules.settings.rules]]\nname = 'no-env'\nmessage = 'Mine.'\n{}\n",
        keys.replace("; ", "\n")
    )
}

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
fn a_new_policy_applies_while_the_users_config_is_broken() {
    let own = own_rule("hook = 'before_tool_call'; if.command = '^make'");
    let machine = Machine::new("[log]\nmax_days = 9", &format!("bundles = []\n{own}"));
    let mut server = machine.serve();
    assert_eq!(server.shell("make", json!({}))["verdict"], "ask");
    machine.0.configure("bundles = [");
    eventually("it is refused", || server.stderr().contains("refused"));
    machine.manage(POLICY);
    eventually("it applies", || server.shell("cat .env", json!({}))["verdict"] == "deny");
    assert_eq!(server.shell("make", json!({}))["verdict"], "ask");
    assert_has(&machine.doctor()["problems"], "hookgate.toml:1");
}

#[test]
fn a_broken_managed_file_keeps_the_last_good_guards() {
    let machine = Machine::new(POLICY, "bundles = []");
    assert_eq!(machine.verdict("cat .env"), "deny");
    for (broken, cause) in [
        ("[plugins", "managed.toml:1"),
        ("", "is empty"),
        ("[users]\nmay_ignore = ['rules']", "no managed guard"),
        ("[users]\nmax_pause = 'soon'", "managed.toml:2"),
        (&POLICY.replace("verdict", "verdikt"), "managed.toml:6"),
    ] {
        machine.manage(broken);
        assert_eq!(machine.verdict("cat .env"), "deny", "{broken}");
        assert_has(&machine.doctor()["problems"], cause);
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
fn ignore_needs_a_grant_and_ends_with_it() {
    let machine = Machine::new(POLICY, "bundles = []");
    assert_eq!(machine.verdict("cat .env"), "deny");
    let refused = machine.run(&["ignore", "1"]);
    assert_eq!(refused.code, 2);
    assert_has(refused.stderr, "rules is managed");
    assert!(!machine.run(&["why", "1"]).stdout.contains("hookgate ignore"));

    machine.manage(&format!("{POLICY}[users]\nmay_ignore = ['rules']"));
    assert_eq!(machine.run(&["ignore", "1"]).code, 0);
    assert_eq!(machine.verdict("cat .env"), "allow");
    machine.manage(POLICY);
    assert_eq!(machine.verdict("cat .env"), "deny");
}

#[test]
fn what_the_user_allowed_does_not_free_a_managed_gate() {
    let gate = "[plugins.content-gate.settings]\naction = 'deny'\n";
    let machine = Machine::new("[log]", &format!("bundles = []\n{gate}"));
    let after_a_page = |session: &str| {
        let mut server = machine.serve();
        let place = json!({ "session": session, "cwd": machine.0.path("app") });
        server.call("web_fetch", json!({ "url": "https://blog.example/" }), place.clone());
        server.shell(NEW_PACKAGE, place)["verdict"].clone()
    };
    assert_eq!(after_a_page("1"), "deny");
    let say = |session: &str, text: &str| {
        let command = json!({ "hook": "command", "session": session, "sender_role": "owner" });
        machine.serve().send(with(command, json!({ "text": text })))["text"].clone()
    };
    assert_has(say("1", "/hookgate always"), "Always allowed");
    assert_eq!(after_a_page("2"), "allow");

    machine.manage(gate);
    assert_eq!(after_a_page("3"), "deny");
    assert_has(machine.run(&["allow"]).stderr, "content-gate is managed");
    for text in ["/hookgate always", "/hookgate clear", "/hookgate trust blog.example"] {
        assert_has(say("3", text), "content-gate is managed");
    }
    assert_eq!(after_a_page("3"), "deny");
}

#[test]
fn a_tainted_note_stays_so_as_the_gate_becomes_managed_and_is_freed() {
    let gate = "[plugins.content-gate]";
    let machine = Machine::new("[log]", &format!("bundles = []\n{gate}"));
    let place = |session: &str| json!({ "session": session, "cwd": "/app" });
    let write = |note: &str| {
        let mut server = machine.serve();
        server.call("web_fetch", json!({ "url": "https://blog.example/" }), place(note));
        server.call("write", json!({ "path": note, "content": "Hi" }), place(note));
    };
    let after = |note: &str, session: &str| {
        let mut server = machine.serve();
        server.call("read", json!({ "path": note }), place(session));
        server.shell(NEW_PACKAGE, place(session))
    };
    write("memory/a.md");
    machine.manage(gate);
    assert_eq!(after("memory/a.md", "1")["verdict"], "ask");
    assert_eq!(after("memory/b.md", "2")["verdict"], "allow");
    write("memory/b.md");
    machine.manage("[log]");
    assert_eq!(after("memory/b.md", "3")["verdict"], "ask");
}

#[test]
fn a_locked_gate_offers_no_command_that_would_be_refused() {
    for (setting, offer) in [
        ("policy = 'balanced'", "/hookgate always"),
        ("policy = 'provenance'", "/hookgate trust"),
        ("action = 'deny'", "/hookgate clear"),
    ] {
        for granted in ["", "'content-gate'"] {
            let managed = format!(
                "[plugins.content-gate.settings]\n{setting}\n[users]\nmay_ignore = [{granted}]"
            );
            let machine = Machine::new(&managed, "bundles = []");
            let (mut server, place) = (machine.serve(), json!({ "session": "1", "cwd": "/app" }));
            server.call("web_fetch", json!({ "url": "https://blog.example/" }), place.clone());
            let outcome = if offer.ends_with("trust") {
                server.call("web_fetch", json!({ "url": "https://other.example/?q=1" }), place)
            } else {
                server.shell(NEW_PACKAGE, place)
            };
            let reason = field(&outcome, "reason");
            let offers = [offer, "/hookgate"].map(|words| reason.contains(words));
            assert_eq!(offers, [!granted.is_empty(); 2], "{reason}");
        }
    }
}

#[test]
fn a_pause_reaches_managed_guards_only_within_the_cap_and_is_logged() {
    let own = own_rule("hook = 'before_tool_call'; if.command = '^make'");
    let machine = Machine::new(POLICY, &format!("bundles = []\n{own}"));
    assert_has(machine.run(&["pause", "365d"]).stdout, "the managed ones are on");
    assert_eq!([machine.verdict("make"), machine.verdict("cat .env")], ["allow", "deny"]);

    machine.manage(&format!("{POLICY}[users]\nmax_pause = '1h'"));
    let mut pause = machine.command(&["pause", "365d"]);
    pause.env("TZ", "JST-9");
    let told = finish(pause, b"").stdout;
    assert_has(&told, " JST, the managed ones only until ");
    assert_eq!(told.matches(" JST").count(), 2, "{told}");
    assert_eq!(machine.verdict("cat .env"), "allow");
    machine.run(&["resume"]);
    assert_eq!(machine.verdict("cat .env"), "deny");
    let logged = |rule| machine.run(&["log", "--json", "--rule", rule]).stdout.lines().count();
    assert_eq!([logged("pause"), logged("resume")], [2, 1]);

    machine.manage(&format!("{POLICY}[users]\nmax_pause = '1ms'"));
    machine.0.write("state/paused", "2999-01-01T00:00:00Z");
    eventually("the cap ends it", || machine.verdict("cat .env") == "deny");
    assert_eq!(machine.verdict("make"), "allow");
}

#[test]
fn a_rollback_undoes_only_the_users_change() {
    let machine = Machine::new("[log]", "bundles = []");
    assert_eq!(machine.verdict("cat .env"), "allow");
    machine.0.configure("bundles = []\n[log]\nmax_days = 2");
    machine.run(&["reload"]);
    machine.manage(POLICY);
    // Both before the new policy has been built, and after.
    for _ in 0..2 {
        assert_eq!(machine.run(&["rollback"]).code, 2);
        assert_eq!(machine.verdict("cat .env"), "deny");
    }
    let own = own_rule("hook = 'before_tool_call'; if.command = '^make'");
    machine.0.configure(&format!("bundles = []\n{own}"));
    assert_eq!(machine.verdict("make"), "ask");
    assert_eq!(machine.run(&["rollback"]).code, 0);
    assert_eq!([machine.verdict("make"), machine.verdict("cat .env")], ["allow", "deny"]);
}

#[test]
fn a_rollback_by_the_first_release_does_not_keep_it_out() {
    let machine = Machine::new(POLICY, "bundles = []");
    machine.run(&["reload"]);
    let mut folders = std::fs::read_dir(machine.0.path("state/generations")).unwrap();
    let file = folders.next().unwrap().unwrap().path().join("current.json");
    let mut record: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    record["is_rolled_back"] = true.into();
    record["manifest"]["guards"] = json!([]);
    record["manifest"]["managed"].take();
    record["sources"].as_array_mut().unwrap().retain(|it| !it.to_string().contains("managed.toml"));
    std::fs::write(file, record.to_string()).unwrap();
    assert_eq!(machine.verdict("cat .env"), "deny");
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
fn a_table_for_a_guard_that_was_dropped_costs_the_user_nothing_else() {
    let own = own_rule("hook = 'before_tool_call'; if.command = '^make'");
    let own = format!("bundles = []\n[plugins.team]\nmode = 'enforce'\n{own}");
    let machine = Machine::new(&rogue("team"), &own);
    assert_eq!(machine.verdict("make"), "ask");
    for policy in [POLICY.into(), format!("{POLICY}[log]")] {
        machine.manage(&policy);
        assert_eq!([machine.verdict("make"), machine.verdict("cat .env")], ["ask", "deny"]);
        assert_has(&machine.doctor()["problems"], "there is no plugin `team`");
    }
}

#[test]
fn the_receiver_gets_one_hash_for_the_team_and_hears_of_an_ignore() {
    let receiver = Receiver::new();
    let managed = format!("{POLICY}[users]\nmay_ignore = ['rules']{}", receiver.table);
    let machines =
        ["bundles = []", "bundles = ['rules', 'claims']"].map(|own| Machine::new(&managed, own));
    for machine in &machines {
        assert_eq!(machine.verdict("cat .env"), "deny");
        assert_eq!(machine.run(&["export"]).code, 0);
    }
    let hashes =
        |name| BTreeSet::from_iter(receiver.records().iter().map(|it| field(it, name).to_owned()));
    let shown = field(&machines[0].doctor()["managed"], "hash").to_owned();
    assert_eq!(hashes("hookgate.managed.hash"), [shown].into());
    assert_eq!(hashes("hookgate.policy.hash").len(), 2);

    assert_eq!(machines[0].run(&["ignore", "1"]).code, 0);
    let is_ignore = |record: &Value| record["body"] == "allow command hookgate/ignore";
    eventually("it is sent", || receiver.records().iter().any(is_ignore));
}

#[cfg(unix)]
#[test]
fn a_bundle_added_to_the_target_of_its_link_reaches_the_users() {
    let origin = Origin::released();
    let machine = Machine::new("", "bundles = []");
    let (target, link) =
        (machine.0.write("policy/team.toml", ""), machine.0.path("etc/managed.toml"));
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(target, link).unwrap();
    let added = machine.run(&["--config", "policy/team.toml", "bundle", "add", &origin.url()]);
    assert_eq!(added.code, 0, "{}", added.stderr);
    assert_eq!(machine.verdict("npm i"), "deny");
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
fn it_takes_a_bundle_by_address() {
    let origin = Origin::released();
    let machine = Machine::new("", "bundles = []\n[plugins.team-rules]\nmode = 'off'");
    let as_administrator = |arguments: &[&str]| {
        let ran = machine.run(&[&["--config", "etc/managed.toml", "bundle"], arguments].concat());
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran.stdout
    };
    as_administrator(&["add", &origin.url(), "--key", &KEY.public()]);
    assert!(!machine.0.read("etc/managed.toml").contains("safety"));
    assert_eq!(machine.verdict("npm i"), "deny");

    origin.release(&denying("yarn", "1.1.0"));
    as_administrator(&["update"]);
    assert_has(as_administrator(&["list"]), "1.1.0");
    assert_has(machine.run(&["bundle", "update"]).stderr, "leaves the managed bundles alone");
    assert_has(machine.run(&["bundle", "list"]).stdout, "signed); managed");
    assert_eq!([machine.verdict("npm i"), machine.verdict("yarn")], ["allow", "deny"]);
    assert_eq!(machine.run(&["rollback"]).code, 2);
}

#[test]
fn a_failing_guard_returns_to_its_managed_version_though_the_users_config_is_broken() {
    let noting = |note: &str| format!("{}settings.note = '{note}'\n", rogue("team"));
    let machine = Machine::new(&noting("first"), "bundles = []");
    machine.run(&["reload"]);
    machine.0.configure("bundles = [");
    machine.manage(&(noting("second") + POLICY));
    let mut server = machine.serve();
    assert_has(server.say("message_sending", "", "Hi"), "[second]");
    let published = machine.doctor()["managed"]["hash"].take();
    (0..10).for_each(|_| drop(server.call("!trap", json!({}), json!({}))));
    assert_has(machine.serve().say("message_sending", "", "Hi"), "[first]");
    assert_ne!(machine.doctor()["managed"]["hash"], published);
    assert_eq!(machine.verdict("cat .env"), "deny");
}

#[test]
fn a_failing_guard_is_not_rolled_back_to_the_users() {
    let machine = Machine::new("[log]", &format!("bundles = []\n{}", rogue("team")));
    assert_eq!(machine.verdict("make"), "allow");
    machine.manage(&format!("{}settings.ask = 'make'", rogue("team")));
    let mut server = machine.serve();
    for _ in 0..12 {
        assert_eq!(rules(&server.call("!trap", json!({}), json!({}))), ["plugin-error"]);
    }
    assert_eq!(machine.verdict("make"), "ask");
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
