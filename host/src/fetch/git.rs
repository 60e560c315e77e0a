//! Reads files from a repository with the user's own `git`, and so with their credentials.
//!
//! Nothing is checked out. Files are read as objects, so no hook, filter or submodule runs, no link
//! is followed, and no line end is converted.

use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::{redact, text};

const MAX_DOWNLOAD_MB: u64 = 512;

/// They are set when hookgate is run from a git hook, and would point git at that repository.
const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
    "GIT_QUARANTINE_PATH",
];

/// One commit of a repository, in a temporary folder.
pub struct Snapshot {
    git: Git,
    pub commit: String,
}

/// A regular file of a [`Snapshot`].
pub struct Blob {
    id: String,
    pub size: u64,
}

impl Snapshot {
    /// `revision` is a branch, a tag, `HEAD` or a full commit id.
    pub fn fetch(repository: &OsStr, revision: &str, timeout: Duration) -> Result<Snapshot> {
        let git = Git { folder: TempDir::new()?, timeout };
        git.run(git.command().args(["init", "--quiet", "--bare", "--template="]))?.stdout()?;
        let fetch = |depth: &[&str], names: &[&str]| {
            let mut command = git.command();
            command.args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"]).args(depth);
            git.run(command.arg("--").arg(repository).args(names))
        };
        let is_commit = revision.len() == 40 && revision.bytes().all(|c| c.is_ascii_hexdigit());
        let mut fetched = fetch(&["--depth=1"], &[revision])?;
        // Some servers give no commit by its id, and some no part of a history.
        if !fetched.status.success() && is_commit {
            fetched = fetch(&[], &["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"])?;
        } else if !fetched.status.success() && fetched.stderr.contains("shallow") {
            fetched = fetch(&[], &[revision])?;
        }
        fetched.stdout()?;
        let name = format!("{}^{{commit}}", if is_commit { revision } else { "FETCH_HEAD" });
        let found = git.run(git.command().args(["rev-parse", "--verify", &name]))?;
        let commit = found.stdout().ok().with_context(|| format!("it has no commit {revision}"))?;
        Ok(Snapshot { commit: String::from_utf8(commit)?.trim().into(), git })
    }

    /// The file at `path`, if there is one.
    pub fn find(&self, path: &str) -> Result<Option<Blob>> {
        let list = ["--literal-pathspecs", "ls-tree", "-z", "-l", &self.commit, "--", path];
        let line = self.git.run(self.git.command().args(list))?.stdout()?;
        match Vec::from_iter(String::from_utf8_lossy(&line).split_whitespace().take(4))[..] {
            [] => Ok(None),
            ["100644" | "100755", _, id, size] => {
                Ok(Some(Blob { id: id.into(), size: size.parse()? }))
            }
            _ => bail!("{path} is a link, a folder or a submodule, and not a file"),
        }
    }

    pub fn read(&self, blob: &Blob) -> Result<Vec<u8>> {
        self.git.run(self.git.command().args(["cat-file", "blob", &blob.id]))?.stdout()
    }
}

/// The lines that differ between two files, with a few around them.
pub fn diff(old: &Path, new: &Path, timeout: Duration) -> Result<String> {
    let git = Git { folder: TempDir::new()?, timeout };
    let mut command = git.command();
    command.args(["diff", "--no-index", "--no-color", "--no-ext-diff", "--no-textconv", "--text"]);
    let output = git.run(command.args(["--ignore-cr-at-eol", "--"]).args([old, new]))?;
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(text.find("\n@@").map_or("", |header| text[header + 1..].trim_end()).into())
}

struct Git {
    folder: TempDir,
    /// For each command.
    timeout: Duration,
}

struct Output {
    status: ExitStatus,
    stdout: Vec<u8>,
    stderr: String,
}

impl Output {
    /// What it printed, if it succeeded.
    fn stdout(self) -> Result<Vec<u8>> {
        let cause = text::one_line(&redact::mask(&self.stderr), 600);
        ensure!(self.status.success(), "git failed: {cause}");
        Ok(self.stdout)
    }
}

impl Git {
    fn command(&self) -> Command {
        let mut command = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GCM_INTERACTIVE", "never"),
            ("SSH_ASKPASS_REQUIRE", "never"),
            ("LC_ALL", "C"),
        ]);
        command.arg("--git-dir").arg(self.folder.path()).arg("--no-replace-objects");
        for setting in ["core.hooksPath=/dev/null", "gc.auto=0", "maintenance.auto=false"] {
            command.args(["-c", setting]);
        }
        #[cfg(unix)]
        detach(&mut command);
        command
    }

    /// Files stand in for pipes, which a program that git left running would hold open.
    fn run(&self, command: &mut Command) -> Result<Output> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child =
            command.spawn().context("bundles are fetched with `git`, which cannot be started")?;
        let status = self.wait(&mut child).inspect_err(|_| stop(&mut child))?;
        let [stdout, stderr] = [stdout, stderr].map(|mut file| -> Result<Vec<u8>> {
            let mut bytes = Vec::new();
            file.rewind()?;
            file.read_to_end(&mut bytes)?;
            Ok(bytes)
        });
        Ok(Output { status, stdout: stdout?, stderr: String::from_utf8_lossy(&stderr?).into() })
    }

    fn wait(&self, child: &mut Child) -> Result<ExitStatus> {
        let start = Instant::now();
        loop {
            if let Some(status) = child.wait_timeout(Duration::from_millis(100))? {
                return Ok(status);
            }
            ensure!(
                start.elapsed() < self.timeout,
                "git had not finished after {} s; `--timeout` allows more",
                self.timeout.as_secs()
            );
            let files = walkdir::WalkDir::new(&self.folder).into_iter().flatten();
            let size: u64 = files.filter_map(|file| Some(file.metadata().ok()?.len())).sum();
            ensure!(size >> 20 < MAX_DOWNLOAD_MB, "the repository is over {MAX_DOWNLOAD_MB} MB");
        }
    }
}

/// Gives git a session of its own. Then `ssh` has no terminal to ask at, and one signal stops both.
#[cfg(unix)]
fn detach(command: &mut Command) {
    // SAFETY: both are plain system calls, which are safe between fork and exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::setsid();
            // Ctrl-C no longer reaches it.
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
            Ok(())
        });
    }
}

fn stop(child: &mut Child) {
    // SAFETY: the child has not been waited for, so its id still names its own process group.
    #[cfg(unix)]
    unsafe {
        libc::killpg(child.id() as libc::pid_t, libc::SIGKILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}
