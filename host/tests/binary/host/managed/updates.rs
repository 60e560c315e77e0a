//! A managed config that changes, breaks or takes a bundle.

use super::*;
use crate::host::origin::{KEY, Origin, denying};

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
