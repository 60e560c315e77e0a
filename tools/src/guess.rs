//! Whether an MCP tool that is in no catalogue only reads. A name proves nothing, so any doubt
//! leaves the tool unknown, and the call is tagged `guessed`.

use serde_json::Value;

use crate::arguments::snake_case;
use crate::tables::matches_any;
use crate::{Access, Effect, ToolEntry};

const READS: &str = "get|list|read|search|find|view|show|describe|lookup|count|inspect";
/// Words that show a second action, or a language in which one can be written.
const ACTS: &str = "and|or|then|replace|delete|remove|create|update|write|set|send|save|edit|apply|\
    mark|clear|reset|lock|claim|pop|exec|execute|eval|query|sql|graphql|cypher|download|export";
/// Words in the name of an argument that holds code, chooses an action, or says where output goes.
const ACTING_ARGUMENTS: &str = "command|cmd|script|sql|statement|mutation|pipeline|expression|\
    function|action|method|operation|op|output|out|dest|destination|save|write|create|update|\
    delete|remove|replace|replacement|mark|fix|apply|send|notify";
/// How code starts, in an argument such as `query`.
const STATEMENTS: &str = "insert|update|delete|drop|alter|create|truncate|merge|grant|mutation*";
const PATHS: [&str; 6] = ["path", "paths", "file", "filename", "filePath", "relativePath"];

/// The entry for this call, if its name and arguments both look like those of a read.
pub fn entry(name: &str, args: &Value) -> Option<ToolEntry> {
    let (server, tool) = crate::mcp::split(name)?;
    let (server, tool) = (snake_case(server), snake_case(tool));
    let parts: Vec<_> = words(&tool).collect();
    // The verb may follow its subject, as in `pods_list` and `jira_get_issue`.
    let is_subject = |word: &str| {
        (word.ends_with('s') && !word.ends_with("ss")) || words(&server).any(|own| own == word)
    };
    let reads = match parts[..] {
        [verb, ..] if matches_any(READS, verb) => true,
        [subject, verb, ..] => verb == "get" || (is_subject(subject) && matches_any(READS, verb)),
        _ => false,
    };
    let acts = parts.iter().any(|word| matches_any(ACTS, word)) || may_act(args);
    (reads && !acts && (args.is_object() || args.is_null())).then(|| ToolEntry {
        effect: Some(Effect::Read),
        tags: Some(vec!["guessed".into()]),
        paths: Some(PATHS.iter().map(|name| ((*name).into(), Access::Read)).collect()),
        ..ToolEntry::default()
    })
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['_', '-', '.'])
}

fn may_act(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.iter().any(|(name, value)| {
            let name = snake_case(name);
            let is_off = matches!(value, Value::Null | Value::Bool(false));
            let acts = name == "code" || words(&name).any(|it| matches_any(ACTING_ARGUMENTS, it));
            (acts && !is_off) || may_act(value)
        }),
        Value::Array(items) => items.iter().any(may_act),
        Value::String(text) => text.split(';').any(|statement| {
            let first = statement.trim_start().split_once(char::is_whitespace);
            first.is_some_and(|(word, _)| matches_any(STATEMENTS, &word.to_ascii_lowercase()))
        }),
        _ => false,
    }
}
