// Where an event belongs, and who is speaking.

import { randomUUID } from "node:crypto";

import { resolveCommandAuthorization } from "openclaw/plugin-sdk/command-auth-native";

/** @import { Api } from "./bridge.js" */

/** A run's id is the idempotency key that started it, so a resumed run is known by its id. */
const RESUMED = "hookgate-resume-";

/**
 * The session, with the one that it was spawned or forked from.
 * @param {Api} api
 * @param {{ agentId?: string, sessionKey?: string, sessionId?: string, runId?: string }} ctx
 */
export function sessionIds(api, { agentId, sessionKey, sessionId, runId }) {
  const entry = sessionKey ? api.runtime.agent.session.getSessionEntry({ agentId, sessionKey }) : undefined;
  const parent = entry?.spawnedBy ?? entry?.forkSource?.sessionKey;
  return { session: sessionKey ?? sessionId, run: runId, parent_session: parent === sessionKey ? undefined : parent };
}

/**
 * OpenClaw tells plugins who the owner is only after the prompt is built, so this asks its resolver.
 * @param {Api} api
 * @param {{ channel?: string, accountId?: string, senderId?: string }} from
 */
export function senderRole(api, { channel, accountId, senderId }) {
  // The web chat and the command line need the gateway's own credentials.
  if (!channel || channel === "webchat") return "owner";
  if (!senderId) return "agent";
  const ctx = { Provider: channel, Surface: channel, AccountId: accountId, SenderId: senderId };
  const cfg = /** @type {Api["config"]} */ (api.runtime.config.current());
  return resolveCommandAuthorization({ ctx, cfg, commandAuthorized: false }).senderIsOwner ? "owner" : "other";
}

/**
 * What started a run, and who wrote its prompt.
 * @param {Api} api
 * @param {{ runId?: string, trigger?: string, channel?: string, accountId?: string, senderId?: string,
 *   inputProvenance?: { kind: string, sourceTool?: string } }} ctx
 * @param {boolean} isChild
 */
export function runOrigin(api, ctx, isChild) {
  const { trigger = "user", inputProvenance: input } = ctx;
  if (ctx.runId?.startsWith(RESUMED)) return { trigger: "resume" };
  // Reports of subagents and of background commands quote text that nobody has vouched for.
  const relayed = input && input.kind !== "external_user" && !["heartbeat", "cron"].includes(input.sourceTool ?? "");
  if (trigger !== "user") return { trigger, sender_role: relayed && trigger !== "cron" ? "agent" : "system" };
  if (relayed || (isChild && !ctx.senderId)) return { trigger, sender_role: "agent" };
  return { trigger, sender_role: senderRole(api, ctx), sender: ctx.senderId && `${ctx.channel}:${ctx.senderId}` };
}

/**
 * Starts a turn in the session, behind the one that is running. Despite its name, `subagent.run` takes any session.
 * @param {Api} api
 * @param {string | undefined} sessionKey
 * @param {string | undefined} message
 */
export function resume(api, sessionKey, message) {
  if (!sessionKey || !message) return;
  api.runtime.subagent
    .run({ sessionKey, message, deliver: true, idempotencyKey: RESUMED + randomUUID() })
    .catch((error) => api.logger.warn(`hookgate could not start a new turn: ${error}`));
}
