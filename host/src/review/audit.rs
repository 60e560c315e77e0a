//! An audit that the reviewer starts from the page. It runs on a thread of its own, and its report
//! is kept only in memory, since an audit changes nothing.

use std::sync::Mutex;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::report;
use crate::audit;
use crate::home::Home;
use crate::sync::Unpoisoned;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    /// Missing for transcripts of any age.
    days: Option<u8>,
}

#[derive(Clone, Default, Serialize)]
pub(super) struct Status {
    running: bool,
    started: Option<Timestamp>,
    days: Option<u8>,
    /// What `hookgate audit --json` prints, and its `caveats`.
    report: Option<Value>,
    error: Option<String>,
}

#[derive(Default)]
pub(super) struct Audit(Mutex<State>);

#[derive(Default)]
struct State {
    status: Status,
    thread: Option<JoinHandle<Result<Value>>>,
}

impl State {
    fn collect(&mut self) {
        let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) else { return };
        self.status.running = false;
        match thread.join().unwrap_or_else(|_| Err(anyhow!("hookgate hit a bug"))) {
            Ok(report) => self.status.report = Some(report),
            Err(error) => self.status.error = Some(format!("{error:#}")),
        }
    }
}

impl Audit {
    pub fn status(&self) -> Status {
        let mut state = self.0.lock().unpoisoned();
        state.collect();
        state.status.clone()
    }

    /// Starts one, unless one is running.
    pub fn start(&self, home: &Home, Request { days }: Request) -> Result<Status> {
        let mut state = self.0.lock().unpoisoned();
        state.collect();
        if state.thread.is_none() {
            let (home, since) = (home.clone(), days.map(report::start).transpose()?);
            state.thread = Some(thread::Builder::new().name("audit".into()).spawn(move || {
                let report = audit::run(&[], since, &home)?;
                let mut shown = json!(report);
                shown["caveats"] = json!(report.caveats());
                shown["config_file"] = json!(home.config().display().to_string());
                Ok(shown)
            })?);
            let started = Some(Timestamp::now());
            state.status = Status { running: true, started, days, ..Status::default() };
        }
        Ok(state.status.clone())
    }
}
