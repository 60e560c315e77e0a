//! The languages that have an SDK, and what a project in each looks like.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Language {
    Rust,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "typescript")]
    Ts,
    #[value(alias = "py")]
    Python,
    C,
}

impl Language {
    pub const ALL: [Self; 5] = [Self::Rust, Self::Js, Self::Ts, Self::Python, Self::C];

    /// Its folder among the embedded templates.
    pub fn id(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Js => "js",
            Self::Ts => "ts",
            Self::Python => "python",
            Self::C => "c",
        }
    }

    /// Its folder among the embedded SDKs.
    pub fn sdk_id(self) -> &'static str {
        if self == Self::Ts { Self::Js.id() } else { self.id() }
    }

    /// The file that makes a folder a project.
    pub fn marker(self) -> &'static str {
        match self {
            Self::Rust => "Cargo.toml",
            _ => self.main_source(),
        }
    }

    pub fn main_source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Js => "guard.js",
            Self::Ts => "guard.ts",
            Self::Python => "guard.py",
            Self::C => "guard.c",
        }
    }

    /// Where a project keeps its copy of the SDK.
    pub fn sdk_folder(self) -> &'static str {
        match self {
            Self::Python => "hookgate_sdk",
            _ => "hookgate-sdk",
        }
    }

    /// The command that installs a project's own tools.
    pub fn setup(self) -> Option<&'static str> {
        match self {
            Self::Js | Self::Ts => Some("npm install"),
            Self::Python => {
                Some("python3 -m venv .venv && .venv/bin/pip install -r requirements.txt")
            }
            Self::Rust | Self::C => None,
        }
    }

    /// The command that runs a project's native tests.
    pub fn unit_tests(self) -> &'static str {
        match self {
            Self::Rust => "cargo test",
            Self::Js | Self::Ts => "npm test",
            Self::Python => "python3 -m unittest",
            Self::C => "make test",
        }
    }
}

/// Whether a file holds native tests, which are no part of the component.
pub fn is_unit_test(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem.starts_with("test_") || stem.ends_with("_test") || stem.ends_with(".test")
}
