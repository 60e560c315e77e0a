// hookgate for OpenClaw: turns OpenClaw's hooks into hookgate's events, and its outcomes back.

import { folderOf, sharedBridge } from "./bridge.js";
import { readLoaded } from "./client.js";
import { guardCommands } from "./commands.js";
import { guardPrompts } from "./prompts.js";
import { guardReplies } from "./replies.js";
import { guardTools } from "./tools.js";

/** @import { Api } from "./bridge.js" */

/**
 * Without these permissions OpenClaw drops some hooks, while the plugin seems to load.
 * @param {Api} api
 */
function missingPermission(api) {
  const hooks = api.config.plugins?.entries?.[api.id]?.hooks;
  const { guards } = readLoaded(folderOf(api));
  /** @type {(permission: string, dropped: string[]) => string} */
  const warning = (permission, dropped) => {
    const names = [...new Set(dropped.flatMap((hook) => guards[hook] ?? []))].join(", ") || "guards";
    return `hookgate: ${names} cannot work as they should. Set plugins.entries.${api.id}.hooks.${permission} to true.`;
  };
  if (hooks?.allowConversationAccess !== true)
    return warning("allowConversationAccess", ["before_prompt_build", "before_finalize"]);
  return hooks.allowPromptInjection === false ? warning("allowPromptInjection", ["before_prompt_build"]) : undefined;
}

export default {
  id: "hookgate",
  name: "hookgate",
  /** @param {Api} api */
  register(api) {
    const bridge = sharedBridge(api);
    const warning = missingPermission(api);
    if (warning) api.logger.warn(warning);
    guardPrompts(api, bridge);
    guardTools(api, bridge);
    guardReplies(api, bridge, warning);
    guardCommands(api, bridge, warning);
    api.on("gateway_start", async () => void (await bridge.client.start()));
  },
};
