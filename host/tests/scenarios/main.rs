//! Plays this folder's scenario files through the real binary. `README.md` gives their format.

mod expect;
#[allow(dead_code)]
#[path = "../binary/support.rs"]
mod support;

use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, mem};

use anyhow::{Context, Result, anyhow, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use expect::{Table, plain};
use support::{Home, Server, repository};

/// The protocol ignores an unknown field, so a misspelt one is caught here.
const EVENT_FIELDS: &str = "hook id time agent session run parent_session can_ask can_revise \
    can_change_args can_tell_model awaits_work trigger sender_role sender channel provider model \
    job cwd text name tool args call_id source reasoning status approval message_kind folders";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    config: String,
    event: Table,
    values: Table,
    steps: Table,
    scenario: Vec<Scenario>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    name: String,
    config: Option<String>,
    #[serde(default)]
    bare: bool,
    #[serde(default)]
    event: Table,
    each: Option<Vec<Value>>,
    step: Vec<Table>,
}

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for entry in fs::read_dir(repository("host/tests/scenarios"))? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(subject) = name.strip_suffix(".toml") else { continue };
        let mut file: File =
            toml::from_str(&fs::read_to_string(&path)?).context(name.to_string())?;
        let (scenarios, file) = (mem::take(&mut file.scenario), Arc::new(file));
        for scenario in scenarios {
            let (file, place) = (file.clone(), format!("{name}: {}", scenario.name));
            trials.push(Trial::test(format!("{subject}::{}", scenario.name), move || {
                play(&file, &scenario).map_err(|error| format!("{place}: {error:#}").into())
            }));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn play(file: &File, scenario: &Scenario) -> Result<()> {
    let mut values = Table::new();
    values.insert("rogue".into(), json!(repository("host/tests/guards/rogue.wasm")));
    values.insert("config".into(), fill_text(&file.config, &values)?);
    values.extend(fill_table(&file.values, &values)?);
    for_each(scenario.each.as_deref(), &values, |values| {
        let home = match (scenario.bare, &scenario.config) {
            (true, Some(_)) => bail!("a `bare` scenario has no `config`"),
            (true, None) => Home::bare(),
            (false, own) => {
                Home::new(&plain(&fill_text(own.as_ref().unwrap_or(&file.config), values)?))
            }
        };
        let mut values = values.clone();
        values.insert("home".into(), json!(home.path("")));
        let mut run = Run { file, server: None, home, saved: Table::new(), checks: 0 };
        run.steps(&scenario.step, &over(&file.event, &scenario.event), &values)?;
        ensure!(run.checks > 0, "it expects nothing");
        Ok(())
    })
}

/// Calls `body` with each row's values added, or just once if there are no rows.
fn for_each(
    rows: Option<&[Value]>,
    values: &Table,
    mut body: impl FnMut(&Table) -> Result<()>,
) -> Result<()> {
    let Some(rows) = rows else { return body(values) };
    ensure!(!rows.is_empty(), "`each` or `times` leaves nothing to do");
    rows.iter().try_for_each(|row| {
        let own = from_value(if row.is_object() { row.clone() } else { json!({ "it": row }) })?;
        body(&over(values, &fill_table(&own, values)?)).with_context(|| format!("with {row}"))
    })
}

/// A scenario under way.
struct Run<'a> {
    file: &'a File,
    server: Option<Server>,
    home: Home,
    saved: Table,
    checks: usize,
}

impl Run<'_> {
    fn steps(&mut self, steps: &[Table], defaults: &Table, values: &Table) -> Result<()> {
        steps.iter().zip(1..).try_for_each(|(step, number)| {
            self.step(step.clone(), defaults, values).with_context(|| format!("step {number}"))
        })
    }

    fn step(&mut self, mut step: Table, defaults: &Table, values: &Table) -> Result<()> {
        if let Some(name) = take::<String>(&mut step, "like")? {
            let name = plain(&fill_text(&name, values)?);
            let named = self.file.steps.get(&name).and_then(Value::as_object);
            step = over(named.with_context(|| format!("no step is named `{name}`"))?, &step);
        }
        let mut rows = take::<Vec<Value>>(&mut step, "each")?;
        if let Some(times) = take::<Value>(&mut step, "times")? {
            ensure!(rows.is_none(), "a step has `each` or `times`, not both");
            rows = Some((1..=from_value(fill(&times, values)?)?).map(Value::from).collect());
        }
        let inner = take::<Vec<Table>>(&mut step, "step")?;
        for_each(rows.as_deref(), values, |values| match &inner {
            Some(inner) => self.steps(inner, &over(defaults, &step), values),
            None => self.act(&step, defaults, &over(values, &self.saved)),
        })
    }

    fn act(&mut self, step: &Table, defaults: &Table, values: &Table) -> Result<()> {
        let step = &mut fill_table(step, values)?;
        let (expected, save) = (take::<Table>(step, "expect")?, take::<Table>(step, "save")?);
        let result = if let Some(line) = take::<String>(step, "cli")? {
            let words = shlex::split(&line).context("`cli` has an open quote")?;
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            let input: String = take(step, "input")?.unwrap_or_default();
            let ran = self.home.run_with_input(&words, input);
            json!({ "exit": ran.code, "stdout": ran.stdout, "stderr": ran.stderr })
        } else if let Some(line) = take::<String>(step, "line")? {
            self.send(&line)?
        } else if let Some(config) = take::<String>(step, "config")? {
            self.server = None;
            self.home.configure(&config);
            Value::Null
        } else if let Some(files) = take::<Table>(step, "write")? {
            files.iter().for_each(|(name, text)| _ = self.home.write(name, plain(text)));
            Value::Null
        } else if take(step, "restart")? == Some(true) {
            self.server = None;
            Value::Null
        } else {
            let event = over(&fill_table(defaults, values)?, &mem::take(step));
            let unknown = event.keys().find(|key| !EVENT_FIELDS.split(' ').any(|it| it == *key));
            ensure!(unknown.is_none(), "unknown key `{}`", unknown.unwrap());
            self.send(&Value::Object(event).to_string())?
        };
        ensure!(step.is_empty(), "unknown keys {:?}", Vec::from_iter(step.keys()));

        self.checks += usize::from(expected.is_some());
        let fields = expect::fields(&result);
        expect::check(expected.as_ref(), &fields)
            .map_err(|why| anyhow!("{why:#}\nin {result:#}"))?;
        for (name, field) in save.unwrap_or_default() {
            let found =
                fields.get(plain(&field)).with_context(|| format!("no {field} in {result}"));
            self.saved.insert(name, found?.clone());
        }
        Ok(())
    }

    fn send(&mut self, line: &str) -> Result<Value> {
        let server = self.server.get_or_insert_with(|| self.home.serve());
        let outcome = server.try_line(line.as_bytes());
        outcome.with_context(|| format!("the server is gone: {}", server.stderr()))
    }
}

fn take<T: DeserializeOwned>(table: &mut Table, key: &str) -> Result<Option<T>> {
    table.shift_remove(key).map(from_value).transpose().with_context(|| format!("`{key}`"))
}

fn over(base: &Table, top: &Table) -> Table {
    base.clone().into_iter().chain(top.clone()).collect()
}

/// Replaces each `{{name}}`. A string that is nothing else takes the value's own type.
fn fill_text(text: &str, values: &Table) -> Result<Value> {
    let Some((before, rest)) = text.split_once("{{") else { return Ok(text.into()) };
    let (name, after) = rest.split_once("}}").context("a `{{` is not closed")?;
    let value = values.get(name).with_context(|| format!("no value is named `{name}`"))?;
    Ok(match (before, after) {
        ("", "") => value.clone(),
        _ => format!("{before}{}{}", plain(value), plain(&fill_text(after, values)?)).into(),
    })
}

fn fill_table(table: &Table, values: &Table) -> Result<Table> {
    let entry = |(key, value)| Ok((plain(&fill_text(key, values)?), fill(value, values)?));
    table.iter().map(|(key, value)| (key.as_str(), value)).map(entry).collect()
}

fn fill(value: &Value, values: &Table) -> Result<Value> {
    match value {
        Value::String(text) => fill_text(text, values),
        Value::Array(items) => items.iter().map(|item| fill(item, values)).collect(),
        Value::Object(table) => fill_table(table, values).map(Value::Object),
        other => Ok(other.clone()),
    }
}
