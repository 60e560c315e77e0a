//! What `#[guard]` expands to: the glue from the contract's exports to a [`Guard`].

use std::marker::PhantomData;

use crate::bindings::{self, plugin};
use crate::{Delivery, Guard, Mode, OnError, Permission, Reply, Revision, Section, ToolCall, host};

/// Implements every hook's interface for `G`.
pub struct Hooks<G>(PhantomData<G>);

/// A panic is only a trap to the host, so its message goes to the log first.
fn log_panics() {
    std::panic::set_hook(Box::new(|panic| host::write(&panic.to_string())));
}

fn parse<G: Guard>(settings: &str) -> Result<G, String> {
    if settings == "{}" {
        return Ok(G::default());
    }
    // The position is one in JSON that the user never saw.
    serde_json::from_str(settings).map_err(|error| {
        let message = error.to_string();
        message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
    })
}

fn start<G: Guard>() -> G {
    log_panics();
    parse(&host::settings()).expect("settings were checked at load")
}

pub fn describe<G: Guard>(name: &str, version: &str, summary: &str) -> plugin::Description {
    log_panics();
    let mode = match G::MODE {
        Mode::Observe => "observe",
        Mode::Annotate => "annotate",
        Mode::Enforce => "enforce",
    };
    match G::ON_ERROR {
        OnError::Default => {}
        OnError::Open => host::on_error("open"),
        OnError::Closed => host::on_error("closed"),
    }
    let help = |&(usage, summary): &(&str, &str)| plugin::CommandHelp {
        usage: usage.into(),
        summary: summary.into(),
    };
    plugin::Description {
        name: name.replace('_', "-"),
        version: version.into(),
        summary: summary.into(),
        default_mode: mode.into(),
        rules: G::RULES.iter().map(|&rule| rule.into()).collect(),
        commands: G::COMMANDS.iter().map(help).collect(),
        state_version: G::STATE_VERSION,
        default_settings: serde_json::to_string(&G::default()).expect("settings are JSON"),
    }
}

pub fn check_settings<G: Guard>(settings: &str) -> Result<(), String> {
    log_panics();
    parse::<G>(settings)?.check()
}

impl<G: Guard> bindings::before_prompt_build::Guest for Hooks<G> {
    fn on_prompt(text: String) -> Vec<Section> {
        start::<G>().before_prompt_build(&text)
    }
}

impl<G: Guard> bindings::context_file::Guest for Hooks<G> {
    fn on_context_file(name: String, text: String) -> Option<String> {
        start::<G>().context_file(&name, &text)
    }
}

impl<G: Guard> bindings::before_tool_call::Guest for Hooks<G> {
    fn on_tool_call(call: ToolCall) -> Permission {
        start::<G>().before_tool_call(&call)
    }
}

impl<G: Guard> bindings::after_tool_call::Guest for Hooks<G> {
    fn on_tool_result(call: ToolCall, status: String, text: String) -> Option<String> {
        start::<G>().after_tool_call(&call, &status, &text)
    }
}

impl<G: Guard> bindings::before_finalize::Guest for Hooks<G> {
    fn on_answer(text: String) -> Option<Revision> {
        start::<G>().before_finalize(&text)
    }
}

impl<G: Guard> bindings::message_sending::Guest for Hooks<G> {
    fn on_message(text: String) -> Delivery {
        start::<G>().message_sending(&text)
    }
}

impl<G: Guard> bindings::command::Guest for Hooks<G> {
    fn on_command(usage: String, argument: String) -> Reply {
        start::<G>().command(&usage, &argument)
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($guard:ident; $($method:ident)*) => {
        #[cfg(target_family = "wasm")]
        const _: () = {
            struct __Plugin;
            impl $crate::bindings::plugin::Guest for __Plugin {
                fn describe() -> $crate::bindings::plugin::Description {
                    $crate::export::describe::<$guard>(
                        env!("CARGO_PKG_NAME"),
                        env!("CARGO_PKG_VERSION"),
                        env!("CARGO_PKG_DESCRIPTION"),
                    )
                }
                fn check_settings(settings: String) -> ::std::result::Result<(), String> {
                    $crate::export::check_settings::<$guard>(&settings)
                }
            }
            $crate::bindings::plugin::export_plugin!(__Plugin);
            type __Hooks = $crate::export::Hooks<$guard>;
            $($crate::__export!(@$method __Hooks);)*
        };
        // Natively nothing is exported, and the guard would count as dead code.
        #[cfg(not(target_family = "wasm"))]
        const _: fn(&str) -> ::std::result::Result<(), String> =
            $crate::export::check_settings::<$guard>;
    };
    (@check $hooks:ident) => {};
    (@before_prompt_build $hooks:ident) => {
        $crate::bindings::before_prompt_build::export_before_prompt_build!($hooks);
    };
    (@context_file $hooks:ident) => {
        $crate::bindings::context_file::export_context_file!($hooks);
    };
    (@before_tool_call $hooks:ident) => {
        $crate::bindings::before_tool_call::export_before_tool_call!($hooks);
    };
    (@after_tool_call $hooks:ident) => {
        $crate::bindings::after_tool_call::export_after_tool_call!($hooks);
    };
    (@before_finalize $hooks:ident) => {
        $crate::bindings::before_finalize::export_before_finalize!($hooks);
    };
    (@message_sending $hooks:ident) => {
        $crate::bindings::message_sending::export_message_sending!($hooks);
    };
    (@command $hooks:ident) => {
        $crate::bindings::command::export_command!($hooks);
    };
}
