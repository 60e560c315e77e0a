//! Asks before what cannot be undone, unless the owner asked for it or nothing of value is lost.

mod made;
mod order;
mod places;

use hookgate_sdk::{
    Finding, Guard, Loss, Objection, Permission, Revision, ToolCall, findings_so_far, guard,
    request, settings,
};

use self::made::Own;
use self::places::Places;

/// How many losses a question spells out.
const MAX_SHOWN: usize = 4;

#[settings]
#[derive(Default)]
struct DestructiveActions {
    /// More that may be deleted freely: names such as `generated` or `*.cache`, or full paths.
    disposable: Vec<String>,
}

#[guard]
impl Guard for DestructiveActions {
    const RULES: &'static [&'static str] = &[
        "uncommitted-work",
        "stash",
        "branch",
        "history",
        "force-push",
        "remote-branch",
        "files",
        "file",
        "folder-change",
        "disk",
        "system",
        "data",
        "containers",
        "cluster",
        "cloud",
        "forge",
        "unknown-program",
        "unread",
    ];

    fn check(&self) -> Result<(), String> {
        self.disposable.iter().try_for_each(|pattern| places::check(pattern))
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let losses = call.losses().expect("this guard needs a newer hookgate");
        let own = Own::during(call);
        own.remember_files();
        if losses.is_empty() {
            return Permission::Allow;
        }
        let places = Places::new(&self.disposable);
        let request = request::current();
        let unasked = (losses.iter())
            .filter(|loss| matters(loss, call, &places, &own) && !order::asks_for(&request, loss));
        let is_on =
            |loss: &&Loss| Finding::new(&loss.kind, sentence(loss)).fix(&loss.safer).report();
        let reported = Vec::from_iter(unasked.filter(is_on).take(MAX_SHOWN + 1));
        question(&reported).map_or(Permission::Allow, Objection::ask)
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, _: &str) -> Option<String> {
        if status == "ok" && !call.segments.is_empty() {
            made::remember_names(call);
        }
        None
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        request::remember_offer(text);
        None
    }
}

/// Whether somebody could miss what is lost.
fn matters(loss: &Loss, call: &ToolCall, places: &Places, own: &Own) -> bool {
    let is_scratch = |path: &String| places.is_temporary(path) || own.has_file(path, loss);
    let is_disposable = |path: &String| is_scratch(path) || places.is_generated(path);
    let all_paths =
        |test: &dyn Fn(&String) -> bool| !loss.paths.is_empty() && loss.paths.iter().all(test);
    match &loss.kind[..] {
        "file" => loss
            .paths
            .iter()
            .any(|path| (places.is_vital(path) || places::is_many(path)) && !is_disposable(path)),
        "folder-change" => loss.paths.iter().any(|path| places.is_broad(path)),
        "uncommitted-work" => !loss.folder.iter().any(is_scratch) && !all_paths(&is_disposable),
        "stash" | "branch" | "history" => {
            !first_checkout(loss, call).iter().any(is_scratch) && !own.has_names(loss)
        }
        _ => !all_paths(&is_disposable) && !own.has_names(loss),
    }
}

/// Worktrees share their branches and stashes with the repository's first checkout.
fn first_checkout(loss: &Loss, call: &ToolCall) -> Option<String> {
    let command = loss.position.and_then(|at| call.commands().into_iter().nth(at));
    let first = command.and_then(|command| command.repository?.worktrees.into_iter().next());
    first.or_else(|| loss.folder.clone())
}

/// A yes lets the whole call run, so the question names each loss.
fn question(losses: &[&Loss]) -> Option<Objection> {
    let first = losses.first()?;
    let mut sentences = Vec::from_iter(losses.iter().take(MAX_SHOWN).map(|loss| sentence(loss)));
    sentences.dedup();
    if losses.len() > MAX_SHOWN {
        sentences.push("The call destroys more besides.".into());
    }
    let mut fix = first.safer.clone();
    // Another guard may have offered to remember a yes.
    if !findings_so_far().is_empty() {
        fix.push_str(" This guard asks each time, whatever else a yes allows.");
    }
    Some(Objection::new(&first.kind, sentences.join(" ")).fix(fix))
}

fn sentence(loss: &Loss) -> String {
    format!("`{}` {}.", shown(&loss.command), loss.what)
}

fn shown(command: &str) -> String {
    let line = Vec::from_iter(command.split_whitespace()).join(" ");
    let start = &line[..line.floor_char_boundary(120)];
    format!("{start}{}", if start.len() < line.len() { "…" } else { "" })
}
