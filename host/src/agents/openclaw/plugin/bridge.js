// What the plugin's parts share. Nothing here outlives a turn: hookgate holds the state.

import { dirname } from "node:path";

import { ANSWER_MS, Client } from "./client.js";
import { Recent } from "./common.js";

/**
 * @typedef {import("openclaw/plugin-sdk/core").OpenClawPluginApi} Api
 * @typedef {object} Call A tool call that has not reported yet.
 * @property {{ session?: string, run?: string, tool: string, args: Record<string, unknown>, call_id?: string }} fields
 * @property {string} [conversation] Where its run was started.
 * @property {string} [decision] The answer, if the owner was asked.
 * @property {string[]} [notes] For the model, with the result.
 * @property {{ params: unknown, args: unknown }} [made] If a guard changed it: as the model made it, and as that was judged.
 * @typedef {object} Bridge
 * @property {Client} client
 * @property {Recent<Call | "wrapper">} calls By session and call id.
 * @property {Recent<string[]>} [notes] By session, the notes of calls whose own result could not carry them.
 * @property {Recent<{ run?: string, message_kind: string, isFinal: boolean }>} payloads
 *   By session and text, between the two sending hooks.
 * @property {Recent<true>} commands Inbound slash commands, by session and message id.
 * @property {Recent<{ session?: string, run?: string }>} answers By text, the run that gave a final answer.
 * @property {Recent<true>} sentBack The runs whose latest answer was sent back.
 */

/** Longer than the client ever takes, so that OpenClaw never gives up on a hook before the plugin does. */
export const HOOK_OPTIONS = { timeoutMs: 5 * ANSWER_MS };

/** @param {(string | undefined)[]} parts */
export const key = (...parts) => parts.join("\n");

/** @param {Api} api */
export const folderOf = (api) => api.rootDir ?? dirname(api.source);

/**
 * OpenClaw loads a plugin several times in one process, spreads its hooks among the copies, and loads it again on a
 * config reload. All of them get the same bridge.
 * @param {Api} api
 * @returns {Bridge}
 */
export function sharedBridge(api) {
  const shared = /** @type {Record<symbol, Bridge | undefined>} */ (globalThis);
  // A logger dies with its copy of the plugin; the gateway copies the console into its log.
  const warn = (/** @type {string} */ line) => console.warn(`[hookgate] ${line}`);
  return (shared[Symbol.for("hookgate.bridge")] ??= {
    client: new Client("openclaw", folderOf(api), warn),
    calls: new Recent(),
    payloads: new Recent(),
    commands: new Recent(),
    answers: new Recent(),
    sentBack: new Recent(),
  });
}
