//! Formats replayed decisions for the terminal.

use std::fmt::Write;

use serde_json::Value;

use crate::decision::Decision;
use crate::event::{Event, Hook};
use crate::outcome::{Finding, Outcome, Verdict};
use crate::text::one_line;

pub fn heading(number: i64, event: &Event) -> String {
    let subject = match event.hook {
        Hook::BeforeToolCall => event.args.to_string(),
        _ => event.text().into(),
    };
    let gap = if event.hook == Hook::BeforePromptBuild { "\n" } else { "" };
    format!("{gap}{number:>3} {event}  {}", one_line(&subject, 90)).trim_end().into()
}

/// One labelled item, with any further lines under its first.
fn item(shown: &mut String, label: &str, text: &str) {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let _ = write!(shown, "\n      {label:<9}{}", lines.join("\n               "));
}

fn finding(Finding { plugin, rule, message, line, would, .. }: &Finding) -> String {
    let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
    let would =
        would.as_ref().map(|action| format!(" (would {action} in enforce)")).unwrap_or_default();
    format!("{plugin} ({rule}{line}): {message}{would}")
}

fn section_ids(outcome: &Outcome) -> String {
    outcome.sections.iter().map(|section| section.id.as_str()).collect::<Vec<_>>().join(", ")
}

pub fn decision(number: i64, Decision { event, outcome, .. }: &Decision) -> String {
    let mut shown = heading(number, event);
    for (name, fact) in outcome.facts.iter().filter(|(_, fact)| **fact != Value::Array(Vec::new()))
    {
        item(&mut shown, "fact", &format!("{name} = {}", one_line(&fact.to_string(), 100)));
    }
    if !outcome.sections.is_empty() {
        item(&mut shown, "sections", &section_ids(outcome));
    }
    let reason = outcome.reason.as_deref().unwrap_or_default();
    for found in outcome.findings.iter().filter(|found| !reason.contains(&found.message)) {
        item(&mut shown, "finding", &finding(found));
    }
    if outcome.verdict != Verdict::Allow {
        item(&mut shown, &outcome.verdict.as_str().to_uppercase(), reason);
    }
    match (&outcome.text, &outcome.footer) {
        (Some(text), Some(footer)) if text.starts_with(event.text().trim_end()) => {
            item(&mut shown, "footer", footer)
        }
        (Some(text), _) if matches!(event.hook, Hook::Command | Hook::BeforePromptBuild) => {
            item(&mut shown, "reply", text)
        }
        (Some(text), _) => item(&mut shown, "new text", &one_line(text, 300)),
        (None, _) => {}
    }
    if let Some(args) = &outcome.args {
        item(&mut shown, "new args", &one_line(&args.to_string(), 300));
    }
    for note in &outcome.model_notes {
        item(&mut shown, "to model", &one_line(note, 300));
    }
    if let Some(prompt) = &outcome.resume {
        item(&mut shown, "resume", &one_line(prompt, 200));
    }
    shown
}

/// The differences between two outcomes, if any. Reasons are not compared, since they can hold
/// approval codes.
pub fn changes(hook: Hook, before: &Outcome, after: &Outcome) -> Option<String> {
    let mut shown = String::new();
    if before.verdict != after.verdict {
        item(&mut shown, "verdict", &format!("{} -> {}", before.verdict, after.verdict));
        if let Some(reason) = &after.reason {
            item(&mut shown, "reason", reason);
        }
    }
    for (sign, these, others) in [("-", before, after), ("+", after, before)] {
        let is_shared = |one: &Finding| {
            others
                .findings
                .iter()
                .any(|f| (&f.plugin, &f.rule, f.line) == (&one.plugin, &one.rule, one.line))
        };
        for found in these.findings.iter().filter(|found| !is_shared(found)) {
            item(&mut shown, "finding", &format!("{sign} {}", finding(found)));
        }
        for section in these.sections.iter().filter(|section| !others.sections.contains(section)) {
            item(
                &mut shown,
                "section",
                &format!("{sign} {}: {}", section.id, one_line(&section.text, 80)),
            );
        }
        if before.args != after.args {
            let args = these.args.as_ref().map_or("(unchanged)".into(), Value::to_string);
            item(&mut shown, "args", &format!("{sign} {}", one_line(&args, 300)));
        }
        for note in these.model_notes.iter().filter(|note| !others.model_notes.contains(note)) {
            item(&mut shown, "to model", &format!("{sign} {}", one_line(note, 300)));
        }
        // A command's reply names the generation, which always differs.
        if before.text != after.text && !matches!(hook, Hook::Command | Hook::BeforePromptBuild) {
            let text = these
                .footer
                .as_ref()
                .filter(|_| before.footer != after.footer)
                .or(these.text.as_ref());
            item(
                &mut shown,
                "text",
                &format!(
                    "{sign} {}",
                    text.map_or("(unchanged)".into(), |text| one_line(text, 300))
                ),
            );
        }
    }
    if before.resume != after.resume && hook != Hook::Command {
        item(
            &mut shown,
            "resume",
            &format!("{} -> {}", before.resume.is_some(), after.resume.is_some()),
        );
    }
    (!shown.is_empty()).then(|| shown + "\n")
}
