//! What cargo cannot know of the assets, and how the binary is linked.

fn main() {
    // `include_dir!` notices a changed file, but not a new or a removed one.
    println!("cargo::rerun-if-changed=assets");

    // Relocating the binary would be a sixth of every hook. docs/threat-model.md has the trade.
    println!("cargo::rerun-if-env-changed=HOOKGATE_PIE");
    let is = |name, value| std::env::var(name).is_ok_and(|it| it == value);
    let is_glibc = is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu");
    if is_glibc && !is("HOOKGATE_PIE", "1") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
