//! `hookgate init`.

use std::process::ExitCode;

use anyhow::Result;

use crate::home::{Home, write_private};

const TEMPLATE: &str = include_str!("../../assets/hookgate.toml");
const PRACTITIONERS: &str = include_str!("../../assets/practitioners.toml");

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Preset {
    /// The bundles safety, accidents, discipline and claims
    #[default]
    Default,
    /// Those and practitioner, which marks each reply with the review that it needs
    Practitioner,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Which bundles to load
    #[arg(long, value_enum, default_value_t)]
    preset: Preset,
}

pub fn run(arguments: Arguments, home: &Home) -> Result<ExitCode> {
    let path = home.config.display();
    if write_default(home, arguments.preset)? {
        println!("Wrote {path}. `hookgate plugin list` shows its guards.");
    } else if arguments.preset == Preset::Default {
        println!("{path} exists, and was left as it is.");
    } else {
        println!(
            "{path} exists, and was left as it is. For the preset, add \"practitioner\" to its \
             `bundles`."
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the config unless there is one. Returns whether it did.
pub fn write_default(home: &Home, preset: Preset) -> Result<bool> {
    if home.config.symlink_metadata().is_ok() {
        return Ok(false);
    }
    let text = match preset {
        Preset::Default => TEMPLATE.to_owned(),
        Preset::Practitioner => {
            TEMPLATE.replacen("\"claims\"]", "\"claims\", \"practitioner\"]", 1) + PRACTITIONERS
        }
    };
    write_private(&home.config, text.as_bytes())?;
    Ok(true)
}
