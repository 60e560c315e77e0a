//! Paths as the file system will read them: `~`, `..` and symbolic links resolved.

use std::cell::{Cell, OnceCell};
use std::path::{Component, Path, PathBuf};

use globset::Glob;

use super::{Access, CallFacts, PathUse};

/// The kernel's limits. A path past them cannot be opened.
const MAX_LINKS: usize = 40;
pub(crate) const MAX_PATH_BYTES: usize = 4096;
/// How many disk look-ups one call may make. Later paths count as outside the workspace.
const MAX_LOOKUPS: usize = 20_000;
/// How many hidden files are listed for one pattern.
const MAX_MATCHES: usize = 32;

/// Where relative paths start: `None` after a change to a folder that is not known.
pub(crate) type Folder = Option<PathBuf>;

pub(crate) struct Workspace<'a> {
    /// Empty if the event names no workspace; paths then stay relative.
    root: PathBuf,
    real_root: OnceCell<Option<PathBuf>>,
    home: Option<&'a str>,
    lookups: Cell<usize>,
}

impl<'a> Workspace<'a> {
    pub fn new(cwd: Option<&str>, home: Option<&'a str>) -> Self {
        let mut workspace = Workspace {
            root: PathBuf::new(),
            real_root: OnceCell::new(),
            home,
            lookups: Cell::new(0),
        };
        let root = cwd.and_then(|cwd| workspace.enter(&None, cwd));
        workspace.root = root.map(|root| normalize(&root)).unwrap_or_default();
        workspace
    }

    pub fn root(&self) -> Folder {
        Some(self.root.clone())
    }

    pub fn home(&self) -> Option<&'a str> {
        self.home
    }

    /// Whether `path` is inside the workspace, without following symlinks.
    pub fn contains(&self, path: &Path) -> bool {
        let path = normalize(path);
        path.strip_prefix(&self.root).is_ok_and(|rest| !rest.has_root() && !rest.starts_with(".."))
    }

    /// Joins `path` to `folder`, expanding `~` but keeping `..`.
    pub fn enter(&self, folder: &Folder, path: &str) -> Folder {
        match path.strip_prefix('~') {
            _ if path.len() > MAX_PATH_BYTES => None,
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                Some(Path::new(self.home?).join(rest.trim_start_matches('/')))
            }
            Some(_) => None,
            None if Path::new(path).has_root() => Some(path.into()),
            None => Some(folder.as_ref()?.join(path)),
        }
    }

    /// The path as it would be listed first among a call's paths.
    pub fn name(&self, folder: &Folder, path: &str) -> String {
        self.enter(folder, path)
            .map_or(path.into(), |path| normalize(&path).to_string_lossy().into())
    }

    /// Records a use of `path`. If it goes through a symlink, the real path is recorded too.
    pub fn touch(&self, facts: &mut CallFacts, folder: &Folder, path: &str, access: Access) {
        let Some(joined) = self.enter(folder, path) else {
            return facts.touch_unknown(path, access);
        };
        let named = normalize(&joined);
        let real = self.resolve(&joined);
        let real_root = self.real_root.get_or_init(|| self.resolve(&self.root));
        let inside = real.as_ref().zip(real_root.as_ref()).and_then(|(real, root)| {
            let rest = real.strip_prefix(root).ok()?;
            (!rest.has_root() && !rest.starts_with("..")).then(|| normalize(&self.root.join(rest)))
        });
        let in_workspace = inside.is_some();
        let target = inside.or(real).filter(|target| *target != named);
        for path in [Some(named), target].into_iter().flatten() {
            let path =
                if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy() };
            facts.paths.push(PathUse { path: path.into_owned(), access, in_workspace });
        }
    }

    /// Records a read of each hidden file that a pattern such as `.e*` stands for on the disk. The
    /// pattern itself does not show that it reads `.env`.
    pub fn touch_hidden_matches(&self, facts: &mut CallFacts, folder: &Folder, pattern: &str) {
        let Some(path) = self.enter(folder, pattern).filter(|path| path.has_root()) else { return };
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.filter(|name| name.starts_with('.') && name.len() < 256);
        let Some(glob) = name.and_then(|name| Glob::new(name).ok()) else { return };
        let Some(entries) = path.parent().and_then(|parent| parent.read_dir().ok()) else { return };
        let matcher = glob.compile_matcher();
        // Half of the look-ups are left for the paths that the call spells out.
        let entries = entries.flatten().take((MAX_LOOKUPS / 2).saturating_sub(self.lookups.get()));
        let entries = entries.inspect(|_| self.lookups.set(self.lookups.get() + 1));
        let matches = entries.filter(|entry| matcher.is_match(entry.file_name()));
        let mut files = Vec::from_iter(matches.map(|entry| entry.path()));
        files.sort();
        for file in files.iter().take(MAX_MATCHES) {
            self.touch(facts, folder, &file.to_string_lossy(), Access::Read);
        }
    }

    /// Follows symlinks, even dangling ones, since a write goes through those too.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        if !path.has_root() {
            return Some(normalize(path));
        }
        let mut real = PathBuf::new();
        let mut rest = path.to_owned();
        for _ in 0..MAX_LINKS {
            let mut parts = rest.components();
            let link = loop {
                let Some(part) = parts.next() else { return Some(real) };
                push(&mut real, part);
                self.lookups.set(self.lookups.get() + 1);
                // What is under /proc depends on which process looks, as with /proc/self.
                if self.lookups.get() > MAX_LOOKUPS || real == Path::new("/proc") {
                    return None;
                }
                if let Ok(link) = real.read_link() {
                    break link;
                }
            };
            real.pop();
            rest = link.join(parts.as_path());
        }
        None
    }
}

/// The path in a `file:` URL, with its escapes decoded.
pub(crate) fn of_file_url(text: &str) -> Option<String> {
    let url = url::Url::parse(text).ok().filter(|url| url.scheme() == "file")?;
    let decoded = url.to_file_path().map(|path| path.to_string_lossy().into_owned());
    // "File: see below" is prose.
    text.contains(":/").then(|| decoded.unwrap_or_else(|()| url.path().into()))
}

/// The patterns that a search's `*.{js,ts}` or `*.js,*.ts` stands for. `!a` leaves files out, and
/// stands for none.
pub(crate) fn choices(glob: &str) -> impl Iterator<Item = String> {
    let braced =
        glob.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let (start, (list, end)) = braced.unwrap_or(("", (glob, "")));
    let all = list.split(',').map(move |choice| format!("{start}{choice}{end}"));
    all.filter(|pattern| !pattern.is_empty() && !pattern.starts_with('!'))
}

/// Removes `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    path.components().for_each(|part| push(&mut normal, part));
    normal
}

fn push(path: &mut PathBuf, part: Component) {
    match part {
        Component::CurDir => {}
        Component::ParentDir if path.file_name().is_some() || path.has_root() => {
            path.pop();
        }
        _ => path.push(part),
    }
}
