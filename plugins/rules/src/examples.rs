//! A rule's `must_match` and `must_not_match`, which are tried when the config loads.

use hookgate_sdk::example::Example as Described;
use hookgate_sdk::project::Repository;
use hookgate_sdk::serde_json::{self, Value, json};
use serde::Deserialize;

use crate::field::Field;
use crate::history::History;
use crate::place::Place;
use crate::rule::{Hook, Rule, Verdict};
use crate::subject::Subject;
use crate::{matching, rewrite};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Example {
    text: Option<String>,
    command: Option<String>,
    tool: Option<String>,
    args: Option<Value>,
    branch: Option<String>,
    kube_context: Option<String>,
    kube_namespace: Option<String>,
    /// Shell commands that have run, and succeeded.
    after: Vec<String>,
    /// What a rewrite makes of it.
    becomes: Option<Value>,
}

pub fn check(rule: &Rule) -> Result<(), String> {
    for (examples, must_match) in [(&rule.must_match, true), (&rule.must_not_match, false)] {
        for written in examples {
            let tried = Example::read(written, rule).and_then(|it| it.check(rule, must_match));
            tried.map_err(|fault| format!("its example {written} {fault}"))?;
        }
    }
    Ok(())
}

impl Example {
    fn read(written: &Value, rule: &Rule) -> Result<Example, String> {
        let is_command = rule.hook.has_call() && !rule.reads(&Field::Text);
        let example = match written.as_str().map(String::from) {
            command @ Some(_) if is_command => Example { command, ..Example::default() },
            text @ Some(_) => Example { text, ..Example::default() },
            None if !written.is_object() => return Err("is neither a string nor a table".into()),
            None => serde_json::from_value(written.clone())
                .map_err(|error| format!("cannot be read: {error}"))?,
        };
        let Example { text, command, tool, args, becomes, .. } = &example;
        let has_call = command.is_some() || tool.is_some();
        let faults = [
            (has_call && !rule.hook.has_call(), "has a call, and this hook has none"),
            (
                text.is_some() && rule.hook == Hook::BeforeToolCall,
                "has a `text`, and a call has none before it runs",
            ),
            (!has_call && is_command, "needs a `command`, or a `tool` with its `args`"),
            (
                args.is_some() && (tool.is_none() || command.is_some()),
                "has `args`, which go with a `tool` and no `command`",
            ),
            (
                becomes.is_some() && rule.verdict() != Verdict::Rewrite,
                "has `becomes`, and the rule rewrites nothing",
            ),
        ];
        faults
            .into_iter()
            .find(|(is_fault, _)| *is_fault)
            .map_or(Ok(example), |(_, fault)| Err(fault.into()))
    }

    fn check(&self, rule: &Rule, must_match: bool) -> Result<(), String> {
        // A guard that is checked alone has no catalogue to describe calls with.
        let Some(calls) = self.calls(rule) else { return Ok(()) };
        let rewritten = match self.judge(rule, &calls)? {
            None if must_match => return Err("must match, and does not".into()),
            None => return Ok(()),
            Some(_) if !must_match => return Err("must not match, and does".into()),
            Some(rewritten) => rewritten,
        };
        let (Some(call), true) =
            (&calls.own, rule.hook == Hook::BeforeToolCall && !rewritten.is_null())
        else {
            return self.compare(&rewritten);
        };
        let line = call.command_argument.as_ref().filter(|_| self.command.is_some());
        let shown = line.map_or(&rewritten, |name| &rewritten[name]);
        self.compare(shown)?;
        let own = Described::of_call(&call.call.tool, &rewritten);
        match self.judge(rule, &Calls { own, ..calls.clone() }) {
            Ok(None) => Ok(()),
            _ => Err(format!("becomes {shown}, which matches again; add an `unless`")),
        }
    }

    fn compare(&self, rewritten: &Value) -> Result<(), String> {
        match &self.becomes {
            Some(expected) if expected != rewritten => Err(format!("becomes {rewritten}")),
            _ => Ok(()),
        }
    }

    fn calls(&self, rule: &Rule) -> Option<Calls> {
        let shell = self.tool.as_deref().or(rule.tool.as_deref());
        let describe = |command: &str| Described::of_command(command, shell);
        let own = match (&self.command, &self.tool) {
            (None, Some(tool)) => {
                Some(Described::of_call(tool, self.args.as_ref().unwrap_or(&json!({})))?)
            }
            (None, None) if !rule.hook.has_call() => None,
            (command, _) => Some(describe(command.as_deref().unwrap_or("true"))?),
        };
        let earlier = self.after.iter().map(|command| describe(command)).collect::<Option<_>>()?;
        Some(Calls { own, earlier })
    }

    /// If the rule matches, the text or the arguments as it rewrites them; null for other verdicts.
    fn judge(&self, rule: &Rule, calls: &Calls) -> Result<Option<Value>, String> {
        let subject = self.subject(calls);
        let matched = matching::find(vec![rule], &subject);
        if matched.is_empty() {
            return Ok(None);
        }
        Ok(Some(match (rule.verdict(), rule.hook) {
            (Verdict::Rewrite, Hook::BeforeToolCall) => rewrite::call(&matched, &subject)
                .map_err(|_| "matches but cannot be rewritten, so it would be denied")?,
            (Verdict::Rewrite, _) => rewrite::text(&matched, subject.text).into(),
            _ => Value::Null,
        }))
    }

    fn subject<'a>(&'a self, calls: &'a Calls) -> Subject<'a> {
        let own = calls.own.as_ref();
        let repository = self.branch.as_deref().map(on_branch);
        let mut place = Place { repository, ..Place::default() };
        place.kubernetes.context.clone_from(&self.kube_context);
        place.kubernetes.namespace.clone_from(&self.kube_namespace);
        let mut commands = own.map(Described::commands).unwrap_or_default();
        for command in &mut commands {
            command.repository.clone_from(&place.repository);
            if let Some(own) = &mut command.kubernetes {
                own.context = own.context.take().or(self.kube_context.clone());
                own.namespace = own.namespace.take().or(self.kube_namespace.clone());
            }
        }
        Subject {
            text: self.text.as_deref().unwrap_or_default(),
            call: own.map(|own| &own.call),
            args: own.map(|own| own.args.clone()).unwrap_or_default().into(),
            command_argument: own.and_then(|own| own.command_argument.clone()).into(),
            commands: commands.into(),
            added_text: own.map(|own| own.added_text.clone()).unwrap_or_default().into(),
            place: place.into(),
            history: History::Given(calls.earlier.iter().map(|it| it.call.clone()).collect()),
        }
    }
}

/// An example's calls, as the catalogue describes them.
#[derive(Clone)]
struct Calls {
    own: Option<Described>,
    earlier: Vec<Described>,
}

fn on_branch(branch: &str) -> Repository {
    let mut repository = Repository::default();
    repository.branch = Some(branch.into());
    repository.push_branch = Some(branch.into());
    repository
}
