// A scratch home with a real `serve --stdio` for the agent's side and a real `review` for the owner's.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

// Unlike `import`, `require` looks in NODE_PATH, where `run` installs the package.
const { chromium } = createRequire(import.meta.url)("playwright-core");
const { HOOKGATE_BIN, HOOKGATE_CACHE, HOOKGATE_SCREENSHOTS, CHROMIUM } = process.env;

export const launch = () => chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu"] });

export const VIEWS = ["replies", "pending", "runs", "guards", "marks", "allowed", "audit"];
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

/** Everything is stopped when the test `t` ends, which fails if the page erred or left its origin. */
export async function open(t, browser, config = "", managed = "") {
  const home = mkdtempSync(join(tmpdir(), "hookgate-review-"));
  writeFileSync(join(home, "hookgate.toml"), config);
  const env = { HOME: home, HOOKGATE_HOME: home, HOOKGATE_CACHE };
  if (managed) {
    env.HOOKGATE_MANAGED = join(home, "managed.toml");
    writeFileSync(env.HOOKGATE_MANAGED, managed);
  }
  const children = [];
  const faults = [];
  const context = await browser.newContext({
    viewport: { width: 1240, height: 860 },
    locale: "en-GB",
  });
  t.after(async () => {
    await context.close();
    await Promise.all(children.map((child) => child.kill() && once(child, "exit")));
    rmSync(home, { recursive: true });
    assert.deepEqual(faults, []);
  });
  const start = (...args) => {
    const child = spawn(HOOKGATE_BIN, args, { env, stdio: ["pipe", "pipe", "inherit"] });
    children.push(child);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return { child, line: async () => (await lines.next()).value };
  };

  const agent = start("serve", "--stdio");
  const send = async (event) => {
    agent.child.stdin.write(`${JSON.stringify(event)}\n`);
    const outcome = JSON.parse(await agent.line());
    assert.equal(outcome.error, undefined);
    return outcome;
  };
  const url = await start("review", "--listen", "127.0.0.1:0").line();
  const { origin } = new URL(url);

  const page = await context.newPage();
  page.setDefaultTimeout(30_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on(
    "console",
    (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()),
  );
  page.on(
    "request",
    (request) => new URL(request.url()).origin === origin || faults.push(request.url()),
  );
  await page.goto(url);
  await page.locator("h1").waitFor();

  return {
    page,
    home,
    origin,
    send,
    hookgate: (...args) => spawnSync(HOOKGATE_BIN, args, { env, encoding: "utf8" }),
    /** The marks that say something was wrong, oldest first. */
    marks: () =>
      spawnSync(HOOKGATE_BIN, ["marks", "--json"], { env, encoding: "utf8" })
        .stdout.split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    /** Calls the page's API, as another tab would. */
    async api(method, path, body) {
      const headers = {
        authorization: `Bearer ${url.split("=")[1]}`,
        "content-type": "application/json",
      };
      const response = await fetch(`${origin}/api/${path}`, {
        method,
        headers,
        body: JSON.stringify(body),
      });
      assert.ok(response.ok, await response.clone().text());
      return response.json();
    },
    /** Loads a view afresh. */
    async show(route) {
      await page.goto("about:blank");
      await page.goto(`${origin}/#/${route}`);
      await page.locator("main > *").first().waitFor();
    },
    shoot: (name, options) =>
      page.screenshot({ path: join(HOOKGATE_SCREENSHOTS, `${name}.png`), ...options }),
  };
}
