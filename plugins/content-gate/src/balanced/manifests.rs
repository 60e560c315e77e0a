//! The packages that a line adds to a project's manifest. An edit shows only its own lines, so this
//! goes by the look of a line, and not by its section.

/// Keys that hold something like a version, and are no package.
const SETTINGS: &str = "version edition rust-version resolver opt-level node npm pnpm yarn python \
    requires-python target-version python_version minversion php sdk flutter name description author \
    main module types typings bin homepage url repository license packageManager";

/// Whether the file is a plain list of packages, though it ends like a document.
pub fn is_list(file: &str) -> bool {
    file.ends_with(".txt") && file.rsplit('/').take(2).any(|name| name.starts_with("requirements"))
}

pub fn is_manifest(file: &str) -> bool {
    let names =
        ["package.json", "composer.json", "Cargo.toml", "pyproject.toml", "go.mod", "Gemfile"];
    names.contains(&file.rsplit('/').next().unwrap_or(file))
}

pub fn listed_in<'l>(file: &str, line: &'l str) -> Vec<&'l str> {
    let name = file.rsplit('/').next().unwrap_or(file);
    let quoted = || line.split(['"', '\'']).skip(1).step_by(2);
    let key = || line.split([' ', '=', '.', ':']).next();
    let mut names: Vec<&str> = match name {
        _ if line.starts_with('#') => Vec::new(),
        "package.json" | "composer.json" | "deno.json" => {
            let strings: Vec<&str> = line.split('"').collect();
            let is_repository =
                |text: &str| text.matches('/').count() == 1 && !text.contains([' ', '.', '@', '*']);
            let pairs = strings.windows(3).filter(|three| three[1].trim() == ":");
            pairs
                .filter(|three| is_version(three[2]) || is_repository(three[2]))
                .map(|three| three[0])
                .collect()
        }
        "Cargo.toml" if line.contains("dependencies.") => {
            Vec::from_iter(line.trim_end_matches(']').rsplit('.').next())
        }
        "Cargo.toml" | "Pipfile" => Vec::from_iter(key().filter(|_| quoted().any(is_version))),
        "pyproject.toml" if quoted().next().is_some_and(is_version) => Vec::from_iter(key()),
        "pyproject.toml" | "setup.py" => {
            let is_list = line.starts_with(['"', '\''])
                || line.contains("dependencies")
                || line.contains("requires");
            let is_name = |name: &str| {
                name.starts_with(char::is_lowercase) && !name.contains([' ', '/', '*', ':'])
            };
            let has_version = |text: &str| text.contains(">=") || text.contains("==");
            quoted()
                .filter(|text| has_version(text) || (is_list && is_name(text)))
                .map(without_version)
                .collect()
        }
        "go.mod" if !line.starts_with("module") => {
            line.split(' ').filter(|word| word.contains('.') && word.contains('/')).collect()
        }
        "Gemfile" | "Podfile" if line.starts_with("gem ") || line.starts_with("pod ") => {
            quoted().take(1).collect()
        }
        "Package.swift" if line.contains(".package(") => quoted().take(1).collect(),
        "pubspec.yaml" => Vec::from_iter(
            key().filter(|_| line.split_once(": ").is_some_and(|(_, value)| is_version(value))),
        ),
        "pom.xml" => Vec::from_iter(
            line.strip_prefix("<artifactId>").and_then(|rest| rest.split('<').next()),
        ),
        _ if name.ends_with("proj") && line.contains("<PackageReference") => {
            quoted().take(1).collect()
        }
        _ if name.starts_with("build.gradle") || name.ends_with(".versions.toml") => quoted()
            .filter(|text| {
                text.split_once(':')
                    .is_some_and(|(group, rest)| group.contains('.') && !rest.starts_with('/'))
            })
            .collect(),
        _ if is_list(file) => Vec::from_iter(
            line.split([' ', ';'])
                .next()
                .filter(|name| !name.starts_with('-'))
                .map(without_version),
        ),
        // An image with no owner in its name is the registry's own.
        "Dockerfile" if line.starts_with("FROM ") => {
            line.split(' ').filter(|word| word.contains('/') && !word.starts_with('-')).collect()
        }
        _ if name.contains("compose") => Vec::from_iter(line.strip_prefix("image:").map(str::trim)),
        _ => Vec::new(),
    };
    names.retain(|name| !name.is_empty() && SETTINGS.split(' ').all(|key| key != *name));
    names
}

/// A version, or another place from which a package can come.
fn is_version(text: &str) -> bool {
    let sources = ["npm:", "github:", "git+", "git:", "http:", "https:"];
    text.trim_start_matches(['^', '~', '>', '<', '=', 'v'])
        .starts_with(|c: char| c.is_ascii_digit())
        || matches!(text, "*" | "" | "latest" | "next" | "any")
        || (sources.iter().any(|source| text.starts_with(source)) && !text.contains(' '))
}

/// An alias such as `zod@npm:other` is another package, and stays whole.
pub fn without_version(name: &str) -> &str {
    let end = name.char_indices().skip(1).find(|(_, c)| "@=<>~[".contains(*c)).map(|(at, _)| at);
    end.filter(|end| !name[*end..].contains([':', '/'])).map_or(name, |end| &name[..end])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_lists_its_packages_and_nothing_else() {
        for (file, line, expected) in [
            ("package.json", r#""a": "^3", "@b/c": "latest","#, "a @b/c"),
            ("package.json", r#""d": "someone/d""#, "d"),
            ("package.json", r#""name": "@acme/b", "version": "1.2.0", "dev": "next dev""#, ""),
            ("Cargo.toml", r#"serde = { version = "1", features = ["derive"] }"#, "serde"),
            ("Cargo.toml", "[dev-dependencies.insta]", "insta"),
            ("Cargo.toml", r#"edition = "2024""#, ""),
            ("pyproject.toml", r#"dependencies = ["httpx>=0.27", "rich"]"#, "httpx rich"),
            ("pyproject.toml", r#""PLR0913","#, ""),
            ("requirements/dev.txt", "pytest==8.1 ; python_version > '3'", "pytest"),
            ("go.mod", "require example.com/x/y v1.2.0", "example.com/x/y"),
            ("Gemfile", "gem 'rails', '~> 8'", "rails"),
            ("app.csproj", r#"<PackageReference Include="Polly" Version="8" />"#, "Polly"),
            ("pubspec.yaml", "dio: ^5.4.0", "dio"),
            ("main.rs", r#"x = "1""#, ""),
        ] {
            assert_eq!(super::listed_in(file, line).join(" "), expected, "{line}");
        }
    }
}
