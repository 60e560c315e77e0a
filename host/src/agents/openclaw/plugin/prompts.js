// What goes into the model: context files and prompt sections. And the ends of runs and sessions.

import { HOOK_OPTIONS } from "./bridge.js";
import { placed } from "./common.js";
import { runOrigin, sessionIds } from "./origin.js";

/**
 * @import { Api, Bridge } from "./bridge.js"
 * @typedef {{ customType?: string, details?: { fragments?: { text?: string }[] } } | undefined} Carrier
 */

/** The other reasons (compaction, shutdown, restart) keep the history. */
const DISCARDED = new Set(["new", "reset", "idle", "daily", "deleted"]);
/** A job's prompt starts with its id and name. */
const CRON_PREFIX = /^\[cron:\S+ ([^\]\n]+)\]/;

/**
 * @param {Api} api
 * @param {Bridge} bridge
 */
export function guardPrompts(api, { client }) {
  api.registerHook(
    "agent:bootstrap",
    async ({ sessionKey, context }) => {
      const files = /** @type {{ name: string, content?: string }[]} */ (context.bootstrapFiles);
      const scans = files.map(async (file) => {
        if (!file.content) return file;
        const { name, content: text } = file;
        const outcome = await client.send({
          hook: "context_file",
          session: sessionKey,
          cwd: context.workspaceDir,
          name,
          text,
        });
        // A copy: OpenClaw caches the originals.
        return { ...file, content: outcome.text ?? text };
      });
      files.splice(0, files.length, ...(await Promise.all(scans)));
    },
    { name: "hookgate-context-files" },
  );

  api.on(
    "before_prompt_build",
    async (event, ctx) => {
      const ids = sessionIds(api, ctx);
      const { sections } = await client.send({
        hook: "before_prompt_build",
        ...ids,
        ...runOrigin(api, ctx, Boolean(ids.parent_session)),
        job: ctx.trigger === "cron" ? (event.prompt.match(CRON_PREFIX)?.[1] ?? ctx.jobId) : undefined,
        channel: ctx.channel,
        provider: ctx.modelProviderId,
        model: ctx.modelId,
        cwd: ctx.workspaceDir,
        text: event.currentUserMessage ?? event.prompt,
      });
      return {
        appendSystemContext: placed(sections, "stable") || undefined,
        prependContext: placed(sections, "turn") || undefined,
      };
    },
    HOOK_OPTIONS,
  );

  // Other people's words can reach the model beside the prompt. They go into the ledger as a message of their own.
  api.on(
    "before_agent_run",
    async ({ messages }, ctx) => {
      const carrier = /** @type {Carrier[]} */ (messages).findLast(
        (message) => message?.customType === "openclaw.runtime-context",
      );
      const text = carrier?.details?.fragments?.map((fragment) => fragment.text).find(quotesOthers);
      if (text) {
        const ids = { session: ctx.sessionKey, run: `${ctx.runId}-quoted` };
        await client.send({ hook: "before_prompt_build", ...ids, sender_role: "other", channel: ctx.channel, text });
        await client.send({ hook: "run_end", ...ids });
      }
      return { outcome: "pass" };
    },
    HOOK_OPTIONS,
  );

  api.on("agent_end", async (_event, ctx) => {
    await client.send({ hook: "run_end", session: ctx.sessionKey ?? ctx.sessionId, run: ctx.runId });
  });

  api.on("session_end", async ({ sessionKey, sessionId, reason = "unknown" }) => {
    // A subagent's state is its parent's, whose history lives on.
    if (DISCARDED.has(reason) && !sessionKey?.includes(":subagent:")) {
      await client.send({ hook: "session_end", session: sessionKey ?? sessionId });
    }
  });
}

/**
 * Whether OpenClaw's notes on a message hold group messages that did not mention the bot, or mark it as forwarded.
 * @param {string | undefined} notes
 */
function quotesOthers(notes = "") {
  return /"is_group_chat":true.*"history_count":|^Forwarded message context:/m.test(notes);
}
