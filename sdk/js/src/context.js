/** Turns the contract's imports into the `cx` that a hook receives. */

/** @import { Context, Hit, Ledger, Patterns, Query, Scope } from "./index.js" */
/** @import { Host, ScopeName } from "./host.js" */

import { kindOf, refuseUnknown } from "./guard.js";
import { objection, optionalText, text } from "./values.js";

const PAGE = 256;
const MAX_HITS = 10_000;

/**
 * @template Settings
 * @param {Host} host
 * @param {Settings} settings
 * @returns {Context<Settings>}
 */
export function contextOf(host, settings) {
  return {
    settings,
    field: (name) => host.field(name) ?? undefined,
    args: () => decode(host.field("args")) ?? null,
    changeArguments(args) {
      if (kindOf(args) !== "object") throw new TypeError(`arguments must be an object, not ${kindOf(args)}`);
      host.changeArguments(encode(args));
    },
    tellModel: (note) => host.tellModel(text(note, "the note")),
    commandArgument: () => host.field("command_argument") ?? undefined,
    addedText: () => decode(host.field("added_text")) ?? [],
    commands: () => inCamelCase(decode(host.field("commands")) ?? []),
    repository: () => inCamelCase(decode(host.field("repository"))),
    kubernetes: () => decode(host.field("kubernetes")),
    folders: () => ({ temporary: [], added: [], ...decode(host.field("folders")) }),
    holds: (condition) => host.holds(condition),
    time: () => Number(host.time()),
    mode: () => host.mode(),
    attempt: () => host.attempt(),
    report: (finding) =>
      host.report({
        ...objection(finding),
        line: finding.line ?? null,
        excerpt: optionalText(finding.excerpt, "excerpt"),
      }),
    findingsSoFar: () =>
      host.soFar().map(([guard, { rule, message, line, excerpt, fix }]) => ({
        guard,
        rule,
        message,
        line: line ?? undefined,
        excerpt: excerpt ?? undefined,
        fix: fix ?? undefined,
      })),
    fact: (name) => decode(host.fact(name)),
    run: scopeOf(host, "run"),
    session: scopeOf(host, "session"),
    store: scopeOf(host, "store"),
    ledger: ledgerOf(host),
    patterns: patternsOf(host),
    log: (message) => host.write(String(message).toWellFormed()),
  };
}

/** @param {string | null} json */
function decode(json) {
  return json === null ? undefined : JSON.parse(json);
}

/**
 * With its keys as JavaScript writes them. Those of `remotes` are the user's own names, and stay.
 * @param {any} value
 * @returns {any}
 */
function inCamelCase(value) {
  if (Array.isArray(value)) return value.map(inCamelCase);
  if (kindOf(value) !== "object") return value;
  const fields = Object.entries(value).map(([key, field]) => [
    key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
    key === "remotes" ? field : inCamelCase(field),
  ]);
  return Object.fromEntries(fields);
}

/** @param {unknown} value */
function encode(value) {
  const json = JSON.stringify(value, (_, v) => (typeof v === "string" ? v.toWellFormed() : v));
  if (json === undefined) throw new TypeError(`state must be JSON, not ${typeof value}`);
  return json;
}

/**
 * @param {Host} host
 * @param {ScopeName} scope
 * @returns {Scope}
 */
function scopeOf(host, scope) {
  return {
    get: (key) => decode(host.get(scope, text(key, "key"))),
    set: (key, value) => host.set(scope, text(key, "key"), encode(value)),
    remove: (key) => host.set(scope, text(key, "key"), null),
    keys: () => host.keys(scope),
    publish: (key, value) => host.publish(scope, text(key, "key"), encode(value)),
  };
}

/** @param {Query} query */
function hostQuery(query) {
  refuseUnknown(query, ["thisRun", "after", "limit"], "key of a query");
  const { thisRun = false, after, limit = PAGE } = query;
  return { thisRun, changedAfter: BigInt(after ?? 0), oldest: after !== undefined, limit };
}

/**
 * Counters and times become plain numbers, since JSON has no BigInt.
 * @param {Host} host
 * @returns {Ledger}
 */
function ledgerOf(host) {
  return {
    calls: ({ tag, ...query } = {}) =>
      host.calls(hostQuery(query), tag ?? null).map((call) => ({
        ...call,
        position: Number(call.position),
        revision: Number(call.revision),
        time: Number(call.time),
      })),
    prompts: (query = {}) =>
      host.prompts(hostQuery(query)).map((prompt) => ({
        ...prompt,
        revision: Number(prompt.revision),
        time: Number(prompt.time),
      })),
    sightings: (kind, value) =>
      host
        .sightings(kind, text(value, "value"))
        .map((seen) => ({ ...seen, position: Number(seen.position) })),
    horizon: () => Number(host.horizon()),
  };
}

/**
 * @param {Host} host
 * @returns {Patterns}
 */
export function patternsOf(host) {
  return {
    find(patterns, searched, limit = MAX_HITS) {
      const sources = patterns.map((pattern) => text(pattern, "a pattern"));
      const whole = text(searched, "the text");
      return withIndexes(
        explained(() => host.find(sources, whole, Math.min(limit, MAX_HITS))),
        whole,
      );
    },
    captures: (pattern, searched) =>
      explained(() => host.captures(text(pattern, "a pattern"), text(searched, "the text"))),
  };
}

/**
 * The engine puts the host's own message in `payload`.
 * @template T
 * @param {() => T} search
 */
function explained(search) {
  try {
    return search();
  } catch (/** @type {any} */ error) {
    throw typeof error?.payload === "string" ? new SyntaxError(error.payload) : error;
  }
}

/**
 * Turns the hits' rising UTF-8 offsets into indexes of `searched`.
 * @param {Hit[]} hits
 * @param {string} searched
 */
function withIndexes(hits, searched) {
  let index = 0;
  let bytes = 0;
  return hits.map((hit) => {
    while (bytes < hit.start) bytes += utf8Length(searched.charCodeAt(index++));
    return { ...hit, start: index };
  });
}

/** @param {number} unit Of UTF-16: each half of a surrogate pair stands for two bytes. */
export function utf8Length(unit) {
  if (unit < 0x80) return 1;
  return unit < 0x800 || (unit >= 0xd800 && unit < 0xe000) ? 2 : 3;
}
