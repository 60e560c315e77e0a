//! What kind of file a path names.

use std::sync::LazyLock;

use hookgate_sdk::{PathUse, agents, context};

use crate::glob;
use crate::path_patterns::{self, AnyDepth};
use crate::settings::Settings;

/// Folders that hold files from other people.
const INBOXES: &[&str] = &["downloads", "attachments", "mail downloads"];
/// Below one of these in the workspace, a source file in `downloads` or the like is project code.
const SOURCE_FOLDERS: &[&str] = &[
    "src",
    "app",
    "lib",
    "pkg",
    "internal",
    "test",
    "tests",
    "spec",
    "templates",
    "views",
    "components",
];
const SOURCE_ENDINGS: &str =
    "c cpp cs css erb ex go h html java jinja js jsx kt php py rb rs svelte swift ts tsx vue";
/// The formats that other people's files come in.
const DOCUMENTS: &[&str] = &[
    "*.pdf", "*.doc", "*.docx", "*.xls", "*.xlsx", "*.ppt", "*.pptx", "*.odt", "*.ods", "*.odp",
    "*.rtf", "*.eml", "*.msg", "*.mbox", "*.ics",
];

const RUNS_BY_ITSELF: &str = include_str!("../data/runs-by-itself.txt");

pub fn is_untrusted(settings: &Settings, path: &str) -> bool {
    static LISTED: LazyLock<AnyDepth> = LazyLock::new(|| AnyDepth::new(DOCUMENTS));
    is_received(settings, path) || LISTED.covers(&glob::parts(path))
}

/// Whether the file is untrusted because of its folder, whatever its format.
pub fn is_received(settings: &Settings, path: &str) -> bool {
    static LISTED: LazyLock<AnyDepth> = LazyLock::new(|| {
        let of_agents = agents::paths().inboxes.iter().map(String::as_str);
        AnyDepth::new(INBOXES.iter().copied().chain(of_agents))
    });
    let mut parts = glob::parts(path);
    let ending = path.rsplit('.').next().unwrap_or_default();
    let workspace = context::cwd().unwrap_or_default();
    let top = glob::parts(&workspace);
    if !top.is_empty() && parts.starts_with(&top) {
        let is_folder = parts.last().is_some_and(|name| !name.contains('.'));
        let is_source = is_folder || SOURCE_ENDINGS.split(' ').any(|known| known == ending);
        let source = parts.iter().rposition(|part| SOURCE_FOLDERS.contains(part));
        parts.truncate(source.filter(|at| is_source && *at >= top.len()).unwrap_or(parts.len()));
        // The owner chose the workspace, so the folders above it do not count. It may be an inbox.
        let is_inbox = |length: usize| LISTED.covers(&top[top.len().saturating_sub(length)..]);
        if !is_inbox(1)
            && (!is_inbox(2) || LISTED.covers(&top[top.len().saturating_sub(2)..top.len() - 1]))
        {
            parts.drain(..top.len());
        }
    }
    LISTED.covers(&parts) || path_patterns::restrict(&settings.untrusted_paths, path)
}

/// Whether the file steers an agent or runs by itself. The built-in patterns match only below the
/// workspace, which may itself be inside an agent's folder.
pub fn is_protected(settings: &Settings, file: &PathUse) -> bool {
    is_protected_below(&in_workspace(file))
        || path_patterns::restrict(&settings.protected_paths, &file.path)
}

/// By the built-in patterns, for a path that starts at the top of a checkout.
pub fn is_protected_below(parts: &[&str]) -> bool {
    static LISTED: LazyLock<AnyDepth> = LazyLock::new(|| {
        let of_agents = agents::paths().steering.iter().map(String::as_str);
        AnyDepth::new(of_agents.chain(RUNS_BY_ITSELF.lines()))
    });
    // Agents keep their worktrees in their own folder, and each is a checkout in turn.
    let parts = match parts {
        [top, "worktrees", _, below @ ..] if !top.starts_with(".git") => below,
        _ => parts,
    };
    let is_workspace_file = |file_name: &String| match parts {
        [name] => name.eq_ignore_ascii_case(file_name),
        _ => parts.last() == Some(&file_name.as_str()),
    };
    let is_react_hook = matches!(parts, ["hooks", name] if is_react_hook(name));
    agents::paths().steering_at_root.iter().any(is_workspace_file)
        || (!is_react_hook && LISTED.covers(parts))
}

/// `useAuth.ts` or `use-auth.ts`, but not `user-prompt.ts`.
fn is_react_hook(name: &str) -> bool {
    let opens = |rest: &str| rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '-');
    name.strip_prefix("use").is_some_and(opens)
        && [".ts", ".tsx", ".js", ".jsx"].iter().any(|ending| name.ends_with(ending))
}

pub fn is_note(settings: &Settings, file: &PathUse) -> bool {
    let (in_home, in_project): (Vec<_>, Vec<_>) =
        agents::paths().memory.iter().partition(|pattern| pattern.starts_with(['~', '/']));
    path_patterns::permit(&settings.memory_paths, file)
        || if file.in_workspace {
            AnyDepth::new(in_project).covers(&in_workspace(file)) && !is_protected(settings, file)
        } else {
            path_patterns::permit(&in_home, file)
        }
}

fn in_workspace(file: &PathUse) -> Vec<&str> {
    let workspace = context::cwd().unwrap_or_default();
    let parts = glob::parts(&file.path);
    let root = glob::parts(&workspace);
    let below = if parts.starts_with(&root) { root.len() } else { 0 };
    glob::parts(&file.path).split_off(below)
}
