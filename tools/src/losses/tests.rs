//! No command here is ever run.

use std::fs;

use serde_json::{Value, json};

use crate::tests::environment;
use crate::{CallFacts, Catalogue};

fn catalogue(config: &str) -> anyhow::Result<Catalogue> {
    Catalogue::new(&toml::from_str(config)?, environment("/own.toml"))
}

fn shell(command: &str, workspace: &str) -> CallFacts {
    catalogue("").unwrap().describe("bot", "exec", &json!({ "command": command }), Some(workspace))
}

/// Each loss as its kind, `@` if it is remote, and its targets.
fn losses(call: &CallFacts) -> String {
    let all = call.details.losses.iter().map(|loss| {
        let kind = format!("{}{}", loss.kind, if loss.is_remote { "@" } else { "" });
        [&[kind][..], &loss.names, &loss.paths].concat().join(" ")
    });
    Vec::from_iter(all).join(", ")
}

#[test]
fn commands_lose_what_the_table_says() {
    let rows = include_str!("losses.txt").lines().filter(|row| !row.starts_with("# "));
    let mut wrong = Vec::new();
    for row in rows {
        let (command, expected) = row.split_once(" ⇒ ").unwrap_or((row, ""));
        let found = losses(&shell(&command.replace('⏎', "\n"), "/served/app"));
        // On macOS `/tmp` is a link, so its paths are listed twice.
        let found = found.split(" /private/").next().unwrap().replace("/served/app", ".");
        if found != expected {
            wrong.push(format!("{row}, but is {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_disk_says_what_is_overwritten_and_what_is_new() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    fs::create_dir(root.join("src")).unwrap();
    fs::write(root.join("notes"), "text").unwrap();
    let root = root.to_str().unwrap();
    for (command, lost, made) in [
        (": > notes", "files ./notes", ""),
        ("echo a > notes", "file ./notes", ""),
        ("echo a >> notes", "", ""),
        ("echo a | tee notes", "file ./notes", ""),
        ("echo a | tee -a notes", "", ""),
        ("dd if=/dev/zero of=notes", "files ./notes", ""),
        ("dd if=/dev/zero of=image", "", "./image"),
        ("git checkout notes", "uncommitted-work ./notes", ""),
        ("mkdir -p src src/a/b", "", "./src/a"),
        ("mv src old", "folder-change ./src", ""),
        ("git worktree add -b trial work", "", "trial ./work"),
        ("psql -c 'create table a (n int); create table if not exists b (n int)'", "", "a"),
    ] {
        let call = shell(command, root);
        let names = Vec::from_iter(call.details.made.iter().map(|made| made.name.as_str()));
        let found = [losses(&call), names.join(" ")].map(|text| text.replace(root, "."));
        assert_eq!(found, [lost, made], "{command}");
    }
}

#[test]
fn in_a_workspace_on_another_disk_only_what_is_made_outright_is_new() {
    let made = shell("chmod -R u+w src; mkdir a/b", "/served/app").details.made;
    assert_eq!(Vec::from_iter(made.iter().map(|made| &made.name)), ["/served/app/a/b"]);
}

#[test]
fn any_text_can_be_searched() {
    let rows = Vec::from_iter(include_str!("losses.txt").lines());
    let catalogue = catalogue("").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut text = Vec::from_iter(rows[random.usize(..rows.len())].replace('⏎', "\n").chars());
        let at = random.usize(..text.len());
        match random.choice("é'\"`$(),;=- \\\0".chars().collect::<Vec<_>>()).unwrap() {
            '\0' => text.truncate(at),
            sign => text.insert(at, sign),
        }
        let args = json!({ "command": String::from_iter(text) });
        let call = catalogue.describe("bot", "exec", &args, Some("/served/app"));
        let mut positions = call.details.losses.iter().filter_map(|loss| loss.position);
        assert!(positions.all(|at| at < call.segments.len()), "{args}");
    }
}

#[test]
fn a_loss_points_to_its_command() {
    let call =
        shell("d=$(mktemp -d); ls; sudo rm -r \"$d\"; ssh a 'git stash clear'", "/served/app");
    let programs =
        call.details.losses.iter().map(|loss| &call.segments[loss.position.unwrap()].argv[0]);
    assert_eq!(Vec::from_iter(programs), ["rm", "ssh"]);
}

#[test]
fn scripts_nested_past_the_limit_are_not_passed_over() {
    assert_eq!(losses(&shell(&format!("{}ls", "ssh a ".repeat(20)), "/served/app")), "unread");
    assert_eq!(losses(&shell("ssh a ssh b ls", "/served/app")), "");
}

#[test]
fn tools_lose_by_their_statements_their_names_or_the_config() {
    let catalogue = catalogue("crm_merge.destroys = [{ kind = 'data' }]").unwrap();
    for (tool, args, expected) in [
        ("mcp__supabase__execute_sql", json!({ "query": "truncate a, b" }), "data a b"),
        ("mcp__warehouse__run", json!({ "sql": "delete from a" }), "data a"),
        ("mcp__postgres__query", json!({ "sql": "delete from a where id = 1" }), ""),
        ("mcp__wiki__search", json!({ "query": "drop table syntax" }), ""),
        ("mcp__mongodb__drop-database", json!({ "database": "shop" }), "data shop"),
        ("crm_merge", Value::Null, "data"),
    ] {
        assert_eq!(losses(&catalogue.describe("bot", tool, &args, None)), expected, "{tool}");
    }
}

#[test]
fn an_unknown_kind_in_the_config_is_named() {
    let error = catalogue("a.destroys = [{ kind = 'dta' }]").err().unwrap();
    assert!(format!("{error:#}").contains("\"dta\", but must be one of uncommitted-work"));
}
