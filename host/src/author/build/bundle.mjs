/**
 * Bundles a guard and its libraries into `bundle.js`, beside this file. `hookgate plugin build` runs it
 * in the project's folder, with the guard's main source as the argument.
 */

/** @import { Message } from "esbuild" */

import { writeFileSync } from "node:fs";
import { isBuiltin, SourceMap } from "node:module";
import { build, formatMessages } from "esbuild";

/**
 * esbuild's own advice on a module of Node's is to build for Node.
 * @param {Message} error
 * @returns {Message}
 */
function explained(error) {
  const name = /^Could not resolve "(.+)"/.exec(error.text)?.[1];
  if (name === undefined) return error;
  if (!isBuiltin(name)) return { ...error, notes: [note("Check its name, or add it with `npm install`.")] };
  const library = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(error.location?.file ?? "")?.[1];
  const text = `${library ? `The library "${library}"` : "The guard"} needs Node's own module "${name}"`;
  const advice = "A guard does not run in Node, and has no files or sockets. Use a library that needs none of Node's modules.";
  return { ...error, text, notes: [note(advice)] };
}

/** @param {string} text */
function note(text) {
  return { text, location: null };
}

/** @param {Message[]} messages @param {"error" | "warning"} kind */
async function print(messages, kind) {
  process.stderr.write((await formatMessages(messages, { kind })).join(""));
}

/**
 * For each line of the bundle, the file and line that it came from.
 * @param {string} code
 * @param {string} json Its source map.
 */
function originsOf(code, json) {
  const payload = JSON.parse(json);
  const map = new SourceMap(payload);
  const lines = code.split("\n").map((line, index) => {
    const entry = map.findEntry(index, line.length - line.trimStart().length);
    return "originalSource" in entry ? `${payload.sources.indexOf(entry.originalSource)}:${entry.originalLine + 1}` : "";
  });
  return { files: payload.sources, lines: lines.join(" ") };
}

try {
  const { outputFiles, warnings } = await build({
    entryPoints: [process.argv[2]],
    bundle: true,
    format: "esm",
    // Takes the builds of libraries that do without Node.
    platform: "browser",
    define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
    external: ["hookgate-sdk"],
    sourcemap: "external",
    sourcesContent: false,
    // Nothing is written there, but the source map's paths start from it.
    outfile: "bundle.js",
    write: false,
    logLevel: "silent",
  });
  await print(warnings, "warning");
  const [code, map] = [".js", ".map"].map((end) => outputFiles.find(({ path }) => path.endsWith(end))?.text ?? "");
  const origins = `export const hookgateOrigins = ${JSON.stringify(originsOf(code, map))};\n`;
  writeFileSync(new URL("bundle.js", import.meta.url), code + origins);
} catch (/** @type {any} */ failure) {
  if (!failure.errors) throw failure;
  await print(failure.errors.map(explained), "error");
  process.exitCode = 1;
}
