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
    if shows_code(call) && status != "error" && Body::of(text) == Body::Content {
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

fn products_in(line: &str) -> impl Iterator<Item = String> {
    // In an import, a name that is also an ordinary word is the product.
    let is_import = ["import ", "require", "use "].iter().any(|word| line.contains(word))
        || line.contains(".com/");
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.filter(|word| word.len() > 1).filter_map(move |word| names::listed(word, is_import))
}

/// The products so far, in lower case.
pub fn recorded() -> Vec<String> {
    Scope::Session.get(KEY).unwrap_or_default()
}
