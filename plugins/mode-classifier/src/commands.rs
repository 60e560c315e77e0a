//! The owner's `/direction` commands.

use crate::direction::{Direction, Directions};

const DROP: &str = "direction drop NUMBER";
const REPLACE: &str = "direction replace NUMBER TEXT";
const CLEAR: &str = "direction clear";

pub const USAGES: &[(&str, &str)] = &[
    ("direction status", "list the directions that hold in this conversation"),
    (REPLACE, "put this direction in place of that one"),
    (DROP, "withdraw one direction"),
    (CLEAR, "withdraw every direction"),
];

pub fn run(directions: &mut Directions, usage: &str, argument: &str) -> String {
    let done = match usage {
        DROP | REPLACE => {
            let (number, text) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
            match number.parse().ok().and_then(|number| directions.remove(number)) {
                None => "No direction has that number. ".into(),
                Some(old) if usage == DROP => format!("Dropped direction {}. ", old.number),
                Some(old) => {
                    let new = directions.add(Direction::new(text, old.settles));
                    format!("Direction {new} replaces direction {}. ", old.number)
                }
            }
        }
        CLEAR => {
            directions.clear();
            String::new()
        }
        _ => String::new(),
    };
    let line = |held: &Direction| format!("\n{}. {}", held.number, held.text);
    match directions.all() {
        [] => format!("{done}No direction holds in this conversation."),
        all => format!("{done}These directions hold:{}", all.iter().map(line).collect::<String>()),
    }
}
