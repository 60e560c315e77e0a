// A JavaScript plugin's connection to hookgate. `install` puts this folder's files beside each plugin's own.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { Connection } from "./connection.js";

export { ANSWER_MS } from "./connection.js";

/**
 * @typedef {import("./connection.js").Event} Event
 * @typedef {import("./connection.js").Outcome} Outcome
 * @typedef {{ menu: Record<string, string>, guards: Record<string, string[]> }} Loaded
 */

/**
 * What `install` wrote for the plugin in `folder`.
 * @param {string} folder
 * @returns {import("./connection.js").Launch}
 */
function readLaunch(folder) {
  const file = join(folder, "hookgate.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { command: ["hookgate", "serve", "--stdio"] };
}

/**
 * The chat commands to register, and the guards of each hook. A damaged file is reported when the child starts.
 * @param {string} folder
 * @returns {Loaded}
 */
export function readLoaded(folder) {
  const none = { menu: {}, guards: {} };
  try {
    return { ...none, ...readLaunch(folder) };
  } catch {
    return none;
  }
}

/**
 * One client for the process, however often the agent loads the plugin.
 * @param {string} agent
 * @param {string} folder
 */
export function sharedClient(agent, folder) {
  const shared = /** @type {Record<symbol, Client | undefined>} */ (globalThis);
  // A line on the console would tear the agent's screen. Each failure is reported with the call or the answer.
  return (shared[Symbol.for(`hookgate.${agent}`)] ??= new Client(agent, folder, () => {}));
}

export class Client extends Connection {
  #agent;

  /**
   * @param {string} agent The agent's name in events.
   * @param {string} folder The plugin's folder.
   * @param {(line: string) => void} warn
   */
  constructor(agent, folder, warn) {
    super(() => readLaunch(folder), warn);
    this.#agent = agent;
  }

  /** @param {Event} fields */
  send(fields) {
    return super.send({ agent: this.#agent, ...fields });
  }
}
