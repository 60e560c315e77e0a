import { createRequire } from "node:module";

import { Unavailable } from "./errors.js";

/**
 * The binary in this platform's package. PATH is not searched, as `hookgate` there may be this package's own launcher.
 * @returns {string}
 */
export function packagedBinary() {
  const name = `@hookgate/${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/hookgate`);
  } catch (cause) {
    throw new Unavailable(
      `the package ${name}, which holds the binary, is not installed. Install it beside hookgate. ` +
        "It exists for Linux with glibc and for macOS, on x64 and arm64.",
      { cause },
    );
  }
}
