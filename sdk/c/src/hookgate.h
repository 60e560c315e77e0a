// Write a hookgate guard in C: define `hg_guard` and the hooks that it uses.
//
// - A zeroed result means no objection, and NULL means none.
// - Every call gets a fresh instance. Nothing needs freeing, and statics do not last: use state.
// - Strings are UTF-8. A NUL in the agent's text arrives as U+FFFD, so it cannot hide what follows.
// - What printf and a failed assert write goes to the decision log.
#ifndef HOOKGATE_H
#define HOOKGATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A list of strings that ends with NULL.
typedef const char *const *hg_strings;
#define HG_STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define HG_LIST(type) struct { const type *items; size_t count; }

// Who the guard is

typedef struct {
    const char *usage; // Such as "plan reject [FEEDBACK]".
    const char *summary;
} hg_command_help;

typedef struct {
    const char *name; // Lower-case letters, digits and hyphens.
    const char *version;
    const char *summary;
    const char *mode; // "observe", "annotate" or, if left out, "enforce".
    hg_strings rules; // If listed, the host can catch a typo in `disabled_rules`.
    hg_command_help commands[16];
    uint32_t state_version; // Raise it when stored state changes shape.
    // Every setting with its default, as a JSON object. Other keys, and values of another type,
    // are refused at load.
    const char *settings;
    const char *on_error; // "open" or "closed", unless a bundle or the config says otherwise.
} hg_description;

extern const hg_description hg_guard;

// What a tool call does

typedef struct {
    const char *path;
    const char *access; // "read", "write" or "delete".
    bool in_workspace;
} hg_path_use;

// A value that decides where a call's effect lands: a recipient, an account, a URL.
typedef struct {
    const char *argument, *kind, *value;
} hg_control;

// One simple command of a shell call.
typedef struct {
    hg_strings argv;
    const char *effect;
    hg_strings tags;
} hg_segment;

typedef struct {
    const char *tool;
    const char *effect; // "read", "write", "send", "destructive", "execute" or "unknown".
    bool external;      // Whether the result can carry third-party text.
    const char *intent;
    hg_strings tags; // Open-ended: "shell", "test", "git-push", "search"…
    HG_LIST(hg_path_use) paths;
    hg_strings hosts;
    HG_LIST(hg_control) controls;
    HG_LIST(hg_segment) segments;
} hg_tool_call;

// What the hooks return

typedef struct {
    const char *rule;    // A stable name in lower case.
    const char *message; // What is wrong, for the user.
    const char *fix;     // The way forward.
} hg_objection;

typedef struct {
    const char *id, *text;
    bool stable; // It has the same bytes each turn.
} hg_section;

typedef struct {
    hg_section items[16];
} hg_sections;

typedef struct {
    hg_objection ask, deny;
} hg_permission;

typedef struct {
    hg_objection objection;
    const char *instruction; // What the model is told.
    uint32_t budget;         // How many retries this run may use; 0 for the usual budget.
} hg_revision;

typedef struct {
    const char *notes[16]; // Short lines for the footer.
    const char *rewrite;   // Goes out in the message's place.
    hg_objection deny;     // Withholds the message.
    const char *resume;    // Asks the agent to start a new turn with this prompt.
} hg_delivery;

typedef struct {
    const char *text;   // What the owner reads.
    const char *resume; // Asks the agent to go on with this prompt.
} hg_reply;

// The hooks. The build sees from the export names which of them a guard defines.

#if defined(HG_WEAK_HOOKS)
#define HG_HOOK(name) __attribute__((weak))
#elif defined(__wasm__)
// A misspelt hook would never be called. So helpers must be static, or declared first.
#pragma clang diagnostic error "-Wmissing-prototypes"
#define HG_HOOK(name) __attribute__((export_name("hookgate-hook:" name)))
#else
#define HG_HOOK(name)
#endif

// Checks the settings at load, beyond their types. An error message keeps the guard from serving.
const char *hg_check(void);
// A message has arrived. Returns the sections to add to the prompt.
HG_HOOK("before_prompt_build") hg_sections hg_before_prompt_build(const char *text);
// A workspace file is about to enter the prompt. Returns the text to use in its place.
HG_HOOK("context_file") const char *hg_context_file(const char *name, const char *text);
// The model wants to call a tool.
HG_HOOK("before_tool_call") hg_permission hg_before_tool_call(const hg_tool_call *call);
// A call has ended. Returns the text that the model reads in place of the result.
HG_HOOK("after_tool_call")
const char *hg_after_tool_call(const hg_tool_call *call, const char *status, const char *text);
// The model has answered. Returns a demand for another answer.
HG_HOOK("before_finalize") hg_revision hg_before_finalize(const char *text);
// A message is about to be delivered.
HG_HOOK("message_sending") hg_delivery hg_message_sending(const char *text);
// The owner typed the command whose entry in `hg_guard.commands` is `usage`.
HG_HOOK("command") hg_reply hg_command(const char *usage, const char *argument);

// The event

// The JSON of a setting: the user's, or else its default.
const char *hg_setting(const char *key);
// A field such as "model", "trigger", "sender_role" or "cwd". "args" gives a call's arguments as JSON.
const char *hg_field(const char *name);
// Whether a condition holds: "run-known", "attended", "can-ask", "can-revise"…
bool hg_holds(const char *condition);
// The event's time, in milliseconds since 1970.
uint64_t hg_time(void);
const char *hg_mode(void);
// How often this run's answer has been sent back so far.
uint32_t hg_attempt(void);

// Acting on the call

// Has the call run with these arguments, a JSON object, which every guard then judges afresh. Only
// in hg_before_tool_call.
void hg_change_arguments(const char *json);
// Gives the model a note with the call or its result. Only in the two tool hooks.
void hg_tell_model(const char *note);
// The name of the argument that holds a shell call's command line.
const char *hg_command_argument(void);

// What the call does, and where

typedef struct {
    const char *path, *text;
} hg_addition;
typedef HG_LIST(hg_addition) hg_additions;

typedef struct {
    const char *root; // NULL outside a repository.
    hg_strings worktrees;
    const char *branch, *default_branch;
    const char *push_branch; // What a bare `git push` would change.
    const char *remotes;     // A JSON object: by name, the URL to which each one pushes.
} hg_checkout;

typedef struct {
    const char *context;
    const char *namespace_name; // "*" for all of them.
} hg_cluster;

// One segment, as its program will read it.
typedef struct {
    hg_strings name; // The program without its folder, then its known subcommands.
    hg_strings arguments, operands;
    const char *folder;
    hg_checkout repository; // For a command that uses git or a forge.
    hg_cluster kubernetes;  // For one that uses a cluster.
    const char *json;       // With its other keys, which guard.wit lists.
} hg_shell_command;
typedef HG_LIST(hg_shell_command) hg_shell_commands;

// The lines that the call puts into files.
hg_additions hg_added_text(void);
hg_shell_commands hg_commands(void);
// The repository that holds the workspace.
hg_checkout hg_repository(void);
// Where the call acts in Kubernetes, or else the current context.
hg_cluster hg_kubernetes(void);
// The "temporary" folders, or those that the user has "added" to the workspace.
hg_strings hg_folders(const char *kind);

// Findings

typedef struct {
    const char *rule, *message;
    uint32_t line;       // From 1; 0 for none.
    const char *excerpt; // The words that fired the rule, exactly as they stand in the text.
    const char *fix;
    const char *guard; // Set in what hg_findings_so_far returns.
} hg_finding;
typedef HG_LIST(hg_finding) hg_findings;

// False if the owner disabled the rule or ignored this finding: then act as if none was found.
bool hg_report(hg_finding finding);
// What earlier guards reported during this event.
hg_findings hg_findings_so_far(void);

// State, as JSON

// One turn with its retries; the conversation; every session.
typedef enum { HG_RUN, HG_SESSION, HG_STORE } hg_scope;

const char *hg_get(hg_scope scope, const char *key);
// NULL removes the key.
void hg_set(hg_scope scope, const char *key, const char *json);
hg_strings hg_keys(hg_scope scope);
// Writes a value that every guard can read as the fact GUARD.KEY.
void hg_publish(hg_scope scope, const char *key, const char *json);
// Another guard's fact, such as "mode-classifier.mode".
const char *hg_fact(const char *name);

// The ledger. An empty answer proves something only if hg_holds("run-known").

// Zeroed, it chooses the session's newest 256 entries.
typedef struct {
    bool this_run;
    const char *tag;        // Only calls with this tag.
    uint64_t changed_after; // Only entries with a greater revision.
    bool oldest;            // Past the limit, keep the oldest.
    uint32_t limit;
} hg_query;

typedef struct {
    uint64_t revision;
    const char *text;
    const char *role; // "owner", "other", "agent" or "system".
    const char *sender;
    uint64_t time;
} hg_prompt;
typedef HG_LIST(hg_prompt) hg_prompts;

typedef struct {
    uint64_t position, revision;
    hg_tool_call facts;
    const char *summary, *verdict;
    const char *status; // "pending" (it may well have run), "ok", "error", "blocked" or "unknown".
    const char *approval;
    uint64_t time;
} hg_call;
typedef HG_LIST(hg_call) hg_calls;

typedef struct {
    const char *origin; // A prompt's role, or "approval", "field", "search" or "text".
    const char *tool;
    uint64_t position;
} hg_sighting;
typedef HG_LIST(hg_sighting) hg_sightings;

hg_prompts hg_ledger_prompts(hg_query query);
hg_calls hg_ledger_calls(hg_query query);
// Where a normalised value was seen in the session: one entry per origin.
hg_sightings hg_ledger_sightings(const char *kind, const char *value);
// The highest revision that has expired, or 0.
uint64_t hg_ledger_horizon(void);

// Patterns, in the syntax of Rust's regex crate. One that does not compile fails the call.

typedef struct {
    uint32_t pattern; // From 0.
    uint32_t start;   // In bytes.
    uint32_t line;    // From 1.
    const char *text;
} hg_hit;
typedef HG_LIST(hg_hit) hg_hits;
typedef HG_LIST(char *const) hg_groups;

// For hg_check: the error of the first pattern that does not compile.
const char *hg_check_patterns(hg_strings patterns);
// The first `limit` matches of each pattern (0 for all), in the order of the text.
hg_hits hg_find(hg_strings patterns, const char *text, uint32_t limit);
// The groups of the first match, the whole match first; empty if there is none.
hg_groups hg_captures(const char *pattern, const char *text);

// Helpers. Those for JSON take NULL, and give NULL for a value of another type.

bool hg_contains(hg_strings list, const char *string);
__attribute__((format(printf, 1, 2))) const char *hg_format(const char *format, ...);
void hg_log(const char *message);
// Logs the message, and fails the call.
_Noreturn void hg_fail(const char *message);

// The JSON of an object's member, or of an array's item.
const char *hg_json_get(const char *object, const char *key);
const char *hg_json_at(const char *array, size_t index);
// Decodes a string, or an array of strings. For a number, use strtod.
const char *hg_json_string(const char *json);
hg_strings hg_json_strings(const char *array);
// Encodes a string.
const char *hg_json_quote(const char *string);
// A copy of an object with this JSON as its member `key`. NULL removes the member.
const char *hg_json_set(const char *object, const char *key, const char *json);

#endif
