//! Starting hookgate again, in a process that outlives this one.

use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

use crate::home::Home;

/// Runs a command of hookgate's on the config of `home`. An agent waits until the pipes that it gave
/// a hook are closed, and may end its process group, so the new process shares neither.
pub fn spawn(home: &Home, arguments: [&str; 2]) -> Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if home.config_is_named {
        command.arg("--config").arg(&home.config);
    }
    // SAFETY: both calls are safe between fork and exec.
    #[cfg(unix)]
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::setsid();
            for descriptor in 3..256 {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        });
    }
    command.spawn().with_context(|| format!("cannot start `hookgate {}`", arguments[0]))
}
