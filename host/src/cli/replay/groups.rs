//! The differences that `--diff` finds, counted by guard, rule and change.

use std::collections::BTreeSet;
use std::fmt;

use crate::decision::{Action, Decision, Step};
use crate::outcome::{Finding, Outcome};
use crate::text::{count, one_line};

/// How many further numbers a group lists.
const LISTED: usize = 8;

struct Group {
    title: String,
    numbers: Vec<i64>,
}

#[derive(Default)]
pub struct Groups {
    groups: Vec<Group>,
    /// Each group's first difference in full, by its number.
    examples: Vec<(i64, String)>,
}

impl Groups {
    pub fn add(&mut self, number: i64, before: &Decision, after: &Decision, shown: String) {
        let mut example = Some((number, shown));
        for title in titles(before, after) {
            match self.groups.iter_mut().find(|group| group.title == title) {
                Some(group) => group.numbers.push(number),
                None => {
                    self.groups.push(Group { title, numbers: vec![number] });
                    self.examples.extend(example.take());
                }
            }
        }
    }
}

/// The largest group first.
impl fmt::Display for Groups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups = Vec::from_iter(&self.groups);
        groups.sort_by_key(|group| std::cmp::Reverse(group.numbers.len()));
        let mut unshown = Vec::from_iter(&self.examples);
        for Group { title, numbers } in groups {
            let size = count(numbers.len(), "decision");
            writeln!(f, "{}, in {size}: {}", one_line(title, 200), list(numbers))?;
            match unshown.iter().position(|(number, _)| *number == numbers[0]) {
                Some(index) => writeln!(f, "{}", unshown.remove(index).1)?,
                None => writeln!(f, "{:>3} is shown above\n", numbers[0])?,
            }
        }
        Ok(())
    }
}

/// The first few of these numbers.
pub fn list(numbers: &[i64]) -> String {
    let first = Vec::from_iter(numbers.iter().take(LISTED).map(i64::to_string));
    format!("{}{}", first.join(", "), if numbers.len() > LISTED { ", …" } else { "" })
}

fn action(decision: &Decision, guard: &str) -> Option<Action> {
    decision.steps.iter().rfind(|step| step.plugin == guard).and_then(|step| step.did)
}

/// One for each guard and rule that has a part in the difference.
fn titles(before: &Decision, after: &Decision) -> BTreeSet<String> {
    let (old, new) = (&before.outcome, &after.outcome);
    let verdicts =
        (old.verdict != new.verdict).then(|| format!("{} -> {}", old.verdict, new.verdict));
    let fired = |outcome: &Outcome, one: &Finding| {
        let is_same = |other: &&Finding| (&other.plugin, &other.rule) == (&one.plugin, &one.rule);
        outcome.findings.iter().filter(is_same).count()
    };
    // What a guard does differently, if anything.
    let change_of = |guard: &str| {
        let actions = [before, after].map(|decision| action(decision, guard));
        let [was, is] = actions.map(|action| action.map_or("nothing", Action::as_str));
        let is_objection = |action| matches!(action, Action::Revise | Action::Ask | Action::Deny);
        let objects = actions.into_iter().flatten().any(is_objection);
        let verdicts = verdicts.clone().filter(|_| objects);
        (was != is).then(|| verdicts.unwrap_or_else(|| format!("{was} -> {is}")))
    };
    let (mut titles, mut named) = (BTreeSet::new(), BTreeSet::new());
    for one in old.findings.iter().chain(&new.findings) {
        let change = match (fired(old, one), fired(new, one), change_of(&one.plugin)) {
            (_, _, Some(change)) => change,
            (0, _, None) => "new finding".into(),
            (_, 0, None) => "finding gone".into(),
            (was, is, None) if was != is => "other findings".into(),
            _ => continue,
        };
        named.insert(&one.plugin);
        titles.insert(format!("{}/{}: {change}", one.plugin, one.rule));
    }
    let guards = before.steps.iter().chain(&after.steps).map(|Step { plugin, .. }| plugin);
    for guard in guards.filter(|guard| !named.contains(guard)) {
        titles.extend(change_of(guard).map(|change| format!("{guard}: {change}")));
    }
    if titles.is_empty() {
        let acting = after.steps.iter().filter(|step| step.did.is_some());
        let acting = Vec::from_iter(acting.map(|step| step.plugin.as_str())).join(" or ");
        let who = if acting.is_empty() { Finding::HOST } else { &acting };
        let change = verdicts.as_deref().unwrap_or("other wording");
        titles.insert(format!("{who}: {change}"));
    }
    titles
}
