// The owner's slash commands.

import { HOOK_OPTIONS, folderOf, key } from "./bridge.js";
import { readLoaded } from "./client.js";
import { commandReply } from "./common.js";
import { resume, senderRole } from "./origin.js";

/** @import { Api, Bridge } from "./bridge.js" */

/**
 * @param {Api} api
 * @param {Bridge} bridge
 * @param {string | undefined} warning Something wrong with the set-up, to add to each reply.
 */
export function guardCommands(api, { client, commands }, warning) {
  /**
   * @param {string} text
   * @param {{ sessionKey?: string, channel?: string, accountId?: string, senderId?: string }} from
   */
  async function run(text, from) {
    const { sessionKey: session, channel, senderId } = from;
    const sender = senderId && `${channel}:${senderId}`;
    const outcome = await client.send({
      hook: "command",
      session,
      channel,
      sender,
      sender_role: senderRole(api, from),
      text,
    });
    resume(api, session, outcome.resume);
    return outcome;
  }

  const { menu } = readLoaded(folderOf(api));
  for (const [name, description] of Object.entries(menu)) {
    api.registerCommand({
      name,
      description,
      acceptsArgs: true,
      requireAuth: true,
      async handler(ctx) {
        const reply = commandReply(await run(`/${name} ${ctx.args ?? "status"}`, ctx));
        return { text: [reply, warning].filter(Boolean).join("\n\n") };
      },
    });
  }

  // The answer to any command, OpenClaw's too, must get no footer.
  api.on("message_received", ({ content }, { sessionKey, messageId }) => {
    if (content.startsWith("/")) commands.put(key(sessionKey, messageId), true);
  });

  // A guard that is swapped in later can bring commands of its own, so any other is offered to hookgate first.
  api.on(
    "before_dispatch",
    async ({ content, channel }, { sessionKey, accountId, senderId }) => {
      const name = content.match(/^\/([\w-]+)/)?.[1];
      // `/approve` and `/stop` must not wait for a hookgate that hangs.
      if (!name || name in menu || name === "approve" || name === "stop") return undefined;
      const { text, error } = await run(content, { sessionKey, channel, accountId, senderId });
      return text === undefined || error ? undefined : { handled: true, text };
    },
    HOOK_OPTIONS,
  );
}
