//! Stands for the back end in a build that leaves it out.

use anyhow::{Result, bail};

use super::sql::Connection;

const ABSENT: &str = "this hookgate was built without the feature `postgres`";

pub struct Server;

impl Server {
    pub fn new(_: &str) -> Result<Server> {
        bail!(ABSENT)
    }

    pub fn connect(&self) -> Result<Box<dyn Connection>> {
        bail!(ABSENT)
    }

    pub fn try_lock(&self, _: &str) -> Result<Option<Box<dyn Send>>> {
        bail!(ABSENT)
    }
}
