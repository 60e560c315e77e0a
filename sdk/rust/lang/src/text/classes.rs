//! Sets of word classes, typed by the file that they come from.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr};

use super::token::Token;

/// The words of one file of classes. [`word_classes!`](crate::word_classes) implements it.
pub trait Vocabulary: Copy + PartialEq {
    /// The token's classes.
    fn of(token: &Token) -> Classes<Self>;

    /// The word's classes.
    fn of_word(word: &str) -> Classes<Self>;
}

/// A set of the classes of `V`. Those of two vocabularies cannot be mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classes<V>(u64, PhantomData<V>);

impl<V: Vocabulary> Classes<V> {
    /// The empty set.
    pub const NONE: Self = Self::__new(0);

    #[doc(hidden)]
    pub const fn __new(bits: u64) -> Self {
        Classes(bits, PhantomData)
    }

    /// `|`, for constants.
    pub const fn union(mut sets: &[Self]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = sets {
            bits |= first.0;
            sets = rest;
        }
        Self::__new(bits)
    }

    /// Whether it has any of these classes.
    pub fn has(self, classes: Self) -> bool {
        self.0 & classes.0 != 0
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl<V: Vocabulary> BitOr for Classes<V> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::__new(self.0 | other.0)
    }
}

impl<V: Vocabulary> BitAnd for Classes<V> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::__new(self.0 & other.0)
    }
}

impl Token<'_> {
    /// Whether it is in any of these classes.
    #[inline]
    pub fn is_in<V: Vocabulary>(&self, classes: Classes<V>) -> bool {
        V::of(self).has(classes)
    }
}
