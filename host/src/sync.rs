//! Ignores lock poisoning. The data behind hookgate's locks is valid at every step, and one event's
//! panic must not fail all later events.

use std::sync::{LockResult, PoisonError};

pub trait Unpoisoned<T> {
    fn unpoisoned(self) -> T;
}

impl<T> Unpoisoned<T> for LockResult<T> {
    fn unpoisoned(self) -> T {
        self.unwrap_or_else(PoisonError::into_inner)
    }
}
