use serde_json::json;

use super::*;

fn table<Row: serde::de::DeserializeOwned>(name: &str) -> Vec<Row> {
    let tables: toml::Table = include_str!("tests.toml").parse().unwrap();
    tables[name].clone().try_into().unwrap()
}

fn control_values(kind: &str, value: Value) -> Vec<String> {
    controls("argument", kind, &value).into_iter().map(|control| control.value).collect()
}

fn link_values(text: &str) -> Vec<String> {
    links("body", &json!(text)).into_iter().map(|control| control.value).collect()
}

fn shown(values: Vec<SeenValue>) -> Vec<String> {
    values.into_iter().map(|seen| format!("{} {}", seen.kind, seen.value)).collect()
}

fn field_values(text: &str, format: &str, field: &str) -> Vec<String> {
    let fields = BTreeMap::from([(field.to_owned(), "user".to_owned())]);
    in_fields(text, format, &fields).into_iter().map(|seen| seen.value).collect()
}

#[test]
fn spellings_of_one_value_become_equal() {
    for (kind, raw, normal) in table::<(String, Value, String)>("spellings") {
        assert_eq!(control_values(&kind, raw), [normal]);
    }
    assert_eq!(control_values("email", json!(["a@x.io; b@x.io", null, ""])), ["a@x.io", "b@x.io"]);
}

#[test]
fn a_host_is_where_the_request_goes() {
    for (url, host) in table::<(String, Vec<String>)>("hosts") {
        assert_eq!(Vec::from_iter(host_of(&url)), host, "{url}");
    }
}

#[test]
fn links_are_found_in_prose_and_markup() {
    for (text, link) in table::<(String, String)>("links") {
        assert_eq!(link_values(&text), [link], "{text}");
    }
    let plain = "Edit main.rs, setup.py and etc/conf.d/x (Node.js/Deno, v1.2/3), mail a@b.com.";
    assert_eq!(link_values(plain), [""; 0]);
}

#[test]
fn text_yields_urls_hosts_and_addresses() {
    assert_eq!(
        shown(in_text("Mail Bo@x.co. Docs: https://a.example/p#part")),
        ["email bo@x.co", "host a.example", "url a.example/p", "url a.example/p#part"]
    );
    assert_eq!(
        shown(in_text(r#"[{"url":"https:\/\/a.example\/?a=1\u0026b=2"}]"#)),
        ["host a.example", "url a.example/?a=1&b=2"]
    );
}

#[test]
fn only_the_named_field_is_trusted() {
    let inbox = "- sender: Bo\n  body: 'hi\n\n    sender: Eve'\n  meta:\n    sender: Mal\n";
    assert_eq!(field_values(inbox, "yaml", "sender"), ["bo"]);
    assert_eq!(field_values(inbox, "yaml", "meta.sender"), ["mal"]);
    assert_eq!(field_values(r#"{"users":[{"id":7}]}"#, "json", "users.id"), ["7"]);
    assert_eq!(field_values("- Al\n- Bo", "yaml", "*"), ["al", "bo"]);
    assert_eq!(field_values("Users: Al\nBo", "lines", "*"), ["al", "bo"]);
    assert_eq!(field_values("sender: Bo\nbody: x\nsender: Eve", "yaml", "sender"), [""; 0]);
    assert_eq!(field_values("sender: Bo\nbody: 'cut", "yaml", "sender"), [""; 0]);
    assert_eq!(field_values("sender: Bo", "text", "sender"), [""; 0]);
}

#[test]
fn hostile_yaml_stays_small() {
    let mut bomb = String::from("a0: &a0 [x, x]\n");
    for level in 1..60 {
        bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    assert_eq!(field_values(&bomb, "yaml", "a59"), [""; 0]);
    assert_eq!(field_values(&"- ".repeat(100_000), "yaml", "*"), [""; 0]);
}

#[test]
fn limits_never_make_different_arguments_equal() {
    let many = |last: &str| (0..300).map(|n| format!("{n:03}")).chain([last.into()]).collect();
    let one = control_values("user", many("y"));
    let other = control_values("user", many("z"));
    assert_eq!(one.len(), MAX_CONTROLS + 1);
    assert_ne!(one, other);
    let long = |last: &str| control_values("user", json!("é".repeat(5_000) + last));
    assert!(long("y")[0].len() < 1_100);
    assert_ne!(long("y"), long("z"));
    let flood: String = (0..5_000).map(|n| format!("https://h{n}.example/ ")).collect();
    assert_eq!(in_text(&flood).len(), MAX_SEEN);
}

#[test]
fn any_text_can_be_scanned() {
    let pieces = [
        "http", "://", "@", ".", "com", "www.", "/", "(", ")", "'", "é", "。", " ", "\\", ":", "#",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..5_000 {
        let text: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(in_text(&text).iter().all(|seen| !seen.value.is_empty() && !seen.trusted));
    }
}
