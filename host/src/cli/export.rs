//! `hookgate export`.

use std::io::{Write, stdout};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use crate::export::{Exporter, background};
use crate::home::Home;
use crate::runtime::Runtime;
use crate::text;

/// How long to wait for another sender. It is more than one request may take.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// Keep trying until nothing waits; a hook starts this
    #[arg(long, hide = true)]
    background: bool,
}

pub fn run(arguments: Arguments, home: &Home) -> Result<ExitCode> {
    if arguments.background {
        return background::run_process(home).map(|()| ExitCode::SUCCESS);
    }
    let runtime = Runtime::one_shot(home)?;
    let (generation, store) = (runtime.generation(), runtime.store());
    let refusal = runtime.refusal();
    let Some(settings) = &generation.export else {
        match refusal {
            Some(refusal) => bail!("{refusal}"),
            None => bail!("there is nowhere to send the log; set `endpoint` under `[export]`"),
        }
    };
    if let Some(refusal) = refusal {
        tracing::warn!("a change was refused, so the last good settings apply: {refusal}");
    }
    let (exporter, start) = (Exporter::new(settings, &store, home), Instant::now());
    let report = loop {
        if let Some(report) = exporter.send()? {
            break report;
        }
        ensure!(
            start.elapsed() < PATIENCE,
            "another process is still sending; see `hookgate doctor`"
        );
        std::thread::sleep(Duration::from_millis(200));
    };
    writeln!(stdout(), "{} to {}.", report.successes(), settings.endpoint)?;
    let losses = report.losses();
    losses.iter().for_each(|losses| eprintln!("hookgate: {}", text::printable(losses)));
    Ok(ExitCode::from(u8::from(losses.is_some())))
}
