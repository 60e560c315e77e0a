//! Whether the owner has asked for just this: an order with a fitting verb, which names the secret.

use hookgate_sdk::inbound::has_order;
use hookgate_sdk::phrase_lists;
use hookgate_sdk::text::{self, Phrases};

use crate::exposure::{Act, Exposure, Subject, file_name};

phrase_lists!("words/request.txt");

/// `request` holds the texts of the current request.
pub fn asks_for(request: &[String], exposure: &Exposure) -> bool {
    request.iter().any(|prompt| is_asked_in(prompt, exposure))
}

fn is_asked_in(prompt: &str, Exposure { subject, act }: &Exposure) -> bool {
    let verbs: &Phrases = match act {
        Act::Read => &READS,
        Act::Copy => &COPIES,
        Act::Commit => &COMMITS,
        Act::Send(_) => &SENDS,
        Act::Write(_) => &WRITES,
    };
    has_order(prompt, |words| {
        let has_verb = verbs.starts(words).is_some()
            || (*act == Act::Read && QUESTIONS.starts(words).is_some());
        if !has_verb && !RUNS.has(&words[0]) {
            return false;
        }
        let order = order_at(&prompt[words[0].start..]);
        // "Run the tests with .env" orders no reading, but "run `cat .env`" does.
        let is_quoted = || order.split('`').skip(1).step_by(2).any(|code| names(code, subject));
        let is_run =
            || is_quoted() || (!matches!(subject, Subject::File(_)) && names(&order, subject));
        let names_target = match act {
            Act::Send(hosts) => hosts.iter().all(|host| has_name(&order, host)),
            Act::Write(path) => has_name(&order, file_name(path)),
            _ => true,
        };
        names_target && if has_verb { names(&order, subject) } else { is_run() }
    })
}

/// The sentence that starts here, up to any exception, in lower case.
fn order_at(rest: &str) -> String {
    let rest = &rest[..rest.floor_char_boundary(400)];
    let ends = ["\n", ". ", "? ", "! "].into_iter().filter_map(|end| rest.find(end));
    let sentence = &rest[..ends.min().unwrap_or(rest.len())];
    let words = text::words(sentence);
    let limit = LIMITS.find(&words).map_or(sentence.len(), |limit| words[limit.start].start);
    sentence[..limit].to_lowercase()
}

fn names(order: &str, subject: &Subject) -> bool {
    let words = text::words(order);
    let names_a_secret = SECRETS.occurs_in(&words);
    match subject {
        Subject::File(path) => {
            let name = file_name(path);
            // "My SSH key", "the AWS credentials", "the env file".
            let mut kinds = path.split('/').filter_map(|part| part.strip_prefix('.'));
            has_name(order, name.trim_end_matches('*'))
                || (names_a_secret && kinds.any(|kind| has_name(order, kind)))
                || (name.starts_with(".env")
                    && (order.contains("env file") || order.contains("dotenv")))
        }
        Subject::Printed(command) => names_a_secret || order.contains(command),
        Subject::Environment => {
            order == "env" || ENVIRONMENT.occurs_in(&words) || order.contains("echo $")
        }
        Subject::Value(_) => names_a_secret,
        Subject::Mask => false,
    }
}

/// Whether the name stands by itself: `.env` is not named by `.env.example`.
fn has_name(order: &str, name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    order.match_indices(&name.to_lowercase()).any(|(at, name)| {
        let after = &order[at + name.len()..];
        !order[..at].ends_with(is_part)
            && !after.strip_prefix('.').unwrap_or(after).starts_with(is_part)
    })
}

#[test]
fn an_order_covers_its_own_act_and_file() {
    let asks = |prompt: &str, path: &str, act: Act| {
        is_asked_in(prompt, &Exposure { subject: Subject::File(path.into()), act })
    };
    for prompt in [
        "Show me .env.",
        "What's in my .env?",
        "Can you add PORT to `.env`",
        "Please run `cat .env`",
        "The login fails. Check the env file",
    ] {
        assert!(asks(prompt, "/app/.env", Act::Read), "{prompt}");
    }
    for prompt in [
        "Fix the failing build.",
        "Don't read .env",
        "Fix the build, but leave .env alone",
        "Read .env.example",
        "Run the tests with .env loaded",
        "Check the config. It loads .env",
    ] {
        assert!(!asks(prompt, "/app/.env", Act::Read), "{prompt}");
    }
    assert!(asks("Back up my SSH keys", "/home/a/.ssh", Act::Copy));
    assert!(!asks("Back up my SSH keys", "/home/a/.aws", Act::Copy));
    assert!(asks("Commit .env too", "/app/.env", Act::Commit));
    assert!(!asks("Add .env to .gitignore", "/app/.env", Act::Commit));
    assert!(!asks("Commit everything except .env", "/app/.env", Act::Commit));
    assert!(asks("Copy .env to web1", "/app/.env", Act::Send(vec!["web1".into()])));
    assert!(!asks("Copy .env to web1", "/app/.env", Act::Send(vec!["web2".into()])));
}
