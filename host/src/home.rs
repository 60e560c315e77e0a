//! Where hookgate keeps its files. Never the working directory, where a cloned repository could
//! switch guards off.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf, absolute};
use std::{env, fs};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

/// The administrator's config. Nothing that a user can set moves it.
pub(crate) const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/hookgate/managed.toml"
} else {
    "/etc/hookgate/managed.toml"
};

/// The locations of the config, the state and the cache.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Home {
    pub(crate) config: PathBuf,
    /// The folder of the store and the last good generations.
    pub state: PathBuf,
    /// The folder of compiled code.
    pub cache: PathBuf,
    /// Whether the user named the config file, which must then exist.
    pub(crate) config_is_named: bool,
    /// A managed config to try, which counts only on a machine that has none.
    pub(crate) trial: Option<PathBuf>,
    /// Whether it counts on a machine that has one, too.
    pub(crate) prefers_trial: bool,
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Home {
    /// The user's locations, from the environment. `config`, if given, replaces the config file.
    pub fn find(config: Option<PathBuf>) -> Result<Home> {
        let mut home = match variable("HOOKGATE_HOME") {
            Some(folder) => Home::at(absolute(folder)?),
            None => {
                let user = etcetera::choose_base_strategy()
                    .context("there is no home folder; set HOOKGATE_HOME")?;
                Home {
                    config: user.config_dir().join("hookgate/hookgate.toml"),
                    state: user.state_dir().unwrap_or(user.data_dir()).join("hookgate"),
                    cache: user.cache_dir().join("hookgate"),
                    config_is_named: false,
                    trial: None,
                    prefers_trial: false,
                }
            }
        };
        if let Some(file) = config.or_else(|| variable("HOOKGATE_CONFIG")) {
            home = home.with_config(absolute(file)?);
        }
        if let Some(folder) = variable("HOOKGATE_CACHE") {
            home.cache = absolute(folder)?;
        }
        if let Some(file) = variable("HOOKGATE_MANAGED").filter(|_| home.managed().is_none()) {
            home.trial = Some(absolute(file)?);
        }
        // Its lock file and bundles are beside the name that users read, which may be a link.
        if home.config_is_named
            && home.config_is_managed()
            && let Some(managed) = home.managed()
        {
            home.config = managed.into();
        }
        Ok(home)
    }

    /// For a command that guards nothing: `$HOOKGATE_MANAGED` counts on any machine.
    pub(crate) fn for_rehearsal(&self) -> Result<Home> {
        let trial = variable("HOOKGATE_MANAGED").map(absolute).transpose()?;
        Ok(Home { prefers_trial: trial.is_some(), trial, ..self.clone() })
    }

    /// Everything in one folder.
    pub fn at(folder: impl AsRef<Path>) -> Home {
        let folder = folder.as_ref();
        Home {
            config: folder.join("hookgate.toml"),
            state: folder.join("state"),
            cache: folder.join("cache"),
            config_is_named: false,
            trial: None,
            prefers_trial: false,
        }
    }

    /// With another config file, which must then exist.
    #[must_use]
    pub fn with_config(self, file: impl Into<PathBuf>) -> Home {
        Home { config: file.into(), config_is_named: true, ..self }
    }

    /// The config file.
    pub fn config(&self) -> &Path {
        &self.config
    }

    /// The managed config, if there is one. One that cannot be read counts, so that it is reported.
    pub(crate) fn managed(&self) -> Option<&Path> {
        let is_missing = Path::new(MANAGED).symlink_metadata().is_err_and(|error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        });
        if is_missing || self.prefers_trial {
            self.trial.as_deref()
        } else {
            Some(Path::new(MANAGED))
        }
    }

    /// Whether the config that the user named is the managed one, which need not exist yet.
    pub(crate) fn config_is_managed(&self) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
        real(&self.config) == real(self.managed().unwrap_or(MANAGED.as_ref()))
    }

    /// Whether to read a config file, and not use the defaults. A dangling symlink counts, so that
    /// it is reported as a broken config.
    pub(crate) fn has_config(&self) -> bool {
        self.config_is_named || self.config.symlink_metadata().is_ok()
    }
}

/// Creates a folder, and those above it, that only this user can enter.
pub(crate) fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(folder);
    created.with_context(|| format!("cannot create {}", folder.display()))
}

/// Opens a file that only this user can read, creating it and its folder if need be.
pub(crate) fn open_private(path: &Path) -> Result<fs::File> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false);
    options.open(path).or_else(|_| {
        create_private_folder(path.parent().unwrap_or(path))?;
        options.open(path).with_context(|| format!("cannot open {}", path.display()))
    })
}

/// Locks a private file until the handle is dropped. None if another process holds it.
pub(crate) fn try_lock(path: &Path) -> Result<Option<fs::File>> {
    let file = open_private(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
    }
}

/// Replaces a file in one step, so that no reader sees half of it.
pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_private_folder(folder)?;
    let write = || -> Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
