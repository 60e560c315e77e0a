//! Prints the findings, and works out the exit code.

use std::io::{Write, stdout};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use super::place::Placed;
use super::sarif::Sarif;
use crate::cli::decisions::write_json;
use crate::outcome::Finding;
use crate::text::{count, one_line, printable};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// As a compiler does
    Text,
    /// One object a line, for each finding
    Json,
    /// One SARIF 2.1.0 log
    Sarif,
    /// What `--json` prints.
    #[value(skip)]
    Findings,
}

#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    #[serde(flatten)]
    finding: &'a Finding,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
}

pub struct Report {
    format: Format,
    sarif: Sarif,
    files: usize,
    findings: usize,
    failures: Vec<String>,
}

impl Report {
    pub fn new(format: Format) -> Report {
        Report { format, sarif: Sarif::default(), files: 0, findings: 0, failures: Vec::new() }
    }

    pub fn add(&mut self, path: &Path, findings: &[Placed]) -> Result<()> {
        self.files += 1;
        self.findings += findings.len();
        let (file, out) = (&path.to_string_lossy(), &mut stdout().lock());
        for placed in findings {
            let (finding, start) = (&placed.finding, placed.region.map(|region| region.start));
            match self.format {
                Format::Text => writeln!(out, "{}", printable(&render(file, placed)))?,
                Format::Json => {
                    let line = start.map(|start| start.line as u32).or(finding.line);
                    let finding = &Finding { line, ..finding.clone() };
                    write_json(out, &Row { file, finding, column: start.map(|it| it.column) })?;
                }
                Format::Findings => write_json(out, &Row { file, finding, column: None })?,
                Format::Sarif => self.sarif.add(path, placed),
            }
        }
        Ok(())
    }

    /// Notes a document that could not be checked.
    pub fn add_failure(&mut self, error: &anyhow::Error) {
        let cause = printable(&format!("{error:#}")).into_owned();
        eprintln!("hookgate: {cause}");
        self.failures.push(cause);
    }

    pub fn finish(self) -> Result<ExitCode> {
        let Report { format, sarif, files, findings, failures } = self;
        let out = &mut stdout().lock();
        match format {
            Format::Text => {
                writeln!(out, "{} in {}", count(findings, "finding"), count(files, "file"))?
            }
            Format::Sarif => write_json(out, &sarif.into_log(&failures))?,
            Format::Json | Format::Findings => {}
        }
        Ok(ExitCode::from(if failures.is_empty() { u8::from(findings > 0) } else { 2 }))
    }
}

fn render(file: &str, Placed { finding, region, source }: &Placed) -> String {
    let Finding { plugin, rule, message, excerpt, fix, .. } = finding;
    let (line, column) = region.map_or((1, 1), |region| (region.start.line, region.start.column));
    // A log reader, as in CI, would take what follows a line break for a line of its own.
    let file = file.replace('\n', r"\n");
    let mut shown = format!("{file}:{line}:{column}: {rule} ({plugin}): {message}\n");
    let excerpt = excerpt.as_ref().unwrap_or(source);
    if !excerpt.is_empty() {
        shown += &format!("{line:>6} | {}\n", one_line(excerpt, 300));
    }
    if let Some(fix) = fix {
        shown += &format!("       = {fix}\n");
    }
    shown
}
