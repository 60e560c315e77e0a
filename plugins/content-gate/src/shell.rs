//! Which commands of a shell call need the owner's approval. The host's tags say what their options
//! mean.

use hookgate_sdk::{Effect, Segment, context};

use crate::request::Request;

const CHECKS: [&str; 3] = ["test", "build", "lint"];

/// Refuses a host that is too old to give these tags. There, a forced branch change or another
/// folder's tests would pass.
pub fn check_host() -> Result<(), String> {
    match context::field("tags") {
        Some(tags) if !tags.contains("\"leaves-workspace\"") => {
            Err("this version of the guard needs a newer hookgate".into())
        }
        _ => Ok(()),
    }
}

/// Whether a command may run without approval. Its paths, URLs and hosts are judged separately.
pub fn passes(segment: &Segment, request: &Request, is_approved: impl Fn(&str) -> bool) -> bool {
    let approved = || routine(segment).is_some_and(|name| is_approved(&name));
    match segment.effect() {
        _ if segment.has_tag("privileged") => false,
        // A service's client, such as `gh`, may accept any URL, and a variable could expand to one.
        Effect::Read if segment.has_tag("network") => {
            !segment.argv.iter().any(|word| is_remote(word) || word.contains(['$', '`']))
        }
        Effect::Read => true,
        effect if segment.has_tag("fetch") => effect == Effect::Send,
        _ if reaches_out(segment) => false,
        // A commit runs the repository's hooks, which often run its code.
        _ if is_commit(segment) => request.asks_for("commit") || approved(),
        Effect::Write if segment.has_tag("git-reversible") => !segment.has_tag("force"),
        Effect::Write if !segment.has_tag("git") && !is_check(segment) => {
            !segment.has_tag("unnamed-writes")
        }
        _ => approved(),
    }
}

/// The routines that approving this command approves. A test already builds and runs the
/// workspace's code, so approving one covers the same program's builds and lints.
pub fn routines_granted(segment: &Segment) -> Vec<String> {
    match program(segment) {
        Some(program) if segment.has_tag("test") && routine(segment).is_some() => {
            CHECKS.iter().map(|check| format!("{program} {check}")).collect()
        }
        _ => routine(segment).into_iter().collect(),
    }
}

/// The name of a routine: a command that is run again and again with other arguments, such as
/// `cargo test`.
pub fn routine(segment: &Segment) -> Option<String> {
    if !segment.has_tag("routine") || reaches_out(segment) {
        return None;
    }
    if is_commit(segment) {
        return Some("git commit".into());
    }
    let check = CHECKS.iter().find(|check| segment.has_tag(check))?;
    Some(format!("{} {check}", program(segment)?))
}

/// What approving this command covers, in words.
pub fn routine_covered(segment: &Segment) -> Option<String> {
    let routine = routine(segment)?;
    let (program, check) = routine.rsplit_once(' ')?;
    Some(match check {
        "commit" => "all commits".into(),
        "test" => format!("all tests, builds and lints with `{program}`"),
        _ => format!("all {check}s with `{program}`"),
    })
}

/// The program, and for a launcher what it starts: `npx jest`.
fn program(segment: &Segment) -> Option<String> {
    let (first, rest) = segment.argv.split_first()?;
    if !segment.has_tag("launcher") {
        return Some(first.clone());
    }
    Some(format!("{first} {}", rest.iter().find(|word| !word.starts_with('-'))?))
}

/// A URL, or `user@host:path`.
pub fn is_remote(word: &str) -> bool {
    let host = word.split_once(':').and_then(|(login, _)| login.split_once('@'));
    word.contains("://") || host.is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

fn is_commit(segment: &Segment) -> bool {
    segment.effect() == Effect::Write && segment.has_tag("git-commit") && segment.has_tag("routine")
}

pub fn is_check(segment: &Segment) -> bool {
    CHECKS.iter().any(|check| segment.has_tag(check))
}

fn reaches_out(segment: &Segment) -> bool {
    ["install", "network", "git-push", "unparsed"].iter().any(|tag| segment.has_tag(tag))
}
