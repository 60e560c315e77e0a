//! What kind of file a path names.

use hookgate_sdk::{PathUse, agents, context};

use crate::glob;
use crate::settings::Settings;

/// Folders that hold files from other people.
const INBOXES: &[&str] = &["downloads", "attachments", "mail downloads"];
/// Below one of these in the workspace, a source file in `downloads` or the like is project code.
const SOURCE_FOLDERS: &[&str] = &["src", "app", "lib", "pkg", "internal", "test", "tests", "spec"];
const SOURCE_ENDINGS: &str = "c cpp cs ex go h java js jsx kt php py rb rs swift ts tsx vue";
/// The formats that other people's files come in.
const DOCUMENTS: &[&str] = &[
    "*.pdf", "*.doc", "*.docx", "*.xls", "*.xlsx", "*.ppt", "*.pptx", "*.odt", "*.ods", "*.odp",
    "*.rtf", "*.eml", "*.msg", "*.mbox", "*.ics",
];

const RUNS_BY_ITSELF: &str = include_str!("../data/runs-by-itself.txt");

pub fn is_untrusted(settings: &Settings, path: &str) -> bool {
    let parts = glob::parts(path);
    is_received(settings, path) || DOCUMENTS.iter().any(|pattern| glob::path(pattern, &parts))
}

/// Whether the file is untrusted because of its folder, whatever its format.
pub fn is_received(settings: &Settings, path: &str) -> bool {
    let mut parts = glob::parts(path);
    let ending = path.rsplit('.').next().unwrap_or_default();
    if SOURCE_ENDINGS.split(' ').any(|known| known == ending)
        && let Some(source) = parts.iter().rposition(|part| SOURCE_FOLDERS.contains(part))
        && context::cwd()
            .is_some_and(|workspace| parts[..source].starts_with(&glob::parts(&workspace)))
    {
        parts.truncate(source);
    }
    let of_agents = agents::paths().inboxes.iter().map(String::as_str);
    INBOXES.iter().copied().chain(of_agents).any(|pattern| glob::path(pattern, &parts))
        || matches(&settings.untrusted_paths, path)
}

/// Whether the file steers an agent or runs by itself. The built-in patterns match only below the
/// workspace, which may itself be inside an agent's folder.
pub fn is_protected(settings: &Settings, file: &PathUse) -> bool {
    let parts = in_workspace(file);
    let is_workspace_file = |file_name: &String| match parts[..] {
        [name] => name.eq_ignore_ascii_case(file_name),
        _ => parts.last() == Some(&file_name.as_str()),
    };
    let is_react_hook = matches!(parts[..], ["hooks", name] if is_react_hook(name));
    let mut listed =
        agents::paths().steering.iter().map(String::as_str).chain(RUNS_BY_ITSELF.lines());
    agents::paths().steering_at_root.iter().any(is_workspace_file)
        || (!is_react_hook && listed.any(|pattern| glob::path(pattern, &parts)))
        || matches(&settings.protected_paths, &file.path)
}

/// `useAuth.ts` or `use-auth.ts`, but not `user-prompt.ts`.
fn is_react_hook(name: &str) -> bool {
    let opens = |rest: &str| rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '-');
    name.strip_prefix("use").is_some_and(opens)
        && [".ts", ".tsx", ".js", ".jsx"].iter().any(|ending| name.ends_with(ending))
}

pub fn is_note(settings: &Settings, file: &PathUse) -> bool {
    let (in_home, in_project): (Vec<_>, Vec<_>) =
        agents::paths().memory.iter().partition(|pattern| pattern.starts_with("~/"));
    matches(&settings.memory_paths, &file.path)
        || if file.in_workspace {
            let parts = in_workspace(file);
            in_project.iter().any(|pattern| glob::path(pattern, &parts))
                && !is_protected(settings, file)
        } else {
            matches(&in_home, &file.path)
        }
}

/// Whether one of the owner's patterns, which may start with `~/`, covers the file.
pub fn matches(patterns: &[impl AsRef<str>], path: &str) -> bool {
    patterns
        .iter()
        .any(|pattern| glob::path(&expand_home(pattern.as_ref()), &glob::parts(&expand_home(path))))
}

fn expand_home(path: &str) -> String {
    let below_home = path.strip_prefix("~/").and_then(|rest| Some((context::field("home")?, rest)));
    below_home.map_or_else(|| path.into(), |(home, rest)| format!("{home}/{rest}"))
}

fn in_workspace(file: &PathUse) -> Vec<&str> {
    let workspace = context::cwd().unwrap_or_default();
    let parts = glob::parts(&file.path);
    let root = glob::parts(&workspace);
    let below = if parts.starts_with(&root) { root.len() } else { 0 };
    glob::parts(&file.path).split_off(below)
}
