// Tool calls, their approval and their results.

import { HOOK_OPTIONS, key } from "./bridge.js";
import { locate } from "./folders.js";
import { sessionIds } from "./origin.js";

/**
 * @import { Api, Bridge, Call } from "./bridge.js"
 * @typedef {{ content?: { type: string, text?: string }[], details?: unknown }} Result
 */

/** Most tools are called through this one. OpenClaw then fires the hooks again for the real tool, with a nested id. */
const WRAPPER = "tool_call";
const NESTED_ID = /^tool_search_code:(.*):[^:]+:\d+$/;
/** Keeps an event under hookgate's 16 MiB however the text is escaped. */
const MAX_RESULT_CHARS = 2_000_000;
const MAX_QUESTION_CHARS = 512;
/** @type {Record<string, string | undefined>} */
const APPROVALS = { "allow-once": "once", "allow-always": "session", deny: "refused" };

/**
 * @param {Api} api
 * @param {Bridge} bridge
 */
export function guardTools(api, { client, calls }) {
  api.on(
    "before_tool_call",
    async ({ toolName: tool, toolKind, toolCallId, params }, ctx) => {
      if (tool === WRAPPER) return calls.put(callKey(ctx, toolCallId), "wrapper");
      // Code Mode's `exec` runs JavaScript, which must not be read as a shell command.
      const { args, cwd } =
        toolKind === "code_mode_exec" ? { args: { code: params.code ?? params.command } } : locate(api, ctx, params);
      const fields = { ...sessionIds(api, ctx), tool, args, cwd, call_id: toolCallId };
      // OpenClaw can ask only in a run that a person's chat message started: not in a subagent's or a resumed one.
      const canAsk = Boolean(ctx.requester?.senderId) && ctx.requester?.senderId !== "cli";
      const {
        verdict,
        reason = "",
        error,
      } = await client.send({ hook: "before_tool_call", ...fields, can_ask: canAsk });
      const objection = error ? `hookgate could not check this call: ${error}. Run \`hookgate doctor\`.` : reason;
      if (error ? !canAsk : verdict === "deny") return { block: true, blockReason: objection };

      /** @type {Call} */
      const call = { fields, conversation: ctx.channelId };
      // The result of a wrapped call arrives under the wrapper's id.
      const outer = callKey(ctx, toolCallId?.match(NESTED_ID)?.[1]);
      calls.put(calls.get(outer) === "wrapper" ? outer : callKey(ctx, toolCallId), call);
      if (verdict === "allow" && !error) return undefined;

      call.decision = "pending";
      return {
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
   * Reports a call's end, once, and returns the text that the model should read instead.
   * @param {string} id
   * @param {Result | undefined} result
   * @param {boolean} failed
   */
  async function report(id, result, failed) {
    const call = calls.take(id);
    if (!call || call === "wrapper") return undefined;
    const text = (result?.content ?? []).flatMap((block) => block.text ?? []).join("\n");
    const outcome = await client.send({
      hook: "after_tool_call",
      ...call.fields,
      text: shorten(text, MAX_RESULT_CHARS),
      status: status(call, result, failed),
      approval: APPROVALS[call.decision ?? ""],
    });
    return outcome.text;
  }

  // The middleware is awaited, so the result is in the ledger before the model's next call.
  api.registerAgentToolResultMiddleware(async ({ toolName, toolCallId, result, isError = false }, ctx) => {
    const inner =
      toolName === WRAPPER ? /** @type {{ result?: Result } | undefined} */ (result.details)?.result : undefined;
    const text = await report(callKey(ctx, toolCallId), inner?.content ? inner : result, isError);
    if (text === undefined) return undefined;
    return {
      result: { ...result, content: [{ type: "text", text }, ...result.content.filter(({ type }) => type !== "text")] },
    };
  });

  // What the middleware never sees: refused calls, and those made from inside Code Mode.
  api.on("after_tool_call", async ({ toolCallId, result, error }, ctx) => {
    await report(callKey(ctx, toolCallId), /** @type {Result | undefined} */ (result), Boolean(error));
  });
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

/**
 * Cuts out the middle, since a question ends with advice and a command's output with its result.
 * @param {string} text
 * @param {number} limit
 */
function shorten(text, limit) {
  const half = Math.floor((limit - 3) / 2);
  return text.length <= limit ? text : `${text.slice(0, half)} … ${text.slice(-half)}`.toWellFormed();
}
