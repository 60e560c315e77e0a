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
    pub use super::wit::{context::*, findings::*, ledger::*, log::*, patterns::*, state::*};
}

pub mod plugin {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hookgate:sdk; world plugin { export hookgate:guard/plugin@1.0.0; }",
        world: "hookgate:sdk/plugin",
        with: { "hookgate:guard/types@1.0.0": crate::bindings::wit::types },
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_plugin",
        default_bindings_module: "::hookgate_sdk::bindings::plugin",
    });
    pub use exports::hookgate::guard::plugin::*;
}

pub mod before_prompt_build {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hookgate:sdk; world before-prompt-build { export hookgate:guard/before-prompt-build@1.0.0; }",
        world: "hookgate:sdk/before-prompt-build",
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_before_prompt_build",
        default_bindings_module: "::hookgate_sdk::bindings::before_prompt_build",
    });
    pub use exports::hookgate::guard::before_prompt_build::*;
}

pub mod context_file {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hookgate:sdk; world context-file { export hookgate:guard/context-file@1.0.0; }",
        world: "hookgate:sdk/context-file",
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_context_file",
        default_bindings_module: "::hookgate_sdk::bindings::context_file",
    });
    pub use exports::hookgate::guard::context_file::*;
}

pub mod before_tool_call {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hookgate:sdk; world before-tool-call { export hookgate:guard/before-tool-call@1.0.0; }",
        world: "hookgate:sdk/before-tool-call",
        with: { "hookgate:guard/types@1.0.0": crate::bindings::wit::types },
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_before_tool_call",
        default_bindings_module: "::hookgate_sdk::bindings::before_tool_call",
    });
    pub use exports::hookgate::guard::before_tool_call::*;
}

pub mod after_tool_call {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hookgate:sdk; world after-tool-call { export hookgate:guard/after-tool-call@1.0.0; }",
        world: "hookgate:sdk/after-tool-call",
        with: { "hookgate:guard/types@1.0.0": crate::bindings::wit::types },
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_after_tool_call",
        default_bindings_module: "::hookgate_sdk::bindings::after_tool_call",
    });
    pub use exports::hookgate::guard::after_tool_call::*;
}

pub mod before_finalize {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hookgate:sdk; world before-finalize { export hookgate:guard/before-finalize@1.0.0; }",
        world: "hookgate:sdk/before-finalize",
        with: { "hookgate:guard/types@1.0.0": crate::bindings::wit::types },
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_before_finalize",
        default_bindings_module: "::hookgate_sdk::bindings::before_finalize",
    });
    pub use exports::hookgate::guard::before_finalize::*;
}

pub mod message_sending {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hookgate:sdk; world message-sending { export hookgate:guard/message-sending@1.0.0; }",
        world: "hookgate:sdk/message-sending",
        with: { "hookgate:guard/types@1.0.0": crate::bindings::wit::types },
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_message_sending",
        default_bindings_module: "::hookgate_sdk::bindings::message_sending",
    });
    pub use exports::hookgate::guard::message_sending::*;
}

pub mod command {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hookgate:sdk; world command { export hookgate:guard/command@1.0.0; }",
        world: "hookgate:sdk/command",
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_command",
        default_bindings_module: "::hookgate_sdk::bindings::command",
    });
    pub use exports::hookgate::guard::command::*;
}
