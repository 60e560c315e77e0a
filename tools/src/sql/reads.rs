//! Whether text for a database's client only reads.
//!
//! Dialects disagree on where a string or a comment ends, so neither is trusted to hide anything: a
//! word counts wherever it stands.

use crate::tags::is_listed;

const QUERIES: &str = "select with values table explain show describe desc";

const CHANGES: &str = "insert update delete merge into create drop alter truncate copy call \
    execute refresh declare lock go nextval";

/// What may stand before a bracket. Any other function may change something.
const PURE: &str = "select from join on where and or not in as by exists any all over filter using \
    values when then else having union between distinct like explain lateral count sum avg min max \
    abs round floor ceil coalesce nullif ifnull if iif greatest least cast length char_length \
    lower upper trim substr substring replace concat left right split_part instr now date time \
    datetime strftime date_trunc date_format date_part extract to_char age year month day version \
    database current_database current_schema typeof hex array_agg string_agg group_concat json_agg \
    json_extract jsonb_pretty row_to_json row_number rank dense_rank lag lead unnest numeric \
    varchar pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size \
    pragma_table_info";

const PRAGMAS: &str = "table_info table_xinfo table_list index_list index_info foreign_key_list \
    foreign_key_check database_list integrity_check quick_check";

/// The commands of psql and of sqlite3 that only show something.
const CLIENT_COMMANDS: &str = "\\d \\dt \\di \\dv \\dm \\ds \\df \\dn \\du \\dx \\dp \\l \
    \\list \\x \\conninfo .tables .schema .fullschema .indexes .indices .databases .dump .headers \
    .mode";

pub(crate) fn only_reads(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let mut statements = text.split(';').map(str::trim).filter(|part| !part.is_empty()).peekable();
    statements.peek().is_some()
        && statements.all(|statement| is_client_command(statement) || is_query(statement))
}

fn is_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || !letter.is_ascii()
}

fn is_client_command(statement: &str) -> bool {
    statement.lines().all(|line| {
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        is_listed(CLIENT_COMMANDS, command.trim_end_matches('+'))
            && rest.chars().all(|c| is_name(c) || " .*%\"".contains(c))
    })
}

fn is_query(statement: &str) -> bool {
    let statement = statement.strip_suffix("\\g").unwrap_or(statement);
    let words = Vec::from_iter(statement.split(|c| !is_name(c)).filter(|word| !word.is_empty()));
    let hides = ["\\", "--", "/*", "#", "$", "://"].iter().any(|sign| statement.contains(sign))
        || statement.lines().any(|line| line.trim_start().starts_with(['.', '/']));
    let calls_only_pure = statement.match_indices('(').all(|(at, _)| {
        let before = statement[..at].trim_end();
        let function = before.rsplit(|c| !is_name(c) && c != '.').next().unwrap_or_default();
        is_listed(PURE, function)
            || (function.is_empty() && !before.ends_with(['"', '`', ']', '\'']))
    });
    match words[..] {
        _ if hides || !statement.starts_with(is_name) => false,
        ["pragma", name, ..] => is_listed(PRAGMAS, name) && !statement.contains('\n'),
        ["show", "create", _, _] => true,
        [first, ..] => {
            is_listed(QUERIES, first)
                && calls_only_pure
                && !words.iter().any(|word| is_listed(CHANGES, word))
        }
        [] => false,
    }
}
