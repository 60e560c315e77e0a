//! The managed layer, named by `HOOKGATE_MANAGED` since a test cannot write the system's file.

mod config;
mod exemptions;
mod updates;

use serde_json::{Value, json};

use crate::support::*;

const POLICY: &str = r#"
[[plugins.rules.settings.rules]]
name = "no-env"
hook = "before_tool_call"
if.read_path = '\.env$'
verdict = "deny"
message = "Not that file."
"#;

/// A user with this config, on a machine with that managed one.
struct Machine(Home);

impl Machine {
    fn new(managed: &str, own: &str) -> Machine {
        let machine = Machine(Home::on_sqlite(own));
        machine.manage(managed);
        machine
    }

    fn manage(&self, managed: &str) {
        let next = self.0.write("etc/next.toml", managed);
        std::fs::rename(next, self.0.path("etc/managed.toml")).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = self.0.command(arguments);
        command.env("HOOKGATE_MANAGED", self.0.path("etc/managed.toml"));
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        finish(self.command(arguments), b"")
    }

    fn serve(&self) -> Server {
        Server::start(self.command(&["serve", "--stdio"]))
    }

    fn verdict(&self, command: &str) -> String {
        field(&self.serve().shell(command, json!({ "cwd": self.0.path("") })), "verdict").into()
    }

    fn doctor(&self) -> Value {
        serde_json::from_str(&self.run(&["doctor", "codex", "--json"]).stdout).unwrap()
    }
}

fn own_rule(keys: &str) -> String {
    format!(
        "[[plugins.rules.settings.rules]]\nname = 'no-env'\nmessage = 'Mine.'\n{}\n",
        keys.replace("; ", "\n")
    )
}
