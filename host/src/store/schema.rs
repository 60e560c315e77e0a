//! The tables. A release only ever appends to [`MIGRATIONS`], and only adds tables and columns.

use anyhow::{Result, ensure};

use super::sql::{Connection, params};

const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

fn version(connection: &mut dyn Connection) -> Result<usize> {
    let rows = connection.query("SELECT value FROM meta WHERE name = 'schema'", &[])?;
    Ok(rows.first().map_or(0, |row| row.int(0) as usize))
}

pub fn migrate(connection: &mut dyn Connection) -> Result<()> {
    if version(connection).is_ok_and(|version| version == MIGRATIONS.len()) {
        return Ok(());
    }
    connection.lock("schema")?;
    connection.begin()?;
    let meta = "CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value BIGINT NOT NULL)";
    connection.execute(meta, &[])?;
    let found = version(connection)?;
    let known = MIGRATIONS.len();
    ensure!(
        found <= known,
        "its format is {found}, and this hookgate knows up to {known}; upgrade it"
    );
    let dialect = connection.dialect();
    for migration in &MIGRATIONS[found..] {
        let sql =
            migration.replace("{serial}", dialect.serial).replace("{clustered}", dialect.clustered);
        for statement in sql.split_terminator(";\n") {
            connection.execute(statement, &[])?;
        }
    }
    set_meta(connection, "schema", known as i64)?;
    connection.execute("COMMIT", &[])?;
    connection.unlock()
}

pub fn set_meta(connection: &mut dyn Connection, name: &str, value: i64) -> Result<()> {
    let sql = "INSERT INTO meta VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = ?2";
    connection.execute(sql, params![name, value]).map(drop)
}
