//! Guards of several bundles on one event.

use super::turn::Turn;
use crate::support::{Home, field, rules};

#[test]
fn two_objections_share_one_retry_that_asks_for_the_whole_answer() {
    let home = Home::new("");
    let (mut server, turn) = (home.serve(), Turn::new("1"));
    turn.prompt(&mut server, "What branch am I on?");
    let outcome = turn.answer(&mut server, "You are on main. Now let me update the docs.");
    assert_eq!(rules(&outcome), ["planning-only", "tool-required"]);
    assert_eq!(field(&outcome, "reason").matches("whole answer").count(), 2);
}

#[test]
fn hostile_text_fails_no_guard() {
    let home = Home::new("bundles = [\"discipline\", \"practitioner\"]");
    let mut server = home.serve();
    let pieces = "'|“|`|```\n|<a-b>\n|[Replying to x]\n|1+|2 x |?|. |\n|- |, |ing |é|🙂|/|a.py |now |\
        I'll |let me |what is |time |and how |add |or |reéing |30% of |on it |:";
    let pieces: Vec<&str> = pieces.split('|').collect();
    let mut random = fastrand::Rng::with_seed(11);
    let mixed = |_| (0..random.usize(1..12)).map(|_| *random.choice(&pieces).unwrap()).collect();
    let mixed: Vec<String> = (0..300).map(mixed).collect();
    for (run, text) in pieces.iter().map(|piece| piece.repeat(8000)).chain(mixed).enumerate() {
        let turn = Turn::new(&run.to_string());
        let outcomes = [
            turn.prompt(&mut server, &text),
            turn.answer(&mut server, &text),
            turn.send(&mut server, &text),
        ];
        for outcome in outcomes {
            assert!(
                !rules(&outcome).contains(&"plugin-error"),
                "{text:.80}: {}",
                outcome["findings"]
            );
        }
    }
}
