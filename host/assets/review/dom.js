// Builds the page from nodes. No string is ever parsed as markup, and the content policy forbids it.

import { query } from "./api.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

// Characters that hide or reorder text. Joiners and variation selectors stay: emoji need them.
const INVISIBLE = /((?![\t\n\u200c\u200d]|\r\n)[\p{Cc}\p{Cf}\u2028\u2029]+)/u;

/**
 * Text as nodes, with a visible stand-in for each run of invisible characters.
 * @param {string} text
 * @returns {(Node | string)[]}
 */
function visible(text) {
  return text.split(INVISIBLE).map((part, index) => {
    if (index % 2 === 0) return part;
    const points = Array.from(part, (character) => character.codePointAt(0) ?? 0);
    const first = `U+${points[0].toString(16).toUpperCase().padStart(4, "0")}`;
    return el("span.invisible", {}, points.length > 1 ? `${first} +${points.length - 1}` : first);
  });
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) {
    if (typeof child !== "string") {
      if (child) element.append(child);
    } else {
      for (const part of visible(child)) element.append(part);
    }
  }
  return element;
}

/**
 * @param {string} selector A tag and its classes, such as `p.muted`.
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A sentence of hookgate's or a guard's, with what it quotes in backticks as code.
 * @param {string} text
 * @returns {Child[]}
 */
export function prose(text) {
  // A quoted command may have backticks of its own, which end nothing and must stay.
  const parts = text.split(/(?<=^|[\s(])`([^`\n]+)`(?=$|[\s.,;:)])/);
  return parts.map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

/**
 * @param {Element | null | undefined} element
 * @param {FocusOptions} [options]
 */
export function focus(element, options) {
  if (!(element instanceof HTMLElement)) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus(options);
}

/**
 * Replaces an element, and hands on the focus if it had it.
 * @param {Element} old
 * @param {Element} next
 */
export function swap(old, next) {
  const hadFocus = old.contains(document.activeElement) || document.activeElement === document.body;
  old.replaceWith(next);
  if (hadFocus) focus(next, { preventScroll: true });
}

/**
 * A button that does nothing more while its action runs, and shows the action's failure.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const element = el("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", async () => {
    if (element.ariaDisabled) return;
    // With `disabled` it would lose the focus.
    element.ariaDisabled = "true";
    try {
      await action();
    } catch (error) {
      toast(explain(error));
    } finally {
      element.ariaDisabled = null;
    }
  });
  return element;
}

/** @param {unknown} error */
export const explain = (error) => (error instanceof Error ? error.message : String(error));

let toastTimer = 0;

/**
 * @param {string} message
 * @param {() => unknown} [undo]
 */
export function toast(message, undo) {
  const holder = document.querySelector("#toast");
  const run = async () => {
    await undo?.();
    clear();
  };
  const action = undo && button("Undo", run, { "aria-keyshortcuts": "u" });
  const box = el("div", {}, el("span", {}, ...prose(message)), action);
  const clear = () => {
    if (box.contains(document.activeElement))
      focus(document.querySelector("h1"), { preventScroll: true });
    box.remove();
  };
  holder?.replaceChildren(box);
  window.clearTimeout(toastTimer);
  toastTimer = window.setTimeout(clear, undo ? 20_000 : 8000);
}

/**
 * @param {string} text
 * @param {string} [tone] `good`, `warn`, `bad` or `info`.
 */
export const chip = (text, tone) => el("span.chip", { "data-tone": tone }, text);

/**
 * @param {string} title
 * @param {string} purpose
 * @param {...Child} controls
 */
export function heading(title, purpose, ...controls) {
  const words = el("div", {}, el("h1", {}, title), el("p.muted", {}, purpose));
  return el("header.heading", {}, words, ...controls);
}

/**
 * @param {string} title
 * @param {...Child} advice
 */
export function empty(title, ...advice) {
  return el("div.empty", {}, el("h2", {}, title), el("p.muted", {}, ...advice));
}

/**
 * @param {string} view
 * @param {Record<string, string | number | undefined>} [parameters]
 */
export const href = (view, parameters = {}) => query(`#/${view}`, parameters);

/**
 * @param {string} label
 * @param {...Child} content
 */
export function folded(label, ...content) {
  return el("details", {}, el("summary", {}, label), ...content);
}

/** @param {string[][]} pairs Each a name and its value. */
export function figures(pairs) {
  const figure = (/** @type {string[]} */ [name, value]) =>
    el("div", {}, el("dt", {}, name), el("dd", {}, value));
  return el("dl.figures", {}, ...pairs.map(figure));
}

/**
 * A percentage that is 0 or 100 only if it is exactly that.
 * @param {number} part
 * @param {number} whole
 */
export function share(part, whole) {
  if (!whole) return "–";
  const percent = (100 * part) / whole;
  if (percent > 0 && percent < 1) return "<1%";
  return percent > 99 && percent < 100 ? ">99%" : `${Math.round(percent)}%`;
}

/** @param {{href: string, current: boolean, label: Child[]}[]} choices */
export function tabs(choices) {
  const links = choices.map((choice) =>
    el("a", { href: choice.href, "aria-current": choice.current && "true" }, ...choice.label),
  );
  return el("div.tabs", {}, ...links);
}

/** @param {string} time RFC 3339. */
export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? "" : `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, `;
  const clock = date.toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });
  return el("time", { datetime: time, title: date.toLocaleString() }, day + clock);
}

/** @param {number} micros */
export function duration(micros) {
  return micros < 1000 ? `${micros} µs` : `${(micros / 1000).toFixed(micros < 1e4 ? 1 : 0)} ms`;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}
