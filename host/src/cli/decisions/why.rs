//! `hookgate why`.

use std::io::Write;

use anyhow::Result;

use super::{headline, line, local};
use crate::decision::Action;
use crate::runtime::Runtime;
use crate::store::decisions::Entry;
use crate::store::marks::can_be_ignored;
use crate::text;

/// Prints untrusted text under a title, with `|` before each line.
fn quote(out: &mut impl Write, title: &str, text: Option<&str>) -> Result<()> {
    let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(()) };
    writeln!(out, "\n{}", line(title, 200))?;
    for text in text::ends(text, 4000).lines() {
        writeln!(out, "  | {}", text::printable(text))?;
    }
    Ok(())
}

pub fn explain(entry: &Entry, runtime: &Runtime, out: &mut impl Write) -> Result<()> {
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
        ("managed", entry.managed_hash.clone()),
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
    let widths = entry.steps.iter().map(|step| line(&step.plugin, 80).chars().count());
    let width = widths.max().unwrap_or(0);
    for step in &entry.steps {
        let would = step.would.map(|action| format!("would {action}"));
        let acts: Vec<String> = step.did.iter().map(Action::to_string).chain(would).collect();
        let name = line(&step.plugin, 80);
        let acts = line(&acts.join(", "), 80);
        let row = format!("  {name:<width$}  {:<8} {:>7} µs  {acts}", step.mode, step.micros);
        writeln!(out, "{}", row.trim_end())?;
    }
    for step in &entry.steps {
        quote(out, &format!("{} printed", step.plugin), Some(&step.output))?;
    }
    Ok(())
}
