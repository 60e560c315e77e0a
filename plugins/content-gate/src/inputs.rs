//! Guesses which files a call passes to code as input, where the host cannot tell.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use hookgate_sdk::ledger::Call;
use hookgate_sdk::serde_json::{self, Value};
use hookgate_sdk::{Access, Effect, Segment, ToolCall};

use crate::approvals::without_incidental;
use crate::shell;

/// Parts of the names of functions that write the file they are given: `savefig`, `to_excel`.
const WRITERS: [&str; 7] = ["save", "write", "to_excel", "to_file", "dump", "export", "output"];

/// The files that the call names and may well read: `pandoc offer.docx`, `open('offer.pdf')`.
pub fn files(call: &Call) -> Vec<String> {
    let facts = &call.facts;
    let text = LazyCell::new(|| arguments(call));
    let programs = facts.segments.iter().filter(|segment| runs_code(segment));
    let mut files: Vec<&str> =
        programs.clone().flat_map(|segment| input_arguments(&segment.argv)).collect();
    let is_code_tool = facts.segments.is_empty()
        && facts.effect() == Effect::Execute
        && !facts.has_tag("delegate");
    let has_code = is_code_tool || programs.count() > 0;
    if has_code {
        files.extend(quoted(&text).filter(|name| name.contains('/') || !name.ends_with(".msg")));
        // After `cd ~/Downloads`, a file's name does not show its folder, so the folder counts too.
        let moves = facts.segments.iter().filter(|segment| segment.has_tag("chdir"));
        files.extend(moves.filter_map(|segment| segment.argv.get(1)).map(String::as_str));
    }
    if has_code
        || facts.paths.iter().any(|file| file.access() == Access::Read && file.path.contains('$'))
    {
        files.extend(looped(&text));
    }
    let changed = facts.paths.iter().filter(|file| file.access() != Access::Read);
    let written: BTreeSet<_> =
        changed.filter_map(|file| Path::new(&file.path).file_name()).collect();
    let is_written =
        |name: &str| Path::new(name).file_name().is_some_and(|name| written.contains(name));
    files.retain(|name| name.contains(['/', '.']) && !name.contains("://") && !is_written(name));
    files.into_iter().map(String::from).collect()
}

/// Whether only commands that show no file's text are given this one.
pub fn is_only_listed(call: &ToolCall, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let shows_names = |segment: &Segment| segment.has_tag("names-only") || segment.has_tag("chdir");
    let names_it = |segment: &&Segment| segment.argv.iter().any(|word| word.contains(name));
    let mut naming = call.segments.iter().filter(names_it).peekable();
    // A listing that is piped on may be handed to a program that reads the files.
    let feeds = call.segments.iter().any(|segment| {
        matches!(segment.program(), Some("xargs" | "read"))
            || segment.argv.iter().any(|word| word.contains(['$', '{']))
    });
    (!call.segments.is_empty() && call.segments.iter().all(shows_names))
        || (naming.peek().is_some() && naming.all(shows_names) && !feeds)
}

/// Whether a command runs code that may read its arguments. A test runner does not count, but a
/// script does, even one with `test` in its name.
fn runs_code(segment: &Segment) -> bool {
    segment.effect() == Effect::Execute
        && (!shell::is_check(segment) || segment.has_tag("compute"))
        && !["git", "install", "reads-no-file"].iter().any(|tag| segment.has_tag(tag))
}

/// A program's arguments, less inline code and what is plainly its output.
fn input_arguments(argv: &[String]) -> impl Iterator<Item = &str> {
    let names_output = |word: &str| {
        word == "-o" || ["--out", "--save"].iter().any(|option| word.starts_with(option))
    };
    let mut stems = BTreeSet::from([Some("out".as_ref()), Some("output".as_ref())]);
    argv.windows(2).filter_map(move |pair| {
        let before = &pair[0];
        let word = &pair[1];
        let is_output = names_output(word) || names_output(before) && !before.contains('=');
        // A second file with the same stem is the output, as in `convert a.png a.pdf`.
        let is_converted = !stems.insert(Path::new(word).file_stem());
        let is_code = word.contains(['\n', ';']) || word.contains('(') && word.ends_with(')');
        word.rsplit('=').next().filter(|_| !(is_output || is_converted || is_code))
    })
}

/// The strings that code passes to a function or assigns. Outside quotes, `args.pdf` is a field.
fn quoted(code: &str) -> impl Iterator<Item = &str> {
    code.match_indices(['"', '\'']).filter_map(move |(at, mark)| {
        let before = code[..at].trim_end_matches(['r', 'f', '\\']).trim_end();
        let lead = before.strip_suffix(['(', '=', ',', '['])?;
        let function = lead.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
        let (string, _) = code[at + 1..].split_once(mark)?;
        let writes = WRITERS.iter().any(|writer| function.to_ascii_lowercase().contains(writer));
        (!writes && !string.contains('\n')).then(|| string.trim_end_matches('\\'))
    })
}

/// The lists of a shell's `for NAME in …`.
fn looped(script: &str) -> impl Iterator<Item = &str> {
    let lists = script.split([';', '\n']).filter_map(|step| {
        let (name, list) = step.split_once("for ")?.1.split_once(" in ")?;
        (!name.contains(' ') && !list.ends_with(':')).then_some(list)
    });
    lists.flat_map(str::split_whitespace).map(|word| word.trim_matches(['"', '\'']))
}

/// The text of the call's arguments, which alone show a loop's list or a here-document. If the
/// ledger has cut them, this is the raw JSON.
fn arguments(call: &Call) -> String {
    match serde_json::from_str(&call.summary).map(without_incidental) {
        Ok(Value::Object(fields)) => {
            fields.values().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
        }
        _ => call.summary.clone(),
    }
}
