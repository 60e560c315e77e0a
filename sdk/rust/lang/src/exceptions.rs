//! Exceptions to a language rule: each has a name, an example and a condition.
//!
//! ```
//! # extern crate hookgate_lang as hookgate_sdk;
//! use hookgate_sdk::text::{self, Clauses};
//! use hookgate_sdk::{exceptions, is};
//!
//! exceptions! {
//!     tested with is_flagged;
//!
//!     fn exception(sentence: &Clauses, at: usize) {
//!         "question", "Does it always work?" => sentence.is_question();
//!         "softened", "It almost always works." => is!(sentence.before(at), "almost|nearly");
//!     }
//! }
//!
//! fn is_flagged(text: &str) -> bool {
//!     let mut flagged = false;
//!     text::scan(text, |sentence| {
//!         if let Some(at) = sentence.tokens.iter().position(|token| is!(token, "always")) {
//!             flagged |= sentence.unless(exception(sentence, at), at..at + 1).is_some();
//!         }
//!     });
//!     flagged
//! }
//!
//! # fn main() {
//! assert!(!is_flagged("It nearly always works."));
//! # assert_eq!(hookgate_sdk_core::testing::logged(), ["exception softened, line 1: always"]);
//! # }
//! ```

use std::cell::RefCell;

/// How many exceptions one call logs, repeats included, so that a long text costs no more.
const MAX_LOGGED: usize = 12;
const MAX_WORDS_BYTES: usize = 60;

/// The name of an exception that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exception(pub &'static str);

/// Defines functions that return the first [`Exception`] whose condition holds.
///
/// Each function gets a test. It gives every example to the function named after `tested with`,
/// and asserts that this exception is logged and that the result is different without it.
#[macro_export]
macro_rules! exceptions {
    (
        tested with $run:expr;
        $(
            $(#[$attribute:meta])*
            $vis:vis fn $table:ident($($parameter:ident: $type:ty),* $(,)?) {
                $(let $binding:pat = $value:expr;)*
                $($name:literal, $example:literal => $condition:expr;)+
            }
        )+
    ) => {$(
        $(#[$attribute])*
        $vis fn $table($($parameter: $type),*) -> Option<$crate::exceptions::Exception> {
            $(let $binding = $value;)*
            $(if ($condition) && $crate::exceptions::is_enabled($name) {
                return Some($crate::exceptions::Exception($name));
            })+
            None
        }

        #[cfg(test)]
        mod $table {
            #[allow(unused_imports)]
            use super::*;

            #[test]
            fn each_example_needs_its_exception() {
                $crate::exceptions::assert_examples(&[$(($name, $example)),+], $run);
            }
        }
    )+};
}

/// `None` if there is an exception, so that `?` ends the rule. The exception is logged, with the
/// line and the words that `place` gives, where `hookgate why` shows it.
#[inline]
#[must_use]
pub fn unless<'a>(
    exception: Option<Exception>,
    place: impl FnOnce() -> (u32, &'a str),
) -> Option<()> {
    let Some(exception) = exception else { return Some(()) };
    if LOGGED.with_borrow(Vec::len) < MAX_LOGGED {
        let (line, words) = place();
        write(exception, line, words);
    }
    None
}

thread_local!(static LOGGED: RefCell<Vec<(Exception, u32)>> = const { RefCell::new(Vec::new()) });

fn write(exception: Exception, line: u32, words: &str) {
    if !LOGGED.with_borrow(|logged| logged.contains(&(exception, line))) {
        let words = words[..words.floor_char_boundary(MAX_WORDS_BYTES)].replace(['\r', '\n'], " ");
        hookgate_sdk_core::log(&format!("exception {}, line {line}: {words}", exception.0));
    }
    LOGGED.with_borrow_mut(|logged| logged.push((exception, line)));
}

#[doc(hidden)]
#[cfg(target_family = "wasm")]
#[inline]
pub fn is_enabled(_name: &str) -> bool {
    true
}

#[doc(hidden)]
#[cfg(not(target_family = "wasm"))]
pub use native::{assert_examples, is_enabled};

#[cfg(not(target_family = "wasm"))]
mod native {
    use std::cell::Cell;
    use std::fmt::Debug;

    use hookgate_sdk_core::testing;

    thread_local!(static DISABLED: Cell<&'static str> = const { Cell::new("") });

    /// False only while a test runs an example without its exception.
    pub fn is_enabled(name: &str) -> bool {
        DISABLED.get() != name
    }

    /// The test of one table.
    pub fn assert_examples<T: PartialEq + Debug>(
        examples: &[(&'static str, &str)],
        run: impl Fn(&str) -> T,
    ) {
        let run_without = |name, example| {
            testing::reset();
            super::LOGGED.take();
            DISABLED.set(name);
            run(example)
        };
        let mut faults = String::new();
        for (name, example) in examples {
            let without = run_without(name, example);
            let with = run_without("", example);
            let logged = testing::logged();
            if !logged.iter().any(|line| line.starts_with(&format!("exception {name},"))) {
                faults += &format!("\n{name}: does not apply to {example:?}; logged {logged:?}");
            } else if with == without {
                faults += &format!("\n{name}: {example:?} gives {with:?} without it too");
            }
        }
        assert!(faults.is_empty(), "{faults}");
    }
}

#[cfg(test)]
mod tests {
    use hookgate_sdk_core::testing;

    use super::*;

    #[test]
    fn the_log_is_short_and_has_no_repeats() {
        let words = "long\nwords ".repeat(50);
        for line in 0..100 {
            assert_eq!(unless(Some(Exception("name")), || (line / 2, &words)), None);
        }
        assert_eq!(testing::logged().len(), MAX_LOGGED / 2);
        assert!(testing::logged().iter().all(|line| line.len() < 100 && !line.contains('\n')));
    }

    #[test]
    #[should_panic(expected = "without it too")]
    fn an_example_that_shows_nothing_is_refused() {
        assert_examples(&[("name", "text")], |text| unless(Some(Exception("name")), || (1, text)));
    }
}
