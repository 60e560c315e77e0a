use fastrand::Rng;

use super::{changes, changes_nothing, describe, reads, rounds, rows};
use crate::{Access, Effect};

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', "'\\''"))
}

fn nest(rng: &mut Rng, command: &str, levels: usize) -> String {
    let places = rows(include_str!("places.txt"));
    (0..levels).fold(command.to_owned(), |inner, _| {
        let place = rng.choice(&places).unwrap();
        place.replace('¶', &quote(&inner)).replacen('§', &inner, 1)
    })
}

#[test]
fn a_change_is_one_wherever_it_stands() {
    let mut rng = Rng::with_seed(1);
    let changes = changes();
    for _ in 0..rounds(600) {
        // The last rows are no scripts, and could close a quote or a bracket around them.
        let change = &changes[rng.usize(..changes.len() - 2)];
        let levels = rng.usize(1..4);
        let command = nest(&mut rng, change, levels);
        assert!(!changes_nothing(&describe(&command)), "{command}");
    }
}

#[test]
fn a_plain_read_is_one_wherever_it_stands() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..rounds(200) {
        let read = rng.choice(["git status -s", "sed -n '1,5p' a | sort", "grep \"a b\" c 2>&1"]);
        let levels = rng.usize(1..4);
        let command = nest(&mut rng, read.unwrap(), levels);
        assert!(describe(&command).is_local_read(), "{command}");
    }
}

#[test]
fn quoting_does_not_change_a_word() {
    let mut rng = Rng::with_seed(3);
    let letters: Vec<char> = "ab-=/ ;|&<>()#*{},'\"\\$`é😀\t".chars().collect();
    let mut understood = 0;
    for _ in 0..rounds(400) {
        let word: String = (0..rng.usize(1..8)).map(|_| rng.choice(&letters).unwrap()).collect();
        let spell = |letter: char| match rng.u8(..3) {
            0 => format!("\\{letter}"),
            1 if "\"\\$`".contains(letter) => format!("\"\\{letter}\""),
            1 => format!("\"{letter}\""),
            _ => quote(&letter.to_string()),
        };
        let command = format!("echo {} end", word.chars().map(spell).collect::<String>());
        let call = describe(&command);
        if !call.has_tag("unparsed") {
            understood += 1;
            assert_eq!(call.segments[0].argv, ["echo", &word, "end"], "{command}");
        }
    }
    assert!(understood > rounds(400) * 8 / 10, "{understood}");
}

#[test]
fn mutated_commands_give_consistent_facts() {
    let mut rng = Rng::with_seed(4);
    let rows = [reads(), changes()].concat();
    let fragments = [
        "'",
        "\"",
        "`",
        "\\",
        "$",
        "$(",
        "${",
        "$((",
        ")",
        "}",
        "{",
        "(",
        "[[",
        "]]",
        "<<",
        "<<E\n",
        "\nE\n",
        "\n",
        "\r",
        "\0",
        "\\\n",
        ";",
        "&",
        "|",
        "#",
        " ",
        "-",
        "--",
        "=",
        "é",
        "\u{10ffff}",
    ];
    for _ in 0..rounds(3000) {
        let mut command = rng.choice(&rows).unwrap().clone();
        for _ in 0..rng.usize(1..5) {
            let at = command.floor_char_boundary(rng.usize(..=command.len()));
            let end = command.floor_char_boundary(at + rng.usize(..4));
            match rng.u8(..4) {
                0 => command.replace_range(at..end, ""),
                1 => command.insert_str(at, rng.choice(&rows).unwrap()),
                _ => command.replace_range(at..end, rng.choice(fragments).unwrap()),
            }
        }
        let call = std::panic::catch_unwind(|| describe(&command));
        let call = call.unwrap_or_else(|_| panic!("{command:?}"));
        let strongest = call.segments.iter().map(|segment| segment.effect).max();
        assert_eq!(call.effect, strongest.unwrap_or(Effect::Read), "{command:?}");
        assert!(!call.has_tag("unparsed") || call.effect == Effect::Execute, "{command:?}");
        let writes = call.paths.iter().any(|used| used.access != Access::Read);
        assert!(!(writes && changes_nothing(&call)), "{command:?}");
    }
}

#[test]
fn input_past_a_limit_is_refused_on_a_small_stack() {
    let nested = |open: &str, close: &str| format!("{}ls{}", open.repeat(5000), close.repeat(5000));
    let commands = [
        nested("$(", ")"),
        nested("( ", " )"),
        nested("echo \"$(", ")\""),
        nested("{ ", "; }"),
        nested("if ls; then ", "; fi"),
        nested("ls && ", ""),
        nested("ls | ", ""),
        nested("ls; ", ""),
        nested("env ", ""),
        nested("eval ", ""),
        nested("find -exec ", ""),
        nested("cat <<E ", ""),
        nested("echo ${a:-", "}"),
        nested("a=(", ")"),
        format!("{}ls{}", "echo $(".repeat(200), ")".repeat(200)),
        format!("{}ls", "ls && ".repeat(400)),
        format!("echo {}", "{a,b,c,d,e,f,g,h} ".repeat(2000)),
        format!("echo {}", "a".repeat(8 << 20)),
    ];
    let check = move || {
        for command in commands {
            let call = describe(&command);
            assert!(call.has_tag("unparsed"), "{}", &command[..40]);
            assert_eq!(call.effect, Effect::Execute);
            assert!(serde_json::to_string(&call).unwrap().len() < 1 << 20, "{}", &command[..40]);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_long_file_in_a_here_document_is_still_understood() {
    let call =
        describe(&format!("cat > big.txt <<'EOF'\n{}EOF", "a line; $(of) `text`\n".repeat(9000)));
    assert_eq!((call.effect, call.paths[0].path.as_str()), (Effect::Write, "/served/app/big.txt"));
}
