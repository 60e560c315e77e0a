// The contract's exports, each calling the guard's hook. The build keeps those whose hook is defined.
#define HG_WEAK_HOOKS
#include "convert.h"

#define WIT(name) exports_hookgate_guard_##name

// The generated code wants a type section from an object file. The build adds that section itself.
void __component_type_object_force_link_guard(void);
void __component_type_object_force_link_guard(void) {}

static const char *settings;

const char *hg_given_settings(void) {
    if (!settings) {
        guard_string_t json;
        hookgate_guard_context_settings(&json);
        settings = in(json);
    }
    return settings;
}

// An objection with only a rule or only a message fails the call, rather than counting as none.
static bool is_raised(hg_objection objection) {
    return objection.rule || objection.message || objection.fix;
}

static hookgate_guard_types_objection_t out_objection(hg_objection objection) {
    if (!objection.rule || !objection.message) hg_fail("an objection needs a rule and a message");
    return (hookgate_guard_types_objection_t){out(objection.rule), out(objection.message),
                                              out_optional(objection.fix)};
}

static bool out_text(const char *text, guard_string_t *result) {
    if (text) *result = out(text);
    return text != NULL;
}

void WIT(plugin_describe)(WIT(plugin_description_t) *result) {
    WIT(plugin_list_command_help_t) commands = {
        HG_NEW(WIT(plugin_command_help_t), HG_COUNT(hg_guard.commands)), 0};
    for (size_t i = 0; i < HG_COUNT(hg_guard.commands); i++) {
        hg_command_help help = hg_guard.commands[i];
        if (!help.usage) continue;
        commands.ptr[commands.len++] = (WIT(plugin_command_help_t)){out(help.usage), out(help.summary)};
    }
    if (hg_guard.on_error) {
        guard_string_t policy = out(hg_guard.on_error);
        hookgate_guard_declare_on_error(&policy);
    }
    *result = (WIT(plugin_description_t)){
        .name = out(hg_guard.name ? hg_guard.name : ""),
        .version = out(hg_guard.version ? hg_guard.version : "0.0.0"),
        .summary = out(hg_guard.summary ? hg_guard.summary : ""),
        .default_mode = out(hg_guard.mode ? hg_guard.mode : "enforce"),
        .rules = out_strings(hg_guard.rules, hg_length(hg_guard.rules)),
        .commands = commands,
        .state_version = hg_guard.state_version ? hg_guard.state_version : 1,
        .default_settings = out(hg_guard.settings ? hg_guard.settings : "{}"),
    };
}

bool WIT(plugin_check_settings)(guard_string_t *given, guard_string_t *error) {
    settings = in(*given);
    return !out_text(hg_settings_error(), error);
}

void WIT(before_prompt_build_on_prompt)(guard_string_t *text,
                                        WIT(before_prompt_build_list_section_t) *result) {
    hg_sections sections = hg_before_prompt_build(in(*text));
    result->ptr = HG_NEW(WIT(before_prompt_build_section_t), HG_COUNT(sections.items));
    result->len = 0;
    for (size_t i = 0; i < HG_COUNT(sections.items); i++) {
        hg_section section = sections.items[i];
        if (!section.id && !section.text) continue;
        result->ptr[result->len++] = (WIT(before_prompt_build_section_t)){
            out(section.id), out(section.text),
            section.stable ? EXPORTS_HOOKGATE_GUARD_BEFORE_PROMPT_BUILD_PLACEMENT_STABLE
                           : EXPORTS_HOOKGATE_GUARD_BEFORE_PROMPT_BUILD_PLACEMENT_TURN};
    }
}

bool WIT(context_file_on_context_file)(guard_string_t *name, guard_string_t *text,
                                       guard_string_t *result) {
    return out_text(hg_context_file(in(*name), in(*text)), result);
}

void WIT(before_tool_call_on_tool_call)(hookgate_guard_types_tool_call_t *facts,
                                        WIT(before_tool_call_permission_t) *result) {
    hg_tool_call call = in_tool_call(*facts);
    hg_permission permission = hg_before_tool_call(&call);
    result->tag = EXPORTS_HOOKGATE_GUARD_BEFORE_TOOL_CALL_PERMISSION_ALLOW;
    if (is_raised(permission.deny)) {
        result->tag = EXPORTS_HOOKGATE_GUARD_BEFORE_TOOL_CALL_PERMISSION_DENY;
        result->val.deny = out_objection(permission.deny);
    } else if (is_raised(permission.ask)) {
        result->tag = EXPORTS_HOOKGATE_GUARD_BEFORE_TOOL_CALL_PERMISSION_ASK;
        result->val.ask = out_objection(permission.ask);
    }
}

bool WIT(after_tool_call_on_tool_result)(hookgate_guard_types_tool_call_t *facts, guard_string_t *status,
                                         guard_string_t *text, guard_string_t *result) {
    hg_tool_call call = in_tool_call(*facts);
    return out_text(hg_after_tool_call(&call, in(*status), in(*text)), result);
}

bool WIT(before_finalize_on_answer)(guard_string_t *text, WIT(before_finalize_revision_t) *result) {
    hg_revision revision = hg_before_finalize(in(*text));
    if (!is_raised(revision.objection) && !revision.instruction) return false;
    if (!revision.instruction) hg_fail("a revision needs an instruction");
    *result = (WIT(before_finalize_revision_t)){
        out_objection(revision.objection), out(revision.instruction), {revision.budget != 0, revision.budget}};
    return true;
}

void WIT(message_sending_on_message)(guard_string_t *text, WIT(message_sending_delivery_t) *result) {
    hg_delivery delivery = hg_message_sending(in(*text));
    result->notes = out_strings(delivery.notes, HG_COUNT(delivery.notes));
    result->resume = out_optional(delivery.resume);
    result->action.tag = EXPORTS_HOOKGATE_GUARD_MESSAGE_SENDING_ACTION_KEEP;
    if (is_raised(delivery.deny)) {
        result->action.tag = EXPORTS_HOOKGATE_GUARD_MESSAGE_SENDING_ACTION_DENY;
        result->action.val.deny = out_objection(delivery.deny);
    } else if (delivery.rewrite) {
        result->action.tag = EXPORTS_HOOKGATE_GUARD_MESSAGE_SENDING_ACTION_REWRITE;
        result->action.val.rewrite = out(delivery.rewrite);
    }
}

void WIT(command_on_command)(guard_string_t *usage, guard_string_t *argument,
                             WIT(command_reply_t) *result) {
    hg_reply reply = hg_command(in(*usage), in(*argument));
    *result = (WIT(command_reply_t)){out(reply.text ? reply.text : ""), out_optional(reply.resume)};
}
