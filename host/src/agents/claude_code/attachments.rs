//! What Claude Code puts before the model along with a prompt. None of it fires a tool hook.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::agents::adapter::{Attachment, Payload, context_files};

/// Further files are reported together and without their text, so that a long list takes no longer.
const MAX_READ_FILES: usize = 16;

pub fn of_prompt(payload: &Payload) -> Vec<Attachment> {
    let prompt = payload.prompt.as_deref().unwrap_or_default();
    let cwd = Path::new(payload.cwd.as_deref().unwrap_or_default());
    let mut names = mentions(prompt);
    let resources = names.iter().filter_map(|name| {
        let (server, uri) = name.split_once(':').filter(|(_, uri)| uri.contains(":/"))?;
        let args = json!({ "server": server, "uri": uri });
        Some(Attachment { tool: "ReadMcpResourceTool", args, text: String::new() })
    });
    let mut attachments: Vec<_> = resources.take(MAX_READ_FILES).collect();

    // A skill can attach the files that it is given, with `@$ARGUMENTS` in its text.
    if prompt.starts_with('/') {
        names.extend(prompt.split_whitespace().skip(1).chain(prompt.split('"').skip(1).step_by(2)));
    }
    let files: BTreeSet<_> = names.into_iter().filter_map(|name| find(cwd, name)).collect();
    let mut files = files.into_iter();
    let read = |path, text| Attachment { tool: "Read", args: json!({ "file_path": path }), text };
    for file in files.by_ref().take(MAX_READ_FILES) {
        let text = context_files::read(&file).filter(|text| !text.contains('\0'));
        attachments.push(read(json!(file.to_string_lossy()), text.unwrap_or_default()));
    }
    let mut unread: Vec<_> = files.map(|file| file.to_string_lossy().into_owned()).collect();
    // An editor or the SDK can send a document that has no name.
    let mut sent = payload.attachments.as_array().into_iter().flatten();
    if sent.any(|attachment| attachment["media_type"] == "application/pdf") {
        unread.push("attachment.pdf".into());
    }
    attachments.extend((!unread.is_empty()).then(|| read(json!(unread), String::new())));
    attachments
}

/// What follows each `@` that starts a word: text in quotes, or the rest of the word.
fn mentions(prompt: &str) -> Vec<&str> {
    const MAX_PATH_BYTES: usize = 4096;
    let mention = |(at, _)| {
        let before = prompt[..at].chars().next_back();
        // Chinese and Japanese put no space after their punctuation.
        if before.is_some_and(|before| before.is_ascii() && !before.is_whitespace()) {
            return None;
        }
        let rest = &prompt[at + 1..prompt.floor_char_boundary(at + MAX_PATH_BYTES)];
        match rest.strip_prefix('"') {
            Some(quoted) => Some(quoted.split_once('"')?.0),
            None => rest.split(char::is_whitespace).next(),
        }
    };
    prompt.match_indices('@').filter_map(mention).collect()
}

/// The file or folder that `name` stands for, without a range of lines or the punctuation after it.
fn find(cwd: &Path, name: &str) -> Option<PathBuf> {
    let whole = name.split('#').next()?;
    let bare = whole.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    [name, whole, bare].into_iter().filter(|name| !name.is_empty()).find_map(|name| {
        let path = match name.strip_prefix("~/") {
            Some(rest) => std::env::home_dir()?.join(rest),
            None => cwd.join(name),
        };
        path.exists().then_some(path)
    })
}
