//! Reads a call's arguments according to its catalogue entry.

use std::path::Path;

use serde_json::Value;

use super::arguments::{select, strings};
use super::paths::{self, Folder, Workspace, normalize};
use super::shell::{self, Scope};
use super::{Access, CallFacts, Effect, ToolEntry, added, patch, reminder, unlisted, values};

const MAX_GLOBS: usize = 256;

pub(super) fn describe(tool: &str, entry: &ToolEntry, args: &Value, scope: &Scope) -> CallFacts {
    let workspace = &scope.workspace;
    let workdir = entry.workdir.as_ref().and_then(|argument| args[argument].as_str());
    let folder = workspace.enter(&workspace.root(), workdir.unwrap_or("."));
    let mut facts = match &entry.command {
        Some(arguments) => {
            let mut commands: Vec<_> =
                arguments.iter().flat_map(|name| select(args, name)).collect();
            if commands.is_empty() && args.is_array() {
                commands.push(args);
            }
            let env = entry.env.as_ref().map_or(&Value::Null, |argument| &args[argument]);
            let mut facts = shell::describe(&commands, env, &folder, scope);
            let line = arguments.iter().find(|name| args[name].is_string());
            facts.details.command_argument = line.filter(|_| commands.len() == 1).cloned();
            facts.details.kubeconfig = env["KUBECONFIG"].as_str().map(String::from);
            // Tools often have a `workdir` or `cwd` argument that their entry does not name.
            let start = workdir.or(args["workdir"].as_str()).or(args["cwd"].as_str());
            if shell::leaves_workspace(&facts.segments, start, workspace) {
                facts.tag("leaves-workspace");
            }
            facts.effect = facts.effect.max(entry.effect.unwrap_or(Effect::Read));
            facts.external |= entry.external.unwrap_or(false);
            facts
        }
        None => CallFacts {
            effect: entry.effect.unwrap_or_default(),
            external: entry.external.unwrap_or(true),
            ..CallFacts::default()
        },
    };
    facts.tool = tool.to_owned();
    facts.intent = entry.intent.clone().or(facts.intent);
    for tag in entry.tags.iter().flatten() {
        facts.tag(tag);
    }
    add_paths(&mut facts, entry, args, &folder, workspace);
    add_globs(&mut facts, entry, args, &folder, workspace);
    add_controls(&mut facts, entry, args);
    if facts.has_tag("file-edit") {
        added::add(&mut facts, entry, args, &folder, workspace);
    }
    if facts.has_tag("delegate") || facts.has_tag("schedule") {
        let mut messages = entry.payload.iter().flatten().flat_map(|name| strings(args, name));
        if messages.any(|message| scope.protection.is_owner_command(message)) {
            facts.tag("hookgate");
        }
    }
    if entry.reminder.as_ref().is_some_and(|allowed| reminder::is_reminder(allowed, args)) {
        facts.tag("reminder");
    }
    unlisted::add(&mut facts, entry, args, &folder, workspace);
    facts.dedup();
    crate::losses::add(&mut facts, entry, args, &folder, scope);
    // Its targets cannot be read from the arguments, so it could affect anything.
    let has_targets = entry.paths.is_some() || entry.patch.is_some() || entry.control.is_some();
    if has_targets && !args.is_object() && facts.effect != Effect::Read {
        facts.effect = facts.effect.max(Effect::Execute);
    }
    if entry.plan_folder.as_ref().is_some_and(|plans| only_plans(&facts, plans, workspace)) {
        facts.effect = Effect::Read;
        facts.intent = None;
        facts.tags = vec!["plan".into()];
        facts.paths.clear();
        facts.details.added_text.clear();
    }
    facts
}

fn only_plans(facts: &CallFacts, plans: &str, workspace: &Workspace) -> bool {
    let Some(plans) = workspace.enter(&workspace.root(), plans) else { return false };
    let folders = [workspace.resolve(&plans), Some(normalize(&plans))];
    let is_plan = |path: &Path| {
        path.extension().is_some_and(|extension| extension == "md")
            && folders.iter().flatten().any(|folder| path.parent() == Some(folder))
    };
    !facts.paths.is_empty() && facts.paths.iter().all(|used| is_plan(Path::new(&used.path)))
}

fn add_paths(
    facts: &mut CallFacts,
    entry: &ToolEntry,
    args: &Value,
    folder: &Folder,
    workspace: &Workspace,
) {
    let mut named: Vec<(&str, Access)> = Vec::new();
    for (argument, access) in entry.paths.iter().flatten() {
        named.extend(strings(args, argument).map(|path| (path, *access)));
    }
    for argument in entry.patch.iter().flatten() {
        named.extend(strings(args, argument).flat_map(patch::files));
    }
    if let Some(prefix) = &entry.attachment_prefix {
        let messages = entry.payload.iter().flatten().flat_map(|name| strings(args, name));
        let attached = messages.flat_map(|message| attachments(message, prefix));
        named.extend(attached.map(|path| (path, Access::Read)));
    }
    for (path, access) in named {
        // Some agents take `@file` for `file`, so both readings count.
        for path in [Some(path), path.strip_prefix('@')].into_iter().flatten() {
            // To a file tool, `s3://../a` is the file `a`.
            let climbs = access != Access::Read && path.split('/').any(|part| part == "..");
            if values::is_remote(path) && !climbs {
                facts.contact("url", path);
                facts.external = true;
                if facts.effect == Effect::Read {
                    facts.effect = Effect::Send;
                    facts.intent = Some("fetch".into());
                    facts.tag("fetch");
                }
            } else if access != Access::Read || !values::is_inline_data(path) {
                // Tools differ in whether they trim a path and read it as a URL.
                let plain = path.strip_prefix("file://").unwrap_or(path);
                workspace.touch(facts, folder, plain, access);
                let other = paths::of_file_url(path).unwrap_or_else(|| plain.trim().into());
                if other != plain {
                    workspace.touch(facts, folder, &other, access);
                }
            }
        }
    }
}

/// A search's patterns, as paths below the folder that it searches.
fn add_globs(
    facts: &mut CallFacts,
    entry: &ToolEntry,
    args: &Value,
    folder: &Folder,
    workspace: &Workspace,
) {
    let searched = facts.paths.first().map(|used| used.path.clone().into()).or(folder.clone());
    let given = entry.glob.iter().flat_map(|name| strings(args, name));
    for pattern in given.flat_map(str::split_whitespace).flat_map(paths::choices).take(MAX_GLOBS) {
        workspace.touch(facts, &searched, &pattern, Access::Read);
        if pattern.contains(['*', '?', '[']) {
            workspace.touch_hidden_matches(facts, &searched, pattern.trim_start_matches("**/"));
        }
    }
}

fn add_controls(facts: &mut CallFacts, entry: &ToolEntry, args: &Value) {
    for (argument, kind) in entry.control.iter().flatten() {
        for value in select(args, argument) {
            facts.controls.extend(values::controls(argument, kind, value));
        }
        if kind == "url" {
            facts.hosts.extend(strings(args, argument).filter_map(values::host_of));
        }
    }
    for argument in entry.payload.iter().flatten() {
        for value in select(args, argument) {
            facts.controls.extend(values::links(argument, value));
        }
    }
}

/// The paths that follow `prefix`, in any case, in a message.
fn attachments<'a>(message: &'a str, prefix: &str) -> Vec<&'a str> {
    let lower = message.to_ascii_lowercase();
    let prefix = prefix.to_ascii_lowercase();
    let paths = lower.match_indices(&prefix).filter_map(|(at, _)| {
        let line = message[at + prefix.len()..].trim_start().lines().next()?;
        match line.chars().next()? {
            quote @ ('`' | '"' | '\'') => line[1..].split(quote).next(),
            // A path may hold spaces, and climb out after one.
            '/' | '~' if line.contains("../") => Some(line),
            '/' | '~' => line.split_whitespace().next(),
            _ => None,
        }
    });
    paths.collect()
}
