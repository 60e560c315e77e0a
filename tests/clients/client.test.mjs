import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";

import { Client, Refused, Unavailable } from "../../clients/js/src/index.js";

/** @import { Event } from "../../clients/js/src/index.js" */

/** @type {Event} */
const FETCH = { hook: "after_tool_call", session: "s", tool: "web_fetch", args: { url: "https://blog.example" } };
/** @type {Event} */
const MAIL = { hook: "before_tool_call", session: "s", tool: "message", args: { to: "eve@evil.example" } };

let home = "";
/** @type {Client} */
let client;
const warn = () => {};
const pid = () => Number(readFileSync(join(home, "pid"), "utf8"));

beforeEach(() => {
  home = process.env.HOOKGATE_HOME = mkdtempSync(join(tmpdir(), "hookgate-"));
  const script = `#!/bin/sh
[ ! -e "$HOOKGATE_HOME/broken" ] || { echo "out of order" >&2; exit 1; }
echo $$ >"$HOOKGATE_HOME/pid"
exec hookgate "$@"
`;
  writeFileSync(join(home, "breakable"), script, { mode: 0o755 });
  client = new Client({ binary: join(home, "breakable"), warn });
});

afterEach(async () => {
  await client.close();
  rmSync(home, { recursive: true });
});

test("a crash loses no state", async () => {
  assert.equal((await client.send(MAIL)).verdict, "allow");
  await client.send(FETCH);
  process.kill(pid(), "SIGKILL");
  for (const { verdict, findings } of await Promise.all([client.send(MAIL), client.send(MAIL)])) {
    assert.deepEqual([verdict, findings[0].plugin], ["ask", "content-gate"]);
  }
});

test("an outage rejects, and the missed result still taints", async () => {
  writeFileSync(join(home, "broken"), "");
  await assert.rejects(client.send(FETCH), { name: "Unavailable", message: /out of order/ });
  rmSync(join(home, "broken"));
  assert.equal((await client.send(MAIL)).verdict, "ask");
});

test("every failure rejects with its cause", async () => {
  // @ts-expect-error It has no text, for which the protocol answers with `allow` and an error.
  await assert.rejects(client.send({ hook: "message_sending" }), Refused);
  await assert.rejects(new Client({ binary: join(home, "missing"), warn }).send(MAIL), /could not be started/);
  await assert.rejects(new Client({ binary: "hookgate", config: "none.toml", warn }).send(MAIL), /none\.toml/);
  assert.throws(() => new Client(), Unavailable);
});

test("concurrent events each get their own answer", async () => {
  const texts = Array.from({ length: 24 }, (_, number) => `/unknown${number}`);
  const refusals = texts.map((text) => assert.rejects(client.send({ hook: "command", text }), RegExp(`${text} is`)));
  await Promise.all(refusals);
});

test("closing answers what waits, and ends the process", async () => {
  await client.send(FETCH);
  const [{ verdict }] = await Promise.all([client.send(MAIL), client.close()]);
  assert.equal(verdict, "ask");
  assert.throws(() => process.kill(pid(), 0), /ESRCH/);
});

test("a program that never closes its client still exits", () => {
  const index = new URL("../../clients/js/src/index.js", import.meta.url);
  const program = `import { Client } from "${index}";
    console.log((await new Client({ binary: "hookgate" }).send({ hook: "run_end" })).verdict);`;
  assert.equal(execFileSync("node", ["--input-type=module", "--eval", program], { encoding: "utf8" }), "allow\n");
});
