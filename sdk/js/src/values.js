/**
 * Puts what a guard returns into the contract's form. A value that is not understood throws, for
 * taking it as "no objection" would silently switch the guard off.
 */

/** @import { Delivery, Objection, Reply, Revision, Section } from "./index.js" */

import { kindOf, refuseUnknown } from "./guard.js";

/**
 * @param {unknown} value
 * @param {string} kind
 * @param {string} what
 */
function expectKind(value, kind, what) {
  if (kindOf(value) === kind) return;
  const hint = value instanceof Promise ? " (hooks cannot be async)" : "";
  throw new TypeError(`${what}: expected ${kind}, found ${kindOf(value)}${hint}`);
}

/**
 * @param {any} value
 * @param {string[]} keys
 * @param {string} what
 */
function expectRecord(value, keys, what) {
  expectKind(value, "object", what);
  refuseUnknown(value, keys, `key of ${what}`);
}

/**
 * A lone surrogate, which `slice` can leave, cannot be passed to the host.
 * @param {any} value
 * @param {string} what
 * @returns {string}
 */
export function text(value, what) {
  expectKind(value, "string", what);
  return value.toWellFormed();
}

/**
 * @param {unknown} value
 * @param {string} what
 */
export function optionalText(value, what) {
  return value === undefined || value === null ? null : text(value, what);
}

/** @param {Objection} value */
export function objection(value) {
  expectKind(value, "object", "an objection");
  return {
    rule: text(value.rule, "rule"),
    message: text(value.message, "message"),
    fix: optionalText(value.fix, "fix"),
  };
}

/** @param {Section[]} value */
export function sections(value) {
  expectKind(value, "array", "sections");
  return value.map((section) => {
    expectRecord(section, ["id", "text", "placement"], "a section");
    const { placement = "turn" } = section;
    if (placement !== "turn" && placement !== "stable") {
      throw new TypeError(`placement: expected "turn" or "stable", found "${placement}"`);
    }
    return { id: text(section.id, "id"), text: text(section.text, "text"), placement };
  });
}

/** @param {{ ask?: Objection, deny?: Objection }} value */
export function permission(value) {
  expectRecord(value, ["ask", "deny"], "a permission");
  if (value.deny !== undefined) return { tag: "deny", val: objection(value.deny) };
  if (value.ask !== undefined) return { tag: "ask", val: objection(value.ask) };
  return { tag: "allow" };
}

/** @param {Revision | null} value */
export function revision(value) {
  if (value === null) return null;
  return {
    objection: objection(value),
    instruction: text(value.instruction, "instruction"),
    budget: value.budget ?? null,
  };
}

/** @param {Delivery} value */
export function delivery(value) {
  expectRecord(value, ["notes", "rewrite", "deny", "resume"], "a delivery");
  const { notes = [] } = value;
  expectKind(notes, "array", "notes");
  return {
    action: action(value),
    notes: notes.map((note) => text(note, "a note")),
    resume: optionalText(value.resume, "resume"),
  };
}

/** @param {Delivery} value */
function action({ deny, rewrite }) {
  if (deny !== undefined) return { tag: "deny", val: objection(deny) };
  if (rewrite !== undefined) return { tag: "rewrite", val: text(rewrite, "rewrite") };
  return { tag: "keep" };
}

/** @param {Reply} value */
export function reply(value) {
  expectRecord(value, ["text", "resume"], "a reply");
  return { text: text(value.text, "text"), resume: optionalText(value.resume, "resume") };
}
