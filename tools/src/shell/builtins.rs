//! The shell's own commands that set variables or change the folder.

use super::Shell;
use super::effects::CommandEffects;
use super::script::{Token, is_name};
use super::variables::Value;
use super::word::Word;
use crate::Effect;

pub(super) fn declares(name: &str) -> bool {
    matches!(name, "export" | "declare" | "typeset" | "local" | "readonly")
}

impl Shell<'_> {
    /// Reads `export`, `local` and the like, whose arguments are assignments. Returns the command's
    /// name.
    pub fn declare(&mut self, tokens: &[Token]) -> Vec<Word> {
        let command = tokens[0].source.as_str();
        for token in &tokens[1..] {
            let word = self.expand(token, true);
            let name = token.assigned_name().unwrap_or(&token.source);
            match command {
                _ if matches!(name, "-p" | "-F") => {}
                "export" => self.export(&word),
                "declare" | "typeset" if tokens[1].source == "-p" && is_name(name) => continue,
                // Attributes such as `-i`, and arrays, make later assignments evaluate their text.
                _ => self.mark_opaque(&format!("{command} {}", word.text)),
            }
        }
        vec![Word::literal(command)]
    }

    /// False if `name` is none of these commands.
    pub fn builtin(&mut self, name: &str, args: &[Word], effects: &mut CommandEffects) -> bool {
        let understood = match name {
            "cd" | "pushd" | "popd" => {
                let target = args.iter().find(|arg| !matches!(&arg.text[..], "--" | "-L" | "-P"));
                let path = match target {
                    None if name == "cd" => Some("~"),
                    target => target.and_then(Word::exact).filter(|to| !to.starts_with(['-', '+'])),
                };
                self.folders.change(path, self.workspace);
                if name != "popd" {
                    effects.tag("chdir");
                }
                true
            }
            "read" => self.read(args),
            "unset" => {
                args.iter().for_each(|name| self.set(&name.text, Value::Unknown));
                true
            }
            // `-v` and `%n` assign to a variable, and a subscript in its name can run a command.
            "printf" => args.iter().find(|arg| arg.text != "--").is_none_or(|format| {
                let assigns = |spec: &str| {
                    spec.trim_start_matches(|c: char| !c.is_alphabetic() || "hjlLtz".contains(c))
                        .starts_with('n')
                        && !spec.starts_with('\\')
                };
                let may_assign = format.opaque || format.text.split('%').skip(1).any(assigns);
                !format.may_be_option
                    && !format.text.starts_with("-v")
                    && (args.len() < 2 || !may_assign)
            }),
            "test" | "[" => {
                let may_be_v = |word: &Word| word.may_be_option || word.text == "-v";
                let subscripted = |word: &Word| word.dynamic || word.text.contains('[');
                !args.iter().any(|word| word.may_be_option && word.splits)
                    && !args.windows(2).any(|pair| may_be_v(&pair[0]) && subscripted(&pair[1]))
            }
            // Its arguments were read by `declare`, unless a wrapper or quotes hid its name.
            _ if declares(name) => args.is_empty(),
            _ => return false,
        };
        if !understood {
            effects.raise(Effect::Execute);
        }
        true
    }

    fn read(&mut self, args: &[Word]) -> bool {
        let mut args = args.iter();
        self.store("REPLY", Value::Unknown);
        while let Some(arg) = args.next() {
            let Some(text) = arg.exact() else { return false };
            let Some(letters) = text.strip_prefix('-') else {
                self.set(text, Value::Unknown);
                continue;
            };
            match letters.trim_start_matches(['r', 's']) {
                "" | "a" => {}
                "d" | "n" | "N" | "p" | "t" | "u" if args.next().is_some_and(|v| !v.splits) => {}
                _ => return false,
            }
        }
        true
    }
}
