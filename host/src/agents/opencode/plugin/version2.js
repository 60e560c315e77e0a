// The hooks of OpenCode 2.

import { setTimeout as sleep } from "node:timers/promises";

import { changedContent, splitPrompt, textBlock, textOf } from "./common.js";
import { COMMAND_DONE, MARK, OWN, Session, catalogueName, menu, sessionFinder, statusOf, unquoted } from "./session.js";

/**
 * @import { Plugin } from "@opencode/plugin"
 * @typedef {Plugin.Context} Context
 * @typedef {{ text: string, from?: "hookgate" | "agent", files?: readonly { uri: string, name?: string }[] }} Prompt
 */

/** `opencode run` exits when the turn ends, and drops the events that it has not read by then. */
const CATCH_UP_MS = 2000;

/** @param {Context} ctx */
export async function setup(ctx) {
  const sessionOf = sessionFinder(async (sessionID) => {
    const { parentID, fork, location } = await ctx.session.get({ sessionID });
    const identity = { session: sessionID, parent_session: parentID ?? fork?.sessionID, cwd: location.directory };
    return new Session(identity, Boolean(parentID));
  });
  /** The prompts that have been given, and that the model has yet to get. @type {Map<string, Prompt[]>} */
  const waiting = new Map();
  /** @type {(sessionID: string, prompt: Prompt) => void} */
  const queue = (sessionID, prompt) => void waiting.set(sessionID, [...(waiting.get(sessionID) ?? []), prompt]);

  /**
   * Adds a message of hookgate's own. The user sees its `description`, and the model its `text`.
   * @param {string} sessionID
   * @param {{ prompt?: string, notice: string }} message With a `prompt`, the model goes on.
   */
  async function add(sessionID, { prompt, notice }) {
    if (!prompt && !notice) return;
    const text = prompt ?? "hookgate showed the user a notice.";
    await ctx.session.synthetic({ sessionID, text, description: notice, metadata: OWN, resume: Boolean(prompt) });
  }

  await ctx.command.transform((editor) => {
    for (const [name, description] of Object.entries(menu)) {
      editor.add({
        name,
        description,
        async execute({ sessionID, prompt }) {
          const session = await sessionOf(sessionID);
          const { reply = "", resume } = (await session.asCommand(`/${name} ${prompt.text}`)) ?? {};
          if (resume) queue(sessionID, { text: resume, from: "hookgate" });
          await add(sessionID, { prompt: resume, notice: reply });
        },
      });
    }
  });

  await ctx.session.hook("prompt", async (event) => {
    const { sessionID, prompt } = event;
    event.metadata = { ...event.metadata, [MARK]: sessionID };
    // The model writes a schedule's prompt.
    if (event.metadata.schedule) return queue(sessionID, { text: prompt.text, from: "agent" });
    const command = await (await sessionOf(sessionID)).asCommand(unquoted(prompt.text));
    if (!command) return queue(sessionID, { text: prompt.text, files: prompt.files });
    Object.assign(event.metadata, OWN);
    prompt.text = `${command.reply}\n\n${command.resume ?? COMMAND_DONE}`;
    if (command.resume) queue(sessionID, { text: command.resume, from: "hookgate" });
  });

  // Only here is the model known, so this is where a turn begins.
  await ctx.session.hook("context", async ({ sessionID, model, system }) => {
    const session = await sessionOf(sessionID);
    session.model = { provider: model.providerID, model: model.id };
    for (const { text, from, files = [] } of waiting.get(sessionID)?.splice(0) ?? []) {
      const parts = splitPrompt(text);
      if (from === "hookgate") await session.resume(text, session.model);
      else await session.begin(unquoted(parts.typed), { ...session.model, sender_role: from ?? session.sender });
      await session.attachments(parts);
      for (const { uri, name } of files) await session.attach(uri, name, "");
    }
    // The end of background work starts a turn with no prompt. Without one, guards would pass its answer unchecked.
    if (!session.run) await session.begin("", { ...session.model, sender_role: "agent" });
    for (const [at, part] of system.entries()) system[at] = { ...part, text: await session.withCheckedFiles(part.text) };
    system.push(...[session.sections.stable, session.sections.turn].filter(Boolean).map(textBlock));
  });

  await ctx.tool.hook("execute.before", async (event) => {
    const session = await sessionOf(event.sessionID);
    const { refusal, args } = await session.beforeCall({ id: event.id, tool: catalogueName(event.tool), args: event.input });
    if (refusal !== undefined) throw new Error(refusal);
    if (args) event.input = args;
  });

  await ctx.tool.hook("execute.after", async (event) => {
    const session = await sessionOf(event.sessionID);
    const call = { id: event.id, tool: catalogueName(event.tool), args: event.input };
    if (event.status === "error") {
      const changes = await session.afterCall(call, event.error.message, "error");
      const message = textOf(changedContent([textBlock(event.error.message)], changes));
      if (message !== event.error.message) Object.assign(event.error, { message });
      return;
    }
    const { content = [], output, metadata } = event.result;
    const blocks = typeof content === "string" ? [textBlock(content)] : content;
    const text = blocks.length > 0 ? textOf(blocks) : (JSON.stringify(output) ?? "");
    // What a script's call returns goes to the script, so its notes come with the script's own result.
    const isDirect = event.tool === "execute" || session.openCalls(event.id) < 2;
    const changes = await session.afterCall(call, text, statusOf(metadata), isDirect);
    if (changes.text === undefined && changes.notes.length === 0) return;
    const changed = changedContent(blocks.length > 0 ? blocks : [textBlock(text)], changes);
    // A script gets `output` if there is one, and that still holds what a guard took out.
    event.result = { ...event.result, content: changed, output: changes.text === undefined ? output : undefined };
  });

  await ctx.session.hook("experimental.idle", async ({ sessionID, background }) => {
    const session = await sessionOf(sessionID);
    const last = (await ctx.session.context({ sessionID })).findLast((message) => message.type === "assistant");
    const awaits_work = background.some((work) => work.sessionID === sessionID) || undefined;
    const message = await session.finish(textOf(last?.content), { awaits_work });
    if (message.prompt) return add(sessionID, message);
    // `opencode run` prints an error, but no message that a plugin adds.
    if (message.hasGaps) {
      await sleep(CATCH_UP_MS);
      throw new Error(message.notice);
    }
    // Any message that is added before the session is idle makes the model go on.
    if (message.notice) ctx.session.wait({ sessionID }).then(() => add(sessionID, message)).catch(console.error);
  });
}
