//! `log`, `why` and `ignore`. The log may hold an attacker's text, so all output is escaped.

use std::collections::BTreeSet;
use std::io::{Write, stdout};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde::Serialize;

use crate::config::Config;
use crate::decision::Action;
use crate::event::Hook;
use crate::home::Home;
use crate::outcome::{Finding, Verdict};
use crate::runtime::Runtime;
use crate::store::Store;
use crate::store::decisions::{Entry, Filter};
use crate::store::marks::{MarkKind, NewMark, can_be_ignored};
use crate::summary::Summary;
use crate::text;

const POLL: Duration = Duration::from_millis(250);
/// Replicas commit out of order, so `--follow` looks this many ids back for late entries.
const OVERLAP: i64 = 1024;
const PAGE: usize = 256;
const LIMIT: usize = 50;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the latest decisions
    Log(Box<LogOptions>),
    /// Explain one decision: what each guard found, did, and would have done
    Why {
        /// An entry of `hookgate log`; the latest one with a finding if left out
        id: Option<Reference>,
        /// Print the entry as JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop reporting one false alarm, leaving its rule on
    Ignore {
        /// An entry of `hookgate log`, or one of its findings, such as 42.2
        #[arg(required_unless_present = "list")]
        id: Option<Reference>,
        /// Why it is false; kept with the mark
        #[arg(long, conflicts_with = "undo")]
        note: Option<String>,
        /// Report it again
        #[arg(long)]
        undo: bool,
        /// List what is ignored
        #[arg(long, conflicts_with_all = ["id", "note", "undo"])]
        list: bool,
    },
}

#[derive(clap::Args)]
pub struct LogOptions {
    /// How many entries to show [default: 50, or all with --summary or --after]
    #[arg(short = 'n', long)]
    limit: Option<usize>,
    /// Tell in one screen what was stopped, asked, answered and flagged
    #[arg(long, conflicts_with = "follow")]
    summary: bool,
    /// Keep printing new entries
    #[arg(short, long)]
    follow: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Only entries with a finding
    #[arg(long)]
    flagged: bool,
    /// Only since then: a span such as 2h or 7d, a date, or an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Only entries after this id, and all of them, to go on from an earlier listing
    #[arg(long, value_name = "ID")]
    after: Option<i64>,
    /// Only of this user
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Only with a finding of this guard
    #[arg(long, value_name = "NAME")]
    plugin: Option<String>,
    /// Only with a finding of this rule
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Only with this verdict
    #[arg(long, value_parser = |word: &str| one_of(word, Verdict::ALL))]
    verdict: Option<Verdict>,
    /// Only of this hook
    #[arg(long, value_parser = |word: &str| one_of(word, Hook::ALL))]
    hook: Option<Hook>,
    /// Only calls of this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only of this agent
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only of this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only of this run
    #[arg(long, value_name = "ID")]
    run: Option<String>,
}

/// An entry, and perhaps one of its findings: `42` or `42.2`.
#[derive(Clone, Copy)]
pub struct Reference {
    entry: i64,
    finding: Option<usize>,
}

impl std::str::FromStr for Reference {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        let id = id.trim_start_matches('#');
        let (entry, finding) = id.split_once('.').map_or((id, None), |(a, b)| (a, Some(b)));
        match (entry.parse(), finding.map(str::parse).transpose()) {
            (Ok(entry), Ok(finding)) => Ok(Reference { entry, finding }),
            _ => Err("expected an id from `hookgate log`, such as 42 or 42.2"),
        }
    }
}

fn one_of<T: Copy + ToString>(word: &str, all: &[T]) -> Result<T, String> {
    let words: Vec<String> = all.iter().map(T::to_string).collect();
    let index = words.iter().position(|known| known == word);
    index.map(|index| all[index]).ok_or_else(|| format!("expected one of {}", words.join(", ")))
}

pub(super) fn parse_time(when: &str) -> Result<Timestamp, &'static str> {
    let ago = || ZonedDateTime::now().checked_sub(when.parse::<Span>()?.abs());
    let local = || when.parse::<jiff::civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    (when.parse().or_else(|_| ago().or_else(|_| local()).map(|time| time.timestamp())))
        .map_err(|_| "expected a span such as 30m, 2h or 7d, a date, or an RFC 3339 time")
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    let runtime = Runtime::one_shot(home)?;
    let store = &runtime.store();
    let out = &mut stdout().lock();
    match command {
        Command::Log(options) if options.summary => summary(store, &options, home, out)?,
        Command::Log(options) => log(store, &options, out)?,
        Command::Why { id, json } => {
            let entry = match id {
                Some(id) => store.entry(id.entry)?,
                None => (store.newest(&Filter::default().flagged(), 1)?.pop())
                    .context("no entry of the log has a finding")?,
            };
            if json { write_json(out, &entry)? } else { explain(&entry, &runtime, out)? }
        }
        Command::Ignore { id: None, .. } => {
            for one in store.ignores()? {
                let what = line(&format!("{}/{}: {}", one.plugin, one.rule, one.excerpt), 200);
                writeln!(out, "{}.{}  {what}", one.entry, one.finding)?;
            }
        }
        Command::Ignore { id: Some(id), undo: true, .. } => unignore(store, id, out)?,
        Command::Ignore { id: Some(id), note, .. } => ignore(&runtime, id, note, out)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Untrusted text, escaped and on one line, so that it cannot fake a line of hookgate's output.
pub(super) fn line(text: &str, limit: usize) -> String {
    text::printable(&text::one_line(text, limit)).into_owned()
}

/// Writes one line of JSON, with hidden characters escaped.
pub(super) fn write_json(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", text::printable_json(&serde_json::to_string(value)?))?)
}

fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

fn filter(options: &LogOptions) -> Filter {
    let filter = traffic(options).finding(options.plugin.as_deref(), options.rule.as_deref());
    if options.flagged { filter.flagged() } else { filter }
}

/// The entries that match, whatever their findings.
fn traffic(options: &LogOptions) -> Filter {
    Filter::default()
        .since(options.since)
        .after(options.after)
        .user(options.user.as_deref())
        .verdict(options.verdict)
        .hook(options.hook)
        .tool(options.tool.as_deref())
        .agent(options.agent.as_deref())
        .session(options.session.as_deref())
        .run(options.run.as_deref())
}

fn summary(store: &Store, options: &LogOptions, home: &Home, out: &mut impl Write) -> Result<()> {
    let ids = store.newest_ids(&filter(options), options.limit.unwrap_or(usize::MAX))?;
    // The log can be read while the config is broken.
    let mut summary = Summary::new(&Config::of(home).unwrap_or_default(), home.config());
    let range = ids.last().zip(ids.first());
    let (after, before) = range.map_or((0, 0), |(oldest, newest)| (oldest - 1, newest + 1));
    summary.add_log(store, &filter(options).after(Some(after)).before(Some(before)))?;
    if range.is_some() && (options.flagged || options.plugin.is_some() || options.rule.is_some()) {
        summary.count_out_of(store, &traffic(options).after(options.limit.map(|_| after)))?;
    }
    match range {
        _ if options.json => write_json(out, &summary),
        Some((oldest, newest)) => {
            let [from, to] =
                [store.entry(*oldest)?, store.entry(*newest)?].map(|it| local(it.time, "%F %R"));
            Ok(write!(out, "The log from {from} to {to}.\n{summary}")?)
        }
        None => Ok(writeln!(out, "{}", nothing_found(last_id(store)?))?),
    }
}

fn nothing_found(last_id: i64) -> &'static str {
    if last_id == 0 { "The log is empty." } else { "No entry matches." }
}

fn log(store: &Store, options: &LogOptions, out: &mut impl Write) -> Result<()> {
    let filter = filter(options);
    let mut print =
        |entry: &Entry| if options.json { write_json(out, entry) } else { summarise(entry, out) };

    let start = last_id(store)?;
    let mut past = filter.clone().before(Some(start + 1));
    let limit = if options.after.is_some() { usize::MAX } else { options.limit.unwrap_or(LIMIT) };
    let ids = store.newest_ids(&past, limit)?;
    // A reader that resumes must get the next entries, and not the last ones.
    if let (Some(_), Some(limit), false) = (options.after, options.limit, options.follow) {
        past = past.before(ids.iter().rev().nth(limit).copied());
    }
    let mut after = ids.last().map(|oldest| oldest - 1);
    if after.is_none() && !options.follow && !options.json {
        eprintln!("{}", nothing_found(start));
    }
    while after.is_some() {
        let page = store.oldest(&past.clone().after(after), PAGE)?;
        page.iter().try_for_each(&mut print)?;
        after = page.last().map(|entry| entry.id);
    }
    if options.follow { follow(store, &filter, start, print) } else { Ok(()) }
}

fn last_id(store: &Store) -> Result<i64> {
    Ok(store.newest_ids(&Filter::default(), 1)?.pop().unwrap_or(0))
}

/// Prints the entries after the id `floor` as they arrive. Keeps polling while the store is down.
fn follow(
    store: &Store,
    filter: &Filter,
    mut floor: i64,
    mut print: impl FnMut(&Entry) -> Result<()>,
) -> Result<()> {
    let mut printed = BTreeSet::new();
    let mut was_up = true;
    loop {
        std::thread::sleep(POLL);
        let poll = || {
            let next_floor = last_id(store)? - OVERLAP;
            let ids = store.newest_ids(&filter.clone().after(Some(floor)), usize::MAX)?;
            let fresh = ids.into_iter().rev().filter(|id| !printed.contains(id));
            anyhow::Ok((next_floor, fresh.map(|id| store.entry(id)).collect::<Result<Vec<_>>>()?))
        };
        match poll() {
            Ok((next_floor, entries)) => {
                entries.iter().try_for_each(&mut print)?;
                floor = floor.max(next_floor);
                was_up = true;
                printed.extend(entries.iter().map(|entry| entry.id));
                printed.retain(|id| *id > floor);
            }
            Err(error) if was_up => {
                eprintln!("waiting for {}", line(&format!("{error:#}"), 600));
                was_up = false;
            }
            Err(_) => {}
        }
    }
}

fn headline(entry: &Entry, number: usize, finding: &Finding) -> String {
    let would =
        finding.would.as_ref().map(|action| format!(" (would {action})")).unwrap_or_default();
    let Finding { plugin, rule, message, .. } = finding;
    format!("{}.{number} {}", entry.id, line(&format!("{plugin}/{rule}{would}: {message}"), 600))
}

fn summarise(entry: &Entry, out: &mut impl Write) -> Result<()> {
    let Entry { id, event, outcome, .. } = entry;
    let time = local(entry.time, "%b %d %T");
    let subject = line(&entry.subject(), 60);
    let row = format!("{id:>6}  {time}  {:<6}  {:<19}  {subject}", outcome.verdict, event.hook);
    writeln!(out, "{}", row.trim_end())?;
    for (number, finding) in (1..).zip(&outcome.findings) {
        writeln!(out, "        {}", text::shorten(&headline(entry, number, finding), 160))?;
    }
    if let Some(error) = &outcome.error {
        writeln!(out, "        error: {}", line(error, 160))?;
    }
    Ok(())
}

/// Prints untrusted text under a title, with `|` before each line.
fn quote(out: &mut impl Write, title: &str, text: Option<&str>) -> Result<()> {
    let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(()) };
    writeln!(out, "\n{}", line(title, 200))?;
    for text in text::ends(text, 4000).lines() {
        writeln!(out, "  | {}", text::printable(text))?;
    }
    Ok(())
}

fn explain(entry: &Entry, runtime: &Runtime, out: &mut impl Write) -> Result<()> {
    let Entry { id, event, outcome, .. } = entry;
    writeln!(out, "Entry {id}: {} at {}", outcome.verdict, line(&event.to_string(), 200))?;
    let call = entry.call.as_ref().map(|call| {
        let tags: String = call.tags.iter().map(|tag| format!(", {tag}")).collect();
        format!("{}{}{tags}", call.effect.as_str(), if call.external { ", external" } else { "" })
    });
    let sections: Vec<&str> = outcome.sections.iter().map(|section| &*section.id).collect();
    let facts =
        outcome.facts.iter().map(|(name, value)| ("fact", Some(format!("{name} = {value}"))));
    let fields = [
        ("time", Some(local(entry.time, "%F %T %Z"))),
        ("user", entry.actor.as_ref().map(|by| format!("{} on {}", by.user, by.machine))),
        ("agent", Some(event.agent().into())),
        ("session", event.session.clone()),
        ("run", event.run.clone()),
        ("trigger", event.origin.trigger.clone()),
        ("sender", event.origin.sender.clone()),
        ("generation", Some(entry.generation.clone())),
        ("policy", entry.policy_hash.clone()),
        ("effect", call),
        ("sections", Some(sections.join(", ")).filter(|list| !list.is_empty())),
    ];
    for (name, value) in fields.into_iter().chain(facts) {
        if let Some(value) = value {
            writeln!(out, "  {name:<10}  {}", line(&value, 300))?;
        }
    }
    let arguments = (!event.args.is_null()).then(|| format!("{:#}", event.args));
    quote(out, "Arguments", arguments.as_deref())?;
    quote(out, "Changed to", outcome.args.as_ref().map(|args| format!("{args:#}")).as_deref())?;
    quote(out, "Text", event.text.as_deref())?;
    match &outcome.footer {
        Some(footer) if entry.steps.iter().all(|step| step.did != Some(Action::Rewrite)) => {
            quote(out, "Footer", Some(footer))?;
        }
        _ => quote(out, "Answered with", outcome.text.as_deref())?,
    }
    quote(out, "Told the model", Some(&outcome.model_notes.join("\n")))?;
    quote(out, "Reason", outcome.reason.as_deref())?;
    quote(out, "Error", outcome.error.as_deref())?;

    for (number, finding) in (1..).zip(&outcome.findings) {
        writeln!(out, "\n{}", headline(entry, number, finding))?;
        let place = finding.line.map_or("words".into(), |number| format!("line {number}"));
        for (name, value) in [(&*place, &finding.excerpt), ("to clear it", &finding.fix)] {
            if let Some(value) = value {
                writeln!(out, "  {name}: {}", line(value, 600))?;
            }
        }
        if can_be_ignored(finding) && runtime.generation().check_may_ignore(finding).is_ok() {
            writeln!(out, "  if it is false: hookgate ignore {id}.{number}")?;
        }
    }
    if !entry.steps.is_empty() {
        writeln!(out, "\nGuards")?;
    }
    for step in &entry.steps {
        let would = step.would.map(|action| format!("would {action}"));
        let acts: Vec<String> = step.did.iter().map(Action::to_string).chain(would).collect();
        let name = line(&step.plugin, 80);
        let acts = line(&acts.join(", "), 80);
        let row = format!("  {name:<18} {:<8} {:>7} µs  {acts}", step.mode, step.micros);
        writeln!(out, "{}", row.trim_end())?;
    }
    for step in &entry.steps {
        quote(out, &format!("{} printed", step.plugin), Some(&step.output))?;
    }
    Ok(())
}

fn ignore(
    runtime: &Runtime,
    id: Reference,
    note: Option<String>,
    out: &mut impl Write,
) -> Result<()> {
    let store = runtime.store();
    let entry = store.entry(id.entry)?;
    let findings = &entry.outcome.findings;
    if id.finding.is_none() && findings.len() > 1 {
        let choices = (1..)
            .zip(findings)
            .map(|(number, one)| format!("\n  {}", headline(&entry, number, one)));
        bail!(
            "entry {} has {} findings; name one:{}",
            entry.id,
            findings.len(),
            choices.collect::<String>()
        );
    }
    let number = id.finding.unwrap_or(1);
    runtime.generation().check_may_ignore(entry.finding(number)?)?;
    let kind = MarkKind::FalseAlarm;
    let finding = Some(number);
    let mark =
        NewMark { entry: entry.id, kind, finding, ignore: true, plugin: None, rule: None, note };
    let excerpt = store.add_mark(&mark)?.excerpt.unwrap_or_default();
    let Finding { plugin, rule, .. } = entry.finding(number)?;
    writeln!(out, "{}", line(&format!("Ignoring {plugin}/{rule} for: {excerpt}"), 400))?;
    Ok(writeln!(
        out,
        "The rule stays on for all else. To undo: hookgate ignore --undo {}.{number}",
        entry.id
    )?)
}

fn unignore(store: &Store, id: Reference, out: &mut impl Write) -> Result<()> {
    let mut ignores = store.ignores()?;
    ignores.retain(|one| {
        one.entry == id.entry && id.finding.is_none_or(|number| number == one.finding)
    });
    ensure!(!ignores.is_empty(), "that is not ignored; `hookgate ignore --list` shows what is");
    for one in ignores {
        store.remove_mark(one.entry, Some(one.finding))?;
        let message = format!("{}/{} is reported again for: {}", one.plugin, one.rule, one.excerpt);
        writeln!(out, "{}", line(&message, 400))?;
    }
    Ok(())
}
