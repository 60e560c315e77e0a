// Tool calls, their approval and their results.

import { isDeepStrictEqual } from "node:util";

import { HOOK_OPTIONS, key } from "./bridge.js";
import { MAX_RESULT_CHARS, Recent, changedContent, shorten, uncheckedCall } from "./common.js";
import { locate } from "./folders.js";
import { sessionIds } from "./origin.js";

/**
 * @import { Api, Bridge, Call } from "./bridge.js"
 * @typedef {{ content?: { type: string, text?: string }[], details?: unknown }} Result
 */

/** Most tools are called through this one. OpenClaw then fires the hooks again for the real tool, with a nested id. */
const WRAPPER = "tool_call";
const NESTED_ID = /^tool_search_code:(.*):[^:]+:\d+$/;
const MAX_QUESTION_CHARS = 512;
const MAX_WAITING_NOTES = 16;
const MISPLACED = "hookgate: a guard changed this call so that it would act in another folder than was checked.";
/** @type {Record<string, string | undefined>} */
const APPROVALS = { "allow-once": "once", "allow-always": "session", deny: "refused" };

/**
 * @param {Api} api
 * @param {Bridge} bridge
 */
export function guardTools(api, bridge) {
  const { client, calls } = bridge;
  // The bridge may be that of an older release, which a config reload has replaced.
  const waitingNotes = (bridge.notes ??= new Recent());

  api.on(
    "before_tool_call",
    async ({ toolName: tool, toolKind, toolCallId, params }, ctx) => {
      if (tool === WRAPPER) return calls.put(callKey(ctx, toolCallId), "wrapper");
      // Code Mode's `exec` runs JavaScript, which must not be read as a shell command.
      /** @type {(given: Record<string, unknown>) => ReturnType<typeof locate>} */
      const read = (given) =>
        toolKind === "code_mode_exec" ? { args: { code: given.code ?? given.command } } : locate(api, ctx, given);
      const { args, cwd } = read(params);
      const fields = { ...sessionIds(api, ctx), tool, args, cwd, call_id: toolCallId };
      // OpenClaw can ask only in a run that a person's chat message started: not in a subagent's or a resumed one.
      const canAsk = Boolean(ctx.requester?.senderId) && ctx.requester?.senderId !== "cli";
      const can = { can_ask: canAsk, can_change_args: true, can_tell_model: true };
      const outcome = await client.send({ hook: "before_tool_call", ...fields, ...can });
      const { verdict, reason = "", error, args: changed, model_notes: notes = [] } = outcome;
      const objection = error ? uncheckedCall(error) : reason;
      if (error ? !canAsk : verdict === "deny") return { block: true, blockReason: [objection, ...notes].join("\n\n") };

      /** @type {Call} */
      const call = { fields: { ...fields, args: changed ?? args }, conversation: ctx.channelId, notes };
      // The result of a wrapped call arrives under the wrapper's id.
      const outer = callKey(ctx, toolCallId?.match(NESTED_ID)?.[1]);
      calls.put(calls.get(outer) === "wrapper" ? outer : callKey(ctx, toolCallId), call);
      const change = changed && { params: withChanges(params, args, changed) };
      if (change) call.made = { params, args };
      if (change && !isSameJson(read(change.params), { args: changed, cwd })) {
        call.decision = "blocked";
        return { block: true, blockReason: MISPLACED };
      }
      if (verdict === "allow" && !error) return change;

      call.decision = "pending";
      return {
        ...change,
        requireApproval: {
          title: shorten(`hookgate: allow ${tool}?`, 80),
          description: shorten(error ? `${objection}\n${JSON.stringify(args)}` : objection, MAX_QUESTION_CHARS),
          severity: "warning",
          allowedDecisions: error ? ["allow-once", "deny"] : ["allow-once", "allow-always", "deny"],
          onResolution: (decision) => void (call.decision = decision),
        },
      };
    },
    // Last, so that a call that another plugin blocks is never recorded as let through.
    { ...HOOK_OPTIONS, priority: -1000 },
  );

  /**
   * Reports a call's end, once. Returns the text that the model should read instead, and the notes for it.
   * @param {string} id
   * @param {unknown} params Those with which it ran.
   * @param {Result | undefined} result
   * @param {boolean} failed
   * @returns {Promise<{ text?: string, notes: string[] }>}
   */
  async function report(id, params, result, failed) {
    const call = calls.take(id);
    if (!call || call === "wrapper") return { notes: [] };
    const text = (result?.content ?? []).flatMap((block) => block.text ?? []).join("\n");
    const ended = status(call, result, failed);
    // OpenClaw drops a change once another plugin has asked for approval.
    const isUnchanged = call.made && ended !== "blocked" && isSameJson(params, call.made.params);
    const outcome = await client.send({
      hook: "after_tool_call",
      ...call.fields,
      args: isUnchanged ? call.made?.args : call.fields.args,
      text: shorten(text, MAX_RESULT_CHARS),
      status: ended,
      approval: APPROVALS[call.decision ?? ""],
      can_tell_model: true,
    });
    return { text: outcome.text, notes: [...(call.notes ?? []), ...(outcome.model_notes ?? [])] };
  }

  // The middleware is awaited, so the result is in the ledger before the model's next call.
  api.registerAgentToolResultMiddleware(async ({ toolName, toolCallId, args, result, isError = false }, ctx) => {
    const isWrapper = toolName === WRAPPER;
    const inner = isWrapper ? /** @type {{ result?: Result } | undefined} */ (result.details)?.result : undefined;
    const params = isWrapper ? undefined : args;
    const { text, notes } = await report(callKey(ctx, toolCallId), params, inner?.content ? inner : result, isError);
    const added = [...new Set([...(waitingNotes.take(key(ctx.sessionKey)) ?? []), ...notes])];
    if (text === undefined && added.length === 0) return undefined;
    return { result: { ...result, content: changedContent(result.content, { text, notes: added }) } };
  });

  // What the middleware never sees: refused calls, and those made from inside Code Mode.
  api.on("after_tool_call", async ({ toolCallId, params, result, error }, ctx) => {
    const ended = /** @type {Result | undefined} */ (result);
    const { notes } = await report(callKey(ctx, toolCallId), params, ended, Boolean(error));
    if (notes.length === 0) return;
    const session = key(ctx.sessionKey);
    waitingNotes.put(session, [...(waitingNotes.get(session) ?? []), ...notes].slice(-MAX_WAITING_NOTES));
  });
}

/** @type {(value: unknown) => unknown} */
const asJson = (value) => JSON.parse(JSON.stringify(value ?? null));

/** @type {(a: unknown, b: unknown) => boolean} */
const isSameJson = (a, b) => isDeepStrictEqual(asJson(a), asJson(b));

/**
 * The call's own parameters with a guard's changes. OpenClaw lays them over the old ones, so a removed one is undefined.
 * @param {Record<string, unknown>} params
 * @param {Record<string, unknown>} judged
 * @param {Record<string, unknown>} changed
 */
function withChanges(params, judged, changed) {
  const names = Object.keys({ ...judged, ...changed }).filter((name) => !isSameJson(judged[name], changed[name]));
  return { ...params, ...Object.fromEntries(names.map((name) => [name, changed[name]])) };
}

/**
 * OpenClaw cleans an id like this before it nests it.
 * @param {{ sessionKey?: string }} ctx
 * @param {string} [id]
 */
function callKey(ctx, id = "") {
  const cleaned = id.trim().replace(/[^\w.:-]+/g, "_");
  return key(ctx.sessionKey, NESTED_ID.test(id) ? id : cleaned.slice(0, 120));
}

/**
 * @param {Call} call
 * @param {Result | undefined} result
 * @param {boolean} failed
 */
function status({ decision }, result, failed) {
  const details = /** @type {{ status?: unknown, exitCode?: unknown }} */ (result?.details ?? {});
  if (details.status === "blocked" || (decision && !decision.startsWith("allow"))) return "blocked";
  if (failed || details.exitCode || details.status === "failed") return "error";
  return details.status === "running" || details.status === "approval-pending" ? "unknown" : "ok";
}
