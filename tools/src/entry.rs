//! One `[tools.*]` table. `docs/tools.md` is the reference for its keys.

use std::collections::BTreeMap;

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::is_given;
use crate::facts::{Access, Effect};
use crate::losses::Destroys;
use crate::tables::matches_any;

const RESULT_FORMATS: [&str; 4] = ["json", "yaml", "lines", "text"];

/// Declares the entry's keys, each optional and each replacing that of an earlier layer.
macro_rules! entry {
    ($($(#[$doc:meta])* $key:ident: $kind:ty,)*) => {
        /// What a tool does. A key that is left out keeps the value of the built-in entry.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct ToolEntry {
            $(
                $(#[$doc])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $key: Option<$kind>,
            )*
            /// Keys that hold for some values of the action argument, such as `list|get`.
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            pub actions: BTreeMap<String, ToolEntry>,
            /// Keys that hold when one of the named arguments is given, such as `to|cc`.
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            pub given: BTreeMap<String, ToolEntry>,
        }

        impl ToolEntry {
            fn take_keys(&mut self, layer: &ToolEntry) {
                $(if layer.$key.is_some() { self.$key.clone_from(&layer.$key); })*
            }
        }
    };
}

entry! {
    /// What it does to the world.
    effect: Effect,
    /// Whether its result can carry third-party text.
    external: bool,
    /// The kind of request that permits it, such as `message` or `pay`.
    intent: String,
    /// Arguments that decide the call's target, such as a recipient, each with its kind of value.
    control: BTreeMap<String, String>,
    /// Arguments whose text goes to another party.
    payload: Vec<String>,
    /// Arguments that decide nothing, though they may hold a URL, an address or a path; `*` for
    /// all that are not listed.
    unchecked: Vec<String>,
    /// Text in a payload after which a path attaches that file, such as `MEDIA:`.
    attachment_prefix: String,
    /// `json`, `yaml`, `lines` or `text`.
    result_format: String,
    /// Result fields that outsiders cannot set, each with its kind of value.
    trusted_fields: BTreeMap<String, String>,
    /// Open-ended words that guards can ask for.
    tags: Vec<String>,
    /// Arguments that name files, each with how the file is touched.
    paths: BTreeMap<String, Access>,
    /// The argument with a pattern for the files that a search reads, below its paths.
    glob: String,
    /// Arguments that hold a patch. The files named in it count as written.
    patch: Vec<String>,
    /// The agent's own folder for plans. Writing a Markdown file there is planning, not an edit.
    plan_folder: String,
    /// Arguments that hold a shell command, as text or as a list of words.
    command: Vec<String>,
    /// The argument that names the folder in which the call runs.
    workdir: String,
    /// The argument that holds the command's environment variables.
    env: String,
    /// The arguments that a mere reminder may have, each with the form of its value.
    reminder: BTreeMap<String, String>,
    /// The argument that selects among `actions`; `action` if left out.
    action_argument: String,
    /// For a tool that only calls another: the arguments that hold its name and its arguments.
    wraps: [String; 2],
    /// What it, or a command that it runs, destroys for good.
    destroys: Vec<Destroys>,
}

impl ToolEntry {
    /// Takes each key that `layer` gives, in its variants too.
    pub fn merge(&mut self, layer: &ToolEntry) {
        self.take_keys(layer);
        for (own, given) in [(&mut self.actions, &layer.actions), (&mut self.given, &layer.given)] {
            for (name, variant) in given {
                own.entry(name.clone()).or_default().merge(variant);
            }
        }
    }

    pub(crate) fn check(&self) -> anyhow::Result<()> {
        if let Some(format) = &self.result_format {
            ensure!(
                RESULT_FORMATS.contains(&format.as_str()),
                "result_format is {format:?}, but must be one of {}",
                RESULT_FORMATS.join(", ")
            );
        }
        self.destroys.iter().flatten().try_for_each(Destroys::check)?;
        self.actions.values().chain(self.given.values()).try_for_each(ToolEntry::check)
    }

    pub(crate) fn gives_an_effect(&self) -> bool {
        self.effect.is_some_and(|effect| effect != Effect::Unknown)
            || self.command.is_some()
            || self.wraps.is_some()
            || self.actions.values().any(ToolEntry::gives_an_effect)
    }

    /// Its tags and those of its variants.
    pub(crate) fn all_tags(&self) -> Vec<&str> {
        let variants = self.actions.values().chain(self.given.values()).flat_map(Self::all_tags);
        self.tags.iter().flatten().map(String::as_str).chain(variants).collect()
    }

    /// Applies `layer` to this entry, and then those of its variants that `args` select.
    pub(crate) fn apply(&mut self, layer: &ToolEntry, args: &Value) {
        self.take_keys(layer);
        let action = match &args[self.action_argument.as_deref().unwrap_or("action")] {
            Value::Bool(set) => Some(if *set { "true" } else { "false" }),
            action => action.as_str(),
        };
        for (actions, variant) in &layer.actions {
            if action.is_some_and(|action| matches_any(actions, action)) {
                self.apply(variant, args);
            }
        }
        for (arguments, variant) in &layer.given {
            if arguments.split('|').any(|argument| is_given(args, argument)) {
                self.apply(variant, args);
            }
        }
    }

    /// The tool and the arguments that a wrapper's call stands for.
    pub(crate) fn wrapped_call<'a>(&self, args: &'a Value) -> Option<(&'a str, &'a Value)> {
        let [tool, inner] = self.wraps.as_ref()?;
        let inner = &args[inner];
        (inner.is_object() || inner.is_null()).then_some((args[tool].as_str()?, inner))
    }
}
