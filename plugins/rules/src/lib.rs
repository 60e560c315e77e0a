//! Guards without a compiler: each rule in the settings is a hook, a pattern, some conditions, a
//! verdict and a message.

mod examples;
mod field;
mod forms;
mod history;
mod matching;
mod part;
mod place;
mod references;
mod report;
mod rewrite;
mod rule;
mod script;
mod search;
mod subject;
mod template;
mod unknown;

use hookgate_sdk::serde_json::Value;
use hookgate_sdk::{
    Delivery, Guard, Objection, Permission, Revision, Section, ToolCall, call, guard, settings,
    state,
};

use matching::Matched;
use references::Known;
use rule::{Hook, Rule, Verdict};
use subject::Subject;

/// As many as the host searches at once.
const MAX_RULES: usize = 256;

#[settings]
#[derive(Default)]
struct Rules {
    #[serde(deserialize_with = "rule::numbered")]
    rules: Vec<Rule>,
}

#[guard]
impl Guard for Rules {
    fn check(&self) -> Result<(), String> {
        if self.rules.len() > MAX_RULES {
            return Err(format!(
                "there are {} rules, and the limit is {MAX_RULES}",
                self.rules.len()
            ));
        }
        let known = Known::load();
        for (at, rule) in self.rules.iter().enumerate() {
            if self.rules[..at]
                .iter()
                .any(|earlier| earlier.name == rule.name && earlier.hook == rule.hook)
            {
                return Err(format!("two rules at one hook are named `{}`", rule.name));
            }
            rule.check()
                .and_then(|()| known.iter().try_for_each(|known| known.check(rule)))
                .and_then(|()| examples::check(rule))
                .map_err(|fault| format!("rule `{}`: {fault}", rule.name))?;
        }
        Ok(())
    }

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        let fired = self.fire(Hook::BeforePromptBuild, &Subject::new(text, None));
        with(&fired, Verdict::Section)
            .map(|Matched { rule, .. }| Section::turn(&rule.name, &rule.message))
            .collect()
    }

    fn context_file(&self, _name: &str, text: &str) -> Option<String> {
        rewrite::text(&self.fire(Hook::ContextFile, &Subject::new(text, None)), text)
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let subject = Subject::new("", Some(call));
        let fired = self.fire(Hook::BeforeToolCall, &subject);
        unknown::report(&self.rules, &subject);
        if let Some(denial) = with(&fired, Verdict::Deny).next() {
            return objection(denial).deny();
        }
        tell_model(&fired, Verdict::Note);
        if with(&fired, Verdict::Rewrite).next().is_some() {
            match rewrite::call(&fired, &subject) {
                Ok(args) => call::change_arguments(&args),
                Err(rule) => return cannot_rewrite(rule).deny(),
            }
            tell_model(&fired, Verdict::Rewrite);
        }
        with(&fired, Verdict::Ask).next().map_or(Permission::Allow, |it| objection(it).ask())
    }

    fn after_tool_call(&self, call: &ToolCall, _status: &str, text: &str) -> Option<String> {
        let fired = self.fire(Hook::AfterToolCall, &Subject::new(text, Some(call)));
        tell_model(&fired, Verdict::Note);
        rewrite::text(&fired, text)
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        let fired = self.fire(Hook::BeforeFinalize, &Subject::new(text, None));
        let first = with(&fired, Verdict::Revise).next()?;
        let advice: String = with(&fired, Verdict::Revise).map(|it| advice(it) + "\n").collect();
        let ending = "Then give your whole answer again, since it replaces this one.";
        Some(objection(first).revise(advice + ending))
    }

    fn message_sending(&self, text: &str) -> Delivery {
        let fired = self.fire(Hook::MessageSending, &Subject::new(text, None));
        let delivery = match with(&fired, Verdict::Deny).next() {
            Some(denial) => objection(denial).withhold(),
            None => rewrite::text(&fired, text).map_or_else(Delivery::keep, Delivery::rewrite),
        };
        with(&fired, Verdict::Note).fold(delivery, |delivery, it| delivery.note(&it.rule.message))
    }
}

impl Rules {
    /// Reports and returns the rules that fire, in the order of the settings.
    fn fire<'s>(&self, hook: Hook, subject: &'s Subject<'s>) -> Vec<Matched<'_>> {
        let holds = |(name, wanted): (&String, &Value)| match state::fact::<Value>(name) {
            Some(Value::Array(items)) if !wanted.is_array() => items.contains(wanted),
            fact => fact.as_ref() == Some(wanted),
        };
        let applies = |rule: &&Rule| rule.hook == hook && rule.when.iter().all(holds);
        report::all(matching::find(self.rules.iter().filter(applies).collect(), subject))
    }
}

fn with<'m, 'r>(
    fired: &'m [Matched<'r>],
    verdict: Verdict,
) -> impl Iterator<Item = &'m Matched<'r>> {
    fired.iter().filter(move |fired| fired.rule.verdict() == verdict)
}

fn tell_model(fired: &[Matched], verdict: Verdict) {
    // One note holds them all, since the host limits their number.
    let notes = Vec::from_iter(with(fired, verdict).map(advice));
    if !notes.is_empty() {
        call::tell_model(&notes.join("\n"));
    }
}

/// The rule's message, with any remark on why it fired.
fn message(Matched { rule, matches }: &Matched) -> String {
    let remark = matches.iter().find_map(|found| found.remark);
    remark.map_or(rule.message.clone(), |remark| format!("{} {remark}", rule.message))
}

/// The message, and then the way forward.
fn advice(fired: &Matched) -> String {
    format!("{} {}", message(fired), fired.rule.fix.as_deref().unwrap_or_default())
        .trim_end()
        .into()
}

fn objection(fired: &Matched) -> Objection {
    Objection { fix: fired.rule.fix.clone(), ..Objection::new(&fired.rule.name, message(fired)) }
}

fn cannot_rewrite(rule: &Rule) -> Objection {
    let fix = "The call could not be changed for you, so change it yourself.";
    Objection::new(&rule.name, &rule.message).fix(rule.fix.as_deref().unwrap_or(fix))
}
