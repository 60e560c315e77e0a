#!/usr/bin/env node
// Runs the binary for this platform. Agents never come through here: `install` registers the binary itself.

import { spawn } from "node:child_process";
import { constants } from "node:os";

import { packagedBinary } from "../src/binary.js";

/** @param {unknown} error */
function fail(error) {
  console.error(`hookgate: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

try {
  const child = spawn(packagedBinary(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
} catch (error) {
  fail(error);
}
