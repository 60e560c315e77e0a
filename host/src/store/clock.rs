//! The time by which things expire. It is the event's own, so that a replay of old events gives the
//! same verdicts, unless that cannot be true.

pub const HOUR_MS: i64 = 60 * 60 * 1000;
pub const DAY_MS: i64 = 24 * HOUR_MS;

/// A time before this is a clock that was never set, or a language's zero value.
const EARLIEST_MS: i64 = 365 * DAY_MS;

/// The host's own time.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// An event's time, or the host's if that is in the future or before 1971.
pub fn credible(time: i64) -> i64 {
    let now = now();
    if (EARLIEST_MS..now).contains(&time) { time } else { now }
}
