//! Writes TOML for review: one key to a line and in a fixed order, so that a diff shows one change
//! as one line.

use anyhow::Result;
use toml_edit::{Array, ArrayOfTables, Item, Table, Value};

/// A longer list gets a line for each item.
const MAX_LIST_WIDTH: usize = 60;

/// The table at `key`, which is added if missing, and given a header if inline.
pub fn table_at<'a>(parent: &'a mut Table, key: &str) -> &'a mut Table {
    if !parent.get(key).is_some_and(Item::is_table) {
        let mut table =
            parent.remove(key).and_then(|old| old.into_table().ok()).unwrap_or_default();
        table.set_implicit(true);
        parent.insert(key, table.into());
    }
    parent[key].as_table_mut().expect("it was just made a table")
}

/// Sets `key`. A value that is the same and already laid out stays as written, with its comments.
pub fn set(table: &mut Table, key: &str, value: &toml::Value) -> Result<()> {
    let new = item(value)?;
    if let Some(old) = table.get_mut(key) {
        let mut alone = toml_edit::DocumentMut::new();
        alone["key"] = old.clone();
        let is_same = alone.to_string().parse::<toml::Table>()?.get("key") == Some(value);
        match (old.is_value(), new.is_value()) {
            (false, _) | (_, true) if is_same => return Ok(()),
            (true, true) => {
                *old = new;
                return Ok(());
            }
            _ => drop(table.remove(key)),
        }
    }
    table.insert(key, new);
    Ok(())
}

fn item(value: &toml::Value) -> Result<Item> {
    Ok(match value {
        toml::Value::Table(keys) => table(keys)?.into(),
        toml::Value::Array(items)
            if !items.is_empty() && items.iter().all(toml::Value::is_table) =>
        {
            let tables = items.iter().filter_map(toml::Value::as_table).map(table);
            tables.collect::<Result<ArrayOfTables>>()?.into()
        }
        other => {
            let mut value: Value = other.to_string().parse()?;
            if let Some(list) =
                value.as_array_mut().filter(|list| list.to_string().len() > MAX_LIST_WIDTH)
            {
                spread(list);
            }
            value.into()
        }
    })
}

/// `name` comes first, and the other keys in alphabetical order.
fn table(keys: &toml::Table) -> Result<Table> {
    let mut keys = Vec::from_iter(keys);
    keys.sort_by_key(|(key, _)| (*key != "name", *key));
    let mut table = Table::new();
    table.set_implicit(!keys.is_empty());
    for (key, value) in keys {
        table.insert(key, item(value)?);
    }
    Ok(table)
}

fn spread(list: &mut Array) {
    list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
}
