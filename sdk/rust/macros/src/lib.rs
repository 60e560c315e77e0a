//! The procedural macros of `hookgate-sdk`, which documents them. They have no dependencies, which
//! keeps a guard's first build short.

mod cues;
mod lists;

use std::path::Path;
use std::{env, fs};

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

/// Makes an `impl Guard for …` the component's guard, exporting just the hooks that it defines.
#[proc_macro_attribute]
pub fn guard(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = item.clone().into_iter().collect();
    let export = match tokens.as_slice() {
        [.., TokenTree::Ident(keyword), TokenTree::Ident(name), TokenTree::Group(body)]
            if keyword.to_string() == "for" && body.delimiter() == Delimiter::Brace =>
        {
            format!("::hookgate_sdk::__export!({name}; {});", methods(body.stream()).join(" "))
        }
        _ => "compile_error!(\"#[guard] belongs on `impl Guard for YourType`\");".to_owned(),
    };
    item.into_iter().chain(parse(&export)).collect()
}

/// Makes a struct readable from a guard's settings. Missing keys come from its `Default`, and an
/// unknown key is an error at load.
#[proc_macro_attribute]
pub fn settings(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    let attributes = parse(
        "#[derive(::hookgate_sdk::serde::Serialize, ::hookgate_sdk::serde::Deserialize)]
         #[serde(crate = \"::hookgate_sdk::serde\", default, deny_unknown_fields)]",
    );
    attributes.into_iter().chain(item).collect()
}

/// `read_lists!("PATH" callback! { ARGUMENTS })` calls back with the file's lists after the
/// arguments, each as `NAME "doc" INDEX ["phrase" "message if it is invalid" …]`.
#[doc(hidden)]
#[proc_macro]
pub fn read_lists(input: TokenStream) -> TokenStream {
    call_back(input, |path, text| {
        let mut source = String::new();
        for (index, list) in lists::parse(text)?.iter().enumerate() {
            source +=
                &format!("{} {:?} {index} [", list.name, format!("{} From `{path}`.", list.doc));
            for (phrase, line) in &list.phrases {
                let message = format!("{path}:{line}: the tokeniser could never match `{phrase}`");
                source += &format!("{phrase:?} {message:?} ");
            }
            source += "] ";
        }
        Ok(source)
    })
}

/// The same for cues, each as `"PATH:LINE" "before" "anchor" "after" VALUE,`.
#[doc(hidden)]
#[proc_macro]
pub fn read_cues(input: TokenStream) -> TokenStream {
    call_back(input, |path, text| {
        let source = |cues::Cue { line, patterns: [before, anchor, after], value }| {
            format!("{:?} {before:?} {anchor:?} {after:?} {value},", format!("{path}:{line}"))
        };
        Ok(cues::parse(text)?.into_iter().map(source).collect())
    })
}

/// `read` turns a file's path and text into source, or gives the line that is at fault.
fn call_back(
    input: TokenStream,
    read: impl Fn(&str, &str) -> Result<String, (usize, String)>,
) -> TokenStream {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let [path, callback @ .., TokenTree::Group(arguments)] = tokens.as_slice() else {
        panic!("expected a path and a macro call");
    };
    let path = path.to_string().replace('"', "");
    let folder = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let source = fs::read_to_string(Path::new(&folder).join(&path))
        .map_err(|error| format!("cannot read {path}: {error}"))
        .and_then(|text| {
            read(&path, &text).map_err(|(line, fault)| format!("{path}:{line}: {fault}"))
        });
    match source {
        Ok(source) => {
            let arguments = arguments.stream().into_iter().chain(parse(&source)).collect();
            callback
                .iter()
                .cloned()
                .chain([Group::new(Delimiter::Brace, arguments).into()])
                .collect()
        }
        Err(message) => parse(&format!("compile_error! {{ {message:?} }}")),
    }
}

fn methods(body: TokenStream) -> Vec<String> {
    let words: Vec<String> = body
        .into_iter()
        .filter_map(|token| matches!(token, TokenTree::Ident(_)).then(|| token.to_string()))
        .collect();
    words.windows(2).filter(|pair| pair[0] == "fn").map(|pair| pair[1].clone()).collect()
}

fn parse(source: &str) -> TokenStream {
    source.parse().expect("generated code is valid Rust")
}
