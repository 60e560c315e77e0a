//! Which commands of a shell call need the owner.

use hookgate_sdk::{Effect, Segment, ToolCall, context};

use crate::paths;
use crate::request::Request;

const CHECKS: [&str; 3] = ["test", "build", "lint"];
/// These start whatever their next word names.
const LAUNCHERS: &[&str] = &["python", "python3", "npx", "bunx", "uvx", "node", "sh", "bash"];
/// These run any task that they are given: `make test` says nothing of `make deploy`.
const TASK_RUNNERS: &[&str] =
    &["make", "gmake", "ninja", "just", "task", "gradle", "gradlew", "mvn", "mvnw", "sbt"];
/// These run a script by its name.
const SCRIPT_RUNNERS: &[&str] = &["npm", "pnpm", "yarn", "bun", "deno", "composer", "rake", "mise"];
/// A task with one of these in its name does more than check: `build-and-publish`.
const OUTWARD: &[&str] = &["deploy", "publish", "push", "upload", "migrate"];
/// Options of test and build tools whose value is a command.
const RUNS_A_COMMAND: &[&str] =
    &["-exec", "--exec", "-toolexec", "-vettool", "--eval", "--script-shell"];
/// Options whose value picks tests, and may look like a path.
const TAKES_A_FILTER: &[&str] =
    &["-t", "-k", "-g", "-run", "--grep", "--filter", "--testNamePattern"];
const USUAL_TASKS: &[&str] = &["test", "check", "build", "compile", "all", "lint", "fmt", "format"];

/// Whether a command may run unasked. Its paths, URLs and hosts are judged apart.
pub fn passes(segment: &Segment, request: &Request, is_approved: impl Fn(&str) -> bool) -> bool {
    let argv: Vec<&str> = segment.argv.iter().map(String::as_str).collect();
    let approved = || routine(segment).is_some_and(|own| is_approved(&own));
    match (segment.effect(), argv.as_slice()) {
        (_, [program, ..]) if matches!(file_name(program), "sudo" | "doas") => false,
        // Some clients of one service take any URL, and an expansion could be one.
        (Effect::Read, _) if segment.has_tag("network") => {
            !argv.iter().any(|word| is_remote(word) || word.contains(['$', '`']))
        }
        (Effect::Read, _) => true,
        _ if segment.has_tag("fetch") => segment.effect() == Effect::Send,
        _ if reaches_out(segment) => false,
        // A commit runs the repository's hooks, which often run its code.
        (Effect::Write, ["git", "commit", ..]) => request.asks_for("commit") || approved(),
        (Effect::Write, ["git", "switch" | "branch" | "tag", options @ ..])
            if options.iter().any(|option| forces(option)) =>
        {
            false
        }
        (Effect::Write, ["git", "add" | "branch" | "tag" | "switch" | "stash" | "mv", ..])
        | (Effect::Write, ["git", "checkout", "-b", ..]) => true,
        (Effect::Write, [program, options @ ..])
            if !segment.has_tag("git") && !is_check(segment) =>
        {
            !hides_its_targets(program, options)
        }
        (Effect::Write, []) => true,
        _ => approved(),
    }
}

/// Whether an option of git discards changes or overwrites a ref.
fn forces(option: &str) -> bool {
    match option.strip_prefix("--") {
        Some(long) => long.starts_with("force") || long.starts_with("disc"),
        None => option.starts_with('-') && option.contains(['f', 'C', 'M']),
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
    if reaches_out(segment) {
        return None;
    }
    if segment.effect() == Effect::Write
        && segment.argv.starts_with(&["git".into(), "commit".into()])
    {
        return Some("git commit".into());
    }
    let check = CHECKS.iter().find(|check| segment.has_tag(check))?;
    let (program_name, arguments) = segment.argv.split_first()?;
    let only_checks = match file_name(program_name) {
        runner if TASK_RUNNERS.contains(&runner) => {
            tasks(arguments).all(|task| is_usual(task) && !is_outward(task))
        }
        // What follows the script's name is its own: `npm test upload`.
        runner if SCRIPT_RUNNERS.contains(&runner) => {
            let mut own =
                arguments.iter().take_while(|word| !matches!(word.as_str(), "test" | "--"));
            !own.any(|word| !word.contains(['/', '.']) && is_outward(word))
        }
        // Options can hand a container the whole machine, or push an image.
        "docker" | "podman" => !arguments.iter().any(|word| {
            matches!(word.as_str(), "run" | "exec" | "--push" | "-o")
                || word.starts_with("--output")
        }),
        _ => true,
    };
    (only_checks && !hands_a_command(arguments)).then_some(format!("{} {check}", program(segment)?))
}

/// Whether a check's arguments hand it a command to run.
fn hands_a_command(arguments: &[String]) -> bool {
    arguments.iter().enumerate().any(|(at, word)| {
        let (option, value) = word.split_once('=').unwrap_or((word, ""));
        let next = arguments.get(at + 1).map_or("", String::as_str);
        RUNS_A_COMMAND.contains(&option)
            || (option == "--config" && (value.contains('=') || next.contains('=')))
    })
}

/// Whether the call runs in a folder outside the workspace, or hands a check a path there.
pub fn leaves_workspace(call: &ToolCall) -> bool {
    let join = |folder: &str, word: &str| match word {
        "$PWD" | "$(pwd)" => folder.to_owned(),
        "$(git rev-parse --show-toplevel)" => ".".into(),
        _ if word.starts_with(['/', '~', '$']) => word.into(),
        _ => format!("{folder}/{word}"),
    };
    let args = context::args();
    let mut folder = join(".", args["workdir"].as_str().or(args["cwd"].as_str()).unwrap_or("."));
    call.segments.iter().any(|segment| {
        if runs(segment, &["cd", "pushd"]) {
            folder = join(&folder, segment.argv[1..].last().map_or("~", String::as_str));
        }
        let operands =
            segment.argv.windows(2).filter(|pair| !TAKES_A_FILTER.contains(&pair[0].as_str()));
        // `//src:all` is a build target.
        let mut operands = operands
            .filter_map(|pair| pair[1].rsplit('=').next())
            .filter(|word| !word.starts_with("//"));
        paths::is_outside(&folder)
            || folder.starts_with('$')
            || (is_check(segment) && operands.any(|word| paths::is_outside(&join(&folder, word))))
    })
}

/// A URL, or `user@host:path`.
fn is_remote(word: &str) -> bool {
    let host = word.split_once(':').and_then(|(login, _)| login.split_once('@'));
    word.contains("://") || host.is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

/// A runner's words that name tasks: no options, counts or test filters. A variable stays, and
/// is no usual task: it can hold a command.
fn tasks(arguments: &[String]) -> impl Iterator<Item = &str> {
    let words = arguments.iter().enumerate();
    let is_task = |(at, word): &(usize, &String)| {
        let is_filter = *at > 0 && arguments[at - 1] == "--tests";
        !(word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            || matches!(word.as_str(), "V=1" | "VERBOSE=1")
            || is_filter)
    };
    words.filter(is_task).map(|(_, word)| word.as_str())
}

/// By its first word: `test-unit` and `testDebug`, but not `checkout`.
fn is_usual(task: &str) -> bool {
    let first = task.split(|c: char| !c.is_ascii_lowercase()).next().unwrap_or(task);
    USUAL_TASKS.contains(&first.trim_end_matches('s')) && !task.contains('=')
}

fn is_outward(task: &str) -> bool {
    // Inside a name, as in `testReleaseUnitTest`, a release is a kind of build.
    let releases = task.split(['-', '_', ':']).any(|word| word == "release");
    releases || OUTWARD.iter().any(|word| task.to_ascii_lowercase().contains(word))
}

fn program(segment: &Segment) -> Option<String> {
    let (first, rest) = segment.argv.split_first()?;
    if !LAUNCHERS.contains(&first.as_str()) {
        return Some(first.clone());
    }
    Some(format!("{first} {}", rest.iter().find(|word| !word.starts_with('-'))?))
}

/// A link makes a path inside the workspace stand for one outside it, and `cp -r folder/. .`
/// writes files that it does not name.
fn hides_its_targets(program: &str, arguments: &[&str]) -> bool {
    let hides = |argument: &&str| match argument.strip_prefix("--") {
        Some(long) => ["sy", "l", "no-t"].iter().any(|start| long.starts_with(start)),
        None if argument.starts_with('-') => argument.contains(['s', 'l', 'T']),
        None => argument.trim_end_matches('/').ends_with("/."),
    };
    match file_name(program) {
        "cp" | "gcp" => arguments.iter().any(hides),
        name => matches!(name, "ln" | "link"),
    }
}

pub fn runs(segment: &Segment, programs: &[&str]) -> bool {
    segment.program().is_some_and(|program| programs.contains(&program))
}

fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

pub fn is_check(segment: &Segment) -> bool {
    CHECKS.iter().any(|check| segment.has_tag(check))
}

fn reaches_out(segment: &Segment) -> bool {
    ["install", "network", "git-push", "unparsed"].iter().any(|tag| segment.has_tag(tag))
}
