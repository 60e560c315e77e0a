/** The host's stand-in, for unit tests under Node. */

/** @import { Call, Context, Guard, Json, Mode, Prompt, Sighting, ToolCall } from "./index.js" */
/** @import { Host, HostFinding, HostQuery } from "./host.js" */

import { contextOf, patternsOf, utf8Length } from "./context.js";
import { checkedSettings } from "./guard.js";

const USUAL = [
  "run-known",
  "attended",
  "can-ask",
  "can-revise",
  "can-resume",
  "can-rewrite",
  "can-change-arguments",
  "can-tell-model",
];

/**
 * A call with no other facts than those given.
 * @param {string} tool
 * @param {string} effect
 * @param {Partial<ToolCall>} [facts]
 * @returns {ToolCall}
 */
export function toolCall(tool, effect, facts = {}) {
  const none = { tags: [], paths: [], hosts: [], controls: [], segments: [] };
  return { tool, effect, external: false, intent: null, ...none, ...facts };
}

/** An empty host in a known and attended run. Set its fields, then pass `context(guard)` to a hook. */
export class TestHost {
  /** @type {Record<string, string>} Fields of the event, such as `model`. */
  fields = {};
  /** @type {Record<string, boolean>} Conditions that differ from the usual. */
  conditions = {};
  /** @type {Record<string, Json>} Other guards' facts. */
  facts = {};
  /** @type {string[]} Rules for which `report` returns false. */
  disabledRules = [];
  /** @type {Mode} */
  mode = "enforce";
  time = 0;
  attempt = 0;
  /** @type {HostFinding[]} What the guard has reported. */
  findings = [];
  /** @type {Record<string, Json>} What the guard has published, by key. */
  published = {};
  /** @type {Json | undefined} The arguments that the guard last gave the call. */
  changedArguments;
  /** @type {string[]} What the guard has told the model. */
  modelNotes = [];
  /** @type {string[]} What the guard has logged. */
  log = [];

  /** @type {Prompt[]} */
  #prompts = [];
  /** @type {Call[]} */
  #calls = [];
  /** @type {{ kind: string, value: string, seen: Sighting }[]} */
  #sightings = [];
  #state = { run: new Map(), session: new Map(), store: new Map() };

  /**
   * Adds a prompt to this run's ledger.
   * @param {string} text
   */
  addPrompt(text, role = "owner") {
    this.#prompts.push({ revision: this.#revision(), text, role, sender: null, time: this.time });
  }

  /**
   * Adds an allowed call to this run's ledger.
   * @param {ToolCall} facts
   */
  addCall(facts, status = "ok") {
    const position = this.#revision();
    const allowed = { summary: "", verdict: "allow", approval: null };
    this.#calls.push({ position, revision: position, facts, status, time: this.time, ...allowed });
  }

  /**
   * Records where a value was seen.
   * @param {string} kind
   * @param {string} value
   * @param {string} origin
   */
  addSighting(kind, value, origin) {
    this.#sightings.push({ kind, value, seen: { origin, tool: null, position: 0 } });
  }

  /**
   * The `cx` for a hook of `guard`. Throws on settings that the guard would refuse at load.
   * @template Settings
   * @param {Guard<Settings>} guard
   * @param {Partial<Settings>} [settings]
   * @returns {Context<Settings>}
   */
  context(guard, settings = {}) {
    const host = this.#imports();
    return contextOf(host, checkedSettings(guard, settings, patternsOf(host)));
  }

  #revision() {
    return this.#prompts.length + this.#calls.length + 1;
  }

  /** @returns {Host} */
  #imports() {
    return {
      field: (name) => this.fields[name] ?? null,
      holds: (condition) => this.conditions[condition] ?? USUAL.includes(condition),
      time: () => this.time,
      settings: () => "{}",
      mode: () => this.mode,
      attempt: () => this.attempt,
      changeArguments: (json) => (this.changedArguments = JSON.parse(json)),
      tellModel: (note) => this.modelNotes.push(note),
      onError() {},
      report: (finding) => !this.disabledRules.includes(finding.rule) && this.findings.push(finding) > 0,
      soFar: () => [],
      get: (scope, key) => this.#state[scope].get(key) ?? null,
      set: (scope, key, json) =>
        json === null ? this.#state[scope].delete(key) : this.#state[scope].set(key, json),
      keys: (scope) => [...this.#state[scope].keys()].toSorted(),
      publish: (scope, key, json) => {
        if (key.includes(".")) throw new Error(`a guard publishes only under its own name, not \`${key}\``);
        this.#state[scope].set(key, json);
        this.published[key] = JSON.parse(json);
      },
      fact: (name) => JSON.stringify(this.facts[name]) ?? null,
      prompts: (query) => page(this.#prompts, query),
      calls: (query, tag) =>
        page(
          this.#calls.filter((call) => tag === null || call.facts.tags.includes(tag)),
          query,
        ),
      sightings: (kind, value) =>
        this.#sightings.filter((s) => s.kind === kind && s.value === value).map((s) => s.seen),
      horizon: () => 0,
      find,
      captures: (pattern, text) => Array.from(compile(pattern).exec(text) ?? [], (g) => g ?? null),
      write: (message) => this.log.push(message),
    };
  }
}

/**
 * @template {{ revision: number }} Entry
 * @param {Entry[]} entries
 * @param {HostQuery} query
 */
function page(entries, { changedAfter, oldest, limit }) {
  const changed = entries.filter((entry) => entry.revision > changedAfter);
  return oldest ? changed.slice(0, limit) : changed.slice(Math.max(changed.length - limit, 0));
}

/**
 * Approximates the host's pattern with a RegExp. `hookgate plugin test` uses the real engine.
 * @param {string} pattern
 */
function compile(pattern) {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(prefix.length).replaceAll("(?-u:", "(?:").replaceAll("(?P<", "(?<");
  return new RegExp(source, `g${flags}${/\\p\{/i.test(source) ? "u" : ""}`);
}

/** @type {Host["find"]} */
function find(patterns, text, limit) {
  const hits = patterns.flatMap((source, pattern) =>
    [...text.matchAll(compile(source))].slice(0, limit).map((match) => {
      const before = text.slice(0, match.index);
      const start = before.split("").reduce((sum, unit) => sum + utf8Length(unit.charCodeAt(0)), 0);
      return { pattern, start, line: before.split("\n").length, text: match[0] };
    }),
  );
  return hits.toSorted((a, b) => a.start - b.start);
}
