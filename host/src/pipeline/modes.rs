//! What each mode lets a guard do. A guard always responds as if it were enforced.

use crate::contract::Response;
use crate::decision::{Action, Mode};
use crate::outcome::Verdict;

/// A response with its guard's mode applied.
pub struct Applied {
    /// The parts that count. In `annotate` an objection stays, unenforced, to become a note.
    pub response: Response,
    /// The strongest action that took effect.
    pub did: Option<Action>,
    /// The strongest action of the response, if that did not take effect.
    pub would: Option<Action>,
}

impl Applied {
    /// Whether the response's objection decides the verdict.
    pub fn is_enforced(&self) -> bool {
        matches!(self.did, Some(Action::Deny | Action::Ask | Action::Revise))
    }
}

/// `can_revise` says whether the agent and the retry budget allow sending the answer back.
pub fn apply(mode: Mode, can_revise: bool, mut response: Response) -> Applied {
    let is_allowed = |action: &Action| match action {
        Action::Section | Action::Note => mode >= Mode::Annotate,
        Action::Revise => mode == Mode::Enforce && can_revise,
        _ => mode == Mode::Enforce,
    };
    let did = actions(&response).find(is_allowed);
    let would = actions(&response).next().filter(|strongest| Some(*strongest) != did);
    if mode < Mode::Enforce {
        response.rewrite = None;
        response.args = None;
        response.resume = None;
    }
    if mode < Mode::Annotate {
        response.objection = None;
        response.sections.clear();
        response.notes.clear();
        response.model_notes.clear();
    }
    Applied { response, did, would }
}

/// What the response asks for, strongest first.
fn actions(response: &Response) -> impl Iterator<Item = Action> + use<> {
    let verdict = response.objection.as_ref().map(|objection| objection.verdict);
    let actions = [
        (Action::Deny, verdict == Some(Verdict::Deny)),
        (Action::Ask, verdict == Some(Verdict::Ask)),
        (Action::Revise, verdict == Some(Verdict::Revise)),
        (Action::Rewrite, response.rewrite.is_some() || response.args.is_some()),
        (Action::Resume, response.resume.is_some()),
        (Action::Note, !response.notes.is_empty() || !response.model_notes.is_empty()),
        (Action::Section, response.sections.iter().any(|section| !section.text.is_empty())),
    ];
    actions.into_iter().filter_map(|(action, is_asked)| is_asked.then_some(action))
}

#[cfg(test)]
mod tests {
    use Action::*;
    use Mode::{Annotate, Enforce, Observe};

    use super::*;
    use crate::contract::Objection;
    use crate::outcome::{self, Placement};

    fn response(actions: &[Action]) -> Response {
        let verdict = actions.iter().find_map(|action| Verdict::from_word(action.as_str()));
        let text = |action| actions.contains(&action).then(|| "text".to_owned());
        let section = |text| outcome::Section { id: "id".into(), text, placement: Placement::Turn };
        Response {
            objection: verdict.map(|verdict| Objection { verdict, ..Objection::default() }),
            rewrite: text(Rewrite),
            resume: text(Resume),
            notes: Vec::from_iter(text(Note)),
            sections: Vec::from_iter(text(Section).map(section)),
            ..Response::default()
        }
    }

    #[test]
    fn each_mode_lets_through_just_its_share() {
        type Row<'a> = (Mode, &'a [Action], &'a [Action], Option<Action>, Option<Action>);
        // The mode and the response; then what is left of it, what it did, and what it would do.
        let table: [Row; _] = [
            (Enforce, &[], &[], None, None),
            (Enforce, &[Deny, Note], &[Deny, Note], Some(Deny), None),
            (Enforce, &[Ask], &[Ask], Some(Ask), None),
            (Enforce, &[Revise], &[Revise], Some(Revise), None),
            (Enforce, &[Rewrite, Resume], &[Rewrite, Resume], Some(Rewrite), None),
            (Enforce, &[Resume, Note], &[Resume, Note], Some(Resume), None),
            (Enforce, &[Section], &[Section], Some(Section), None),
            (Annotate, &[Deny, Note], &[Deny, Note], Some(Note), Some(Deny)),
            (Annotate, &[Ask], &[Ask], None, Some(Ask)),
            (Annotate, &[Revise], &[Revise], None, Some(Revise)),
            (Annotate, &[Rewrite], &[], None, Some(Rewrite)),
            (Annotate, &[Resume, Note], &[Note], Some(Note), Some(Resume)),
            (Annotate, &[Section], &[Section], Some(Section), None),
            (Observe, &[Deny, Note], &[], None, Some(Deny)),
            (Observe, &[Ask], &[], None, Some(Ask)),
            (Observe, &[Revise], &[], None, Some(Revise)),
            (Observe, &[Rewrite, Resume], &[], None, Some(Rewrite)),
            (Observe, &[Note], &[], None, Some(Note)),
            (Observe, &[Section], &[], None, Some(Section)),
        ];
        for (mode, asked, left, did, would) in table {
            let applied = apply(mode, true, response(asked));
            assert_eq!(Vec::from_iter(actions(&applied.response)), left, "{mode} {asked:?}");
            assert_eq!((applied.did, applied.would), (did, would), "{mode} {asked:?}");
            let objects = applied.response.objection.is_some();
            assert_eq!(applied.is_enforced(), objects && mode == Enforce, "{mode} {asked:?}");
        }
    }

    #[test]
    fn a_revise_past_the_budget_is_kept_but_not_enforced() {
        let applied = apply(Enforce, false, response(&[Revise]));
        assert_eq!((applied.did, applied.would), (None, Some(Revise)));
        assert!(applied.response.objection.is_some() && !applied.is_enforced());
        assert!(apply(Enforce, false, response(&[Deny])).is_enforced());
    }
}
