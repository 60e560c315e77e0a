//! Reads a file of cues. `hookgate_lang::cues!` documents the format.

#[derive(Debug, PartialEq)]
pub struct Cue {
    pub line: usize,
    /// Before the anchor, the anchor, and after it.
    pub patterns: [String; 3],
    /// A Rust expression.
    pub value: String,
}

/// The error has the line, from 1.
pub fn parse(text: &str) -> Result<Vec<Cue>, (usize, String)> {
    let mut names: Vec<(String, String)> = Vec::new();
    let mut cues: Vec<Cue> = Vec::new();
    for (line, entry) in entries(text) {
        if let Some((name, pattern)) = entry.split_once(" = ") {
            names.push((name.into(), pattern.into()));
            continue;
        }
        let (pattern, value) = entry.split_once(" => ").unwrap_or((&entry, "()"));
        let pattern =
            names.iter().fold(pattern.to_owned(), |text, (name, own)| text.replace(name, own));
        let patterns = split(&pattern).ok_or((line, "a cue needs one `[anchor]`".into()))?;
        if let Some(first) = cues.iter().find(|cue| cue.patterns == patterns) {
            return Err((line, format!("this cue is already on line {}", first.line)));
        }
        cues.push(Cue { line, patterns, value: value.into() });
    }
    Ok(cues)
}

/// The lines without comments, each joined with the indented ones after it.
fn entries(text: &str) -> Vec<(usize, String)> {
    let mut entries: Vec<(usize, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        match entries.last_mut() {
            _ if line.is_empty() || line.starts_with('#') => {}
            Some((_, entry)) if line.starts_with(' ') => {
                let space = if entry.ends_with('|') { "" } else { " " };
                entry.extend([space, line.trim_start()]);
            }
            _ => entries.push((number, line.into())),
        }
    }
    entries
}

fn split(pattern: &str) -> Option<[String; 3]> {
    let (before, rest) = pattern.split_once('[')?;
    let (anchor, after) = rest.split_once(']')?;
    let before = if before.is_empty() { before } else { before.strip_suffix(' ')? };
    let after = if after.is_empty() { after } else { after.strip_prefix(' ')? };
    Some([before, anchor, after].map(String::from))
}

#[test]
fn cues_are_read_and_faults_have_their_line() {
    let cues = parse("# About.\n$IS = is|'s\n$IS [sure|\n  certain]\n  to => A\n[no] .").unwrap();
    let patterns = ["is|'s", "sure|certain", "to"].map(String::from);
    assert_eq!(cues[0], Cue { line: 3, patterns, value: "A".into() });
    assert_eq!(cues[1].value, "()");
    for bad in ["no anchor", "no[space]", "[a] => B"] {
        assert_eq!(parse(&format!("[a]\n{bad}")).unwrap_err().0, 2, "{bad}");
    }
}
