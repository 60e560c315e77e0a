//! Whether the owner's words name a value, whole: `bob@x.co` is not in `bob@x.com`.

use crate::{dates, glob};

pub fn names(text: &str, kind: &str, value: &str) -> bool {
    let lower = || text.to_ascii_lowercase();
    match kind {
        "amount" => names_amount(text, value),
        "date" if dates::is_day(value) => dates::names(text, value),
        "secret" | "path" => occurrences(text, value).next().is_some(),
        "url" => links(text).any(|link| is_same_url(link, value)),
        "host" => links(text).any(|link| glob::host_of(link).eq_ignore_ascii_case(value)),
        "iban" | "phone" => names_spaced(&lower(), value),
        "project" => names_project(&text.to_lowercase(), value),
        _ if kind.ends_with("_id") => names_id(text, value),
        "email" => occurrences(&lower(), value).next().is_some(),
        _ => occurrences(&text.to_lowercase(), value).next().is_some(),
    }
}

/// Where `value` stands with nothing joined to either end.
fn occurrences<'a>(text: &'a str, value: &'a str) -> impl Iterator<Item = usize> {
    let joins =
        |c: char| (c.is_alphanumeric() && !is_unspaced(c)) || matches!(c, '_' | '@' | '-' | '+');
    text.match_indices(value).map(|(at, _)| at).filter(move |&at| {
        let (before, after) = (&text[..at], &text[at + value.len()..]);
        // `@bob` names bob; `eve@bob` does not.
        let before = before.strip_suffix('@').unwrap_or(before);
        let after = after.strip_prefix('.').unwrap_or(after);
        !before.ends_with(joins) && !before.ends_with('.') && !after.starts_with(joins)
    })
}

/// The links in a text, without their schemes.
fn links<'t>(text: &'t str) -> impl Iterator<Item = &'t str> {
    let words = text.split(|c: char| c.is_whitespace() || "<>\"'`()[]".contains(c));
    // Some languages put no space around a link, though one may hold their letters.
    let within = |word: &'t str| word.split(is_unspaced).filter(move |part| *part != word);
    words.flat_map(move |word| [word].into_iter().chain(within(word))).filter_map(|word| {
        let word = word.trim_end_matches(['.', ',', '!', '?', ';', ':', '*', '/']);
        // To mention `setup.py` is not to name a web site.
        let is_site =
            word.starts_with("www.") || word.ends_with(".com") || word.contains(['/', ':']);
        word.split_once("://").map(|(_, rest)| rest).or(is_site.then_some(word))
    })
}

fn is_same_url(link: &str, url: &str) -> bool {
    let (host, path) = url.split_at(url.find('/').unwrap_or(url.len()));
    link.strip_suffix(path).is_some_and(|own| own.eq_ignore_ascii_case(host))
}

/// The ticket `OPS-12` names its project.
fn names_project(text: &str, key: &str) -> bool {
    let is_ticket = |word: &str| {
        word.rsplit_once('-')
            .is_some_and(|(own, number)| own == key && number.parse::<u32>().is_ok())
    };
    occurrences(text, key).next().is_some()
        || text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_')).any(is_ticket)
}

/// A short number is an id only if it is called one.
fn names_id(text: &str, id: &str) -> bool {
    let distinctive = id.len() >= 8 && id.contains(|c: char| c.is_ascii_digit());
    occurrences(text, id).any(|at| {
        let before = &text[..at];
        let label = before.trim_end_matches([' ', ':', '=', '#', '\'', '"', '`']);
        let word = label.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        distinctive || before.ends_with('#') || word.eq_ignore_ascii_case("id")
    })
}

/// People write account and phone numbers in groups.
fn names_spaced(text: &str, value: &str) -> bool {
    let groups: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '+')
        .filter(|group| !group.is_empty())
        .collect();
    (0..groups.len()).any(|first| {
        let mut rest = Some(value);
        let left = groups[first..].iter().map_while(|group| {
            rest = rest?.strip_prefix(group);
            rest
        });
        left.into_iter().any(str::is_empty)
    })
}

/// `amount` has no grouping and no needless zeros. The parts of a date or an id are no amounts.
fn names_amount(text: &str, amount: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && !".,-:/".contains(c)).any(|word| {
        let number = word.trim_end_matches(['.', ',', ':']).replace(',', "");
        let number = match number.split_once('.') {
            Some(_) => number.trim_end_matches('0').trim_end_matches('.'),
            None => &number,
        };
        number == amount
            && word.split(',').skip(1).all(|group| group.is_empty() || group.len() >= 3)
    })
}

/// A letter of Thai, Chinese, Japanese or Korean, after whose words no space need stand.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}' | '\u{2e80}'..)
}
