//! The products that the conversation works with: it has run them, or read code or output that
//! names them. A remark on such a product rests on what was read.

use hookgate_sdk::claims::documents;
use hookgate_sdk::evidence::{self, Body};
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Segment, ToolCall};

use crate::names;

const KEY: &str = "products";
const MAX_PRODUCTS: usize = 200;
const MAX_BYTES: usize = 64 << 10;

/// Whether the call's result is code or a program's output, and not somebody's prose.
pub fn shows_code(call: &ToolCall) -> bool {
    let is_technical = call.has_tag("shell") || evidence::is_local(call);
    is_technical
        && !call.external
        && !call.has_tag("memory")
        && !call.paths.iter().any(|file| documents::is_prose(&file.path))
}

/// Notes the listed products that the call runs, opens or shows.
pub fn record(call: &ToolCall, status: &str, text: &str) {
    if status == "blocked" {
        return;
    }
    let programs = call.segments.iter().filter_map(Segment::program);
    let mut found: Vec<String> = programs.filter_map(|word| names::listed(word, true)).collect();
    let has_content = status != "error" && Body::of(text) == Body::Content;
    if has_content && !call.external {
        found.extend(call.paths.iter().flat_map(|file| dependencies(&file.path)));
    }
    if has_content && shows_code(call) {
        let arguments = call.segments.iter().flat_map(|segment| &segment.argv);
        found.extend(arguments.filter(|word| is_import(word)).flat_map(|word| products_in(word)));
        let paths = call.paths.iter().flat_map(|file| file.path.split(['/', '@']));
        found.extend(paths.filter_map(|part| names::listed(part, true)));
        // A search of all files also prints lines of prose.
        let lines = evidence::head(text, MAX_BYTES).lines();
        let code = lines.filter(|line| !documents::is_prose(line.split(':').next().unwrap_or("")));
        found.extend(code.flat_map(products_in));
    }
    if found.is_empty() {
        return;
    }
    let mut products = recorded();
    let before = products.len();
    for product in found {
        if !products.contains(&product) {
            products.push(product);
        }
    }
    if products.len() > before {
        Scope::Session.set(KEY, &products[products.len().saturating_sub(MAX_PRODUCTS)..]);
    }
}

/// The installed packages that a path leads into. Their own manuals count like their code.
fn dependencies(path: &str) -> impl Iterator<Item = String> {
    const FOLDERS: [&str; 5] = ["node_modules", "vendor", "site-packages", "mod", ".cargo"];
    let parts = path.split(['/', '@']).skip_while(|part| !FOLDERS.contains(part));
    parts.filter_map(|part| names::listed(part, true))
}

/// In an import, a name that is also an ordinary word is the product.
fn is_import(line: &str) -> bool {
    ["import ", "require(", ".com/"].iter().any(|sign| line.contains(sign))
        || line.starts_with("use ")
}

fn products_in(line: &str) -> impl Iterator<Item = String> {
    let is_import = is_import(line);
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    // A name may also open a longer one: `acme-client`, `AcmeClient`.
    let words = words.filter(|word| word.len() > 1).flat_map(|word| {
        let end = word[1..].find(|c: char| c == '-' || c.is_ascii_uppercase());
        std::iter::once(word).chain(end.map(|end| &word[..=end]))
    });
    words.filter_map(move |word| names::listed(word, is_import))
}

/// The products so far, in lower case.
pub fn recorded() -> Vec<String> {
    Scope::Session.get(KEY).unwrap_or_default()
}
