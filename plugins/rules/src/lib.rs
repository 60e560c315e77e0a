//! Guards without a compiler: each rule in the settings is a hook, a pattern, some conditions, a
//! verdict and a message.

mod matching;
mod references;
mod rule;

use hookgate_sdk::{
    Delivery, Guard, Objection, Permission, Revision, Section, ToolCall, guard, settings,
};

use matching::{Fired, fire};
use references::Known;
use rule::{Hook, Rule, Verdict};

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
                .map_err(|fault| format!("rule `{}`: {fault}", rule.name))?;
        }
        Ok(())
    }

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        let fired = fire(&self.rules, Hook::BeforePromptBuild, text, None);
        with(&fired, Verdict::Section)
            .map(|rule| Section::turn(&rule.name, &rule.message))
            .collect()
    }

    fn context_file(&self, _name: &str, text: &str) -> Option<String> {
        rewrite(&fire(&self.rules, Hook::ContextFile, text, None), text)
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let fired = fire(&self.rules, Hook::BeforeToolCall, "", Some(call));
        let first = |verdict| with(&fired, verdict).next().map(objection);
        first(Verdict::Deny)
            .map(Objection::deny)
            .or_else(|| first(Verdict::Ask).map(Objection::ask))
            .unwrap_or(Permission::Allow)
    }

    fn after_tool_call(&self, call: &ToolCall, _status: &str, text: &str) -> Option<String> {
        rewrite(&fire(&self.rules, Hook::AfterToolCall, text, Some(call)), text)
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        let fired = fire(&self.rules, Hook::BeforeFinalize, text, None);
        let first = with(&fired, Verdict::Revise).next()?;
        let mut instruction = String::new();
        for rule in with(&fired, Verdict::Revise) {
            instruction +=
                [&rule.message, rule.fix.as_deref().unwrap_or_default()].join(" ").trim_end();
            instruction.push('\n');
        }
        Some(
            objection(first).revise(
                instruction + "Then give your whole answer again, since it replaces this one.",
            ),
        )
    }

    fn message_sending(&self, text: &str) -> Delivery {
        let fired = fire(&self.rules, Hook::MessageSending, text, None);
        let delivery = match with(&fired, Verdict::Deny).next() {
            Some(rule) => objection(rule).withhold(),
            None => rewrite(&fired, text).map_or_else(Delivery::keep, Delivery::rewrite),
        };
        with(&fired, Verdict::Note).fold(delivery, |delivery, rule| delivery.note(&rule.message))
    }
}

fn with<'r>(fired: &[Fired<'r>], verdict: Verdict) -> impl Iterator<Item = &'r Rule> {
    fired.iter().map(|fired| fired.rule).filter(move |rule| rule.verdict() == verdict)
}

fn objection(rule: &Rule) -> Objection {
    Objection { fix: rule.fix.clone(), ..Objection::new(&rule.name, &rule.message) }
}

/// Replaces every match. Matches that overlap are replaced as one, so no part of either survives.
fn rewrite(fired: &[Fired], text: &str) -> Option<String> {
    let mut edits = Vec::new();
    for Fired { rule, spans } in fired {
        edits.extend(
            rule.replacement
                .iter()
                .flat_map(|replacement| spans.iter().map(move |span| (span, replacement))),
        );
    }
    edits.sort_by_key(|(span, _)| span.start);
    edits.first()?;
    let (mut rewritten, mut done) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        if span.start >= done {
            rewritten.extend([&text[done..span.start], replacement]);
        }
        done = done.max(span.end);
    }
    Some(rewritten + &text[done..])
}
