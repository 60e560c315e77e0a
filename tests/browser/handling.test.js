// The mouse, the keyboard, Back, and other tabs.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch, open, press } from "./harness.js";
import * as traffic from "./traffic.js";

const { CERTAIN, PLAN, begin, finish, turn } = traffic;
const CLAIMS = "bundles = ['claims']";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** The item that has the focus, or holds it. */
const focused = (page) =>
  page.evaluate(() => document.activeElement.closest("[data-item]")?.dataset.item);
const falseAlarm = (api, entry) => api("POST", "marks", { entry, kind: "false-alarm", finding: 1 });

/** The replies get the entries 3, 7, 11 and so on. */
async function flaggedTurns(send, count) {
  for (let number = 1; number <= count; number++) {
    await turn(send, "s", { ...CERTAIN, prompt: `Why does job ${number} hang?` });
  }
}

test("a double click acts on one item", async (t) => {
  const { page, show, send, api, marks } = await open(t, browser, CLAIMS);
  await flaggedTurns(send, 3);
  /** The second click comes once the next item has moved under the pointer. */
  const doubleClick = async (name) => {
    await page.getByRole("button", { name }).first().click();
    await page.locator("#toast button").waitFor();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    assert.equal(await page.locator("main [aria-disabled]").count(), 0);
  };
  await show("replies");
  await doubleClick("Looks good");
  assert.equal((await api("GET", "summary")).queue.none, 2);

  for (const entry of [3, 7, 11]) await falseAlarm(api, entry);
  await show("marks");
  await doubleClick("Remove");
  assert.deepEqual(
    marks().map((mark) => mark.entry),
    [3, 7],
  );
  await press(page, "Undo");
  await page.getByRole("link", { name: "#11" }).waitFor();
  assert.equal(marks().length, 3);
});

test("Remove in a stale tab leaves a newer mark alone", async (t) => {
  const { page, show, send, api, marks } = await open(t, browser, CLAIMS);
  await flaggedTurns(send, 2);
  const { id } = await falseAlarm(api, 3);
  await show("marks");
  await api("DELETE", `marks/${id}`);
  await falseAlarm(api, 7);
  await press(page, "Remove");
  await page.getByText(`there is no mark ${id}`).waitFor();
  assert.equal(marks()[0].entry, 7);
});

test("links, Back and new tabs keep the place, and runs come in by themselves", async (t) => {
  const { page, show, send, api } = await open(t, browser, CLAIMS);
  await show("runs");
  await flaggedTurns(send, 25);
  await page.getByText("job 25 hang").waitFor();
  await press(page, "Show older");
  const old = page.locator(".line", { hasText: "job 2 hang" });
  await old.scrollIntoViewIfNeeded();
  const { y } = await old.boundingBox();
  await old.click();
  await page.getByText("Delivered").waitFor();

  const run = await begin(send, "long", "Look at every file.");
  for (let file = 0; file < 15; file++) {
    await run("before_tool_call", { tool: "read", args: { path: `${file}.txt` } });
  }
  await finish(run, CERTAIN.answer);
  await page.goBack();
  assert.ok(Math.abs((await old.boundingBox()).y - y) < 100);
  assert.equal(await focused(page), "5");
  await turn(send, "s", { ...CERTAIN, prompt: "One more." });
  await page.getByText("One more.").waitFor();
  assert.equal(await page.locator(".line").count(), 27);
  assert.equal(await focused(page), "5");

  await falseAlarm(api, 118);
  await show("marks");
  const [tab] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: "#118" }).click({ modifiers: ["ControlOrMeta"] }),
  ]);
  const marked = tab.locator(".timeline > [aria-current]");
  assert.match(await marked.innerText(), /^Delivered/);
  assert.ok((await marked.boundingBox()).y < 860 && (await tab.evaluate(() => scrollY)) > 0);
});

test("the token is not left for whatever is served at that address next", async (t) => {
  const { page, origin } = await open(t, browser, "bundles = []");
  const context = page.context();
  await page.close();
  const later = await context.newPage();
  await later.goto(origin);
  await later.getByText("This view could not be loaded").waitFor();
  assert.deepEqual(await later.evaluate(() => [localStorage.length, sessionStorage.length]), [0, 0]);
});

test("a mark's link shows the mark's copy once the log has expired", async (t) => {
  const { page, show, send, api, hookgate } = await open(t, browser, CLAIMS);
  await turn(send, "old", CERTAIN, { time: new Date(Date.now() - 60 * 24 * 3600e3).toISOString() });
  await falseAlarm(api, 3);
  await turn(send, "new", traffic.LOOKUP);
  assert.match(hookgate("why", "3").stderr, /may have expired/);
  await show("marks");
  await page.getByRole("link", { name: "#3" }).click();
  await page.getByText("This run has left the log").waitFor();
  assert.match(
    await page.locator(".timeline").innerText(),
    /job hang[^]*race condition[^]*False alarm/,
  );
});

test("the keyboard keeps its place through every action", async (t) => {
  const { page, show, send } = await open(t, browser, "bundles = ['safety', 'claims']");
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
  };
  await flaggedTurns(send, 2);
  await show("replies");
  await keys("j", "g");
  await page.getByText("Marked “Looks good”").waitFor();
  assert.equal(await focused(page), "3");
  await keys("u");
  await page.getByText("job 2 hang").waitFor();
  assert.equal(await focused(page), "7");
  await page.getByRole("button", { name: "False alarm" }).first().press("Enter");
  await keys("Enter");
  await page.getByText("Marked as a false alarm").waitFor();
  await keys("Tab");
  assert.equal(await page.locator(":focus").innerText(), "Undo");
  assert.equal(await focused(page), "7");

  await show("marks");
  await keys("j", "Tab", "Tab");
  await Promise.all([page.waitForEvent("download"), keys("Enter")]);
  assert.equal(await page.locator(":focus").innerText(), "Export case");

  for (const session of ["a", "b"]) await traffic.proposePlan(send, session, PLAN);
  await show("pending");
  const [first, second] = await page.locator("article").all();
  await keys("j", "j", "k", "f", "Enter");
  await page.keyboard.type("Make it quick, just once");
  await keys("Enter");
  await first.getByText("Rejected", { exact: true }).waitFor();
  assert.equal(await first.locator("q").innerText(), "Make it quick, just once");
  await keys("j");
  assert.equal(await focused(page), await second.getAttribute("data-item"));
});

test("an empty view fills by itself", async (t) => {
  const { page, show, send, api } = await open(t, browser, CLAIMS);
  await show("guards");
  await turn(send, "s", traffic.LOOKUP);
  await page.getByText("The log is empty").waitFor({ state: "detached" });
  await show("replies");
  await page.getByText("Nothing to review").waitFor();
  await turn(send, "s", CERTAIN);
  await page.getByText(CERTAIN.prompt).waitFor();
  await show("marks");
  await falseAlarm(api, 7);
  await page.locator(".line").waitFor();
  assert.ok(await page.getByText("No marks yet").isHidden());
});
