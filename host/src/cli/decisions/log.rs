//! `hookgate log`.

use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::{headline, line, local, parse_time, write_json};
use crate::config::Config;
use crate::event::Hook;
use crate::home::Home;
use crate::outcome::Verdict;
use crate::store::Store;
use crate::store::decisions::{Entry, Filter};
use crate::summary::Summary;
use crate::text;

const POLL: Duration = Duration::from_millis(250);
/// Replicas commit out of order, so `--follow` looks this many ids back for late entries.
const OVERLAP: i64 = 1024;
const PAGE: usize = 256;
const LIMIT: usize = 50;

#[derive(clap::Args)]
pub struct LogOptions {
    /// How many entries to show [default: 50, or all with --summary or --after]
    #[arg(short = 'n', long)]
    limit: Option<usize>,
    /// Tell in one screen what was stopped, asked, answered and flagged
    #[arg(long, conflicts_with = "follow")]
    pub summary: bool,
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

fn one_of<T: Copy + ToString>(word: &str, all: &[T]) -> Result<T, String> {
    let words: Vec<String> = all.iter().map(T::to_string).collect();
    let index = words.iter().position(|known| known == word);
    index.map(|index| all[index]).ok_or_else(|| format!("expected one of {}", words.join(", ")))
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

pub fn summary(
    store: &Store,
    options: &LogOptions,
    home: &Home,
    out: &mut impl Write,
) -> Result<()> {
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

pub fn print(store: &Store, options: &LogOptions, out: &mut impl Write) -> Result<()> {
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
