//! Standard error may be closed, on a full disk, or a pipe that nobody reads. None of that may stop
//! a guard.

use std::io::{self, Write};

/// Replaces the standard macro in the whole crate, since that one panics if it cannot write.
macro_rules! eprintln {
    ($($argument:tt)*) => {{
        let line = format!($($argument)*) + "\n";
        let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    }};
}

/// Sends `tracing`'s lines to standard error.
#[cfg(feature = "cli")]
pub fn start_logging() {
    let format = tracing_subscriber::fmt().with_target(false).without_time();
    format.with_writer(|| Lossy).log_internal_errors(false).init();
}

/// Drops what standard error cannot take at once.
struct Lossy;

impl Write for Lossy {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stderr = io::stderr().lock();
        // Any pipe that has room takes this much without waiting.
        for part in bytes.chunks(512).take_while(|_| has_room()) {
            stderr.write_all(part)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn has_room() -> bool {
    #[cfg(unix)]
    {
        let mut stderr =
            libc::pollfd { fd: libc::STDERR_FILENO, events: libc::POLLOUT, revents: 0 };
        // SAFETY: the pointer is to one entry, as the count says.
        unsafe { libc::poll(&mut stderr, 1, 0) != 0 }
    }
    #[cfg(not(unix))]
    true
}
