//! `hookgate pause` and `hookgate resume`. They work even if the store or the config is broken.

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use jiff::{Span, ZonedDateTime};

use crate::home::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Switch every guard off for a while; calls are still recorded, so taint holds afterwards
    Pause {
        /// For how long, such as 90s, 15m, 2h or 1d
        #[arg(default_value = "15m")]
        duration: Span,
    },
    /// End a pause
    Resume,
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    match command {
        Command::Pause { duration } => {
            ensure!(duration.is_positive(), "a pause must be longer than nothing");
            let until = ZonedDateTime::now().checked_add(duration)?;
            let is_provisional = home.pause(until.timestamp())?;
            let until = until.strftime("%F %T %Z");
            let or = if is_provisional { ", or until the state folder can be written" } else { "" };
            writeln!(
                stdout(),
                "Guards are paused until {until}{or}. `hookgate resume` ends that sooner."
            )?;
        }
        Command::Resume => {
            let was_paused = home.paused_until().is_some();
            home.resume()?;
            let news = if was_paused { "Guards are on again." } else { "Guards were not paused." };
            writeln!(stdout(), "{news}")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
