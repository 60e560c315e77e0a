//! A request's mode, given what came before it in the thread.

use hookgate_sdk::context::{self, Trigger};
use hookgate_sdk::conversation::Recent;
use hookgate_sdk::inbound::{Message, find_phrase, is_musing, topic};
use hookgate_sdk::serde::{Deserialize, Serialize};
use hookgate_sdk::state::Scope;
use hookgate_sdk::text::Prose;

use crate::direction::{Direction, Directions};
use crate::routine::{self, Strength};
use crate::subject::Subject;
use crate::{ModeClassifier, following, judgment, steering};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(crate = "hookgate_sdk::serde", rename_all = "lowercase")]
pub enum Work {
    Library,
    Directed,
    Practice,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(crate = "hookgate_sdk::serde")]
pub struct Class {
    pub work: Work,
    pub subject: Subject,
    /// It is `Practice` only because nothing showed it to be routine.
    pub is_unsure: bool,
}

const UNSURE: Class = Class { work: Work::Practice, subject: Subject::Unclear, is_unsure: true };
pub const GOES_ON: &str = "goes on with the last request";

pub struct Thread {
    pub directions: Directions,
    last: Option<Class>,
}

impl Thread {
    pub fn load(direction_hours: u32) -> Self {
        let directions = Directions::load(direction_hours);
        let mut last: Option<Class> = Scope::Session.get("last").or_else(|| {
            // All that release 1.0 kept.
            let was_library = Scope::Session.get("was_library") == Some(true);
            was_library.then_some(Class { work: Work::Library, is_unsure: false, ..UNSURE })
        });
        // A direction may have been dropped or have expired since.
        if let Some(last) = last.as_mut().filter(|last| last.work == Work::Directed)
            && directions.subject().is_none()
        {
            last.work = Work::Practice;
        }
        // With no sign of judgment, a request that led to the code was about it.
        if let Some(last) = last.as_mut().filter(|last| last.subject == Subject::Unclear)
            && last.is_unsure
            && Recent::of_turns(2).is_on_code()
        {
            last.subject = Subject::Code;
        }
        Thread { directions, last }
    }

    pub fn save(&self, class: Class) {
        self.directions.save();
        Scope::Session.set("last", &class);
    }

    /// The class, and why.
    pub fn classify(
        &mut self,
        settings: &ModeClassifier,
        message: &Message,
        is_practitioner: bool,
    ) -> (Class, String) {
        let asks_nothing = message.is_acknowledgement()
            || message.is_notification()
            || context::started_by() == Trigger::Resume;
        if asks_nothing {
            return (self.continued(), GOES_ON.into());
        }
        let (prose, recent) = (message.prose(), Recent::load());
        let subject = match Subject::of(message, &prose, &recent.terms()) {
            Subject::Unclear if leans_on_last(message, &prose) => self.continued().subject,
            subject => subject,
        };
        let class = |work| Class { work, subject, is_unsure: false };
        let followed =
            following::followed(&prose, subject, &self.directions).map(|held| held.number);
        if is_practitioner
            && !(followed.is_some() && following::asks_for_a_thing(&prose))
            && let Some(done) =
                steering::steer(message, &mut self.directions, &settings.direction_words)
        {
            return (class(Work::Practice), done);
        }
        let question = judgment::asked_for(&prose)
            // "What about Leeds?" asks for no idea after a look-up.
            .filter(|_| !(message.is_elliptical() && self.is_library() && subject != Subject::Code))
            .or(find_phrase(&settings.judgment_words, prose.words()));
        let mut sign = question;
        if question.is_none() {
            let is_on_code = subject == Subject::Code && recent.is_on_code();
            let evidence = routine::evidence(message, &prose, &settings.library_words);
            let strength = evidence.as_ref().map_or(Strength::Loose, |evidence| evidence.strength);
            sign = judgment::subject(&prose, strength, is_on_code);
            // In "add a discount code", one word does not turn a directed text into a program.
            let is_amended = self.continued().work == Work::Directed
                && (evidence.is_none()
                    || (subject == Subject::Code && strength == Strength::Loose))
                && following::amends(&prose);
            if is_amended && followed.is_none() && !recent.is_on_code() {
                return (self.continued(), GOES_ON.into());
            }
            if let (None, Some(evidence)) = (sign, evidence) {
                self.directions.leave();
                return (class(Work::Library), format!("routine: “{}”", evidence.words));
            }
            if let Some(number) = followed {
                self.directions.follow(number, &following::topics(prose.words()));
                return (class(Work::Directed), format!("carries out direction {number}"));
            }
            let continued = self.continued();
            let is_covered =
                continued.work == Work::Directed && !judgment::names_a_matter(prose.words());
            if self.last.is_some()
                && leans_on_last(message, &prose)
                && (sign.is_none() || is_covered)
            {
                return (continued, GOES_ON.into());
            }
            let is_pasted = message.text().is_empty() && message.has_code();
            if is_pasted && continued.subject == Subject::World {
                return (continued, GOES_ON.into());
            }
            let muses = || prose.sentences().any(|sentence| is_musing(&prose, &sentence));
            if sign.is_none() && (is_pasted || (is_on_code && !muses())) {
                self.directions.leave();
                let reason =
                    if is_pasted { "pasted output" } else { "goes on with the work on code" };
                return (class(Work::Library), reason.into());
            }
        }
        if is_practitioner && steering::is_statement(&prose) {
            self.directions.add(Direction::new(message.text(), None));
        } else {
            self.directions.leave();
        }
        match sign {
            Some(words) => (class(Work::Practice), format!("judgment: “{words}”")),
            None => (Class { subject, ..UNSURE }, "unsure".into()),
        }
    }

    fn is_library(&self) -> bool {
        self.last.is_some_and(|last| last.work == Work::Library)
    }

    /// The class of a request that goes on with the last. Going on with a direction carries it out.
    fn continued(&self) -> Class {
        let last = self.last.unwrap_or(UNSURE);
        match self.directions.subject() {
            Some(_) => Class { work: Work::Directed, is_unsure: false, ..last },
            None => last,
        }
    }
}

/// Whether it is a follow-up. A short question that names anything, as "Will it sell?" does, is new.
fn leans_on_last(message: &Message, prose: &Prose) -> bool {
    let asks_anew =
        following::has_question(prose) && prose.words().iter().any(|word| topic(word).is_some());
    message.is_elliptical() || message.is_revision() || (message.is_follow_up() && !asks_anew)
}
