// One log entry, as a timeline and a queue both show it.

/** @import { Child } from "./dom.js" */
/** @import { Entry } from "./types.js" */
import { chip, el, folded, when } from "./dom.js";
import { passage } from "./findings.js";

/**
 * Where and when something happened.
 * @param {Entry} entry
 * @param {...(Node | false)} more
 */
export function metaLine({ time, event: { agent, channel, session } }, ...more) {
  const places = [agent, channel, session].map((place) => place && el("span", {}, place));
  return el("div.meta", {}, when(time), ...places, ...more);
}

/**
 * What became of the event, unless it simply passed.
 * @param {Entry} entry
 * @returns {[label: string, tone: string] | undefined}
 */
export function fate({ event, outcome: { verdict }, question, steps }) {
  if (question?.answer)
    return question.answer.approved ? ["approved", "good"] : ["rejected", "bad"];
  if (question || verdict === "ask") return ["asked", "warn"];
  if (verdict === "revise") return ["sent back", "warn"];
  if (verdict === "deny") return [event.hook === "message_sending" ? "withheld" : "denied", "bad"];
  return steps.some(({ did }) => did === "ask") ? ["passed on your approval", "good"] : undefined;
}

/** @param {Entry} entry */
export function fateChip(entry) {
  const found = fate(entry);
  return found ? chip(...found) : false;
}

/**
 * A fact or a call's arguments, as short text.
 * @param {unknown} value
 * @returns {string}
 */
export function words(value) {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(words).join(", ");
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([name, inner]) => `${name}: ${words(inner)}`)
    .join("\n");
}

/**
 * @param {Entry} entry
 * @returns {[title: string, ...body: Child[]]}
 */
export function describe(entry) {
  const { event, outcome } = entry;
  const rewritten = outcome.text && folded("As the model read it", el("pre", {}, outcome.text));
  const notes =
    outcome.model_notes &&
    folded("Notes for the model", el("pre", {}, outcome.model_notes.join("\n")));
  switch (event.hook) {
    case "before_prompt_build": {
      const sections = (outcome.sections ?? []).map(({ id, text }) =>
        folded(`Section ${id}`, el("pre", {}, text)),
      );
      return [event.sender ? `Prompt from ${event.sender}` : "Prompt", passage(entry), ...sections];
    }
    case "context_file":
      return [`Context file ${event.name ?? ""}`, folded("Text", passage(entry)), rewritten];
    case "before_tool_call":
      return [
        `Call ${event.tool}`,
        words(event.args) && el("pre", {}, words(event.args)),
        outcome.args &&
          el("div", {}, el("b", {}, "Changed to"), el("pre", {}, words(outcome.args))),
        notes,
      ];
    case "after_tool_call":
      return [
        `Result of ${event.tool}`,
        event.text && folded("Text", passage(entry)),
        rewritten,
        notes,
      ];
    case "before_finalize":
      return outcome.verdict === "revise"
        ? ["Answer sent back", passage(entry)]
        : ["Answer accepted", folded("Text", passage(entry))];
    case "message_sending": {
      if (outcome.verdict === "deny") return ["Withheld", passage(entry)];
      const added = outcome.text?.startsWith(event.text ?? "")
        ? el("pre.footer", {}, outcome.text.slice(event.text?.length).trim())
        : outcome.text && el("div", {}, el("b", {}, "Rewritten to"), el("pre", {}, outcome.text));
      return ["Delivered", passage(entry), added];
    }
    case "command":
      return ["Command", passage(entry), outcome.text && el("pre", {}, outcome.text)];
    default:
      return [event.hook === "run_end" ? "Run ended" : "Session ended"];
  }
}
