//! The ways to spell one command, so that a pattern need not foresee them.

use hookgate_sdk::Command;

/// The command as written, and then each normal form that differs from that.
pub fn all(command: &Command) -> Vec<String> {
    let mut forms = vec![command.segment.argv.join(" ")];
    if command.name.is_empty() {
        return forms;
    }
    // Where no subcommand is known, only an option with its value attached is sure to end there.
    let is_leading = |word: &&String| command.name.len() == 1 && is_option_with_value(word);
    let arguments = command.arguments.iter().skip_while(is_leading);
    let normal = Vec::from_iter(command.name.iter().chain(arguments).cloned());
    let split = Vec::from_iter(normal.iter().flat_map(|word| options_in(word, command)));
    for form in [without_folder(command).join(" "), normal.join(" "), split.join(" ")] {
        if !forms.contains(&form) {
            forms.push(form);
        }
    }
    forms
}

/// Its words, with `git` for `/usr/bin/git`.
pub fn without_folder<'c>(command: &'c Command) -> Vec<&'c str> {
    let rest = command.segment.argv.iter().skip(1).map(String::as_str);
    command.segment.program().into_iter().chain(rest).collect()
}

fn is_option_with_value(word: &str) -> bool {
    word.starts_with('-') && word.contains('=')
}

/// `-u` and `-f` for `-uf`. Any other word stays as it is.
fn options_in(word: &String, command: &Command) -> Vec<String> {
    let is_cluster = |letters: &&str| {
        command.joins_options
            && !letters.is_empty()
            && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !command.operands.contains(word)
    };
    match word.strip_prefix('-').filter(is_cluster) {
        Some(letters) => letters.chars().map(|letter| format!("-{letter}")).collect(),
        None => vec![word.clone()],
    }
}
