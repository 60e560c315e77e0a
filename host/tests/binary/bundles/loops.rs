//! Retries and new turns always end, whatever the guards, modes and agent.

use serde_json::json;

use super::turn::Turn;
use crate::support::{Home, Server, field, rules};

const STALL: &str = "I'll check the logs now.";
const ADVICE: &str = "Lead with the audit trail and leave the firewall comparison out. Buyers in \
    regulated industries already own a firewall, and what they lack is a record that an outside \
    party will accept, so that is the gap to name first.";

/// What came of one request.
struct Exchange {
    model_calls: usize,
    /// Each turn's last answer, and what the user read.
    deliveries: Vec<(String, String)>,
}

/// Plays an agent that obeys every revise and resume, and has no cap of its own unless it is
/// OpenClaw, which delivers its fourth answer unchecked.
fn converse(
    server: &mut Server,
    agent: &str,
    session: &str,
    prompt: &str,
    mut model: impl FnMut(&mut Server, &Turn) -> String,
) -> Exchange {
    let mut exchange = Exchange { model_calls: 0, deliveries: Vec::new() };
    let mut next = Some((prompt.to_owned(), "user"));
    while let Some((prompt, trigger)) = next {
        let run = format!("{session}-{}", exchange.deliveries.len());
        let turn =
            Turn::new(&run).with("agent", agent).with("session", session).with("trigger", trigger);
        turn.prompt(server, &prompt);
        let mut revisions = 0;
        let answer = loop {
            exchange.model_calls += 1;
            assert!(exchange.model_calls < 100, "{agent} is caught in a loop");
            let answer = model(server, &turn);
            if agent == "openclaw" && revisions == 3 {
                break answer;
            }
            let outcome = turn.answer(server, &answer);
            assert!(!rules(&outcome).contains(&"plugin-error"), "{outcome}");
            if outcome["verdict"] != "revise" {
                break answer;
            }
            revisions += 1;
            turn.prompt(server, field(&outcome, "reason"));
        };
        let outcome = turn.send(server, &answer);
        assert_eq!(outcome["verdict"], "allow", "{outcome}");
        let read = outcome["text"].as_str().unwrap_or(&answer).to_owned();
        let again = turn.send(server, &read);
        assert_eq!(
            (again.get("text"), again.get("resume")),
            (None, None),
            "a second pass of {read}"
        );
        next = outcome["resume"].as_str().map(|prompt| (prompt.to_owned(), "resume"));
        exchange.deliveries.push((answer, read));
    }
    exchange
}

#[test]
fn auto_continue_spends_its_cycles_on_any_agent_and_then_tells_the_user() {
    let home = Home::new("[plugins.follow-through.settings]\nauto_continue = { enabled = true }\n");
    let mut server = home.serve();
    for (agent, model_calls, turns) in [("generic", 16, 1), ("openclaw", 16, 4), ("hermes", 4, 1)] {
        let exchange = converse(&mut server, agent, agent, "Fix the build.", |_, _| STALL.into());
        assert_eq!(
            (exchange.model_calls, exchange.deliveries.len()),
            (model_calls, turns),
            "{agent}"
        );
        let (last, earlier) = exchange.deliveries.split_last().unwrap();
        assert!(last.1.contains("is waiting"), "{}", last.1);
        assert!(earlier.iter().all(|(_, read)| read.contains("continuing automatically")));
    }
}

#[test]
fn no_mix_of_guards_modes_and_agents_loops_or_loses_the_answer() {
    const GUARDS: &str = "plan-mode content-gate prompt-overlay heartbeat follow-through \
        tool-enforcement external-claims certainty comfort-class work-claims grounding \
        mode-classifier novelty-flag review-tier";
    const PROMPTS: [&str; 5] =
        ["What time is it?", "Fix the build.", "Should we raise prices?", "ok, do it", "Hi!"];
    const ANSWERS: [&str; 9] = [
        STALL,
        STALL,
        "Acme Cloud cannot do this. Let me check the rest.",
        "It is definitely 3 pm.",
        "The tests pass and there are no risks.",
        "HEARTBEAT_OK",
        "NO_REPLY",
        "Done.",
        ADVICE,
    ];
    let (mut sent_back, mut resumed) = (0, 0);
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut config = String::new();
        for guard in GUARDS.split(' ') {
            let modes = ["off", "observe", "annotate", "enforce", "enforce", "enforce", "enforce"];
            config += &format!("[plugins.{guard}]\nmode = {:?}\n", random.choice(modes).unwrap());
        }
        let cycles = random.usize(0..4);
        config += &format!(
            "[plugins.follow-through.settings]\n\
             auto_continue = {{ enabled = true, max_cycles = {cycles}, stop_on_mutation = {} }}\n",
            random.bool()
        );
        let home = Home::new(&config);
        let mut server = home.serve();
        for (session, agent) in
            ["generic", "openclaw", "claude-code", "codex", "hermes"].repeat(4).iter().enumerate()
        {
            let (prompt, habit) =
                (random.choice(PROMPTS).unwrap(), random.choice(ANSWERS).unwrap());
            let exchange =
                converse(&mut server, agent, &session.to_string(), prompt, |server, turn| {
                    match random.u8(..12) {
                        0 => turn.call(server, "read", json!({ "path": "log" })),
                        1 => turn.call(server, "write", json!({ "path": "log", "content": "" })),
                        _ => {}
                    }
                    if random.u8(..4) == 0 { random.choice(ANSWERS).unwrap() } else { habit }.into()
                });
            let context = format!("seed {seed}, {agent}, {prompt:?}");
            // Beside follow-through's cycles, other guards can use a turn's usual three retries.
            assert!(
                exchange.model_calls <= (4 + 3) * (cycles + 1),
                "{context}: {}",
                exchange.model_calls
            );
            assert!(exchange.deliveries.len() <= cycles + 1, "{context}");
            for (answer, read) in &exchange.deliveries {
                assert!(read.starts_with(answer), "{context}: {answer:?} became {read:?}");
                assert!(!answer.contains('_') || read == answer, "{context}: {read:?}");
            }
            sent_back += exchange.model_calls - exchange.deliveries.len();
            resumed += exchange.deliveries.len() - 1;
        }
    }
    assert!(sent_back > 100 && resumed > 0, "too tame: {sent_back} retries, {resumed} new turns");
}
