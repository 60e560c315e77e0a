use serde_json::Value;

use crate::support::{Home, assert_has, repository};

const CLAIM: &str = "Acme Cloud cannot do this.";

#[test]
fn the_tour_shows_each_guard_at_work_and_leaves_no_state() {
    let home = Home::bare();
    let tour = repository("examples/runs/tour.jsonl");
    let shown = home.ok(&["replay", tour.to_str().unwrap()]);
    for part in [
        r#"mode-classifier.mode = "library""#,
        "sections execution_bias, tool_enforcement",
        "REVISE   tool-enforcement (tool-required)",
        "external-claims (unsourced-claim, line 3)",
        "certainty (",
        "novelty-flag (no-investigation)",
        "[Review: Tier B — judgment]",
        "ASK      hookgate's content-gate",
        "14 events: 1 asked, 0 denied, 1 sent back.",
    ] {
        assert!(shown.contains(part), "{part} is missing from:\n{shown}");
    }
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let (_, excerpt) = readme.split_once("```text\n").unwrap();
    for line in excerpt.lines().take_while(|line| *line != "```") {
        assert_has(&shown, line.trim_end_matches('…'));
    }
    assert_eq!(home.ok(&["replay", "--json", tour.to_str().unwrap()]).lines().count(), 14);
    assert!(!home.path("state/hookgate.db").exists());
}

#[test]
fn check_prints_findings_as_a_compiler_does() {
    let home = Home::bare();
    home.write("bad.md", format!("# Notes\n\nIn short: {CLAIM}\n"));
    home.write("good.md", format!("{CLAIM}\nSee https://acme.example/limits\n"));
    let output = home.run(&["check", "bad.md", "good.md"]);
    let lines: Vec<&str> = output.stdout.lines().collect();
    assert_eq!(output.code, 1);
    assert!(lines[0].starts_with("bad.md:3:") && lines[0].contains("unsourced-claim"), "{lines:?}");
    assert!(
        lines[1].contains("3 | ")
            && lines[1].contains("Acme Cloud cannot")
            && lines[2].contains("= ")
    );
    assert_eq!(lines.last(), Some(&"1 finding in 2 files"));
    assert_eq!(home.run(&["check", "good.md"]).code, 0);

    let finding: Value =
        serde_json::from_str(&home.run(&["check", "--json", "bad.md"]).stdout).unwrap();
    assert_eq!((&finding["file"], &finding["line"]), (&"bad.md".into(), &3.into()));
}

#[test]
fn check_never_calls_an_unchecked_file_clean() {
    let home = Home::new("bundles = ['safety']");
    home.write("bad.md", CLAIM);
    home.write("latin.md", b"fine\ncaf\xe9");
    let output = home.run(&["check", "gone.md", "latin.md", "bad.md"]);
    assert_eq!(output.code, 2);
    assert!(
        output.stderr.contains("gone.md")
            && output.stderr.contains("latin.md: line 2 is not UTF-8")
    );
    assert!(
        output.stdout.contains("unsourced-claim"),
        "the validators run though their bundle is not loaded"
    );

    home.configure("[plugins.context-scan]\nmode = 'off'");
    assert!(home.run(&["check", "--context", "bad.md"]).stderr.contains("context-scan is off"));
}

#[test]
fn completions_know_the_commands() {
    let script = Home::bare().ok(&["completions", "bash"]);
    assert!(script.contains("rollback") && script.contains("--stdio"));
}
