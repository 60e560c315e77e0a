use super::*;
use crate::testing;

fn search() -> ToolCall {
    ToolCall::new("web_search", "read").tagged("search")
}

fn ran(call: &ToolCall, status: &str, text: &str) {
    testing::add_call(call.clone(), status);
    record(call, status, text);
}

fn numbered(count: usize) -> String {
    (0..count).map(|number| format!("w{number} ")).collect()
}

#[test]
fn a_result_that_holds_nothing_is_no_source() {
    for (text, body) in [
        (r#"{"query": "Initech", "tookMs": 4, "results": []}"#, Body::Empty),
        (r#"{"content": [{"type": "text", "text": "No results found."}]}"#, Body::Empty),
        (r#"{"success": true, "data": {"web": []}}"#, Body::Empty),
        ("Web search results for query: \"Initech\"\n\nLinks: []", Body::Empty),
        ("No matches found", Body::Empty),
        ("Your search for Initech on-prem audit logs did not match any pages.", Body::Empty),
        (r#"{"error": "missing API key"}"#, Body::Error),
        (r#"{"status": 404, "text": "Sorry"}"#, Body::Error),
        ("Error: the provider is down", Body::Error),
        ("<h1>403 Forbidden</h1>", Body::Error),
        ("curl: (7) Couldn't connect to server", Body::Error),
        ("Please enable JavaScript to go on.", Body::Error),
        (&format!("# Page not found | Initech\n{}", numbered(200)), Body::Error),
        (&format!("Page not found errors explained\n{}", numbered(200)), Body::Content),
        (r#"{"error": null, "results": [{"title": "Initech"}]}"#, Body::Content),
        ("Initech has no on-prem audit.", Body::Content),
        ("fn parse() {}", Body::Content),
    ] {
        assert_eq!(Body::of(text), body, "{text}");
    }
}

#[test]
fn a_cut_is_known_by_its_notice() {
    for text in [
        "a\n[…]\nb",
        "a... [12 lines truncated] ...b",
        r#"{"truncated": true}"#,
        "Output too large (2MB)",
        "a\n(Results are truncated. Narrow the path.)",
        "and so on (truncated)",
    ] {
        assert!(is_cut(text), "{text}");
    }
    for text in [
        r#"[{"truncated":false}]"#,
        "The name is truncated to fit.",
        "A push (body too large) is retried.",
        "Parser (9 tests): reads truncated input",
    ] {
        assert!(!is_cut(text), "{text}");
    }
}

#[test]
fn a_search_is_about_its_results_and_not_its_query() {
    testing::set_field("args", r#"{"query": "Initech pricing"}"#);
    ran(&search(), "ok", r#"{"query": "Initech pricing", "results": ["Pizza ovens,\naudited"]}"#);
    ran(&search(), "error", "Initech");
    let sources = Sources::recent(1);
    assert_eq!(sources.any(), Known::Yes);
    assert_eq!(sources.about("Initech"), Known::No);
    assert_eq!(sources.about("oven audits"), Known::Yes);
    assert_eq!(sources.about_some("pizza oven prices", 2), Known::Yes);
    assert_eq!(sources.only(is_local).any(), Known::No);
}

#[test]
fn only_recent_turns_count() {
    testing::add_prompt("Look it up.", "owner");
    ran(&search(), "ok", "Initech sells staplers.");
    testing::add_prompt("And?", "owner");
    let second = ledger::session().prompts()[1].revision;
    assert_eq!(Sources::recent(2).about("Initech"), Known::Yes);
    assert_eq!(Sources::since(second).about("Initech"), Known::No);
}

#[test]
fn what_was_cut_or_lost_is_unknown() {
    for (status, text) in
        [("pending", ""), ("ok", ""), ("ok", "Pizza […] ovens"), ("ok", &numbered(5000))]
    {
        testing::reset();
        ran(&search(), status, text);
        assert_eq!(Sources::recent(1).about("Initech staplers"), Known::Unknown, "{status}");
    }
}

#[test]
fn old_digests_make_room_and_become_unknown() {
    ran(&search(), "ok", "Initech sells staplers.");
    (0..40).for_each(|_| ran(&search(), "ok", &numbered(1000)));
    let stored = Scope::Session.get::<crate::serde_json::Value>(KEYS[1]).unwrap();
    assert!(stored.to_string().len() <= BYTES_PER_KEY);
    assert_eq!(Sources::recent(1).about("Initech staplers"), Known::Unknown);
}

#[test]
fn a_filter_has_its_members_and_few_others() {
    let filter = Filter::new(&(0..1000).map(|number| hash([number])).collect());
    assert!((0..1000).all(|number| filter.has(hash([number]))));
    assert!((1000..21_000).filter(|number| filter.has(hash([*number]))).count() < 100);
}

#[test]
fn a_result_that_passed_without_the_guard_is_missed() {
    testing::add_call(search(), "ok");
    follow();
    testing::add_call(search(), "blocked");
    assert_eq!(last_missed(), None);
    testing::add_call(search(), "ok");
    let unseen = position();
    assert_eq!(last_missed(), unseen);
    testing::add_call(search(), "ok");
    follow();
    assert_eq!(last_missed(), unseen);
}
