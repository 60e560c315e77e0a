use super::{Prose, lines, scan, window, words};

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
    use super::key::{key_of, short_word};

    for (at, byte) in (0..8).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
        let mut bytes = *b"aZ09zAb ";
        bytes[at] = byte;
        let length = bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let word = str::from_utf8(&bytes[..length]).unwrap();
        let is_word = length > 0 && bytes.get(length) == Some(&b' ');
        assert_eq!(short_word(bytes), is_word.then(|| (length, key_of(word))), "{bytes:?}");
    }
}
