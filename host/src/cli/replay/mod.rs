//! `hookgate replay`: recorded events on scratch state. With `--diff`, through two configs.

mod groups;
mod input;
mod view;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use self::groups::Groups;
use super::decisions::write_json;
use super::{count, read_input};
use crate::config::{Config, StoreSettings};
use crate::event::{Event, Hook};
use crate::generation::archive::Archive;
use crate::home::Home;
use crate::outcome::{Outcome, Verdict};
use crate::protocol;
use crate::runtime::Runtime;
use crate::store::Store;
use crate::store::contents::Contents;
use crate::text::{printable, printable_json};

const NO_EXPECTATIONS: &str = "`replay` does not check `expect`, so remove it; to test an outcome, \
                               write a case for `hookgate plugin test`";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("events").required(true))]
pub struct Arguments {
    /// A file with one JSON event a line, or a JSON array of events; - is standard input
    #[arg(group = "events")]
    file: Option<PathBuf>,
    /// Replay the decision log in place of a file
    #[arg(long, group = "events")]
    log: bool,
    /// Replay a built-in example that shows the guards at work
    #[arg(long, group = "events")]
    tour: bool,
    /// Show only the decisions that --config would change from the guards in force; exit 1 if any
    #[arg(long)]
    diff: bool,
    /// With --diff: the config that is in force, and whose log is read [default: your usual one]
    #[arg(long, value_name = "FILE", requires = "diff")]
    against: Option<PathBuf>,
    /// With --diff: show every difference, and not one example for each guard, rule and change
    #[arg(long, requires = "diff")]
    each: bool,
    /// Print the outcomes, one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Totals {
    events: usize,
    asks: usize,
    denials: usize,
    sent_back: usize,
    changes: usize,
    errors: usize,
    /// Log entries that lack their text.
    partial: usize,
    /// Those of them that show no difference, which the real event might.
    unknown: Vec<i64>,
}

struct Replay {
    runtime: Runtime,
    /// The guards in force, for `--diff`.
    baseline: Option<Runtime>,
    json: bool,
    totals: Totals,
    groups: Groups,
    /// Whether to print each difference, and not their groups.
    each: bool,
}

pub fn run(mut arguments: Arguments, home: &Home) -> Result<ExitCode> {
    // `--config` is the candidate. The log and the baseline are those of the usual config.
    let config = Config::of(home)?;
    let is_candidate = arguments.diff
        || arguments.log
            && StoreSettings { user: None, ..config.store() } == StoreSettings::default();
    let baseline_home =
        if is_candidate { Home::find(arguments.against.clone())? } else { home.clone() };
    if arguments.diff {
        let file = baseline_home.config.to_string_lossy();
        let name = if baseline_home.has_config() { &file } else { "the built-in defaults" };
        eprintln!(
            "{}",
            printable(&format!("Comparing with {name}; --against names another config."))
        );
    }
    let input = if arguments.tour {
        arguments.file = Some("tour".into());
        Some(include_str!("../../../assets/tour.jsonl").to_owned())
    } else {
        arguments.file.as_deref().map(read_input).transpose()?
    };
    let runtime = Runtime::scratch(config)?;
    let baseline = arguments.diff.then(|| Runtime::scratch_in_force(&baseline_home)).transpose()?;
    let mut replay = Replay {
        runtime,
        baseline,
        json: arguments.json,
        each: arguments.each,
        totals: Totals::default(),
        groups: Groups::default(),
    };
    if let (Some(input), Some(path)) = (input, &arguments.file) {
        for (number, line) in input::events(&input).with_context(|| path.display().to_string())? {
            let location = format!("{}:{number}", path.display());
            match protocol::parse(line.as_bytes()) {
                Ok(_) if input::has_expectation(line) => {
                    replay.refused(&location, &Outcome::refusal(None, NO_EXPECTATIONS))?;
                }
                Ok(event) => replay.event(number, &location, event, true)?,
                Err(refusal) => replay.refused(&location, &refusal)?,
            }
        }
    } else {
        replay.log(&baseline_home)?;
    }
    replay.finish()
}

/// Whether the entry records a command such as `hookgate pause`, which was never an event.
fn is_owners_act(event: &Event) -> bool {
    let is_typed = event.origin.channel.as_deref() == Some("command-line");
    event.hook == Hook::Command && is_typed && event.session.is_none()
}

impl Replay {
    fn log(&mut self, home: &Home) -> Result<()> {
        let settings = match Archive::of(home).current() {
            Some(record) => record.manifest.store,
            None => Config::of(home)?.store(),
        };
        let store = Store::open(&settings, home)?;
        let mut after = 0;
        for runtime in self.baseline.iter().chain([&self.runtime]) {
            runtime.store().copy_ignores(&store)?;
        }
        while let page @ [.., last] = store.recorded_events(after)?.as_slice() {
            after = last.id;
            for recorded in page.iter().filter(|recorded| !is_owners_act(&recorded.event)) {
                let event = Contents::masked_event(recorded.event.clone());
                let is_whole = recorded.is_whole && event == recorded.event;
                self.totals.partial += usize::from(!is_whole);
                // Each user's ignores and approvals count for that user's events alone.
                let user = store.user().map(|own| recorded.user_id.clone().unwrap_or(own));
                for runtime in self.baseline.iter().chain([&self.runtime]) {
                    runtime.store().set_user(user.as_deref());
                }
                if event.missing_field().is_none() {
                    self.event(recorded.id, &format!("entry {}", recorded.id), event, is_whole)?;
                } else if !is_whole && self.baseline.is_some() {
                    self.totals.unknown.push(recorded.id);
                }
            }
        }
        Ok(())
    }

    fn refused(&mut self, location: &str, refusal: &Outcome) -> Result<()> {
        self.totals.errors += 1;
        eprintln!(
            "{}",
            printable(&format!("{location}: {}", refusal.error.as_deref().unwrap_or_default()))
        );
        if self.json && self.baseline.is_none() {
            write_json(&mut io::stdout(), refusal)?;
        }
        Ok(())
    }

    fn event(
        &mut self,
        number: i64,
        location: &str,
        mut event: Event,
        is_whole: bool,
    ) -> Result<()> {
        event.time.get_or_insert_with(jiff::Timestamp::now);
        let before = self.baseline.as_ref().map(|baseline| baseline.decide(event.clone()));
        let decision = self.runtime.decide(event);
        let outcome = &decision.outcome;
        let totals = &mut self.totals;
        // The log holds commands that were meant for other programs. They are no error in a diff.
        if outcome.error.is_some() && !(decision.event.hook == Hook::Command && before.is_some()) {
            return self.refused(location, outcome);
        }
        totals.events += 1;
        totals.asks += usize::from(outcome.verdict == Verdict::Ask);
        totals.denials += usize::from(outcome.verdict == Verdict::Deny);
        totals.sent_back += usize::from(outcome.verdict == Verdict::Revise);
        let shown = match (before, self.json) {
            (None, true) => printable_json(&serde_json::to_string(outcome)?).into_owned(),
            (None, false) => printable(&view::decision(number, &decision)).into_owned(),
            (Some(before), json) => {
                let Some(changes) = view::changes(decision.event.hook, &before.outcome, outcome)
                else {
                    if !is_whole {
                        totals.events -= 1;
                        totals.unknown.push(number);
                    }
                    return Ok(());
                };
                totals.changes += 1;
                let event = &decision.event;
                if json {
                    let change = json!({
                        "number": number, "event": event, "before": before.outcome, "after": outcome,
                        "whole": is_whole,
                    });
                    printable_json(&change.to_string()).into_owned()
                } else {
                    let shown = format!("{}{changes}", view::heading(number, event));
                    if !self.each {
                        self.groups.add(number, &before, &decision, shown);
                        return Ok(());
                    }
                    printable(&shown).into_owned()
                }
            }
        };
        Ok(writeln!(io::stdout(), "{shown}")?)
    }

    fn finish(self) -> Result<ExitCode> {
        let Totals { events, asks, denials, sent_back, changes, errors, partial, unknown } =
            self.totals;
        ensure!(
            self.baseline.is_none() || events + errors + unknown.len() > 0,
            "there are no events to compare on"
        );
        if partial > 0 {
            eprintln!(
                "The log has only part of the text, or none, of {}: it cuts long ones and \
                 masks secrets.",
                count(partial, "event")
            );
        }
        let unknown = (!unknown.is_empty()).then(|| {
            let (size, list) = (count(unknown.len(), "decision"), groups::list(&unknown));
            format!("{size} could not be compared, for lack of the whole event: {list}")
        });
        if let (Some(unknown), true) = (&unknown, self.json || events == 0) {
            ensure!(events + errors > 0, "{unknown}");
            eprintln!("{unknown}");
        }
        let summary = match self.baseline {
            Some(_) => format!(
                "{}{changes} of {} would change.{}",
                printable(&self.groups.to_string()),
                count(events, "decision"),
                unknown.map(|unknown| format!("\n{unknown}")).unwrap_or_default()
            ),
            None => format!(
                "\n{}: {asks} asked, {denials} denied, {sent_back} sent back.",
                count(events, "event")
            ),
        };
        if !self.json {
            writeln!(io::stdout(), "{summary}")?;
        }
        Ok(ExitCode::from(if errors > 0 { 2 } else { u8::from(changes > 0) }))
    }
}
