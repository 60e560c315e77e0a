//! A first draft of an entry, guessed from a tool's name and the names of its arguments.
//!
//! A name proves nothing, so a guess is only ever shown to the owner.

use std::collections::BTreeMap;

use super::tables::matches_any;
use super::{Access, Effect, ToolEntry};

/// Verbs with their effect and intent. Of several in one name the first row counts, so that
/// `get_and_delete` is no read.
const VERBS: [(&str, Effect, &str); 12] = [
    ("run|exec|execute|eval|shell|bash|sh|terminal|deploy|install|query", Effect::Execute, ""),
    ("delete|remove|cancel|drop|purge|erase|clear|trash", Effect::Destructive, "delete"),
    ("pay|transfer|refund|charge|buy", Effect::Send, "pay"),
    ("book|reserve", Effect::Send, "book"),
    ("share", Effect::Send, "share"),
    ("invite", Effect::Send, "invite"),
    ("publish|upload|submit", Effect::Send, "publish"),
    ("send|reply|forward|notify", Effect::Send, "message"),
    ("update|edit|set|change|rename|move|mark|close|merge", Effect::Write, "update"),
    ("create|add|write|append|save|insert|put", Effect::Write, "write"),
    ("get|list|read|search|find|view|show|describe|lookup|count|fetch", Effect::Read, ""),
    // Often a noun, as in `get_post`.
    ("post|comment", Effect::Send, "publish"),
];

const CONTROLS: [(&str, &str); 6] = [
    ("url|urls|*_url|uri|link|endpoint", "url"),
    ("cc|bcc|email|emails|*_email|attendees|participants", "email"),
    ("to|recipient|recipients|target|user|phone", "recipient"),
    ("channel|channel_id", "channel"),
    ("account|iban|payee", "account"),
    ("amount", "amount"),
];

const PAYLOADS: &str = "subject|title|body|text|message|content|description|comment";
const COMMANDS: &str = "command|commands|cmd|argv|cmdline|command_line|shell_command";
const FOLDERS: &str = "cwd|workdir|working_dir|working_directory";
const PATHS: &str = "path|paths|*_path|file|filename|directory";

/// `None` if the name has no verb that gives a hint.
pub fn propose(tool: &str, arguments: &[String]) -> Option<ToolEntry> {
    let name = snake_case(tool.rsplit("__").next().unwrap_or(tool));
    let (_, effect, intent) = VERBS
        .into_iter()
        .find(|(verbs, ..)| name.split(['_', '-', '.']).any(|word| matches_any(verbs, word)))?;
    if effect == Effect::Execute
        && let Some(entry) = shell(arguments)
    {
        return Some(entry);
    }
    let mut control = BTreeMap::new();
    let mut paths = BTreeMap::new();
    let mut payload = Vec::new();
    for argument in arguments {
        let name = snake_case(argument);
        let kind =
            CONTROLS.iter().find(|(known, _)| matches_any(known, &name)).map(|(_, kind)| *kind);
        let kind = kind.or(matches_any("id|*_id", &name).then_some(&name));
        if let Some(kind) = kind.filter(|kind| effect != Effect::Read || *kind == "url") {
            control.insert(argument.clone(), kind.to_owned());
        } else if matches_any(PATHS, &name) {
            let access = match effect {
                Effect::Read | Effect::Send => Access::Read,
                Effect::Destructive => Access::Delete,
                _ => Access::Write,
            };
            paths.insert(argument.clone(), access);
        } else if effect != Effect::Read && matches_any(PAYLOADS, &name) {
            payload.push(argument.clone());
        }
    }
    let fetches = effect == Effect::Read && !control.is_empty();
    let (effect, intent) = if fetches { (Effect::Send, "fetch") } else { (effect, intent) };
    Some(ToolEntry {
        effect: Some(effect),
        external: Some(true),
        intent: (!intent.is_empty()).then(|| intent.into()),
        tags: fetches.then(|| vec!["fetch".into()]),
        control: (!control.is_empty()).then_some(control),
        paths: (!paths.is_empty()).then_some(paths),
        payload: (!payload.is_empty()).then_some(payload),
        ..ToolEntry::default()
    })
}

/// The entry of a tool that takes a command line. The command decides its effect.
fn shell(arguments: &[String]) -> Option<ToolEntry> {
    let named =
        |names| arguments.iter().filter(move |it| matches_any(names, &snake_case(it))).cloned();
    let command = Vec::from_iter(named(COMMANDS));
    (!command.is_empty()).then(|| ToolEntry {
        command: Some(command),
        workdir: named(FOLDERS).next(),
        ..ToolEntry::default()
    })
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}
