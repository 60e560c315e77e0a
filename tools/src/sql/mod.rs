//! As much of SQL as tells a query from a change, and a change from a loss, in any common dialect.

mod changes;
mod reads;

pub(crate) use self::changes::changes;
pub(crate) use self::reads::only_reads;
