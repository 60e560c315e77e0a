//! The fields that say where an event holds secrets, and which files git would commit.

use std::path::Path;

use hookgate_tools::{Access, CallFacts, Checkout};
use serde::Serialize;
use serde_json::{Value, json};

use super::HostImports;
use crate::event::Hook;
use crate::redact::keys::{self, Secret};

#[derive(Serialize)]
struct Placed<'a> {
    #[serde(flatten)]
    secret: Secret<'a>,
    /// The file to which the call adds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
}

impl HostImports {
    /// The secrets in the text that this guard was given. Before a call, those in the text that it
    /// adds to files, and then those in its arguments.
    pub(super) fn secrets(&self) -> String {
        let event = &self.context.event;
        let mut texts = Vec::new();
        match self.context.call.as_ref().filter(|_| event.hook == Hook::BeforeToolCall) {
            Some(call) => {
                let added = call.facts.details.added_text.iter();
                texts.extend(added.map(|added| (Some(&added.path[..]), &added.text[..])));
                strings(&event.args, &mut |text| texts.push((None, text)));
            }
            None => texts.push((None, self.findings.text())),
        }
        let found = texts.into_iter().flat_map(|(path, text)| {
            keys::find(text).into_iter().map(move |secret| Placed { secret, path })
        });
        serde_json::to_string(&found.collect::<Vec<_>>()).unwrap_or_default()
    }
}

fn strings<'a>(value: &'a Value, each: &mut dyn FnMut(&'a str)) {
    match value {
        Value::String(text) => each(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, each)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, each)),
        _ => {}
    }
}

/// For each file that the call writes in a checkout, whether git ignores it.
pub fn git_ignores(call: &CallFacts) -> String {
    let written = call.paths.iter().filter(|file| file.access == Access::Write);
    let known = written.filter_map(|file| {
        let path = Path::new(&file.path);
        Some((file.path.clone(), Checkout::find(path)?.ignores(path).into()))
    });
    Value::Object(known.collect()).to_string()
}

/// The new files of the checkout in which the call first runs `git add`, or else of the workspace.
pub fn new_files(call: Option<&CallFacts>, workspace: Option<&str>) -> Option<String> {
    let mut commands = call.iter().flat_map(|call| &call.details.commands);
    let folder = match commands.find(|command| command.name == ["git", "add"]) {
        Some(command) => command.folder.as_deref(),
        None => workspace,
    };
    let files = Checkout::find(Path::new(folder?))?.new_files()?;
    Some(json!(Vec::from_iter(files.iter().map(|file| file.to_string_lossy()))).to_string())
}
