//! Reads a call's arguments according to its catalogue entry.

use std::path::Path;

use serde_json::Value;

use super::paths::{Folder, Workspace, normalize};
use super::shell::{self, Scope};
use super::{Access, CallFacts, Effect, ToolEntry, patch, values};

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
    add_controls(&mut facts, entry, args);
    if facts.has_tag("delegate") || facts.has_tag("schedule") {
        let mut messages = entry.payload.iter().flatten().flat_map(|name| strings(args, name));
        if messages.any(|message| scope.protection.is_owner_command(message)) {
            facts.tag("hookgate");
        }
    }
    if entry.control.is_some()
        && entry.command.is_none()
        && matches!(facts.effect, Effect::Write | Effect::Send)
    {
        add_unlisted_addresses(&mut facts, entry, args);
    }
    facts.dedup();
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
    for (path, access) in named {
        // Some agents take `@file` for `file`, so both readings count.
        for path in [Some(path), path.strip_prefix('@')].into_iter().flatten() {
            match path.strip_prefix("file://") {
                None if path.starts_with("http://") || path.starts_with("https://") => {
                    facts.contact("url", path);
                    facts.external = true;
                    if facts.effect == Effect::Read {
                        facts.effect = Effect::Send;
                        facts.intent = Some("fetch".into());
                        facts.tag("fetch");
                    }
                }
                local => workspace.touch(facts, folder, local.unwrap_or(path), access),
            }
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

/// Adds the email addresses in arguments that the entry does not list. Servers name their recipient
/// arguments differently, and a missed one would go unchecked.
fn add_unlisted_addresses(facts: &mut CallFacts, entry: &ToolEntry, args: &Value) {
    let listed = entry.control.iter().flatten().map(|(argument, _)| argument);
    let listed = listed.chain(entry.payload.iter().flatten());
    let listed: Vec<&str> = listed.filter_map(|argument| argument.split('.').next()).collect();
    // The sender's account, and the ids of calendars and messages, only look like recipients.
    let is_no_recipient = |name: &str| {
        let plain = name.to_ascii_lowercase().replace('_', "");
        ["from", "account", "accountid", "calendarid", "messageid", "inreplyto", "references"]
            .contains(&&*plain)
    };
    let others = args.as_object().into_iter().flatten();
    let others =
        others.filter(|(name, _)| !listed.contains(&name.as_str()) && !is_no_recipient(name));
    facts.controls.extend(values::addresses("another argument", others.map(|(_, value)| value)));
}

/// The values of an argument. `job.delivery.to` looks inside objects, and through lists of them.
fn select<'a>(args: &'a Value, name: &str) -> Vec<&'a Value> {
    match (args, args.get(name), name.split_once('.')) {
        (Value::Array(items), ..) => items.iter().flat_map(|item| select(item, name)).collect(),
        (_, Some(Value::Null), _) | (_, None, None) => Vec::new(),
        (_, Some(value), _) => vec![value],
        (_, None, Some((outer, inner))) => select(&args[outer], inner),
    }
}

fn strings<'a>(args: &'a Value, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let items = |value: &'a Value| value.as_array().map_or(std::slice::from_ref(value), |all| all);
    select(args, name).into_iter().flat_map(items).filter_map(Value::as_str)
}
