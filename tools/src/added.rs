//! The text that an editing tool adds to files.

use std::collections::HashSet;

use serde_json::Value;

use crate::arguments::strings;
use crate::paths::{Folder, Workspace};
use crate::{Access, AddedText, CallFacts, ToolEntry, patch};

pub(crate) fn add(
    facts: &mut CallFacts,
    entry: &ToolEntry,
    args: &Value,
    folder: &Folder,
    workspace: &Workspace,
) {
    let patches: Vec<_> =
        entry.patch.iter().flatten().flat_map(|name| strings(args, name)).collect();
    for (path, text) in patches.iter().flat_map(|text| patch::added_text(text)) {
        facts.details.added_text.push(AddedText { path: workspace.name(folder, path), text });
    }
    let written = facts.paths.iter().find(|file| file.access == Access::Write);
    if let Some(file) = written.filter(|_| patches.is_empty() && entry.command.is_none()) {
        let mut lines = Vec::new();
        new_lines(args, &mut lines);
        if !lines.is_empty() {
            let added = AddedText { path: file.path.clone(), text: lines.join("\n") };
            facts.details.added_text.push(added);
        }
    }
}

/// Editing tools agree on their arguments' names: `content` or `text`, or a pair `old…` and `new…`,
/// which may stand in a list of edits.
fn new_lines<'a>(args: &'a Value, lines: &mut Vec<&'a str>) {
    let fields = args.as_object().into_iter().flatten();
    let texts =
        fields.clone().filter_map(|(name, value)| Some((name.to_lowercase(), value.as_str()?)));
    let (old, other): (Vec<_>, Vec<_>) = texts.partition(|(name, _)| name.starts_with("old"));
    let old: HashSet<&str> = old.iter().flat_map(|(_, text)| text.lines()).collect();
    let is_new = |name: &str| ["new", "content", "text"].iter().any(|word| name.contains(word));
    let new = other.iter().filter(|(name, _)| is_new(name)).flat_map(|(_, text)| text.lines());
    lines.extend(new.filter(|line| !old.contains(line)));
    let edits = fields.filter_map(|(_, value)| value.as_array()).flatten();
    edits.for_each(|edit| new_lines(edit, lines));
}
