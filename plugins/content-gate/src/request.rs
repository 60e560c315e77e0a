//! The owner's prompts: the current request, and the recent ones.

use std::cell::OnceCell;

use hookgate_sdk::inbound::Message;
use hookgate_sdk::ledger::{self, Prompt};
use hookgate_sdk::{Role, agents};

use crate::intent;
use crate::settings::Settings;
use crate::taint::Session;

/// How many prompts are read for values that the host does not index.
pub const RECENT: u32 = 12;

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

    fn read(&self) -> Prompts {
        let prompts = ledger::session().last(RECENT).prompts();
        let counts = |prompt: &&Prompt| {
            prompt.role() != Role::Agent
                && !self.session.untrusted_prompts.contains(&prompt.revision)
        };
        let words = |prompt: &Prompt| sender_words(self.settings, &prompt.text);
        // Runs overlap, so this run's prompt need not be the latest. A subagent uses the latest.
        let of_run = ledger::prompt();
        let before = of_run.as_ref().map_or(u64::MAX, |prompt| prompt.revision);
        let earlier = prompts.iter().rev().filter(|prompt| prompt.revision < before);
        let mut current = Vec::new();
        for prompt in
            of_run.iter().chain(earlier).filter(counts).take_while(|prompt| prompt.vouches())
        {
            let text = words(prompt);
            let is_go_ahead = intent::is_go_ahead(&text);
            current.push(text);
            if !is_go_ahead {
                break;
            }
        }
        let recent = prompts.iter().filter(counts).filter(|prompt| prompt.vouches()).map(words);
        Prompts { recent: recent.chain(current.clone()).collect(), current }
    }
}

fn markers<'a>(
    settings: &'a Settings,
    prompt: &str,
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    // A tag that starts with `<external` counts only if it is closed, since "fix the <externalDocs>
    // tag" just names one.
    let element = prompt.contains("</external").then_some(("<external", Some("</external")));
    let configured = settings.external_markers.iter().map(|marker| (marker.as_str(), None));
    let of_agents = agents::markers().external.iter();
    of_agents
        .map(|marker| (marker.open.as_str(), marker.close.as_deref()))
        .chain(element)
        .chain(configured)
}

pub fn has_external_text(settings: &Settings, prompt: &str) -> bool {
    let openings = markers(settings, prompt).map(|(opening, _)| opening);
    openings
        .chain(agents::markers().history.iter().map(String::as_str))
        .any(|opening| prompt.contains(opening))
}

/// Whether the prompt may hold a URL or an address outside its sender's own words. Either has a
/// dot, so counting dots is enough.
pub fn is_mixed(settings: &Settings, prompt: &str) -> bool {
    prompt.contains('.')
        && sender_words(settings, prompt).matches('.').count() != prompt.matches('.').count()
}

/// The prompt without its envelope, pasted blocks and third-party text. That text can forge a
/// closing marker, so everything from the first opening to the last closing is removed.
fn sender_words(settings: &Settings, prompt: &str) -> String {
    let spans = markers(settings, prompt).filter_map(|(opening, closing)| {
        let start = prompt.find(opening)?;
        let end = closing
            .and_then(|closing| Some(start + prompt[start..].rfind(closing)? + closing.len()));
        Some((start, end.unwrap_or(prompt.len())))
    });
    let message = match spans.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))) {
        Some((start, end)) => Message::new(&format!("{}\n{}", &prompt[..start], &prompt[end..])),
        None => Message::new(prompt),
    };
    message.text().into()
}
