//! What one program does with its arguments.

use super::arguments::Arguments;
use super::checks::{self, is_task, tag_task};
use super::details::{self, Mark};
use super::effects::CommandEffects;
use super::roles::is_remote;
use super::variables::Value;
use super::word::Word;
use super::{Shell, awk, phrases, sed};
use crate::program::{Language, Role, Trait};
use crate::{Access, Effect, Segment, patch, paths};

const MAX_WRAPPERS: usize = 12;

const WEB_CLIENTS: [&str; 8] =
    ["curl ", "wget ", "urlopen", "requests.", "httpx.", "aiohttp", "fetch(", "axios"];

/// A program in any other folder may be anything, whatever its name.
const SYSTEM_FOLDERS: [&str; 6] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

const NPM_LAUNCHER: &str = "hookgate/bin/hookgate.js";

/// Whether this is one of hookgate's packages, with or without a version.
fn is_own_package(name: &str) -> bool {
    let unversioned = name.split(['@', '=', '<', '>', '~', '!', '[']).next();
    unversioned == Some("hookgate") || name.starts_with("@hookgate/")
}

impl Shell<'_> {
    /// Adds a command's segment, then those of the commands that it runs. Returns its output.
    pub fn run(&mut self, words: &[Word], mut effects: CommandEffects) -> Value {
        let index = self.facts.segments.len();
        let argv = words.iter().map(|word| word.text.clone()).collect();
        self.facts.segments.push(Segment { argv, effect: Effect::Execute, tags: Vec::new() });
        let start = effects.start.unwrap_or(Mark::of(&self.facts));
        let redirected = std::mem::replace(&mut effects.effect, Effect::Read);
        effects.command.wrapper = self.running.replace(index);
        self.note_folder(&mut effects);
        if self.substitutions > 0 {
            effects.tag("captured");
        }
        self.wrappers += 1;
        self.overflowed |= self.wrappers > MAX_WRAPPERS || index > super::MAX_SEGMENTS;
        if let [name, args @ ..] = words
            && !self.overflowed
        {
            self.program(name, args, redirected, &mut effects);
        }
        self.wrappers -= 1;
        self.running = effects.command.wrapper;
        self.keep_command(index, start, &mut effects);
        effects.raise(redirected);
        if effects.uploads || effects.effect > Effect::Send {
            effects.tags.retain(|tag| tag != "fetch");
            effects.intent = effects.intent.filter(|intent| *intent != "fetch");
        }
        if effects.effect > Effect::Write {
            effects.tags.retain(|tag| tag != "git-reversible");
        }
        self.intents.push((effects.effect, effects.intent));
        let segment = &mut self.facts.segments[index];
        segment.effect = effects.effect;
        segment.tags = effects.tags;
        if effects.mixes_streams { Value::Unknown } else { effects.output }
    }

    /// Runs a wrapper's command, which may or may not share this shell.
    pub fn run_inner(&mut self, words: &[Word]) {
        let mark = self.variables.mark();
        let folders = self.folders.clone();
        self.run(words, CommandEffects::new(Value::Unknown));
        self.variables.forget_since(mark);
        if self.folders != folders {
            self.folders.keep_earlier();
        }
    }

    fn program(
        &mut self,
        path: &Word,
        args: &[Word],
        redirected: Effect,
        effects: &mut CommandEffects,
    ) {
        let (folder, name) = path.text.rsplit_once('/').unwrap_or(("/bin", &path.text));
        if path.exact().is_none() || !SYSTEM_FOLDERS.contains(&folder) {
            effects.raise(Effect::Execute);
        }
        let name = if is_own_package(name) { "hookgate" } else { name };
        let arguments = Arguments::sort(self.programs, name, args);
        details::name(&mut effects.command, name, args, arguments.as_ref());
        let mut runs_code = false;
        let first_path = self.facts.paths.len();
        let asks_help = phrases::asks_version(name, args)
            || arguments.as_ref().is_some_and(|arguments| arguments.asks_help);
        if asks_help {
            effects.tag("system");
        } else if name == "find" {
            self.find(args, effects);
        } else if let Some(arguments) = &arguments {
            self.known_program(arguments, args, effects);
            runs_code = arguments.program.effect == Effect::Execute;
        } else if !self.builtin(name, args, effects) {
            effects.raise(Effect::Execute);
            tag_task(effects, name);
            runs_code = true;
        }
        if effects.effect == Effect::Execute && !runs_code {
            effects.tag("uncertain");
        }
        let own = &args[..args.len() - effects.passed_on];
        if !asks_help {
            phrases::tags(name, own, effects.passed_on > 0).iter().for_each(|tag| effects.tag(tag));
        }
        if effects.effect == Effect::Execute {
            self.named_inputs(own, first_path, effects);
        }
        checks::tag_routine(effects, &path.text, args, arguments.as_ref());
        if effects.effect.max(redirected) == Effect::Execute && !effects.has_tag("git") {
            // Inline code and unknown programs that are given a URL are assumed to fetch it.
            let mut fetches = false;
            args.iter().for_each(|word| fetches |= self.contact_links(effects, word));
            if effects.has_inline_stdin {
                // Code that edits a file often holds links, so here one counts only beside an HTTP
                // client.
                let source = self.source.clone();
                self.steps += source.len() >> 12;
                if WEB_CLIENTS.iter().any(|client| source.contains(client)) {
                    fetches |= self.contact_links(effects, &Word::literal(&source));
                }
                if self.protection.is_mentioned(&source) {
                    effects.tag("hookgate");
                }
            }
            self.facts.external |= fetches && !effects.has_tag("install");
            if args.iter().any(|word| self.protection.is_owner_command(&word.text)) {
                effects.tag("hookgate");
            }
        }
        let removes = effects.effect == Effect::Execute && effects.has_tag("system");
        let names_package = args.iter().any(|arg| is_own_package(&arg.text));
        let runs_launcher = runs_code && args.iter().any(|arg| arg.text.ends_with(NPM_LAUNCHER));
        if runs_launcher || (removes || effects.has_tag("install")) && names_package {
            effects.tag("hookgate");
        }
    }

    fn known_program(
        &mut self,
        arguments: &Arguments,
        words: &[Word],
        effects: &mut CommandEffects,
    ) {
        let program = arguments.program;
        let lists = (arguments.has(Role::List) && !arguments.unlisted && !arguments.uncertain)
            || (program.is(Trait::BareReads)
                && arguments.operands.is_empty()
                && !arguments.unlisted);
        if !lists {
            effects.raise(program.effect);
        }
        if arguments.uncertain || (arguments.unlisted && program.is_strict()) {
            effects.raise(Effect::Execute);
        }
        effects.intent = program.intent.as_deref();
        let global = arguments.parents.iter().flat_map(|parent| &parent.tags);
        for tag in global.filter(|tag| matches!(tag.as_str(), "git" | "forge")).chain(&program.tags)
        {
            if !(lists && matches!(tag.as_str(), "hookgate" | "install" | "git-commit")) {
                effects.tag(tag);
            }
        }
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        for entry in arguments.parents.iter().chain([&program]) {
            entry.conditional_tags(&texts).for_each(|tag| effects.tag(tag));
        }
        self.facts.external |= program.is(Trait::External);

        let folders = arguments.has(Role::Folder).then(|| self.folders.clone());
        for (role, value) in &arguments.options {
            self.argument(*role, value.as_ref(), effects);
        }
        self.note_folder(effects);
        if !lists && program.effect != Effect::Read && rewrites_checkout(&texts, effects) {
            let mut folders = self.folders.current.iter().flatten();
            if folders.any(|folder| self.protection.checkout_has_bundle(folder, self.workspace)) {
                effects.tag("hookgate");
            }
        }
        let named = (0..arguments.operands.len()).any(|at| program.operand(at) == Role::Output);
        let saves = program.is(Trait::Saves) && !named && !arguments.has(Role::Output);
        if (saves || program.is(Trait::WritesHere)) && !lists {
            self.touch(effects, &Word::literal("."), Access::Write);
            effects.tags.retain(|tag| tag != "file-edit" || program.tags.contains(tag));
        }
        let unnamed = |(role, path): &(Role, Option<Word>)| *role == Role::Write && path.is_none();
        if !lists && (saves || arguments.options.iter().any(unnamed)) {
            self.downloads(arguments, effects);
        }
        let paths = self.facts.paths.len();
        self.operands(arguments, lists, effects);
        if !arguments.command.is_empty() {
            self.wrapped(arguments, &arguments.command, effects);
        }
        let moved = self.folders.current != [self.workspace.root()];
        if moved && effects.has_tag("file-search") && self.facts.paths.len() == paths {
            self.touch(effects, &Word::literal("."), Access::Read);
        }
        self.globs(arguments, paths, effects);
        if let Some(folders) = folders {
            self.folders = folders;
        }

        if arguments.root().is(Trait::OneService) {
            self.targets(arguments, words, effects);
        } else if effects.has_tag("network") && effects.effect == Effect::Read {
            // A client that is given a URL sends its request there.
            for word in words {
                self.contact_links(effects, word);
            }
            effects.intent = Some("fetch");
        }
        effects.output = arguments.output(words, &effects.input);
    }

    /// A search's patterns, as paths below the first folder that it searches.
    fn globs(&mut self, arguments: &Arguments, first_path: usize, effects: &mut CommandEffects) {
        let folder = self.facts.paths.get(first_path).map_or(".".into(), |used| used.path.clone());
        let given = arguments.options.iter().filter(|(role, _)| *role == Role::Glob);
        for glob in given.flat_map(|(_, glob)| glob) {
            for pattern in paths::choices(&glob.text) {
                let mut path = Word::literal(&format!("{folder}/{pattern}"));
                path.dynamic = glob.dynamic || folder.contains('$');
                self.touch(effects, &path, Access::Read);
            }
        }
    }

    /// A download with no name of its own takes the last part of its URL.
    fn downloads(&mut self, arguments: &Arguments, effects: &mut CommandEffects) {
        let given = arguments.options.iter().filter(|(role, _)| *role == Role::Url);
        let operands =
            arguments.operands.iter().filter(|_| arguments.program.operand(0) == Role::Url);
        for url in given.flat_map(|(_, url)| url).chain(operands.copied()) {
            let address = url.text.split(['?', '#']).next().unwrap_or_default();
            let mut name = Word::literal(address.rsplit('/').next().unwrap_or_default());
            // wget decodes the name, and curl expands patterns in it.
            name.dynamic = url.dynamic || name.text.contains(['%', '{', '[']);
            self.touch(effects, &name, Access::Write);
        }
    }

    fn operands(&mut self, arguments: &Arguments, lists: bool, effects: &mut CommandEffects) {
        let program = arguments.program;
        let operands = &arguments.operands[..];
        let scripted = arguments.has(Role::Script) || arguments.has(Role::Pattern);
        let given = arguments.options.iter().filter(|(role, _)| *role == Role::Script);
        let mut scripts: Vec<&Word> = given.flat_map(|(_, script)| script).collect();
        let mut position = usize::from(scripted);
        for (index, word) in operands.iter().copied().enumerate() {
            let is_path = arguments.before_dashes.is_some_and(|before| index >= before);
            let role = match program.operand(position) {
                Role::MaybeRead if arguments.has(Role::Edit) => Role::Write,
                Role::MaybeRead if is_path => Role::Read,
                Role::MaybeWrite if lists => Role::MaybeRead,
                Role::MaybeWrite if is_path => Role::Write,
                Role::Write | Role::Delete if lists => Role::Read,
                Role::Change | Role::Command | Role::Format | Role::Task if lists => Role::Text,
                Role::Key | Role::Run if lists && program.operands[0] == Role::Key => Role::Text,
                Role::Read if arguments.has(Role::Edit) => Role::Write,
                role => role,
            };
            // A word that expands to several, or to none, shifts later operands into other roles.
            let later = program.operands.iter().skip(position + 1);
            if word.splits && !lists && later.into_iter().any(|role| role.matters()) {
                effects.raise(Effect::Execute);
            }
            position += 1;
            match role {
                Role::Command => return self.wrapped(arguments, &operands[index..], effects),
                Role::Line => {
                    effects.passed_on = operands.len() - index;
                    let texts: Vec<_> = operands[index..].iter().map(|w| &w.text[..]).collect();
                    if operands[index..].iter().any(|word| word.exact().is_none()) {
                        effects.raise(Effect::Execute);
                    }
                    return self.inner_script(&texts.join(" "));
                }
                // BSD's `sed -i ''`.
                Role::Script if word.text.is_empty() && arguments.has(Role::Edit) => position -= 1,
                Role::Script => scripts.push(word),
                _ if program.is(Trait::Copies) && index > 0 && index + 1 == operands.len() => {
                    self.destination(&operands[..index], word, effects);
                }
                role => self.argument(role, Some(word), effects),
            }
        }
        // gawk opens a network connection for a file name under `/inet`.
        if program.language.is_some() && operands.iter().any(|word| word.text.contains("/inet")) {
            effects.raise(Effect::Execute);
        }
        self.scripts(program.language, &scripts, lists, effects);
    }

    fn wrapped(&mut self, arguments: &Arguments, command: &[&Word], effects: &mut CommandEffects) {
        effects.passed_on = command.len();
        // After an operand, as in `aws-vault exec prod -- ls` and `flock lock -c 'ls'`.
        let is_line =
            |word: &Word| matches!(arguments.program.option(&word.text), Some((Role::Line, _)));
        let command = match command {
            [dashes, rest @ ..] if dashes.text == "--" && !rest.is_empty() => rest,
            [option, line] if is_line(option) => {
                return self.argument(Role::Line, Some(line), effects);
            }
            _ => command,
        };
        let mut command: Vec<Word> = command.iter().copied().cloned().collect();
        arguments.assignments.iter().for_each(|assignment| self.export(assignment));
        if arguments.program.is(Trait::Feeds) {
            let any_text = effects.input != Value::Names
                || arguments.has(Role::Read)
                || arguments.has(Role::Delimiter);
            let markers = arguments.options.iter().filter(|(role, _)| *role == Role::Marker);
            for (_, marker) in markers {
                let marker = marker.as_ref().map_or(Some("{}"), Word::exact);
                let Some(marker) = marker else { return effects.raise(Effect::Execute) };
                command = command.iter().map(|word| word.filled(marker, any_text)).collect();
            }
            // A later `-n` or `-L` cancels the marker.
            if arguments.options.last().is_none_or(|(role, _)| *role != Role::Marker) {
                command.push(Word::input(any_text));
            }
        }
        let index = self.facts.segments.len();
        self.run_inner(&command);
        // A wrapper that runs code itself, as `npx` does, gets the task tags of what it runs.
        if effects.effect == Effect::Execute {
            let tags = self.facts.segments[index].tags.iter();
            tags.filter(|tag| is_task(tag)).for_each(|tag| effects.tag(tag));
        }
    }

    /// The last operand of `cp` or `mv`: a file, or a folder that gets each of the others.
    fn destination(&mut self, sources: &[&Word], target: &Word, effects: &mut CommandEffects) {
        if effects.has_tag("network") && is_remote(&target.text) {
            return self.argument(Role::Remote, Some(target), effects);
        }
        self.touch(effects, target, Access::Write);
        let on_disk =
            self.folders.current.iter().flat_map(|from| self.workspace.enter(from, &target.text));
        let is_folder = sources.len() > 1
            || target.text.ends_with(['/', '.'])
            || on_disk.into_iter().any(|path| path.has_root() && path.is_dir());
        for source in sources.iter().filter(|_| is_folder) {
            let name = source.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let mut inside = Word::literal(&format!("{}/{name}", target.text));
            inside.dynamic = target.dynamic || source.dynamic;
            self.touch(effects, &inside, Access::Write);
        }
    }

    fn scripts(
        &mut self,
        language: Option<Language>,
        scripts: &[&Word],
        lists: bool,
        effects: &mut CommandEffects,
    ) {
        let Some(language) = language else { return };
        let text = scripts.iter().map(|word| &word.text[..]).collect::<Vec<_>>().join("\n");
        let understood = match language {
            Language::Sed if matches!(scripts, [script] if sed::only_picks_lines(script)) => return,
            Language::Sed => sed::only_prints(&text),
            Language::Awk => awk::only_prints(&text),
            Language::Sql if scripts.is_empty() => lists,
            Language::Sql => scripts.iter().all(|script| crate::sql::only_reads(&script.text)),
            Language::Bash | Language::Sh if !lists => {
                tag_task(effects, &text);
                false
            }
            Language::Bash | Language::Sh => {
                self.inner_script(&text);
                let is_bash =
                    ["[[", "((", "&>", "$'"].map(|syntax| text.replace("$((", "").contains(syntax));
                language == Language::Bash || !is_bash.contains(&true)
            }
            Language::Patch => {
                let source = self.source.clone();
                let files = patch::files(&source);
                for (path, access) in &files {
                    self.touch(effects, &Word::literal(path), *access);
                }
                for (path, text) in patch::added_text(&source) {
                    self.add_text(path, text);
                }
                !files.is_empty() && !source.contains(['$', '`'])
            }
        };
        if !understood || scripts.iter().any(|script| script.exact().is_none()) {
            effects.raise(Effect::Execute);
        }
    }
}

/// Whether it is a git command that may replace files which it does not name.
fn rewrites_checkout(words: &[&str], effects: &CommandEffects) -> bool {
    let rewrites = |word: &&str| ["pull", "clean", "am", "bisect", "checkout-index"].contains(word);
    effects.has_tag("git") && (effects.has_tag("file-edit") || words.iter().any(rewrites))
}
