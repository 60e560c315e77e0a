#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "hookgate.h"

#define APPEND(text, format, ...) (text = hg_format("%s" format, text, __VA_ARGS__))

const hg_description hg_guard = {
    .name = "probe",
    .version = "0.1.0",
    .summary = "Uses every hook and import",
    .rules = HG_STRINGS("echo", "hit"),
    .commands = {{"probe WHAT", "Shows what the guard sees"}},
    .settings = "{\"greeting\": \"hello\"}",
    .on_error = "closed",
};

static bool is(const char *a, const char *b) { return a && strcmp(a, b) == 0; }

static const char *greeting(void) { return hg_json_string(hg_setting("greeting")); }

static const char *joined(hg_strings list) {
    const char *text = "";
    for (size_t i = 0; list[i]; i++) APPEND(text, "%s%s", i ? "," : "", list[i]);
    return text;
}

static const char *describe(const hg_tool_call *call) {
    const char *text = hg_format("%s %s%s", call->tool, call->effect, call->external ? " external" : "");
    if (call->intent) APPEND(text, " intent=%s", call->intent);
    for (hg_strings tag = call->tags; *tag; tag++) APPEND(text, " tag=%s", *tag);
    for (hg_strings host = call->hosts; *host; host++) APPEND(text, " host=%s", *host);
    for (size_t i = 0; i < call->paths.count; i++) {
        hg_path_use p = call->paths.items[i];
        APPEND(text, " path=%s:%s:%s", p.path, p.access, p.in_workspace ? "inside" : "outside");
    }
    for (size_t i = 0; i < call->controls.count; i++) {
        hg_control c = call->controls.items[i];
        APPEND(text, " control=%s:%s:%s", c.argument, c.kind, c.value);
    }
    for (size_t i = 0; i < call->segments.count; i++) {
        APPEND(text, " segment=%s:%s", joined(call->segments.items[i].argv), call->segments.items[i].effect);
    }
    return text;
}

static const char *fields(void) {
    hg_addition added = hg_added_text().items[0];
    hg_shell_command last = hg_commands().items[1];
    const char *branch = hg_repository().push_branch;
    return hg_format("added=%s:%s last=%s:%s cluster=%s:%s branch=%s temporary=%s", added.path, added.text,
                     joined(last.name), last.kubernetes.context, hg_kubernetes().context,
                     hg_kubernetes().namespace_name, branch ? branch : "none", hg_folders("temporary")[0]);
}

static hg_delivery report_hits(const char *text) {
    hg_hits hits = hg_find(HG_STRINGS("@[a-z]+", "#[0-9]+"), text, 0);
    if (!hits.count) return (hg_delivery){0};
    const char *places = "", *shown = "groups ";
    for (size_t i = 0; i < hits.count; i++) {
        hg_hit hit = hits.items[i];
        hg_report((hg_finding){"hit", "A hit.", hit.line, hit.text, "the fix"});
        APPEND(places, "%spattern %u at %c", i ? ", " : "", hit.pattern, text[hit.start]);
    }
    hg_groups groups = hg_captures("#(x)?([0-9]+)", text);
    for (size_t i = 0; i < groups.count; i++) {
        APPEND(shown, "%s%s", i ? "," : "", groups.items[i] ? groups.items[i] : "none");
    }
    return (hg_delivery){.notes = {places, shown}};
}

const char *hg_check(void) { return hg_check_patterns(HG_STRINGS(greeting())); }

hg_sections hg_before_prompt_build(const char *text) {
    hg_publish(HG_RUN, "prompt", hg_json_quote(text));
    hg_set(HG_SESSION, "kept", hg_json_quote(text));
    hg_set(HG_SESSION, "gone", "1");
    hg_set(HG_SESSION, "gone", NULL);
    hg_set(HG_STORE, "shared", "true");
    return (hg_sections){{{"greeting", greeting(), .stable = true}, {"echo", text}}};
}

const char *hg_context_file(const char *name, const char *text) {
    return *text ? hg_format("%s: %s", name, text) : NULL;
}

hg_permission hg_before_tool_call(const hg_tool_call *call) {
    hg_objection objection = {"echo", describe(call), "the fix"};
    if (is(hg_field("reasoning"), "ask")) return (hg_permission){.ask = objection};
    if (is(hg_field("reasoning"), "deny")) return (hg_permission){.deny = objection};
    if (is(hg_field("reasoning"), "fields")) hg_tell_model(fields());
    if (is(hg_field("reasoning"), "change")) {
        hg_change_arguments(hg_json_set(hg_field("args"), hg_command_argument(), hg_json_quote("echo \"é\"")));
        hg_tell_model("changed");
    }
    return (hg_permission){0};
}

const char *hg_after_tool_call(const hg_tool_call *call, const char *status, const char *text) {
    if (is(text, "tell")) hg_tell_model("told");
    return is(status, "ok") ? NULL : hg_format("%s %s: %s", call->tool, status, text);
}

hg_revision hg_before_finalize(const char *text) {
    if (!is(text, "draft")) return (hg_revision){0};
    return (hg_revision){{"echo", "A draft."}, hg_format("attempt %u", hg_attempt()), .budget = 2};
}

hg_delivery hg_message_sending(const char *text) {
    hg_findings earlier = hg_findings_so_far();
    if (earlier.count) {
        return (hg_delivery){.notes = {hg_format("after %s/%s", earlier.items->guard, earlier.items->rule)}};
    }
    if (is(text, "withhold")) return (hg_delivery){.deny = {"echo", "Withheld."}};
    if (is(text, "rewrite")) return (hg_delivery){.rewrite = "new text", .resume = "Go on."};
    if (is(text, "crash")) {
        printf("about to %s\n", text);
        assert(!"the probe crashed");
    }
    return report_hits(text);
}

hg_reply hg_command(const char *usage, const char *what) {
    if (is(what, "context")) {
        return (hg_reply){hg_format("model=%s time=%" PRIu64 " mode=%s %s fact=%s", hg_field("model"),
                                    hg_time(), hg_mode(), hg_holds("attended") ? "attended" : "alone",
                                    hg_json_string(hg_fact("other.colour"))),
                          .resume = "Go on."};
    }
    if (is(what, "state")) {
        return (hg_reply){hg_format("run=%s session=%s store=%s kept=%s", joined(hg_keys(HG_RUN)),
                                    joined(hg_keys(HG_SESSION)), joined(hg_keys(HG_STORE)),
                                    hg_json_string(hg_get(HG_SESSION, "kept")))};
    }
    hg_prompt prompt = hg_ledger_prompts((hg_query){0}).items[0];
    hg_call call = hg_ledger_calls((hg_query){0}).items[0];
    return (hg_reply){hg_format("prompt=%s:%s:%s call=%s:%s:%s seen=%s horizon=%" PRIu64, prompt.role,
                                prompt.sender, prompt.text, call.facts.tool, call.verdict, call.status,
                                hg_ledger_sightings("email", "ann@example.org").items[0].origin,
                                hg_ledger_horizon())};
}
