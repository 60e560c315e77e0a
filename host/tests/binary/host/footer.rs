use serde_json::json;

use crate::support::{Home, rogue};

#[test]
fn any_text_keeps_its_words_and_gets_the_footer_once() {
    const PIECES: [&str; 12] = [
        "word ",
        "\n",
        "\n\n",
        "[aside]",
        "[",
        "]",
        "```",
        "“é” 🙂",
        "\r\n",
        "  ",
        "[one]",
        "\n\n[two lines]",
    ];
    let home = Home::new(&format!(
        "bundles = []\n{}settings.note = 'one'\n{}settings.note = \"two\\nlines\"",
        rogue("a"),
        rogue("b")
    ));
    let (mut server, mut random) = (home.serve(), fastrand::Rng::with_seed(7));
    for round in 0..300 {
        let text: String = ["Start "]
            .into_iter()
            .chain((0..random.usize(..10)).map(|_| PIECES[random.usize(..12)]))
            .collect();
        // With a known run, with only a session, and with nothing to remember the first pass by.
        let session = ["known", "bare", ""][round % 3];
        let mut pass = |hook: &str, text: &str| {
            let outcome = server.send(json!({ "hook": hook, "session": session, "text": text }));
            outcome["text"].as_str().unwrap_or(text).to_owned()
        };
        if session == "known" {
            pass("before_prompt_build", "go");
        }
        let once = pass("message_sending", &text);
        assert!(once.starts_with(text.trim_end()), "{text:?} became {once:?}");
        let footer: Vec<&str> = once.trim_end().rsplit("\n\n").next().unwrap().lines().collect();
        assert!(
            footer.contains(&"[one]") && footer.contains(&"[two lines]"),
            "{text:?} became {once:?}"
        );
        assert_eq!(pass("message_sending", &once), once, "a second pass of {text:?}");
    }
}
