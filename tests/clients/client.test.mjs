import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";
import { setImmediate } from "node:timers/promises";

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
  assert.equal((await client.send(MAIL)).allowed, true);
  await client.send(FETCH);
  process.kill(pid(), "SIGKILL");
  for (const { allowed, verdict, findings } of await Promise.all([client.send(MAIL), client.send(MAIL)])) {
    assert.deepEqual([allowed, verdict, findings[0].plugin], [false, "ask", "content-gate"]);
  }
});

test("an outage rejects, and the missed result still taints", async () => {
  writeFileSync(join(home, "broken"), "");
  await assert.rejects(client.send(FETCH), { name: "Unavailable", message: /out of order/ });
  rmSync(join(home, "broken"));
  assert.equal((await client.send(MAIL)).verdict, "ask");
});

test("more results than are kept still taint", async () => {
  writeFileSync(join(home, "broken"), "");
  await Promise.all(Array.from({ length: 256 }, () => assert.rejects(client.send({ ...FETCH, session: "other" }))));
  await assert.rejects(client.send(FETCH));
  rmSync(join(home, "broken"));
  assert.equal((await client.send(MAIL)).verdict, "ask");
});

test("a result that ends the process each time still taints", async () => {
  // The real binary, whose input ends at a line with that address.
  writeFileSync(join(home, "breakable"), '#!/bin/bash\nexec hookgate "$@" < <(sed -u /blog.example/Q 2>&-)\n');
  await assert.rejects(client.send(FETCH), Unavailable);
  assert.equal((await client.send(MAIL)).verdict, "ask");
});

test("a result that JSON cannot hold still taints", async () => {
  await assert.rejects(client.send({ hook: "after_tool_call", session: "s", tool: "x", args: { n: 1n } }), /BigInt/);
  assert.equal((await client.send(MAIL)).verdict, "ask");
});

test("a frozen process is replaced, and the result that it missed still taints", async (context) => {
  await client.send(MAIL);
  process.kill(pid(), "SIGSTOP");
  while (!readFileSync(`/proc/${pid()}/status`, "utf8").includes("(stopped)")) await setImmediate();
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const answer = client.send(FETCH);
  await setImmediate();
  context.mock.timers.runAll();
  context.mock.timers.reset();
  await assert.rejects(answer, { name: "Unavailable", message: /did not answer/ });
  assert.equal((await client.send(MAIL)).verdict, "ask");
});

test("any text comes back whole", async () => {
  const rule = "name = 'mask'\nhook = 'after_tool_call'\npattern = 'geheim'\nverdict = 'rewrite'\nreplacement = 'ü'";
  const config = `limits.deadline_ms = 60000\n[[plugins.rules.settings.rules]]\n${rule}\nmessage = 'No.'`;
  writeFileSync(join(home, "hookgate.toml"), config);
  const text = "日本語 🙂\u2028\r\n\0".repeat(20_000);
  const outcome = await client.send({ hook: "after_tool_call", session: "s", tool: "read", text: `${text}geheim` });
  assert.equal(outcome.text, `${text}ü`);
});

test("every failure rejects with its cause", async () => {
  // @ts-expect-error It has no text, for which the protocol answers with `allow` and an error.
  await assert.rejects(client.send({ hook: "message_sending", session: "s" }), Refused);
  // @ts-expect-error The session is misspelt.
  await assert.rejects(client.send({ hook: "before_tool_call", sesion: "s", tool: "exec" }), /needs a session/);
  await assert.rejects(new Client({ binary: join(home, "missing"), warn }).send(MAIL), /could not be started/);
  await assert.rejects(new Client({ binary: "hookgate", config: "none.toml", warn }).send(MAIL), /none\.toml/);
  assert.throws(() => new Client(), Unavailable);
});

test("concurrent events each get their own answer", async () => {
  const texts = Array.from({ length: 24 }, (_, number) => `/unknown${number}`);
  const send = (/** @type {string} */ text) => client.send({ hook: "command", session: "s", text });
  await Promise.all(texts.map((text) => assert.rejects(send(text), RegExp(`${text} is`))));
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
    console.log((await new Client({ binary: "hookgate" }).send({ hook: "run_end", session: "s" })).verdict);`;
  assert.equal(execFileSync("node", ["--input-type=module", "--eval", program], { encoding: "utf8" }), "allow\n");
});
