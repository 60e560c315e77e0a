//! A command's shape, by which a yes is remembered: its program and subcommand.

use hookgate_sdk::{Command, Effect};

/// These only lead to the word that says what is done.
const LEADING: [&str; 5] = ["run", "exec", "run-script", "compose", "-m"];
/// Wherever one of these stands it is part of the shape, so that a yes to `db list` is none to
/// `db drop`.
const WEIGHTY: [&str; 16] = [
    "delete", "remove", "rm", "drop", "destroy", "purge", "prune", "reset", "deploy", "publish",
    "release", "push", "send", "post", "merge", "share",
];

pub fn of(command: &Command) -> String {
    let mut shape: Vec<&str> = command.name.iter().map(String::as_str).collect();
    let is_script = command.has_tag("outward");
    // The catalogue has said all that there is to say of a subcommand that it knows.
    let mut wanted = match command.name.len() {
        1 if command.has_tag("network") && command.hosts.is_empty() => 2,
        1 => usize::from(command.is_known == command.hosts.is_empty() || !command.is_known),
        // The catalogue knows `gog gmail`, but not what follows it here.
        _ if command.own_effect == Effect::Execute
            && command.has_tag("network")
            && command.hosts.is_empty()
            && !command.has_tag("uncertain") =>
        {
            2
        }
        _ => usize::from(shape.last().is_some_and(|last| LEADING.contains(last)) || is_script),
    };
    // A word after an option may be its value.
    let is_value = |word: &String| {
        let mut pairs = command.arguments.windows(2);
        pairs.any(|pair| pair[1] == *word && pair[0].starts_with("--") && !pair[0].contains('='))
    };
    for word in &command.operands {
        if is_value(word) && !is_script {
            wanted = 0;
        }
        let is_word = word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.len() < 32
            && word.chars().all(|c| c.is_ascii_lowercase() || "-_:3".contains(c));
        if wanted > 0 && (is_word || (is_script && !word.contains(char::is_whitespace))) {
            shape.push(word);
            wanted -= usize::from(!LEADING.contains(&word.as_str()));
        } else if is_word && word.split(['-', '_', ':']).any(|part| WEIGHTY.contains(&part)) {
            shape.push(word);
        } else {
            wanted = 0;
        }
    }
    shape.join(" ")
}
