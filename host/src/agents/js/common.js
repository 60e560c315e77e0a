// Small things that every JavaScript plugin needs.

/** @import { Outcome } from "./client.js" */

/** Keeps an event under hookgate's 16 MiB however the text is escaped. */
export const MAX_RESULT_CHARS = 2_000_000;
export const UNCHECKED_REPLY = "hookgate could not check this reply. Run `hookgate doctor`.";

/** @param {string} error */
export const uncheckedCall = (error) => `hookgate could not check this call: ${error}. Run \`hookgate doctor\`.`;

/** @param {Outcome} outcome Of a command. */
export const commandReply = ({ verdict, text, reason, error }) =>
  verdict ? (text ?? reason ?? error ?? "") : `hookgate is not running: ${error}. Run \`hookgate doctor\`.`;

/** @type {(text: string) => { type: "text", text: string }} */
export const textBlock = (text) => ({ type: "text", text });

/**
 * The text among a message's blocks.
 * @param {string | readonly { type: string, text?: string }[] | undefined} content
 */
export const textOf = (content = "") =>
  typeof content === "string" ? content : content.flatMap((block) => (block.type === "text" && block.text) || []).join("\n");

/**
 * A result's blocks, with `text` in place of their own if there is one, and the guards' notes at the end.
 * @template {{ type: string }} Block
 * @param {readonly Block[]} content
 * @param {{ text?: string, notes: string[] }} changes
 */
export function changedContent(content, { text, notes }) {
  const blocks = text === undefined ? content : [textBlock(text), ...content.filter(({ type }) => type !== "text")];
  return [...blocks, ...notes.map((note) => textBlock(`[hookgate] ${note}`))];
}

/**
 * The sections that have this placement, as one text.
 * @param {Outcome["sections"]} sections
 * @param {"stable" | "turn"} placement
 */
export const placed = (sections = [], placement) =>
  sections.flatMap((section) => (section.placement === placement ? [section.text] : [])).join("\n\n");

/**
 * Parts what the user wrote from the files and skills that an agent has put into the prompt, as `<file name="…">`. A
 * file can hold a closing tag of its own, so they run to the last one.
 * @param {string} prompt
 */
export function splitPrompt(prompt) {
  const start = prompt.search(/<(file|skill) name="/);
  const [attached = ""] = (start >= 0 && prompt.slice(start).match(/^.*<\/(file|skill)>/s)) || [];
  const tags = attached.matchAll(/<(?:file name|skill name="[^"\n]*" location)="([^"\n]*)">/g);
  return { typed: prompt.replace(attached, "").trim(), attached, paths: Array.from(tags, ([, path]) => path) };
}

/**
 * Cuts out the middle, since a question ends with advice and a command's output with its result.
 * @param {string} text
 * @param {number} limit
 */
export function shorten(text, limit) {
  const half = Math.floor((limit - 3) / 2);
  return text.length <= limit ? text : `${text.slice(0, half)} … ${text.slice(-half)}`.toWellFormed();
}

/**
 * Carries a value from one hook to a later one, which may never come.
 * @template Value
 * @extends {Map<string, Value>}
 */
export class Recent extends Map {
  /**
   * @param {string} key
   * @param {Value} value
   */
  put(key, value) {
    this.set(key, value);
    if (this.size > 1024) this.delete(this.keys().next().value ?? key);
  }

  /** @param {string} key */
  take(key) {
    const value = this.get(key);
    this.delete(key);
    return value;
  }
}
