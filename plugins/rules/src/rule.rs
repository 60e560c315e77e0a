//! One rule as the user writes it, and the checks that it must pass at load.

use std::collections::BTreeMap;
use std::fmt;

use hookgate_sdk::serde_json::Value;
use hookgate_sdk::{Effect, patterns};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::field::{Condition, Conditions, Field};
use crate::template;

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
    /// Only if each of these holds.
    #[serde(default, rename = "if")]
    pub only_if: Conditions,
    /// Not if any of these holds.
    #[serde(default)]
    pub unless: Conditions,
    pub unless_near: Option<Near>,
    /// Not if the run's latest call with this tool name or tag succeeded.
    pub unless_ran: Option<String>,
    /// Not if such a call has passed since the last edit.
    pub unless_passed: Option<String>,
    /// For `unless_passed`: a pattern for the files whose edits count.
    pub edits: Option<String>,
    /// Only while each of these facts has this value.
    #[serde(default)]
    pub when: BTreeMap<String, Value>,
    pub verdict: Option<Verdict>,
    pub message: String,
    /// The way forward.
    pub fix: Option<String>,
    /// For `rewrite`: what stands in place of each match.
    pub replacement: Option<String>,
    /// The same, with `$1` for a group of the match.
    pub template: Option<String>,
    #[serde(default)]
    pub must_match: Vec<Value>,
    #[serde(default)]
    pub must_not_match: Vec<Value>,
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
    pub fn has_call(self) -> bool {
        matches!(self, Hook::BeforeToolCall | Hook::AfterToolCall)
    }

    /// What a rule can do here. The first is the default.
    fn verdicts(self) -> &'static [Verdict] {
        use Verdict::*;
        match self {
            Hook::BeforePromptBuild => &[Section, Report],
            Hook::ContextFile => &[Report, Rewrite],
            Hook::BeforeToolCall => &[Ask, Deny, Rewrite, Note, Report],
            Hook::AfterToolCall => &[Report, Rewrite, Note],
            Hook::BeforeFinalize => &[Revise, Report],
            Hook::MessageSending => &[Note, Rewrite, Deny, Report],
        }
    }
}

impl Rule {
    pub fn verdict(&self) -> Verdict {
        self.verdict.unwrap_or(self.hook.verdicts()[0])
    }

    /// What `pattern` reads.
    pub fn field(&self) -> &Field {
        let usual = if self.hook == Hook::BeforeToolCall { &Field::Args } else { &Field::Text };
        self.on.as_ref().unwrap_or(usual)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.only_if.0.iter().chain(&self.unless.0)
    }

    /// Every field that it reads.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let own = self.pattern.as_ref().map(|_| self.field());
        own.into_iter().chain(self.conditions().map(|condition| &condition.field))
    }

    pub fn reads(&self, field: &Field) -> bool {
        self.fields().any(|own| own == field)
    }

    /// Whether a value meets the conditions on its own field.
    pub fn allows(&self, field: &Field, value: &str) -> bool {
        let is_own = |condition: &&Condition| condition.field == *field;
        let holds = |condition: &Condition| patterns::any(&condition.patterns, value);
        self.only_if.0.iter().filter(is_own).all(holds)
            && !self.unless.0.iter().filter(is_own).any(holds)
    }

    /// The tool names and tags that it names.
    pub fn kinds(&self) -> impl Iterator<Item = &String> {
        self.tool.iter().chain(&self.unless_ran).chain(&self.unless_passed)
    }

    fn patterns(&self) -> Vec<&String> {
        let near = self.unless_near.as_ref().map(|near| &near.pattern);
        let conditions = self.conditions().flat_map(|condition| &condition.patterns);
        self.pattern.iter().chain(near).chain(&self.edits).chain(conditions).collect()
    }

    /// Refuses a rule that could never do what it says.
    pub fn check(&self) -> Result<(), String> {
        if let Some(fault) = self.fault() {
            return Err(fault.into());
        }
        let allowed = self.hook.verdicts();
        if !allowed.contains(&self.verdict()) {
            return Err(format!("at this hook the verdict is one of {allowed:?}").to_lowercase());
        }
        patterns::check(&self.patterns())?;
        if let (Some(pattern), Some(template)) = (&self.pattern, &self.template) {
            template::check(template, pattern)?;
        }
        let effects = Vec::from_iter(Effect::ALL.iter().map(|effect| effect.as_str()));
        let own = self.pattern.iter().filter(|_| *self.field() == Field::Effect);
        let others = self.conditions().filter(|condition| condition.field == Field::Effect);
        let mut on_effect = own.chain(others.flat_map(|condition| &condition.patterns));
        if on_effect.any(|pattern| !effects.iter().any(|own| patterns::any(&[pattern], own))) {
            return Err(format!("the pattern matches no effect: {}", effects.join(", ")));
        }
        Ok(())
    }

    /// The first way in which its keys do not fit together.
    fn fault(&self) -> Option<&'static str> {
        let is_before_call = self.hook == Hook::BeforeToolCall;
        let on_text = *self.field() == Field::Text;
        let rewrites = self.verdict() == Verdict::Rewrite;
        let needs_call = |field: &Field| *field != Field::Text && !field.is_place();
        let is_name =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
        let faults = [
            (
                self.name.is_empty() || !self.name.bytes().all(is_name),
                "a name is lower-case letters, digits, `-` and `_`",
            ),
            (self.message.trim().is_empty(), "`message` is empty"),
            (
                self.kinds().any(|kind| kind.matches('*').count() > 1),
                "a tool's name may have one `*`; for more, use `on = \"tool\"` with a pattern",
            ),
            (
                !self.hook.has_call() && (self.fields().any(needs_call) || self.tool.is_some()),
                "this hook has no tool call, so `tool` has no meaning, and a pattern can only read \
                 `text`, `branch`, `kube_context` or `kube_namespace`",
            ),
            (
                is_before_call && self.reads(&Field::Text),
                "a call has no text before it runs; use `args` or `command`",
            ),
            (
                self.pattern_has_backspace(),
                "in double quotes TOML reads `\\b` as a backspace; put the pattern in single quotes",
            ),
            (self.prose && !on_text, "`prose` needs `on = \"text\"`"),
            (
                self.pattern.is_none() && (self.on.is_some() || self.prose),
                "`on` and `prose` need a `pattern`",
            ),
            (
                rewrites && !is_before_call && (!on_text || self.pattern.is_none()),
                "`rewrite` needs a `pattern` on the text",
            ),
            (
                rewrites
                    && is_before_call
                    && !matches!(self.field(), Field::Command | Field::Argument(_)),
                "to rewrite a call, give a `pattern` with `on = \"command\"` or `on = \"args.NAME\"`",
            ),
            (
                self.replacement.is_some() && self.template.is_some(),
                "a rule has a `replacement` or a `template`, not both",
            ),
            (
                rewrites != (self.replacement.is_some() || self.template.is_some()),
                "`verdict = \"rewrite\"` goes together with a `replacement` or a `template`",
            ),
            (self.edits.is_some() && self.unless_passed.is_none(), "`edits` needs `unless_passed`"),
            (
                self.when.keys().any(|fact| !fact.contains('.')),
                "a fact in `when` is named in quotes, as \"guard.key\"",
            ),
        ];
        faults.into_iter().find(|(is_fault, _)| *is_fault).map(|(_, fault)| fault)
    }

    /// `unless_near` is left out, since configs with one there have always loaded.
    fn pattern_has_backspace(&self) -> bool {
        let conditions = self.conditions().flat_map(|condition| &condition.patterns);
        let mut sources = self.pattern.iter().chain(&self.edits).chain(conditions);
        sources.any(|pattern| pattern.contains('\u{8}'))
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
