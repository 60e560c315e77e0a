//! The owner's `/direction` commands.

use crate::direction::{Direction, Directions};

const DROP: &str = "direction drop NUMBER";
const REPLACE: &str = "direction replace NUMBER TEXT";
const KEEP: &str = "direction keep NUMBER";
const CLEAR: &str = "direction clear";

pub const USAGES: &[(&str, &str)] = &[
    ("direction status", "list the directions that hold in this conversation"),
    (REPLACE, "put this direction in place of that one"),
    (KEEP, "make one direction hold in every conversation, until it is dropped"),
    (DROP, "withdraw one direction"),
    (CLEAR, "withdraw every direction"),
];

/// Does what the command says, and lists the directions. Each holds for `hours`.
pub fn run(directions: &mut Directions, hours: u32, usage: &str, argument: &str) -> String {
    let done = match usage {
        DROP | REPLACE | KEEP => change(directions, usage, argument),
        CLEAR => {
            directions.remove_if(|_| true);
            String::new()
        }
        _ => String::new(),
    };
    let line = |held: &Direction| {
        let term = match held.is_kept {
            true => "kept".into(),
            false => format!("for {} h more", held.hours_left(hours)),
        };
        format!("\n{}. {} ({term})", held.number, held.text)
    };
    match directions.all() {
        [] => format!("{done}No direction holds in this conversation."),
        all => format!("{done}These directions hold:{}", all.iter().map(line).collect::<String>()),
    }
}

fn change(directions: &mut Directions, usage: &str, argument: &str) -> String {
    let (number, text) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
    let number = number.trim_matches(['#', '.']).parse().ok();
    let Some(old) = directions.all().iter().find(|held| Some(held.number) == number).cloned()
    else {
        return "No direction has that number. ".into();
    };
    if usage == KEEP {
        return match directions.keep(old.number) {
            true => format!("Direction {} now holds in every conversation. ", old.number),
            false => "No more directions can be kept. Drop one first. ".into(),
        };
    }
    directions.remove_if(|held| held.number == old.number);
    if usage == DROP {
        return format!("Dropped direction {}. ", old.number);
    }
    let mut new = Direction::new(text, old.settles);
    new.is_kept = old.is_kept;
    format!("Direction {} replaces direction {}. ", directions.add(new), old.number)
}
