//! Does the answer already exist, has someone set the direction, or is judgment needed?
//!
//! Treating judgment as routine is the dangerous error, so `library` needs evidence for it and
//! none against, and whatever is unclear is `practice`.

mod direction;
mod judgment;
mod knowledge;
mod opening;
mod reception;
mod routine;
#[cfg(test)]
mod tests;

use hookgate_sdk::context::Trigger;
use hookgate_sdk::inbound::{Message, find_phrase};
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Guard, Mode, Role, Section, context, guard, settings};

use direction::Directions;
use routine::Strength;

const LIBRARY: &str = "library";
const PRACTICE: &str = "practice";
const DIRECTED: &str = "directed";

#[settings]
struct ModeClassifier {
    /// The senders who set direction, such as `telegram:42`.
    practitioners: Vec<String>,
    /// How long a direction holds.
    direction_hours: u32,
    /// More phrases that show judgment.
    judgment_words: Vec<String>,
    /// More phrases that show routine work. Any sign of judgment outweighs them.
    library_words: Vec<String>,
    /// More phrases by which a practitioner gives direction.
    direction_words: Vec<String>,
}

impl Default for ModeClassifier {
    fn default() -> Self {
        ModeClassifier {
            practitioners: Vec::new(),
            direction_hours: 24,
            judgment_words: Vec::new(),
            library_words: Vec::new(),
            direction_words: Vec::new(),
        }
    }
}

#[guard]
impl Guard for ModeClassifier {
    const MODE: Mode = Mode::Annotate;

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        let message = Message::new(text);
        let is_housekeeping = context::started_by().is_housekeeping();
        let is_small_talk = message.is_small_talk();
        let mode = Scope::Run.get("mode").unwrap_or_else(|| {
            let (mode, reason) = if is_housekeeping {
                (LIBRARY, "housekeeping".into())
            } else if is_small_talk {
                (LIBRARY, "small talk".into())
            } else {
                self.classify_in_thread(&message)
            };
            Scope::Run.publish("reason", &reason);
            if is_small_talk {
                Scope::Run.publish("small_talk", &true);
            }
            mode.to_owned()
        });
        Scope::Run.publish("mode", &mode);
        if is_housekeeping || is_small_talk {
            return Vec::new();
        }
        vec![Section::turn("mode", effort(&mode))]
    }
}

fn effort(mode: &str) -> &'static str {
    match mode {
        LIBRARY => {
            "Mode: library. The answer already exists. Look it up or execute, and report the result."
        }
        DIRECTED => {
            "Mode: directed. The direction is already set in this thread. Execute it. Do not reframe it or offer alternatives."
        }
        _ => {
            "Mode: practice. This needs judgment. Stop before you answer: load the full context, work \
             out what the request is aiming at, and search the web before you synthesize, not after. Say \
             what you found, what you infer and what you do not know."
        }
    }
}

impl ModeClassifier {
    /// The mode and why, remembered for a follow-up that says nothing of its own.
    fn classify_in_thread(&self, message: &Message) -> (&'static str, String) {
        let mut directions = Directions::load(self.direction_hours);
        let (mode, reason) = self.classify(message, &mut directions);
        // A subagent's brief is no part of the thread whose state it shares.
        if context::role() != Role::Agent {
            directions.save();
            Scope::Session.set("was_library", &(mode == LIBRARY));
        }
        (mode, reason)
    }

    fn classify(&self, message: &Message, directions: &mut Directions) -> (&'static str, String) {
        if message.is_acknowledgement() || context::started_by() == Trigger::Resume {
            let mode = match Scope::Session.get("was_library") {
                Some(true) => LIBRARY,
                _ if directions.is_subject() => DIRECTED,
                _ => PRACTICE,
            };
            return (mode, "goes on with the last request".into());
        }
        let prose = message.prose();
        let is_practitioner = self.is_practitioner();
        if is_practitioner && let Some(words) = direction::given(&prose, &self.direction_words) {
            directions.add(&prose);
            return (PRACTICE, format!("a practitioner gives direction: “{words}”"));
        }
        let question =
            judgment::asked_for(&prose).or(find_phrase(&self.judgment_words, prose.words()));
        let mut subject = None;
        if question.is_none() {
            let evidence = routine::evidence(message, &prose, &self.library_words);
            let strength = evidence.as_ref().map_or(Strength::Loose, |evidence| evidence.strength);
            subject = judgment::subject(&prose, strength);
            if let (None, Some(evidence)) = (subject, evidence) {
                directions.change_subject();
                return (LIBRARY, format!("routine: “{}”", evidence.words));
            }
            if let Some(topic) = directions.carried_out_by(&prose) {
                return (DIRECTED, format!("carries out a direction: “{topic}”"));
            }
        }
        if is_practitioner && direction::is_statement(&prose) {
            directions.add(&prose);
        } else {
            directions.change_subject();
        }
        let reason = question.or(subject).map(|words| format!("judgment: “{words}”"));
        (PRACTICE, reason.unwrap_or("unsure".into()))
    }

    fn is_practitioner(&self) -> bool {
        let Some(sender) = context::sender().filter(|_| context::role() != Role::Agent) else {
            return false;
        };
        let on_channel = context::field("channel").map(|channel| format!("{channel}:{sender}"));
        self.practitioners.iter().any(|name| *name == sender || Some(name) == on_channel.as_ref())
    }
}
