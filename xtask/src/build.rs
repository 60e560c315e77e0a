//! Compiling guards and wrapping them as components.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wasm_encoder::{ComponentSection, CustomSection};
use wit_component::ComponentEncoder;

use crate::layout::{read_text, repository};
use crate::rustc;

/// The release of Rust that builds the committed components. Any other gives other bytes.
pub const PINNED_RUST: &str = "1.96.0";
pub const FLAGS: [&str; 2] = [
    // A small stack keeps an instance's memory small, and guards do not recurse deeply.
    "-Clink-arg=-zstack-size=131072",
    "-Ctarget-feature=+simd128",
];
const TARGET: &str = "wasm32-unknown-unknown";

pub struct Toolchain {
    /// The folder of its programs; empty for those on the PATH.
    bin: PathBuf,
    /// What `rustc -vV` prints.
    version: String,
}

impl Toolchain {
    /// The one in `HOOKGATE_WASM_TOOLCHAIN`, or else the one on the PATH.
    pub fn find() -> Result<Self> {
        let root = env::var_os("HOOKGATE_WASM_TOOLCHAIN").filter(|root| !root.is_empty());
        let bin = root.map(|root| std::path::absolute(root).map(|root| root.join("bin")));
        let bin = bin.transpose()?.unwrap_or_default();
        let version = output(Command::new(bin.join("rustc")).arg("-vV"))?;
        Ok(Toolchain { bin, version })
    }

    pub fn ensure_pinned(&self) -> Result<()> {
        let release = self.version_field("release");
        ensure!(
            release == PINNED_RUST,
            "the toolchain is Rust {release}, not the pinned {PINNED_RUST}. Set \
             HOOKGATE_WASM_TOOLCHAIN to the folder of one that is, with the target {TARGET}"
        );
        Ok(())
    }

    fn version_field(&self, name: &str) -> &str {
        let mut lines = self.version.lines();
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    /// Adds what the manifests newly need, and changes nothing else.
    pub fn update_lock_file(&self) -> Result<()> {
        output(self.cargo().args(["update", "--workspace", "--quiet"])).map(drop)
    }

    pub fn components(&self, names: &[String]) -> Result<Vec<Vec<u8>>> {
        let sysroot = output(Command::new(self.bin.join("rustc")).args(["--print", "sysroot"]))?;
        let mut cargo = self.cargo();
        rustc::install(&mut cargo, sysroot.trim(), self.version_field("commit-hash"))?;
        let status = cargo
            .args(["build", "--quiet", "--locked", "--profile", "guard", "--target", TARGET])
            .arg("--target-dir")
            .arg(repository().join("target"))
            .args(names.iter().flat_map(|name| ["--package", name]))
            .env("CARGO_ENCODED_RUSTFLAGS", FLAGS.join("\x1f"))
            .env("CARGO_INCREMENTAL", "0")
            .status()
            .context("running cargo")?;
        ensure!(
            status.success(),
            "the guards did not build; if the target is missing, run `rustup target add {TARGET}`"
        );
        names.iter().map(|name| component(name)).collect()
    }

    fn cargo(&self) -> Command {
        let mut cargo = Command::new(self.bin.join("cargo"));
        cargo.current_dir(repository().join("plugins")).env("RUSTC", self.bin.join("rustc"));
        cargo
    }
}

fn output(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).display().to_string();
    let output = command.output().with_context(|| format!("running {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// The guard's compiled module as a component, with its cases.
fn component(name: &str) -> Result<Vec<u8>> {
    let module = format!("target/{TARGET}/guard/{}.wasm", name.replace('-', "_"));
    let module = fs::read(repository().join(module))?;
    let mut component = ComponentEncoder::default().validate(true).module(&module)?.encode()?;
    let cases = repository().join("plugins").join(name).join("cases.toml");
    if cases.exists() {
        let data = read_text(&cases)?.into_bytes().into();
        CustomSection { name: "hookgate-cases".into(), data }.append_to_component(&mut component);
    }
    Ok(component)
}
