//! One thing that written code brings in, kept until the code runs.

use serde::{Deserialize, Serialize};

use crate::concern::Fault;
use crate::kept;
use crate::question::shorten;

/// The endings and names of files that nothing runs unless a command is told to.
const DATA: &str = "md mdx rst txt adoc csv tsv log diff patch jsonl svg png jpg pdf lock sum \
    gitignore dockerignore prettierignore gitattributes example sample LICENSE NOTICE";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    /// What the owner is asked about: `names collect.example`.
    pub what: String,
    pub line: String,
    /// Empty for inline code, which runs only with its own call.
    pub file: String,
    /// It counts only once a command runs its file, or moves it.
    pub is_dormant: bool,
}

impl Suspect {
    pub fn new(what: String, line: &str, file: &str) -> Self {
        // A long line is shown from shortly before what it names.
        let name = what.rsplit(' ').next().unwrap_or_default();
        let start = line.floor_char_boundary(line.find(name).unwrap_or(0).saturating_sub(50));
        let line = shorten(line[start..].trim(), 120);
        Suspect { what: shorten(&what, 300), line, file: shorten(file, 300), is_dormant: false }
    }

    /// Stands for code that the gate has not read. `mark` tells one such from another, so that a yes
    /// covers no later one.
    pub fn unread(file: &str, mark: &str) -> Self {
        let what = format!("has parts that the gate has not read ({})", kept::code_of([mark]));
        Suspect::new(what, "", file)
    }

    /// Stands for all that was written before the policy watched the conversation.
    pub fn earlier() -> Self {
        Suspect::unread("", "earlier")
    }

    pub fn fault(self) -> Fault {
        Fault::Written { what: self.what, line: self.line, file: self.file }
    }
}

pub fn is_data(file: &str) -> bool {
    let ending = file.rsplit(['.', '/']).next().unwrap_or_default();
    DATA.split(' ').any(|listed| listed.eq_ignore_ascii_case(ending))
}
