//! Python: componentize-py snapshots CPython with the guard's modules imported.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::{Project, WORLD, contract_with, listed_hooks, run};
use crate::author::scaffold;

const INSTALL_PYTHON: &str = "sudo apt install python3 python3-venv   # macOS: brew install python";

const LIST_HOOKS: &str = include_str!("list_hooks.py");

pub fn component(project: &Project) -> Result<Vec<u8>> {
    scaffold::write_sdk(&project.folder, project.language)?;
    let hooks =
        run(tool(project, "python3").args(["-B", "-c", LIST_HOOKS]), project, INSTALL_PYTHON)?;
    let scratch = tempfile::tempdir()?;
    let contract = scratch.path().join("guard.wit");
    let output = scratch.path().join("guard.wasm");
    fs::write(&contract, contract_with(&listed_hooks(&hooks))?)?;

    let mut componentize = tool(project, "componentize-py");
    // Its own stack would bury the Python error.
    componentize.env_remove("RUST_BACKTRACE");
    componentize.arg("--wit-path").arg(contract).args(["--world", WORLD]);
    componentize.args(["componentize", "hookgate_sdk._component", "--output"]).arg(&output);
    run(&mut componentize, project, project.language.setup().unwrap_or_default())?;
    Ok(fs::read(output)?)
}

/// A command for the tool in the project's `.venv`, which need not be activated, or else on the
/// PATH.
fn tool(project: &Project, name: &str) -> Command {
    let environment = project.folder.join(".venv");
    let in_venv = environment.join("bin").join(name);
    let mut command = if in_venv.exists() { Command::new(in_venv) } else { Command::new(name) };
    if environment.exists() {
        command.env("VIRTUAL_ENV", environment);
    }
    command
}
