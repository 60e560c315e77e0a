//! Package runners such as `npx` unpack a program into a cache, which may be cleared at any time.

use std::path::Path;

/// The runner in whose cache `program` lies, and the command that installs a package for good.
pub fn find(program: &Path) -> Option<(&'static str, &'static str)> {
    let folders = Vec::from_iter(program.iter().filter_map(|name| name.to_str()));
    let is_numbered = |name: &str, stem: &str| {
        name.strip_prefix(stem).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    folders.windows(2).find_map(|pair| match (pair[0], pair[1]) {
        (_, "_npx") => Some(("npx", "npm install --global")),
        ("pnpm", "dlx") => Some(("pnpm dlx", "pnpm add --global")),
        (_, name) if is_numbered(name, "dlx-") => Some(("yarn dlx", "npm install --global")),
        (_, name) if is_numbered(name, "bunx-") => Some(("bunx", "bun add --global")),
        (_, name) if is_numbered(name, "archive-v") || is_numbered(name, "environments-v") => {
            Some(("uvx", "uv tool install"))
        }
        (".cache" | "Caches", "pipx") | ("pipx", ".cache") => Some(("pipx run", "pipx install")),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_is_told_from_an_installation() {
        for (folder, expected) in [
            ("/home/a/.npm/_npx/0c1f/node_modules/@hookgate/linux-x64/bin", Some("npx")),
            ("/home/a/.cache/pnpm/dlx/9b2e/node_modules/.pnpm/x/bin", Some("pnpm dlx")),
            ("/tmp/xfs-1a2b/dlx-4242/.yarn/unplugged/x/bin", Some("yarn dlx")),
            ("/tmp/bunx-1000-hookgate@latest/node_modules/x/bin", Some("bunx")),
            ("/srv/moved-cache/archive-v0/Qx3/bin", Some("uvx")),
            ("/home/a/.cache/pipx/7d1c/bin", Some("pipx run")),
            ("/Users/a/Library/Caches/pipx/7d1c/bin", Some("pipx run")),
            ("/usr/lib/node_modules/@hookgate/linux-x64/bin", None),
            ("/home/a/.local/share/uv/tools/hookgate/bin", None),
            ("/home/a/.local/share/pipx/venvs/hookgate/bin", None),
            ("/home/dlx/archive-videos/.venv/bin", None),
            ("/home/a/.cache/builds/target/release", None),
        ] {
            let found = find(&Path::new(folder).join("hookgate"));
            assert_eq!(found.map(|(runner, _)| runner), expected, "{folder}");
        }
    }
}
