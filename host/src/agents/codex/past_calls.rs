//! The calls in a rollout, under the names and with the arguments that a hook would have got.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::SPEC;
use crate::agents::history::{Call, Steps, items, owned, text_of, unquoted, word};
use crate::event::Status;

/// How the id starts of a call that code mode's JavaScript made.
const NESTED: &str = "exec-";
/// How the result of a call that never ran opens.
const REFUSED: [&str; 4] =
    ["exec command rejected", "patch rejected", "Command blocked by", "Tool call blocked by"];

#[derive(Default)]
pub struct PastCalls {
    /// By call id, the process that a `write_stdin` waits for.
    polls: BTreeMap<String, String>,
    /// By process, the command that is still running and its output so far.
    running: BTreeMap<String, (String, String)>,
    /// Nested calls of the web tool. What they found is only in the script's output.
    searches: Vec<String>,
}

impl PastCalls {
    /// A call that the model made itself, or its result.
    pub fn item(&mut self, item: &Value, steps: &mut Steps) {
        let id = word(&item["call_id"]);
        match word(&item["type"]) {
            "function_call" => self.call(id, item, unquoted(&item["arguments"]), steps),
            "custom_tool_call" => self.call(id, item, json!({ "input": item["input"] }), steps),
            "local_shell_call" => {
                let action = &item["action"];
                steps.call(
                    id,
                    SPEC.shell_tool,
                    shell(&action["command"], &action["working_directory"]),
                );
            }
            "function_call_output" | "custom_tool_call_output" => {
                let output = &item["output"];
                self.output(id, &text_of(output.get("content").unwrap_or(output)), steps);
            }
            "web_search_call" => {
                let (id, args) = (word(&item["id"]), item["action"].clone());
                steps.add_call(Call {
                    id: id.into(),
                    tool: "web_search".into(),
                    args,
                    is_hooked: false,
                });
                steps.result(id, "", Status::Ok);
            }
            _ => {}
        }
    }

    fn call(&mut self, id: &str, item: &Value, args: Value, steps: &mut Steps) {
        let namespace = word(&item["namespace"]).trim_end_matches('_');
        let joint = if namespace.starts_with("mcp__") { "__" } else { "" };
        let namespace = if namespace == "functions" { "" } else { namespace };
        match &*format!("{namespace}{joint}{}", word(&item["name"])) {
            // These three fire no hook.
            "exec" | "wait" => {}
            "write_stdin" => drop(self.polls.insert(id.into(), args["session_id"].to_string())),
            "exec_command" => {
                steps.call(id, SPEC.shell_tool, shell(&args["cmd"], &args["workdir"]))
            }
            "shell" | "shell_command" => {
                steps.call(id, SPEC.shell_tool, shell(&args["command"], &args["workdir"]));
            }
            tool @ "apply_patch" => steps.call(id, tool, json!({ "command": args["input"] })),
            tool => steps.call(id, tool, args),
        }
    }

    fn output(&mut self, id: &str, text: &str, steps: &mut Steps) {
        for search in self.searches.drain(..) {
            steps.result(&search, text, Status::Ok);
        }
        let polled = self.polls.remove(id).and_then(|process| self.running.remove(&process));
        let (id, earlier) = polled.unwrap_or_else(|| (id.into(), String::new()));
        let (head, body) = text.split_once("\nOutput:\n").unwrap_or(("", text));
        let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
        let output = earlier + body;
        if let Some(process) = field("Process running with session ID ") {
            self.running.insert(process.into(), (id, output));
            return;
        }
        let code = field("Process exited with code ").or(field("Exit code: "));
        let code = code.and_then(|code| code.parse().ok());
        let code = code.or_else(|| unquoted(&text.into())["metadata"]["exit_code"].as_i64());
        let status = match code {
            None if REFUSED.iter().any(|opening| text.starts_with(opening)) => Status::Blocked,
            None | Some(0) => Status::Ok,
            Some(_) => Status::Error,
        };
        steps.result(&id, &output, status);
    }

    /// A nested call, which only the event at its end shows.
    pub fn event(&mut self, event: &Value, steps: &mut Steps) {
        let item = event.get("item").unwrap_or(event);
        let id = word(item.get("call_id").unwrap_or(&item["id"]));
        if !id.starts_with(NESTED) {
            return;
        }
        let output = match word(&item["type"]) {
            "CommandExecution" | "exec_command_end" => {
                let url = url::Url::parse(word(&item["cwd"])).ok();
                let folder = url.and_then(|url| url.to_file_path().ok());
                let folder =
                    folder.map_or(item["cwd"].clone(), |path| path.to_string_lossy().into());
                steps.call(id, SPEC.shell_tool, shell(&item["command"], &folder));
                text_of(&item["aggregated_output"])
            }
            "FileChange" | "patch_apply_end" => {
                steps.call(id, "apply_patch", json!({ "command": patch(&item["changes"]) }));
                text_of(&item["stdout"])
            }
            "McpToolCall" | "mcp_tool_call_end" => {
                let call = item.get("invocation").unwrap_or(item);
                let tool = format!("mcp__{}__{}", word(&call["server"]), word(&call["tool"]));
                steps.call(id, &tool, call["arguments"].clone());
                text_of(&item["result"].get("Ok").unwrap_or(&item["result"])["content"])
            }
            "Extension" | "WebSearch" | "web_search_end" if item["query"].is_string() => {
                let args = match item["action"]["url"].as_str() {
                    Some(url) => json!({ "open": [{ "ref_id": url }] }),
                    None => json!({ "search_query": [{ "q": item["query"] }] }),
                };
                steps.call(id, "webrun", args);
                return self.searches.push(id.into());
            }
            _ => return,
        };
        let status = match word(&item["status"]) {
            "declined" => Status::Blocked,
            "failed" => Status::Error,
            _ => Status::Ok,
        };
        steps.result(id, &output, status);
    }
}

/// The arguments of a shell call. `command` is a script, or the words of a program.
fn shell(command: &Value, folder: &Value) -> Value {
    let words: Vec<&str> = items(command).map(word).collect();
    let command = match words[..] {
        [] => word(command).to_owned(),
        [_, "-c" | "-lc", script] => script.to_owned(),
        _ => shlex::try_join(words).unwrap_or_default(),
    };
    match owned(folder) {
        Some(folder) => json!({ "command": command, "workdir": folder }),
        None => json!({ "command": command }),
    }
}

/// The patch that would make these changes.
fn patch(changes: &Value) -> String {
    let mut lines = vec!["*** Begin Patch".to_owned()];
    for (path, change) in changes.as_object().into_iter().flatten() {
        match word(&change["type"]) {
            "add" => {
                lines.push(format!("*** Add File: {path}"));
                lines.extend(word(&change["content"]).lines().map(|line| format!("+{line}")));
            }
            "delete" => lines.push(format!("*** Delete File: {path}")),
            _ => {
                lines.push(format!("*** Update File: {path}"));
                lines.extend(owned(&change["move_path"]).map(|to| format!("*** Move to: {to}")));
                lines.extend(word(&change["unified_diff"]).lines().map(String::from));
            }
        }
    }
    lines.join("\n") + "\n*** End Patch\n"
}
