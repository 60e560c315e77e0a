//! Choosing models by name.

use hookgate_sdk_core::context;

/// The patterns for GPT-5 and the generations after it.
pub const GPT_5_AND_LATER: [&str; 5] = ["gpt-5", "gpt-6", "gpt-7", "gpt-8", "gpt-9"];

/// Whether the event's model is one of `patterns`, ignoring case.
///
/// A pattern names a model or `provider/model`. `*` stands for any text, and a pattern covers the
/// longer names that it begins: `gpt-5` covers `gpt-5.4` and `openai/gpt-5-mini`, and `anthropic`
/// that provider's models. A leading `!` excludes. The last pattern that fits decides.
pub fn model_matches<'a>(patterns: impl IntoIterator<Item = &'a str>) -> bool {
    let (provider, model) = (context::provider(), context::model());
    let name = format!("{}/{}", provider.unwrap_or_default(), model.unwrap_or_default());
    let name = name.to_ascii_lowercase();
    patterns.into_iter().fold(false, |chosen, pattern| {
        let (pattern, includes) = pattern.strip_prefix('!').map_or((pattern, true), |p| (p, false));
        let pattern = pattern.to_ascii_lowercase();
        // Routers put the maker first: `openrouter/openai/gpt-5`, `bedrock/openai.gpt-5`.
        let starts = name.match_indices(['/', '.', ':']).map(|(at, _)| at + 1);
        if [0].into_iter().chain(starts).any(|at| begins(&pattern, &name[at..])) {
            includes
        } else {
            chosen
        }
    })
}

fn begins(pattern: &str, name: &str) -> bool {
    let Some((literal, pattern)) = pattern.split_once('*') else {
        return name
            .strip_prefix(pattern)
            .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    };
    name.strip_prefix(literal).is_some_and(|rest| {
        (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|rest| begins(pattern, rest))
    })
}

#[cfg(test)]
mod tests {
    use hookgate_sdk_core::testing;

    use super::*;

    #[test]
    fn patterns_choose_models() {
        assert!(model_matches(["*"]) && !model_matches(["gpt-5"]), "with no model");
        testing::set_field("provider", "openrouter");
        testing::set_field("model", "openai/GPT-5.4-mini");
        for pattern in ["gpt-5", "gpt-5*", "*mini", "openrouter", "openai/*", "openai/gpt-5.4"] {
            assert!(model_matches([pattern]), "{pattern}");
        }
        for pattern in ["gpt-4", "gp", "gpt-5.41", "open", "mini", "!gpt-5"] {
            assert!(!model_matches([pattern]), "{pattern}");
        }
        assert!(!model_matches(["gpt-5", "!*-mini"]));
    }
}
