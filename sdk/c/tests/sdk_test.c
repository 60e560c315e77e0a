// cc -Isrc tests/sdk_test.c src/*.c && ./a.out
#include <assert.h>
#include <string.h>

#include "hookgate_testing.h"
#include "internal.h"

const hg_description hg_guard = {.name = "sample", .settings = "{\"words\": [\"a\"], \"limit\": 3}"};

static bool same(const char *a, const char *b) { return a && strcmp(a, b) == 0; }

static void json_is_read_by_structure(void) {
    const char *json = " {\"a\": {\"b\": \"}\\\"]\"}, \"b\" : [1, [2, 3], \"x\"], \"c\":true}";
    assert(same(hg_json_get(json, "b"), "[1, [2, 3], \"x\"]"));
    assert(same(hg_json_at(hg_json_get(json, "b"), 1), "[2, 3]"));
    assert(same(hg_json_get(json, "c"), "true"));
    assert(same(hg_json_string(hg_json_get(hg_json_get(json, "a"), "b")), "}\"]"));
    assert(!hg_json_get(json, "x") && !hg_json_at(json, 0) && !hg_json_at("[1]", 1));
    assert(!hg_json_strings("[\"a\", 1]") && hg_length(hg_json_strings("[\"a\", \"b\"]")) == 2);

    // Under AddressSanitizer, this shows that no cut is read past its end.
    json = "{\"k\\u00e9\\ud83d\\ude00\": [\"\\\\\", {\"n\": -1.5}], \"z\": null}";
    for (size_t length = 0; length < strlen(json); length++) {
        const char *cut = hg_copy(json, length);
        assert(!hg_json_get(cut, "missing"));
    }
}

static void strings_survive_json(void) {
    assert(same(hg_json_string("\"\\u00e9\\u20ac\\ud83d\\ude00\\n\\/\""), "é€😀\n/"));
    assert(same(hg_json_string("\"a\\u0000b\\ud83d\""), "a\uFFFDb\uFFFD"));
    assert(same(hg_json_string(hg_json_quote("\"é\\\n\x01")), "\"é\\\n\x01"));
    assert(same(hg_copy("a\0b", 3), "a\uFFFDb"));
}

static void settings_lie_over_the_defaults(void) {
    assert(!hg_test_settings("{\"limit\": 5}"));
    assert(same(hg_setting("limit"), "5") && same(hg_setting("words"), "[\"a\"]"));
    assert(same(hg_test_settings("{\"limt\": 5}"), "`limt` is no setting"));
    assert(same(hg_test_settings("{\"words\": [\"b\", 1]}"), "setting `words[1]`: expected string, found number"));
}

static void hits_come_in_the_order_of_the_text(void) {
    hg_hits hits = hg_find(HG_STRINGS("(?i)two", "^one"), "oneone\nTwo", 0);
    assert(hits.count == 2 && hits.items[0].pattern == 1);
    assert(hits.items[1].line == 2 && hits.items[1].start == 7 && same(hits.items[1].text, "Two"));
    hg_groups groups = hg_captures("(a)|(b)", "b");
    assert(groups.count == 3 && !groups.items[1] && same(groups.items[2], "b"));
}

static void the_ledger_gives_the_newest_or_the_oldest(void) {
    hg_test_call((hg_tool_call){.tool = "a"}, "ok");
    hg_test_call((hg_tool_call){.tool = "b", .tags = HG_STRINGS("test")}, "ok");
    assert(same(hg_ledger_calls((hg_query){.limit = 1}).items[0].facts.tool, "b"));
    assert(same(hg_ledger_calls((hg_query){.limit = 1, .oldest = true}).items[0].facts.tool, "a"));
    assert(hg_ledger_calls((hg_query){.tag = "test"}).count == 1);
}

static void a_member_is_set_or_removed(void) {
    assert(same(hg_json_set("{\"a\": [1], \"b\": 2}", "b", "3"), "{\"b\":3,\"a\":[1]}"));
    assert(same(hg_json_set("{\"a\": 1}", "a", NULL), "{}") && !hg_json_set("[]", "a", "1"));
}

static void a_change_and_a_note_reach_the_host(void) {
    hg_change_arguments("{}");
    hg_tell_model("Listed.");
    assert(same(hg_test_changed_arguments(), "{}") && hg_contains(hg_test_model_notes(), "Listed."));
}

static void a_missing_field_is_empty(void) {
    assert(!hg_repository().root && !hg_commands().count && !*hg_folders("added"));
    hg_test_field("repository", "{\"root\": \"/a\", \"branch\": null}");
    assert(same(hg_repository().root, "/a") && !hg_repository().branch);
}

int main(void) {
    a_member_is_set_or_removed();
    a_change_and_a_note_reach_the_host();
    a_missing_field_is_empty();
    json_is_read_by_structure();
    strings_survive_json();
    settings_lie_over_the_defaults();
    hits_come_in_the_order_of_the_text();
    the_ledger_gives_the_newest_or_the_oldest();
}
