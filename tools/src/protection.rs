//! Self-protection: whether a call may change hookgate's files or the agents' files that register
//! it, or give one of the owner's commands.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::environment::Environment;
use crate::facts::{Access, CallFacts, Effect, PathUse};
use crate::paths::{Workspace, normalize};
use crate::repository;

/// Where a repository keeps its own rules, from any of its folders.
pub const REPOSITORY_RULES: &str = ".hookgate/rules.toml";

/// Text that points to hookgate's files where no path can be worked out, as in inline code.
const MENTIONS: [&str; 7] = [
    "hookgate.toml",
    ".config/hookgate",
    "state/hookgate",
    "HOOKGATE_HOME",
    "HOOKGATE_CONFIG",
    "HOOKGATE_MANAGED",
    "_HOME/hookgate",
];

pub struct Protection<'a> {
    pub environment: &'a Environment,
    /// Every protected file, with and without symlinks resolved. Computed on first use.
    pub resolved: &'a OnceLock<Vec<PathBuf>>,
}

impl Protection<'_> {
    pub fn is_owner_command(&self, text: &str) -> bool {
        (self.environment.is_owner_command)(text)
    }

    /// Whether `text` names a protected file by its usual name.
    pub fn is_mentioned(&self, text: &str) -> bool {
        MENTIONS.iter().any(|mention| text.contains(mention))
            || self.registrations().any(|file| text.contains(&*file.to_string_lossy()))
    }

    /// The files that count in any home folder or project: the agents' registrations, such as
    /// `.AGENT/hooks.json`, and a repository's rules.
    fn registrations(&self) -> impl Iterator<Item = PathBuf> {
        let of_agents = self.environment.agents.iter().flat_map(|agent| {
            let files = agent.registrations.iter().map(|file| Path::new(agent.folder).join(file));
            files.filter(|file| file.is_relative()).map(|file| normalize(&file))
        });
        of_agents.chain([REPOSITORY_RULES.into()])
    }

    pub fn is_changed_by(&self, call: &CallFacts) -> bool {
        let mut changed = call.paths.iter().filter(|used| used.access != Access::Read);
        let code = call.segments.iter().filter(|segment| {
            let enters = segment.argv.first().is_some_and(|name| name == "cd");
            segment.effect == Effect::Execute || (enters && call.effect == Effect::Execute)
        });
        changed.any(|used| self.is_hit(used))
            || call.segments.iter().any(|segment| self.fills_an_agents_folder(&segment.argv))
            || code.flat_map(|segment| &segment.argv).any(|word| self.is_named_in(word))
    }

    /// Whether git, rewriting the checkout that `folder` is in, may change a loaded bundle. A
    /// project that only keeps one in a subfolder is left out, or each change of branch would count.
    pub fn checkout_has_bundle(&self, folder: &Path, workspace: &Workspace) -> bool {
        let files = self.all().iter().filter(|path| path.ends_with("bundle.toml"));
        let mut bundles = files.filter_map(|file| file.parent()).peekable();
        let Some(folder) = bundles.peek().and_then(|_| workspace.resolve(folder)) else {
            return false;
        };
        let root = checkout_of(&folder);
        let project = workspace.root().and_then(|project| workspace.resolve(&project));
        let is_project = project.is_some_and(|project| checkout_of(&project) == root);
        root.has_root()
            && bundles.any(|bundle| {
                folder.starts_with(bundle)
                    || bundle == root
                    || !is_project && checkout_of(bundle) == root
            })
    }

    fn is_hit(&self, used: &PathUse) -> bool {
        let path = Path::new(&used.path);
        let parts: Vec<_> = path.iter().collect();
        let hits = |protected: &Path, parts: &[&std::ffi::OsStr], covers_parents: bool| {
            let same = protected.iter().zip(parts).all(|(protected, part)| {
                may_name(&part.to_string_lossy(), &protected.to_string_lossy())
            });
            same && (covers_parents || parts.len() >= protected.iter().count())
        };
        // Removing or moving a folder affects everything in it.
        let covers_parents = used.access == Access::Delete;
        let registers = |protected: PathBuf| {
            let starts = (0..parts.len()).filter(|&at| protected.starts_with(parts[at]));
            starts.into_iter().any(|at| hits(&protected, &parts[at..], covers_parents))
        };
        self.all().iter().any(|protected| hits(protected, &parts, covers_parents))
            || self.registrations().any(registers)
            || (!path.has_root() && !used.in_workspace && self.is_named_in(&used.path))
    }

    fn is_named_in(&self, text: &str) -> bool {
        let named = |protected: &PathBuf| {
            let from_home =
                self.environment.home.as_ref().and_then(|home| protected.strip_prefix(home).ok());
            let protected = from_home.filter(|rest| rest.iter().count() > 1).unwrap_or(protected);
            text.contains(&*protected.to_string_lossy())
        };
        self.is_mentioned(text) || self.environment.own_paths.iter().any(named)
    }

    fn all(&self) -> &[PathBuf] {
        self.resolved.get_or_init(|| {
            let Environment { agents, home, own_paths, .. } = self.environment;
            let mut all = own_paths.clone();
            all.extend(std::env::current_exe());
            for agent in agents {
                let moved = std::env::var_os(agent.folder_variable).map(PathBuf::from);
                let folder = moved.or(home.as_ref().map(|home| Path::new(home).join(agent.folder)));
                for file in agent.registrations.iter().map(PathBuf::from) {
                    let below_folder = folder.as_ref().map(|folder| folder.join(&file));
                    all.extend(if file.is_absolute() { Some(file) } else { below_folder });
                }
            }
            let disk = Workspace::new(None, None);
            let absolute = all.iter().flat_map(std::path::absolute);
            absolute
                .flat_map(|protected| [disk.resolve(&protected), Some(normalize(&protected))])
                .flatten()
                .collect()
        })
    }

    /// Whether the command may write into an agent's folder without naming the files.
    fn fills_an_agents_folder(&self, argv: &[String]) -> bool {
        let is_agents = |word: &String| {
            let name = Path::new(word).file_name().unwrap_or_default();
            Path::new(REPOSITORY_RULES).starts_with(name) && !name.is_empty()
                || self.environment.agents.iter().any(|agent| name == agent.folder)
        };
        let recurses = |word: &String| word.starts_with('-') && word.contains(['r', 'R', 'a']);
        match argv {
            [git, rest @ ..] if git == "git" => {
                rest.iter().any(|word| word == "checkout" || word == "restore")
                    && rest.iter().any(is_agents)
            }
            [copier, rest @ .., source, target] if copier == "cp" || copier == "rsync" => {
                let is_home = matches!(target.trim_end_matches('/'), "." | "~" | "$HOME")
                    || (self.environment.home.as_ref())
                        .is_some_and(|home| Path::new(home) == Path::new(target));
                rest.iter().any(recurses) && (is_agents(target) || is_agents(source) && is_home)
            }
            _ => false,
        }
    }
}

/// The top of the checkout that `folder` is in, or else the folder itself.
fn checkout_of(folder: &Path) -> &Path {
    repository::locate(folder).map_or(folder, |(top, _)| top)
}

/// Whether one part of a path, perhaps a shell pattern, can be `name`. Case is ignored, as it is
/// by macOS.
fn may_name(part: &str, name: &str) -> bool {
    let (Some(first), Some(last)) = (part.find(['*', '?', '[']), part.rfind(['*', '?', ']']))
    else {
        return part.eq_ignore_ascii_case(name);
    };
    let hidden = name.starts_with('.') && first == 0;
    !hidden && name.starts_with(&part[..first]) && name.ends_with(&part[last + 1..])
}
