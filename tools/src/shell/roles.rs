//! What one operand or option's value does, by its role.

use super::Shell;
use super::checks::tag_task;
use super::effects::CommandEffects;
use super::word::Word;
use crate::program::Role;
use crate::{Access, Effect, values};

impl Shell<'_> {
    pub fn argument(&mut self, role: Role, value: Option<&Word>, effects: &mut CommandEffects) {
        match (role, value) {
            (Role::Read, Some(path)) if effects.has_tag("network") && is_remote(&path.text) => {
                self.argument(Role::Remote, value, effects);
            }
            (Role::Read, Some(path)) => self.touch(effects, path, Access::Read),
            (Role::MaybeRead, Some(word)) => self.touch_if_path(effects, word, Access::Read),
            (Role::MaybeWrite, Some(word)) => self.touch_if_path(effects, word, Access::Write),
            (Role::Line, Some(line)) => {
                if line.exact().is_none() {
                    effects.raise(Effect::Execute);
                }
                self.inner_script(&line.text);
            }
            (Role::Output, Some(path)) if path.text == "-" => {}
            (Role::Move, Some(path)) => {
                let effect = effects.effect;
                self.touch(effects, path, Access::Delete);
                effects.effect = effect.max(Effect::Write);
            }
            (Role::Key, Some(key)) if !key.exact().is_some_and(is_key) => {
                effects.raise(Effect::Execute);
            }
            (Role::Revision, Some(name)) => {
                let is_ref = |name: &str| {
                    matches!(name, "main" | "master")
                        || !name.bytes().all(|b| b.is_ascii_lowercase())
                };
                if !name.exact().is_some_and(is_ref) {
                    effects.raise(Effect::Execute);
                }
            }
            (Role::Write | Role::Output, Some(path)) => self.touch(effects, path, Access::Write),
            (Role::Delete, Some(path)) => self.touch(effects, path, Access::Delete),
            (Role::Write, None) => self.touch(effects, &Word::literal("."), Access::Write),
            (Role::Delete, None) => effects.raise(Effect::Destructive),
            // A backup's suffix can name another folder.
            (Role::Edit, Some(suffix)) if suffix.text.contains('/') => {
                effects.raise(Effect::Execute)
            }
            (Role::Edit | Role::Change, _) => effects.raise(Effect::Write),
            (Role::Run, _) => effects.raise(Effect::Execute),
            (Role::Format, Some(word)) if !word.text.starts_with('+') => {
                effects.raise(Effect::Execute)
            }
            (Role::Folder, folder) => {
                self.folders.change(folder.and_then(Word::exact), self.workspace);
            }
            (Role::Task, Some(name)) => tag_task(effects, &name.text),
            (Role::Url, Some(url)) => {
                // Other schemes can read local files, or send commands to a service.
                let scheme = url.text.split_once(":/").map(|(scheme, _)| scheme.to_lowercase());
                if scheme.is_some_and(|scheme| !matches!(&scheme[..], "http" | "https")) {
                    effects.raise(Effect::Execute);
                }
                self.contact(effects, url);
            }
            (Role::Host, Some(host)) => {
                let mut host = host.clone();
                host.text = host.text.rsplit('@').next().unwrap_or_default().to_owned();
                if !host.text.starts_with('+') && !is_record_type(&host.text) {
                    self.contact(effects, &host);
                }
            }
            (Role::Remote, Some(remote)) if remote.text.contains("://") => {
                self.contact(effects, remote)
            }
            (Role::Remote, Some(remote)) if is_remote(&remote.text) || remote.dynamic => {
                let mut address = remote.clone();
                let (login, path) = remote.text.split_once(':').unwrap_or((&remote.text, ""));
                let host = login.rsplit('@').next().unwrap_or(login);
                address.text = format!("{host}/{}", path.trim_start_matches('/'));
                // `ext::COMMAND` is a transport of git's.
                effects.raise(if path.starts_with(':') { Effect::Execute } else { Effect::Send });
                self.contact(effects, &address);
            }
            (Role::Repository, Some(name)) if names_its_host(&name.text) => {
                let role = if is_remote(&name.text) { Role::Remote } else { Role::Url };
                self.argument(role, value, effects);
            }
            // Settings such as `host=…` can name another server.
            (Role::Database, Some(name)) if name.dynamic || name.text.contains(['=', ',']) => {
                effects.raise(Effect::Execute);
            }
            (Role::Database, Some(url)) if url.text.contains("://") => self.contact(effects, url),
            (Role::Upload, data) => {
                effects.raise(Effect::Send);
                effects.uploads = true;
                effects.intent = Some("publish");
                let Some(data) = data else { return };
                match data.text.find(['@', '<']) {
                    // `@file`, or a form's `name=@file;type=…` and `name=<file`.
                    Some(at) if data.text.starts_with('@') || data.text[..at].ends_with('=') => {
                        let mut file = data.from(at + 1);
                        file.text.truncate(file.text.find(';').unwrap_or(file.text.len()));
                        self.touch(effects, &file, Access::Read);
                    }
                    _ => self.touch_if_path(effects, data, Access::Read),
                }
            }
            (Role::Secret, Some(word)) => {
                effects.uploads |= word.dynamic || word.text.starts_with('@');
                let text = word.text.as_str().into();
                self.facts.controls.extend(values::controls("command", "secret", &text));
            }
            _ => {}
        }
    }
}

pub(super) fn is_remote(word: &str) -> bool {
    word.split_once(':').is_some_and(|(host, _)| !host.is_empty() && !host.contains('/'))
}

/// Whether a repository's name includes a host other than github.com. `release-1.2/fix/x` is a
/// branch.
fn names_its_host(repository: &str) -> bool {
    let parts: Vec<&str> = repository.split('/').collect();
    let is_version = parts[0].starts_with(char::is_alphabetic)
        && parts[0].ends_with(char::is_numeric)
        && !parts[0].contains(':');
    parts[0].contains('.')
        && parts[0] != "github.com"
        && !is_version
        && (parts.len() > 2 || parts[0].contains('@'))
}

fn is_key(word: &str) -> bool {
    word.contains('.') && !word.contains('=')
}

fn is_record_type(word: &str) -> bool {
    let types = ["a", "aaaa", "any", "caa", "cname", "in", "mx", "ns", "ptr", "soa", "srv", "txt"];
    types.iter().any(|known| word.eq_ignore_ascii_case(known))
}
