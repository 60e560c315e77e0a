//! Generated bindings: one world for the imports and one for each export, so that a component
//! exports only the hooks that its guard defines.
#![allow(missing_docs)]

pub mod imports {
    wit_bindgen::generate!({
        path: "wit",
        world: "imports",
        additional_derives: [PartialEq],
    });
}

pub use imports::hookgate::guard as wit;

#[cfg(target_family = "wasm")]
pub(crate) mod host {
    pub use super::wit::{
        call::*, context::*, declare::*, findings::*, ledger::*, log::*, patterns::*, state::*,
    };
}

/// The generator takes only literals, so each name is spelled out. The last, if given, is the
/// interface whose types the world shares with the imports.
macro_rules! export_world {
    ($name:ident $world:tt $export:tt $module:tt $source:tt $($types:tt)?) => {
        pub mod $name {
            wit_bindgen::generate!({
                path: "wit",
                inline: $source,
                world: $world,
                with: { $($types: crate::bindings::wit::types)? },
                generate_all,
                additional_derives: [PartialEq],
                pub_export_macro: true,
                export_macro_name: $export,
                default_bindings_module: $module,
            });
            pub use exports::hookgate::guard::$name::*;
        }
    };
}

export_world!(
    plugin "hookgate:sdk/plugin" "export_plugin" "::hookgate_sdk::bindings::plugin"
    "package hookgate:sdk; world plugin { export hookgate:guard/plugin@1.1.0; }"
    "hookgate:guard/types@1.1.0"
);
export_world!(
    before_prompt_build "hookgate:sdk/before-prompt-build" "export_before_prompt_build" "::hookgate_sdk::bindings::before_prompt_build"
    "package hookgate:sdk; world before-prompt-build { export hookgate:guard/before-prompt-build@1.1.0; }"
);
export_world!(
    context_file "hookgate:sdk/context-file" "export_context_file" "::hookgate_sdk::bindings::context_file"
    "package hookgate:sdk; world context-file { export hookgate:guard/context-file@1.1.0; }"
);
export_world!(
    before_tool_call "hookgate:sdk/before-tool-call" "export_before_tool_call" "::hookgate_sdk::bindings::before_tool_call"
    "package hookgate:sdk; world before-tool-call { export hookgate:guard/before-tool-call@1.1.0; }"
    "hookgate:guard/types@1.1.0"
);
export_world!(
    after_tool_call "hookgate:sdk/after-tool-call" "export_after_tool_call" "::hookgate_sdk::bindings::after_tool_call"
    "package hookgate:sdk; world after-tool-call { export hookgate:guard/after-tool-call@1.1.0; }"
    "hookgate:guard/types@1.1.0"
);
export_world!(
    before_finalize "hookgate:sdk/before-finalize" "export_before_finalize" "::hookgate_sdk::bindings::before_finalize"
    "package hookgate:sdk; world before-finalize { export hookgate:guard/before-finalize@1.1.0; }"
    "hookgate:guard/types@1.1.0"
);
export_world!(
    message_sending "hookgate:sdk/message-sending" "export_message_sending" "::hookgate_sdk::bindings::message_sending"
    "package hookgate:sdk; world message-sending { export hookgate:guard/message-sending@1.1.0; }"
    "hookgate:guard/types@1.1.0"
);
export_world!(
    command "hookgate:sdk/command" "export_command" "::hookgate_sdk::bindings::command"
    "package hookgate:sdk; world command { export hookgate:guard/command@1.1.0; }"
);
