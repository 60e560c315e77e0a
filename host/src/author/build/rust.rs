//! Rust: cargo builds a core module, in which the SDK has recorded the hooks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Project, missing, run, wrap};
use crate::author::scaffold;

const TARGET: &str = "wasm32-unknown-unknown";
const INSTALL: &str = "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs \
                       | sh -s -- --target wasm32-unknown-unknown";
const ADD_TARGET: &str = "\
rustup target add wasm32-unknown-unknown

Without rustup, take a Rust that has the target from conda-forge:

    micromamba create -p ~/rust-wasm -c conda-forge rust rust-std-wasm32-unknown-unknown
    export PATH=~/rust-wasm/bin:$PATH";

pub fn component(project: &Project) -> Result<Vec<u8>> {
    if uses_sdk_copy(project)? {
        scaffold::write_sdk(&project.folder, project.language)?;
    }
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let library =
        run(rustc.args(["--print", "target-libdir", "--target", TARGET]), project, INSTALL)?;
    if !Path::new(library.trim()).is_dir() {
        return Err(missing("Rust's WebAssembly target", ADD_TARGET));
    }
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--lib", "--release", "--target", TARGET]);
    cargo.arg("--config").arg(format!("target.{TARGET}.rustflags={}", path_remaps()));
    let messages = run(cargo.arg("--message-format=json-render-diagnostics"), project, INSTALL)?;
    let module = messages.lines().rev().find_map(module_in).context(
        "cargo built no .wasm: Cargo.toml needs `crate-type = [\"cdylib\"]` under `[lib]`",
    )?;
    wrap(&fs::read(module)?).context("cargo's output is no component's core")
}

/// Whether the project uses its local copy of the SDK, and not a registry's, git's or another path.
fn uses_sdk_copy(project: &Project) -> Result<bool> {
    let path = project.folder.join("Cargo.toml");
    let manifest: toml::Table = crate::text::read(&path)?
        .parse()
        .with_context(|| format!("cannot read {}", path.display()))?;
    let source = || manifest.get("dependencies")?.get("hookgate-sdk")?.get("path")?.as_str();
    Ok(source() == Some(project.language.sdk_folder()))
}

/// Flags that keep the author's home folder out of the component, whose panic messages name source
/// files.
fn path_remaps() -> toml::Value {
    let cargo = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo = cargo.or(env::home_dir().map(|home| home.join(".cargo")));
    Vec::from_iter(cargo.map(|cargo| format!("--remap-path-prefix={}=cargo", cargo.display())))
        .into()
}

fn module_in(message: &str) -> Option<PathBuf> {
    let message: Value = serde_json::from_str(message).ok()?;
    let mut files = message.get("filenames")?.as_array()?.iter().filter_map(Value::as_str);
    files.find(|file| file.ends_with(".wasm")).map(PathBuf::from)
}
