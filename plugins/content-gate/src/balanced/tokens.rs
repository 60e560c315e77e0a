//! Cutting code of any language into the words that could be paths and addresses.

use hookgate_sdk::context;
use hookgate_sdk::serde_json::Value;

use crate::approvals::without_incidental;

pub fn tokens(line: &str) -> impl Iterator<Item = &str> {
    let tokens = line.split(|c: char| c.is_whitespace() || "\"'`()<>[],;|&=\\".contains(c));
    tokens.filter(|token| !token.is_empty())
}

/// Each up to its first `=` or `&`.
pub fn urls(text: &str) -> impl Iterator<Item = &str> {
    let urls = tokens(text).filter_map(|token| {
        let end = token.find("://")?;
        let scheme = token[..end].rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?;
        (scheme != "file").then(|| &token[end - scheme.len()..])
    });
    urls.map(|url| url.trim_end_matches(['.', ':', '!', '*', '}']))
}

/// Whether the text has one of these words, which spaces separate.
pub fn has_word(text: &str, words: &str) -> bool {
    let own = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1);
    own.into_iter().any(|word| words.split(' ').any(|known| known.eq_ignore_ascii_case(word)))
}

/// A mark counts as the start of a comment only if no quotation mark stands before it.
pub fn without_comment(line: &str) -> &str {
    let line = line.trim();
    let is_whole =
        ["//", "# ", "* ", "/* ", "/** ", "-- "].iter().any(|mark| line.starts_with(mark));
    if is_whole && !line.trim_end_matches("*/").contains("*/") && !line.contains("${") {
        return "";
    }
    let start = [" // ", " # "].iter().filter_map(|mark| line.find(mark)).min();
    start
        .map(|start| &line[..start])
        .filter(|code| !code.contains(['"', '\'', '`']))
        .unwrap_or(line)
}

/// Every string in the call's arguments.
pub fn text_of_call() -> String {
    strings(|_| true)
}

/// The text that an edit replaces.
pub fn replaced_text() -> String {
    strings(|name| name.starts_with("old"))
}

fn strings(is_wanted: fn(&str) -> bool) -> String {
    fn collect(name: &str, value: &Value, is_wanted: fn(&str) -> bool, text: &mut String) {
        match value {
            Value::String(string) if is_wanted(name) => text.extend([string, "\n"]),
            Value::Array(items) => {
                items.iter().for_each(|item| collect(name, item, is_wanted, text))
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(name, item)| collect(name, item, is_wanted, text))
            }
            _ => {}
        }
    }
    let mut text = String::new();
    collect("", &without_incidental(context::args()), is_wanted, &mut text);
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_is_dropped_unless_it_could_be_code() {
        for (line, code) in [
            ("// see https://a.example", ""),
            ("x = 1 # see https://a.example", "x = 1"),
            ("echo ' # '; curl a.example", "echo ' # '; curl a.example"),
            ("/* a */ get('a.example')", "/* a */ get('a.example')"),
        ] {
            assert_eq!(super::without_comment(line), code);
        }
    }
}
