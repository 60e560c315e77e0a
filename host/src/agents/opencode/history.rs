//! OpenCode's past conversations: one database, in which each version has tables of its own.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde_json::Value;

use super::folders::xdg_folder;
use super::{version1, version2};
use crate::agents::history::database::Database;
use crate::agents::history::{History, Open, Reader, Steps, Transcript, owned, word};

pub struct Sessions;

impl History for Sessions {
    fn places(&self) -> Result<Vec<PathBuf>> {
        let name = std::env::var_os("OPENCODE_DB").filter(|name| !name.is_empty());
        let folder = xdg_folder("XDG_DATA_HOME", ".local/share")?;
        Ok(vec![folder.join(name.unwrap_or_else(|| "opencode.db".into()))])
    }

    fn recognises(&self, _: &Value) -> bool {
        false
    }

    fn reader(&self, _: &Path) -> Box<dyn Reader> {
        Box::new(Session { row: Value::Null, read: version2::read })
    }

    fn in_database(&self, database: &Rc<Database>) -> Result<Option<Vec<Open>>> {
        let (has_old, has_new) = (version1::is_in(database)?, version2::is_in(database)?);
        let all = |table: &str, exists: bool| match exists {
            true => database.query(&format!("SELECT * FROM {table} ORDER BY time_created"), []),
            false => Ok(Vec::new()),
        };
        let (mut old, new) = (all("session", has_old)?, all("session_v2", has_new)?);
        // Version 2 copies the sessions of version 1.
        let copied: std::collections::HashSet<_> = new.iter().map(|it| owned(&it["id"])).collect();
        old.retain(|session| !copied.contains(&owned(&session["id"])));
        let open = |(row, is_new): (Value, bool)| -> Open {
            let database = database.clone();
            Box::new(move || {
                let id = word(&row["id"]);
                let (rows, read) = match is_new {
                    true => (version2::rows(&database, id)?, version2::read as Read),
                    false => (version1::rows(&database, id)?, version1::read as Read),
                };
                Ok(Transcript::new(rows, Box::new(Session { row: row.clone(), read })))
            })
        };
        let sessions =
            old.into_iter().map(|it| (it, false)).chain(new.into_iter().map(|it| (it, true)));
        Ok((has_old || has_new).then(|| sessions.map(open).collect()))
    }
}

/// The session of the latest prompt, if that came after `installed` and the plugin left no mark on it.
pub fn latest_if_unguarded(installed: SystemTime) -> Result<Option<String>> {
    let path = Sessions.places()?.remove(0);
    let latest = || -> Result<Option<Value>> {
        let Some(database) = Database::open(&path)? else { return Ok(None) };
        let mut prompts = Vec::new();
        if version1::is_in(&database)? {
            prompts.extend(database.query(version1::LATEST_PROMPT, [])?);
        }
        if version2::is_in(&database)? {
            prompts.extend(database.query(version2::LATEST_PROMPT, [])?);
        }
        Ok(prompts.into_iter().max_by_key(|prompt| prompt["time"].as_i64()))
    };
    if !path.exists() {
        return Ok(None);
    }
    let latest = latest().with_context(|| format!("cannot read {}", path.display()))?;
    let installed = jiff::Timestamp::try_from(installed)?.as_millisecond();
    let is_unguarded = |it: &Value| it["mark"].is_null() && it["time"].as_i64() > Some(installed);
    Ok(latest.filter(is_unguarded).and_then(|prompt| owned(&prompt["session_id"])))
}

/// Reads one message.
type Read = fn(&Value, &mut Steps);

struct Session {
    row: Value,
    read: Read,
}

impl Reader for Session {
    fn read(&mut self, message: &Value, steps: &mut Steps) {
        let context = &mut steps.context;
        context.session = word(&self.row["id"]).into();
        context.is_subagent = self.row["parent_id"].is_string();
        context.parent = owned(&self.row["parent_id"]).or(owned(&self.row["fork_session_id"]));
        context.origin.cwd = owned(&self.row["directory"]);
        steps.set_millis(&message["time"]["created"]);
        // A fork gives its copies new ids, and keeps their times.
        steps.row = message["time"]["created"].to_string();
        (self.read)(message, steps);
    }
}
