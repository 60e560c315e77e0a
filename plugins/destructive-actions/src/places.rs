//! What a path is worth, by where it lies and what it is called.

use hookgate_sdk::context;
use hookgate_sdk::project::{self, Folders, is_within};

/// What tools write, and write again. A `*` stands at one end.
const GENERATED: &str = "node_modules bower_components __pycache__ .venv venv .tox .nox .eggs \
    *.egg-info .cache *_cache *-cache .gradle .next .nuxt .output .svelte-kit .turbo .vite \
    .angular .astro .docusaurus .expo .dart_tool .terraform .serverless .build .nyc_output \
    .coverage htmlcov _build _site DerivedData Pods CMakeFiles cmake-build-* storybook-static \
    playwright-report test-results zig-out .stack-work .tmp .DS_Store Thumbs.db *.pyc *.pyo *.o \
    *.class *.tmp *.log *.orig *.rej *.swp *.bak *~ *.tsbuildinfo";

/// These are output too, unless they lie among the sources.
const USUALLY_GENERATED: &str = "build dist out target obj coverage vendor tmp temp scratch";
const SOURCES: &str = "src lib pkg internal cmd .git";

const SYSTEM: &str = "/bin /boot /dev /etc /lib /lib64 /sbin /usr /var/lib /System /Library \
    /private/etc";

pub struct Places<'a> {
    configured: &'a [String],
    folders: Folders,
    home: String,
    workspace: String,
}

pub fn check(pattern: &str) -> Result<(), String> {
    let is_path = pattern.starts_with('/') || pattern.starts_with("~/");
    let plain = if is_path { pattern } else { pattern.trim_matches('*') };
    let is_name = !plain.is_empty() && !plain.contains('/') && pattern.matches('*').count() < 2;
    if plain.contains('*') || !(is_path || is_name) {
        return Err(format!(
            "`disposable` has {pattern:?}, but takes a full path, or a name that may start \
             or end with `*`"
        ));
    }
    Ok(())
}

/// Whether it stands for all that a folder holds, or all that a search finds.
pub fn is_many(path: &str) -> bool {
    path.contains("**") || whole(path) != path
}

/// The folder, for a pattern that stands for all that it holds.
pub fn whole(path: &str) -> &str {
    match path.rsplit_once('/').unwrap_or((".", path)) {
        ("", "*" | ".*" | "*.*" | "**") => "/",
        (folder, "*" | ".*" | "*.*" | "**") => folder,
        _ => path,
    }
}

impl<'a> Places<'a> {
    pub fn new(configured: &'a [String]) -> Self {
        Places {
            configured,
            folders: project::folders(),
            home: context::field("home").unwrap_or_default(),
            workspace: context::cwd().unwrap_or_default(),
        }
    }

    pub fn is_temporary(&self, path: &str) -> bool {
        let is_configured = |folder: &String| match folder.strip_prefix("~/") {
            Some(rest) => is_within(path, &format!("{}/{rest}", self.home)),
            None => folder.starts_with('/') && is_within(path, folder),
        };
        !climbs(path)
            && (self.folders.is_temporary(whole(path)) || self.configured.iter().any(is_configured))
    }

    /// Whether it is build output, a cache or the like.
    pub fn is_generated(&self, path: &str) -> bool {
        if climbs(path) || self.is_broad(path) || self.is_system(path) {
            return false;
        }
        // A project may itself lie in a folder called `build`.
        let shared = parts(path).zip(parts(&self.workspace)).take_while(|(a, b)| a == b).count();
        let shared = if path.starts_with('/') { shared } else { 0 };
        let own = Vec::from_iter(parts(path).skip(shared));
        let is_inside = is_within(path, &self.workspace) || !path.starts_with('/');
        own.iter().enumerate().any(|(at, name)| {
            let is_among_sources = || own[..at].iter().any(|above| is_listed(SOURCES, above));
            // Elsewhere, `~/build/tool` is as likely to be somebody's project.
            let is_output = is_inside || (at > 0 && at + 1 == own.len());
            is_listed(GENERATED, name)
                || self.configured.iter().any(|pattern| matches(pattern, name))
                || (is_listed(USUALLY_GENERATED, name) && is_output && !is_among_sources())
        })
    }

    /// Whether it is the home folder, or at or near the top of the system's.
    pub fn is_broad(&self, path: &str) -> bool {
        let path = whole(path);
        let depth = parts(path).count();
        let is_top = (depth < 2 && path != self.workspace) || (depth == 2 && self.is_system(path));
        path.starts_with('/') && (is_top || is_within(&self.home, path))
    }

    /// Whether the system, the owner's account or a repository needs this one file.
    pub fn is_vital(&self, path: &str) -> bool {
        let in_home = path.strip_prefix(&self.home).and_then(|rest| rest.strip_prefix('/'));
        let is_setting = in_home.is_some_and(|rest| {
            let is_key =
                [".ssh/", ".gnupg/", ".aws/", ".kube/"].iter().any(|keys| rest.starts_with(keys));
            is_key || (rest.starts_with('.') && !rest.contains('/'))
        });
        let is_history = ["/.git/objects/", "/.git/refs/"].iter().any(|part| path.contains(part));
        (self.is_system(path) || is_setting || is_history) && !path.ends_with(".lock")
    }

    fn is_system(&self, path: &str) -> bool {
        let is_own = self.workspace != "/" && is_within(path, &self.workspace);
        !is_own && SYSTEM.split_ascii_whitespace().any(|folder| is_within(path, folder))
    }
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !part.is_empty())
}

/// The host resolves `..` wherever it can, so what is left may lead anywhere.
fn climbs(path: &str) -> bool {
    parts(path).any(|part| part == "..")
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|pattern| matches(pattern, name))
}

fn matches(pattern: &str, name: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => name.ends_with(end),
        (_, Some(start)) => name.starts_with(start),
        _ => pattern == name,
    }
}
