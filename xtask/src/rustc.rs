//! This program as cargo's `RUSTC_WRAPPER`, which keeps the build machine out of the components.
//!
//! Panic messages hold the paths of source files. And cargo's `-C metadata`, which decides symbols'
//! names and so their order, hashes the host's platform and the absolute path of the SDK.

use std::env;
use std::process::{self, Command};

use anyhow::{Context, Result};

/// Set for the wrapper, to the rule that remaps the standard library's sources.
const VARIABLE: &str = "HOOKGATE_XTASK_STD_REMAP";

/// Makes `cargo` compile through [`wrap`].
pub fn install(cargo: &mut Command, sysroot: &str, commit: &str) -> Result<()> {
    // Where `rust-src` is installed, rustc names its files in place of `/rustc/COMMIT`.
    cargo.env(VARIABLE, format!("{sysroot}/lib/rustlib/src/rust=/rustc/{commit}"));
    cargo.env("RUSTC_WRAPPER", env::current_exe()?);
    Ok(())
}

pub fn is_wrapping() -> bool {
    env::var_os(VARIABLE).is_some()
}

pub fn wrap() -> Result<()> {
    let mut arguments: Vec<String> = env::args().skip(1).collect();
    let is_for_guard = arguments.iter().any(|argument| argument == "--target");
    let metadata = arguments.iter_mut().find(|argument| argument.starts_with("metadata="));
    if is_for_guard && let Some(metadata) = metadata {
        let package = format!("{}-{}", env::var("CARGO_PKG_NAME")?, env::var("CARGO_PKG_VERSION")?);
        *metadata = format!("metadata={package}");
        let mut remaps = vec![env::var(VARIABLE)?];
        remaps.push(format!("{}={package}", env::var("CARGO_MANIFEST_DIR")?));
        remaps.extend(env::var("OUT_DIR").map(|folder| format!("{folder}={package}/out")));
        arguments.extend(remaps.iter().map(|remap| format!("--remap-path-prefix={remap}")));
    }
    let (rustc, arguments) = arguments.split_first().context("cargo names the compiler")?;
    let status = Command::new(rustc).args(arguments).status().context("running rustc")?;
    process::exit(status.code().unwrap_or(1))
}
