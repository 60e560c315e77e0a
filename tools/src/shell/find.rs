//! `find`, whose arguments are a language of their own.

use super::Shell;
use super::effects::CommandEffects;
use super::variables::Value;
use super::word::Word;
use crate::tables::matches_any;
use crate::{Access, Effect};

/// Tests and options that take the next word, in GNU and BSD find.
const WITH_VALUE: &str = "-name|-iname|-path|-ipath|-wholename|-iwholename|-regex|-iregex|\
    -lname|-ilname|-type|-xtype|-size|-perm|-user|-group|-uid|-gid|-inum|-links|-samefile|-used|\
    -amin|-cmin|-mmin|-Bmin|-atime|-ctime|-mtime|-Btime|-newer*|-anewer|-cnewer|-mnewer|-Bnewer|\
    -maxdepth|-mindepth|-fstype|-context|-flags|-regextype|-xattrname|-printf";

/// The other tests and actions that only select or print.
const WITHOUT_VALUE: &str = "(|)|!|,|-a|-and|-o|-or|-not|-true|-false|-print|-print0|-ls|-prune|\
    -quit|-empty|-readable|-writable|-executable|-nouser|-nogroup|-depth|-d|-xdev|-mount|-follow|\
    -noleaf|-daystart|-warn|-nowarn|-ignore_readdir_race|-xattr|-acl|-help|--help|--version";

impl Shell<'_> {
    pub fn find(&mut self, args: &[Word], effects: &mut CommandEffects) {
        let here = Word::literal(".");
        let options =
            args.iter().take_while(|word| matches_any("-H|-L|-P|-E|-x|-s|-O*", &word.text));
        let args = &args[options.count()..];
        let is_start = |word: &&Word| !word.text.starts_with(['-', '–', '(', '!']);
        let mut starts: Vec<_> = args.iter().take_while(is_start).collect();
        let mut rest = args[starts.len()..].iter();
        if starts.iter().copied().any(may_be_action) {
            effects.raise(Effect::Execute);
        }
        if starts.is_empty() {
            starts.push(&here);
        }
        effects.tag("file-search");
        effects.tag("names-only");
        starts.iter().for_each(|start| self.touch(effects, start, Access::Read));
        let mut prints_names = starts.iter().all(|start| start.is_names());

        while let Some(word) = rest.next() {
            prints_names &= !matches_any("-printf|-ls|-exec*|-ok*|-f*|-help|--*", &word.text);
            match word.exact() {
                Some("-delete") => {
                    starts.iter().for_each(|start| self.touch(effects, start, Access::Delete));
                }
                Some("-fprint" | "-fprint0" | "-fprintf" | "-fls") => {
                    self.touch(effects, rest.next().unwrap_or(&here), Access::Write);
                    if word.text == "-fprintf" && rest.next().is_some_and(|format| format.splits) {
                        effects.raise(Effect::Execute);
                    }
                }
                Some("-exec" | "-execdir" | "-ok" | "-okdir") => {
                    let command = command(&mut rest, effects);
                    let folders = self.folders.clone();
                    if word.text.ends_with("dir") {
                        self.folders.change(None, self.workspace);
                    }
                    self.run_inner(&command);
                    self.folders = folders;
                }
                Some(test) if matches_any(WITH_VALUE, test) => {
                    let Some(value) = rest.next() else { break };
                    // If the value expands to nothing, the next test becomes the value, and that
                    // test's value is read as an action.
                    let frees = value.dynamic && rest.clone().any(|later| later.may_be_option);
                    if value.splits && (value.may_be_option || frees) {
                        effects.raise(Effect::Execute);
                    }
                }
                Some(primary) if matches_any(WITHOUT_VALUE, primary) => {}
                _ => effects.raise(Effect::Execute),
            }
        }
        if prints_names {
            effects.output = Value::Names;
        }
    }
}

fn is_action(word: &Word) -> bool {
    matches_any("-delete|-exec*|-ok*|-fprint*|-fls", &word.text)
}

fn may_be_action(word: &Word) -> bool {
    // One word that ends in a slash is a path, whatever else it holds.
    let is_path = !word.splits && word.text.ends_with('/');
    word.exact().is_none() && (word.may_be_option || word.text.starts_with('-')) && !is_path
}

/// The words of `-exec`, up to `;` or `{} +`.
fn command(rest: &mut std::slice::Iter<Word>, effects: &mut CommandEffects) -> Vec<Word> {
    let mut command: Vec<Word> = Vec::new();
    let mut may_have_ended = false;
    for word in rest {
        match (word.exact(), command.last_mut()) {
            (Some(";"), _) => break,
            (Some("+"), Some(last)) if last.text.contains("{}") => {
                last.splits = true;
                break;
            }
            _ => {}
        }
        // An earlier unknown word could be the `;`, which would make this word an action of `find`.
        let acts = is_action(word) || may_be_action(word);
        if (may_have_ended && acts) || (word.may_be_option && word.splits) {
            effects.raise(Effect::Execute);
        }
        may_have_ended |= word.may_be_option;
        command.push(word.filled("{}", false));
    }
    command
}
