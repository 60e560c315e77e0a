//! Regular expressions for guests, at native speed.
//!
//! Nothing can interrupt a search, and a bad pattern takes seconds on a long text. So a search
//! that could be slow runs on a thread of its own, which the call abandons at its deadline.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Instant;

use regex::{Regex, RegexBuilder};

use super::bindings::wit::patterns::Hit;
use crate::sync::Unpoisoned;
use crate::text;

const MAX_PATTERNS: usize = 256;
const MAX_SOURCE_BYTES: usize = 16 << 10;
const MAX_HITS: usize = 10_000;
const MAX_HIT_BYTES: usize = 32 << 20;

/// Size limits to try in order. Most patterns compile within the first. Repeats of Unicode classes,
/// as in `\w{32}`, need the second.
const SIZES: [usize; 2] = [256 << 10, 4 << 20];
/// The largest product of pattern size and text length that is searched on the calling thread. The
/// slowest such search takes about 20 ms.
const MAX_INLINE_WORK: usize = SIZES[0] * (8 << 10);
/// The total size at which the cache is emptied. Real use is far below it.
const MAX_CACHED: usize = SIZES[0] * 1024;
/// How many abandoned searches one guard may leave running, beyond those of calls under way.
const MAX_ABANDONED: usize = 2;

pub enum SearchError {
    Refused(String),
    OutOfTime,
}

struct Pattern {
    regex: Regex,
    size: usize,
}

/// The compiled patterns by source, and the sum of their sizes.
#[derive(Default)]
pub struct Patterns(Mutex<(HashMap<String, Arc<Pattern>>, usize)>);

/// One guard's abandoned searches.
#[derive(Clone, Default)]
pub struct AbandonedSearches(Arc<Mutex<Vec<thread::JoinHandle<()>>>>);

pub struct Search<'a> {
    patterns: &'a Patterns,
    text: Arc<String>,
    deadline: Instant,
    abandoned: &'a AbandonedSearches,
}

impl Patterns {
    pub fn search<'a>(
        &'a self,
        text: String,
        deadline: Instant,
        abandoned: &'a AbandonedSearches,
    ) -> Search<'a> {
        Search { patterns: self, text: Arc::new(text), deadline, abandoned }
    }

    fn compile(&self, source: &str) -> Result<Arc<Pattern>, SearchError> {
        if let Some(pattern) = self.0.lock().unpoisoned().0.get(source) {
            return Ok(pattern.clone());
        }
        let refuse = |cause: &str| {
            SearchError::Refused(format!("pattern `{}`: {cause}", text::shorten(source, 200)))
        };
        if source.len() > MAX_SOURCE_BYTES {
            return Err(refuse("it is longer than 16 KiB"));
        }
        for size in SIZES {
            match RegexBuilder::new(source).size_limit(size).dfa_size_limit(512 << 10).build() {
                Ok(regex) => {
                    let pattern = Arc::new(Pattern { regex, size });
                    let mut cache = self.0.lock().unpoisoned();
                    if cache.1 > MAX_CACHED {
                        *cache = Default::default();
                    }
                    cache.0.insert(source.into(), pattern.clone());
                    cache.1 += size;
                    return Ok(pattern);
                }
                Err(regex::Error::CompiledTooBig(_)) => {}
                Err(error) => {
                    let error = error.to_string();
                    return Err(refuse(error.rsplit("error: ").next().unwrap_or(&error)));
                }
            }
        }
        Err(refuse("it compiles to more than 4 MiB; use shorter repeats or ASCII classes"))
    }
}

impl Search<'_> {
    fn run<T: Send + 'static>(
        &self,
        source: &str,
        work: impl FnOnce(&Regex, &str) -> T + Send + 'static,
    ) -> Result<T, SearchError> {
        let pattern = self.patterns.compile(source)?;
        let result = if pattern.size.saturating_mul(self.text.len()) <= MAX_INLINE_WORK {
            work(&pattern.regex, &self.text)
        } else {
            let text = self.text.clone();
            self.run_on_thread(move || work(&pattern.regex, &text))?
        };
        if Instant::now() > self.deadline { Err(SearchError::OutOfTime) } else { Ok(result) }
    }

    fn run_on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, SearchError> {
        let mut abandoned = self.abandoned.0.lock().unpoisoned();
        abandoned.retain(|thread| !thread.is_finished());
        if abandoned.len() >= MAX_ABANDONED {
            return Err(SearchError::OutOfTime);
        }
        drop(abandoned);
        let (sender, receiver) = mpsc::channel();
        let thread = thread::Builder::new().spawn(move || {
            // The call may have given up on it by now.
            let _ = sender.send(work());
        });
        let thread =
            thread.map_err(|error| SearchError::Refused(format!("cannot search: {error}")))?;
        receiver.recv_timeout(self.deadline.saturating_duration_since(Instant::now())).map_err(
            |_| {
                self.abandoned.0.lock().unpoisoned().push(thread);
                SearchError::OutOfTime
            },
        )
    }

    pub fn find(&self, sources: &[String], limit: usize) -> Result<Vec<Hit>, SearchError> {
        if sources.len() > MAX_PATTERNS {
            return Err(SearchError::Refused(format!(
                "a search takes at most {MAX_PATTERNS} patterns"
            )));
        }
        // Room for one hit is reserved for each later pattern, so that a noisy one cannot hide
        // them.
        let mut spans = Vec::new();
        let deadline = self.deadline;
        for (index, source) in sources.iter().enumerate() {
            let limit = limit.min(MAX_HITS - spans.len() - (sources.len() - 1 - index));
            spans.extend(self.run(source, move |regex, text| {
                let in_time =
                    regex.find_iter(text).take(limit).take_while(|_| Instant::now() <= deadline);
                in_time.map(|found| (found.start(), index, found.end())).collect::<Vec<_>>()
            })?);
        }
        if spans.iter().map(|(start, _, end)| end - start).sum::<usize>() > MAX_HIT_BYTES {
            return Err(SearchError::Refused("the matches are over 32 MiB in all".into()));
        }
        spans.sort_unstable();
        let mut line = 1;
        let mut counted = 0;
        let hit = |(start, index, end): (usize, usize, usize)| {
            line += text::line_at(&self.text.as_bytes()[counted..], start - counted) - 1;
            counted = start;
            let text = self.text[start..end].into();
            Hit { pattern: index as u32, start: start as u32, line: line as u32, text }
        };
        Ok(spans.into_iter().map(hit).collect())
    }

    pub fn captures(&self, source: &str) -> Result<Vec<Option<String>>, SearchError> {
        let spans = self.run(source, |regex, text| {
            let groups = regex.captures(text);
            groups
                .iter()
                .flat_map(|all| all.iter())
                .map(|group| Some(group?.range()))
                .collect::<Vec<_>>()
        })?;
        if spans.iter().flatten().map(|span| span.len()).sum::<usize>() > MAX_HIT_BYTES {
            return Err(SearchError::Refused("the groups are over 32 MiB in all".into()));
        }
        Ok(spans.into_iter().map(|span| Some(self.text[span?].into())).collect())
    }
}
