// What comes out of the model: answers that can be sent back, changed or withheld.

import { textBlock, textOf } from "./common.js";
import { OWN_TYPE, isSubagent, modelOf, show } from "./sessions.js";

/**
 * @import { ExtensionAPI } from "@earendil-works/pi-coding-agent"
 * @import { Answer } from "./conversation.js"
 * @import { Sessions } from "./sessions.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Sessions} sessions
 */
export function guardReplies(pi, sessions) {
  /** About the latest message, if that was an answer. @type {Answer} */
  let judged = {};

  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "assistant") return undefined;
    judged = {};
    const isAnswer = ["stop", "length"].includes(message.stopReason) && message.content.every(({ type }) => type !== "toolCall");
    // No person reads a subagent's report.
    if (!isAnswer || isSubagent(ctx)) return undefined;
    // With a message waiting, pi goes on to that, and there is no moment to send the model back.
    judged = await sessions.of(ctx).answer(textOf(message.content), { can_revise: ctx.hasPendingMessages() ? false : undefined });
    // Not in the message, where the model would read it and learn to write footers.
    if (judged.footer) show(ctx, judged.footer, "warning");
    const text = judged.withheld ?? judged.text;
    if (text === undefined) return undefined;
    const thoughts = message.content.filter(({ type }) => type === "thinking");
    return { message: { ...message, content: [...thoughts, textBlock(text)] } };
  });

  pi.on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    const { sendBack, resume } = judged;
    judged = {};
    const text = sendBack ?? resume;
    if (text === undefined || outcome !== "completed") return undefined;
    const conversation = sessions.of(ctx);
    if (resume) await conversation.resume(resume, modelOf(ctx));
    const content = resume ? `${conversation.sections.turn}\n\n${resume}`.trim() : text;
    const details = { sentBack: !resume };
    return { entries: [...entries, { type: "custom_message", customType: OWN_TYPE, content, details, display: true }], continue: true };
  });
}
