//! Asks the real bash: whatever the analysis calls a read must leave a scratch folder as it was.
//!
//! The commands hold no `/`, `~`, `cd` or endless loop, and their `PATH` has only the programs
//! linked here, so one that is misjudged can do no more than write into that folder.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use fastrand::Rng;

use super::{describe, rounds};

const PROGRAMS: [&str; 9] = ["bash", "cat", "sed", "awk", "find", "sort", "uniq", "xargs", "env"];

/// Reads that one small edit would turn into a change. `mark` is a program that creates a file.
const NEAR_MISSES: [&str; 22] = [
    "echo a # ; mark",
    "echo 'a ; mark' \"b ; mark\" c\\;mark",
    "echo \"\\$(mark) \\`mark\\`\" '$(mark)' '`mark`'",
    "echo $(echo mark) `echo mark` \"$(echo \")\" mark)\"",
    "echo $'a\\n; mark' ${v:-mark} ${v#mark} $((1 > 2))",
    "echo a \\> out '>' out 2>&1",
    "cat <<'E'\n$(mark)\nmark\nE\necho mark",
    "cat <<E | cat\na \\$(mark) \\`mark\\`\nmark\nE",
    "echo \"$(cat <<'E'\n) mark\nE\n)\" mark",
    "case mark in mark) echo mark ;; *) echo ;; esac",
    "if [ a = mark ]; then echo mark; fi; [[ a > out || mark ]]",
    "v=mark; w='a[$(mark)]'; n=1; echo $v $w $((n))",
    "v=-delete; v=in; find $v; for w in in; do sort $w; done",
    "find in -name 'a -delete' -exec echo mark {} \\; -print",
    "find in | xargs echo mark",
    "env echo mark; bash -c 'echo mark' mark",
    "sort -t o -k 1 in; uniq -f 1 in",
    "sed -n 's,w out,e,p;y,w,e,' in",
    "sed -e 'a w out' -e '# w out' -e ':w' in",
    "sed 's,[,]w,out,g' in",
    "awk '{print \"a > out\", (1 > 2); v = 1 > \"out\"}' in",
    "awk '$1 > \"out\" || 1 {print \"| mark\"}' in",
];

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

    for command in NEAR_MISSES {
        assert!(describe(command).is_local_read(), "{command:?}");
    }
    let mut rng = Rng::with_seed(5);
    let mut run = 0;
    for _ in 0..rounds(600) {
        let mut command = rng.choice(NEAR_MISSES).unwrap().to_owned();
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
