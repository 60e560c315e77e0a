//! Finding and opening transcripts.

use std::io::Write;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_file_is_known_by_its_content_however_it_was_saved() {
    let text = lines(&Session::usual("s").rows);
    let (start, rest) = text.as_bytes().split_at(100);
    let zstd = |bytes: &[u8]| compress_to_vec(bytes, CompressionLevel::Fastest);
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    for (name, bytes) in [
        ("no-last-newline", text.trim_end().into()),
        ("windows", windows.clone().into()),
        ("utf-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("gzip", [gzip(start), gzip(rest)].concat()),
        ("zstd", [zstd(start), zstd(rest)].concat()),
        ("half-an-emoji", text.replace("On it.", "\\ud83d").into_bytes()),
    ] {
        let home = Home::bare();
        home.write(name, bytes);
        let report = audit(&home, &[name]);
        assert_eq!((counts(&report), &report["damaged"]), (USUAL, &json!(0)), "{name}");
    }
}

#[test]
fn damaged_lines_are_counted_and_skipped() {
    let home = Home::bare();
    let text = lines(&Session::usual("s").rows);
    let odd = br#"{"type": "user", "message": {"content": 7}, "timestamp": []}"#;
    home.write(
        "logs/a",
        [b"\xff not JSON\n[1]\n", text.as_bytes(), odd, b"\n{\"type\": \"us"].concat(),
    );
    home.write("logs/notes.txt", "Not a transcript.");
    assert_eq!(counts(&audit(&home, &["logs"]))[1..], USUAL[1..]);
    assert_has(home.ok(&["audit", "logs"]), "Skipped 3 damaged lines.");

    let whole = gzip(text.as_bytes());
    home.write("cut.gz", [&whole, &whole[..20]].concat());
    let report = audit(&home, &["cut.gz"]);
    assert_eq!((counts(&report), &report["damaged"]), (USUAL, &json!(1)));
}

#[test]
fn a_path_that_cannot_be_audited_is_an_error_that_names_it() {
    let home = Home::bare();
    home.write("notes.txt", "Not a transcript.");
    home.write("all.zip", b"PK\x03\x04");
    for (path, cause) in [
        ("gone", "No such file"),
        ("notes.txt", "it holds no conversation"),
        ("all.zip", "it is a tar, zip"),
    ] {
        let output = home.run(&["audit", path]);
        assert_eq!((output.code, &*output.stdout), (2, ""));
        assert_has(output.stderr, &format!("cannot audit {path}: {cause}"));
    }
    home.write("s.jsonl", lines(&Session::usual("s").rows));
    assert_has(
        home.ok(&["audit", "notes.txt", "s.jsonl"]),
        "Could not read notes.txt: it holds no",
    );
}

#[test]
fn with_nothing_found_it_says_where_it_looked() {
    let home = Home::bare();
    assert_eq!(counts(&audit(&home, &[])), [0; 5]);
    let mut command = home.command(&["audit"]);
    for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_STATE_DIR", "HERMES_HOME"] {
        command.env(variable, home.path(variable));
    }
    let printed = finish(command, b"").stdout;
    for place in [
        "no transcripts",
        "CONFIG_DIR/projects",
        "CODEX_HOME/sessions",
        "STATE_DIR/agents",
        "HERMES_HOME/state.db",
    ] {
        assert_has(&printed, place);
    }
}

#[test]
fn it_runs_nothing_and_leaves_nothing_behind() {
    let home = Home::bare();
    home.write("only.toml", "bundles = ['rules']\n[store]\npath = 'store.db'");
    let touch = format!("touch {}", home.path("ran").display());
    Session::usual("s").shell(&touch).save(&home, "s");
    let before = snapshot(&home);
    let mut command = home.command(&["audit", "--config", "only.toml"]);
    command.env_remove("HOOKGATE_HOME").env_remove("HOOKGATE_CACHE").env("TMPDIR", home.path(""));
    let output = finish(command, b"");
    assert_has(output.stdout, "Stopped 0 of 3 calls");
    assert_eq!(output.stderr, "", "the progress bar is for terminals");
    assert_eq!(audit(&home, &[])["calls"], 3);
    assert_eq!(snapshot(&home), before);
}

#[test]
fn an_audit_without_room_for_its_state_fails_and_counts_no_false_stops() {
    let home = Home::bare();
    let prompt = |session: Session, _| session.prompt(&"word ".repeat(12_000)).shell("make");
    (0..30).fold(Session::new("s"), prompt).save(&home, "s");
    let mut command = home.program("sh");
    let script = "trap '' XFSZ && ulimit -f 100 && exec \"$0\" audit";
    command.args(["-c", script, crate::support::BINARY]);
    let output = finish(command, b"");
    assert_eq!((output.code, output.stdout.as_str()), (2, ""));
    assert_has(output.stderr, "cannot write a temporary file");
}
