// The fields of the event that hold JSON, as structs.
#include "internal.h"

static const char *string_at(const char *object, const char *key) {
    return hg_json_string(hg_json_get(object, key));
}

// Never NULL.
static hg_strings strings_at(const char *object, const char *key) {
    hg_strings list = hg_json_strings(hg_json_get(object, key));
    return list ? list : HG_NEW(const char *, 0);
}

static size_t count_of(const char *array) {
    size_t count = 0;
    while (hg_json_at(array, count)) count++;
    return count;
}

static hg_checkout checkout(const char *json) {
    return (hg_checkout){string_at(json, "root"),        strings_at(json, "worktrees"),
                         string_at(json, "branch"),      string_at(json, "default_branch"),
                         string_at(json, "push_branch"), hg_json_get(json, "remotes")};
}

static hg_cluster cluster(const char *json) {
    return (hg_cluster){string_at(json, "context"), string_at(json, "namespace")};
}

const char *hg_command_argument(void) { return hg_field("command_argument"); }
hg_checkout hg_repository(void) { return checkout(hg_field("repository")); }
hg_cluster hg_kubernetes(void) { return cluster(hg_field("kubernetes")); }
hg_strings hg_folders(const char *kind) { return strings_at(hg_field("folders"), kind); }

hg_additions hg_added_text(void) {
    const char *all = hg_field("added_text");
    size_t count = count_of(all);
    hg_addition *items = HG_NEW(hg_addition, count);
    for (size_t i = 0; i < count; i++) {
        const char *json = hg_json_at(all, i);
        items[i] = (hg_addition){string_at(json, "path"), string_at(json, "text")};
    }
    return (hg_additions){items, count};
}

hg_shell_commands hg_commands(void) {
    const char *all = hg_field("commands");
    size_t count = count_of(all);
    hg_shell_command *items = HG_NEW(hg_shell_command, count);
    for (size_t i = 0; i < count; i++) {
        const char *json = hg_json_at(all, i);
        items[i] = (hg_shell_command){
            .name = strings_at(json, "name"),
            .arguments = strings_at(json, "arguments"),
            .operands = strings_at(json, "operands"),
            .folder = string_at(json, "folder"),
            .repository = checkout(hg_json_get(json, "repository")),
            .kubernetes = cluster(hg_json_get(json, "kubernetes")),
            .json = json,
        };
    }
    return (hg_shell_commands){items, count};
}
