//! `hookgate plugin …` with no toolchain. `tests/languages` builds real projects.

mod bundles;
mod commands;
mod frozen;
mod policy;

use std::fs;

use crate::support::{Home, assert_has, repository};

/// A guard named `probe` that echoes what it is given.
fn probe(language: &str) -> Vec<u8> {
    fs::read(repository(&format!("host/tests/frozen/1.0-{language}.wasm"))).unwrap()
}

/// A home with no guards configured, and `probe.wasm` in it.
fn home_with_probe() -> Home {
    let home = Home::on_sqlite("bundles = []");
    home.write("probe.wasm", probe("c"));
    home
}

/// Cases that the probe passes if `text` is its answer to a context file.
fn cases_expecting(text: &str) -> String {
    let step = "hook = 'context_file'\nname = 'A'\ntext = 'b'";
    format!("[[case]]\nname = 'ours'\n[[case.step]]\n{step}\nexpect.text = '{text}'\n")
}

#[track_caller]
fn assert_refused(home: &Home, arguments: &[&str], causes: &[&str]) {
    let output = home.run(arguments);
    assert_eq!(output.code, 2, "{arguments:?}: {}{}", output.stdout, output.stderr);
    for cause in causes {
        assert_has(&output.stderr, cause);
    }
}
