//! Cases that test a guard as it is configured.

use super::assert_refused;
use crate::support::Home;

const POLICY: &str = r#"
bundles = []
[[plugins.rules.settings.rules]]
name = "no-npm"
hook = "before_tool_call"
if.command = '^npm '
verdict = "deny"
message = "Use pnpm."
"#;

fn cases(tool: &str) -> String {
    let call = format!("hook = 'before_tool_call', tool = '{tool}', args.command = 'npm i'");
    format!("[[case]]\nname = 'no npm'\nstep = [{{ {call}, expect.verdict = 'deny' }}]\n")
}

#[test]
fn cases_on_the_command_line_get_the_configured_settings_and_tools() {
    let home = Home::on_sqlite(&format!("{POLICY}[tools.run_shell]\ncommand = ['command']"));
    let test = ["plugin", "test", "rules", "--cases", "ours.toml"];
    home.write("ours.toml", cases("run_shell"));
    assert!(home.ok(&test).ends_with("1 passed, 0 failed\n"));
    for own in [cases("exec") + "settings = {}", format!("configured = false\n{}", cases("exec"))] {
        home.write("ours.toml", own);
        assert_eq!(home.run(&test).code, 1);
    }
}

#[test]
fn packed_cases_refuse_settings_that_break_the_policy() {
    let home = Home::on_sqlite(POLICY);
    home.write("ours.toml", cases("exec"));
    home.ok(&["plugin", "bundle", "team", "rules", "--cases", "rules=ours.toml"]);
    home.configure("bundles = ['./team']");
    home.ok(&["reload"]);
    home.configure("bundles = ['./team']\n[plugins.rules.settings]\nrules = []");
    assert!(home.run(&["reload"]).stderr.contains("\"no npm\""));
}

#[test]
fn the_configs_cases_get_its_settings_only_if_they_ask() {
    let home = Home::on_sqlite(&format!("{POLICY}[plugins.rules]\ncases = 'ours.toml'"));
    home.write("ours.toml", cases("exec"));
    assert_refused(&home, &["plugin", "list"], &["\"no npm\"", "configured = true"]);
    home.write("ours.toml", format!("configured = true\n{}", cases("exec")));
    home.ok(&["plugin", "list"]);
}

#[test]
fn a_bundles_examples_are_tried_before_it_is_published() {
    let home = Home::bare();
    let bundle = |keys: &str| {
        let head = "format = 2\nname = 'team'\n[[plugins]]\nname = 'ours'\nbuilt_in = 'rules'";
        let rule = POLICY.replace("bundles = []", head).replace("plugins.rules.", "plugins.");
        home.write("team/bundle.toml", rule + keys);
    };
    for verb in ["test", "bundle"] {
        bundle("must_match = ['npm i']\nwhen = { 'of-another-bundle.fact' = true }");
        home.ok(&["plugin", verb, "team"]);
        bundle("must_match = ['yarn add']");
        assert_refused(&home, &["plugin", verb, "team"], &["yarn add"]);
        bundle("tool = 'git_push'");
        assert_refused(&home, &["plugin", verb, "team"], &["git-push"]);
    }
}
