//! `hookgate reload` and `hookgate rollback`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::count;
use crate::home::Home;
use crate::runtime::{Runtime, reload};
use crate::sandbox::Sandbox;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Build the config now and say what changed; this also happens by itself
    Reload {
        /// Do nothing if no file has changed, so that a rollback stands
        #[arg(long)]
        if_changed: bool,
    },
    /// Return to the last generation of guards, until their files give other guards
    Rollback,
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    let (old, new) = match command {
        Command::Reload { if_changed: true } => {
            (None, reload::refresh(home, &Sandbox::one_shot(&home.cache)?, None)?)
        }
        Command::Reload { if_changed: false } => {
            reload::force(home, &Sandbox::one_shot(&home.cache)?)?
        }
        Command::Rollback => {
            let (old, new) = reload::roll_back(home)?;
            let news = format!("Generation {} gave way to {}.", old.manifest.id, new.manifest.id);
            super::pause::log(Runtime::one_shot(home), "rollback", "", &news);
            (Some(old), new)
        }
    };
    let id = &new.manifest.id;
    if let Some(refusal) = &new.refusal {
        bail!("{refusal}\nThe change was refused, and generation {id} still serves.");
    }
    let changes = old.map_or_else(
        || count(new.manifest.guards.len(), "guard"),
        |old| new.manifest.changes_from(&old.manifest),
    );
    println!("Generation {id} is in force: {changes}.");
    if new.is_rolled_back {
        println!(
            "Your files are as they were, and apply again once you change a guard in them or \
             run `hookgate reload`."
        );
    }
    Ok(ExitCode::SUCCESS)
}
