//! C: clang links a core module, whose export names show which hooks the guard defines.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use wasmparser::{Parser, Payload};
use wit_component::{StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use super::{Project, WORLD, contract_with, missing, run, wrap};
use crate::author::language::is_unit_test;
use crate::author::scaffold;

const INSTALL: &str = "sudo apt install clang lld wasi-libc libclang-rt-dev-wasm32   \
                       # elsewhere: unpack wasi-sdk, and set WASI_SDK_PATH";

pub fn component(project: &Project) -> Result<Vec<u8>> {
    scaffold::write_sdk(&project.folder, project.language)?;
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("guard.wasm");
    let mut clang = working_clang(scratch.path())?;
    clang.args(["-O2", "-Wall", "-Werror=implicit-function-declaration", "-Werror=return-type"]);
    // With the stack first, its overflow traps before it can overwrite data.
    clang.arg("-Wl,--strip-debug,--stack-first,-z,stack-size=262144");
    clang.args(["-I", project.language.sdk_folder()]).args(sources(project)?);
    run(clang.arg("-o").arg(&output), project, INSTALL)?;

    let mut module = fs::read(output)?;
    let mut resolve = Resolve::default();
    let package = resolve.push_str("guard.wit", &contract_with(&hooks(&module)?)?)?;
    let world = resolve.select_world(&[package], Some(WORLD))?;
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    wrap(&module)
}

/// A clang that can link an empty program. The target is `wasm32-wasi` in older releases.
fn working_clang(scratch: &Path) -> Result<Command> {
    let program = match env::var_os("WASI_SDK_PATH") {
        Some(sdk) => Path::new(&sdk).join("bin/clang"),
        None => "clang".into(),
    };
    let clang = |target| {
        let mut command = Command::new(&program);
        command.args([target, "-mexec-model=reactor"]);
        command
    };
    fs::write(scratch.join("empty.c"), "#include <wasi/api.h>\n")?;
    let links = |&target: &&'static str| {
        let trial = clang(target).arg("empty.c").current_dir(scratch).output();
        trial.is_ok_and(|trial| trial.status.success())
    };
    let target = ["--target=wasm32-wasip1", "--target=wasm32-wasi"].into_iter().find(links);
    target.map(clang).ok_or_else(|| missing("clang with wasi-libc", INSTALL))
}

/// The files to compile. Their paths are relative, so that messages are short and the component
/// holds no path of this machine.
fn sources(project: &Project) -> Result<Vec<PathBuf>> {
    let mut files: Vec<PathBuf> = scaffold::sdk_files(Path::new(""), project.language)
        .filter(|file| !file.ends_with("testing.c"))
        .collect();
    for entry in fs::read_dir(&project.folder)? {
        files.push(Path::new(".").join(entry?.file_name()));
    }
    files.retain(|file| file.extension().is_some_and(|e| e == "c") && !is_unit_test(file));
    files.sort();
    Ok(files)
}

fn hooks(module: &[u8]) -> Result<Vec<String>> {
    let mut hooks = Vec::new();
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import?;
                    ensure!(
                        import.module.starts_with("hookgate:"),
                        "the guard needs the system call `{}`, but a guard has no files, sockets \
                         or environment",
                        import.name
                    );
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    hooks.extend(export?.name.strip_prefix("hookgate-hook:").map(String::from));
                }
            }
            _ => {}
        }
    }
    Ok(hooks)
}
