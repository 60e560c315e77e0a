//! Tests, builds and lints: which commands are one, and which of those are routine.

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use super::arguments::Arguments;
use super::effects::CommandEffects;
use super::word::Word;
use crate::facts::Segment;
use crate::paths::{Folder, Workspace};
use crate::program::{Trait, has_any};

const CHECK_TAGS: [&str; 3] = ["test", "build", "lint"];

/// `data/checks.toml`, which explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Checks {
    run_a_command: Vec<String>,
    set_config: Vec<String>,
    take_a_filter: Vec<String>,
    usual_tasks: Vec<String>,
    usual_variables: Vec<String>,
    outward_parts: Vec<String>,
    outward_words: Vec<String>,
    launchers: Vec<String>,
    task_tags: Vec<(String, Vec<String>)>,
}

static CHECKS: LazyLock<Checks> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/checks.toml")).expect("built-in data")
});

fn has(list: &[String], word: &str) -> bool {
    list.iter().any(|listed| listed == word)
}

pub(super) fn is_check(tags: &[String]) -> bool {
    CHECK_TAGS.iter().any(|check| has(tags, check))
}

pub(super) fn is_task(tag: &str) -> bool {
    CHECKS.task_tags.iter().any(|(task, _)| task == tag)
}

/// Tags a task or script by the words in its name.
pub(super) fn tag_task(effects: &mut CommandEffects, name: &str) {
    let name = name.rsplit('/').next().unwrap_or(name);
    if !name.contains(char::is_whitespace) && is_outward(name.split('.').next().unwrap_or(name)) {
        effects.tag("outward");
    }
    for word in name.split(|c: char| !c.is_ascii_alphanumeric()) {
        for (tag, _) in CHECKS.task_tags.iter().filter(|(_, words)| has(words, word)) {
            if tag != "test" || !only_qualifies(word, name) {
                effects.tag(tag);
            }
        }
    }
}

/// Whether the word only says what a script's object is for, as in `gen_test_data.py`.
fn only_qualifies(word: &str, name: &str) -> bool {
    let Some((stem, _)) = name.rsplit_once('.') else { return false };
    let words: Vec<&str> = stem.split(['_', '-', '.']).filter(|word| !word.is_empty()).collect();
    word == "test"
        && !name.contains(char::is_whitespace)
        && matches!(words[..], [first, .., last] if ![word, "run", "ci"].contains(&first) && last != word)
}

/// Tags a check whose arguments only choose what is checked. `arguments` are missing for a program
/// that is not in the catalogue.
pub(super) fn tag_routine(
    effects: &mut CommandEffects,
    program: &str,
    words: &[Word],
    arguments: Option<&Arguments>,
) {
    if !is_check(&effects.tags) {
        return;
    }
    let words: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    if !names_a_command(&words) && arguments.is_none_or(|known| only_checks(known, &words)) {
        effects.tag("routine");
    }
    if has(&CHECKS.launchers, program) {
        effects.tag("launcher");
    }
}

fn names_a_command(words: &[&str]) -> bool {
    words.iter().enumerate().any(|(at, word)| {
        let (option, value) = word.split_once('=').unwrap_or((word, ""));
        let sets_a_key = value.contains('=') || words.get(at + 1).is_some_and(|v| v.contains('='));
        has(&CHECKS.run_a_command, option) || (has(&CHECKS.set_config, option) && sets_a_key)
    })
}

fn only_checks(arguments: &Arguments, words: &[&str]) -> bool {
    let program = arguments.root();
    if program.is(Trait::RunsTasks) {
        let is_task = |word: &&str| {
            !word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                && !has(&CHECKS.usual_variables, word)
        };
        let mut tasks = arguments.operands.iter().map(|word| word.text.as_str()).filter(is_task);
        tasks.all(|task| is_usual(task) && !is_outward(task))
    } else if program.is(Trait::RunsScripts) {
        // Words after the script's name are the script's arguments, as in `npm test upload`.
        let mut runner_words = words.iter().take_while(|word| !matches!(**word, "test" | "--"));
        !runner_words.any(|word| !word.contains(['/', '.']) && is_outward(word))
    } else {
        !has_any(&program.routine_unless, words)
    }
}

/// By its first word: `test-unit` and `testDebug`, but not `checkout`.
fn is_usual(task: &str) -> bool {
    let first = task.split(|c: char| !c.is_ascii_lowercase()).next().unwrap_or(task);
    has(&CHECKS.usual_tasks, first.trim_end_matches('s')) && !task.contains('=')
}

fn is_outward(task: &str) -> bool {
    task.split(['-', '_', ':']).any(|word| has(&CHECKS.outward_words, word))
        || CHECKS.outward_parts.iter().any(|part| task.to_ascii_lowercase().contains(part))
}

/// Whether a call with a routine command changes to a folder outside the workspace, or gives a
/// check a path there. Unlike the analysis of paths, this assumes that every `cd` succeeds, so
/// `cd a; make; cd ..` stays inside.
pub fn leaves_workspace(segments: &[Segment], start: Option<&str>, workspace: &Workspace) -> bool {
    if !segments.iter().any(|segment| has(&segment.tags, "routine")) {
        return false;
    }
    // `/` holds every folder, and so is no workspace.
    let none = Workspace::new(None, workspace.home());
    let workspace = if workspace.root() == Some("/".into()) { &none } else { workspace };
    let enter = |folder: &Folder, word: &str| match word {
        "$PWD" | "$(pwd)" => folder.clone(),
        "$(git rev-parse --show-toplevel)" => workspace.root(),
        _ if word.starts_with('$') => None,
        _ => workspace.enter(folder, word),
    };
    let is_inside = |path: &Folder| {
        path.as_deref()
            .is_some_and(|path| workspace.contains(path) || path == Path::new("/dev/null"))
    };
    let mut folder = enter(&workspace.root(), start.unwrap_or("."));
    segments.iter().any(|segment| {
        if has(&segment.tags, "chdir") {
            folder = enter(&folder, segment.argv[1..].last().map_or("~", String::as_str));
        }
        let values = segment.argv.windows(2).filter(|pair| !has(&CHECKS.take_a_filter, &pair[0]));
        // `//src:all` is a build target, and a variable is more often a name than a path.
        let mut paths = values
            .filter_map(|pair| pair[1].rsplit('=').next())
            .filter(|word| !word.starts_with("//"))
            .map(|word| {
                if word.starts_with('$') {
                    workspace.enter(&workspace.root(), word)
                } else {
                    enter(&folder, word)
                }
            });
        !is_inside(&folder) || (is_check(&segment.tags) && paths.any(|path| !is_inside(&path)))
    })
}
