// The hooks of OpenCode 1.

import { randomUUID } from "node:crypto";

import { changedContent, textOf } from "./common.js";
import { STOPPED } from "./conversation.js";
import { COMMAND_DONE, MARK, OWN, Session, catalogueName, menu, sessionFinder, statusOf, unquoted } from "./session.js";

/**
 * @import { Hooks, PluginInput } from "@opencode-ai/plugin"
 * @typedef {Parameters<NonNullable<Hooks["chat.message"]>>[1]["parts"][number]} Part
 * @typedef {{ type: string, text?: string, resource?: { text?: string } }} McpBlock
 */

/** `opencode run` exits at the first answer, and shows nothing that a plugin adds to the session. */
const IS_HEADLESS = process.argv.slice(2).includes("run");
const NO_SUBAGENT = `${STOPPED} Its task_id is a session of the user's. Leave it out to start a subagent.`;
/** A shell command in a custom command's template. OpenCode puts its output in its place. */
const SHELL = /!`([^`]+)`/g;

/**
 * @param {PluginInput} input
 * @returns {Promise<Hooks>}
 */
export async function server({ client, directory }) {
  const sessionOf = sessionFinder(async (id) => {
    const { data } = await client.session.get({ path: { id }, throwOnError: true });
    const parent_session = data.parentID ?? (await originalOf(data));
    return new Session({ session: id, parent_session, cwd: directory }, Boolean(data.parentID));
  });
  /** The answers that are being judged, by session. @type {Map<string, Promise<unknown>>} */
  const finishing = new Map();
  /** The custom command whose message comes next, as it was before its shell commands ran. @type {Map<string, string>} */
  const unexpanded = new Map();

  /** @param {string} id */
  const messagesOf = async (id) => (await client.session.messages({ path: { id }, throwOnError: true })).data;

  /**
   * A fork does not name its original, but has copies of the marks on its prompts.
   * @param {{ id: string }} session
   */
  async function originalOf({ id }) {
    const marks = (await messagesOf(id)).flatMap(({ parts }) => parts.map(markOf));
    return marks.findLast((mark) => mark?.startsWith("ses") && mark !== id);
  }

  /** @param {string} id */
  async function finish(id) {
    const session = await sessionOf(id);
    if (!session.run) return;
    const { data } = await client.session.messages({ path: { id }, query: { limit: 1 }, throwOnError: true });
    const { info, parts = [] } = data.at(-1) ?? {};
    if (info?.role !== "assistant" || info.error || info.summary || parts.some(({ type }) => type === "tool"))
      return session.end();
    const { prompt, notice } = await session.finish(textOf(parts), { can_revise: IS_HEADLESS ? false : undefined });
    if (IS_HEADLESS) return void (notice && process.stderr.write(`${notice}\n`));
    // The model reads no `ignored` part, and the user sees no `synthetic` one.
    const shown = notice ? [{ text: notice, ignored: true }] : [];
    const told = prompt ? [{ text: prompt, synthetic: true }] : [];
    const added = [...shown, ...told].map((part) => ({ type: /** @type {const} */ ("text"), metadata: OWN, ...part }));
    const same = { agent: info.mode, model: { providerID: info.providerID, modelID: info.modelID } };
    if (added.length > 0) await client.session.promptAsync({ path: { id }, body: { ...same, noReply: !prompt, parts: added } });
  }

  return {
    async config(config) {
      for (const [name, description] of Object.entries(menu)) {
        (config.command ??= {})[name] ??= { description, template: `/${name} $ARGUMENTS` };
      }
    },

    async "command.execute.before"({ command, sessionID, arguments: typed }) {
      const { data } = await client.command.list({ throwOnError: true });
      const template = data.find(({ name }) => name === command)?.template;
      // An MCP server's prompt is listed without its text.
      const written = filledIn(typeof template === "string" ? template : "", typed);
      if (written.match(SHELL)) unexpanded.set(sessionID, written);
      else unexpanded.delete(sessionID);
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      // A send-back returns as a message. It belongs to the turn under way, and is not the owner's.
      if (parts.length > 0 && parts.every((part) => markOf(part) === OWN[MARK])) return;
      const written = unexpanded.get(sessionID);
      unexpanded.delete(sessionID);
      await finishing.get(sessionID);
      const session = await sessionOf(sessionID);
      session.model = { provider: message.model.providerID, model: message.model.modelID };
      const texts = parts.filter((part) => part.type === "text");
      for (const part of texts) part.metadata = { ...part.metadata, [MARK]: sessionID };
      const typed = texts.filter((part) => !part.synthetic && !part.ignored);
      if (texts.length === parts.length && texts.every((part) => part.ignored)) return;
      const text = written ?? unquoted(textOf(typed));

      const command = await session.asCommand(text);
      if (command) {
        await (command.resume ? session.resume(command.resume, session.model) : session.end());
        if (IS_HEADLESS) process.stderr.write(`${command.reply}\n`);
        const [first] = typed;
        for (const part of typed) part.ignored = true;
        first.text = `${text}\n\n${command.reply}`;
        parts.push({ ...first, id: `${first.id}0`, text: command.resume ?? COMMAND_DONE, ignored: false, synthetic: true });
        return;
      }
      // Attached files and a background task's report come as synthetic parts.
      const added = textOf(texts.filter((part) => part.synthetic));
      const files = parts.filter((part) => part.type === "file");
      const isTyped = typed.length > 0 || files.length > 0;
      await session.begin(isTyped ? text : added, { ...session.model, sender_role: isTyped ? session.sender : "agent" });
      if (written) await checkExpansion(session, written, typed[0] ?? parts.find((part) => part.type === "subtask"));
      let checked = added;
      for (const { url, filename } of files) checked = await session.attach(url, filename, checked);
      if (checked === added) return;
      // Nothing says which part holds which file, so one part takes the place of all.
      const [first, ...others] = texts.filter((part) => part.synthetic);
      first.text = checked;
      for (const part of others) parts.splice(parts.indexOf(part), 1);
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (!sessionID) return;
      const session = await sessionOf(sessionID);
      const checked = await Promise.all(system.map((part) => session.withCheckedFiles(part)));
      const { stable, turn } = session.sections;
      system.splice(0, system.length, ...checked, ...(session.run ? [stable, turn] : [stable]).filter(Boolean));
    },

    async "tool.execute.before"({ tool, sessionID, callID: id }, output) {
      const session = await sessionOf(sessionID);
      // `task` can prompt any session that it is given, and that prompt would look like the owner's.
      const target = tool === "task" && output.args.task_id && (await sessionOf(output.args.task_id).catch(() => undefined));
      if (target && !target.isSubagent) throw new Error(NO_SUBAGENT);
      const { refusal, args } = await session.beforeCall({ id, tool: catalogueName(tool), args: output.args });
      if (refusal !== undefined) throw new Error(refusal);
      if (!args) return;
      // OpenCode runs the call with the object that it passed in.
      for (const name of Object.keys(output.args)) delete output.args[name];
      Object.assign(output.args, args);
    },

    async "tool.execute.after"({ tool, sessionID, callID: id, args }, result) {
      const session = await sessionOf(sessionID);
      // An MCP tool's result comes as its server sent it, and a failed subtask has none.
      const raw = /** @type {{ content?: McpBlock[], isError?: boolean } | undefined} */ (result);
      const blocks = raw?.content?.map((block) => (block.resource?.text ? { type: "text", text: block.resource.text } : block));
      const status = !raw || raw.isError ? "error" : statusOf(result.metadata);
      const text = blocks ? textOf(blocks) : (result?.output ?? "");
      const changes = await session.afterCall({ id, tool: catalogueName(tool), args }, text, status, Boolean(raw));
      if (!raw || (changes.text === undefined && changes.notes.length === 0)) return;
      if (blocks) raw.content = changedContent(blocks, changes);
      else result.output = textOf(changedContent([{ type: "text", text }], changes));
    },

    async event({ event }) {
      if (event.type === "session.idle") {
        const { sessionID } = event.properties;
        const earlier = finishing.get(sessionID) ?? Promise.resolve();
        const failed = (/** @type {unknown} */ error) => console.error(`hookgate could not check this reply: ${error}`);
        finishing.set(sessionID, earlier.then(() => finish(sessionID)).catch(failed));
      }
      // A tool that throws has no after-hook.
      const part = event.type === "message.part.updated" ? event.properties.part : undefined;
      if (part?.type !== "tool" || part.state.status !== "error") return;
      const session = await sessionOf(part.sessionID).catch(() => undefined);
      const call = { id: part.callID, tool: catalogueName(part.tool), args: part.state.input };
      const isRefused = /^(Error: )?The user (rejected|has specified a rule)/.test(part.state.error);
      if (session?.openCalls(call.id)) await session.afterCall(call, part.state.error, isRefused ? "blocked" : "error", false);
    },

    async dispose() {
      await Promise.all(finishing.values());
    },
  };
}

/**
 * A template with its arguments in place, by OpenCode's rules: the highest `$N` takes all that remain.
 * @param {string} template
 * @param {string} typed
 */
function filledIn(template, typed) {
  const words = (typed.match(/\[Image\s+\d+\]|"[^"]*"|'[^']*'|[^\s"']+/gi) ?? []).map((word) => word.replace(/^["']|["']$/g, ""));
  const numbers = Array.from(template.matchAll(/\$(\d+)/g), ([, number]) => Number(number));
  if (numbers.length === 0 && !template.includes("$ARGUMENTS")) return `${template}\n\n${typed}`.trim();
  const last = Math.max(...numbers);
  const numbered = template.replace(/\$(\d+)/g, (_, n) => words.slice(n - 1, Number(n) === last ? undefined : n).join(" "));
  return numbered.replaceAll("$ARGUMENTS", typed).trim();
}

/**
 * Reports a template's shell commands as if the model had run them, and changes what it reads if a guard asks.
 * @param {Session} session
 * @param {string} written
 * @param {Part | undefined} part The one that holds their output. Nothing says where in it each starts.
 */
async function checkExpansion(session, written, part) {
  let text = part?.type === "text" ? part.text : part?.type === "subtask" ? part.prompt : "";
  for (const [, command] of written.matchAll(SHELL)) {
    // Their exit codes are not known, so none can count as a test that passed.
    text = (await session.afterCall({ id: randomUUID(), tool: "bash", args: { command } }, text, "unknown", false)).text ?? text;
  }
  if (part?.type === "text") part.text = text;
  if (part?.type === "subtask") part.prompt = text;
}

/**
 * The session in which hookgate saw this part of a prompt, or the word for a part that hookgate wrote.
 * @param {Part} part
 */
function markOf(part) {
  const mark = part.type === "text" ? part.metadata?.[MARK] : undefined;
  return typeof mark === "string" ? mark : undefined;
}
