//! Standing instructions by model. They depend on nothing but the model and the settings, so their
//! bytes stay the same from turn to turn and prompt caches keep working.

use hookgate_sdk::inbound::{GPT_5_AND_LATER, model_matches};
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Guard, Section, guard, settings};

const SECTIONS: [&str; 5] =
    ["interaction_style", "tool_call_style", "execution_bias", "tool_enforcement", "stable_prefix"];

const GPT: &str = "## Execution
Do the work in this turn. A reply that only says what you are going to do is not finished.

### Act, don't ask
When a request has an obvious reading, act on it. Asked whether a port is open, check this machine; \
asked which packages are outdated, check the current project. Ask only when the answer would change \
what you do and no tool can supply it.

### Tool persistence
An empty, partial or failed result is not the end. Work out why, then try a wider pattern, another \
query or another tool before you report that there is nothing. A refusal by the user or by a policy \
is final: do not work around it.

### Verification
Before you answer, check:
- Correctness: the result meets each requirement that was stated.
- Grounding: each fact comes from tool output or the conversation, not from memory.
- Coverage: no part of the request is left out.
- Formatting: the answer has the form that was asked for.
- Safety: before a step with side effects, its scope is what the user intended.";

const GEMINI: &str = "## Working with tools
- Get calculations, hashes, the time, system and network state, file contents, git state and current \
facts from a tool, never from memory.
- Read a file before you change it, and use absolute paths.
- Check the project's manifest before you rely on a library.
- Make independent calls together, and pass the flags that keep a command from waiting for input.
- Keep explanations short, and keep working until the request is done.";

#[settings]
#[derive(Default)]
struct PromptOverlay {
    /// Applied in order over the defaults.
    overrides: Vec<Overlay>,
}

/// Sections for some models. One that is left out stays as it is, and an empty one is removed.
#[settings]
#[derive(Default)]
struct Overlay {
    /// Providers or models; all if left out.
    models: Vec<String>,
    interaction_style: Option<String>,
    tool_call_style: Option<String>,
    execution_bias: Option<String>,
    tool_enforcement: Option<String>,
    stable_prefix: Option<String>,
}

impl Overlay {
    fn applies(&self) -> bool {
        self.models.is_empty() || model_matches(self.models.iter().map(String::as_str))
    }

    /// In the order of [`SECTIONS`].
    fn texts(&self) -> [Option<&str>; 5] {
        [
            &self.interaction_style,
            &self.tool_call_style,
            &self.execution_bias,
            &self.tool_enforcement,
            &self.stable_prefix,
        ]
        .map(Option::as_deref)
    }
}

#[guard]
impl Guard for PromptOverlay {
    fn check(&self) -> Result<(), String> {
        match self.overrides.iter().position(|overlay| overlay.texts() == [None; 5]) {
            Some(at) => Err(format!("override {} sets none of {}", at + 1, SECTIONS.join(", "))),
            None => Ok(()),
        }
    }

    fn before_prompt_build(&self, _text: &str) -> Vec<Section> {
        let defaults = Overlay {
            execution_bias: model_matches(GPT_5_AND_LATER).then(|| GPT.into()),
            tool_enforcement: model_matches(["gemini"]).then(|| GEMINI.into()),
            ..Overlay::default()
        };
        let mut texts = defaults.texts();
        for overlay in self.overrides.iter().filter(|overlay| overlay.applies()) {
            for (text, new) in texts.iter_mut().zip(overlay.texts()) {
                *text = new.or(*text);
            }
        }
        if texts == [None; 5] {
            Scope::Run
                .publish("inactive", &"does nothing, unless its `overrides` setting names it");
        }
        // An empty section is returned too: it keeps a later guard from supplying its default.
        let section = |(id, text): (&str, Option<&str>)| Some(Section::stable(id, text?.trim()));
        SECTIONS.into_iter().zip(texts).filter_map(section).collect()
    }
}
