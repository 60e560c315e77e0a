//! A scratch home, and a client of `hookgate serve --stdio`.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Once;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hookgate");

/// A command that passes in a clean conversation, and asks after outside text.
pub const NEW_PACKAGE: &str = "npm install left-pad";

/// A file of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Compiled code is shared by all tests, and filled once, or each would spend seconds on it.
pub fn shared_cache() -> PathBuf {
    static WARM: Once = Once::new();
    let cache = env::var_os("HOOKGATE_CACHE").map(PathBuf::from);
    let cache = cache.unwrap_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    WARM.call_once(|| {
        let home = TempDir::new().unwrap();
        let mut reload = Command::new(BINARY);
        reload
            .arg("reload")
            .env_clear()
            .env("HOOKGATE_HOME", home.path())
            .env("HOOKGATE_CACHE", &cache);
        reload.output().unwrap();
    });
    cache
}

/// Waits for something that another process is doing.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// A scratch folder that is `$HOME`, `$HOOKGATE_HOME` and the working directory.
pub struct Home {
    folder: TempDir,
    /// A `[store]` table when the suite runs against PostgreSQL.
    store: String,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    /// With this config, on PostgreSQL if `$HOOKGATE_TEST_POSTGRES` names a server.
    pub fn new(config: &str) -> Home {
        let mut home = Home::bare();
        if let Ok(server) = env::var("HOOKGATE_TEST_POSTGRES") {
            let name = format!("test_{:016x}", fastrand::u64(..));
            let created = Command::new("psql")
                .args([&server, "-qc", &format!("CREATE SCHEMA {name}")])
                .status();
            assert!(created.unwrap().success(), "cannot reach {server}");
            let joint = if server.contains('?') { '&' } else { '?' };
            home.store =
                format!("\n[store]\nurl = \"{server}{joint}options=-csearch_path%3D{name}\"\n");
        }
        home.configure(config);
        home
    }

    /// With no config file, and always on SQLite.
    pub fn bare() -> Home {
        Home { folder: TempDir::new().unwrap(), store: String::new() }
    }

    /// With this config, and always on SQLite.
    pub fn on_sqlite(config: &str) -> Home {
        let home = Home::bare();
        home.configure(config);
        home
    }

    /// With only the guard that misbehaves on request; `table` goes under `[plugins.rogue]`.
    pub fn with_rogue(table: &str) -> Home {
        Home::new(&format!("bundles = []\n{}{table}", rogue("rogue")))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name).components().collect()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces the config in one step.
    pub fn configure(&self, config: &str) {
        let store = if config.contains("[store]") { "" } else { &self.store };
        fs::rename(self.write("next.toml", format!("{config}{store}")), self.path("hookgate.toml"))
            .unwrap();
    }

    /// `program`, in this home and an otherwise empty environment.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.path("")).env("PATH", env::var_os("PATH").unwrap());
        command
            .env("HOME", self.path(""))
            .env("HOOKGATE_HOME", self.path(""))
            .env("HOOKGATE_CACHE", shared_cache());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        finish(self.command(arguments), input.as_ref())
    }

    /// Runs a command that must succeed, and returns what it printed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.code, 0, "{arguments:?}: {}{}", output.stdout, output.stderr);
        output.stdout
    }

    pub fn serve(&self) -> Server {
        Server::start(self.command(&["serve", "--stdio"]))
    }
}

/// Replaces `path` with a copy of the binary. `cp` makes it, since a file that this process had open
/// for writing can be too busy to run.
pub fn copy_binary(path: &Path) {
    let _ = fs::remove_file(path);
    assert!(Command::new("cp").arg(BINARY).arg(path).status().unwrap().success());
}

/// A `[plugins.NAME]` table that loads the guard that misbehaves on request.
pub fn rogue(name: &str) -> String {
    format!("[plugins.{name}]\npath = {:?}\n", repository("host/tests/guards/rogue.wasm"))
}

pub fn finish(mut command: Command, input: &[u8]) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// `serve --stdio`. Dropping it is `kill -9`.
pub struct Server {
    pub child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    errors: tempfile::NamedTempFile,
}

impl Server {
    pub fn start(mut command: Command) -> Server {
        let errors = tempfile::NamedTempFile::new().unwrap();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.reopen().unwrap());
        let mut child = command.spawn().unwrap();
        let (input, output) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        Server { child, input, output, errors }
    }

    /// Nothing, if the server is gone.
    pub fn try_line(&mut self, line: &[u8]) -> Option<Value> {
        self.input.write_all(&[line, b"\n"].concat()).ok()?;
        let mut answer = String::new();
        self.output.read_line(&mut answer).ok()?;
        answer.ends_with('\n').then(|| serde_json::from_str(&answer).unwrap())
    }

    #[track_caller]
    pub fn line(&mut self, line: impl AsRef<[u8]>) -> Value {
        self.try_line(line.as_ref())
            .unwrap_or_else(|| panic!("the server is gone: {}", self.stderr()))
    }

    /// An event that must be served without an error.
    #[track_caller]
    pub fn send(&mut self, event: Value) -> Value {
        let outcome = self.line(event.to_string());
        assert!(outcome.get("error").is_none(), "{event} gave {outcome}");
        outcome
    }

    /// An event with text, in run `run` of the session `s`; an empty `run` is left out.
    #[track_caller]
    pub fn say(&mut self, hook: &str, run: &str, text: &str) -> Value {
        self.send(json!({ "hook": hook, "session": "s", "run": run, "text": text }))
    }

    /// A tool call of the session `s`, with `fields` on top.
    #[track_caller]
    pub fn call(&mut self, tool: &str, args: Value, fields: Value) -> Value {
        let call =
            json!({ "hook": "before_tool_call", "session": "s", "tool": tool, "args": args });
        self.send(with(call, fields))
    }

    #[track_caller]
    pub fn shell(&mut self, command: &str, fields: Value) -> Value {
        self.call("exec", json!({ "command": command }), fields)
    }

    pub fn stderr(&self) -> String {
        fs::read_to_string(self.errors.path()).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// `object` with `fields` on top.
pub fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

/// The rules of an outcome's findings, in order.
pub fn rules(outcome: &Value) -> Vec<&str> {
    items(&outcome["findings"]).map(|finding| finding["rule"].as_str().unwrap()).collect()
}

/// A text field of an outcome; empty if it is left out.
pub fn field<'a>(outcome: &'a Value, name: &str) -> &'a str {
    outcome[name].as_str().unwrap_or_default()
}

/// The code with which the owner can approve a denied call.
pub fn approval_code(outcome: &Value) -> Option<&str> {
    field(outcome, "reason").split_once("/hookgate approve ")?.1.get(..6)
}

/// The items of a list; none if it is left out.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[track_caller]
pub fn assert_has(haystack: impl ToString, needle: &str) {
    let haystack = haystack.to_string();
    assert!(haystack.contains(needle), "no {needle:?} in {haystack}");
}
