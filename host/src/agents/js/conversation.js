// One session of an agent that takes one turn at a time, for a user at a terminal. hookgate holds all lasting state.

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";

import { MAX_RESULT_CHARS, Recent, UNCHECKED_REPLY, commandReply, placed, shorten, uncheckedCall } from "./common.js";

/**
 * @import { Client, Event } from "./client.js"
 * @typedef {"once" | "session" | "refused"} Approval
 * @typedef {(question: string, answers: Approval[]) => Promise<Approval>} Ask
 * @typedef {{ id: string, tool: string, args: unknown }} Call
 * @typedef {"ok" | "error" | "blocked" | "unknown"} Status
 * @typedef {{ sender_role?: "owner" | "agent" | "system", trigger?: "user" | "resume", provider?: string, model?: string }} Origin
 * @typedef {object} Answer
 * @property {string} [sendBack] What to tell the model, which must answer again.
 * @property {string} [text] What should stand in the answer's place.
 * @property {string} [withheld] Why it should not be shown at all.
 * @property {string} [footer] For the user.
 * @property {boolean} [hasGaps] Whether hookgate failed to check a part of the turn. The footer says which.
 * @property {string} [resume] The prompt of a further turn.
 */

const MAX_WAITING_NOTES = 16;
/** By these first words, `audit` tells a call that never ran from one that failed. */
export const STOPPED = "hookgate stopped this call.";
/** What the model gets unchecked if hookgate fails at these hooks. A call is stopped instead. */
const UNCHECKED = /** @type {Record<string, string | undefined>} */ ({
  before_prompt_build: "a prompt",
  context_file: "a context file",
  after_tool_call: "a tool's result",
});

export class Conversation {
  /** The latest prompt's sections: for the system prompt, and for this turn alone. */
  sections = { stable: "", turn: "" };
  /** The turn that is under way. @type {string | undefined} */
  run;
  /** The calls that have not reported yet, by the id that hookgate knows. */
  #calls = /** @type {Recent<Call & { run?: string, approval?: Approval, notes: string[] }>} */ (new Recent());
  /** The notes of calls whose own result could not carry them. @type {string[]} */
  #waitingNotes = [];
  /** This turn's context files as the model should read them, by name and text. @type {Map<string, string>} */
  #files = new Map();
  /** What to tell the user with the next answer. @type {Set<string>} */
  #notices = new Set();
  /** Whether one of those notices is of a failure. */
  #hasGaps = false;
  #client;
  #identity;

  /**
   * @param {Client} client
   * @param {{ session: string, parent_session?: string, cwd: string }} identity
   */
  constructor(client, identity) {
    this.#client = client;
    this.#identity = identity;
  }

  /** @param {Event} event */
  async #send(event) {
    const outcome = await this.#client.send({ ...this.#identity, run: this.run, ...event });
    const missed = outcome.error && UNCHECKED[event.hook];
    if (missed) {
      this.#notices.add(`hookgate could not check ${missed} in this turn. Run \`hookgate doctor\`.`);
      this.#hasGaps = true;
    }
    return outcome;
  }

  /**
   * Starts a turn. A send-back belongs to the turn that is under way, and must not come here.
   * @param {string} text
   * @param {Origin} origin
   */
  async begin(text, origin) {
    await this.end();
    this.run = randomUUID();
    this.#files.clear();
    const event = { hook: "before_prompt_build", trigger: "user", ...origin, text: shorten(text, MAX_RESULT_CHARS) };
    const { sections } = await this.#send(event);
    this.sections = { stable: placed(sections, "stable"), turn: placed(sections, "turn") };
  }

  /**
   * Starts a turn that a guard or a command asked for.
   * @param {string} text
   * @param {Origin} model
   */
  resume(text, model) {
    return this.begin(text, { ...model, trigger: "resume", sender_role: "system" });
  }

  async end() {
    const run = this.run;
    this.run = undefined;
    if (run) await this.#send({ hook: "run_end", run });
  }

  /**
   * A context file's text as the model should read it.
   * @param {string} name
   * @param {string} text
   */
  async contextFile(name, text) {
    const key = `${name}\n${text}`;
    const read =
      this.#files.get(key) ?? (await this.#send({ hook: "context_file", run: undefined, name, text })).text ?? text;
    this.#files.set(key, read);
    return read;
  }

  /**
   * Reports files that came inside the prompt, as if the model had read them.
   * @param {{ attached: string, paths: string[] }} prompt
   */
  async attachments({ attached, paths }) {
    if (paths.length === 0) return;
    const { text } = await this.afterCall({ id: randomUUID(), tool: "read", args: { path: paths } }, attached, "ok", false);
    if (text !== undefined) this.#notices.add("A guard would have rewritten an attached file, but the model got it unchanged.");
  }

  /**
   * Judges a call. It must not run if there is a `refusal`, and must run with `args` if there are any.
   * @param {Call} call
   * @param {Ask} [ask] If there is a user to ask.
   * @returns {Promise<{ refusal?: string, args?: Record<string, unknown> }>}
   */
  async beforeCall({ id, tool, args }, ask) {
    // The calls that a script makes may all have the script's id.
    const call_id = this.#calls.has(id) ? `${id}-${randomUUID()}` : id;
    const call = { id, tool, args: structuredClone(args), run: this.run, notes: /** @type {string[]} */ ([]) };
    this.#calls.put(call_id, call);
    const can = { can_ask: Boolean(ask), can_change_args: true, can_tell_model: true };
    const outcome = await this.#send({ hook: "before_tool_call", tool, args, call_id, ...can });
    const { verdict, reason = "", error, args: changed, model_notes: notes = [] } = outcome;
    const objection = error ? uncheckedCall(error) : reason;
    Object.assign(call, { args: changed ?? call.args, notes });
    if (verdict === "allow" && !error) return { args: changed };
    if (!ask || (verdict === "deny" && !error)) {
      this.#calls.delete(call_id);
      return { refusal: [STOPPED, objection, ...notes].join("\n\n") };
    }

    const approval = error
      ? await ask(`${objection}\n${tool} ${JSON.stringify(args)}`, ["once", "refused"])
      : await ask(objection, ["once", "session", "refused"]);
    Object.assign(call, { approval });
    if (approval !== "refused") return { args: changed };
    this.#calls.delete(call_id);
    await this.#send({ hook: "after_tool_call", tool, args: call.args, call_id, status: "blocked", approval });
    return { refusal: [`${STOPPED} The owner refused it.`, objection, ...notes].join("\n\n") };
  }

  /**
   * How many calls with this id were let through, and have not reported.
   * @param {string} id
   */
  openCalls(id) {
    return [...this.#calls.values()].filter((call) => call.id === id).length;
  }

  /**
   * Reports a call's end. Returns the text that the model should read instead, and the notes for it.
   * @param {Call} call With the arguments that it ran with.
   * @param {string} text
   * @param {Status} status
   * @param {boolean} [canTell] If not, the notes come with the next result.
   * @returns {Promise<{ text?: string, notes: string[] }>}
   */
  async afterCall({ id, tool, args }, text, status, canTell = true) {
    const open = [...this.#calls].filter(([, call]) => call.id === id && call.tool === tool);
    const [call_id = randomUUID(), call] = open.find(([, call]) => isDeepStrictEqual(call.args, args)) ?? open[0] ?? [];
    this.#calls.delete(call_id);
    const ended = { text: shorten(text, MAX_RESULT_CHARS), status, approval: call?.approval, can_tell_model: true };
    const outcome = await this.#send({ hook: "after_tool_call", run: call?.run ?? this.run, tool, args, call_id, ...ended });
    const notes = [...new Set([...this.#waitingNotes.splice(0), ...(call?.notes ?? []), ...(outcome.model_notes ?? [])])];
    if (!canTell) this.#waitingNotes = notes.splice(0).slice(-MAX_WAITING_NOTES);
    return { text: outcome.text, notes };
  }

  /**
   * Judges the model's last words in a turn.
   * @param {string} answer
   * @param {{ can_revise?: boolean, awaits_work?: boolean }} [conditions]
   * @returns {Promise<Answer>}
   */
  async answer(answer, conditions) {
    const judged = await this.#send({ hook: "before_finalize", text: answer, ...conditions });
    if (judged.verdict === "revise") return { sendBack: judged.reason };
    const { verdict, reason, text, footer = "", resume, error } = await this.#send({ hook: "message_sending", text: answer });
    const notices = error || judged.error ? [UNCHECKED_REPLY] : [...this.#notices];
    const hasGaps = this.#hasGaps || Boolean(error || judged.error);
    this.#notices.clear();
    this.#hasGaps = false;
    const body = text?.slice(0, footer ? text.lastIndexOf(footer.trim()) : undefined).trimEnd();
    return {
      // To keep a footer out of a code block, hookgate may have closed the block.
      text: body?.replace(/\n(`{3,}|~{3,})$/, "") === answer.trimEnd() || body === answer.trimEnd() ? undefined : body,
      withheld: verdict === "deny" ? reason : undefined,
      footer: [footer.trim(), ...notices.map((notice) => `[${notice}]`)].join("\n").trim(),
      hasGaps,
      resume,
    };
  }

  /**
   * Carries out a chat command. `isKnown` is false if hookgate has no such command, or does not answer.
   * @param {string} text
   * @param {"owner" | "agent"} sender_role
   */
  async command(text, sender_role) {
    const outcome = await this.#send({ hook: "command", run: undefined, sender_role, text });
    return { isKnown: !outcome.error, reply: commandReply(outcome), resume: outcome.resume };
  }
}
