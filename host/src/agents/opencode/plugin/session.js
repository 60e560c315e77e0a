// What a session needs in both versions of OpenCode.

import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

import { readLoaded, sharedClient } from "./client.js";
import { Conversation } from "./conversation.js";

/**
 * @import { Origin } from "./conversation.js"
 * @typedef {{ session: string, parent_session?: string, cwd: string }} Identity
 */

const FOLDER = dirname(fileURLToPath(import.meta.url));
/** How OpenCode starts each context file in the system prompt. */
const FILE_HEADER = /^Instructions from: (.+)\n/gm;
/** OpenCode's own tools that have an underscore. `messages.rs` has the same list. */
const OWN_TOOLS = /^(apply_patch$|plan_(enter|exit)$|experimental_|opencode_|(list|read)_mcp_)/;

/** The key that hookgate sets in a prompt's metadata. `doctor` looks for it. */
export const MARK = "hookgate";
/** The metadata of a message that hookgate wrote. */
export const OWN = { [MARK]: "own" };
/** A prompt hook cannot keep a message from the model, so this stands in for a command that starts no turn. */
export const COMMAND_DONE = "The user gave a command to a plugin, which has carried it out. Call no tool, and answer only: Done.";
export const { menu } = readLoaded(FOLDER);

export class Session extends Conversation {
  /** The one that the session last used. @type {Origin} */
  model = {};

  /**
   * @param {Identity} identity
   * @param {boolean} isSubagent
   */
  constructor(identity, isSubagent) {
    super(sharedClient("opencode", FOLDER), identity);
    this.isSubagent = isSubagent;
    /** Who writes its prompts. @type {"agent" | "owner"} */
    this.sender = isSubagent ? "agent" : "owner";
  }

  /**
   * Carries out a prompt that is one of hookgate's commands.
   * @param {string} prompt
   */
  async asCommand(prompt) {
    const [, name, argument = ""] = prompt.trim().match(/^\/([\w-]+)(?:\s+(.*))?$/s) ?? [];
    if (!name) return undefined;
    const isListed = Object.hasOwn(menu, name);
    const done = await this.command(`/${name} ${argument || (isListed ? "status" : "")}`.trim(), this.sender);
    return done.isKnown || isListed ? done : undefined;
  }

  /**
   * Reports a file that came with the prompt, as if the model had read it. Returns what it should read.
   * @param {string} uri
   * @param {string | undefined} name
   * @param {string} text
   */
  async attach(uri, name, text) {
    const path = uri.startsWith("file:") ? fileURLToPath(uri) : name;
    const read = /^(file|data):/.test(uri) ? { tool: "read", args: { path } } : { tool: "read_mcp_resource", args: { uri } };
    const call = { id: randomUUID(), ...read };
    // A model attaches a file to a subagent's brief by writing `@` before its name.
    const { refusal, args } = this.isSubagent ? await this.beforeCall(call) : {};
    if (refusal !== undefined || args) throw new Error(refusal ?? `hookgate cannot change which file ${name} stands for.`);
    return (await this.afterCall(call, text, "ok", false)).text ?? text;
  }

  /**
   * A part of the system prompt, with its context files as the model should read them.
   * @param {string} text
   */
  async withCheckedFiles(text) {
    let [checked, done] = ["", 0];
    for (const { 0: header, 1: name, index } of text.matchAll(FILE_HEADER)) {
      // A file can hold what looks like a header.
      if (index < done) continue;
      const start = index + header.length;
      const onDisk = (await readFile(name, "utf8").catch(() => "")).replace(/^\uFEFF/, "");
      // Nothing marks a file's end, so one that has changed since, or that came from a URL, runs to the part's.
      const file = onDisk && text.startsWith(onDisk, start) ? onDisk : text.slice(start);
      checked += text.slice(done, start) + (await this.contextFile(name, file));
      done = start + file.length;
    }
    return checked + text.slice(done);
  }

  /**
   * Judges an answer, which the user has seen by now. Returns what to tell the model, if it must go on, and the user.
   * @param {string} answer
   * @param {{ can_revise?: boolean, awaits_work?: boolean }} conditions
   * @returns {Promise<{ prompt?: string, notice: string, hasGaps?: boolean }>}
   */
  async finish(answer, conditions) {
    // No person reads a subagent's report.
    const { sendBack, text, withheld, footer, hasGaps, resume } = this.isSubagent ? {} : await this.answer(answer, conditions);
    if (sendBack !== undefined) return { prompt: sendBack, notice: "hookgate sent this answer back." };
    const notices = [
      withheld !== undefined && `hookgate would have withheld this answer: ${withheld}`,
      text !== undefined && "hookgate: a guard would have rewritten this answer, but it was already shown. See `hookgate log`.",
      footer,
    ];
    // After a failure, the user should see the notice before the model goes on.
    const prompt = conditions.can_revise === false || hasGaps ? undefined : resume;
    await (prompt ? this.resume(prompt, this.model) : this.end());
    return { prompt, notice: notices.filter(Boolean).join("\n"), hasGaps };
  }
}

/**
 * Finds each session once. One that could not be looked up is tried again, and its call does not run meanwhile.
 * @param {(id: string) => Promise<Session>} open
 */
export function sessionFinder(open) {
  /** @type {Map<string, Promise<Session>>} */
  const known = new Map();
  return (/** @type {string} */ id) => {
    const session = known.get(id) ?? open(id);
    known.set(id, session);
    session.catch(() => known.delete(id));
    return session;
  };
}

/**
 * OpenCode names an MCP server's tool `SERVER_TOOL`, and hookgate's catalogue knows it as `mcp_SERVER_TOOL`.
 * @param {string} tool
 */
export const catalogueName = (tool) => (tool.includes("_") && !OWN_TOOLS.test(tool) ? `mcp_${tool}` : tool);

/**
 * How a call that returned has ended.
 * @param {{ exit?: unknown, status?: unknown, timeout?: unknown, background?: unknown } | undefined} metadata
 */
export function statusOf({ exit, status, timeout, background } = {}) {
  if (status === "running" || background === true) return "unknown";
  return exit || exit === null || timeout === true ? "error" : "ok";
}

/**
 * `opencode run` puts quotes around an argument that has a space.
 * @param {string} text
 */
export const unquoted = (text) => text.match(/^"(.*)"\s*$/s)?.[1].replaceAll('\\"', '"') ?? text;
