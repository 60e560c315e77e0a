//! The `practitioner` bundle.

use serde_json::json;

use super::turn::{ADVICE, TIER_A, TIER_B, Turn};
use crate::support::{Home, field, rules};

#[test]
fn overlapping_turns_keep_their_own_mode_and_evidence() {
    let home = Home::new("");
    let mut server = home.serve();
    let (clock, advice, no_run) = (Turn::new("1"), Turn::new("2"), Turn::new(""));
    clock.prompt(&mut server, "What time is it?");
    advice.prompt(&mut server, "How should we position this?");
    clock.call(&mut server, "exec", json!({ "command": "date" }));

    // It could be either's, so nothing is known of its tools.
    let unknown = no_run.send(&mut server, &format!("{ADVICE} It is 3 pm."));
    assert_eq!((rules(&unknown), field(&unknown, "footer")), (vec![], TIER_B));

    clock.answer(&mut server, "It is 3 pm.");
    advice.answer(&mut server, ADVICE);
    assert_eq!(no_run.deliver(&mut server, "It is 3 pm."), format!("It is 3 pm.\n\n{TIER_A}"));
    let flagged = no_run.send(&mut server, ADVICE);
    assert_eq!(rules(&flagged), ["no-investigation"]);
    assert!(field(&flagged, "text").ends_with(TIER_B));
}

#[test]
fn editing_prose_brings_no_demand() {
    let home = Home::new("[plugins.work-claims]\nmode = \"enforce\"\n");
    let (mut server, turn) = (home.serve(), Turn::new("1"));
    turn.prompt(&mut server, "Fix the typo in README.md");
    turn.call(&mut server, "write", json!({ "path": "README.md", "content": "# Title" }));
    let answer = "I fixed the typo in the title.";
    let outcome = turn.answer(&mut server, answer);
    assert_eq!((field(&outcome, "verdict"), rules(&outcome)), ("allow", vec![]));
    assert_eq!(turn.deliver(&mut server, answer), format!("{answer}\n\n{TIER_A}"));
}

#[test]
fn silent_replies_stay_silent() {
    let home = Home::new("");
    let mut server = home.serve();
    let json = json!({ "advice": ADVICE }).to_string();
    for (run, reply) in ["NO_REPLY", "HEARTBEAT_OK", "[SILENT]", "", &json].iter().enumerate() {
        let turn = Turn::new(&run.to_string()).with("trigger", "cron");
        turn.prompt(&mut server, "What time is it?");
        turn.answer(&mut server, reply);
        assert_eq!(turn.deliver(&mut server, reply), *reply);
    }
}
