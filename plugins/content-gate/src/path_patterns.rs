//! Path patterns, as in `.gitignore`. `gix-glob` matches them; this module says where each counts
//! from. All ignore ASCII case, as some file systems do.

use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;
use hookgate_sdk::{PathUse, context};

/// Patterns that match at any depth unless they start with `/`, as the built-in ones do.
pub struct AnyDepth(Vec<Pattern>);

impl AnyDepth {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let parsed = patterns.into_iter().flat_map(|pattern| match pattern.as_ref() {
            deep if deep.contains('/') && !deep.starts_with('/') => parse(&format!("**/{deep}")),
            pattern => parse(pattern),
        });
        AnyDepth(parsed.collect())
    }

    pub fn covers(&self, path: &[&str]) -> bool {
        covers(&self.0, path)
    }
}

/// Whether the owner's patterns for files to protect or distrust cover `path`. `/x` counts from
/// both the root and the workspace, and outside the workspace `x` counts at any depth.
pub fn restrict(patterns: &[String], path: &str) -> bool {
    last_match(patterns, |pattern| File::new(path).is_restricted_by(pattern), path)
}

/// Whether the owner's patterns for files that may be written cover this one. Only those that start
/// with `/` or `~` reach outside the workspace.
pub fn permit(patterns: &[impl AsRef<str>], file: &PathUse) -> bool {
    // A relative path that is not known to lie in the workspace could be anywhere.
    (file.in_workspace || file.path.starts_with(['/', '~']))
        && last_match(
            patterns,
            |pattern| File::new(&file.path).is_named_by(pattern, file.in_workspace),
            &file.path,
        )
}

/// The last pattern that matches decides, and one that starts with `!` takes the file out.
fn last_match(patterns: &[impl AsRef<str>], matches: impl Fn(&str) -> bool, path: &str) -> bool {
    let decides = |pattern: &str| match pattern.strip_prefix('!') {
        Some(excepted) => File::new(path).is_restricted_by(excepted).then_some(false),
        None => matches(pattern).then_some(true),
    };
    patterns.iter().rev().find_map(|pattern| decides(pattern.as_ref())).unwrap_or(false)
}

/// The pattern that permits this file and no other, if there is one.
pub fn naming(file: &PathUse) -> Option<String> {
    let mut pattern = String::from(if file.path.starts_with('/') { "" } else { "./" });
    for character in file.path.chars() {
        pattern.extend("\\*?[{".contains(character).then_some('\\'));
        pattern.push(character);
    }
    (fault(&pattern).is_none() && permit(&[&pattern], file)).then_some(pattern)
}

/// Refuses a pattern that would match nothing, or not what its writer must have meant.
pub fn check(patterns: &[String]) -> Result<(), String> {
    if let Some(first) = patterns.first().filter(|first| first.starts_with('!')) {
        return Err(format!("`{first}` has no earlier pattern to take files out of"));
    }
    patterns.iter().try_for_each(|pattern| {
        let fault = fault(pattern.strip_prefix('!').unwrap_or(pattern));
        fault.map_or(Ok(()), |fault| Err(format!("`{pattern}` {fault}")))
    })
}

fn fault(pattern: &str) -> Option<&'static str> {
    let mut plain = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match (character, character == '\\' && characters.next().is_none_or(char::is_alphanumeric))
        {
            (_, true) => return Some("has a `\\` that escapes nothing: separate folders with `/`"),
            ('\\', _) => plain.push('_'),
            _ => plain.push(character),
        }
    }
    let after = |opening| plain.rsplit_once(opening).map(|(_, rest)| rest);
    let mut parts = plain.split('/').enumerate();
    Some(if plain.is_empty() {
        "is empty"
    } else if plain.trim() != plain {
        "starts or ends with a space"
    } else if after('[').is_some_and(|rest| !rest.chars().skip(1).any(|next| next == ']')) {
        "has a `[` that is never closed: write `\\[` for the character"
    } else if after('{').is_some_and(|rest| rest.contains(',') && rest.contains('}')) {
        "has braces, which are no wildcard here: list each pattern by itself"
    } else if parts.any(|(at, part)| part == ".." || (part == "." && at > 0)) {
        "has `.` or `..` for a folder: start from the workspace, `/` or `~/`"
    } else if plain.starts_with('$') || (plain.starts_with('~') && plain.find('/') > Some(1)) {
        "would not be expanded: start from the workspace, `/` or `~/`"
    } else {
        return None;
    })
}

/// A file and the folders that patterns count from, each as an absolute path where that is known.
struct File {
    path: String,
    workspace: String,
    home: String,
}

impl File {
    fn new(path: &str) -> Self {
        let home = context::field("home").unwrap_or_else(|| "~".into());
        let join = |folder: &str, path: &str| match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{home}{rest}"),
            _ if path.starts_with('/') || folder.is_empty() => path.into(),
            _ => format!("{folder}/{path}"),
        };
        let workspace = join("", &context::cwd().unwrap_or_default());
        File { path: join(&workspace, path), workspace, home }
    }

    /// Its path from `folder`, if it lies there.
    fn below(&self, folder: &str) -> Option<Vec<&str>> {
        let (path, start) = (parts(&self.path), parts(folder));
        let is_comparable = self.path.starts_with('/') == folder.starts_with('/');
        let is_same = |(own, other): (&&str, &&str)| own.eq_ignore_ascii_case(other);
        let rest = path.get(start.len()..).filter(|rest| rest.first() != Some(&".."))?;
        (is_comparable && path.iter().zip(&start).all(is_same)).then(|| rest.to_vec())
    }

    fn matches_from(&self, folder: &str, pattern: &str) -> bool {
        self.below(folder).is_some_and(|path| covers(&parse(pattern), &path))
    }

    fn is_named_by(&self, pattern: &str, in_workspace: bool) -> bool {
        match pattern.split_once('/').unwrap_or((pattern, "")) {
            ("", _) => self.matches_from("/", pattern),
            ("~", rest) => self.matches_from(&self.home, &format!("/{rest}")),
            (".", rest) => in_workspace && self.matches_from(&self.workspace, &format!("/{rest}")),
            _ => in_workspace && self.matches_from(&self.workspace, pattern),
        }
    }

    fn is_restricted_by(&self, pattern: &str) -> bool {
        self.is_named_by(pattern, true)
            || match pattern.split('/').next() {
                Some("") => self.matches_from(&self.workspace, pattern),
                Some("~" | ".") => false,
                _ => {
                    self.below(&self.workspace).is_none()
                        && AnyDepth::new([pattern]).covers(&parts(&self.path))
                }
            }
    }
}

/// A path's names, with `.` and `..` resolved.
fn parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => parts.truncate(parts.len() - 1),
            _ => parts.push(part),
        }
    }
    parts
}

/// Brackets also stand for themselves, as they do in the folder `app/[id]`.
fn parse(pattern: &str) -> Vec<Pattern> {
    let pattern = pattern.replace("//", "/");
    let literal =
        (pattern.contains('[') && !pattern.contains('\\')).then(|| pattern.replace('[', "\\["));
    let readings = [pattern].into_iter().chain(literal);
    readings.filter_map(|text| Pattern::from_bytes_without_negation(text.as_bytes())).collect()
}

/// Whether a pattern matches the path or a folder above it. The path itself may be a folder too.
fn covers(patterns: &[Pattern], path: &[&str]) -> bool {
    let mut above = String::new();
    patterns.iter().any(|pattern| pattern.text.is_empty())
        || path.iter().any(|part| {
            above.extend((!above.is_empty()).then_some('/'));
            let name = Some(above.len()).filter(|start| *start > 0);
            above += part;
            patterns.iter().any(|pattern| {
                let mode = Mode::NO_MATCH_SLASH_LITERAL;
                pattern.matches_repo_relative_path(
                    above.as_str().into(),
                    name,
                    Some(true),
                    Case::Fold,
                    mode,
                )
            })
        })
}
