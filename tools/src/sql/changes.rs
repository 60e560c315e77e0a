//! The statements that destroy data, and the tables and databases that are created.

/// What holds data. An index, a view or a function can be made again.
const STORES: &str = "table tables database schema keyspace tablespace catalog owned";

#[derive(Default)]
pub(crate) struct Changes<'a> {
    pub destroyed: Vec<Destroyed<'a>>,
    pub created: Vec<String>,
}

pub(crate) struct Destroyed<'a> {
    pub statement: &'a str,
    pub what: &'static str,
    pub names: Vec<String>,
    /// A rollback undoes it in every dialect.
    is_transactional: bool,
}

pub(crate) fn changes(text: &str) -> Changes<'_> {
    let mut changes = Changes::default();
    let mut transaction = None;
    for (statement, words) in statements(text) {
        let words = Vec::from_iter(words.iter().map(String::as_str));
        match words[..] {
            ["begin", ..] | ["start", "transaction", ..] => {
                transaction = Some(changes.destroyed.len());
            }
            ["commit" | "end", ..] => transaction = None,
            ["rollback"] => {
                let start = transaction.take().unwrap_or(changes.destroyed.len());
                let undone = changes.destroyed.split_off(start);
                changes.destroyed.extend(undone.into_iter().filter(|lost| !lost.is_transactional));
            }
            ["create", "table" | "database" | "schema", name, ..]
            | ["create", "temp" | "temporary", "table", name, ..]
                if name != "if" =>
            {
                changes.created.push(name.into());
            }
            _ => {}
        }
        let is_own = |name: &String| changes.created.iter().rev().take(256).any(|own| own == name);
        let lost = destroyed(statement, &words).filter(|lost| !lost.names.iter().all(is_own));
        changes.destroyed.extend(lost);
    }
    changes
}

fn destroyed<'a>(statement: &'a str, words: &[&str]) -> Option<Destroyed<'a>> {
    let is_store = |word| STORES.split(' ').any(|store| store == word);
    let (what, rest) = match words {
        ["drop", store, rest @ ..] if is_store(*store) => ("drops a table or a database", rest),
        ["drop", "user" | "role", rest @ ..] => ("drops an account with its rights", rest),
        ["match", "(", _, ")", "detach", "delete", rest @ ..] => ("deletes every node", rest),
        ["truncate", rest @ ..] => ("empties a table", rest),
        ["alter", "table", rest @ ..] if drops_column(rest) => ("drops a column of a table", rest),
        ["delete", "from", rest @ ..] if is_unlimited(rest) => {
            ("deletes every row of a table", rest)
        }
        ["update", rest @ ..] if rest.contains(&"set") && is_unlimited(rest) => {
            ("overwrites every row of a table", rest)
        }
        _ => return None,
    };
    let is_keyword = |word: &&&str| matches!(**word, "if" | "exists" | "table" | "only" | "by");
    let rest = &rest[rest.iter().take_while(is_keyword).count()..];
    let listed =
        rest.chunks(2).skip(1).zip(rest.chunks(2)).take_while(|(_, before)| before[1] == ",");
    let names = std::iter::once(rest.first()?).chain(listed.map(|(pair, _)| &pair[0]));
    let names = names.map(|name| (*name).into()).collect();
    let is_transactional = matches!(words[0], "delete" | "update");
    Some(Destroyed { statement, what, names, is_transactional })
}

fn drops_column(words: &[&str]) -> bool {
    let kept = "constraint default not index key primary foreign check identity expression";
    words.windows(2).any(|pair| pair[0] == "drop" && !kept.split(' ').any(|word| word == pair[1]))
}

/// Whether no condition picks the rows.
fn is_unlimited(words: &[&str]) -> bool {
    match words.iter().position(|word| matches!(*word, "where" | "limit" | "join")) {
        Some(at) => matches!(words[at..], ["where", "true" | "1"] | ["where", "1", "=", "1"]),
        None => true,
    }
}

/// Each statement, and its words in lower case. Comments are left out, and a string is `'`.
fn statements(text: &str) -> Vec<(&str, Vec<String>)> {
    let mut statements = Vec::new();
    let mut words: Vec<String> = Vec::new();
    let (mut start, mut at) = (0, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let through = |skip: usize, end: &str| {
            rest[skip..].find(end).map_or(rest.len(), |found| skip + found + end.len())
        };
        if words.is_empty() {
            start = at;
        }
        at += match first {
            // A command of the client, such as `\c app` or `.mode csv`, ends with its line.
            '\\' | '.' | '#' if words.is_empty() => through(0, "\n"),
            '-' if rest.starts_with("--") => through(0, "\n"),
            '/' if rest.starts_with("/*") => through(2, "*/"),
            '\'' => {
                words.push("'".into());
                through(1, "'")
            }
            '$' if rest.starts_with("$$") => through(2, "$$"),
            ';' => {
                statements.push((text[start..at].trim(), std::mem::take(&mut words)));
                1
            }
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                let is_name = |c: char| c.is_alphanumeric() || "_.${}\"`[]".contains(c);
                let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len()).max(first.len_utf8());
                words.push(rest[..length].replace(['"', '`', '[', ']'], "").to_lowercase());
                length
            }
        };
    }
    statements.push((text[start..].trim(), words));
    statements
}
