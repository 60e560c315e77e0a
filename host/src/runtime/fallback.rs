//! A refused config of the user's must not keep a new managed config from applying.

use super::prepare;
use crate::config::{Candidate, Config, Sources};
use crate::generation::Manifest;
use crate::home::Home;
use crate::sandbox::Sandbox;

/// The managed config as it is now, over the user's last good config or else the defaults. Nothing
/// if `last` has that managed config already, or if it is the one at fault.
pub fn managed_alone(
    home: &Home,
    sandbox: &Sandbox,
    sources: &mut Sources,
    last: Option<&Manifest>,
) -> Option<(Manifest, Vec<Candidate>, Config)> {
    Config::managed_of(home).ok()?.filter(|managed| !managed.is_empty_file())?;
    let build = |text: &str| {
        let mut config = Config::parse(text, &home.config).ok()?.under_managed(home).ok()?;
        // A table for a managed guard that has been dropped must not cost the user their own.
        config.is_lenient = true;
        let (config, candidates) = config.resolved(sources).ok()?;
        let manifest =
            prepare::manifest(&config, &candidates, sources, sandbox, home, last).ok()?;
        Some((manifest, candidates, config))
    };
    let mut texts = last.map(|last| last.user_config.as_str()).into_iter().chain([""]);
    let built = texts.find_map(build)?;
    last.is_none_or(|last| last.managed_hash() != built.0.managed_hash()).then_some(built)
}
