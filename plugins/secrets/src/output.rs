//! Where a command's output ends up: in the result, in a file, on the network, or with a program
//! that only uses it.

use hookgate_sdk::{Access, Command, Effect};

use crate::Secrets;
use crate::exposure::{Act, Subject};

/// A search of the environment for one of these may well find a key.
const SECRET_WORDS: [&str; 14] = [
    "key",
    "token",
    "secret",
    "pass",
    "auth",
    "cred",
    "api",
    "aws",
    "database",
    "github",
    "openai",
    "anthropic",
    "stripe",
    ".",
];

/// What becomes of the secret that the command at `start` prints.
pub fn follow(
    guard: &Secrets,
    commands: &[Command],
    start: usize,
    subject: &Subject,
) -> Option<Act> {
    // One secret is handed to a program to use. A whole file or environment seldom is.
    let is_one = matches!(subject, Subject::Printed(_))
        || (matches!(subject, Subject::Environment) && !commands[start].operands.is_empty());
    let mut at = start;
    loop {
        let command = &commands[at];
        if at > start {
            if drops_values(command, subject) || (!is_one && picks_harmless(command, subject)) {
                return None;
            } else if command.has_tag("network") {
                let is_upload = command.own_effect == Effect::Send;
                return (is_upload || !is_one).then(|| Act::Send(command.hosts.clone()));
            } else if command.own_effect == Effect::Execute && !command.has_tag("compute") {
                return None;
            }
        }
        let mut written = command.paths.iter().filter(|file| file.access() == Access::Write);
        if written.clone().next().is_some() {
            return written.any(|file| !guard.holds_credentials(&file.path)).then_some(Act::Copy);
        }
        // The commands that a later one runs stand between it and the next in the pipe.
        let mut later = (at + 1..commands.len()).filter(|next| commands[*next].wrapper < Some(at));
        if let Some(next) = later.clone().next().filter(|next| commands[*next].is_piped) {
            at = next;
        } else if command.has_tag("captured") {
            at = later.find(|next| !commands[*next].has_tag("captured"))?;
            let user = &commands[at];
            let is_own = |word: &&String| word.contains(&command.segment.argv[0]);
            let word = user.unknown_words.iter().find(is_own);
            let as_file = user.arguments.iter().any(|word| word.ends_with("/dev/fd/63"));
            if user.has_tag("network") && (word.is_some() || as_file) {
                let sends = !is_one && !word.is_some_and(|word| is_login(word));
                return sends.then(|| Act::Send(user.hosts.clone()));
            }
            let prints = word.is_some() && (user.is("echo") || user.is("printf"));
            let reads_it = as_file && user.own_effect == Effect::Read;
            if !prints && !reads_it {
                return None;
            }
        } else {
            return Some(Act::Read);
        }
    }
}

/// Whether the word's substitution fills a header, a password or an option.
fn is_login(word: &str) -> bool {
    let before = word.split("$(").next().unwrap_or_default();
    before.starts_with('-') || (before.contains(':') && !before.contains("://"))
}

/// Whether it prints only names, counts, digests or a few letters of what it reads.
pub fn drops_values(command: &Command, subject: &Subject) -> bool {
    let line = command.arguments.join(" ");
    let has = |parts: &[&str]| parts.iter().any(|part| line.contains(part));
    let is_given = |options: &[&str]| command.arguments.iter().any(|it| options.contains(&&it[..]));
    let is_few = |count: &str| count.trim().parse::<u8>().is_ok_and(|count| count <= 12);
    match command.name.join(" ").as_str() {
        "cut" | "head" if line.starts_with("-c") => is_few(line[2..].replace("1-", "").as_str()),
        "cut" | "awk" | "sed" if !subject.holds_variables() => false,
        "cut" => {
            has(&["-d=", "-d ="]) && (is_given(&["-f1"]) || format!("{line} ").contains("-f 1 "))
        }
        "awk" => has(&["-F=", "-F ="]) && has(&["print $1"]) && !has(&["$0", "$2", "$NF"]),
        "sed" => has(&["s/=.*/", "s/=.+/", "s/=.*$/"]) && !has(&["&", "\\1"]),
        "grep" | "rg" if is_given(&["-o", "-oE", "-Eo", "-oP"]) => {
            command.operands.first().is_some_and(|pattern| {
                pattern.starts_with('^') && !pattern.trim_end_matches('=').contains(['.', 'S'])
            })
        }
        "jq" | "yq" => command.operands.first().is_some_and(|filter| filter.ends_with("keys")),
        "git log" => !is_given(&["-p", "-u", "--patch"]),
        "git diff" | "git show" => is_given(&["--stat", "--name-only", "--name-status", "--quiet"]),
        "file" | "cmp" | "openssl x509" => true,
        _ => command.has_tag("names-only"),
    }
}

/// As in `env | grep -i proxy`.
fn picks_harmless(command: &Command, subject: &Subject) -> bool {
    let is_harmless = |word: &String| {
        let word = word.to_ascii_lowercase();
        let inverts = word.starts_with('-') && word.contains('v') && !word.starts_with("--");
        word.len() > 1 && !inverts && !SECRET_WORDS.iter().any(|secret| word.contains(secret))
    };
    matches!(subject, Subject::Environment)
        && command.has_tag("file-search")
        && command.arguments.iter().all(is_harmless)
}
