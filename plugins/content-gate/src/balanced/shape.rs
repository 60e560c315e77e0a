//! A command's shape, by which a yes is remembered: its program and subcommand.

use hookgate_sdk::{Command, Effect};

use crate::concern::DRY_RUN;

/// These only lead to the word that says what is done.
const LEADING: [&str; 5] = ["run", "exec", "run-script", "compose", "-m"];
/// Wherever one of these stands it is part of the shape, so that a yes to `db list` is none to
/// `db drop`.
const WEIGHTY: &str = "delete remove rm drop destroy purge prune reset deploy publish release push \
    upload send post merge share";

pub fn of(command: &Command) -> String {
    let mut shape: Vec<&str> = command.name.iter().map(String::as_str).collect();
    let names_script = command.has_tag("outward");
    let is_client = command.has_tag("network") && command.hosts.is_empty();
    let mut wanted = match command.name.len() {
        // A service's client has a noun and a verb, which the catalogue does not know here.
        _ if is_client
            && command.own_effect == Effect::Execute
            && !command.has_tag("uncertain") =>
        {
            2
        }
        1 => usize::from(!command.is_known || command.hosts.is_empty()),
        _ => usize::from(names_script || shape.last().is_some_and(|last| LEADING.contains(last))),
    };
    let may_be_value = |word: &String| {
        let follows = |pair: &[String]| {
            pair[1] == *word && pair[0].starts_with("--") && !pair[0].contains('=')
        };
        !names_script && command.arguments.windows(2).any(follows)
    };
    for word in &command.operands {
        let is_word = word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.len() < 32
            && word.chars().all(|c| c.is_ascii_lowercase() || "-_:3".contains(c));
        let is_weighty = |part: &str| WEIGHTY.split(' ').any(|verb| verb == part);
        if is_word && word.split(['-', '_', ':']).any(is_weighty) {
            shape.push(word);
            wanted = wanted.saturating_sub(1);
        } else if may_be_value(word) {
            continue;
        } else if wanted > 0 && (is_word || (names_script && !word.contains(char::is_whitespace))) {
            shape.push(word);
            wanted -= usize::from(!LEADING.contains(&word.as_str()));
        } else {
            wanted = 0;
        }
    }
    let is_dry = command.arguments.iter().any(|word| word.starts_with("--dry"));
    shape.join(" ") + if is_dry { DRY_RUN } else { "" }
}
