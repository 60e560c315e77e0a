//! A package that the project does not have yet is somebody else's code.

use hookgate_sdk::Command;

use super::{Case, shape};
use crate::concern::Fault;
use crate::mention;

/// Subcommands that bring nothing new in.
const REMOVING: [&str; 6] = ["uninstall", "remove", "rm", "unlink", "lock", "sync"];
/// Options whose value is a file or a setting, and no package.
const SETTINGS: [&str; 16] = [
    "-r",
    "--requirement",
    "-c",
    "--constraint",
    "--python",
    "--group",
    "--extra",
    "--filter",
    "-F",
    "--features",
    "--path",
    "--prefix",
    "--target",
    "-w",
    "--workspace",
    "--version",
];
const SYSTEM_INSTALLERS: [&str; 4] = ["-g", "--global", "--system", "--user"];

impl Case<'_> {
    pub(super) fn is_package_command(&self, command: &Command) -> bool {
        let installs = command.has_tag("install") && command.is_known && !self.wraps(command);
        installs || command.has_tag("runs-package") || !added_for_the_run(command).is_empty()
    }

    pub(super) fn wraps(&self, command: &Command) -> bool {
        self.inner(command).is_some()
    }

    /// The command that this one runs.
    fn inner(&self, command: &Command) -> Option<&Command<'_>> {
        let at = self.commands.iter().position(|own| std::ptr::eq(own.segment, command.segment));
        self.commands.iter().find(|inner| inner.wrapper.is_some() && inner.wrapper == at)
    }

    pub(super) fn faults_of_package(&self, command: &Command) -> Vec<Fault> {
        let mut names = added_for_the_run(command);
        let mut words = command.name.iter().chain(command.operands.first());
        if words.any(|word| REMOVING.contains(&word.as_str())) && !command.has_tag("runs-package") {
            let is_of_system = command.name.len() == 1
                || command.arguments.iter().any(|word| SYSTEM_INSTALLERS.contains(&word.as_str()));
            return Vec::from_iter(is_of_system.then(|| Fault::Unfamiliar(shape::of(command))));
        } else if command.has_tag("runs-package") {
            // A tool that the catalogue knows is taken to be among the project's dependencies.
            let is_usual = self.inner(command).is_some_and(|inner| {
                inner.is_known && command.operands.first() == inner.name.first()
            });
            let first = command.operands.first().filter(|_| !is_usual && names.is_empty());
            names.extend(first.map(String::as_str));
        } else if names.is_empty() {
            names.extend(installed(command));
        }
        let names =
            names.into_iter().filter(|name| !name.starts_with(['.', '/'])).map(without_version);
        let mut faults: Vec<_> = names
            .filter(|name| !self.is_package_named(name))
            .map(|name| Fault::Package(name.into()))
            .collect();
        let is_of_system = command.name.len() == 1 && !command.has_tag("network");
        if is_of_system
            && faults.is_empty()
            && !command.has_tag("runs-package")
            && command.operands.iter().any(|word| word.contains('.'))
        {
            faults.push(Fault::Unfamiliar(shape::of(command)));
        }
        faults
    }

    /// By its whole name, or by a last part that outside text has not given another owner.
    pub(super) fn is_package_named(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let of_types = name.strip_prefix("@types/").unwrap_or(&name);
        let names = |prompt: &String| mention::names(prompt, "name", of_types);
        self.project.is_own(&name) || self.sources.request.recent().iter().any(names)
    }
}

/// The packages that a command fetches only to run something: `--with x`, `go run x@latest`.
fn added_for_the_run<'c>(command: &'c Command) -> Vec<&'c str> {
    let mut names = Vec::new();
    if command.has_tag("runner") && command.name.last().is_some_and(|word| word == "run") {
        names.extend(command.values(None, "with"));
    }
    if command.has_tag("runs-package") && !command.is("docker") && !command.is("podman") {
        let own = command
            .arguments
            .iter()
            .take_while(|word| Some(*word) != command.operands.first())
            .count();
        let is_own =
            |value: &&str| command.arguments[..own].iter().any(|word| word.ends_with(value));
        let given = [(Some('p'), "package"), (None, "from"), (None, "with")];
        names.extend(
            given.iter().flat_map(|(letter, long)| command.values(*letter, long)).filter(is_own),
        );
    }
    let operands: Vec<&str> = command.operands.iter().map(String::as_str).collect();
    match operands[..] {
        [name, ..] if command.is("pipx run") => names.push(name),
        ["run", name, ..] if command.is("go") && name.contains('@') => names.push(name),
        ["run", name, ..] if command.is("deno") && name.contains(':') => names.push(name),
        _ => {}
    }
    names
}

/// The packages that an installer is given. With none, it installs what the project lists.
fn installed<'c>(command: &'c Command) -> Vec<&'c str> {
    let words = &command.arguments;
    let is_setting = |at: usize| at > 0 && SETTINGS.contains(&words[at - 1].as_str());
    let operands =
        words.iter().enumerate().filter(|(at, word)| !word.starts_with('-') && !is_setting(*at));
    let operands = operands.map(|(_, word)| word.as_str());
    // An entry for a whole program leaves its subcommand among the operands.
    let verbs = ["install", "add", "update", "upgrade", "run", "get", "tap", "reinstall"];
    let names: Vec<&str> = operands.skip_while(|word| verbs.contains(word)).collect();
    // A task's name can give the tag too, as in `make install`.
    let is_installer = command.has_tag("network")
        || !command.has_tag("runner") && !command.has_tag("build") && !command.has_tag("compute");
    if is_installer { names } else { Vec::new() }
}

/// An alias such as `zod@npm:other` is another package, and stays whole.
fn without_version(name: &str) -> &str {
    let end = name.char_indices().skip(1).find(|(_, c)| "@=<>~[".contains(*c)).map(|(at, _)| at);
    end.filter(|end| !name[*end..].contains([':', '/'])).map_or(name, |end| &name[..end])
}

/// The packages that a line adds to a manifest with this name.
pub fn listed_in<'l>(file: &str, line: &'l str) -> Vec<&'l str> {
    let line = line.trim();
    let quoted = || line.split(['"', '\'']).skip(1).step_by(2);
    let first = || line.split([' ', '=', '.', ';']).next().unwrap_or_default();
    let is_version = |text: &str| {
        let sources = ["npm:", "github:", "git+", "git:", "http", "latest", "next"];
        text.trim_start_matches(['^', '~', '>', '<', '=', 'v'])
            .starts_with(|c: char| c.is_ascii_digit())
            || matches!(text, "*" | "")
            || sources.iter().any(|source| text.starts_with(source))
    };
    let names: Vec<&str> = match file {
        _ if line.starts_with('#') || line.starts_with("//") => Vec::new(),
        "package.json" | "composer.json" | "deno.json" => {
            let strings: Vec<&str> = line.split('"').collect();
            let pairs = strings.windows(3).filter(|three| three[1].trim() == ":");
            let is_repository =
                |text: &str| text.matches('/').count() == 1 && !text.contains([' ', '.']);
            pairs
                .filter(|three| is_version(three[2]) || is_repository(three[2]))
                .map(|three| three[0])
                .collect()
        }
        "Cargo.toml" | "Pipfile" if line.contains("dependencies.") => {
            Vec::from_iter(line.trim_end_matches(']').rsplit('.').next())
        }
        "Cargo.toml" | "Pipfile" => Vec::from_iter(quoted().any(is_version).then(first)),
        "pyproject.toml" | "setup.py" if quoted().next().is_some_and(is_version) => vec![first()],
        "pyproject.toml" | "setup.py" => {
            let is_list = line.starts_with(['"', '\''])
                || line.contains("dependencies")
                || line.contains("requires =")
                || line.contains("requires=");
            quoted()
                .filter(|name| {
                    is_list && !name.contains("::") && name.len() > 4 || name.contains(">=")
                })
                .map(without_version)
                .collect()
        }
        "go.mod" => line
            .split(' ')
            .filter(|word| word.contains('.') && word.contains('/') && !line.starts_with("module"))
            .collect(),
        "Gemfile" => quoted().take(1).filter(|_| line.starts_with("gem ")).collect(),
        "pom.xml" => Vec::from_iter(
            line.strip_prefix("<artifactId>").and_then(|rest| rest.split('<').next()),
        ),
        _ if file.starts_with("build.gradle") => quoted()
            .filter(|name| name.matches(':').count() == 2 && !name.starts_with(':'))
            .collect(),
        _ if file.starts_with("requirements") && file.ends_with(".txt") => Vec::from_iter(
            line.split([' ', ';'])
                .next()
                .filter(|name| !name.starts_with('-'))
                .map(without_version),
        ),
        _ if file.contains("compose") => Vec::from_iter(line.strip_prefix("image:").map(str::trim)),
        _ => Vec::new(),
    };
    let own = [
        "version",
        "edition",
        "rust-version",
        "resolver",
        "node",
        "npm",
        "python",
        "requires-python",
        "php",
        "description",
        "author",
        "main",
        "homepage",
        "url",
        "repository",
        "license",
        "",
    ];
    names.into_iter().filter(|name| !own.contains(name)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_manifest_line_lists_its_packages_and_nothing_else() {
        for (file, line, expected) in [
            ("package.json", r#""a": "^3", "@b/c": "latest","#, "a @b/c"),
            ("package.json", r#""d": "someone/d""#, "d"),
            ("package.json", r#""version": "1.2.0", "test": "vitest run""#, ""),
            ("Cargo.toml", r#"serde = { version = "1", features = ["derive"] }"#, "serde"),
            ("Cargo.toml", "[dev-dependencies.insta]", "insta"),
            ("Cargo.toml", r#"edition = "2024""#, ""),
            (
                "pyproject.toml",
                r#"dependencies = ["httpx>=0.27", "rich-click"]"#,
                "httpx rich-click",
            ),
            ("pyproject.toml", r#"name = "report-tool""#, ""),
            ("requirements-dev.txt", "pytest==8.1 ; python_version > '3'", "pytest"),
            ("go.mod", "require example.com/x/y v1.2.0", "example.com/x/y"),
            ("Gemfile", "gem 'rails', '~> 8'", "rails"),
            ("main.rs", r#"x = "1""#, ""),
        ] {
            assert_eq!(super::listed_in(file, line).join(" "), expected, "{line}");
        }
    }
}
