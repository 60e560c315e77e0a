//! Which commands of a shell call need the owner. What their options mean is the host's to say, in tags.

use hookgate_sdk::{Effect, Segment, context};

use crate::request::Request;

const CHECKS: [&str; 3] = ["test", "build", "lint"];

/// On a host that does not give these tags, a forced branch or another folder's tests would pass.
pub fn check_host() -> Result<(), String> {
    match context::field("tags") {
        Some(tags) if !tags.contains("\"leaves-workspace\"") => {
            Err("this version of the guard needs a newer hookgate".into())
        }
        _ => Ok(()),
    }
}

/// Whether a command may run unasked. Its paths, URLs and hosts are judged apart.
pub fn passes(segment: &Segment, request: &Request, is_approved: impl Fn(&str) -> bool) -> bool {
    let approved = || routine(segment).is_some_and(|own| is_approved(&own));
    match segment.effect() {
        _ if segment.has_tag("privileged") => false,
        // Some clients of one service take any URL, and an expansion could be one.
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

/// What an approval of this command covers. Tests build and run the workspace's code, so the same
/// program's builds and lints can do nothing more.
pub fn routines_granted(segment: &Segment) -> Vec<String> {
    match program(segment) {
        Some(program) if segment.has_tag("test") && routine(segment).is_some() => {
            CHECKS.iter().map(|check| format!("{program} {check}")).collect()
        }
        _ => routine(segment).into_iter().collect(),
    }
}

/// The name of a command that is run again and again with other arguments: `cargo test`.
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

/// The program, and for a launcher what it starts: `npx jest`.
fn program(segment: &Segment) -> Option<String> {
    let (first, rest) = segment.argv.split_first()?;
    if !segment.has_tag("launcher") {
        return Some(first.clone());
    }
    Some(format!("{first} {}", rest.iter().find(|word| !word.starts_with('-'))?))
}

/// A URL, or `user@host:path`.
fn is_remote(word: &str) -> bool {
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
