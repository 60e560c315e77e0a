//! Patterns and lists that are checked and indexed at build time.

/// [`Token::is`](crate::text::Token::is), checked at build time.
///
/// ```
/// # extern crate hookgate_lang as hookgate_sdk;
/// use hookgate_sdk::{ends, is, starts, text};
///
/// text::scan("It's a fine plan.", |sentence| {
///     assert!(is!(sentence.at(1), "is|'s"));
///     assert_eq!(starts!(sentence, 2, "a|an * plan ."), Some(5));
///     assert_eq!(ends!(sentence, 2, ". it 's"), Some(0));
/// });
/// ```
///
/// ```compile_fail,E0080
/// hookgate_lang::text::scan("", |sentence| _ = hookgate_lang::is!(sentence.at(0), "it's"));
/// ```
#[macro_export]
macro_rules! is {
    ($token:expr, $words:expr $(,)?) => {
        $token.__has_key({
            use $crate::text::check::{count, keys, require, tokens};
            const __KEYS: &[u64] = &keys::<{ count($words) }>(require(tokens($words), $words)).0;
            __KEYS
        })
    };
}

/// Whether a [`Word`](crate::text::Word) is one of some words, such as `"is|it's"`, which are
/// checked at build time.
///
/// ```compile_fail,E0080
/// hookgate_lang::word_is!(hookgate_lang::text::words("a")[0], "trade-off");
/// ```
#[macro_export]
macro_rules! word_is {
    ($word:expr, $words:expr $(,)?) => {
        $word.__is_any(
            {
                use $crate::text::check::{count, keys, require, words};
                const __KEYS: &[u32] = &keys::<{ count($words) }>(require(words($words), $words)).1;
                __KEYS
            },
            $words,
        )
    };
}

/// [`Clauses::starts`](crate::text::Clauses::starts), checked at build time.
///
/// ```compile_fail,E0080
/// hookgate_lang::text::scan("", |sentence| _ = hookgate_lang::starts!(sentence, 0, "a |b"));
/// ```
#[macro_export]
macro_rules! starts {
    ($sentence:expr, $position:expr, $pattern:expr $(,)?) => {
        $sentence.__starts($position, $crate::__pattern!($pattern, true))
    };
}

/// [`Clauses::ends`](crate::text::Clauses::ends), checked at build time.
///
/// ```compile_fail,E0080
/// hookgate_lang::text::scan("", |sentence| _ = hookgate_lang::ends!(sentence, 0, "a ."));
/// ```
#[macro_export]
macro_rules! ends {
    ($sentence:expr, $position:expr, $pattern:expr $(,)?) => {
        $sentence.__ends($position, $crate::__pattern!($pattern, false))
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __pattern {
    ($pattern:expr, $forwards:literal) => {{
        use $crate::text::check::{pattern, require};
        const __TEXT: &str = require(pattern($pattern, $forwards), $pattern);
        const __PATTERN: &(&str, $crate::text::__Gate) =
            &(__TEXT, $crate::text::__Gate::of(__TEXT, $forwards));
        __PATTERN
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __check_entries {
    ($check:path, $($entry:literal $fault:literal)*) => {{
        let mut entries: &[(&str, &str)] = &[$(($entry, $fault)),*];
        while let [(entry, fault), rest @ ..] = entries {
            assert!($check(entry.as_bytes()), "{}", *fault);
            entries = rest;
        }
    }};
}

/// Defines a static [`Phrases`](crate::text::Phrases) for each list in a
/// [file](crate::text#files-of-lists), whose path starts at the crate's folder:
/// `phrase_lists!("words/advice.txt");`, or to export them `phrase_lists!(pub in "…");`.
#[macro_export]
macro_rules! phrase_lists {
    (@read [$vis:vis] $($name:ident $doc:literal $index:literal [$($entry:literal $fault:literal)*])*) => {$(
        const _: () = $crate::__check_entries!($crate::text::check::is_phrase, $($entry $fault)*);
        #[doc = $doc]
        $vis static $name: $crate::text::Phrases = $crate::phrases![$($entry),*];
    )*};
    ($path:tt) => {
        $crate::phrase_lists!(in $path);
    };
    ($vis:vis in $path:tt) => {
        // Makes cargo rebuild when the file changes.
        const _: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path));
        $crate::text::__read_lists!($path $crate::phrase_lists! { @read [$vis] });
    };
}

/// Defines a [`Vocabulary`](crate::text::Vocabulary), and a constant
/// [`Classes`](crate::text::Classes) for each of the up to 64 lists in a
/// [file](crate::text#files-of-lists): `word_classes!(pub Grammar in "words/grammar.txt");`.
/// Each entry is one token. For another tokeniser, a last argument names the
/// `const fn(&[u8]) -> bool` that accepts its words.
#[macro_export]
macro_rules! word_classes {
    (@read $vis:vis $vocabulary:ident $check:path; $($name:ident $doc:literal $index:literal [$($entry:literal $fault:literal)*])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $vis struct $vocabulary;
        $(
            const _: () = $crate::__check_entries!($check, $($entry $fault)*);
            #[doc = $doc]
            $vis const $name: $crate::text::Classes<$vocabulary> =
                $crate::text::Classes::__new(1 << $index);
        )*
        const _: () = {
            use $crate::text::{Classes, Lexicon, Token, Vocabulary};
            const WORDS: &[(u64, &str)] = &[$($((1 << $index, $entry),)*)*];
            // At most half full, so that a miss ends soon.
            #[allow(clippy::disallowed_methods)]
            static LEXICON: Lexicon<{ (WORDS.len() * 2).next_power_of_two() }> = Lexicon::new(WORDS);
            impl Vocabulary for $vocabulary {
                #[inline]
                fn of(token: &Token) -> Classes<Self> {
                    Classes::__new(LEXICON.classes(token))
                }
                fn of_word(word: &str) -> Classes<Self> {
                    Classes::__new(LEXICON.classes_of(word))
                }
            }
        };
    };
    ($vis:vis $vocabulary:ident in $path:tt) => {
        $crate::word_classes!($vis $vocabulary in $path, $crate::text::check::is_token);
    };
    ($vis:vis $vocabulary:ident in $path:tt, $check:path) => {
        const _: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path));
        $crate::text::__read_lists!($path $crate::word_classes! { @read $vis $vocabulary $check; });
    };
}

/// The [`Cues`](crate::text::Cues) in a file: `static DOUBT: Cues<Tone> = cues!("words/doubt.txt");`.
///
/// ```text
/// # A name for a pattern.
/// $IS = is|are|'s
/// $IS without ?a|any [doubt|question] . => Emphatic
/// ```
///
/// Each line is a [pattern](crate::text::Clauses) with its anchor in brackets, and optionally its
/// value, a Rust expression. An indented line continues the one above.
#[macro_export]
macro_rules! cues {
    (@read $($place:literal $before:literal $anchor:literal $after:literal $value:expr,)*) => {{
        $(const _: &str =
            $crate::text::check::require($crate::text::check::cue($before, $anchor, $after), $place);)*
        #[allow(clippy::disallowed_methods)]
        $crate::text::Cues::new(&[$($crate::text::Cue($before, $anchor, $after, $value)),*])
    }};
    ($path:tt) => {{
        const _: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path));
        $crate::text::__read_cues! { $path $crate::cues! { @read } }
    }};
}
