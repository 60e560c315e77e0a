//! `hookgate ignore`.

use std::io::Write;

use anyhow::{Result, bail, ensure};

use super::{Reference, headline, line};
use crate::outcome::Finding;
use crate::runtime::Runtime;
use crate::store::Store;
use crate::store::marks::{MarkKind, NewMark};

pub fn list(store: &Store, out: &mut impl Write) -> Result<()> {
    for one in store.ignores()? {
        let what = line(&format!("{}/{}: {}", one.plugin, one.rule, one.excerpt), 200);
        writeln!(out, "{}.{}  {what}", one.entry, one.finding)?;
    }
    Ok(())
}

pub fn add(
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
    let kind = MarkKind::FalseAlarm;
    let finding = Some(number);
    let mark =
        NewMark { entry: entry.id, kind, finding, ignore: true, plugin: None, rule: None, note };
    let excerpt = runtime.add_mark(&mark)?.excerpt.unwrap_or_default();
    let Finding { plugin, rule, .. } = entry.finding(number)?;
    writeln!(out, "{}", line(&format!("Ignoring {plugin}/{rule} for: {excerpt}"), 400))?;
    Ok(writeln!(
        out,
        "The rule stays on for all else. To undo: hookgate ignore --undo {}.{number}",
        entry.id
    )?)
}

pub fn undo(store: &Store, id: Reference, out: &mut impl Write) -> Result<()> {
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
