// Which conversation an event belongs to, and who is speaking.

import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { Conversation } from "./conversation.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Client } from "./client.js"
 */

/** The type of all that hookgate adds to a session. `doctor` and `audit` look for it. */
export const OWN_TYPE = "hookgate";

/** A subagent is usually another pi process. This variable tells it whose it is. */
const PARENT = "HOOKGATE_PI_PARENT";
const shared = /** @type {Record<symbol, { spawner: string, running?: string, parents?: Map<string, string> } | undefined>} */ (globalThis);
/** `spawner` is the session that started this process, or else the one in its terminal. It outlasts a reload. */
const origin = (shared[Symbol.for(PARENT)] ??= { spawner: process.env[PARENT] ?? "" });
/** Whose subagent each session is, or "" for the owner's. An extension's subagent loads its own copy of this file. */
const parents = (origin.parents ??= new Map());

export class Sessions {
  /** @type {{ id: string, conversation: Conversation, isMarked: boolean } | undefined} */
  #current;
  #pi;
  #client;

  /**
   * @param {ExtensionAPI} pi
   * @param {Client} client
   */
  constructor(pi, client) {
    this.#pi = pi;
    this.#client = client;
    pi.on("agent_start", (_event, ctx) => {
      if (!isSubagent(ctx)) origin.running = ctx.sessionManager.getSessionId();
    });
    /** @type {(event: unknown, ctx: ExtensionContext) => void} */
    const stopped = (_event, ctx) => {
      if (origin.running === ctx.sessionManager.getSessionId()) origin.running = undefined;
    };
    pi.on("agent_settled", stopped);
    pi.on("session_shutdown", stopped);
  }

  /** @param {ExtensionContext} ctx */
  of(ctx) {
    const session = ctx.sessionManager.getSessionId();
    if (this.#current?.id !== session) {
      const original = ctx.sessionManager.getHeader()?.parentSession;
      const parent = spawnerOf(ctx) || (original && sessionIn(original));
      const conversation = new Conversation(this.#client, { session, parent_session: parent, cwd: ctx.cwd });
      this.#current = { id: session, conversation, isMarked: false };
      process.env[PARENT] = session;
      // An extension can also run a subagent inside this process.
      if (ctx.mode === "tui") origin.spawner = session;
    }
    return this.#current.conversation;
  }

  /**
   * Notes in the session's file that hookgate was loaded. The model does not see this.
   * @param {ExtensionContext} ctx
   */
  mark(ctx) {
    this.of(ctx);
    if (!this.#current || this.#current.isMarked) return;
    this.#current.isMarked = true;
    this.#pi.appendEntry(OWN_TYPE, isSubagent(ctx) ? { spawner: spawnerOf(ctx) } : {});
  }
}

/**
 * The session that started this one, if any. One that first appears during the owner's turn was started by that turn.
 * @param {ExtensionContext} ctx
 * @returns {string}
 */
function spawnerOf(ctx) {
  // A terminal may have inherited the variable by chance, and has a person at it.
  if (ctx.mode === "tui") return "";
  const session = ctx.sessionManager.getSessionId();
  const spawner = parents.get(session) ?? origin.running ?? origin.spawner;
  parents.set(session, spawner);
  return spawner;
}

/** @param {ExtensionContext} ctx */
export const isSubagent = (ctx) => spawnerOf(ctx) !== "";

/** @param {ExtensionContext} ctx */
export const modelOf = ({ model }) => ({ provider: model?.provider, model: model?.id });

/**
 * Shows a text to the user alone.
 * @param {ExtensionContext} ctx
 * @param {string} text
 * @param {"info" | "warning"} level
 */
export function show(ctx, text, level) {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}

/**
 * The id of the session in a file. A file that is gone still has it in its name.
 * @param {string} file
 * @returns {string}
 */
function sessionIn(file) {
  try {
    const bytes = readFileSync(file);
    return JSON.parse(bytes.subarray(0, bytes.indexOf("\n")).toString().trim()).id;
  } catch {
    return basename(file, ".jsonl").replace(/^[^_]*_/, "");
  }
}
