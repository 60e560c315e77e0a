//! JavaScript: jco snapshots QuickJS with the guard's modules loaded. They are not bundled, so
//! that a stack trace has the author's files and lines.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::{Project, WORLD, contract_with, listed_hooks, missing, run};
use crate::author::scaffold;

const INSTALL_NODE: &str = "sudo apt install nodejs npm   # macOS: brew install node";

const LIST_HOOKS: &str = r#"
import { hooksOf } from "./hookgate-sdk/src/component.js";
import * as module from "./guard.js";
console.log("\n" + hooksOf(module.default).join(" "));
"#;

const ENTRY: &str = r#"
import { exportsOf } from "./src/component.js";
import guard from "../guard.js";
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
} = exportsOf(guard, {
  ...call, ...context, ...declare, ...findings, ...ledger, ...log, ...patterns, ...state,
});
"#;

pub fn component(project: &Project) -> Result<Vec<u8>> {
    scaffold::write_sdk(&project.folder, project.language)?;
    run(Command::new("node").arg("--version"), project, INSTALL_NODE)?;
    let setup = project.language.setup().unwrap_or_default();
    let installed = |path| project.folder.ancestors().map(|up| up.join(path)).find(|p| p.exists());
    let jco = installed("node_modules/.bin/jco").ok_or_else(|| missing("jco", setup))?;
    installed("node_modules/hookgate-sdk").ok_or_else(|| missing("the link to the SDK", setup))?;

    let mut node = Command::new("node");
    let hooks =
        run(node.args(["--input-type=module", "--eval", LIST_HOOKS]), project, INSTALL_NODE)?;
    let scratch = tempfile::tempdir()?;
    let contract = scratch.path().join("guard.wit");
    let output = scratch.path().join("guard.wasm");
    fs::write(&contract, contract_with(&listed_hooks(&hooks))?)?;
    // The engine sees only the project's folder.
    let entry = project.folder.join(project.language.sdk_folder()).join("entry.js");
    fs::write(&entry, ENTRY)?;

    let mut jco = Command::new(jco);
    jco.arg("componentize").arg(entry).arg("--wit").arg(contract).args(["--world-name", WORLD]);
    jco.args(["--backend", "quickjs", "--backend-qjs-disable-async", "--cwd", ".", "--out"]);
    run(jco.arg(&output), project, setup)?;
    Ok(fs::read(output)?)
}
