// The `hookgate serve --stdio` child. The agents' plugins have this file too, so it imports none of the others.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";

/**
 * @typedef {{ hook: string, [field: string]: unknown }} Event
 * @typedef {object} Outcome
 * @property {"allow" | "ask" | "deny" | "revise"} [verdict] Missing if hookgate gave no answer.
 * @property {string} [reason]
 * @property {string} [text]
 * @property {Record<string, unknown>} [args]
 * @property {string[]} [model_notes]
 * @property {{ id: string, text: string, placement: "stable" | "turn" }[]} [sections]
 * @property {string} [footer]
 * @property {string} [resume]
 * @property {string} [error]
 * @typedef {{ command: string[], env?: Record<string, string> }} Launch
 */

export const ANSWER_MS = 15_000;
/** The first start compiles every guard. */
export const START_MS = 120_000;
const CLOSE_MS = 5_000;
const MAX_MISSED = 256;
/** These events tell the guards what has entered the conversation, so missed ones are sent after a restart. */
const REPLAYED_HOOKS = new Set(["before_prompt_build", "after_tool_call"]);

/**
 * Calls `action` after `ms`, once input that arrived while the agent was busy has been read.
 * @param {number} ms
 * @param {() => void} action
 */
const after = (ms, action) => setTimeout(() => setImmediate(action), ms);

/**
 * Undefined if JSON cannot hold the event.
 * @param {Event} event
 * @returns {Event | undefined}
 */
function copyOf(event) {
  try {
    return JSON.parse(JSON.stringify(event));
  } catch {
    return undefined;
  }
}

/**
 * Takes the place of a missed event that cannot be sent again. The result of an unknown tool taints.
 * @param {Event} event
 * @returns {Event}
 */
function standIn({ agent, session, parent_session }) {
  return { hook: "after_tool_call", agent, session, parent_session, tool: "unchecked_input", status: "unknown" };
}

/** One process. It answers each line with one line, in order. */
class Child {
  /** Why it no longer serves. @type {string | undefined} */
  failure;
  /** Whether it exited by itself, so that a new one is worth trying. */
  crashed = false;
  /** @type {{ id: number, finish: (outcome: Outcome) => void }[]} */
  #waiting = [];
  #lastId = 0;
  #process;

  /**
   * @param {Launch} launch
   * @param {(line: string) => void} warn
   */
  constructor({ command: [program, ...args], env }, warn) {
    const child = spawn(program, args, { env: { ...process.env, ...env } });
    this.#process = child;
    let stderrTail = "";
    createInterface({ input: child.stderr }).on("line", (line) => {
      stderrTail = `${stderrTail} ${line.trim()}`.slice(-300);
      warn(line);
    });
    // Not readline: that also ends a line at U+2028, which JSON text may hold.
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) if (!this.failure) this.#receive(line);
    });
    child.stdin.on("error", () => {}); // "close" says why.
    child.on("error", (error) => this.stop(`it could not be started (${error.message})`));
    child.on("close", (code, signal) => {
      this.crashed = !this.failure;
      this.stop(`it exited with ${signal ?? `code ${code}`}${stderrTail && `:${stderrTail}`}`);
    });
    // An agent that runs one command must be able to exit. The child then sees its input end.
    child.unref();
    for (const pipe of child.stdio) /** @type {import("node:net").Socket} */ (pipe)?.unref?.();
  }

  /**
   * @param {Event} event
   * @param {number} ms
   * @returns {Promise<Outcome>}
   */
  request(event, ms) {
    if (this.failure) return Promise.resolve({ error: this.failure });
    const id = ++this.#lastId;
    const line = `${JSON.stringify({ ...event, id })}\n`;
    return new Promise((resolve) => {
      const timer = after(ms, () => {
        if (this.#waiting.some((waiter) => waiter.id === id)) this.stop(`it did not answer within ${ms / 1000} s`);
      });
      const finish = (/** @type {Outcome} */ outcome) => {
        clearTimeout(timer);
        resolve(outcome);
      };
      this.#waiting.push({ id, finish });
      this.#process.stdin.write(line);
    });
  }

  /** Ends the child's input, and gives it time to save what it holds. */
  async close() {
    if (this.failure) return;
    const timer = setTimeout(() => this.stop("it was closed"), CLOSE_MS);
    await new Promise((resolve) => this.#process.once("close", resolve).stdin.end());
    clearTimeout(timer);
  }

  /** @param {string} failure */
  stop(failure) {
    this.failure ??= failure;
    this.#process.kill("SIGKILL");
    // Behind a wrapper script, another process may hold the pipes and go on writing.
    for (const pipe of this.#process.stdio) pipe?.destroy();
    for (const { finish } of this.#waiting.splice(0)) finish({ error: this.failure });
  }

  /** @param {string} line */
  #receive(line) {
    let outcome;
    try {
      outcome = JSON.parse(line);
    } catch {
      outcome = undefined;
    }
    // hookgate cannot echo the id of a line that it could not read.
    const expected = outcome?.id === this.#waiting[0]?.id || (outcome?.id == null && outcome?.error);
    if (expected && ["allow", "ask", "deny", "revise"].includes(outcome?.verdict))
      this.#waiting.shift()?.finish(outcome);
    else this.stop("it printed something that is not an outcome");
  }
}

/** Keeps one child, and replaces it when it dies or hangs. */
export class Connection {
  /** @type {{ child: Child, ready: Promise<Outcome> } | undefined} */
  #current;
  /** Events of `REPLAYED_HOOKS` that no child received. @type {Event[]} */
  #missed = [];
  #launch;
  #warn;
  #patience;

  /**
   * @param {() => Launch} launch
   * @param {(line: string) => void} warn
   * @param {number} patience How many milliseconds events wait for a new child.
   */
  constructor(launch, warn, patience = ANSWER_MS) {
    this.#launch = launch;
    this.#warn = warn;
    this.#patience = patience;
  }

  async close() {
    await this.#current?.child.close();
  }

  /**
   * Never rejects: without an answer, the outcome has an `error` and no `verdict`.
   * @param {Event} event
   * @returns {Promise<Outcome>}
   */
  async send(event) {
    const first = this.#attempt(event);
    // By the time of a failure, another event may have replaced the child.
    const child = this.#current?.child;
    let outcome = await first;
    if (!outcome.verdict && child?.crashed) outcome = await this.#attempt(event);
    if (!outcome.verdict) {
      this.#warn(`${event.hook} was not checked: ${outcome.error}`);
      if (REPLAYED_HOOKS.has(event.hook)) this.#keep(event);
    }
    return outcome;
  }

  /**
   * Starts a child if there is none. Resolves at its first answer, or with an error if that is slow to come.
   * @returns {Promise<Outcome>}
   */
  async start() {
    if (this.#current && !this.#current.child.failure) return this.#current.ready;
    const child = new Child(this.#launch(), this.#warn);
    const serving = child.request({ hook: "run_end" }, START_MS).then((outcome) => {
      if (outcome.verdict) this.#replay(child);
      current.ready = Promise.resolve(outcome);
      return outcome;
    });
    /** @type {Promise<Outcome>} */
    const slow = new Promise((resolve) =>
      after(this.#patience, () => resolve({ error: "it has not finished starting" })).unref(),
    );
    const current = { child, ready: Promise.race([serving, slow]) };
    this.#current = current;
    return current.ready;
  }

  /**
   * @param {Event} event
   * @returns {Promise<Outcome>}
   */
  async #attempt(event) {
    try {
      const started = await this.start();
      if (!started.verdict || !this.#current) return { error: started.error };
      this.#replay(this.#current.child);
      return await this.#current.child.request(event, ANSWER_MS);
    } catch (error) {
      return { error: String(error) };
    }
  }

  /** @param {Child} child */
  #replay(child) {
    for (const event of this.#missed.splice(0)) {
      // The event itself may be what hookgate fails on, so it is sent only once.
      void child.request(event, START_MS).then(({ verdict }) => verdict || this.#keep(standIn(event)));
    }
  }

  /** @param {Event} event */
  #keep(event) {
    const copy = this.#missed.length < MAX_MISSED ? copyOf(event) : undefined;
    const kept = copy ?? copyOf(standIn(event));
    if (kept && (copy || !this.#missed.some((other) => isDeepStrictEqual(other, kept)))) this.#missed.push(kept);
  }
}
