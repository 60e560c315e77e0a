//! Some answers cannot come from memory. This says so in the prompt, notes what each request
//! needs, and checks the run for a tool that could have supplied it.

mod answer;
mod evidence;
#[cfg(test)]
mod tests;
mod thread;

use std::collections::BTreeMap;

use hookgate_sdk::conversation::{self, Recent};
use hookgate_sdk::inbound::{CATEGORIES, GPT_5_AND_LATER, Message, find_phrase, model_matches};
use hookgate_sdk::state::Scope;
use hookgate_sdk::{
    Delivery, Finding, Guard, Objection, Revision, Section, context, guard, ledger, settings,
};

const RULE: &str = "tool-required";

/// The category of the owner's own mail and calendar.
const RECORDS: &str = "mail_calendar";

const INSTRUCTIONS: &str = "## Answers that need a tool
Never answer these from memory, however sure you are. Call a tool and report what it returns.
- Arithmetic and other calculations: run code.
- Hashes, checksums and encodings: run the command.
- The time, the date and time zones: read the clock.
- System state, such as disk, memory, processes and versions: ask the system.
- The contents and sizes of files: read or search them.
- Git branches, history and changes: run git.
- Current facts, such as news, weather, prices and releases: search the web.
- Network state, such as ports, DNS and reachability: test it.
- The user's mail and calendar: read them.
If no tool can tell you, say that you could not check.";

#[settings]
struct ToolEnforcement {
    /// More models that get the section and are sent back, beside GPT-5 and later.
    models: Vec<String>,
    /// By category, more phrases that make a request need it.
    phrases: BTreeMap<String, Vec<String>>,
    /// By category, more tools and programs that supply it.
    tools: BTreeMap<String, Vec<String>>,
    /// Categories that are never required.
    skip: Vec<String>,
    /// How many turns a request is read with, its own included.
    recent_turns: u32,
}

impl Default for ToolEnforcement {
    fn default() -> Self {
        ToolEnforcement {
            models: Vec::new(),
            phrases: BTreeMap::new(),
            tools: BTreeMap::new(),
            skip: Vec::new(),
            recent_turns: conversation::TURNS,
        }
    }
}

/// By category, the words of the request that need it.
type Cues = BTreeMap<String, String>;

#[guard]
impl Guard for ToolEnforcement {
    const RULES: &'static [&'static str] = &[RULE];

    fn check(&self) -> Result<(), String> {
        conversation::check_turns(self.recent_turns)?;
        let mut named = self.phrases.keys().chain(self.tools.keys()).chain(&self.skip);
        let categories = [&CATEGORIES[..], &[RECORDS]].concat();
        match named.find(|name| !categories.contains(&name.as_str())) {
            Some(name) => Err(format!("`{name}` is no category; use {}", categories.join(", "))),
            None => Ok(()),
        }
    }

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        let cues =
            if context::started_by().is_housekeeping() { Cues::new() } else { self.cues(text) };
        Scope::Run.publish("required", &cues.keys().collect::<Vec<_>>());
        if !cues.is_empty() {
            Scope::Run.publish("cues", &cues);
        }
        if !self.covers_model() {
            Scope::Run
                .publish("inactive", &"only adds notes, unless its `models` setting names it");
            return Vec::new();
        }
        vec![Section::stable("tool_enforcement", INSTRUCTIONS)]
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        // A demand that the host did not pass on leaves the attempt number as it was.
        let was_sent_back =
            Scope::Run.get::<u32>("sent_back_at").is_some_and(|at| context::attempt() > at);
        if was_sent_back || !self.covers_model() {
            return None;
        }
        let missing = self.report_missing(text)?;
        Scope::Run.set("sent_back_at", &context::attempt());
        Some(Objection::new(RULE, note(&missing)).revise(format!(
            "You answered from memory, but {missing} must come from a tool. Call one that can tell \
             you, then give the whole answer again. If none can, say that you could not check."
        )))
    }

    fn message_sending(&self, text: &str) -> Delivery {
        match context::is_reply().then(|| self.report_missing(text)).flatten() {
            Some(missing) => Delivery::keep().note(note(&missing)),
            None => Delivery::keep(),
        }
    }
}

fn note(missing: &str) -> String {
    format!("Not checked with a tool: {missing}")
}

impl ToolEnforcement {
    fn covers_model(&self) -> bool {
        model_matches(GPT_5_AND_LATER.into_iter().chain(self.models.iter().map(String::as_str)))
    }

    fn cues(&self, text: &str) -> Cues {
        let message = Message::request(text);
        let needs = message.needs();
        let mut mentioned: Vec<&str> =
            needs.iter().filter(|need| !need.is_direct).map(|need| need.category).collect();
        let mut cues: Cues =
            needs.into_iter().map(|need| (need.category.into(), need.words)).collect();
        if let Some(words) = message.asks_for_records() {
            // "When is my next meeting today?" is for the calendar, and not for the clock or the news.
            cues.retain(|category, cue| !(words.contains(cue.as_str()) && category != "file"));
            cues.insert(RECORDS.into(), words.into());
        }
        for (category, phrases) in &self.phrases {
            if let Some(phrase) = find_phrase(phrases, message.prose().words()) {
                cues.insert(category.clone(), phrase.into());
                mentioned.retain(|other| other != category);
            }
        }
        cues.retain(|category, _| !self.skip.contains(category));
        if !cues.is_empty() {
            Scope::Run.set("mentioned", &mentioned);
        }
        thread::carry_over(&message, cues, self.recent_turns > 1)
    }

    /// What the request needs and no call has supplied. It is kept for a turn that goes on with this one.
    fn owed(&self, answer: &str) -> Option<Cues> {
        let mut cues: Cues = Scope::Run.get("cues")?;
        let calls = ledger::run().calls();
        cues.retain(|category, _| {
            let extra = self.tools.get(category).map_or(&[][..], Vec::as_slice);
            // A full page may have left the fitting call out.
            calls.len() < ledger::PAGE as usize
                && !calls
                    .iter()
                    .any(|call| call.may_have_run() && evidence::fits(category, &call.facts, extra))
        });
        if !cues.is_empty() {
            let mentioned: Vec<String> = Scope::Run.get("mentioned").unwrap_or_default();
            let recent = Recent::of_turns(self.recent_turns);
            cues.retain(|category, cue| {
                let is_settled = || {
                    evidence::is_at_hand(category, cue, &recent) || answer::gives_a_command(answer)
                };
                let was_done = category == "git"
                    && evidence::has_just_committed(&recent)
                    && answer::says_already(answer);
                !(was_done || (mentioned.contains(category) && is_settled()))
            });
        }
        thread::leave(&cues, answer);
        (!cues.is_empty()).then_some(cues)
    }

    /// Reports what `answer` takes from memory, and returns it in plain words.
    fn report_missing(&self, answer: &str) -> Option<String> {
        let owed = self.owed(answer)?;
        if answer::claims_nothing(answer) || context::holds("awaits-work") {
            return None;
        }
        let mut missing = Vec::new();
        for (category, cue) in &owed {
            let subject = evidence::subject(category);
            let message = format!(
                "The request asks for {subject} (“{cue}”), and no tool that could supply it ran."
            );
            if Finding::new(RULE, message)
                .fix("Use a tool, or say that it was not checked.")
                .report()
            {
                missing.push(subject);
            }
        }
        (!missing.is_empty()).then(|| missing.join(" and "))
    }
}
