//! Drives each language's own toolchain, whose messages go straight to the terminal.

mod c;
mod js;
mod python;
mod rust;

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use wasm_encoder::{ComponentSection, CustomSection};
use wit_component::ComponentEncoder;

use super::language::Language;
use super::project::Project;
use super::scaffold::CONTRACT;

/// The world that [`contract_with`] adds.
const WORLD: &str = "built";

impl Project {
    /// Compiles the source, and embeds the cases that the host runs before it accepts the guard.
    pub fn compile(&self) -> Result<Vec<u8>> {
        let cases = self.cases()?;
        let mut component = component(self)?;
        if let Some(cases) = cases {
            CustomSection { name: crate::cases::SECTION.into(), data: cases.as_bytes().into() }
                .append_to_component(&mut component);
        }
        Ok(component)
    }
}

fn component(project: &Project) -> Result<Vec<u8>> {
    match project.language {
        Language::Rust => rust::component(project),
        Language::Js | Language::Ts => js::component(project),
        Language::Python => python::component(project),
        Language::C => c::component(project),
    }
}

/// The contract, plus a world that exports only these hooks, so that the host never calls the guard
/// for any other.
fn contract_with(hooks: &[String]) -> Result<String> {
    ensure!(!hooks.is_empty(), "the guard defines no hook, so it would never run");
    let exports: String =
        hooks.iter().map(|hook| format!("export {}; ", hook.replace('_', "-"))).collect();
    Ok(format!("{CONTRACT}\nworld {WORLD} {{ include imports; export plugin; {exports}}}\n"))
}

/// The hooks on the last line that a script printed. The guard may have printed earlier lines.
fn listed_hooks(output: &str) -> Vec<String> {
    output.lines().last().unwrap_or_default().split_whitespace().map(String::from).collect()
}

fn wrap(module: &[u8]) -> Result<Vec<u8>> {
    ComponentEncoder::default().validate(true).module(module)?.encode()
}

fn missing(what: &str, install: &str) -> anyhow::Error {
    anyhow!("{what} is missing. Install it with:\n\n    {install}")
}

/// Runs a tool in the project's folder, and returns what it printed.
fn run(command: &mut Command, project: &Project, install: &str) -> Result<String> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let program = program.to_string_lossy().into_owned();
    run_as(&program, command, project, install)
}

/// As [`run`], for a tool that the author knows by the name `program`.
fn run_as(
    program: &str,
    command: &mut Command,
    project: &Project,
    install: &str,
) -> Result<String> {
    command.current_dir(&project.folder).stdin(Stdio::null()).stderr(Stdio::inherit());
    let output = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(missing(program, install));
        }
        other => other.with_context(|| format!("cannot run {program}"))?,
    };
    ensure!(output.status.success(), "the build failed in {program} ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
