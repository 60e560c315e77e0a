// hookgate for OpenClaw: turns OpenClaw's hooks into hookgate's events, and its outcomes back.

import { sharedBridge } from "./bridge.js";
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
  const off = "guards cannot add to the prompt, send an answer back or see who asked";
  const warning = (/** @type {string} */ name) =>
    `hookgate: ${off}. Set plugins.entries.${api.id}.hooks.${name} to true.`;
  if (hooks?.allowConversationAccess !== true) return warning("allowConversationAccess");
  return hooks.allowPromptInjection === false ? warning("allowPromptInjection") : undefined;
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
