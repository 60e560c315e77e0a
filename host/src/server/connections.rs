//! Bounds the open connections. When there is no room, an idle one makes way for a new one, so that
//! clients that send nothing cannot keep others out.

use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::sync::Unpoisoned;

const MAX_CONNECTIONS: usize = 768;
/// For the store, its locks and the compiled guards.
const OTHER_FILES: usize = 192;
/// A new connection gets this long to send its request.
const GRACE: Duration = Duration::from_secs(1);

/// An extension of the response to a client that showed its token.
#[derive(Clone)]
pub(super) struct Authenticated;

pub(super) struct Connections {
    room: Arc<Semaphore>,
    open: Vec<Weak<Slot>>,
}

/// One connection's place, which is free again on drop.
pub(super) struct Slot {
    activity: Mutex<Activity>,
    eviction: Notify,
    _permit: OwnedSemaphorePermit,
}

/// Ordered by which connection goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Activity {
    is_busy: bool,
    is_authenticated: bool,
    /// When it was accepted, or last showed its token.
    since: Instant,
}

impl Slot {
    /// Returns when the connection must close.
    pub async fn evicted(&self) {
        self.eviction.notified().await;
        // Its request may have arrived since it was chosen.
        while self.activity.lock().unpoisoned().is_busy {
            self.eviction.notified().await;
        }
    }

    pub fn start_request(&self) {
        self.activity.lock().unpoisoned().is_busy = true;
    }

    pub fn end_request(&self, is_authenticated: bool) {
        let mut activity = self.activity.lock().unpoisoned();
        activity.is_busy = false;
        if is_authenticated {
            activity.is_authenticated = true;
            activity.since = Instant::now();
        }
    }
}

impl Connections {
    pub fn new() -> Connections {
        let files = raise_file_limit(MAX_CONNECTIONS + OTHER_FILES);
        let room = files.saturating_sub(OTHER_FILES).max(files / 8).min(MAX_CONNECTIONS);
        Connections { room: Arc::new(Semaphore::new(room)), open: Vec::new() }
    }

    /// Waits for room for a connection that has been accepted.
    pub async fn admit(&mut self) -> Arc<Slot> {
        let permit = loop {
            if self.room.available_permits() == 0 {
                self.evict_one();
            }
            if let Ok(Ok(permit)) = timeout(GRACE / 10, self.room.clone().acquire_owned()).await {
                break permit;
            }
        };
        let activity = Activity { is_busy: false, is_authenticated: false, since: Instant::now() };
        let slot =
            Arc::new(Slot { activity: activity.into(), eviction: Notify::new(), _permit: permit });
        self.open.retain(|slot| slot.strong_count() > 0);
        self.open.push(Arc::downgrade(&slot));
        slot
    }

    fn evict_one(&self) {
        let open = self.open.iter().filter_map(Weak::upgrade);
        let first = open
            .map(|slot| (*slot.activity.lock().unpoisoned(), slot.clone()))
            .min_by_key(|(activity, _)| *activity);
        if let Some((activity, slot)) = first
            && !activity.is_busy
            && activity.since.elapsed() >= GRACE
        {
            slot.eviction.notify_one();
        }
    }
}

/// Raises this process's limit on open files towards `wanted`, and returns the limit. A macOS shell
/// starts with 256.
#[cfg(unix)]
fn raise_file_limit(wanted: usize) -> usize {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is valid.
    if unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) } != 0 {
        return wanted;
    }
    let rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(wanted as libc::rlim_t));
    // SAFETY: the pointer is valid.
    let status =
        unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur, ..limit }) };
    usize::try_from(if status == 0 { rlim_cur } else { limit.rlim_cur }).unwrap_or(wanted)
}

#[cfg(not(unix))]
fn raise_file_limit(wanted: usize) -> usize {
    wanted
}
