//! The owner's prompts: the current request, and the recent ones.

use std::cell::OnceCell;

use hookgate_sdk::Effect;
use hookgate_sdk::ledger::{self, Prompt};
use hookgate_sdk::request::{self, RECENT};

use crate::intent;
use crate::settings::Settings;
use crate::taint::Session;

pub struct Request<'a> {
    settings: &'a Settings,
    session: &'a Session,
    prompts: OnceCell<Prompts>,
}

struct Prompts {
    current: Vec<String>,
    recent: Vec<String>,
}

impl<'a> Request<'a> {
    pub fn new(settings: &'a Settings, session: &'a Session) -> Self {
        Request { settings, session, prompts: OnceCell::new() }
    }

    /// The run's prompt and, if that is a bare "yes, do it", the prompt before it. Empty if the
    /// sender is not trusted.
    pub fn current(&self) -> &[String] {
        &self.prompts.get_or_init(|| self.read()).current
    }

    pub fn recent(&self) -> &[String] {
        &self.prompts.get_or_init(|| self.read()).recent
    }

    pub fn asks_for(&self, intent: &str) -> bool {
        self.current().iter().any(|prompt| intent::is_requested(self.settings, intent, prompt))
    }

    /// A message that is only written down is a draft, for which that verb is enough too.
    pub fn asks_for_action(&self, effect: Effect, intent: &str) -> bool {
        let is_draft = effect == Effect::Write && intent == "message";
        self.asks_for(intent) || (is_draft && self.asks_for("draft"))
    }

    fn read(&self) -> Prompts {
        let prompts = ledger::session().last(RECENT).prompts();
        let markers = &self.settings.external_markers;
        let counts = |prompt: &Prompt| !self.session.untrusted_prompts.contains(&prompt.revision);
        let current = request::current_among(&prompts, counts, markers);
        let recent = prompts.iter().filter(|prompt| counts(prompt) && prompt.vouches());
        let recent = recent.map(|prompt| request::sender_words(&prompt.text, markers));
        Prompts { recent: recent.chain(current.clone()).collect(), current }
    }
}
