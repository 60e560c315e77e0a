// index.d.ts documents all that is exported here.

import { resolve } from "node:path";

import { packagedBinary } from "./binary.js";
import { Connection, START_MS } from "./connection.js";
import { Refused, Unavailable } from "./errors.js";

export { packagedBinary } from "./binary.js";
export { HookgateError, Refused, Unavailable } from "./errors.js";

/** @import * as Api from "./index.js" */

/** @implements {Api.Client} */
export class Client {
  #connection;
  /** @type {Set<Promise<unknown>>} */
  #unanswered = new Set();

  /** @param {Api.Options} options */
  constructor({ config, binary = packagedBinary(), warn = (line) => console.warn(`hookgate: ${line}`) } = {}) {
    const command = [binary, "serve", "--stdio", ...(config === undefined ? [] : ["--config", resolve(config)])];
    this.#connection = new Connection(() => ({ command }), warn, START_MS);
  }

  /**
   * @param {Api.Event} event
   * @returns {Promise<Api.Outcome>}
   */
  async send(event) {
    // hookgate would answer, but forget what came before, so that most guards would be off.
    if (!event.session) throw new TypeError(`${event.hook} needs a session`);
    const answer = this.#connection.send({ ...event });
    this.#unanswered.add(answer);
    const { verdict, error, ...rest } = await answer;
    this.#unanswered.delete(answer);
    if (!verdict) throw new Unavailable(`hookgate gave no answer: ${error}`);
    if (error !== undefined) throw new Refused(`hookgate refused ${error}`);
    const empty = { reason: "", model_notes: [], sections: [], findings: [], facts: {} };
    return { ...empty, ...rest, verdict, allowed: verdict === "allow" };
  }

  async close() {
    await Promise.all(this.#unanswered);
    await this.#connection.close();
  }
}
