// What goes into the model: prompts, context files and sections. And the owner's commands.

import { splitPrompt, textOf } from "./common.js";
import { OWN_TYPE, isSubagent, modelOf, show } from "./sessions.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Sessions } from "./sessions.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Sessions} sessions
 * @param {Record<string, string>} menu
 */
export function guardPrompts(pi, sessions, menu) {
  /** The texts that extensions have sent in the user's name, and that the model has yet to get. @type {string[]} */
  const relayed = [];
  let isLatestRelayed = false;
  /** Whether the next user message is the prompt that has just been judged. */
  let isPromptJudged = false;

  /**
   * @param {string} prompt
   * @param {boolean} isRelayed
   * @param {ExtensionContext} ctx
   */
  async function begin(prompt, isRelayed, ctx) {
    const conversation = sessions.of(ctx);
    sessions.mark(ctx);
    const sender_role = isRelayed || isSubagent(ctx) ? "agent" : "owner";
    const parts = splitPrompt(prompt);
    await conversation.begin(parts.typed, { sender_role, ...modelOf(ctx) });
    await conversation.attachments(parts);
  }

  /**
   * @param {string} text
   * @param {ExtensionContext} ctx
   * @param {boolean} isListed Whether it is sure to be one of hookgate's commands.
   */
  async function command(text, ctx, isListed) {
    const conversation = sessions.of(ctx);
    const { isKnown, reply, resume } = await conversation.command(text, isSubagent(ctx) ? "agent" : "owner");
    if (isKnown || isListed) show(ctx, reply, "info");
    if (resume) pi.sendMessage({ customType: OWN_TYPE, content: resume, display: false }, { triggerTurn: true });
    return isKnown;
  }

  for (const [name, description] of Object.entries(menu)) {
    pi.registerCommand(name, {
      description,
      async handler(args, ctx) {
        await command(`/${name} ${args.trim() || "status"}`, ctx, true);
        // Without a screen, pi would exit before a turn that the command has started.
        if (!ctx.hasUI) await ctx.waitForIdle();
      },
    });
  }

  pi.on("input", async ({ text, source }, ctx) => {
    isLatestRelayed = source === "extension";
    if (isLatestRelayed) relayed.push(text);
    // A guard that was added after `install` can bring commands of its own.
    const isCommand = !isLatestRelayed && /^\/[\w-]+(\s|$)/.test(text) && (await command(text, ctx, false));
    return { action: isCommand ? "handled" : "continue" };
  });

  pi.on("before_agent_start", async (event, ctx) => {
    const conversation = sessions.of(ctx);
    if (event.messageType !== "custom") {
      if (isLatestRelayed) relayed.pop();
      await begin(event.prompt, isLatestRelayed, ctx);
      isPromptJudged = true;
    } else if (event.message.customType === OWN_TYPE) {
      await conversation.resume(textOf(event.message.content), modelOf(ctx));
    } else {
      await begin(textOf(event.message.content), true, ctx);
    }
    const options = event.systemPromptOptions;
    const scans = options.contextFiles.map(async (file) => ({
      ...file,
      content: await conversation.contextFile(file.path, file.content),
    }));
    const files = await Promise.all(scans);
    const { stable, turn } = conversation.sections;
    // An earlier extension may have replaced the prompt, which is then no longer built from its parts.
    if (options.forceSystemPrompt !== undefined) {
      let whole = options.forceSystemPrompt;
      options.contextFiles.forEach(({ content }, at) => (whole = whole.replace(content, () => files[at].content)));
      options.forceSystemPrompt = `${whole}\n\n${stable}`.trimEnd();
    }
    options.contextFiles = files;
    if (stable) options.sections[OWN_TYPE] = stable;
    return turn ? { message: { customType: OWN_TYPE, content: turn, display: false } } : undefined;
  });

  // A message that is queued while the model works has no `before_agent_start`.
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "user") return;
    if (isPromptJudged) return void (isPromptJudged = false);
    const text = textOf(message.content);
    // If pi or an extension has changed a relayed text, nothing shows which message it has become.
    const isRelayed = relayed.length > 0;
    if (relayed.includes(text)) relayed.splice(relayed.indexOf(text), 1);
    await begin(text, isRelayed, ctx);
    const { sections } = sessions.of(ctx);
    if (sections.turn) pi.sendMessage({ customType: OWN_TYPE, content: sections.turn, display: false }, { triggerTurn: false });
  });

  pi.on("agent_settled", async (_event, ctx) => {
    relayed.length = 0;
    isPromptJudged = false;
    await sessions.of(ctx).end();
  });
}
