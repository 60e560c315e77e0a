//! One rule as the user writes it, and the checks that it must pass at load.

use std::collections::BTreeMap;
use std::fmt;

use hookgate_sdk::serde_json::Value;
use hookgate_sdk::{Effect, patterns};
use serde::{Deserialize, Deserializer, Serialize, de};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The rule of its findings, and the id of its section.
    pub name: String,
    pub hook: Hook,
    /// What `pattern` is matched against: by default the text, or a call's arguments.
    pub on: Option<Field>,
    /// A regular expression. Without one, the rule fires whenever its conditions hold.
    pub pattern: Option<String>,
    /// Whether matches in code and quotations are skipped.
    #[serde(default)]
    pub prose: bool,
    /// Only for calls whose tool has this name or tag.
    pub tool: Option<String>,
    pub unless_near: Option<Near>,
    /// Not if a call with this tool name or tag succeeded in the run.
    pub unless_ran: Option<String>,
    /// Only while each of these facts has this value.
    #[serde(default)]
    pub when: BTreeMap<String, Value>,
    pub verdict: Option<Verdict>,
    pub message: String,
    /// The way forward.
    pub fix: Option<String>,
    /// For `rewrite`: what stands in place of each match.
    pub replacement: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Near {
    pub pattern: String,
    /// 0 is the same line.
    #[serde(default)]
    pub lines: u32,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hook {
    BeforePromptBuild,
    ContextFile,
    BeforeToolCall,
    AfterToolCall,
    BeforeFinalize,
    MessageSending,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Text,
    Tool,
    Args,
    Command,
    Path,
    WrittenPath,
    Host,
    Control,
    Effect,
    Tag,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Report,
    Note,
    Section,
    Rewrite,
    Revise,
    Ask,
    Deny,
}

impl Hook {
    /// What a rule can do here. The first is the default.
    fn verdicts(self) -> &'static [Verdict] {
        use Verdict::*;
        match self {
            Hook::BeforePromptBuild => &[Section, Report],
            Hook::ContextFile | Hook::AfterToolCall => &[Report, Rewrite],
            Hook::BeforeToolCall => &[Ask, Deny, Report],
            Hook::BeforeFinalize => &[Revise, Report],
            Hook::MessageSending => &[Note, Rewrite, Deny, Report],
        }
    }
}

impl Rule {
    pub fn verdict(&self) -> Verdict {
        self.verdict.unwrap_or(self.hook.verdicts()[0])
    }

    pub fn field(&self) -> Field {
        self.on.unwrap_or(if self.hook == Hook::BeforeToolCall { Field::Args } else { Field::Text })
    }

    /// Refuses a rule that could never do what it says.
    pub fn check(&self) -> Result<(), String> {
        let has_call = matches!(self.hook, Hook::BeforeToolCall | Hook::AfterToolCall);
        let (on_text, rewrites) = (self.field() == Field::Text, self.verdict() == Verdict::Rewrite);
        let is_name =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
        let faults = [
            (
                self.name.is_empty() || !self.name.bytes().all(is_name),
                "a name is lower-case letters, digits, `-` and `_`",
            ),
            (self.message.trim().is_empty(), "`message` is empty"),
            (
                self.tool.iter().chain(&self.unless_ran).any(|kind| kind.matches('*').count() > 1),
                "a tool's name may have one `*`; for more, use `on = \"tool\"` with a pattern",
            ),
            (
                !has_call && (!on_text || self.tool.is_some()),
                "this hook has no tool call, so `on` can only be `text` and `tool` has no meaning",
            ),
            (
                on_text && self.hook == Hook::BeforeToolCall,
                "a call has no text before it runs; use `args` or `command`",
            ),
            (
                self.pattern.as_ref().is_some_and(|pattern| pattern.contains('\u{8}')),
                "in double quotes TOML reads `\\b` as a backspace; put the pattern in single quotes",
            ),
            (self.prose && !on_text, "`prose` needs `on = \"text\"`"),
            (
                self.pattern.is_none() && (self.on.is_some() || self.prose),
                "`on` and `prose` need a `pattern`",
            ),
            (
                rewrites && (!on_text || self.pattern.is_none()),
                "`rewrite` needs a `pattern` on the text",
            ),
            (
                rewrites != self.replacement.is_some(),
                "`verdict = \"rewrite\"` and `replacement` go together",
            ),
            (
                self.when.keys().any(|fact| !fact.contains('.')),
                "a fact in `when` is named in quotes, as \"guard.key\"",
            ),
        ];
        if let Some((_, fault)) = faults.iter().find(|(is_fault, _)| *is_fault) {
            return Err((*fault).into());
        }
        let allowed = self.hook.verdicts();
        if !allowed.contains(&self.verdict()) {
            return Err(format!("at this hook the verdict is one of {allowed:?}").to_lowercase());
        }
        let sources: Vec<&String> = self
            .pattern
            .iter()
            .chain(self.unless_near.as_ref().map(|near| &near.pattern))
            .collect();
        patterns::check(&sources)?;
        let effects = Vec::from_iter(Effect::ALL.iter().map(|effect| effect.as_str()));
        match (self.field(), &self.pattern) {
            (Field::Effect, Some(pattern))
                if !effects.iter().any(|own| patterns::any(&[pattern], own)) =>
            {
                Err(format!("the pattern matches no effect: {}", effects.join(", ")))
            }
            _ => Ok(()),
        }
    }
}

/// Reads a list of rules, and says which of them is at fault.
pub fn numbered<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Rule>, D::Error> {
    struct List;
    impl<'de> de::Visitor<'de> for List {
        type Value = Vec<Rule>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list of rules")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Rule>, A::Error> {
            let mut rules = Vec::new();
            loop {
                match items.next_element() {
                    Ok(Some(rule)) => rules.push(rule),
                    Ok(None) => return Ok(rules),
                    Err(fault) => {
                        return Err(de::Error::custom(format!(
                            "rule {}: {fault}",
                            rules.len() + 1
                        )));
                    }
                }
            }
        }
    }
    list.deserialize_seq(List)
}
