// hookgate for pi: turns pi's events into hookgate's, and its outcomes back.

import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

import { readLoaded, sharedClient } from "./client.js";
import { guardPrompts } from "./prompts.js";
import { guardReplies } from "./replies.js";
import { Sessions } from "./sessions.js";
import { guardTools } from "./tools.js";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function hookgate(pi) {
  const folder = dirname(fileURLToPath(import.meta.url));
  const sessions = new Sessions(pi, sharedClient("pi", folder));
  guardPrompts(pi, sessions, readLoaded(folder).menu);
  guardTools(pi, sessions);
  guardReplies(pi, sessions);
}
