//! The work behind `hookgate bundle`: fetching the bundles that a config names by address, and
//! pinning them. Only those commands come here, so no hook ever waits for a network.

mod download;
mod entry;
mod git;
mod writes;

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use self::download::Download;
use self::writes::Writes;
use crate::agents::setup::files;
use crate::config::bundle::lock::{self, Lock, Pin};
use crate::config::bundle::{self, Address, FILE};
use crate::config::{Config, Sources};
use crate::generation::archive::Archive;
use crate::home::Home;
use crate::runtime::Runtime;
use crate::text;

/// Which bundles go to the newest commit of their ref. The others stay as they are pinned.
pub enum Task {
    /// This one, which is also written into the config.
    Add(Address),
    /// Those with these names, or else all.
    Update(Vec<String>),
    /// None.
    Fetch,
}

#[derive(clap::Args)]
pub struct Options {
    /// Take a signed bundle even if its version is not newer than the pinned one
    #[arg(long)]
    allow_downgrade: bool,
    /// Fetch, check and show the changes, but keep nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    timeout: Timeout,
}

#[derive(clap::Args)]
pub struct Timeout {
    /// How long git may take
    #[arg(long = "timeout", value_name = "SECONDS", default_value_t = 120)]
    seconds: u64,
}

impl From<Timeout> for Options {
    fn from(timeout: Timeout) -> Options {
        Options { allow_downgrade: false, dry_run: false, timeout }
    }
}

/// What became of one bundle.
pub struct Fetched {
    pub old: Option<Pin>,
    pub new: Pin,
    pub is_signed: bool,
    /// How its `bundle.toml` changed.
    pub diff: String,
}

/// Changes no file unless every bundle is fetched, and the config then loads and passes its cases.
pub fn run(task: &Task, options: &Options, home: &Home) -> Result<Vec<Fetched>> {
    let path = &*home.config;
    let _turn = wait_for_turn(home)?;
    let mut writes = Writes::default();
    let edited = match task {
        Task::Add(address) => Some(with_address(home, address)?),
        _ => None,
    };
    let decoded = edited.as_ref().map(|edited| text::decode(edited.as_bytes())).transpose()?;
    let mut config = Config::to_edit(home, decoded.as_deref())?;
    let lock = Lock::of(path, &mut Sources::default())?;
    let addresses = Vec::from_iter(config.addresses());
    task.check_names(&addresses, &lock)?;
    if addresses.is_empty() {
        return Ok(Vec::new());
    }

    let mut job = Job { config: &config, path, lock: &lock, options, writes: &mut writes };
    let mut fetched = Vec::new();
    for address in addresses {
        let one = match lock.find(address) {
            Some(pin) if !task.updates(address, pin) => job.restore(address, pin),
            None if matches!(task, Task::Fetch) => bail!(
                "the bundle from {address} is not in {}; copy that file too, or run `{}`",
                lock::path_of(path).display(),
                lock::command("update", path)
            ),
            _ => job.update(address),
        };
        fetched.push(one.with_context(|| format!("the bundle from {address}"))?);
    }
    let new = Lock::new(fetched.iter().map(|one| one.new.clone()).collect());
    config.staged_lock = Some(new.clone());
    // This also fills the cache, so that no hook has to compile.
    Runtime::scratch_in(&config, home)?;
    if options.dry_run {
        return Ok(fetched);
    }
    if new != lock && !matches!(task, Task::Fetch) {
        writes.write(&lock::path_of(path), new.to_toml()?.as_bytes())?;
    }
    if let Some(edited) = edited {
        let is_users_first = !home.has_config();
        writes.write(path, edited.as_bytes())?;
        if is_users_first {
            // As from `hookgate init`, since it may come to hold a password.
            writes::set_mode(path, 0o600)?;
        }
    }
    writes.keep();
    remove_unused_copies(path, &new);
    Ok(fetched)
}

impl Task {
    fn updates(&self, address: &Address, pin: &Pin) -> bool {
        match self {
            Task::Add(added) => added.is_same_place(address),
            Task::Update(names) => names.is_empty() || names.contains(&pin.name),
            Task::Fetch => false,
        }
    }

    fn check_names(&self, addresses: &[&Address], lock: &Lock) -> Result<()> {
        let Task::Update(names) = self else { return Ok(()) };
        let pins = addresses.iter().filter_map(|address| lock.find(address));
        let known = Vec::from_iter(pins.map(|pin| &*pin.name));
        match names.iter().find(|name| !known.contains(&name.as_str())) {
            Some(name) => bail!("no fetched bundle is named `{name}`; see `hookgate bundle list`"),
            None => Ok(()),
        }
    }
}

/// Waits until no other of these commands is at work on the config.
fn wait_for_turn(home: &Home) -> Result<File> {
    let file = Archive::of(home).fetch_lock_file()?;
    if file.try_lock().is_err() {
        eprintln!("Waiting for another `hookgate bundle` to finish.");
        file.lock()?;
    }
    Ok(file)
}

/// The text of the config, with `address` in it.
fn with_address(home: &Home, address: &Address) -> Result<String> {
    address.check()?;
    let text = files::read(&home.config)?.unwrap_or_default();
    let config = Config::to_edit(home, Some(&text::decode(text.as_bytes())?))?;
    let listed = Vec::from_iter(config.file.bundles.iter().map(|source| source.get_ref()));
    entry::add(&text, &listed, address)
        .with_context(|| format!("cannot edit {}", home.config.display()))
}

struct Job<'a> {
    config: &'a Config,
    /// The config's.
    path: &'a Path,
    lock: &'a Lock,
    options: &'a Options,
    writes: &'a mut Writes,
}

impl Job<'_> {
    /// Gets exactly what is pinned, unless it is here already.
    fn restore(&mut self, address: &Address, pin: &Pin) -> Result<Fetched> {
        if pin.open_whole(address.key.as_deref(), self.path).is_err() {
            let download = self.download(address, &pin.commit)?;
            ensure!(
                download.pin == *pin,
                "commit {} does not have the hash, name and version in the lock file",
                pin.commit
            );
            self.save(&download)?;
        }
        let is_signed = address.key.is_some();
        Ok(Fetched { old: Some(pin.clone()), new: pin.clone(), is_signed, diff: String::new() })
    }

    fn update(&mut self, address: &Address) -> Result<Fetched> {
        let download = self.download(address, address.reference.as_deref().unwrap_or("HEAD"))?;
        let pins = || self.lock.bundles.iter();
        let old = pins().find(|pin| pin.is_in(address));
        let old = old.or_else(|| pins().find(|pin| pin.name == download.pin.name)).cloned();
        let is_signed = address.key.is_some();
        if let Some(old) = old.as_ref().filter(|_| is_signed && !self.options.allow_downgrade) {
            check_is_successor(old, &download.pin)?;
        }
        self.save(&download)?;
        let file = |pin: &Pin| pin.folder(self.path).join(FILE);
        let diff = match old.as_ref().map(file).filter(|old| old.exists()) {
            Some(old) => git::diff(&old, &file(&download.pin), self.timeout())?,
            None => String::new(),
        };
        Ok(Fetched { old, new: download.pin, is_signed, diff })
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(self.options.timeout.seconds)
    }

    fn download(&self, address: &Address, revision: &str) -> Result<Download> {
        let repository = Path::new(&address.git);
        let repository =
            if address.is_folder() { self.config.resolve(repository) } else { repository.into() };
        Download::of(address, repository.as_os_str(), revision, self.timeout())
    }

    fn save(&mut self, Download { pin, files }: &Download) -> Result<()> {
        // The config and its lock file may be in a repository, where the copies do not belong.
        self.writes.write(&lock::copies_of(self.path).join(".gitignore"), b"*\n")?;
        let folder = pin.folder(self.path);
        files.iter().try_for_each(|(file, bytes)| self.writes.write(&folder.join(file), bytes))
    }
}

/// Whoever controls the repository can offer anything that the key ever signed: an old version, or
/// another bundle.
fn check_is_successor(old: &Pin, new: &Pin) -> Result<()> {
    let advice = "if that is meant, add `--allow-downgrade`";
    ensure!(old.name == new.name, "it was `{}`, and is now `{}`; {advice}", old.name, new.name);
    let (Some(was), Some(is)) = (&old.version, &new.version) else { return Ok(()) };
    let order = bundle::parse_version(is)?.cmp_precedence(&bundle::parse_version(was)?);
    ensure!(order.is_ge(), "its version {is} is older than the pinned {was}; {advice}");
    ensure!(
        order.is_gt() || old.sha256 == new.sha256,
        "it has changed, but its version is still {was}; {advice}"
    );
    Ok(())
}

/// A failure is ignored, since a leftover copy does no harm.
fn remove_unused_copies(config: &Path, lock: &Lock) {
    for entry in fs::read_dir(lock::copies_of(config)).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_copy = name.len() == 16 && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit);
        if is_copy && !lock.bundles.iter().any(|pin| pin.folder(config) == entry.path()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
