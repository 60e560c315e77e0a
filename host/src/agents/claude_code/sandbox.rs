//! Whether Claude Code confines its shell commands, in the project that `doctor` runs in.

use super::settings::{self, LOCAL_SETTINGS, Layers, SETTINGS};
use crate::agents::setup::sandbox::{Sandbox, State};

/// What it needs on Linux. Without them it runs commands unconfined.
const PROGRAMS: [&str; 2] = ["bwrap", "socat"];

pub fn inspect() -> Sandbox {
    let project = std::env::current_dir().ok();
    let layers = Layers::read(settings::files(project.as_deref(), &[LOCAL_SETTINGS, SETTINGS]));
    let file = match layers.get("/sandbox/enabled") {
        Some((enabled, file)) if enabled == true => file.display(),
        Some((_, file)) => {
            let cause = format!("{} switches it off", file.display());
            return Sandbox::weak(State::Off, cause, "set sandbox.enabled to true there");
        }
        None => {
            let fix =
                "run /sandbox in Claude Code, or set sandbox.enabled to true in its settings.json";
            return Sandbox::weak(State::Off, "sandbox.enabled is not set", fix);
        }
    };
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_missing =
        |name: &&str| !std::env::split_paths(&path).any(|folder| folder.join(name).is_file());
    let refuses = layers.get("/sandbox/failIfUnavailable").is_some_and(|(value, _)| value == true);
    match PROGRAMS.into_iter().find(is_missing).filter(|_| cfg!(target_os = "linux") && !refuses) {
        Some(program) => {
            let cause = format!("it is enabled, but cannot start without {program}");
            Sandbox::weak(State::Off, cause, "install bubblewrap and socat")
        }
        None => Sandbox::on(format!("sandbox.enabled in {file}")),
    }
}
