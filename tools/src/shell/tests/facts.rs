use super::{changes_nothing, describe, rows};
use crate::{Access, Effect};

fn pairs(table: &str, separator: &str) -> impl Iterator<Item = (String, String)> {
    rows(table).into_iter().map(move |row| {
        let (left, right) = row.split_once(separator).expect(&row);
        (left.into(), right.into())
    })
}

/// Each changed path, with `!` if it is not known to lie in the workspace.
fn changed(command: &str) -> Vec<String> {
    let paths = describe(command).paths.into_iter().filter(|used| used.access != Access::Read);
    paths.map(|used| format!("{}{}", if used.in_workspace { "" } else { "!" }, used.path)).collect()
}

#[test]
fn paths_are_normalised_and_follow_cd() {
    for (command, paths) in pairs(include_str!("paths.txt"), " => ") {
        assert_eq!(changed(&command), Vec::from_iter(paths.split(' ')), "{command}");
    }
    let looped = changed("for i in 1 2; do touch x; cd ..; done");
    assert!(looped.iter().all(|path| path.starts_with('!')), "{looped:?}");
}

#[test]
fn files_that_are_read_are_named() {
    let paths = describe("grep -e a -A 2 one < two | head -n 3 ~/Downloads/three").paths;
    let paths: Vec<_> = paths.iter().map(|used| used.path.as_str()).collect();
    assert_eq!(paths, ["/served/app/two", "/served/app/one", "/people/me/Downloads/three"]);
    assert_eq!(describe("cd ~/Downloads && rg total").paths[0].path, "/people/me/Downloads");
}

#[test]
fn files_that_a_command_only_names_are_read() {
    for (command, expected) in pairs(include_str!("read_paths.txt"), " =>") {
        let call = describe(&command);
        let read = call.paths.iter().filter(|used| used.access == Access::Read);
        let paths = read.clone().map(|used| used.path.trim_start_matches("/served/app/"));
        assert_eq!(Vec::from_iter(paths), Vec::from_iter(expected.split_whitespace()), "{command}");
        assert!(
            read.clone().all(|used| call.details.commands[0].paths.contains(used)),
            "{command}"
        );
    }
}

#[test]
fn a_wrappers_command_is_read() {
    for command in rows(include_str!("wrappers.txt")) {
        let commands = describe(&command).details.commands;
        let push = commands.iter().find(|inner| inner.name == ["git", "push"]);
        assert_eq!(push.map(|push| push.wrapper), Some(Some(0)), "{command}");
    }
}

#[test]
fn a_message_in_a_here_document_is_a_known_word() {
    let message = |opening: &str, text: &str| {
        let call = describe(&format!("git commit -m \"$(cat <<{opening}\n{text}\nEOF\n)\""));
        let commit = call.details.commands.last().unwrap().clone();
        commit.unknown_words.is_empty().then(|| commit.arguments[1].clone())
    };
    assert_eq!(message("'EOF'", "Fix `a`\n\n$5 (net)\n").unwrap(), "Fix `a`\n\n$5 (net)");
    assert_eq!(message("-EOF", "\tFix \"it\"").unwrap(), "Fix \"it\"");
    assert_eq!(message("EOF", "Fix $TOKEN"), None);
    assert_eq!(message("'EOF' | rev", "Fix"), None);
}

#[test]
fn each_wrapped_command_is_a_segment() {
    let call = describe("A=1 timeout 9 sh -c 'cargo test \"a b\"' | tee \"$(pwd)/log\"");
    let segments: Vec<_> = call.segments.iter().map(|s| (s.argv.join(","), s.effect)).collect();
    let expected = [
        ("A=1", Effect::Execute),
        ("timeout,9,sh,-c,cargo test \"a b\"", Effect::Read),
        ("sh,-c,cargo test \"a b\"", Effect::Read),
        ("cargo,test,a b", Effect::Execute),
        ("pwd", Effect::Read),
        ("tee,$(pwd)/log", Effect::Write),
    ];
    assert_eq!(segments, expected.map(|(argv, effect)| (argv.to_owned(), effect)));
}

#[test]
fn network_commands_are_external_and_name_their_hosts() {
    for (command, expected) in pairs(include_str!("hosts.txt"), " => ") {
        let mut expected = expected.split(' ');
        let call = describe(&command);
        assert!(call.external && call.has_tag("network"), "{command}");
        assert_eq!(call.hosts, [expected.next().unwrap()], "{command}");
        assert_eq!(call.intent.as_deref(), expected.next(), "{command}");
        assert!(call.controls.iter().any(|control| control.kind == "url"), "{command}");
    }
    for command in [
        "gh issue view 3",
        "gh repo view github.com/a/b",
        "gh pr view release-1.2/fix/x",
        "kubectl -n web get pods",
        "kubectl rollout status deploy/web",
        "aws --profile dev sts get-caller-identity --output json",
        "aws iam get-role --role-name a",
        "aws ec2 describe-instances --instance-ids a b",
        "aws s3 ls s3://logs/ --recursive",
        "gcloud projects list",
        "gcloud --project a run services describe b --region c",
        "az storage account list -o table",
        "fly status -a shop",
        "npm view left-pad",
    ] {
        let call = describe(command);
        assert!(call.external && changes_nothing(&call), "{command}");
    }
    for command in ["git commit -m 'see https://example.com'", "cargo test", "npm ci", "git push"] {
        assert!(!describe(command).external, "{command}");
    }
}

#[test]
fn a_header_is_a_control_unless_it_is_a_common_one() {
    let secrets = |header: &str| {
        let call = describe(&format!("curl -H '{header}' https://example.com"));
        call.controls.iter().filter(|control| control.kind == "secret").count()
    };
    assert_eq!((secrets("Accept: application/json"), secrets("X-Data: 1234")), (0, 1));
}

/// Each row's command, its tag, and whether it should have that.
fn tagged(table: &str) -> impl Iterator<Item = (String, String, bool)> {
    pairs(table, " ").map(|(label, command)| match label.split_at(1) {
        (sign @ ("+" | "-"), tag) => (command, tag.into(), sign == "+"),
        _ => panic!("{label} has no sign"),
    })
}

#[test]
fn tags_say_what_a_command_is_for_and_what_it_reaches() {
    for (command, tag, expected) in tagged(include_str!("tags.txt")) {
        assert_eq!(describe(&command).has_tag(&tag), expected, "{tag}: {command}");
    }
}

#[test]
fn a_commands_words_give_its_segment_tags() {
    for (command, tag, expected) in tagged(include_str!("segment_tags.txt")) {
        let call = describe(&command);
        assert_eq!(call.segments[0].tags.contains(&tag), expected, "{tag}: {command}");
        assert!(!call.has_tag(&tag), "{tag} is the segment's, not the call's: {command}");
    }
}
