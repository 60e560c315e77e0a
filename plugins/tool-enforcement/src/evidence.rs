//! Which calls can supply which category. "Some tool ran" proves nothing.

use hookgate_sdk::conversation::{self, Recent};
use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::{Effect, ToolCall};

use crate::RECORDS;

/// The category in a user's words.
pub fn subject(category: &str) -> &'static str {
    match category {
        "arithmetic" => "a calculation",
        "hash" => "a hash or encoding",
        "time" => "the time or date",
        "system" => "system state",
        "file" => "file contents",
        "git" => "git state",
        "network" => "network state",
        RECORDS => "your mail or calendar",
        _ => "current facts",
    }
}

/// Whether `call` could have supplied `category`. `extra` names more tools and programs that do.
pub fn fits(category: &str, call: &ToolCall, extra: &[String]) -> bool {
    let tagged = |tags: &[&str]| tags.iter().any(|tag| call.has_tag(tag));
    let runs = |program: &str| call.segments.iter().any(|own| own.program() == Some(program));
    let runs_any = |programs: &[&str]| programs.iter().any(|program| runs(program));
    let reads_under = |folders: &[&str]| {
        call.paths.iter().any(|used| folders.iter().any(|folder| used.path.starts_with(folder)))
    };
    // A call that cannot be analysed may have supplied anything.
    let is_opaque = call.effect() == Effect::Unknown
        || tagged(&["unparsed", "delegate", "guessed"])
        || (call.effect() == Effect::Execute
            && !tagged(&["test", "build", "lint", "install", "git"]));
    if is_opaque || extra.iter().any(|name| *name == call.tool || runs(name)) {
        return true;
    }
    match category {
        "arithmetic" => tagged(&["compute"]) || runs_any(&["echo", "printf", "awk", "wc"]),
        "hash" => tagged(&["hash", "compute"]) || runs_any(&["xxd", "od", "tr", "git"]),
        "time" => tagged(&["time", "compute", "search", "fetch"]),
        "system" => {
            tagged(&["system", "compute", "install", "network"])
                || (call.has_tag("shell")
                    && !tagged(&["time", "git", "fetch"])
                    && !only_reads_workspace(call))
                || reads_under(&["/proc/", "/sys/", "/etc/"])
        }
        "file" => {
            tagged(&["file-read", "file-search", "file-edit", "git", "memory"])
                || tagged(&["compute", "test", "build", "lint"])
                || !call.paths.is_empty()
                || (call.external && !call.has_tag("search"))
        }
        "git" => {
            // A change is undone or amended by an edit, too.
            tagged(&["git", "file-edit"])
                || runs_any(&["gh", "glab", "jj"])
                || call.tool.to_ascii_lowercase().contains("git")
                || call.hosts.iter().any(|host| host.contains("git"))
                || call.paths.iter().any(|used| used.path.contains("/.git/"))
        }
        "network" => {
            tagged(&["network", "fetch", "system", "compute"])
                || reads_under(&["/proc/", "/sys/", "/etc/"])
        }
        RECORDS => {
            // Such programs and tools go by many names, so only what plainly cannot is ruled out.
            tagged(&["email", "schedule", "memory"])
                || !(tagged(&["search", "time", "git", "test", "build", "lint", "file-edit"])
                    || (call.has_tag("shell") && only_reads_workspace(call)))
        }
        _ => tagged(&["search", "fetch", "network"]) || call.external,
    }
}

/// Whether the agent has already looked at what a request only mentions. While the work is on code, a
/// branch, a hash or a port is the code's subject, and no value to look up.
pub fn is_at_hand(category: &str, cue: &str, recent: &Recent) -> bool {
    let calls =
        || recent.calls().iter().filter(|call| call.may_have_succeeded()).map(|call| &call.facts);
    let name = format!("/{}", cue.trim_start_matches("./").trim_start_matches('/'));
    match category {
        // These are seldom the code's subject, so this very request must have led to work on it.
        "time" | "current_facts" | "arithmetic" => {
            ledger::run().calls().iter().any(|call| conversation::is_on_code(&call.facts))
        }
        "file" if calls().flat_map(|call| &call.paths).any(|file| file.path.ends_with(&name)) => {
            true
        }
        _ => {
            let explores =
                |call: &ToolCall| call.has_tag("file-search") || call.has_tag("delegate");
            let is_work = |call: &Call| call.may_have_succeeded() && call.facts.has_side_effect();
            recent.is_on_code()
                || calls().any(explores)
                || ledger::run().calls().iter().any(is_work)
        }
    }
}

/// Whether the last change that the agent made was a commit or a push.
pub fn has_just_committed(recent: &Recent) -> bool {
    let commits = |call: &Call| call.facts.has_tag("git-commit") || call.facts.has_tag("git-push");
    let last = recent.calls().iter().rfind(|call| commits(call) || call.facts.has_tag("file-edit"));
    last.is_some_and(|call| commits(call) && call.may_have_succeeded())
}

/// `ls` and `cat README.md` show nothing of the machine, though `ls /dev` and `echo $PATH` do.
fn only_reads_workspace(call: &ToolCall) -> bool {
    const PLAIN: [&str; 10] =
        ["ls", "cat", "head", "tail", "grep", "rg", "wc", "echo", "printf", "cd"];
    call.segments.iter().all(|segment| {
        segment.argv.first().is_some_and(|program| PLAIN.contains(&program.as_str()))
            && !segment.argv.iter().any(|word| word.contains('$') || word.starts_with(['/', '~']))
    })
}
