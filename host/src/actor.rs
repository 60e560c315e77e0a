//! For whom, and on which machine, this process decides.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use crate::text;

/// The user of a service or a library that the config does not name, so that its replicas are one.
pub const SERVICE: &str = "service";

static IS_PERSONAL: AtomicBool = AtomicBool::new(false);

/// Makes this process act for the person who started it, and not as a service.
pub fn act_for_person() {
    IS_PERSONAL.store(true, Ordering::Relaxed);
}

/// The names are for people to read. The ids tell apart those with the same name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Actor {
    pub user: String,
    pub user_id: String,
    pub machine: String,
    pub machine_id: String,
    /// Beside a name from the config, which anybody can choose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login: Option<String>,
}

impl Actor {
    /// `named` is the config's `store.user`. Nothing here is saved, so that a copied disk image
    /// does not make two users one, and a lost state folder does not make one user two.
    pub fn find(named: Option<&str>, state: &Path) -> Actor {
        let machine = whoami::hostname().unwrap_or_default();
        let system_id = system_id();
        let seed = if system_id.is_empty() { &machine } else { &system_id };
        let machine_id = text::digest(&["hookgate machine", seed])[..16].to_owned();
        let user = named.map_or_else(login, str::to_owned);
        let user_id = match named {
            Some(name) => name.into(),
            None if IS_PERSONAL.load(Ordering::Relaxed) => {
                let state = hookgate_tools::normalize(state);
                let place = text::digest(&[&machine_id, &state.to_string_lossy()]);
                format!("{user}@{}", &place[..12])
            }
            None => SERVICE.into(),
        };
        Actor { user, user_id, machine, machine_id, login: named.map(|_| login()) }
    }
}

/// The system's word comes first, since anybody can set `$USER`.
fn login() -> String {
    whoami::username().or_else(|_| std::env::var("USER")).unwrap_or_else(|_| "unknown".into())
}

/// What stays the same when a laptop changes its network, unlike the host name in use. Containers
/// of one image can share the first file, but not the second.
#[cfg(not(target_os = "macos"))]
fn system_id() -> String {
    let read = |file| std::fs::read_to_string(file).unwrap_or_default().trim().to_owned();
    ["/etc/machine-id", "/etc/hostname"].map(read).concat()
}

#[cfg(target_os = "macos")]
fn system_id() -> String {
    let mut id = [0u8; 16];
    let wait = libc::timespec { tv_sec: 1, tv_nsec: 0 };
    // SAFETY: the buffer has the 16 bytes that the call writes.
    let is_known = unsafe { libc::gethostuuid(id.as_mut_ptr(), &raw const wait) } == 0;
    if is_known { text::sha256(&id) } else { String::new() }
}
