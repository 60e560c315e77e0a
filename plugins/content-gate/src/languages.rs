//! Requests in languages other than English. Their grammar is not read: a verb counts wherever it
//! stands, unless its clause has a negation.

/// Lines of `name: words`, where the name is an intent or an order.
const VERBS: &str = include_str!("../data/languages.txt");

pub fn asks_for(name: &str, prompt: &str) -> bool {
    let prompt = prompt.to_lowercase();
    let mut clauses = prompt
        .split([',', ';', '!', '\n', '。', '，', '、', '；', '！'])
        .flat_map(|part| part.split(". "));
    clauses.any(|clause| has(name, clause) && !has("not", clause))
}

fn has(name: &str, clause: &str) -> bool {
    let lists = VERBS.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    lists.flat_map(|list| list.split(", ")).any(|word| {
        let is_spaced = !word.contains(crate::mention::is_unspaced);
        let joins = |c: char| is_spaced && (c.is_alphanumeric() || "/@_".contains(c));
        clause.match_indices(word).any(|(at, _)| {
            !clause[..at].ends_with(joins) && !clause[at + word.len()..].starts_with(joins)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::asks_for;

    #[test]
    fn a_verb_counts_unless_its_clause_denies_it() {
        for prompt in [
            "Teste alles und pushe es.",
            "Arréglalo y haz push",
            "修好后推送",
            "直してプッシュして",
            "запушь ветку",
        ] {
            assert!(asks_for("push", prompt), "{prompt}");
        }
        for prompt in [
            "Bitte nicht pushen.",
            "no hagas push todavía",
            "不要推送",
            "プッシュしないで",
            "pushed?",
        ] {
            assert!(!asks_for("push", prompt), "{prompt}");
        }
        assert!(asks_for("message", "Ne change rien, envoie le résumé à Bo."));
        assert!(!asks_for("message", "The mandatory envoy config is wrong."));
    }
}
