//! `hookgate pause` and `hookgate resume`. They work even if the store or the config is broken.

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use jiff::{Span, ZonedDateTime};

use crate::config::Config;
use crate::home::Home;
use crate::pause::Pause;
use crate::runtime::Runtime;
use crate::text;

#[derive(clap::Subcommand)]
#[command(defer = true)]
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
            let pause = home.pause_in_force().unwrap_or(Pause::until(until.timestamp()));
            let or = if is_provisional { ", or until the state folder can be written" } else { "" };
            let runtime = Runtime::one_shot(home);
            let cap = match &runtime {
                Ok(runtime) => runtime.generation().pause_cap(),
                Err(_) => Config::pause_cap(home),
            };
            let until = pause.in_words(cap);
            let news = format!("Guards are paused {until}{or}.");
            log(runtime, "pause", &format!(" {duration:#}"), &news);
            writeln!(stdout(), "{news} `hookgate resume` ends that sooner.")?;
        }
        Command::Resume => {
            let was_paused = home.paused_until().is_some();
            home.resume()?;
            let news = if was_paused { "Guards are on again." } else { "Guards were not paused." };
            if was_paused {
                log(Runtime::one_shot(home), "resume", "", news);
            }
            writeln!(stdout(), "{news}")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Enters the command in the decision log. It has taken effect already, so a failure is only told.
pub(super) fn log(runtime: Result<Runtime>, verb: &str, arguments: &str, news: &str) {
    if let Err(error) = runtime.and_then(|runtime| runtime.log_act(verb, arguments, news)) {
        let cause = text::one_line(&format!("{error:#}"), 300);
        eprintln!("warning: this was not logged: {}", text::printable(&cause));
    }
}
