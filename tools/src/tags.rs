//! The tags that the built-in catalogue gives. `docs/tools.md` says what each means.

/// The tag of a shell command that is too long or too deeply nested to be read to its end.
pub const OVER_LIMIT: &str = "over-limit";

/// Those of a call, which a guard's settings may name.
pub(crate) const OF_CALLS: &str = "browser build cloud comment compute credentials database delegate \
    email environment fetch file-edit file-read file-search forge git git-commit git-push \
    guessed hash hookgate install leaves-workspace lint memory message network plan \
    plan-proposal privileged question reminder reply schedule search shell system test time \
    unlisted-target unparsed";

/// Tags that describe one command's words, and so are not copied from its segment to the call.
pub(crate) const OF_SEGMENTS: &str = "address-book all-branches captured chdir copies \
    deletes-branch discussion force force-with-lease git-reversible git-tags launcher link move \
    names-only outward personal reads-no-file recursive routine runner runs-package \
    status-hidden uncertain unnamed-writes unseen-target";

pub(crate) fn is_listed(list: &str, tag: &str) -> bool {
    list.split(' ').any(|listed| listed == tag)
}
