//! `cargo xtask guards [--check] [NAME…]`: rebuilds the guards that are committed inside `host/`, so
//! that installing and testing hookgate need no WebAssembly target. `--check` writes nothing, and
//! fails if a committed component differs from what its sources build.

mod build;
mod layout;
mod record;
mod rustc;

use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use build::Toolchain;
use record::Record;

const USAGE: &str = "usage: cargo xtask guards [--check] [NAME…]";

fn main() -> Result<()> {
    if rustc::is_wrapping() {
        return rustc::wrap();
    }
    let mut arguments = env::args().skip(1);
    ensure!(arguments.next().as_deref() == Some("guards"), USAGE);
    let (flags, mut names): (Vec<_>, Vec<_>) = arguments.partition(|word| word.starts_with('-'));
    let known = layout::guard_names()?;
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        bail!("`{name}` is no guard; there are {}", known.join(", "));
    }
    if names.is_empty() {
        names = known;
    }
    match flags.as_slice() {
        [] => rebuild(&names),
        [flag] if flag == "--check" => check(&names),
        _ => bail!(USAGE),
    }
}

fn rebuild(names: &[String]) -> Result<()> {
    let toolchain = Toolchain::find()?;
    if let Err(error) = toolchain.ensure_pinned() {
        eprintln!("warning: `--check` will refuse these components: {error}");
    }
    toolchain.update_lock_file()?;
    // Hashed first: a source saved during the build must make the result stale.
    let hashes = names.iter().map(|name| record::sources_hash(name)).collect::<Result<Vec<_>>>()?;
    let components = toolchain.components(names)?;
    let mut record = Record::read()?;
    for ((name, sources_hash), component) in names.iter().zip(hashes).zip(components) {
        let path = layout::component_path(name)?;
        if fs::read(&path).ok().as_ref() != Some(&component) {
            fs::write(&path, &component).with_context(|| format!("writing {}", path.display()))?;
        }
        record.set(name, &sources_hash, &component);
        println!("{name}: {} KB", component.len() / 1024);
    }
    record.write()
}

fn check(names: &[String]) -> Result<()> {
    let toolchain = Toolchain::find()?;
    toolchain.ensure_pinned()?;
    let record = Record::read()?;
    let mut faults = String::new();
    for (name, component) in names.iter().zip(toolchain.components(names)?) {
        let path = layout::component_path(name)?;
        if fs::read(&path).ok() != Some(component) {
            let path = path.strip_prefix(layout::repository())?;
            faults += &format!("\n  {} differs from what its sources build", path.display());
        } else if !record.is_current(name)? {
            faults += &format!("\n  the line for {name} in {} is out of date", record::FILE);
        }
    }
    ensure!(faults.is_empty(), "run `cargo xtask guards` and commit the result:{faults}");
    println!("{} components match their sources", names.len());
    Ok(())
}
