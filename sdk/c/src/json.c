// Just enough JSON for settings, facts and state. The host validates what it passes, so this only
// takes care never to read past the end.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define SPACE " \t\r\n"

static const char *skip_space(const char *at) { return at + strspn(at, SPACE); }

static const char *string_end(const char *at) {
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1]) at++;
    }
    return *at ? at + 1 : at;
}

static const char *value_end(const char *at) {
    if (!strchr("\"[{", *at)) return at + 1 + strcspn(at + 1, ",:]}" SPACE);
    for (size_t depth = 0; *at;) {
        if (*at == '[' || *at == '{') depth++;
        if (*at == ']' || *at == '}') depth--;
        at = *at == '"' ? string_end(at) : at + 1;
        if (depth == 0) break;
    }
    return at;
}

static bool opens(const char *json, char bracket) { return json && *skip_space(json) == bracket; }

// A container's children are its items, or its keys and values in turn.
static const char *child_at(const char *at) {
    at += strspn(at, ",:" SPACE);
    return strchr("]}", *at) ? NULL : at;
}

static const char *first_child(const char *json, char bracket) {
    return opens(json, bracket) ? child_at(skip_space(json) + 1) : NULL;
}

static const char *next_child(const char *child) { return child ? child_at(value_end(child)) : NULL; }

static const char *copy_value(const char *at) {
    return at ? hg_copy(at, (size_t)(value_end(at) - at)) : NULL;
}

const char *hg_json_get(const char *object, const char *key) {
    for (const char *at = first_child(object, '{'); at; at = next_child(next_child(at))) {
        const char *name = hg_json_string(at);
        if (name && strcmp(name, key) == 0) return copy_value(next_child(at));
    }
    return NULL;
}

const char *hg_json_at(const char *array, size_t index) {
    const char *at = first_child(array, '[');
    while (at && index--) at = next_child(at);
    return copy_value(at);
}

// Decodes every `step`th child.
static hg_strings strings(const char *json, char bracket, size_t step) {
    if (!opens(json, bracket)) return NULL;
    size_t count = 0, index = 0;
    for (const char *at = first_child(json, bracket); at; at = next_child(at)) count++;
    const char **list = HG_NEW(const char *, count);
    for (const char *at = first_child(json, bracket); at; at = next_child(at), index++) {
        if (index % step == 0 && !(list[index / step] = hg_json_string(at))) return NULL;
    }
    return list;
}

hg_strings hg_json_strings(const char *array) { return strings(array, '[', 1); }

hg_strings hg_json_keys(const char *object) { return strings(object, '{', 2); }

// Reads one \uXXXX, if it stands here.
static bool read_unit(const char **at, uint32_t *unit) {
    char digits[5] = {0};
    if (strncmp(*at, "\\u", 2) != 0) return false;
    strncpy(digits, *at + 2, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4) return false;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    *at += 6;
    return true;
}

static char *write_utf8(char *out, uint32_t code) {
    if (code == 0 || (code >= 0xD800 && code < 0xE000)) code = 0xFFFD;
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(lead[more] | code >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

const char *hg_json_string(const char *json) {
    if (!opens(json, '"')) return NULL;
    const char *at = skip_space(json);
    char *text = HG_NEW(char, (size_t)(string_end(at) - at)), *out = text;
    for (at++; *at && *at != '"';) {
        uint32_t unit, low;
        if (read_unit(&at, &unit)) {
            const char *after = at;
            if (unit >> 10 == 0x36 && read_unit(&after, &low) && low >> 10 == 0x37) {
                unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
                at = after;
            }
            out = write_utf8(out, unit);
        } else if (*at == '\\' && at[1]) {
            const char *letters = "bfnrt", *letter = strchr(letters, at[1]);
            *out++ = letter ? "\b\f\n\r\t"[letter - letters] : at[1];
            at += 2;
        } else {
            *out++ = *at++;
        }
    }
    return text;
}

const char *hg_json_quote(const char *string) {
    if (!string) return NULL;
    char *json = HG_NEW(char, 6 * strlen(string) + 2), *out = json;
    *out++ = '"';
    for (; *string; string++) {
        if (*string == '"' || *string == '\\') *out++ = '\\';
        if ((unsigned char)*string < 0x20) out += sprintf(out, "\\u%04x", *string);
        else *out++ = *string;
    }
    *out = '"';
    return json;
}

const char *hg_json_set(const char *object, const char *key, const char *json) {
    hg_strings keys = hg_json_keys(object);
    if (!keys || !key) return NULL;
    const char *members = json ? hg_format(",%s:%s", hg_json_quote(key), json) : "";
    for (; *keys; keys++) {
        if (strcmp(*keys, key) == 0) continue;
        members = hg_format("%s,%s:%s", members, hg_json_quote(*keys), hg_json_get(object, *keys));
    }
    return hg_format("{%s}", *members ? members + 1 : "");
}
