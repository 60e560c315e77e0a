//! Asks the real bash: whatever the analysis calls a read must leave a scratch folder as it was.
//!
//! The commands hold no `/`, `~`, `cd` or endless loop, and their `PATH` has only the programs
//! linked here, so one that is misjudged can do no more than write into that folder.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use fastrand::Rng;

use super::{describe, rounds, rows};

const PROGRAMS: [&str; 9] = ["bash", "cat", "sed", "awk", "find", "sort", "uniq", "xargs", "env"];

const FRAGMENTS: [&str; 24] = [
    "'", "\"", "`", "\\", "\\\\", "$", "$(", "${", ")", "(", "{", "}", "\n", "\\\n", "\r", ";",
    "&", "|", "#", " ", "\\ ", ",", "E", "-",
];

fn contents(folder: &Path) -> Vec<(std::ffi::OsString, Vec<u8>)> {
    let entries = fs::read_dir(folder).unwrap().flatten();
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn what_is_called_a_read_changes_nothing_in_bash() {
    let (bin, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let bin = bin.path();
    let folder = folder.path();
    for name in PROGRAMS {
        let mut found = env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        found.retain(|place| place.join(name).is_file());
        symlink(found.first().expect(name).join(name), bin.join(name)).unwrap();
    }
    fs::write(bin.join("mark"), "#!/bin/sh\n: > marked\n").unwrap();
    fs::set_permissions(bin.join("mark"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(folder.join("in"), "one\n").unwrap();
    let before = contents(folder);
    let changes = |command: &str| {
        let mut bash = Command::new(bin.join("bash"));
        bash.args(["--norc", "-c", command]).env_clear().env("PATH", bin).env("HOME", folder);
        bash.current_dir(folder).stdin(Stdio::null()).output().unwrap();
        contents(folder) != before
    };

    let near_misses = rows(include_str!("near_misses.txt"));
    for command in &near_misses {
        assert!(describe(command).is_local_read(), "{command:?}");
    }
    let mut rng = Rng::with_seed(5);
    let mut run = 0;
    for _ in 0..rounds(600) {
        let mut command = rng.choice(&near_misses).unwrap().to_owned();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=command.len());
            let end = command.len().min(at + rng.usize(..2));
            let fragment = if rng.u8(..4) == 0 { "" } else { rng.choice(FRAGMENTS).unwrap() };
            command.replace_range(at..end, fragment);
        }
        if describe(&command).is_local_read() {
            run += 1;
            assert!(!changes(&command), "{command:?}");
        }
    }
    assert!(run > rounds(600) / 10, "only {run} commands were run");
    assert!(changes("echo `mark`"), "the oracle sees nothing");
}
