//! What a command's words say by themselves, whether or not its program has an entry.

use super::word::Word;
use crate::tables::matches_any;

const TAGS: &str = include_str!("../../data/tags.txt");
const VERSIONS: &str = include_str!("../../data/versions.txt");

/// How the names of variables that hold a secret end.
const SECRET_ENDINGS: &str = "*TOKEN|*SECRET|*PASSWORD|*PASSWD|*PASSPHRASE|*_PASS|*_PWD|*_PAT|\
    *_KEY|*APIKEY|*_CREDENTIAL|*_DSN|*DATABASE_URL|*SECRET_KEY_BASE";
const NO_SECRETS: [&str; 5] = ["PUBLIC", "PUBLISHABLE", "CACHE", "PROJECT_KEY", "ISSUE_KEY"];
/// Inline code that prints the environment.
const DUMPS: [&str; 4] =
    ["print(os.environ)", "print(dict(os.environ))", "log(process.env)", "stringify(process.env"];

fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split_once(' '))
}

/// Every tag in `data/tags.txt`.
pub fn all_tags() -> impl Iterator<Item = &'static str> {
    rows(TAGS).map(|(tag, _)| tag)
}

/// The tags for a program with these words of its own. A wrapper's command is not among them.
pub(super) fn tags(program: &str, words: &[Word], wraps: bool) -> Vec<&'static str> {
    let fits = |phrase: &str| {
        let mut parts = phrase.split(' ');
        let has = |part: &str| words.iter().any(|word| matches_any(part, &word.text));
        let mut rest = words.iter();
        parts.next().is_some_and(|programs| matches_any(programs, program))
            && parts.all(|part| match part.strip_prefix('!') {
                Some(absent) => !has(absent),
                None if part.starts_with('-') => has(part),
                None => rest.any(|word| matches_any(part, &word.text)),
            })
    };
    let listed = rows(TAGS).filter(|(_, phrase)| fits(phrase)).map(|(tag, _)| tag);
    listed.chain((!wraps && prints_environment(program, words)).then_some("environment")).collect()
}

/// Whether the command only asks for the program's version or its help.
pub(super) fn asks_version(program: &str, words: &[Word]) -> bool {
    let [word] = words else { return false };
    let is_usual = matches!(word.exact(), Some("--version" | "--help"));
    rows(VERSIONS).any(|(own, programs)| {
        (is_usual || word.exact() == Some(own)) && matches_any(programs, program)
    })
}

fn prints_environment(program: &str, words: &[Word]) -> bool {
    let mut names = words.iter().map(|word| &word.text[..]).filter(|name| !name.starts_with('-'));
    match program {
        "set" => words.is_empty(),
        "env" => !words.iter().any(|word| word.text == "-i"),
        "printenv" => names.clone().next().is_none() || names.any(names_secret),
        "echo" | "printf" => words.iter().any(|word| word.dynamic && expands_secret(&word.text)),
        "git" | "gh" | "grep" | "rg" => false,
        _ => words.iter().any(|word| DUMPS.iter().any(|dump| word.text.contains(dump))),
    }
}

/// Whether `export`, `declare` or `typeset` with these words prints variables.
pub(super) fn lists_variables<'a>(mut words: impl Iterator<Item = &'a str>) -> bool {
    let is_lister = words.next().is_some_and(|name| matches_any("export|declare|typeset", name));
    let (options, names): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('-'));
    let shows_secret = options.contains(&"-p") && names.iter().copied().any(names_secret);
    is_lister
        && !options.iter().any(|option| option.contains(['f', 'F']))
        && (names.is_empty() || shows_secret)
}

/// `$API_KEY` and `${API_KEY:-none}`, but not `${API_KEY:+set}`, `${#API_KEY}` or `${API_KEY:0:4}`.
fn expands_secret(text: &str) -> bool {
    text.split('$').skip(1).any(|expansion| {
        let body = expansion.strip_prefix('{').unwrap_or(expansion);
        let end = body.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(body.len());
        let (name, rest) = body.split_at(end);
        let is_whole = body == expansion || matches_any("}*|-*|:-*|:?*|?*", rest);
        is_whole && names_secret(name)
    })
}

fn names_secret(variable: &str) -> bool {
    matches_any(SECRET_ENDINGS, variable) && !NO_SECRETS.iter().any(|part| variable.contains(part))
}
