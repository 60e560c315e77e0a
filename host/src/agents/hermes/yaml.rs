//! Adds a word to a list in a YAML file, or takes it out, by editing lines so that comments and
//! layout stay. The result is parsed again, and refused unless that one change is all it holds.

use std::ops::Range;

use anyhow::{Result, bail};
use yaml_rust2::yaml::Hash;
use yaml_rust2::{Yaml, YamlLoader};

pub fn parse(text: &str) -> Result<Yaml> {
    Ok(YamlLoader::load_from_str(text)?.into_iter().next().unwrap_or(Yaml::Null))
}

pub fn contains(list: &Yaml, word: &str) -> bool {
    list.as_vec().is_some_and(|items| items.iter().any(|item| item.as_str() == Some(word)))
}

/// The text with `word` in, or not in, the list `section.key`.
pub fn set_member(
    text: &str,
    [section, key]: [&str; 2],
    word: &str,
    member: bool,
) -> Result<String> {
    let before = parse(text)?;
    if contains(&before[section][key], word) == member {
        return Ok(text.to_owned());
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let edited =
        edit(&mut lines, section, key, word, member).map(|()| lines.join(newline) + newline);

    let expected = split(&before, section, key).map(|(rest, mut items)| {
        items.retain(|item| item.as_str() != Some(word));
        items.extend(member.then(|| Yaml::String(word.into())));
        (rest, items)
    });
    match edited {
        Some(edited)
            if expected.is_some()
                && parse(&edited).is_ok_and(|after| split(&after, section, key) == expected) =>
        {
            Ok(edited)
        }
        _ if member => {
            bail!("its layout is unusual: add `{word}` to the list {section}.{key} yourself")
        }
        _ => bail!("its layout is unusual: take `{word}` out of the list {section}.{key} yourself"),
    }
}

/// Everything but the list, and the list. `None` if something on the way has another type.
fn split(document: &Yaml, section: &str, key: &str) -> Option<([Hash; 2], Vec<Yaml>)> {
    let mapping = |value: Option<Yaml>| match value {
        None | Some(Yaml::Null) => Some(Hash::new()),
        Some(value) => value.into_hash(),
    };
    let mut top = mapping(Some(document.clone()))?;
    let mut inner = mapping(top.remove(&Yaml::String(section.into())))?;
    let items = match inner.remove(&Yaml::String(key.into())) {
        None | Some(Yaml::Null) => Vec::new(),
        Some(value) => value.into_vec()?,
    };
    Some(([top, inner], items))
}

fn edit(lines: &mut Vec<String>, section: &str, key: &str, word: &str, member: bool) -> Option<()> {
    if let Some(empty) = lines.iter().position(|line| code(line) == "{}" && indent(line) == 0) {
        lines[empty] = lines[empty].replacen("{}", &format!("{section}:"), 1);
    }
    let section_line = find(lines, 0..lines.len(), 0, section).unwrap_or_else(|| {
        lines.push(format!("{section}:"));
        lines.len() - 1
    });
    if value(&lines[section_line]).starts_with('{') && value(&lines[section_line]) != "{}" {
        let line = &mut lines[section_line];
        match line.find(&format!("{key}:")) {
            Some(at) => return edit_flow(line, at, word, member),
            None => line.insert_str(line.find('{')? + 1, &format!("{key}: [{word}], ")),
        }
        return Some(());
    }
    clear_empty_value(&mut lines[section_line]);
    let fields = block(lines, section_line);
    let depth = first_indent(lines, fields.clone()).unwrap_or(2);
    let key_line = find(lines, fields.clone(), depth, key).unwrap_or_else(|| {
        lines.insert(fields.start, format!("{:depth$}{key}:", ""));
        fields.start
    });
    if value(&lines[key_line]).starts_with('[') {
        return edit_flow(&mut lines[key_line], 0, word, member);
    }
    clear_empty_value(&mut lines[key_line]);
    let items = block(lines, key_line);
    if member {
        let depth = first_indent(lines, items.clone()).unwrap_or(depth + 2);
        lines.insert(items.end, format!("{:depth$}- {word}", ""));
    } else {
        for index in items.rev() {
            if code(&lines[index]).strip_prefix('-').map(unquote) == Some(word) {
                lines.remove(index);
            }
        }
        if block(lines, key_line).is_empty() {
            let colon = lines[key_line].find(':')?;
            lines[key_line].insert_str(colon + 1, " []");
        }
    }
    Some(())
}

/// Edits the first `[a, b]` after `from`.
fn edit_flow(line: &mut String, from: usize, word: &str, member: bool) -> Option<()> {
    let start = from + line[from..].find('[')? + 1;
    let end = start + line[start..].find(']')?;
    let items = line[start..end].split(',').map(str::trim);
    let mut items: Vec<&str> =
        items.filter(|item| !item.is_empty() && unquote(item) != word).collect();
    items.extend(member.then_some(word));
    let items = items.join(", ");
    line.replace_range(start..end, &items);
    Some(())
}

/// Removes an empty value (`{}`, `null` or `~`), so that a block can follow the key.
fn clear_empty_value(line: &mut String) {
    if let nothing @ ("{}" | "null" | "~") = value(line) {
        *line = line.replacen(&format!(" {nothing}"), "", 1);
    }
}

fn find(lines: &[String], mut range: Range<usize>, depth: usize, key: &str) -> Option<usize> {
    range.find(|&index| {
        indent(&lines[index]) == depth
            && code(&lines[index]).split_once(':').is_some_and(|(name, _)| unquote(name) == key)
    })
}

/// The lines under the key on line `head`, to the last that is not blank or a comment.
fn block(lines: &[String], head: usize) -> Range<usize> {
    let depth = indent(&lines[head]);
    let last = (head + 1..lines.len())
        .filter(|&index| !code(&lines[index]).is_empty())
        .take_while(|&index| {
            let line = &lines[index];
            indent(line) > depth || indent(line) == depth && code(line).starts_with("- ")
        })
        .last();
    head + 1..last.unwrap_or(head) + 1
}

fn first_indent(lines: &[String], range: Range<usize>) -> Option<usize> {
    lines[range].iter().find(|line| !code(line).is_empty()).map(|line| indent(line))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A line without its indentation and comment.
fn code(line: &str) -> &str {
    let line = line.trim_start();
    if line.starts_with('#') { "" } else { line.split(" #").next().unwrap_or(line).trim_end() }
}

fn value(line: &str) -> &str {
    code(line).split_once(':').map_or("", |(_, value)| value.trim())
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

#[cfg(test)]
mod tests {
    use super::set_member;

    const LIST: [&str; 2] = ["plugins", "enabled"];

    #[test]
    fn a_word_joins_the_list_in_each_layout() {
        for (before, after) in [
            ("", "plugins:\n  enabled:\n    - x\n"),
            ("{}\n", "plugins:\n  enabled:\n    - x\n"),
            ("a: 1 # b", "a: 1 # b\nplugins:\n  enabled:\n    - x\n"),
            ("plugins: {} # c\na: 1\n", "plugins: # c\n  enabled:\n    - x\na: 1\n"),
            ("plugins: {enabled: [a]}\n", "plugins: {enabled: [a, x]}\n"),
            ("plugins: {b: 1}\n", "plugins: {enabled: [x], b: 1}\n"),
            ("plugins:\n    b: 1\n", "plugins:\n    enabled:\n      - x\n    b: 1\n"),
            ("plugins:\n  enabled: [] # c\n", "plugins:\n  enabled: [x] # c\n"),
            ("plugins:\n  enabled: null\n", "plugins:\n  enabled:\n    - x\n"),
            ("plugins:\r\n  enabled: ['a']\r\n", "plugins:\r\n  enabled: ['a', x]\r\n"),
            (
                "plugins:\n  b:\n    enabled: true\n  enabled:\n  - a\n# c\n  - d\n\n# e\nf: 1\n",
                "plugins:\n  b:\n    enabled: true\n  enabled:\n  - a\n# c\n  - d\n  - x\n\n# e\nf: 1\n",
            ),
        ] {
            assert_eq!(set_member(before, LIST, "x", true).unwrap(), after);
            assert_eq!(set_member(after, LIST, "x", true).unwrap(), after);
            assert!(!set_member(after, LIST, "x", false).unwrap().contains('x'), "{after}");
        }
    }

    #[test]
    fn an_edit_that_would_change_anything_else_is_refused() {
        for text in [
            "plugins: off\n",
            "plugins:\n  enabled: all\n",
            "plugins:\n  enabled: [\n    a,\n  ]\n",
            "plugins:\n  enabled: &shared\n    - a\nother: *shared\n",
        ] {
            let error = set_member(text, LIST, "x", true).unwrap_err().to_string();
            assert!(error.contains("add `x` to the list plugins.enabled"), "{text}: {error}");
        }
    }
}
