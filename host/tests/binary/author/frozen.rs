//! The contract's promise: a component that was built once loads in every later release.

use std::fs;

use serde_json::{Value, json};

use super::{home_with_probe, probe};
use crate::support::{Home, assert_has, field, repository};

/// The hashes keep anybody from mending a broken promise by rebuilding.
const FROZEN: [(&str, &str); 3] = [
    ("rust", "3121e026654ababdc2e22539ec6269c16efc0aa101d7096b1527cb86e06668a4"),
    ("js", "544e62b59b9a77086626d9cc0fdd8983a8dffe5138e048cd5e26cb392ab456af"),
    ("c", "50deaee76fc06380f8b1220d3e0011e43ec10fb2f5bc383486bbe05a55eb418c"),
];

const FROZEN_1_1: [(&str, &str); 3] = [
    ("rust", "0ca58df8bb03536f44bf9a9e6d950232a4590118197dbb662e21cbfa15f43de9"),
    ("js", "ea96e5e89a47a6a99b9a91632db6afd41268083eeab30fc4b73a33399cf0e8ff"),
    ("c", "6c15e66a57af693b6687e0aeac8bc97a5df02640553af34cd14f99211ef7dcee"),
];

fn probe_1_1(language: &str) -> Vec<u8> {
    fs::read(repository(&format!("host/tests/frozen/1.1-{language}.wasm"))).unwrap()
}

#[test]
fn frozen_components_load_and_pass_their_cases() {
    let home = home_with_probe();
    for (language, sha256) in FROZEN {
        home.write("probe.wasm", probe(language));
        let about: Value =
            serde_json::from_str(&home.ok(&["plugin", "inspect", "probe.wasm", "--json"])).unwrap();
        assert_eq!(about["sha256"], sha256, "{language}");
        assert_eq!(about["hooks"].as_array().unwrap().len(), 7, "{language}");
        for import in ["context", "findings", "state", "ledger", "patterns", "log"] {
            let import = format!("hookgate:guard/{import}@1.0.0");
            assert!(
                about["imports"].as_array().unwrap().contains(&import.into()),
                "{language}: {about}"
            );
        }
        assert!(
            home.ok(&["plugin", "test", "probe.wasm"]).ends_with("10 passed, 0 failed\n"),
            "{language}"
        );
    }
}

#[test]
fn those_of_contract_1_1_do_too() {
    let home = home_with_probe();
    for (language, sha256) in FROZEN_1_1 {
        home.write("probe.wasm", probe_1_1(language));
        let about: Value =
            serde_json::from_str(&home.ok(&["plugin", "inspect", "probe.wasm", "--json"])).unwrap();
        assert_eq!([&about["sha256"], &about["on_error"]], [sha256, "closed"], "{language}");
        let tested = home.ok(&["plugin", "test", "probe.wasm"]);
        assert!(tested.ends_with("12 passed, 0 failed\n"), "{language}: {tested}");
    }
}

#[test]
fn a_bundle_of_format_2_loads_with_its_rules_settings_and_tools() {
    let folder = repository("host/tests/frozen/bundle-2");
    let home = Home::on_sqlite(&format!("bundles = [{folder:?}]"));
    assert_has(home.ok(&["plugin", "test", folder.to_str().unwrap()]), "ok    the team's greeting");
    let mut server = home.serve();
    assert_has(&server.say("before_prompt_build", "r", "Hello.")["sections"], "Ahoy");
    let call = server.call("run_shell", json!({ "line": "npm install" }), json!({}));
    assert_eq!(call["verdict"], "deny");
    assert_has(field(&call, "reason"), "team-rules (no-npm): Use pnpm.");
    // The bundle has the probe in `annotate`, where it cannot withhold.
    assert_eq!(server.say("message_sending", "r", "withhold")["verdict"], "allow");
}

#[test]
fn a_guards_failure_policy_yields_to_its_bundles_and_that_to_the_configs() {
    let (open, closed) = ("on_error = 'open'", "on_error = 'closed'");
    for (in_bundle, in_config, verdict) in
        [("", "", "deny"), (open, "", "allow"), ("", open, "allow"), (open, closed, "deny")]
    {
        let home = Home::on_sqlite(&format!("bundles = ['./team']\n[plugins.probe]\n{in_config}"));
        home.write("team/probe.wasm", probe_1_1("c"));
        let entry = format!("[[plugins]]\nname = 'probe'\npath = 'probe.wasm'\n{in_bundle}");
        home.write("team/bundle.toml", format!("format = 1\nname = 'team'\n{entry}"));
        let outcome = home.serve().send(json!({ "hook": "message_sending", "text": "crash" }));
        assert_eq!(outcome["verdict"], verdict, "{in_bundle:?} {in_config:?}");
    }
}
