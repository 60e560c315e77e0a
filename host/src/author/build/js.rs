//! JavaScript and TypeScript: esbuild bundles the guard with its libraries, and jco snapshots
//! QuickJS with that loaded. A JavaScript project without esbuild is loaded as it is.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::{Project, WORLD, contract_with, listed_hooks, missing, run, run_as};
use crate::author::language::Language;
use crate::author::scaffold;

const INSTALL_NODE: &str = "sudo apt install nodejs npm   # macOS: brew install node";
const INSTALL_ESBUILD: &str = "npm install --save-dev esbuild";

const BUNDLER: &str = include_str!("bundle.mjs");
/// What that script writes.
const BUNDLE: &str = "hookgate-sdk/bundle.js";

const LIST_HOOKS: &str = r#"
import { hooksOf } from "./hookgate-sdk/src/component.js";
import * as module from "./MODULE";
console.log("\n" + hooksOf(module.default).join(" "));
"#;

const ENTRY: &str = r#"
import { exportsOf } from "./src/component.js";
import * as module from "../MODULE";
import call from "hookgate:guard/call@1.1.0";
import context from "hookgate:guard/context@1.1.0";
import declare from "hookgate:guard/declare@1.1.0";
import findings from "hookgate:guard/findings@1.1.0";
import ledger from "hookgate:guard/ledger@1.1.0";
import log from "hookgate:guard/log@1.1.0";
import patterns from "hookgate:guard/patterns@1.1.0";
import state from "hookgate:guard/state@1.1.0";
export const {
  plugin, beforePromptBuild, contextFile, beforeToolCall, afterToolCall, beforeFinalize, messageSending, command,
} = exportsOf(module.default, {
  ...call, ...context, ...declare, ...findings, ...ledger, ...log, ...patterns, ...state,
}, module.hookgateOrigins);
"#;

pub fn component(project: &Project) -> Result<Vec<u8>> {
    scaffold::write_sdk(&project.folder, project.language)?;
    run(Command::new("node").arg("--version"), project, INSTALL_NODE)?;
    let setup = project.language.setup().unwrap_or_default();
    let jco = installed(project, ".bin/jco").ok_or_else(|| missing("jco", setup))?;
    installed(project, "hookgate-sdk").ok_or_else(|| missing("the link to the SDK", setup))?;

    if project.language == Language::Js && project.folder.join("guard.ts").exists() {
        eprintln!("note: building guard.js; remove it to build guard.ts");
    }
    if installed(project, "esbuild").is_some() {
        bundle(project)?;
        snapshot(project, jco, BUNDLE)
    } else if project.language == Language::Ts {
        Err(missing("esbuild", INSTALL_ESBUILD))
    } else {
        snapshot(project, jco, project.language.main_source()).inspect_err(|_| {
            if has_libraries(project) {
                eprintln!("note: most libraries need bundling, so run `{INSTALL_ESBUILD}`");
            }
        })
    }
}

fn installed(project: &Project, path: &str) -> Option<PathBuf> {
    let mut places = project.folder.ancestors().map(|up| up.join("node_modules").join(path));
    places.find(|place| place.exists())
}

fn has_libraries(project: &Project) -> bool {
    let manifest = crate::text::read(&project.folder.join("package.json")).unwrap_or_default();
    let manifest: Value = serde_json::from_str(&manifest).unwrap_or_default();
    let names = manifest["dependencies"].as_object();
    names.is_some_and(|names| names.keys().any(|name| name != "hookgate-sdk"))
}

fn bundle(project: &Project) -> Result<()> {
    // Inside the project, so that Node finds the project's esbuild.
    let script = project.folder.join(project.language.sdk_folder()).join("bundler.mjs");
    fs::write(&script, BUNDLER)?;
    let mut node = Command::new("node");
    node.arg(script).arg(project.language.main_source());
    run_as("esbuild", &mut node, project, INSTALL_NODE).map(drop)
}

/// `module` is the file, within the project, that exports the guard.
fn snapshot(project: &Project, jco: PathBuf, module: &str) -> Result<Vec<u8>> {
    let mut node = Command::new("node");
    node.args(["--input-type=module", "--eval", &LIST_HOOKS.replace("MODULE", module)]);
    let hooks = run(&mut node, project, INSTALL_NODE)?;
    let scratch = tempfile::tempdir()?;
    let contract = scratch.path().join("guard.wit");
    let output = scratch.path().join("guard.wasm");
    fs::write(&contract, contract_with(&listed_hooks(&hooks))?)?;
    // The engine sees only the project's folder.
    let entry = project.folder.join(project.language.sdk_folder()).join("entry.js");
    fs::write(&entry, ENTRY.replace("MODULE", module))?;

    let mut jco = Command::new(jco);
    jco.arg("componentize").arg(entry).arg("--wit").arg(contract).args(["--world-name", WORLD]);
    jco.args(["--backend", "quickjs", "--backend-qjs-disable-async", "--cwd", ".", "--out"]);
    run(jco.arg(&output), project, project.language.setup().unwrap_or_default())?;
    Ok(fs::read(output)?)
}
