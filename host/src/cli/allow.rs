//! `hookgate allow`: the chat commands `always`, `allowed` and `forget`, from a terminal.

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::home::Home;
use crate::review::allowed::Reply;
use crate::{Event, Hook, Role, Runtime};

#[derive(clap::Args)]
pub struct Arguments {
    /// The code from the question or the denial [default: the last one]
    code: Option<String>,
    /// List what is allowed, what is remembered, and what was stopped lately
    #[arg(long, conflicts_with_all = ["code", "undo"])]
    list: bool,
    /// Take an entry off the list
    #[arg(long)]
    undo: bool,
}

pub fn run(Arguments { code, list, undo }: Arguments, home: &Home) -> Result<ExitCode> {
    let verb = match (list, undo) {
        (true, _) => "allowed",
        (_, true) => "forget",
        _ => "always",
    };
    let runtime = Runtime::watching(home)?;
    let mut event = Event::new(Hook::Command);
    event.session = Some("hookgate-allow".into());
    event.origin.channel = Some("command-line".into());
    event.origin.sender_role = Some(Role::Owner);
    event.origin.cwd = std::env::current_dir().ok().map(|folder| folder.to_string_lossy().into());
    event.text = Some(format!("/hookgate {verb} {}", code.unwrap_or_default()));
    let Reply { text, is_refusal } = Reply::of(runtime.dispatch(event))?;
    ensure!(!is_refusal, "{text} `hookgate allow --list` shows the codes.");
    writeln!(stdout(), "{text}")?;
    Ok(ExitCode::SUCCESS)
}
