//! Does the answer already exist, has someone set the direction, or is judgment needed?
//!
//! Treating judgment as routine is the dangerous error, so `library` needs evidence for it and
//! none against, and whatever is unclear is `practice`.

mod commands;
mod direction;
mod following;
mod judgment;
mod knowledge;
mod opening;
mod reception;
mod routine;
mod steering;
mod subject;
#[cfg(test)]
mod tests;
mod thread;

use hookgate_sdk::inbound::Message;
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Guard, Mode, Reply, Role, Section, context, guard, ledger, settings};

use direction::Directions;
use subject::Subject;
use thread::{Class, Thread, Work};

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
    const COMMANDS: &'static [(&'static str, &'static str)] = commands::USAGES;

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        let message = Message::request(text);
        let is_practitioner = self.is_practitioner();
        if is_practitioner {
            publish_practitioners_prompt();
        }
        // The prompt is built again after a revision, and the first time decides.
        let effort: Option<String> = match Scope::Run.get::<Work>("mode") {
            Some(work) => {
                Scope::Run.publish("mode", &work);
                Scope::Run.get("effort").flatten()
            }
            None => self.decide(&message, is_practitioner),
        };
        Scope::Run.set("effort", &effort);
        effort.map(|text| Section::turn("mode", text)).into_iter().collect()
    }

    fn command(&self, usage: &str, argument: &str) -> Reply {
        let mut directions = Directions::load(self.direction_hours);
        let reply = commands::run(&mut directions, self.direction_hours, usage, argument);
        directions.save();
        Reply::new(reply)
    }
}

impl ModeClassifier {
    /// Publishes the run's facts, and returns what the model is told.
    fn decide(&self, message: &Message, is_practitioner: bool) -> Option<String> {
        // "hey uptime" has the shape of "hey robin".
        let is_small_talk = message.is_small_talk() && message.needs().is_empty();
        if is_small_talk {
            Scope::Run.publish("small_talk", &true);
        }
        if is_small_talk || context::started_by().is_housekeeping() {
            Scope::Run.publish("mode", &Work::Library);
            Scope::Run.publish("reason", if is_small_talk { "small talk" } else { "housekeeping" });
            return None;
        }
        let mut thread = Thread::load(self.direction_hours);
        let (class, reason) = thread.classify(self, message, is_practitioner);
        // A subagent's brief is no part of the thread whose state it shares.
        if context::role() != Role::Agent {
            thread.save(class);
        }
        Scope::Run.publish("mode", &class.work);
        Scope::Run.publish("reason", &reason);
        Scope::Run.publish("subject", &class.subject);
        if reason == thread::GOES_ON {
            Scope::Run.publish("follow_up", &true);
        }
        if class.is_unsure {
            Scope::Run.publish("unsure", &true);
        }
        Some(effort(class, &thread.directions))
    }

    fn is_practitioner(&self) -> bool {
        let Some(sender) = context::sender().filter(|_| context::role() != Role::Agent) else {
            return false;
        };
        let on_channel = context::field("channel").map(|channel| format!("{channel}:{sender}"));
        self.practitioners.iter().any(|name| *name == sender || Some(name) == on_channel.as_ref())
    }
}

/// Adds this prompt's place in the ledger to the fact `practitioner_prompts`, for guards that read
/// the ledger later. A sender's id alone could be somebody else's on another channel.
fn publish_practitioners_prompt() {
    const KEY: &str = "practitioner_prompts";
    let mut revisions: Vec<u64> = Scope::Session.get(KEY).unwrap_or_default();
    // In a run that several people speak into, the latest prompt may be another's.
    if let Some(prompt) = ledger::prompt()
        && prompt.sender == context::sender()
        && !revisions.contains(&prompt.revision)
    {
        revisions.push(prompt.revision);
        Scope::Session.publish(KEY, &revisions[revisions.len().saturating_sub(16)..]);
    }
}

fn effort(class: Class, directions: &Directions) -> String {
    match (class.work, directions.subject()) {
        (Work::Library, _) => {
            "Mode: library. The answer already exists. Look it up or execute, and report the result.".into()
        }
        (Work::Directed, Some(direction)) => format!(
            "Mode: directed. Direction {} of this thread applies: “{}” Execute it. Do not reframe it or \
             offer alternatives.",
            direction.number, direction.text
        ),
        _ if class.subject == Subject::Wording => {
            "Mode: practice. This needs judgment. Work out what the request is aiming at before you \
             answer."
                .into()
        }
        _ => {
            let research = match class.subject {
                Subject::Code => "read the code that it concerns",
                _ => "search the web",
            };
            format!(
                "Mode: practice. This needs judgment. Stop before you answer: load the full context, work \
                 out what the request is aiming at, and {research} before you synthesize, not after. Say \
                 what you found, what you infer and what you do not know."
            )
        }
    }
}
