//! Finds the arguments that a catalogue entry names.

use serde_json::Value;

/// The values of an argument. `job.delivery.to` looks inside objects, and through lists of them.
pub fn select<'a>(args: &'a Value, name: &str) -> Vec<&'a Value> {
    spellings(name).flat_map(|name| select_exactly(args, &name)).collect()
}

/// Some tools take `media_url` for `mediaUrl`.
pub fn spellings(name: &str) -> impl Iterator<Item = String> + use<> {
    let snake = Some(snake_case(name)).filter(|snake| snake != name);
    [name.to_owned()].into_iter().chain(snake)
}

pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        snake.extend((after_lower && letter.is_ascii_uppercase()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
        after_lower = letter.is_ascii_lowercase();
    }
    snake
}

fn select_exactly<'a>(args: &'a Value, name: &str) -> Vec<&'a Value> {
    match (args, args.get(name), name.split_once('.')) {
        (Value::Array(items), ..) => {
            items.iter().flat_map(|item| select_exactly(item, name)).collect()
        }
        (_, Some(Value::Null), _) | (_, None, None) => Vec::new(),
        (_, Some(value), _) => vec![value],
        (_, None, Some((outer, inner))) => select_exactly(&args[outer], inner),
    }
}

pub fn strings<'a>(args: &'a Value, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let items = |value: &'a Value| value.as_array().map_or(std::slice::from_ref(value), |all| all);
    select(args, name).into_iter().flat_map(items).filter_map(Value::as_str)
}

/// Models fill in optional arguments with empty values, which tools treat as left out.
pub fn is_given(args: &Value, name: &str) -> bool {
    select(args, name).into_iter().any(|value| match value {
        Value::Null => false,
        Value::Bool(set) => *set,
        Value::Number(_) => true,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    })
}
