//! `tools`: what the agents have called, and entries for what the catalogue does not know.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::decisions::line;
use crate::home::Home;
use crate::redact::mask;
use crate::runtime::Runtime;
use crate::text::{printable, printable_json};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the tools that agents have called, and propose entries for unknown ones
    Tools {
        /// Print only the proposed entries, as TOML
        #[arg(long)]
        propose: bool,
        /// Print what the catalogue makes of a call of this tool, as JSON
        #[arg(long, value_name = "TOOL", conflicts_with = "propose")]
        describe: Option<String>,
        /// That call's arguments
        #[arg(long, value_name = "JSON", requires = "describe", value_parser = arguments)]
        args: Option<Value>,
        /// The agent that makes it
        #[arg(long, value_name = "NAME", requires = "describe")]
        agent: Option<String>,
    },
}

fn arguments(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text)
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    let Command::Tools { propose, describe, args, agent } = command;
    let runtime = Runtime::one_shot(home)?;
    let generation = runtime.generation();
    let out = &mut stdout().lock();
    let catalogue = &generation.catalogue;
    if let Some(tool) = describe {
        let agent = agent.as_deref().unwrap_or("generic");
        let cwd = std::env::current_dir()?;
        let facts = catalogue.describe(agent, &tool, &args.unwrap_or(json!({})), cwd.to_str());
        writeln!(out, "{}", printable_json(&serde_json::to_string_pretty(&facts)?))?;
        return Ok(ExitCode::SUCCESS);
    }

    let mut rows = vec![["AGENT", "TOOL", "CALLS", "EFFECT"].map(String::from)];
    let mut unknown: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for seen in runtime.store().tools_seen()? {
        let effect = catalogue.summary(&seen.agent, &seen.tool);
        let [agent, tool] = [&seen.agent, &seen.tool].map(|name| line(&mask(name), 256));
        rows.push([agent, tool, seen.count.to_string(), effect]);
        if !catalogue.knows(&seen.agent, &seen.tool) && is_plain(&seen.tool) {
            let names = seen.argument_names.into_iter().filter(|name| is_plain(name));
            unknown.entry(seen.tool).or_default().extend(names);
        }
    }
    if !propose {
        table(&rows, out)?;
    }
    if !unknown.is_empty() {
        let config = printable(&home.config.to_string_lossy()).to_string();
        writeln!(out, "\n# Guessed from names alone. Check each entry, then add it to {config}.")?;
        writeln!(
            out,
            "# Set external = false only if no outsider can write what the tool returns."
        )?;
    }
    for (tool, arguments) in unknown {
        proposal(&tool, &Vec::from_iter(arguments), out)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Whether a name is safe to propose. The model chooses these names, and one such as `*` would make
/// an entry for every tool.
fn is_plain(name: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.:/".contains(&byte);
    !name.is_empty() && name.bytes().all(plain) && mask(name) == name
}

fn table(rows: &[[String; 4]], out: &mut impl Write) -> Result<()> {
    if rows.len() == 1 {
        return Ok(writeln!(out, "The decision log has no tool calls yet.")?);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].len().min(60)).max();
    let [agents, tools, counts] = [0, 1, 2].map(|column| width(column).unwrap_or(0));
    for [agent, tool, count, effect] in rows {
        writeln!(out, "{agent:agents$}  {tool:tools$}  {count:>counts$}  {effect}")?;
    }
    Ok(())
}

fn proposal(tool: &str, arguments: &[String], out: &mut impl Write) -> Result<()> {
    writeln!(out, "\n[tools.{}]", toml_edit::Key::new(tool))?;
    let Some(entry) = hookgate_tools::propose(tool, arguments) else {
        return Ok(writeln!(out, "# effect = one of read, write, send, destructive, execute")?);
    };
    for (key, value) in toml::Table::try_from(entry)? {
        writeln!(out, "{key} = {value}")?;
    }
    Ok(())
}
