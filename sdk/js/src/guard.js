/** Checks a guard's definition and its settings. */

/** @import { Guard, Patterns } from "./index.js" */

const HOOKS = /** @type {const} */ ([
  "beforePromptBuild",
  "contextFile",
  "beforeToolCall",
  "afterToolCall",
  "beforeFinalize",
  "messageSending",
  "command",
]);
const DESCRIPTION = ["name", "version", "summary", "mode", "onError", "rules", "commands", "stateVersion"];

/**
 * Makes a guard, which `guard.js` exports as its default.
 * @template [Settings={}]
 * @template {Guard<Settings>} [Defined=Guard<Settings>]
 * @param {Defined & Guard<Settings>} guard
 * @returns {Defined}
 */
export function defineGuard(guard) {
  // A misspelt hook would never be called.
  refuseUnknown(guard, [...DESCRIPTION, "settings", "check", ...HOOKS], "key of a guard");
  if (![undefined, "open", "closed"].includes(guard.onError)) {
    throw new TypeError('`onError` is "open" or "closed"');
  }
  return guard;
}

/**
 * The hooks that a guard defines, by their names in the protocol.
 * @param {Guard} guard
 */
export function hooksOf(guard) {
  if (typeof guard?.name !== "string") {
    throw new TypeError("the guard's file must `export default defineGuard({ name, … })`");
  }
  const defined = HOOKS.filter((hook) => guard[hook] !== undefined);
  return defined.map((hook) => hook.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
}

/**
 * @param {object} object
 * @param {string[]} known
 * @param {string} what
 */
export function refuseUnknown(object, known, what) {
  const unknown = Object.keys(object).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new TypeError(`\`${unknown}\` is no ${what}; known: ${known.join(", ") || "none"}`);
  }
}

/** @param {unknown} value */
export function kindOf(value) {
  if (value === null) return "null";
  if (value instanceof Promise) return "promise";
  return Array.isArray(value) ? "array" : typeof value;
}

/**
 * The guard's defaults with `given` laid over them. Throws if the guard cannot serve with them.
 * @param {Guard} guard
 * @param {Record<string, unknown>} given
 * @param {Patterns} patterns
 */
export function checkedSettings(guard, given, patterns) {
  const defaults = guard.settings ?? {};
  refuseUnknown(given, Object.keys(defaults), "setting");
  for (const [key, value] of Object.entries(given)) {
    checkKind(key, value, defaults[key]);
  }
  const settings = { ...defaults, ...given };
  guard.check?.(settings, patterns);
  return settings;
}

/**
 * @param {string} key
 * @param {unknown} value
 * @param {unknown} example A default; null and empty arrays say nothing about the type.
 */
function checkKind(key, value, example) {
  if (example === null || example === undefined) return;
  if (kindOf(value) !== kindOf(example)) {
    throw new TypeError(`setting \`${key}\`: expected ${kindOf(example)}, found ${kindOf(value)}`);
  }
  if (Array.isArray(value) && Array.isArray(example)) {
    value.forEach((item, index) => checkKind(`${key}[${index}]`, item, example[0]));
  }
}
