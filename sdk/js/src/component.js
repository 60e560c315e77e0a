/** The glue from the contract's exports to a guard. `hookgate plugin build` calls it. */

/** @import { Context, Guard, ToolCall } from "./index.js" */
/** @import { Host } from "./host.js" */

import { contextOf, patternsOf } from "./context.js";
import { checkedSettings } from "./guard.js";
import * as values from "./values.js";

export { hooksOf } from "./guard.js";

/**
 * Where the lines of a bundled guard came from. `lines` has a `FILE:LINE` for each, with spaces between
 * them, in which FILE is an index into `files`.
 * @typedef {{ files: string[], lines: string }} Origins
 */

/**
 * Every interface that a guard can export; the build picks those that this one uses.
 * @param {Required<Guard>} guard
 * @param {Host} host
 * @param {Origins} [origins]
 */
export function exportsOf(guard, host, origins) {
  /**
   * An exception is only a trap to the host, so its stack goes to the log first.
   * @template T
   * @param {(cx: Context) => T} hook
   */
  function run(hook) {
    try {
      logConsoleTo(host);
      return hook(contextOf(host, { ...guard.settings, ...JSON.parse(host.settings()) }));
    } catch (/** @type {any} */ error) {
      host.write(`${error}\n${ownFrames(unbundled(error?.stack ?? "", origins))}`.trimEnd().toWellFormed());
      throw "see above"; // The engine would print an Error again, with the SDK's frames.
    }
  }

  return {
    plugin: {
      describe() {
        if (guard.onError !== undefined) host.onError(guard.onError);
        return {
          name: guard.name,
          version: guard.version ?? "0.0.0",
          summary: guard.summary ?? "",
          defaultMode: guard.mode ?? "enforce",
          rules: guard.rules ?? [],
          commands: Object.entries(guard.commands ?? {}).map(([usage, summary]) => ({ usage, summary })),
          stateVersion: guard.stateVersion ?? 1,
          defaultSettings: JSON.stringify(guard.settings ?? {}),
        };
      },
      /** @param {string} json */
      checkSettings(json) {
        logConsoleTo(host);
        try {
          checkedSettings(guard, JSON.parse(json), patternsOf(host));
        } catch (error) {
          // A thrown string is the engine's form of the contract's error.
          throw error instanceof Error ? error.message : String(error);
        }
      },
    },
    beforePromptBuild: {
      onPrompt: (/** @type {string} */ text) =>
        run((cx) => values.sections(guard.beforePromptBuild(text, cx) ?? [])),
    },
    contextFile: {
      onContextFile: (/** @type {string} */ name, /** @type {string} */ text) =>
        run((cx) => values.optionalText(guard.contextFile(name, text, cx), "the new text")),
    },
    beforeToolCall: {
      onToolCall: (/** @type {ToolCall} */ call) =>
        run((cx) => values.permission(guard.beforeToolCall(call, cx) ?? {})),
    },
    afterToolCall: {
      /** @type {(call: ToolCall, status: string, text: string) => string | null} */
      onToolResult: (call, status, text) =>
        run((cx) => values.optionalText(guard.afterToolCall(call, status, text, cx), "the new text")),
    },
    beforeFinalize: {
      onAnswer: (/** @type {string} */ text) =>
        run((cx) => values.revision(guard.beforeFinalize(text, cx) ?? null)),
    },
    messageSending: {
      onMessage: (/** @type {string} */ text) =>
        run((cx) => values.delivery(guard.messageSending(text, cx) ?? {})),
    },
    command: {
      onCommand: (/** @type {string} */ usage, /** @type {string} */ argument) =>
        run((cx) => values.reply(guard.command(usage, argument, cx))),
    },
  };
}

/**
 * The stack with the author's files and lines in place of the bundle's.
 * @param {string} stack
 * @param {Origins} [origins]
 */
function unbundled(stack, origins) {
  if (origins === undefined) return stack;
  const lines = origins.lines.split(" ");
  return stack.replace(/\/hookgate-sdk\/bundle\.js:(\d+)(:\d+)?/g, (place, number) => {
    const [file, line] = (lines[number - 1] ?? "").split(":");
    return line ? `${origins.files[Number(file)]}:${line}` : place;
  });
}

/** @param {string} stack */
function ownFrames(stack) {
  const frames = stack.split("\n").filter((frame) => !frame.includes("hookgate-sdk/"));
  return frames.join("\n").replaceAll("(/", "(");
}

/** @param {Pick<Host, "write">} host */
function logConsoleTo(host) {
  /** @param {unknown[]} parts */
  const log = (...parts) => host.write(parts.map(shown).join(" ").toWellFormed());
  Object.assign(globalThis, { console: { log, debug: log, info: log, warn: log, error: log } });
}

/** @param {unknown} part */
function shown(part) {
  try {
    return typeof part === "object" && !(part instanceof Error) ? JSON.stringify(part) : String(part);
  } catch {
    return String(part); // It is circular, or holds a BigInt.
  }
}

// QuickJS has no console. A guard's top level runs during the build, when there is no log yet.
if (!("console" in globalThis)) logConsoleTo({ write() {} });
