//! The contract's imports, passed on to the call's `HostImports`.

use wasmtime::{Error, Result, format_err};

use super::bindings::wit::{call, context, declare, findings, ledger, log, patterns, state, types};
use super::guest::Guest;
use super::patterns::SearchError;
use crate::agents;
use crate::contract::OnError;
use crate::outcome::Finding;

impl types::Host for Guest {}

impl context::Host for Guest {
    fn field(&mut self, name: String) -> Result<Option<String>> {
        Ok(match &self.imports {
            Some(imports) => imports.field(&name),
            None => (self.load_context.as_ref().and_then(|known| known.field(&name)))
                .or_else(|| agents::field(&name)),
        })
    }

    fn holds(&mut self, condition: String) -> Result<bool> {
        let imports = self.imports()?;
        Ok(imports.context.holds(&condition, &imports.session))
    }

    fn time(&mut self) -> Result<u64> {
        Ok(self.imports()?.context.event.millis().max(0) as u64)
    }

    fn settings(&mut self) -> Result<String> {
        Ok(self.imports()?.settings.clone())
    }

    fn mode(&mut self) -> Result<String> {
        Ok(self.imports()?.guard().mode.as_str().into())
    }

    fn attempt(&mut self) -> Result<u32> {
        Ok(self.imports()?.session.run.as_ref().map_or(0, |run| run.attempts))
    }
}

impl call::Host for Guest {
    fn change_arguments(&mut self, args: String) -> Result<()> {
        self.imports()?.change_arguments(&args).map_err(Error::from_anyhow)
    }

    fn tell_model(&mut self, note: String) -> Result<()> {
        self.imports()?.tell_model(note).map_err(Error::from_anyhow)
    }
}

impl declare::Host for Guest {
    fn on_error(&mut self, policy: String) -> Result<()> {
        let declared = self.declared.as_mut();
        let declared = declared.ok_or_else(|| format_err!("`on-error` belongs in `describe`"))?;
        let refusal = || format_err!("its `on_error` is neither `open` nor `closed`");
        declared.on_error = Some(OnError::from_word(&policy).ok_or_else(refusal)?);
        Ok(())
    }
}

impl findings::Host for Guest {
    fn report(&mut self, finding: findings::Finding) -> Result<bool> {
        let findings::Finding { rule, message, line, excerpt, fix } = finding;
        let finding = Finding { rule, message, line, excerpt, fix, ..Finding::default() };
        self.imports()?.report(finding).map_err(Error::from_anyhow)
    }

    fn so_far(&mut self) -> Result<Vec<(String, findings::Finding)>> {
        let convert = |Finding { plugin, rule, message, line, excerpt, fix, .. }| {
            (plugin, findings::Finding { rule, message, line, excerpt, fix })
        };
        Ok(self.imports()?.earlier_findings.iter().cloned().map(convert).collect())
    }
}

impl state::Host for Guest {
    fn get(&mut self, scope: state::Scope, key: String) -> Result<Option<String>> {
        Ok(self.imports()?.get(scope.into(), &key))
    }

    fn set(&mut self, scope: state::Scope, key: String, value: Option<String>) -> Result<()> {
        self.imports()?.set(scope.into(), key, value, false).map_err(Error::from_anyhow)
    }

    fn keys(&mut self, scope: state::Scope) -> Result<Vec<String>> {
        Ok(self.imports()?.keys(scope.into()))
    }

    fn publish(&mut self, scope: state::Scope, key: String, value: String) -> Result<()> {
        self.imports()?.set(scope.into(), key, Some(value), true).map_err(Error::from_anyhow)
    }

    fn fact(&mut self, name: String) -> Result<Option<String>> {
        Ok(self.imports()?.fact(&name))
    }
}

impl ledger::Host for Guest {
    fn prompts(&mut self, query: ledger::Query) -> Result<Vec<ledger::Prompt>> {
        self.check_deadline()?;
        Ok(self.imports()?.session.prompts(&query.into()).into_iter().map(Into::into).collect())
    }

    fn calls(&mut self, query: ledger::Query, tag: Option<String>) -> Result<Vec<ledger::Call>> {
        self.check_deadline()?;
        Ok(self
            .imports()?
            .session
            .calls(&query.into(), tag.as_deref())
            .into_iter()
            .map(Into::into)
            .collect())
    }

    fn sightings(&mut self, kind: String, value: String) -> Result<Vec<ledger::Sighting>> {
        let convert = |crate::ledger::Sighting { origin, tool, position }| ledger::Sighting {
            origin,
            tool,
            position: position as u64,
        };
        Ok(self.imports()?.session.sightings(&kind, &value).into_iter().map(convert).collect())
    }

    fn horizon(&mut self) -> Result<u64> {
        Ok(self.imports()?.session.horizon() as u64)
    }
}

impl Guest {
    /// Returns a bad pattern's error to the guard, but traps on a timeout.
    fn search_result<T>(&self, result: Result<T, SearchError>) -> Result<Result<T, String>> {
        match result {
            Ok(found) => Ok(Ok(found)),
            Err(SearchError::Refused(reason)) => Ok(Err(reason)),
            Err(SearchError::OutOfTime) => Err(self.timeout()),
        }
    }
}

impl patterns::Host for Guest {
    fn find(
        &mut self,
        patterns: Vec<String>,
        text: String,
        limit: u32,
    ) -> Result<Result<Vec<patterns::Hit>, String>> {
        let search = self.shared.patterns.search(text, self.deadline, &self.abandoned);
        self.search_result(search.find(&patterns, limit as usize))
    }

    fn captures(
        &mut self,
        pattern: String,
        text: String,
    ) -> Result<Result<Vec<Option<String>>, String>> {
        let search = self.shared.patterns.search(text, self.deadline, &self.abandoned);
        self.search_result(search.captures(&pattern))
    }
}

impl log::Host for Guest {
    fn write(&mut self, message: String) -> Result<()> {
        self.output.push(message.as_bytes());
        self.output.push(b"\n");
        Ok(())
    }
}
