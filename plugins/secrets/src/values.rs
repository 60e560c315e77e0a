//! Secrets that the call itself spells out, in a file's new text or in a message.

use hookgate_sdk::{Command, Effect, ToolCall, context, credentials};

use crate::exposure::{Act, Exposure, Subject};
use crate::{Secrets, masking, personal};

pub fn in_call(guard: &Secrets, call: &ToolCall) -> Vec<Exposure> {
    let writes = call.has_tag("file-edit");
    let publishes = call.has_tag("message")
        || call.has_tag("git-commit")
        || (call.effect() == Effect::Send && call.segments.is_empty() && !call.is_fetch());
    if !writes && !publishes {
        return Vec::new();
    }
    // Each value's kind, its text, and the file that it goes into.
    let real = credentials::secrets().into_iter().filter(|secret| secret.looks_real);
    let mut found: Vec<_> = real.map(|it| (masking::name(&it.kind), it.value, it.path)).collect();
    let has_masked = writes && masking::has_masked();
    let added = if guard.personal_data || has_masked { call.added_text() } else { Vec::new() };
    if guard.personal_data {
        let arguments = context::field("args").unwrap_or_default().replace("\\n", " ");
        let texts = added.iter().map(|added| (&added.text, Some(&added.path)));
        for (text, path) in texts.chain([(&arguments, None)]) {
            let data = personal::find(text).into_iter();
            found.extend(data.map(|(kind, place)| (kind, text[place].into(), path.cloned())));
        }
    }

    let ignored = if found.is_empty() { Default::default() } else { credentials::git_ignores() };
    // Outside a checkout, a file of the workspace may still end up in one.
    let is_shared = |path: &String| {
        let in_workspace = || call.paths.iter().any(|file| file.path == *path && file.in_workspace);
        ignored.get(path).map_or_else(in_workspace, |is_ignored| !is_ignored)
            && !guard.holds_credentials(path)
            && !guard.is_public(path)
    };
    let commands = if publishes && !found.is_empty() { call.commands() } else { Vec::new() };
    let mut exposures = Vec::new();
    found.dedup_by(|one, other| one.2.is_some() && one.2 == other.2);
    for (kind, value, path) in found {
        let act = match path {
            Some(path) => is_shared(&path).then_some(Act::Write(path)),
            None if !publishes => None,
            None if commands.is_empty() => Some(Act::Send(call.hosts.clone())),
            None => commands.iter().find_map(|command| published(command, &value)),
        };
        exposures.extend(act.map(|act| Exposure { subject: Subject::Value(kind), act }));
    }
    // The model has only seen the mask, and would write it over the value.
    let masked = added.into_iter().filter(|added| has_masked && added.text.contains(masking::MASK));
    for added in masked {
        exposures.push(Exposure { subject: Subject::Mask, act: Act::Write(added.path) });
    }
    exposures
}

fn published(command: &Command, value: &str) -> Option<Act> {
    if !command.arguments.iter().chain(&command.input).any(|word| word.contains(value)) {
        None
    } else if command.has_tag("git-commit") {
        Some(Act::Commit)
    } else {
        command.has_tag("message").then(|| Act::Send(command.hosts.clone()))
    }
}
