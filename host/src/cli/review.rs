//! `hookgate review`, which serves the review page, and `hookgate marks`.

use std::io::{IsTerminal, Write, stdout};
use std::net::SocketAddr;
use std::process::ExitCode;

use anyhow::Result;

use super::decisions::{line, write_json};
use crate::home::Home;
use crate::review;
use crate::review::case::{self, Case};
use crate::runtime::Runtime;
use crate::text;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Review replies, runs and pending approvals in a local web page
    Review {
        /// Where to listen; port 0 picks a free one
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7439")]
        listen: SocketAddr,
        /// One more name or address under which the page may be reached, as behind a proxy
        #[arg(long, value_name = "NAME")]
        allow_host: Vec<String>,
    },
    /// List the false alarms and signals that were marked, or export one as a case
    Marks {
        /// Print this mark as a case for `plugin test`
        #[arg(long, value_name = "MARK")]
        case: Option<i64>,
        /// Print one JSON object a line
        #[arg(long, conflicts_with = "case")]
        json: bool,
    },
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    match command {
        #[cfg(not(feature = "server"))]
        Command::Review { .. } => {
            anyhow::bail!("this hookgate was built without the feature `server`")
        }
        #[cfg(feature = "server")]
        Command::Review { listen, allow_host } => {
            if !listen.ip().is_loopback() {
                eprintln!(
                    "warning: the page and its token cross the network unencrypted; \
                     use TLS or a tunnel"
                );
            }
            review::serve(super::serve::start(home)?, home.clone(), listen, allow_host)?;
        }
        Command::Marks { case: Some(id), .. } => {
            let Case { text: case, warning } = case::export(&Runtime::one_shot(home)?, id)?;
            if let Some(warning) = warning {
                eprintln!("warning: {warning}");
            }
            let shown =
                if stdout().is_terminal() { text::printable(&case) } else { (&case).into() };
            stdout().write_all(shown.as_bytes())?;
        }
        Command::Marks { case: None, json } => {
            let out = &mut stdout().lock();
            for mark in Runtime::one_shot(home)?.store().problem_marks()?.iter().rev() {
                if json {
                    write_json(out, mark)?;
                    continue;
                }
                let details = [&mark.plugin, &mark.rule, &mark.excerpt, &mark.note];
                let mut details: Vec<_> =
                    details.into_iter().flatten().map(|text| line(text, 80)).collect();
                details.extend(mark.ignored.then(|| "(ignored)".into()));
                writeln!(
                    out,
                    "{:>4}  {:<16}  entry {}  {}",
                    mark.id,
                    mark.kind,
                    mark.entry,
                    details.join("  ")
                )?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
