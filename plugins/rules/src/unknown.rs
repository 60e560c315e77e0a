//! Says when rules cannot judge a call, since the host does not know what its tool does.

use hookgate_sdk::state::Scope;
use hookgate_sdk::{Effect, Finding};

use crate::field::Field;
use crate::rule::{Hook, Rule};
use crate::subject::{Subject, is_named};

/// The tools that this conversation has been told about.
const TOLD: &str = "unknown-tools";
const MAX_TOLD: usize = 64;

/// Reports once for each tool that seems to take a command or a file, if a rule reads those.
pub fn report(rules: &[Rule], subject: &Subject) {
    let Some(call) = subject.call.filter(|call| call.effect() == Effect::Unknown) else { return };
    let is_blind = |rule: &&Rule| {
        rule.hook == Hook::BeforeToolCall
            && rule.tool.as_ref().is_none_or(|name| is_named(&call.tool, name))
            && rule.fields().any(|field| is_missed(field, subject))
    };
    let Some(rule) = rules.iter().find(is_blind) else { return };
    let mut told: Vec<String> = Scope::Session.get(TOLD).unwrap_or_default();
    let tool = String::from_iter(call.tool.chars().take(100));
    if told.contains(&tool) || told.len() == MAX_TOLD {
        return;
    }
    let message = format!(
        "hookgate does not know the tool `{tool}`, so rules such as `{}` cannot see what it does.",
        rule.name
    );
    let fix = "Run `hookgate tools --propose`, and add the entry to the config.";
    Finding::new("unknown-tool", message).fix(fix).report();
    told.push(tool);
    Scope::Session.set(TOLD, &told);
}

/// Whether an argument's name suggests a value for this field, which only the catalogue can give.
fn is_missed(field: &Field, subject: &Subject) -> bool {
    let hints: &[&str] = match field {
        Field::Command | Field::PushBranch => &["command", "cmd"],
        Field::Path | Field::ReadPath | Field::WrittenPath | Field::AddedText => {
            &["command", "cmd", "path", "file", "filename"]
        }
        _ => return false,
    };
    let names = subject.args().as_object().into_iter().flat_map(|args| args.keys());
    names
        .map(|name| name.to_lowercase())
        .any(|name| hints.iter().any(|hint| name.trim_end_matches('s').ends_with(hint)))
}
