// What comes out of the model: answers that can be sent back, and outgoing messages.

import { HOOK_OPTIONS, key } from "./bridge.js";
import { UNCHECKED_REPLY } from "./common.js";
import { resume } from "./origin.js";

/** @import { Api, Bridge } from "./bridge.js" */

/**
 * @param {Api} api
 * @param {Bridge} bridge
 * @param {string | undefined} warning Something wrong with the set-up, to add to each reply.
 */
export function guardReplies(api, { client, calls, payloads, commands, answers, sentBack }, warning) {
  api.on(
    "before_agent_finalize",
    async ({ sessionKey, sessionId, runId: run, lastAssistantMessage: text = "" }) => {
      const session = sessionKey ?? sessionId;
      const { verdict, reason } = await client.send({ hook: "before_finalize", session, run, text });
      answers.put(text.trim(), { session, run });
      if (verdict !== "revise") return void sentBack.delete(key(run));
      sentBack.put(key(run), true);
      return { action: "revise", reason };
    },
    HOOK_OPTIONS,
  );

  // This hook knows the run but misses some messages; `message_sending` sees them all, without their run.
  api.on(
    "reply_payload_sending",
    ({ payload, kind, runId: run }, { sessionKey, messageId }) => {
      const answersCommand = !run && commands.has(key(sessionKey, messageId));
      const notModels = answersCommand || kind === "tool" || payload.isStatusNotice || payload.isError;
      const message_kind = notModels ? "command_reply" : "reply";
      payloads.put(key(sessionKey, payload.text?.trim()), {
        run,
        message_kind,
        isFinal: kind === "final" && !notModels,
      });
    },
    { priority: -1000 },
  );

  /**
   * Where an outgoing message comes from. OpenClaw gives only the recipient's session, which is another one for a
   * scheduled job, a subagent or the `message` tool. Without a run, hookgate looks for one in that session.
   * @param {string} to
   * @param {string} text
   * @param {string | undefined} recipient
   * @returns {{ session?: string, run?: string, message_kind: string, isFinal?: boolean }}
   */
  function trace(to, text, recipient) {
    const payload = payloads.take(key(recipient, text));
    const answer = answers.take(text);
    if (payload) return { session: recipient, ...payload };
    for (const call of calls.values()) {
      if (call === "wrapper") continue;
      const { session, run, args } = call.fields;
      if (typeof args.message === "string" && args.message.trim() === text) {
        return { session, run, message_kind: call.conversation === to ? "reply" : "third_party" };
      }
    }
    // Only the reply to a chat's native command has no session at all.
    return { session: recipient, ...answer, message_kind: answer || recipient ? "reply" : "command_reply" };
  }

  api.on(
    "message_sending",
    async ({ to, content: text, metadata }, { sessionKey, channelId: channel }) => {
      const { session, run, message_kind, isFinal } = trace(to, text.trim(), sessionKey);
      // The answer after the last revision that OpenClaw allows skips `before_agent_finalize`.
      if (isFinal && sentBack.take(key(run))) {
        await client.send({ hook: "before_finalize", session, run, text, can_revise: false });
      }
      const outcome = await client.send({ hook: "message_sending", session, run, channel, message_kind, text });
      if (outcome.verdict === "deny") {
        // Cancelling shows the user a generic failure, so the reason takes a plain reply's place.
        const hasMedia = Array.isArray(metadata?.mediaUrls) && metadata.mediaUrls.length > 0;
        return message_kind === "third_party" || hasMedia
          ? { cancel: true, cancelReason: outcome.reason }
          : { content: outcome.reason };
      }
      resume(api, session, outcome.resume);
      const notice = outcome.error ? UNCHECKED_REPLY : warning;
      const content =
        notice && message_kind === "reply" && isProse(text) ? `${outcome.text ?? text}\n\n[${notice}]` : outcome.text;
      return content === undefined ? undefined : { content };
    },
    HOOK_OPTIONS,
  );
}

/**
 * A notice would turn an empty message into a delivered one, and break JSON.
 * @param {string} text
 */
function isProse(text) {
  try {
    return typeof JSON.parse(text) !== "object";
  } catch {
    return text.trim() !== "";
  }
}
