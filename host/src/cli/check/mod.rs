//! `hookgate check`: runs guards on documents, and prints what they find.

mod checker;
mod files;
mod place;
mod report;
mod sarif;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use self::checker::Checker;
use self::place::Placed;
use self::report::{Format, Report};
use super::read_input;
use crate::event::{Hook, MAX_EVENT_BYTES};
use crate::home::Home;
use crate::text::{self, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// Documents, or folders of them; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Scan them as context files, for injected instructions
    #[arg(long)]
    context: bool,
    /// Run only these guards
    #[arg(long = "guard", value_name = "NAME", value_delimiter = ',')]
    guards: Vec<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// As --format json, without the columns
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn run(arguments: Arguments, home: &Home) -> Result<ExitCode> {
    let hook = if arguments.context { Hook::ContextFile } else { Hook::MessageSending };
    let checker = Checker::new(home, hook, arguments.guards)?;
    let mut report = Report::new(if arguments.json { Format::Findings } else { arguments.format });
    for document in files::documents(&arguments.paths, hook) {
        match document.and_then(|path| Ok((check(&checker, &path)?, path))) {
            Ok((findings, path)) => report.add(&path, &findings)?,
            Err(error) => report.add_failure(&error),
        }
    }
    report.finish()
}

fn check(checker: &Checker, path: &Path) -> Result<Vec<Placed>> {
    let text = read(path, checker.hook)?;
    let (findings, rewriters) = checker.check(path, &text)?;
    for guard in rewriters {
        let note = format!(
            "{}: {guard} would rewrite this if it were a reply; `--guard {guard}` lists why",
            path.display()
        );
        eprintln!("note: {}", printable(&note));
    }
    let mut placed = place::all(findings, &text, |changed| checker.findings(path, changed).ok());
    // A context file may be hostile, so its own `hookgate: allow` lines do not count.
    if checker.hook != Hook::ContextFile {
        let lines = Vec::from_iter(text.lines());
        placed.retain(|placed| !is_allowed(placed, &lines));
    }
    Ok(placed)
}

fn read(path: &Path, hook: Hook) -> Result<String> {
    let too_large =
        || format!("{} is over the limit of {} MiB", path.display(), MAX_EVENT_BYTES >> 20);
    // Decoding shrinks a file at most to a quarter: UTF-16, with nothing but CRLF in it.
    let size = path.metadata().map_or(0, |file| file.len());
    ensure!(size / 4 <= MAX_EVENT_BYTES as u64, too_large());
    let text = read_input(path)?;
    ensure!(text.len() <= MAX_EVENT_BYTES, too_large());
    // A person reads a document without its colour codes, but a model gets a context file as it is.
    Ok(if hook == Hook::ContextFile { text } else { text::without_colours(&text) })
}

/// Whether `hookgate: allow RULE` is on the finding's line, or on the one before it.
fn is_allowed(Placed { finding, region, .. }: &Placed, lines: &[&str]) -> bool {
    let Some(number) = region.map(|region| region.start.line) else { return false };
    let near = lines.get(number.saturating_sub(2)..number).unwrap_or_default();
    near.iter().filter_map(|line| line.split_once("hookgate: allow ")).any(|(_, rules)| {
        let rules = rules.split("-->").next().unwrap_or_default();
        rules.split([' ', ',']).any(|rule| rule == finding.rule)
    })
}
