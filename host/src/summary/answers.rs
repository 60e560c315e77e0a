//! An answer passes two hooks, and a message may pass its hook twice. Either way it counts once.

use std::collections::HashMap;

use crate::event::{Event, Hook};
use crate::outcome::{Outcome, Verdict};
use crate::text;

/// The latest answer of each run, with what the caller keeps about it.
pub struct Answers<T>(HashMap<[Option<String>; 3], Latest<T>>);

struct Latest<T> {
    /// Of its text, as it came and as it went out.
    digests: Vec<String>,
    is_sent: bool,
    is_sent_back: bool,
    kept: T,
}

impl<T> Default for Answers<T> {
    fn default() -> Self {
        Answers(HashMap::new())
    }
}

pub fn is_answer(event: &Event) -> bool {
    event.hook == Hook::BeforeFinalize || (event.hook == Hook::MessageSending && event.is_reply())
}

impl<T: Default> Answers<T> {
    /// Takes the next event that [`is_answer`]. Returns what is kept about its answer, and whether
    /// that answer is new.
    pub fn follow(&mut self, event: &Event, outcome: &Outcome) -> (&mut T, bool) {
        let digest = |text: &str| text::digest(&[text.trim()]);
        let own = digest(event.text());
        let is_sent = event.hook == Hook::MessageSending;
        let run = [Some(event.agent().into()), event.session.clone(), event.run.clone()];
        let earlier = self.0.remove(&run).filter(|earlier| {
            let is_equal = earlier.digests.contains(&own);
            let has_run = event.run.is_some();
            match (is_sent, earlier.is_sent) {
                (false, _) => false,
                // Agents reformat an accepted answer before they send it.
                (true, false) => is_equal || (has_run && !earlier.is_sent_back),
                (true, true) => is_equal && has_run && event.text.is_some(),
            }
        });
        let is_new = earlier.is_none();
        // The log leaves out a text that only gained a footer.
        let footed =
            outcome.footer.as_ref().map(|it| format!("{}\n\n{it}", event.text().trim_end()));
        let sent = outcome.text.as_ref().or(footed.as_ref()).map(|text| digest(text));
        let latest = Latest {
            digests: [own].into_iter().chain(sent).collect(),
            is_sent,
            is_sent_back: outcome.verdict == Verdict::Revise,
            kept: earlier.map(|earlier| earlier.kept).unwrap_or_default(),
        };
        (&mut self.0.entry(run).insert_entry(latest).into_mut().kept, is_new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_new_only_once() {
        use Hook::{BeforeFinalize as Answer, MessageSending as Message};
        let mut answers = Answers::<()>::default();
        for (run, hook, text, verdict, is_new) in [
            ("1", Answer, "**Yes.**", Verdict::Allow, true),
            ("2", Answer, "No.", Verdict::Revise, true),
            ("1", Message, "Yes.", Verdict::Allow, false),
            ("1", Message, "Yes.\n\n[Note]", Verdict::Allow, false),
            ("1", Message, "One more thing.", Verdict::Allow, true),
            ("2", Message, "Let me look.", Verdict::Allow, true),
            ("2", Answer, "No.", Verdict::Revise, true),
            ("2", Answer, "No.", Verdict::Revise, true),
            ("2", Message, "No.", Verdict::Allow, false),
            ("3", Message, "No.", Verdict::Allow, true),
        ] {
            let event =
                Event { run: Some(run.into()), text: Some(text.into()), ..Event::new(hook) };
            let outcome = Outcome { verdict, footer: Some("[Note]".into()), ..Outcome::default() };
            assert_eq!(answers.follow(&event, &outcome).1, is_new, "{run} {hook} {text}");
        }
    }
}
