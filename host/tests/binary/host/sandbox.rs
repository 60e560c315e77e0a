use crate::support::{Home, field, rules};

#[test]
fn each_kind_of_misbehaviour_is_contained_and_the_next_event_is_served() {
    let home = Home::with_rogue("deadline_ms = 5000");
    let impatient = Home::with_rogue("deadline_ms = 300");
    let (mut patient, mut impatient) = (home.serve(), impatient.serve());
    for (order, cause) in [
        ("loop", "deadline of 300 ms"),
        ("print", "deadline of 300 ms"),
        ("pattern [ab]*a[ab]{300}c", "deadline of 300 ms"),
        ("sleep", "tried to sleep"),
        ("trap", "the rogue's own words"),
        ("exit", "it exited"),
        // Either of its two stacks may run out first.
        ("recurse", "The guard failed"),
        ("memory", "memory cap of 64 MiB"),
        ("handles", "resource table"),
        ("entropy", "exceeds limit"),
        ("state", "state quota of 256 KiB"),
        ("findings", "more than 2000 findings"),
        ("output", "over twice the old one"),
        ("file", "no folder"),
        ("socket", "tried to use the network"),
        ("impersonate", "only under its own name"),
        ("pattern (", "unclosed group"),
        ("pattern \\w{9999}", "more than 4 MiB"),
    ] {
        let server = if cause.starts_with("deadline") { &mut impatient } else { &mut patient };
        let outcome = server.say("message_sending", "", &format!("!{order}"));
        assert_eq!(rules(&outcome), ["plugin-error"], "{order}");
        let message = field(&outcome["findings"][0], "message");
        assert!(message.contains(cause) && message.len() < 2000, "{order}: {message}");
        // The message is not lost, and its reader learns that it went unchecked.
        assert_eq!(outcome["verdict"], "allow");
        assert!(
            field(&outcome, "text").starts_with(&format!("!{order}\n\n[hookgate: rogue failed"))
        );
        assert_eq!(server.say("message_sending", "", "!fine")["text"], "fine", "after {order}");
    }
}

#[test]
fn a_guard_that_uses_wasi_can_be_called_from_async_code() {
    let home = Home::with_rogue("deadline_ms = 100");
    let mut places = hookgate::Home::at(home.path(""));
    places.cache = crate::support::shared_cache();
    let runtime =
        hookgate::Runtime::in_home(hookgate::Config::of(&places).unwrap(), &places).unwrap();
    let tokio = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let outcome = tokio.block_on(async {
        runtime.dispatch_line(br#"{"hook":"message_sending","text":"!print"}"#)
    });
    assert!(outcome.findings[0].message.contains("deadline"), "{outcome:?}");
}
