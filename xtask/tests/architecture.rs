//! What `docs/architecture.md` says of the host's source. It is read as text, so that these tests
//! need no build of the host.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Module = Vec<String>;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The names of the folders in `folder` that hold the file `marker`.
fn folders_with(folder: &str, marker: &str) -> Vec<String> {
    let entries = fs::read_dir(repository().join(folder)).unwrap().flatten();
    let chosen = entries.filter(|entry| entry.path().join(marker).exists());
    chosen.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

/// Each source file under these folders, by its path in the repository, without its unit tests.
fn sources(folders: &[&str]) -> Vec<(String, String)> {
    let mut sources = Vec::new();
    for file in folders.iter().flat_map(|folder| files(&repository().join(folder))) {
        let path = file.strip_prefix(repository()).unwrap().to_str().unwrap().to_owned();
        if [".rs", ".js", ".py"].iter().any(|end| path.ends_with(end)) && !path.contains("/tests") {
            let text = fs::read_to_string(&file).unwrap();
            sources.push((path, text.split("#[cfg(test)]\nmod tests {").next().unwrap().into()));
        }
    }
    sources
}

/// Each of `words` that a source file holds, unless `may_hold` says that it may.
fn misplaced(folders: &[&str], words: &[String], may_hold: impl Fn(&str) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    for (path, text) in sources(folders) {
        let text = text.to_lowercase();
        // A name as short as `pi` is part of many other words.
        let holds = |word: &str| match word.len() {
            ..=3 => text.split(|c: char| !c.is_alphanumeric()).any(|other| other == word),
            _ => text.contains(word),
        };
        let held = words.iter().filter(|word| holds(word) && !may_hold(&path));
        found.extend(held.map(|word| format!("{path} names {word}")));
    }
    found
}

#[test]
fn only_the_agents_folders_name_them() {
    let agents = folders_with("host/src/agents", "tools.toml");
    // By its first word, as prose and folders spell it: `claude` for `claude_code`.
    let words: Vec<String> =
        agents.iter().map(|name| name.split('_').next().unwrap().into()).collect();
    assert!(words.contains(&"codex".into()));
    // One agent may read another's files, so any agent's folder may name any.
    let found = misplaced(&["host/src", "tools/src"], &words, |path| {
        let place = path.strip_prefix("host/src/agents/").and_then(|rest| rest.split('/').next());
        place.is_some_and(|place| place == "mod.rs" || agents.iter().any(|agent| agent == place))
    });
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn only_one_file_of_the_host_names_a_guard() {
    // Guards named by one word, such as `rules` and `heartbeat`, share it with ordinary prose.
    let mut guards = folders_with("plugins", "cases.toml");
    guards.retain(|name| name.contains('-'));
    assert!(guards.contains(&"plan-mode".into()));
    let folders = ["host/src", "host/assets/review", "tools/src"];
    let found = misplaced(&folders, &guards, |path| path == "host/src/review/builtin_guards.rs");
    assert!(found.is_empty(), "{found:#?}");
}

/// The paths that start at `text`, with any braces expanded: `a::{b, c::d}` is two.
fn paths_at(text: &mut &str, mut prefix: Module) -> Vec<Module> {
    loop {
        *text = text.trim_start();
        if let Some(inner) = text.strip_prefix('{') {
            *text = inner;
            let mut paths = Vec::new();
            while !text.trim_start().starts_with('}') {
                paths.extend(paths_at(text, prefix.clone()));
                *text = text[text.find([',', '}']).unwrap()..].trim_start_matches(',');
            }
            *text = &text.trim_start()[1..];
            return paths;
        }
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        prefix.push(text[..end].into());
        *text = &text[end..];
        match text.strip_prefix("::") {
            Some(rest) => *text = rest,
            None => return vec![prefix],
        }
    }
}

/// What `module` refers to through `crate::`, `super::` and `self::`, as paths from the crate's root.
fn references(module: &Module, text: &str) -> Vec<Module> {
    let mut found = Vec::new();
    let parent = &module[..module.len().saturating_sub(1)];
    for (start, base) in [("crate::", &[][..]), ("super::", parent), ("self::", module)] {
        for (at, _) in text.match_indices(start) {
            found.extend(paths_at(&mut &text[at + start.len()..], base.to_vec()));
        }
    }
    found
}

/// The modules that are in or lead to a circle of imports. A folder counts as one module to those
/// outside it, and its files may use what its `mod.rs` defines.
fn circular(modules: &BTreeMap<Module, String>) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, text) in modules {
        for mut path in references(module, text) {
            // A name that a `mod.rs` only passes on belongs to the file that it comes from.
            if let Some((name, holder)) = path.split_last()
                && let Some((holder, text)) = modules.get_key_value(holder)
            {
                let mut passed = references(holder, text).into_iter();
                path = passed
                    .find(|to| to.starts_with(holder) && to.last() == Some(name))
                    .unwrap_or(path);
            }
            let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (module.get(..=shared), path.get(..=shared)) {
                imports.entry(from.join("::")).or_default().insert(to.join("::"));
            }
        }
    }
    loop {
        let left: BTreeSet<String> = imports.keys().cloned().collect();
        imports.values_mut().for_each(|targets| targets.retain(|target| left.contains(target)));
        imports.retain(|_, targets| !targets.is_empty());
        if imports.len() == left.len() {
            return imports;
        }
    }
}

fn module(path: &str) -> Module {
    let path = path.trim_end_matches(".rs").trim_end_matches("/mod");
    path.split('/').filter(|part| *part != "lib").map(Into::into).collect()
}

#[test]
fn no_modules_of_the_host_import_each_other_in_a_circle() {
    let sources = sources(&["host/src"]).into_iter().filter(|(path, _)| path.ends_with(".rs"));
    let modules = sources.map(|(path, text)| (module(&path["host/src/".len()..]), text)).collect();
    let found = circular(&modules);
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_is_found_through_braces_and_re_exports() {
    let circle = |last: &str| {
        let files = [
            ("a/mod.rs", "pub use self::one::One;"),
            ("a/one.rs", "use super::{Other, two::{self, Two}};"),
            ("a/two.rs", last),
            ("b.rs", "use crate::a;"),
        ];
        Vec::from_iter(
            circular(&files.map(|(path, text)| (module(path), text.into())).into()).into_keys(),
        )
    };
    assert!(circle("use super::Other;").is_empty());
    assert_eq!(circle("use super::One;"), ["a::one", "a::two"]);
    assert_eq!(circle("fn f() { crate::b::g() }"), ["a", "b"]);
}
