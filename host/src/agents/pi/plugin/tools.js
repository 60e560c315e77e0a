// Tool calls, their approval and their results.

import { changedContent, shorten, textOf } from "./common.js";
import { isSubagent } from "./sessions.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Ask } from "./conversation.js"
 * @import { Sessions } from "./sessions.js"
 */

const MAX_QUESTION_CHARS = 2000;
const LABELS = { once: "Allow once", session: "Allow for this session", refused: "Refuse" };

/**
 * @param {ExtensionAPI} pi
 * @param {Sessions} sessions
 */
export function guardTools(pi, sessions) {
  /** pi shows one dialog at a time, and a script can make several calls at once. @type {Promise<unknown>} */
  let dialog = Promise.resolve();

  /** @type {(ctx: ExtensionContext) => Ask} */
  const asker = (ctx) => async (question, answers) => {
    const title = `hookgate: allow this call?\n${shorten(question, MAX_QUESTION_CHARS)}`;
    const labels = answers.map((answer) => LABELS[answer]);
    const chosen = dialog.then(() => ctx.ui.select(title, labels, { signal: ctx.signal })).catch(() => undefined);
    dialog = chosen;
    const label = await chosen;
    return answers.find((answer) => LABELS[answer] === label) ?? "refused";
  };

  pi.on("tool_call", async ({ toolCallId: id, toolName: tool, input }, ctx) => {
    // The dialog of a subagent would be answered by the program that started it.
    const ask = ctx.hasUI && !isSubagent(ctx) ? asker(ctx) : undefined;
    const { refusal, args } = await sessions.of(ctx).beforeCall({ id, tool, args: input }, ask);
    if (refusal !== undefined) return { block: true, reason: refusal };
    if (args) {
      for (const name of Object.keys(input)) Reflect.deleteProperty(input, name);
      Object.assign(input, args);
    }
    return undefined;
  });

  pi.on("tool_result", async (event, ctx) => {
    const { toolCallId: id, toolName: tool, input: args, content, isError, structuredContent } = event;
    const hasFailed = isError || Boolean(/** @type {{ exit_code?: unknown } | undefined} */ (structuredContent)?.exit_code);
    // What a script's call returns goes to the script, so its notes come with the script's own result.
    const isDirect = !event.parentToolCallId;
    const changes = await sessions.of(ctx).afterCall({ id, tool, args }, textOf(content), hasFailed ? "error" : "ok", isDirect);
    if (changes.text === undefined && changes.notes.length === 0) return undefined;
    return { content: changedContent(content, changes) };
  });
}
