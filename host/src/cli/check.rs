//! `hookgate check`: runs guards on documents, and prints findings in a compiler's format.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::decisions::write_json;
use super::{count, read_input};
use crate::config::Config;
use crate::decision::Mode;
use crate::event::{Event, Hook, MAX_EVENT_BYTES};
use crate::home::Home;
use crate::outcome::Finding;
use crate::runtime::Runtime;
use crate::text::{self, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// Documents to check; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Scan them as context files, for injected instructions
    #[arg(long)]
    context: bool,
    /// Print one JSON object a line, for each finding
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Located<'a> {
    file: &'a str,
    #[serde(flatten)]
    finding: &'a Finding,
}

pub fn run(arguments: Arguments, home: &Home) -> Result<ExitCode> {
    let (bundle, hook) = if arguments.context {
        ("safety", Hook::ContextFile)
    } else {
        ("claims", Hook::MessageSending)
    };
    let mut config = Config::of(home)?;
    config.focus_on(bundle);
    let runtime = Runtime::scratch(config)?;
    for guard in &runtime.generation().guards {
        if guard.hooks.contains(&hook) && guard.mode_for(&Event::new(hook)) == Mode::Off {
            eprintln!("hookgate: {} is off in your config, so it checks nothing", guard.name);
        }
    }
    let mut out = io::stdout().lock();
    let mut found = 0;
    let mut failed = 0;
    for path in &arguments.files {
        let file = path.to_string_lossy();
        match check(&runtime, hook, path) {
            Ok((text, mut findings)) => {
                let lines: Vec<&str> = text.lines().collect();
                // A context file may be hostile, so its own `hookgate: allow` lines do not count.
                findings.retain(|finding| arguments.context || !is_allowed(finding, &lines));
                for finding in &findings {
                    if arguments.json {
                        write_json(&mut out, &Located { file: &file, finding })?;
                    } else {
                        writeln!(out, "{}", printable(&render(&file, &lines, finding)))?;
                    }
                }
                found += findings.len();
            }
            Err(error) => {
                eprintln!("hookgate: {}", printable(&format!("{error:#}")));
                failed += 1;
            }
        }
    }
    if !arguments.json {
        writeln!(
            out,
            "{} in {}",
            count(found, "finding"),
            count(arguments.files.len() - failed, "file")
        )?;
    }
    Ok(ExitCode::from(if failed > 0 { 2 } else { u8::from(found > 0) }))
}

fn check(runtime: &Runtime, hook: Hook, path: &Path) -> Result<(String, Vec<Finding>)> {
    let text = read_input(path)?;
    ensure!(
        text.len() <= MAX_EVENT_BYTES,
        "{} is over the limit of {} MiB",
        path.display(),
        MAX_EVENT_BYTES >> 20
    );
    // A person reads a document without its colour codes, but a model gets a context file as it is.
    let text = if hook == Hook::ContextFile { text } else { text::without_colours(&text) };
    let mut event = Event::new(hook);
    event.text = Some(text.clone());
    event.name = path
        .file_name()
        .filter(|_| hook == Hook::ContextFile)
        .map(|name| name.to_string_lossy().into());
    let decision = runtime.decide(event);
    let mut findings = decision.outcome.findings;
    let shown_path = path.display();
    if let Some(failure) = findings.iter().find(|finding| finding.rule == Finding::PLUGIN_ERROR) {
        bail!("{shown_path} was not checked by {}: {}", failure.plugin, failure.message);
    }
    ensure!(
        !decision.steps.is_empty(),
        "{shown_path} was not checked: {}",
        decision.outcome.error.unwrap_or("every guard for it is off".into())
    );
    findings.iter_mut().for_each(|finding| finding.would = None);
    findings.sort_by_key(|finding| finding.line);
    Ok((text, findings))
}

/// Whether `hookgate: allow RULE` is on the finding's line, or on the one before it.
fn is_allowed(finding: &Finding, lines: &[&str]) -> bool {
    let Some(number) = finding.line.map(|number| number as usize) else { return false };
    let near = lines.get(number.saturating_sub(2)..number).unwrap_or_default();
    near.iter().filter_map(|line| line.split_once("hookgate: allow ")).any(|(_, rules)| {
        let rules = rules.split("-->").next().unwrap_or_default();
        rules.split([' ', ',']).any(|rule| rule == finding.rule)
    })
}

fn render(file: &str, lines: &[&str], finding: &Finding) -> String {
    let Finding { plugin, rule, message, line, excerpt, fix, .. } = finding;
    let number = line.unwrap_or(1);
    let source = line
        .and_then(|line| lines.get((line as usize).checked_sub(1)?))
        .copied()
        .unwrap_or_default();
    let column = excerpt
        .as_ref()
        .and_then(|excerpt| source.find(excerpt.as_str()))
        .map_or(0, |at| source[..at].chars().count());
    let mut shown = format!("{file}:{number}:{}: {rule} ({plugin}): {message}\n", column + 1);
    if let Some(excerpt) = excerpt.as_deref().or(Some(source)).filter(|excerpt| !excerpt.is_empty())
    {
        shown += &format!("{number:>6} | {}\n", text::one_line(excerpt, 300));
    }
    if let Some(fix) = fix {
        shown += &format!("       = {fix}\n");
    }
    shown
}
