//! `hookgate audit`.

use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;

use super::decisions::{parse_time, write_json};
use crate::audit;
use crate::home::Home;

#[derive(clap::Args)]
pub struct Arguments {
    /// Transcripts, or folders of them [default: where each agent keeps its own]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only since then: a span such as 2h or 7d, a date, or an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Print one JSON object, with every cause
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { paths, since, json }: Arguments, home: &Home) -> Result<ExitCode> {
    let report = audit::run(&paths, since, home)?;
    if json {
        write_json(&mut stdout(), &report)?;
    } else {
        write!(stdout(), "{report}")?;
    }
    Ok(ExitCode::SUCCESS)
}
