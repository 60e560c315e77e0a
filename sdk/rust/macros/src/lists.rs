//! Reads a file of word lists. `hookgate_lang::text` documents the format.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::Chars;

/// One entry may not expand to more phrases than this.
const MAX_EXPANSION: usize = 1000;

#[derive(Debug)]
pub struct List {
    pub name: String,
    /// The comment directly above its name.
    pub doc: String,
    pub line: usize,
    /// Each phrase, with the line that it came from.
    pub phrases: BTreeMap<String, usize>,
}

/// The error has the line, from 1.
pub fn parse(text: &str) -> Result<Vec<List>, (usize, String)> {
    let mut lists = Vec::new();
    let mut doc = String::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if let Some(comment) = line.strip_prefix('#') {
            doc += comment;
            continue;
        }
        let doc = std::mem::take(&mut doc);
        let read = match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(name) => start_list(&mut lists, name, doc, number),
            None if line.is_empty() => Ok(()),
            None => add_entries(lists.last_mut(), line, number),
        };
        read.map_err(|fault| (number, fault))?;
    }
    if let Some(list) = lists.iter().find(|list| list.phrases.is_empty()) {
        return Err((list.line, format!("the list {} is empty", list.name)));
    }
    Ok(lists)
}

fn start_list(lists: &mut Vec<List>, name: &str, doc: String, line: usize) -> Result<(), String> {
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    if !is_name {
        return Err(format!("`{name}` cannot name a list: use capitals and `_`"));
    }
    if lists.iter().any(|list| list.name == name) {
        return Err(format!("there is already a list {name}"));
    }
    lists.push(List { name: name.into(), doc, line, phrases: BTreeMap::new() });
    Ok(())
}

fn add_entries(list: Option<&mut List>, line: &str, number: usize) -> Result<(), String> {
    let list = list.ok_or("entries need a `[NAME]` above them")?;
    for entry in line.split(',').map(str::trim) {
        for phrase in expand(entry).map_err(|fault| format!("`{entry}` has {fault}"))? {
            if let Some(first) = list.phrases.insert(phrase.clone(), number) {
                return Err(format!("`{phrase}` is already in {}, from line {first}", list.name));
            }
        }
    }
    Ok(())
}

fn expand(entry: &str) -> Result<Vec<String>, &'static str> {
    if entry.contains(char::is_uppercase) {
        return Err("a capital letter");
    }
    if ["  ", "( ", " )", " |", "| "].iter().any(|stray| entry.contains(stray)) {
        return Err("a stray space");
    }
    let mut rest = entry.chars().peekable();
    let phrases = sequence(&mut rest)?;
    if rest.peek().is_some() {
        return Err("a `|` or `)` outside parentheses");
    }
    // An optional part that is left out leaves its space behind.
    let normalise = |phrase: &String| Vec::from_iter(phrase.split_whitespace()).join(" ");
    let phrases: Vec<String> = phrases.iter().map(normalise).collect();
    if phrases.iter().any(String::is_empty) { Err("an empty phrase") } else { Ok(phrases) }
}

/// Reads up to a `|`, a `)` or the end.
fn sequence(rest: &mut Peekable<Chars>) -> Result<Vec<String>, &'static str> {
    let mut phrases = vec![String::new()];
    while let Some(next) = rest.next_if(|next| !matches!(next, '|' | ')')) {
        let endings = match next {
            '(' => group(rest)?,
            '?' => return Err("a `?` that follows no `)`"),
            _ => vec![next.to_string()],
        };
        if phrases.len() * endings.len() > MAX_EXPANSION {
            return Err("too many combinations");
        }
        let starts = phrases.iter();
        phrases = starts.flat_map(|start| endings.iter().map(|end| start.clone() + end)).collect();
    }
    Ok(phrases)
}

/// Reads what follows a `(`.
fn group(rest: &mut Peekable<Chars>) -> Result<Vec<String>, &'static str> {
    let mut choices = sequence(rest)?;
    while rest.next().ok_or("a `(` that is not closed")? == '|' {
        choices.extend(sequence(rest)?);
    }
    if choices.iter().any(|choice| choice.trim().is_empty()) {
        return Err("an empty alternative; write `(…)?` for an optional part");
    }
    if rest.next_if_eq(&'?').is_some() {
        choices.push(String::new());
    }
    Ok(choices)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_expand() {
        let text = "# About.\n\n# Asks.\n[HOW]\nhow (do|can) (i|we), (a (very)?)? tip(s)?\n[B]\nc#";
        let lists = parse(text).unwrap();
        let phrases = Vec::from_iter(lists[0].phrases.keys().map(String::as_str)).join(",");
        assert_eq!(
            phrases,
            "a tip,a tips,a very tip,a very tips,how can i,how can we,how do i,how do we,tip,tips"
        );
        assert_eq!((&*lists[0].name, &*lists[0].doc), ("HOW", " Asks."));
        assert_eq!(lists[1].phrases["c#"], 7);
    }

    #[test]
    fn a_fault_is_refused_with_its_line() {
        let explosion = "(a|b|c|d) ".repeat(5);
        for (line, fault) in [
            ("how (do|can i", "not closed"),
            ("do|can", "outside parentheses"),
            ("(do|) i", "empty alternative"),
            ("(do |can) i", "stray space"),
            ("do, , can", "empty phrase"),
            ("(do)?", "empty phrase"),
            ("tips?", "follows no"),
            ("Monday", "capital"),
            ("how (do|can)", "`how do` is already in A, from line 2"),
            ("[A]", "already a list"),
            ("[b]", "cannot name"),
            ("[B]", "is empty"),
            (&explosion, "too many"),
        ] {
            let (number, message) = parse(&format!("[A]\nhow do\n{line}")).unwrap_err();
            assert!(number == 3 && message.contains(fault), "{line}: {number}: {message}");
        }
        assert_eq!(parse("word").unwrap_err().0, 1);
    }
}
