//! The catalogue, with a made-up agent. Each real agent's entries are tested in the host.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Agent, Catalogue, Effect, Environment, LazyTables, Program, ToolEntry, propose};

static TOOLS: LazyTables<ToolEntry> = LazyTables::new(&[include_str!("tests/tools.toml")]);
static PROGRAMS: LazyTables<Program> = LazyTables::new(&[include_str!("tests/programs.toml")]);

pub fn environment(own_file: impl Into<PathBuf>) -> Environment {
    let agent = Agent {
        name: "bot",
        tools: &TOOLS,
        programs: &PROGRAMS,
        folder: ".bot",
        folder_variable: "BOT_HOME",
        registrations: &["hooks.json", "plugins/hookgate", "/conf/bot/managed.json"],
    };
    Environment {
        agents: vec![agent],
        home: Some("/people/me".into()),
        own_paths: vec![own_file.into()],
        plan_folder: |_, _| None,
        is_owner_command: Box::new(|text| ["/unlock", "hookgate unlock"].contains(&text)),
    }
}

fn catalogue(config: &str) -> Catalogue {
    Catalogue::new(&toml::from_str(config).unwrap(), environment("/own.toml")).unwrap()
}

#[test]
fn every_built_in_table_is_valid_and_reachable() {
    catalogue("").validate().unwrap();
}

#[test]
fn a_mistake_in_an_agents_tables_is_named() {
    for (tables, mistake) in [
        (&["\n[\"a\"]\neffect = 'reed'"], "reed"),
        (&["\n[\"ls\"]\neffect = 'read'"], "two tables"),
        (&["\n[\"a b\"]\neffect = 'read'"], "no subcommand"),
        (&["\n[\"a\"]\neffect = 'read'\ntags = ['new']"], "`new` is not listed"),
        (&["\n[a]\neffect = 'read'"], "not quoted"),
    ] {
        let mut environment = environment("/own.toml");
        environment.agents[0].programs = Box::leak(Box::new(LazyTables::new(tables)));
        let catalogue = Catalogue::new(&Default::default(), environment).unwrap();
        let error = format!("{:#}", catalogue.validate().unwrap_err());
        assert!(error.contains(mistake), "{error}");
    }
}

#[test]
fn mcp_servers_are_found_under_each_naming() {
    let catalogue = catalogue("");
    for tool in [
        "mcp__github__list_issues",
        "mcp__plugin_github_github__list_issues",
        "work-GitHub__list_issues",
        "mcp_github_list_issues",
        "mcp__context7__resolve-library-id",
    ] {
        let call = catalogue.describe("bot", tool, &Value::Null, None);
        assert_eq!((call.effect, call.external), (Effect::Read, true), "{tool}");
    }
    for tool in ["mcp__notgithub__create_issue", "list_issues", "mcp__github__star_repository"] {
        let call = catalogue.describe("bot", tool, &Value::Null, None);
        assert_eq!((call.effect, call.external), (Effect::Unknown, true), "{tool}");
        assert!(!catalogue.knows("bot", tool));
    }
}

#[test]
fn an_unlisted_mcp_tool_is_a_read_only_if_nothing_speaks_against_it() {
    let catalogue = catalogue("mcp__crm__get_lead = { effect = 'unknown' }");
    let describe = |tool: &str, args: Value| catalogue.describe("bot", tool, &args, Some("/app"));
    for tool in ["mcp__code__find_symbol", "mcp__k8s__pods_list", "wiki__getPage", "mcp_ci_ci_list"]
    {
        let call = describe(tool, json!({ "query": "load", "save": false }));
        assert_eq!((call.effect, call.external), (Effect::Read, true), "{tool}");
        assert!(call.has_tag("guessed") && !catalogue.knows("bot", tool), "{tool}");
    }
    for (tool, args) in [
        ("mcp__crm__get_lead", json!({})),
        ("mcp__mail__mark_read", json!({})),
        ("mcp__todo__archive_list", json!({})),
        ("mcp__crm__find_or_create", json!({})),
        ("mcp__code__search_replace", json!({})),
        ("mcp__db__read_query", json!({})),
        ("mcp__db__get_rows", json!({ "query": "select 1; DROP table a" })),
        ("mcp__box__get_output", json!({ "job": { "command": "ls" } })),
        ("mcp__art__get_image", json!({ "outputPath": "a.png" })),
    ] {
        assert_eq!(describe(tool, args).effect, Effect::Unknown, "{tool}");
    }
    let fetch = describe("mcp__web__get_page", json!({ "at": "https://a.example/?b" }));
    assert_eq!(
        (fetch.intent.as_deref(), &fetch.hosts[..]),
        (Some("fetch"), &["a.example".into()][..])
    );
    let read = describe("mcp__code__read_file", json!({ "relative_path": ".env" }));
    assert_eq!(read.paths[0].path, "/app/.env");
}

#[test]
fn a_searchs_glob_is_a_path_below_its_folder() {
    let args = json!({ "path": "api", "glob": "{.env*,*.key} !*.md" });
    let paths = catalogue("").describe("bot", "grep", &args, Some("/app")).paths;
    let paths: Vec<_> = paths.iter().map(|used| used.path.as_str()).collect();
    assert_eq!(paths, ["/app/api", "/app/api/.env*", "/app/api/*.key"]);
}

#[test]
fn the_config_adds_and_overrides_key_by_key() {
    let catalogue = catalogue(
        r#"
        "crm_*" = { effect = "write", tags = ["crm"] }
        "crm_get_*" = { effect = "read" }
        crm_get_owner = { external = false, result_format = "json", trusted_fields = { id = "user" } }
        read = { external = true }
        process = { effect = "execute" }
        box = { command = ["job.script"] }
        "#,
    );
    let facts = |tool, args| catalogue.describe("bot", tool, &args, Some("/app"));
    let summary = |tool| {
        let call = facts(tool, json!({ "action": "list" }));
        (call.effect, call.external, call.tags.join(" "))
    };
    assert_eq!(summary("crm_merge"), (Effect::Write, true, "crm".into()));
    assert_eq!(summary("crm_get_deal"), (Effect::Read, true, "crm".into()));
    assert_eq!(summary("crm_get_owner"), (Effect::Read, false, "crm".into()));
    assert_eq!(summary("read"), (Effect::Read, true, "file-read".into()));
    assert_eq!(summary("process").0, Effect::Execute);
    assert_eq!(facts("box", json!({ "job": { "script": "rm a" } })).effect, Effect::Destructive);

    let call = facts("crm_get_owner", Value::Null);
    let seen = catalogue.result_values("bot", &call, r#"{"id": "u1", "note": "a@b.example"}"#);
    let trusted: Vec<_> = seen.iter().map(|seen| (&seen.value[..], seen.trusted)).collect();
    assert_eq!(trusted, [("a@b.example", false), ("u1", true)]);
}

#[test]
fn a_bad_entry_is_refused_by_name() {
    for (config, cause) in [("x = { result_format = 'xml' }", "xml"), ("'x[' = {}", "x[")] {
        let error =
            Catalogue::new(&toml::from_str(config).unwrap(), environment("/own")).err().unwrap();
        let error = format!("{error:#}");
        assert!(error.contains("[tools.") && error.contains(cause), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for name in ["real", "outside/deep"] {
        std::fs::create_dir_all(root.join(name)).unwrap();
    }
    symlink("real", root.join("app")).unwrap();
    for (link, target) in [("out", "../outside/deep"), ("own", "../own.toml"), ("loop", "loop")] {
        symlink(target, root.join("real").join(link)).unwrap();
    }
    let catalogue =
        Catalogue::new(&Default::default(), environment(root.join("own.toml"))).unwrap();
    let write = |path: &str| {
        let cwd = root.join("app");
        let call = catalogue.describe("bot", "write", &json!({ "path": path }), cwd.to_str());
        let last = call.paths.last().unwrap();
        let path = last.path.strip_prefix(root.to_str().unwrap()).unwrap().to_owned();
        (path, last.in_workspace, call.has_tag("hookgate"))
    };
    assert_eq!(write("new/file"), ("/app/new/file".into(), true, false));
    assert_eq!(write("../real/file"), ("/app/file".into(), true, false));
    assert_eq!(write("out/file"), ("/outside/deep/file".into(), false, false));
    assert_eq!(write("out/../file"), ("/outside/file".into(), false, false));
    assert_eq!(write("own"), ("/own.toml".into(), false, true));
    assert_eq!(write("loop/file"), ("/app/loop/file".into(), false, false));
}

#[test]
fn a_pattern_for_hidden_files_reads_those_on_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    for name in [".env", ".gitignore", "env"] {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let reads_env = |command: &str| {
        let args = json!({ "command": command });
        let call = catalogue("").describe("bot", "exec", &args, folder.path().to_str());
        call.paths.iter().any(|used| used.path.ends_with("/.env"))
    };
    assert!(["cat .e*", "cat ./.??v", "head .*"].into_iter().all(reads_env));
    assert!(!["cat '.e*'", "cat *", "cat .g*"].into_iter().any(reads_env));
}

#[test]
fn a_proposal_for_a_shell_names_its_command_and_folder() {
    let entry = propose("run_shell", &["cmd", "cwd", "timeout"].map(String::from)).unwrap();
    let catalogue = catalogue(&format!("[run_shell]\n{}", toml::to_string(&entry).unwrap()));
    let args = json!({ "cmd": "cat .env", "cwd": "/app/web" });
    let call = catalogue.describe("bot", "run_shell", &args, Some("/app"));
    assert_eq!((call.effect, &*call.paths[0].path), (Effect::Read, "/app/web/.env"));
}

#[test]
fn a_proposal_takes_the_strongest_verb() {
    let effect = |tool| propose(tool, &[]).and_then(|entry| entry.effect);
    assert_eq!(effect("mcp__run__getPost"), Some(Effect::Read));
    assert_eq!(effect("get_and_delete"), Some(Effect::Destructive));
    assert_eq!(effect("budget"), None);
    let fetch = propose("get_page", &["pageUrl".into()]).unwrap();
    assert_eq!((fetch.effect, fetch.intent.as_deref()), (Some(Effect::Send), Some("fetch")));
}
