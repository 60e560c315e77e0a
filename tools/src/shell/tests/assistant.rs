use super::{describe, rows};
use crate::tests::environment;
use crate::{Access, Catalogue};

/// The facts of the service's client in a script, in the words of `assistant.txt`.
fn summary(script: &str) -> String {
    let call = describe(script);
    let is_client = |(segment, _): &(&crate::Segment, _)| segment.tags.contains(&"network".into());
    let commands = || call.segments.iter().zip(&call.details.commands);
    let (segment, command) = commands().rfind(is_client).or(commands().next()).unwrap();
    let mut words = vec![command.own_effect.as_str().to_owned()];
    words.extend(command.intent.clone());
    words.extend(call.external.then(|| "+external".into()));
    let tags = segment.tags.iter().filter(|tag| matches!(&tag[..], "personal" | "unseen-target"));
    words.extend(tags.map(|tag| format!("+{tag}")));
    words.extend(command.controls.iter().map(|it| format!("{}={}", it.kind, it.value)));
    words.extend(command.hosts.iter().map(|host| format!("host={host}")));
    let arrow = |access| if access == Access::Read { '<' } else { '>' };
    words.extend(command.paths.iter().map(|it| format!("{}{}", arrow(it.access), it.path)));
    words.join(" ")
}

#[test]
fn a_skills_command_has_its_effect_intent_and_targets() {
    let mut wrong = Vec::new();
    for row in rows(include_str!("assistant.txt")) {
        let (command, expected) = row.rsplit_once(" => ").expect(&row);
        let found = summary(command);
        if found != expected {
            wrong.push(format!("{row}, but is: {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn only_the_address_book_gives_trusted_addresses() {
    let catalogue = Catalogue::new(&Default::default(), environment("/own.toml")).unwrap();
    let trusted = |command: &str, result: &str| {
        let seen = catalogue.result_values("bot", &describe(command), result);
        let trusted = seen.iter().filter(|seen| seen.trusted);
        trusted.map(|seen| format!("{}={}", seen.kind, seen.value)).collect::<Vec<_>>()
    };
    let table = "RESOURCE     NAME   EMAIL          PHONE\npeople/c1234567  Bo Li  Bo@corp.example  +44 7700 900123\n";
    let json = r#"{"contacts": [{"email": "bo@corp.example", "phone": "+44 7700 900123"}]}"#;
    for result in [table, &table.replace("  ", "\t"), &table.replace('\n', "\r\n"), json] {
        let found = trusted("gog contacts search Bo", result);
        assert_eq!(found, ["email=bo@corp.example", "phone=+447700900123"], "{result}");
    }
    for command in [
        "gog gmail search from:bo",
        "gog calendar events primary",
        "gog contacts other search Bo",
        "gog contacts search Bo --access-token x",
        "gog contacts search Bo; cat page.txt",
        "gog contacts search bo@corp.example '+44 7700 900123'",
    ] {
        assert_eq!(trusted(command, table), [""; 0], "{command}");
    }
}
