//! The files that a patch touches, in the `*** Begin Patch` form or as a unified diff.

use super::Access;

const HEADERS: [(&str, Access); 5] = [
    ("add file", Access::Write),
    ("update file", Access::Write),
    ("delete file", Access::Delete),
    ("move to", Access::Write),
    ("move file", Access::Write),
];

pub(super) fn files(patch: &str) -> Vec<(&str, Access)> {
    let mut files = Vec::new();
    let mut previous = "";
    // Agents accept indented headers and loose spacing, so this is at least as lenient.
    for line in patch.lines().map(str::trim) {
        if let Some((header, path)) = line.strip_prefix("***").and_then(|l| l.split_once(':')) {
            let header = header.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
            let access = HEADERS.iter().find(|(known, _)| *known == header).map(|known| known.1);
            match (access, path.split_once("->")) {
                (Some(_), Some((from, to))) if header == "move file" => {
                    files.extend([(from.trim(), Access::Write), (to.trim(), Access::Write)]);
                }
                (Some(access), _) => files.push((path.trim(), access)),
                (None, _) => {}
            }
        } else if let (Some(old), Some(new)) =
            (previous.strip_prefix("--- "), line.strip_prefix("+++ "))
        {
            files.push(match diff_path(new, "b/") {
                "/dev/null" => (diff_path(old, "a/"), Access::Delete),
                new => (new, Access::Write),
            });
        } else if let Some(path) = line.strip_prefix("rename to ") {
            files.push((path, Access::Write));
        }
        previous = line;
    }
    files
}

/// The lines that the patch adds, by file.
pub(super) fn added_text(patch: &str) -> Vec<(&str, String)> {
    let mut added: Vec<(&str, String)> = Vec::new();
    let mut previous = "";
    for line in patch.lines() {
        let is_header = line.starts_with("+++ ") && previous.starts_with("--- ");
        if is_header {
            added.push((diff_path(&line[4..], "b/"), String::new()));
        } else if let (Some(new), Some((_, text))) = (line.strip_prefix('+'), added.last_mut()) {
            text.extend([if text.is_empty() { "" } else { "\n" }, new]);
        } else if let Some((path, Access::Write)) = files(line).pop() {
            added.push((path, String::new()));
        }
        previous = line;
    }
    added.retain(|(_, text)| !text.is_empty());
    added
}

fn diff_path<'a>(header: &'a str, side: &str) -> &'a str {
    let path = header.split('\t').next().unwrap_or(header).trim_matches('"');
    path.strip_prefix(side).unwrap_or(path)
}
