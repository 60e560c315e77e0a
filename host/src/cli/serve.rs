//! `hookgate serve`.

use std::io::{self, Write};
use std::net::ToSocketAddrs;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::export::background;
use crate::home::Home;
use crate::protocol;
use crate::runtime::Runtime;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Arguments {
    /// Read one event a line from standard input, and answer each with one line
    #[arg(long)]
    stdio: bool,
    /// Serve HTTP on this address, such as 127.0.0.1:7878; needs $HOOKGATE_TOKEN
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
}

impl Arguments {
    pub fn is_service(&self) -> bool {
        self.http.is_some()
    }
}

pub fn run(arguments: Arguments, home: &Home) -> Result<ExitCode> {
    match arguments.http {
        #[cfg(feature = "server")]
        Some(address) => serve_http(&address, home)?,
        #[cfg(not(feature = "server"))]
        Some(_) => anyhow::bail!("this hookgate was built without the feature `server`"),
        None => serve_stdio(&*start(home)?)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A runtime for a process that stays, which follows its config and exports its log.
pub(super) fn start(home: &Home) -> Result<Arc<Runtime>> {
    let runtime = Arc::new(Runtime::watching(home)?);
    background::spawn_thread(&runtime, home)?;
    Ok(runtime)
}

#[cfg(feature = "server")]
fn serve_http(address: &str, home: &Home) -> Result<()> {
    let found = address.to_socket_addrs().ok().and_then(|mut all| all.next());
    let address = found
        .with_context(|| format!("`{address}` is no address; write it like 127.0.0.1:7878"))?;
    let runtime = start(home)?;
    crate::server::serve(runtime.clone(), address)?;
    background::flush(runtime, home);
    Ok(())
}

fn serve_stdio(runtime: &Runtime) -> Result<()> {
    let mut input = io::BufReader::with_capacity(64 << 10, io::stdin());
    let mut output = io::stdout().lock();
    let mut line = Vec::new();
    let mut number = 0u64;
    while protocol::read_line(&mut input, &mut line)? {
        number += 1;
        let mut outcome = runtime.dispatch_line(&line);
        outcome.error = outcome.error.map(|error| format!("event {number}: {error}"));
        let mut answer = serde_json::to_vec(&outcome)?;
        answer.push(b'\n');
        output.write_all(&answer)?;
        output.flush()?;
        runtime.generation().sandbox.recycle_inline();
    }
    Ok(())
}
