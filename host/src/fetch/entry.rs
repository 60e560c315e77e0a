//! Writes a bundle's address into the text of a config.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, Value, value};

use crate::config::bundle::{Address, BundleSource, is_url};

/// `text` with `address` in its `bundles`, which now holds `listed`. An entry for the same
/// repository and folder is changed in place, and keeps a key or ref that `address` leaves out.
pub fn add(text: &str, listed: &[&BundleSource], address: &Address) -> Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = body.parse()?;
    if !document.contains_key("bundles") {
        // Written as text, so that comments stay above the tables that they are about.
        let defaults = value(Array::from_iter(listed.iter().map(|source| source.as_str())));
        let gap = if body.trim().is_empty() { "" } else { "\n" };
        document = format!("bundles = {defaults}\n{gap}{body}").parse()?;
    }
    let same = listed.iter().enumerate().find_map(|(index, source)| {
        Some((index, source.address().filter(|old| old.is_same_place(address))?))
    });
    let old = same.map(|(_, old)| old.clone()).unwrap_or_default();
    let keys = [
        ("git", Some(address.git.clone())),
        ("path", address.path.clone()),
        ("ref", address.reference.clone().or(old.reference)),
        ("key", address.key.clone().or(old.key)),
    ];
    let keys = Vec::from_iter(keys.into_iter().filter_map(|(key, text)| Some((key, text?))));
    match (&mut document["bundles"], same) {
        (Item::ArrayOfTables(tables), Some((index, _))) => {
            tables.get_mut(index).context("it is listed")?.extend(keys);
        }
        (Item::ArrayOfTables(tables), None) => tables.push(Table::from_iter(keys)),
        (list, _) => {
            let list = list.as_array_mut().context("`bundles` is no list")?;
            let is_bare = keys.len() == 1 && is_url(&address.git);
            let entry: Value =
                if is_bare { (&address.git).into() } else { InlineTable::from_iter(keys).into() };
            match same {
                Some((index, _)) => drop(list.replace(index, entry)),
                None => push_on_own_line(list, entry),
            }
        }
    }
    let mut edited = document.to_string();
    if text.contains("\r\n") {
        edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Ok(format!("{}{edited}", &text[..text.len() - body.len()]))
}

/// A comment after the last entry stays on that entry's line.
fn push_on_own_line(list: &mut Array, entry: Value) {
    let text = |raw: Option<&toml_edit::RawString>| {
        raw.and_then(|raw| raw.as_str()).unwrap_or("").to_owned()
    };
    let is_one_line = !list.to_string().trim().contains('\n');
    let mut after = String::new();
    if let Some(last) = list.iter_mut().last() {
        after = text(last.decor().suffix());
        last.decor_mut().set_suffix("");
    }
    after += &text(Some(list.trailing()));
    if is_one_line && let Some(first) = list.get_mut(0) {
        first.decor_mut().set_prefix("\n  ");
    }
    let indent = list.get(0).map(|first| text(first.decor().prefix())).unwrap_or_default();
    let indent = indent.rsplit_once('\n').map_or("  ", |(_, indent)| indent);
    list.push_formatted(entry.decorated(format!("{}\n{indent}", after.trim_end()), ""));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://git.example/a.git";

    fn added(text: &str, listed: &[BundleSource], address: Address) -> String {
        add(text, &Vec::from_iter(listed), &address).unwrap()
    }

    fn bare() -> Address {
        Address { git: URL.into(), ..Address::default() }
    }

    #[test]
    fn the_rest_of_the_file_stays() {
        for (before, after) in [
            ("", "bundles = [\n  \"safety\",\n  URL,\n]\n"),
            ("# Log\n[log]\n", "bundles = [\n  \"safety\",\n  URL,\n]\n\n# Log\n[log]\n"),
            ("# A\nbundles = ['safety'] # B\n", "# A\nbundles = [\n  'safety',\n  URL,\n] # B\n"),
            ("bundles = [\n\t'safety', # A\n]\n", "bundles = [\n\t'safety', # A\n\tURL,\n]\n"),
            ("bundles = [\n 'safety' # A\n]\n", "bundles = [\n 'safety', # A\n URL,\n]\n"),
            ("\u{feff}bundles = []\r\n", "\u{feff}bundles = [\r\n  URL,\r\n]\r\n"),
        ] {
            let after = after.replace("URL", &format!("{URL:?}"));
            assert_eq!(added(before, &["safety".into()], bare()), after);
        }
    }

    #[test]
    fn adding_again_keeps_the_key() {
        let old = BundleSource::Git(Address { key: Some("K".into()), ..bare() });
        let text = format!("bundles = [{{ git = '{URL}', key = 'K' }}]\n");
        assert_eq!(
            added(&text, &[old], Address { reference: Some("v2".into()), ..bare() }),
            format!("bundles = [{{ git = \"{URL}\", ref = \"v2\", key = \"K\" }}]\n")
        );
    }
}
