// What the host offers, natively. Patterns are POSIX extended ones here, with a leading (?i)
// understood; `hookgate plugin test` uses the real engine.
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hookgate_testing.h"
#include "internal.h"

#define GROWING(type) struct { type *items; size_t count; }
#define PUSH(list, ...)                                                                            \
    do {                                                                                           \
        (list).items = realloc((list).items, ((list).count + 1) * sizeof *(list).items);           \
        if (!(list).items) hg_fail("out of memory");                                               \
        (list).items[(list).count++] = __VA_ARGS__;                                                \
    } while (0)

// The first three tables are the scopes.
enum { FIELDS = HG_STORE + 1, CONDITIONS, FACTS, SIGHTINGS };
typedef struct {
    int table;
    const char *key, *value;
} entry;

static struct {
    const char *settings, *changed_arguments;
    uint64_t time;
    uint32_t attempt;
    GROWING(entry) entries;
    GROWING(hg_prompt) prompts;
    GROWING(hg_call) calls;
    GROWING(hg_finding) findings;
    GROWING(const char *) model_notes;
} host;

static const char *copy(const char *text) { return text ? hg_format("%s", text) : NULL; }

static entry *entry_of(int table, const char *key) {
    for (size_t i = 0; i < host.entries.count; i++) {
        entry *each = &host.entries.items[i];
        if (each->table == table && strcmp(each->key, key) == 0) return each;
    }
    PUSH(host.entries, (entry){table, copy(key), NULL});
    return &host.entries.items[host.entries.count - 1];
}

static uint64_t next_revision(void) { return host.prompts.count + host.calls.count + 1; }

void hg_test_reset(void) { memset(&host, 0, sizeof host); }

const char *hg_test_settings(const char *json) {
    host.settings = copy(json);
    return hg_settings_error();
}

void hg_test_field(const char *name, const char *value) { entry_of(FIELDS, name)->value = copy(value); }
void hg_test_condition(const char *name, bool holds) { entry_of(CONDITIONS, name)->value = holds ? "y" : ""; }
void hg_test_time(uint64_t time) { host.time = time; }
void hg_test_attempt(uint32_t attempt) { host.attempt = attempt; }
void hg_test_fact(const char *name, const char *json) { entry_of(FACTS, name)->value = copy(json); }

void hg_test_prompt(const char *text, const char *role) {
    hg_prompt prompt = {next_revision(), copy(text), copy(role), NULL, host.time};
    PUSH(host.prompts, prompt);
}

void hg_test_call(hg_tool_call facts, const char *status) {
    hg_call call = {next_revision(), next_revision(), facts, "", "allow", copy(status), NULL, host.time};
    PUSH(host.calls, call);
}

void hg_test_sighting(const char *kind, const char *value, const char *origin) {
    PUSH(host.entries, (entry){SIGHTINGS, hg_format("%s %s", kind, value), copy(origin)});
}

hg_findings hg_test_findings(void) { return (hg_findings){host.findings.items, host.findings.count}; }

const char *hg_test_changed_arguments(void) { return host.changed_arguments; }

hg_strings hg_test_model_notes(void) {
    const char **notes = HG_NEW(const char *, host.model_notes.count);
    for (size_t i = 0; i < host.model_notes.count; i++) notes[i] = host.model_notes.items[i];
    return notes;
}

void hg_change_arguments(const char *json) {
    if (!hg_json_keys(json)) hg_fail("a call's arguments are a JSON object");
    host.changed_arguments = copy(json);
}

void hg_tell_model(const char *note) { PUSH(host.model_notes, copy(note)); }

const char *hg_given_settings(void) { return host.settings; }
const char *hg_field(const char *name) { return entry_of(FIELDS, name)->value; }
uint64_t hg_time(void) { return host.time; }
const char *hg_mode(void) { return "enforce"; }
uint32_t hg_attempt(void) { return host.attempt; }
void hg_log(const char *message) { fprintf(stderr, "%s\n", message); }

bool hg_holds(const char *condition) {
    hg_strings usual = HG_STRINGS("run-known", "attended", "can-ask", "can-revise", "can-resume",
                                  "can-rewrite", "can-change-arguments", "can-tell-model");
    const char *value = entry_of(CONDITIONS, condition)->value;
    return value ? *value : hg_contains(usual, condition);
}

bool hg_report(hg_finding f) {
    PUSH(host.findings,
         (hg_finding){copy(f.rule), copy(f.message), f.line, copy(f.excerpt), copy(f.fix), NULL});
    return true;
}

hg_findings hg_findings_so_far(void) { return (hg_findings){0}; }

const char *hg_get(hg_scope scope, const char *key) { return entry_of(scope, key)->value; }
void hg_set(hg_scope scope, const char *key, const char *json) { entry_of(scope, key)->value = copy(json); }
const char *hg_fact(const char *name) { return entry_of(FACTS, name)->value; }

void hg_publish(hg_scope scope, const char *key, const char *json) {
    if (strchr(key, '.')) hg_fail("a guard publishes only under its own name");
    hg_set(scope, key, json);
}

static int by_text(const void *a, const void *b) { return strcmp(*(hg_strings)a, *(hg_strings)b); }

hg_strings hg_keys(hg_scope scope) {
    const char **keys = HG_NEW(const char *, host.entries.count);
    size_t count = 0;
    for (size_t i = 0; i < host.entries.count; i++) {
        entry each = host.entries.items[i];
        if (each.table == (int)scope && each.value) keys[count++] = each.key;
    }
    qsort(keys, count, sizeof *keys, by_text);
    return keys;
}

// Cuts `count` down to the query's limit, and returns where the page starts.
static size_t page(hg_query query, size_t *count) {
    size_t limit = query.limit ? query.limit : HG_PAGE;
    size_t excess = *count > limit ? *count - limit : 0;
    *count -= excess;
    return query.oldest ? 0 : excess;
}

hg_prompts hg_ledger_prompts(hg_query query) {
    hg_prompt *found = HG_NEW(hg_prompt, host.prompts.count);
    size_t count = 0;
    for (size_t i = 0; i < host.prompts.count; i++) {
        if (host.prompts.items[i].revision > query.changed_after) found[count++] = host.prompts.items[i];
    }
    found += page(query, &count);
    return (hg_prompts){found, count};
}

hg_calls hg_ledger_calls(hg_query query) {
    hg_call *found = HG_NEW(hg_call, host.calls.count);
    size_t count = 0;
    for (size_t i = 0; i < host.calls.count; i++) {
        hg_call call = host.calls.items[i];
        bool tagged = !query.tag || hg_contains(call.facts.tags, query.tag);
        if (tagged && call.revision > query.changed_after) found[count++] = call;
    }
    found += page(query, &count);
    return (hg_calls){found, count};
}

hg_sightings hg_ledger_sightings(const char *kind, const char *value) {
    const char *key = hg_format("%s %s", kind, value);
    GROWING(hg_sighting) found = {0};
    for (size_t i = 0; i < host.entries.count; i++) {
        entry each = host.entries.items[i];
        if (each.table != SIGHTINGS || strcmp(each.key, key) != 0) continue;
        PUSH(found, (hg_sighting){each.value, NULL, 0});
    }
    return (hg_sightings){found.items, found.count};
}

uint64_t hg_ledger_horizon(void) { return 0; }

static const char *compile(regex_t *regex, const char *pattern) {
    bool any_case = strncmp(pattern, "(?i)", 4) == 0;
    int flags = REG_EXTENDED | (any_case ? REG_ICASE : 0);
#ifdef REG_ENHANCED
    flags |= REG_ENHANCED; // For \b and \w on macOS.
#endif
    bool failed = regcomp(regex, pattern + (any_case ? 4 : 0), flags);
    return failed ? hg_format("pattern `%s` is no POSIX extended pattern", pattern) : NULL;
}

static regex_t *compiled(const char *pattern) {
    regex_t *regex = HG_NEW(regex_t, 1);
    const char *error = compile(regex, pattern);
    if (error) hg_fail(error);
    return regex;
}

const char *hg_check_patterns(hg_strings patterns) {
    const char *error = patterns ? NULL : "patterns must be a list of strings";
    for (; !error && *patterns; patterns++) error = compile(HG_NEW(regex_t, 1), *patterns);
    return error;
}

static const char *matched(const char *text, regmatch_t match) {
    return match.rm_so < 0 ? NULL : hg_copy(text + match.rm_so, (size_t)(match.rm_eo - match.rm_so));
}

static int by_start(const void *a, const void *b) {
    const hg_hit *x = a, *y = b;
    return x->start == y->start ? (int)x->pattern - (int)y->pattern : (int)x->start - (int)y->start;
}

hg_hits hg_find(hg_strings patterns, const char *text, uint32_t limit) {
    GROWING(hg_hit) hits = {HG_NEW(hg_hit, 0), 0};
    regoff_t length = (regoff_t)strlen(text);
    for (uint32_t pattern = 0; pattern < hg_length(patterns); pattern++) {
        regex_t *regex = compiled(patterns[pattern]);
        regmatch_t match = {.rm_so = 0, .rm_eo = length};
        for (uint32_t left = limit ? limit : HG_MAX_HITS; left && match.rm_so <= length; left--) {
            if (regexec(regex, text, 1, &match, REG_STARTEND | (match.rm_so ? REG_NOTBOL : 0))) break;
            uint32_t line = 1;
            for (regoff_t i = 0; i < match.rm_so; i++) line += text[i] == '\n';
            PUSH(hits, (hg_hit){pattern, (uint32_t)match.rm_so, line, matched(text, match)});
            match = (regmatch_t){.rm_so = match.rm_eo + (match.rm_so == match.rm_eo), .rm_eo = length};
        }
    }
    qsort(hits.items, hits.count, sizeof *hits.items, by_start);
    return (hg_hits){hits.items, hits.count};
}

hg_groups hg_captures(const char *pattern, const char *text) {
    regex_t *regex = compiled(pattern);
    size_t count = regex->re_nsub + 1;
    regmatch_t *matches = HG_NEW(regmatch_t, count);
    if (regexec(regex, text, count, matches, 0)) return (hg_groups){0};
    const char **groups = HG_NEW(const char *, count);
    for (size_t i = 0; i < count; i++) groups[i] = matched(text, matches[i]);
    return (hg_groups){groups, count};
}
