//! Formats a tried call for the terminal.

use hookgate_tools::CallFacts;

use crate::decision::{Decision, Mode, Step};
use crate::event::Hook;
use crate::generation::{Generation, Guard};
use crate::outcome::{Finding, Verdict};
use crate::text::one_line;

pub fn decision(decision: &Decision, generation: &Generation) -> String {
    let Decision { event, outcome, call, steps, .. } = decision;
    let mut lines = vec![match (outcome.verdict, &outcome.args) {
        (Verdict::Allow, Some(_)) => "allow, with a change".into(),
        (verdict, _) => verdict.to_string(),
    }];
    lines.extend(outcome.reason.iter().map(|reason| item("reason", reason)));
    if let Some(args) = &outcome.args {
        let name = call.as_ref().and_then(|call| call.details.command_argument.as_ref());
        let line =
            name.filter(|name| args[name] != event.args[name]).and_then(|it| args[it].as_str());
        lines.push(item("runs as", &line.map_or(args.to_string(), String::from)));
    }
    lines.extend(outcome.model_notes.iter().map(|note| item("model reads", note)));

    lines.push("\nThe call".into());
    lines.extend(call.iter().flat_map(facts));

    lines.push("\nThe guards".into());
    let guards = generation.guards.iter().filter(|it| it.hooks.contains(&Hook::BeforeToolCall));
    let repository = steps.iter().map(|step| &step.plugin).find(|name| *name == Guard::REPOSITORY);
    let names = guards.map(|guard| &guard.name).chain(repository);
    let width = names.clone().map(String::len).max();
    for name in names {
        let own = Vec::from_iter(steps.iter().filter(|step| step.plugin == *name));
        lines.push(format!("  {name:0$}  {1}", width.unwrap_or(0), part(&own)));
        let findings = outcome.findings.iter().filter(|finding| finding.plugin == *name);
        lines.extend(findings.map(finding));
    }
    lines.extend(width.is_none().then(|| "  None of your guards judges tool calls.".into()));
    lines.join("\n")
}

/// One labelled item, with any further lines under its first.
fn item(label: &str, text: &str) -> String {
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    format!("  {label:<13}{}", lines.join(&format!("\n{:15}", "")))
}

fn facts(call: &CallFacts) -> Vec<String> {
    let mut lines = vec![item("tool", &call.tool), item("effect", call.effect.as_str())];
    lines.extend((!call.tags.is_empty()).then(|| item("tags", &call.tags.join(", "))));
    lines
        .extend(call.segments.iter().map(|it| item("command", &one_line(&it.argv.join(" "), 200))));
    lines.extend(
        call.paths.iter().map(|file| item(file.access.as_str(), &one_line(&file.path, 200))),
    );
    lines.extend(call.hosts.iter().map(|host| item("host", host)));
    lines
}

/// What a guard did. It has several steps if the call was changed and judged again.
fn part(steps: &[&Step]) -> String {
    let Some(mode) = steps.first().map(|step| step.mode) else { return "off".into() };
    let actions = steps.iter().flat_map(|step| {
        let would = step.would.map(|action| format!("would {action}"));
        step.did.map(|action| action.to_string()).into_iter().chain(would)
    });
    let mut actions = Vec::from_iter(actions);
    actions.dedup();
    let said = if actions.is_empty() { "no objection".into() } else { actions.join(", then ") };
    if mode == Mode::Enforce { said } else { format!("{said} (in {mode} mode)") }
}

fn finding(Finding { rule, message, excerpt, .. }: &Finding) -> String {
    let excerpt = excerpt.as_ref().map(|text| format!(" [{}]", one_line(text, 100)));
    format!("    {rule}: {}{}", one_line(message, 300), excerpt.unwrap_or_default())
}
