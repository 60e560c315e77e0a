use super::gate::Gate;
use super::{Clauses, Prose, find_byte, lines, scan, scan_where, window, words};

/// Each sentence's unquoted words, as both readers see them.
fn read(text: &str) -> (Vec<String>, Vec<String>) {
    let mut scanned = Vec::new();
    scan(text, |sentence| {
        let own = sentence.tokens.iter().filter(|token| token.is_word() && !token.quoted);
        scanned.push(own.map(|token| token.text).collect::<Vec<_>>().join(" "));
    });
    scanned.retain(|sentence| !sentence.is_empty());
    let join =
        |words: &[super::Word]| words.iter().map(|word| word.text).collect::<Vec<_>>().join(" ");
    (scanned, Prose::new(text).sentences().map(|sentence| join(sentence.words)).collect())
}

#[test]
fn only_the_writers_own_words_are_prose() {
    let cases: [(&str, &[&str]); 13] = [
        ("One. Two!\r\nThree", &["One", "Two", "Three"]),
        ("A\n```rust\nhidden\n```\nB", &["A", "B"]),
        ("````\n```\nhidden\n```\n````\nA", &["A"]),
        ("- ```\n  hidden\n  ```\nA", &["A"]),
        ("```hidden``` a\nB", &["a", "B"]),
        ("A\n\n    hidden\n\nB", &["A", "B"]),
        ("- A\n\n    B", &["A", "B"]),
        ("> hidden\n\nA", &["A"]),
        ("A ``hid ` den`` b", &["A b"]),
        ("A \"hidden\" b “hidden” c 'it's hidden' d", &["A b c d"]),
        ("A 27\" screen and a 32\" one can’t 'fit", &["A 27 screen and a 32 one can’t fit"]),
        ("See https://example.com/a?b=c. Then go", &["See", "Then go"]),
        ("Ask Dr. Who vs. them", &["Ask Dr Who vs them"]),
    ];
    for (text, expected) in cases {
        let (scanned, prose) = read(text);
        assert_eq!(scanned, expected, "scan of {text:?}");
        assert_eq!(prose, expected, "prose of {text:?}");
    }
}

#[test]
fn scanning_follows_wrapped_lines_tags_and_table_cells() {
    assert_eq!(
        read("It does not\nwork here\nNext point").0,
        ["It does not work here", "Next point"]
    );
    assert_eq!(read("<p class=x>One</p> a<b").0, ["One a b"]);
    assert_eq!(read("| One | two |").0, ["One", "two"]);
}

#[test]
#[expect(clippy::disallowed_methods, reason = "the unchecked methods are under test")]
fn patterns_match_in_both_directions() {
    let mut visited = false;
    scan("Well, it’s the very best plan.", |sentence| {
        visited = true;
        assert_eq!(sentence.starts(2, "it 's ?not the * plan ."), Some(8));
        assert_eq!(sentence.ends(7, "is|'s the * best"), Some(3));
        assert_eq!(sentence.starts(0, "well * it"), None);
        assert_eq!(sentence.spells(5, "VERY best"), Some(7));
        assert_eq!(sentence.spells(5, "very be"), None);
    });
    assert!(visited);
}

#[test]
fn a_window_stops_at_the_ends_of_the_text() {
    assert_eq!(window("a\nb\nc\nd", 1, 1).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(window("a\nb\nc\nd", 3, u32::MAX).count(), 4);
}

#[test]
fn every_token_of_any_text_is_where_it_says() {
    const PIECES: [&str; 28] = [
        "word", "can’t", "é", "字", "😀", " ", " ", " ", "\n", "\r\n", "`", "``", "```", "\"", "'",
        "“", "”", "’", ".", "?", "-", "|", "](", ")", "://", "> ", "1. ", "    ",
    ];
    let mut seed = 7_u64;
    let mut piece = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        PIECES[(seed >> 33) as usize % PIECES.len()]
    };
    for _ in 0..3000 {
        let text: String = (0..30).map(|_| piece()).collect();
        let line_of = |start: usize| text[..start].matches('\n').count() as u32 + 1;
        scan(&text, |sentence| {
            for token in sentence.tokens {
                assert!(text[token.start..].starts_with(token.text), "{text:?}");
                assert_eq!(token.line, line_of(token.start), "{text:?}");
            }
        });
        for sentence in Prose::new(&text).sentences() {
            assert!(
                sentence.words.iter().all(|word| line_of(word.start) == sentence.line),
                "{text:?}"
            );
        }
        assert!(words(&text).iter().all(|word| &text[word.start..word.end()] == word.text));
        assert!(lines(&text).all(|line| &text[line.bytes()] == line.text));
    }
}

#[test]
fn the_short_way_to_a_key_agrees_with_the_long_one() {
    use super::key::{key_of, word_start};

    for (at, byte) in (0..8).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
        let mut bytes = *b"aZ09zAb ";
        bytes[at] = byte;
        let length = bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let word = str::from_utf8(&bytes[..length]).unwrap();
        assert_eq!(word_start(bytes), (length, key_of(word)), "{bytes:?}");
    }
}

/// Seeded texts of these pieces.
fn texts(pieces: &[&str], length: usize) -> impl Iterator<Item = String> {
    let mut seed = 11_u64;
    let mut piece = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        pieces[(seed >> 33) as usize % pieces.len()]
    };
    (0..3000).map(move |_| (0..length).map(|_| piece()).collect())
}

#[test]
fn skipping_paragraphs_changes_no_sentence_of_the_others() {
    let pieces = [
        "word ", "Word", "7", " ", ". ", "\n", "\n\n", "\n- ", "\n# ", "\n---\n", "\n🙂\n",
        "\n```\n", "`", "\"", "|",
    ];
    let mut compared = 0;
    for text in texts(&pieces, 40) {
        let keep = |kept: &mut Vec<String>, sentence: &Clauses| {
            if sentence.tokens.iter().any(|token| token.text.contains('7')) {
                let before = sentence.previous().tokens;
                kept.push(format!("{before:?} {:?} {}", sentence.tokens, sentence.heading));
            }
        };
        let (mut all, mut some) = (Vec::new(), Vec::new());
        scan(&text, |sentence| keep(&mut all, sentence));
        scan_where(&text, |part| part.contains('7'), |sentence| keep(&mut some, sentence));
        assert_eq!(some, all, "{text:?}");
        compared += all.len();
    }
    assert!(compared > 1000);
    scan_where("One.\n\nTwo 7.", |part| part.contains('7'), |own| assert_eq!(own.at(0).line, 3));
}

#[test]
#[expect(clippy::disallowed_methods, reason = "the patterns are made at run time")]
fn a_gate_admits_every_match() {
    let elements = ["a ", "b|c ", "?a ", "?c|, ", "* ", ". ", "? ", "longer-than-eight "];
    let words = ["A ", "b ", "c ", ", ", "? ", "other ", "`a` ", "Longer-than-eight "];
    let (mut matches, mut refusals) = (0, 0);
    for (number, (pattern, text)) in texts(&elements, 3).zip(texts(&words, 12)).enumerate() {
        let pattern = Vec::from_iter(pattern.split(' ').take(number % 4)).join(" ");
        let (forwards, backwards) = (Gate::of(&pattern, true), Gate::of(&pattern, false));
        scan(&text, |sentence| {
            for at in 0..=sentence.tokens.len() {
                let (end, start) = (sentence.starts(at, &pattern), sentence.ends(at, &pattern));
                assert_eq!(sentence.__starts(at, &(&pattern, forwards)), end, "{pattern}");
                assert_eq!(sentence.__ends(at, &(&pattern, backwards)), start, "{pattern}");
                matches += usize::from(end.is_some());
                refusals += usize::from(!forwards.admits(sentence.at(at)));
            }
        });
    }
    assert!(matches > 1000 && refusals > 1000);
}

#[test]
fn a_byte_is_found_wherever_it_stands() {
    for text in texts(&["abc", "/", ":", "°", "¹", "🙂", " word ", "xyz", "0", "9"], 8) {
        assert_eq!(find_byte(&text, b'0'..=b'9'), text.find(|c: char| c.is_ascii_digit()));
        assert_eq!(find_byte(&text, b'/'..=b'/'), text.find('/'));
    }
}

#[test]
fn the_short_way_to_a_letter_agrees_with_unicode() {
    for sign in '\0'..=char::MAX {
        let found = super::words::letter(sign.encode_utf8(&mut [0; 4]), 0);
        assert_eq!(found, sign.is_alphanumeric().then(|| sign.len_utf8()), "{sign}");
    }
}
