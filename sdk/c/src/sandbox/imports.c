// What the host offers, over the generated bindings.
#include "convert.h"

// A string argument, for the length of a call.
#define LEND(string) (&(guard_string_t[]){lend(string)}[0])

static guard_string_t lend(const char *string) {
    if (!string) hg_fail("a string that hookgate needs is NULL");
    return (guard_string_t){(uint8_t *)string, strlen(string)};
}

const char *hg_field(const char *name) {
    guard_string_t value;
    return hookgate_guard_context_field(LEND(name), &value) ? in(value) : NULL;
}

bool hg_holds(const char *condition) { return hookgate_guard_context_holds(LEND(condition)); }

uint64_t hg_time(void) { return hookgate_guard_context_time(); }

const char *hg_mode(void) {
    guard_string_t mode;
    hookgate_guard_context_mode(&mode);
    return in(mode);
}

uint32_t hg_attempt(void) { return hookgate_guard_context_attempt(); }

void hg_change_arguments(const char *json) { hookgate_guard_call_change_arguments(LEND(json)); }

void hg_tell_model(const char *note) { hookgate_guard_call_tell_model(LEND(note)); }

bool hg_report(hg_finding finding) {
    return hookgate_guard_findings_report(&(hookgate_guard_findings_finding_t){
        .rule = lend(finding.rule),
        .message = lend(finding.message),
        .line = {finding.line != 0, finding.line},
        .excerpt = out_optional(finding.excerpt),
        .fix = out_optional(finding.fix),
    });
}

hg_findings hg_findings_so_far(void) {
    hookgate_guard_findings_list_tuple2_string_finding_t found;
    hookgate_guard_findings_so_far(&found);
    hg_findings list;
    HG_MAP(hg_finding, list, found,
           ((hg_finding){in(item.f1.rule), in(item.f1.message),
                         item.f1.line.is_some ? item.f1.line.val : 0, in_optional(item.f1.excerpt),
                         in_optional(item.f1.fix), in(item.f0)}));
    return list;
}

const char *hg_get(hg_scope scope, const char *key) {
    guard_string_t value;
    return hookgate_guard_state_get(scope, LEND(key), &value) ? in(value) : NULL;
}

void hg_set(hg_scope scope, const char *key, const char *json) {
    hookgate_guard_state_set(scope, LEND(key), json ? LEND(json) : NULL);
}

hg_strings hg_keys(hg_scope scope) {
    guard_list_string_t keys;
    hookgate_guard_state_keys(scope, &keys);
    return in_strings(keys);
}

void hg_publish(hg_scope scope, const char *key, const char *json) {
    hookgate_guard_state_publish(scope, LEND(key), LEND(json));
}

const char *hg_fact(const char *name) {
    guard_string_t value;
    return hookgate_guard_state_fact(LEND(name), &value) ? in(value) : NULL;
}

static hookgate_guard_ledger_query_t out_query(hg_query query) {
    uint32_t limit = query.limit ? query.limit : HG_PAGE;
    return (hookgate_guard_ledger_query_t){query.this_run, query.changed_after, query.oldest, limit};
}

hg_prompts hg_ledger_prompts(hg_query query) {
    hookgate_guard_ledger_query_t wanted = out_query(query);
    hookgate_guard_ledger_list_prompt_t found;
    hookgate_guard_ledger_prompts(&wanted, &found);
    hg_prompts list;
    HG_MAP(hg_prompt, list, found,
           ((hg_prompt){item.revision, in(item.text), in(item.role), in_optional(item.sender), item.time}));
    return list;
}

hg_calls hg_ledger_calls(hg_query query) {
    hookgate_guard_ledger_query_t wanted = out_query(query);
    hookgate_guard_ledger_list_call_t found;
    hookgate_guard_ledger_calls(&wanted, query.tag ? LEND(query.tag) : NULL, &found);
    hg_calls list;
    HG_MAP(hg_call, list, found,
           ((hg_call){item.position, item.revision, in_tool_call(item.facts), in(item.summary),
                      in(item.verdict), in(item.status), in_optional(item.approval), item.time}));
    return list;
}

hg_sightings hg_ledger_sightings(const char *kind, const char *value) {
    hookgate_guard_ledger_list_sighting_t found;
    hookgate_guard_ledger_sightings(LEND(kind), LEND(value), &found);
    hg_sightings list;
    HG_MAP(hg_sighting, list, found,
           ((hg_sighting){in(item.origin), in_optional(item.tool), item.position}));
    return list;
}

uint64_t hg_ledger_horizon(void) { return hookgate_guard_ledger_horizon(); }

// Returns the error, if any.
static const char *search(hg_strings patterns, const char *text, uint32_t limit, hg_hits *hits) {
    if (!patterns) return "patterns must be a list of strings";
    guard_list_string_t sources = out_strings(patterns, hg_length(patterns));
    hookgate_guard_patterns_list_hit_t found;
    guard_string_t error;
    if (!hookgate_guard_patterns_find(&sources, LEND(text), limit, &found, &error)) return in(error);
    HG_MAP(hg_hit, *hits, found, ((hg_hit){item.pattern, item.start, item.line, in(item.text)}));
    return NULL;
}

const char *hg_check_patterns(hg_strings patterns) { return search(patterns, "", 1, &(hg_hits){0}); }

hg_hits hg_find(hg_strings patterns, const char *text, uint32_t limit) {
    hg_hits hits;
    const char *error = search(patterns, text, limit ? limit : HG_MAX_HITS, &hits);
    if (error) hg_fail(error);
    return hits;
}

hg_groups hg_captures(const char *pattern, const char *text) {
    guard_list_option_string_t found;
    guard_string_t error;
    if (!hookgate_guard_patterns_captures(LEND(pattern), LEND(text), &found, &error)) hg_fail(in(error));
    hg_groups groups;
    HG_MAP(const char *, groups, found, in_optional(item));
    return groups;
}

void hg_log(const char *message) { hookgate_guard_log_write(LEND(message ? message : "(null)")); }
