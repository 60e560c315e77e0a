// What the page tells the owner, and what follows from their decisions.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch, open, press } from "./harness.js";
import * as traffic from "./traffic.js";

const { CERTAIN, PLAN, begin, stopInstall, turn } = traffic;
const BY_CODE = { can_ask: false };

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const words = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");
const nextPrompt = async (send, session) =>
  JSON.stringify((await send({ hook: "before_prompt_build", session, text: "Go on." })).sections);

test("a guard's card leads through its findings to the line that enforces it", async (t) => {
  const { page, show, send, home } = await open(
    t,
    browser,
    "[plugins.certainty]\nmode = 'observe'",
  );
  for (const session of ["a", "b", "c"]) await turn(send, session, CERTAIN);
  await turn(send, "d", traffic.LOOKUP);
  const card = page.getByLabel("certainty", { exact: true });
  const figures = () => card.locator(".figures div").allTextContents();
  await show("guards");
  assert.deepEqual(await figures(), [
    "of 4 answers flagged75%",
    "of 3 findings read0",
    "of those marked false–",
  ]);

  await card.getByRole("link", { name: "Read 3 findings" }).click();
  await page.getByText("What certainty has flagged").waitFor();
  assert.equal(await page.locator("article").count(), 3);
  await press(
    page.locator(".findings li", { hasText: "unsupported-certainty" }).first(),
    "False alarm",
  );
  await press(page, "Save");
  await page.getByText("Marked as a false alarm").waitFor();
  await press(page.locator("article").nth(1), "Looks good");
  await page.getByText("Marked “Looks good”").waitFor();
  await page.goBack();
  await card.getByRole("link", { name: "Read 1 finding" }).waitFor();
  assert.deepEqual((await figures()).slice(1), ["of 3 findings read2", "of those marked false50%"]);
  await card.getByText("Switch to enforce").click();
  assert.ok((await words(card)).includes(`${home}/hookgate.toml`));
  assert.equal(await card.locator("pre").innerText(), '[plugins.certainty]\nmode = "enforce"');

  await stopInstall(send, "e", traffic.INSTALL.args.command);
  await show("replies");
  await page.getByLabel("Guard", { exact: true }).selectOption("content-gate");
  await page.getByText("Call exec").waitFor();
  await press(page, "Reviewed");
  await page.getByText("Nothing to review").waitFor();
});

test("a pending call is readable in full, and its approval reaches the agent with the feedback", async (t) => {
  const { page, show, send } = await open(t, browser);
  const command = `stockctl sync --note '${"pelican ".repeat(400)}THE-END'`;
  const { call } = await stopInstall(send, "s", command, BY_CODE);
  await show("pending");
  const reason = page.locator(".reason").first();
  assert.doesNotMatch(await reason.innerText(), /`|external_content_gate/);
  assert.match(await reason.locator("code").first().innerText(), /^stockctl sync/);
  const [time, deadline] = await page
    .locator("article time")
    .evaluateAll((all) => all.map((one) => Date.parse(one.dateTime)));
  assert.equal(deadline - time, 3600e3);

  await page.getByRole("link", { name: "Read the whole call" }).click();
  assert.match(await page.locator(".timeline > [aria-current]").innerText(), /THE-END/);
  await page.goBack();
  await page.getByLabel("Feedback").fill("Then stop there");
  await press(page, "Approve");
  await page.getByText("It is then told to repeat the call").waitFor();
  assert.match(await nextPrompt(send, "s"), /Make exactly the same call again.*Then stop there/);
  assert.equal(
    (await send({ hook: "before_tool_call", session: "s", cwd: "/srv/shop", ...call })).verdict,
    "allow",
  );
});

test("a plan is approved with a change, and one that timed out takes no answer", async (t) => {
  const { page, show, send } = await open(t, browser);
  const time = new Date(Date.now() - 3600e3).toISOString();
  await traffic.proposePlan((event) => send({ ...event, time }), "old", PLAN);
  await traffic.proposePlan(send, "new", PLAN);
  await show("pending");
  const [live, late] = await page.locator("article").all();
  assert.match(await words(late), /old.*Timed out.*Ask the agent for the plan again/);
  assert.equal(await late.getByRole("button").count(), 0);
  assert.equal(await page.locator('[data-count="pending"]').innerText(), "1");
  assert.match(await words(live), /Answer by/);

  await live.getByLabel("Feedback").fill("Skip step 2");
  await press(live, "Approve");
  await live.getByText("told to carry out the plan").waitFor();
  assert.match(await nextPrompt(send, "new"), /approved your plan with this change: Skip step 2/);
});

test("runs tell approved calls from stopped ones, and can be filtered", async (t) => {
  const { page, show, send, api } = await open(t, browser);
  await traffic.approveInstall(send, "agent-yes");
  for (const [session, approve] of [
    ["page-yes", true],
    ["page-no", false],
  ]) {
    await stopInstall(send, session, `${session} sync`, BY_CODE);
    await api("POST", "pending", { id: (await api("GET", "pending"))[0].id, approve });
  }
  await stopInstall(send, "unanswered", "otherctl sync");
  await send({ hook: "command", session: "planning", text: "/plan on" });
  await (
    await begin(send, "planning", "Tidy up.")
  )("before_tool_call", traffic.INSTALL);
  await turn(send, "quiet", CERTAIN);

  const fates = async (route) => {
    await show(route);
    const chips = await page.locator(".line .chip").allTextContents();
    return chips.filter((chip) => !/call|finding/.test(chip)).join(", ");
  };
  assert.equal(await fates("runs"), "1 denied, 1 asked, 1 rejected, 1 approved, 1 approved");
  assert.equal(await fates("runs?only=stopped"), "1 denied, 1 asked, 1 rejected");
  assert.equal(await fates("runs?only=asked"), "1 asked, 1 rejected, 1 approved, 1 approved");
  assert.equal(await page.locator(".line").count(), 4);
  await page.getByText("for page-yes").click();
  assert.match(
    await words(page.locator('.timeline > [data-tone="good"]')),
    /Call exec approved.*said yes/,
  );
});

test("an ignore shows under Marks, and does not end in silence", async (t) => {
  const { page, show, send, hookgate, marks } = await open(t, browser, "bundles = ['claims']");
  const isFlagged = async () => Boolean((await turn(send, "s", CERTAIN)).findings);
  await isFlagged();
  hookgate("ignore", "3");
  await show("marks");
  assert.match(await words(page.locator(".line")), /ignored.*Removing the mark ends that/);
  await press(page, "Remove");
  await page.getByText("Its finding is no longer ignored").waitFor();
  await page.getByText("No marks yet").waitFor();
  assert.ok(await isFlagged());
  await press(page, "Undo");
  await page.locator(".line").waitFor();
  assert.ok(!(await isFlagged()));
  await press(page, "Stop ignoring");
  await page.getByText("The mark stays").waitFor();
  assert.ok(await isFlagged());
  assert.equal(marks().length, 1);
});

test("a managed guard's finding can be marked, and no ignore is offered", async (t) => {
  const { page, show, send } = await open(t, browser, "bundles = []", "bundles = ['claims']");
  await turn(send, "s", CERTAIN);
  await show("replies");
  await press(page, "False alarm");
  await page.getByText("This guard is managed").waitFor();
  assert.equal(await page.getByRole("checkbox").count(), 0);
  await press(page, "Save");
  await page.getByText("Marked as a false alarm").waitFor();
});

test("each lasting approval is listed, and can be revoked by itself", async (t) => {
  const { page, show, send, hookgate } = await open(t, browser);
  let sessions = 0;
  const verdict = async (command) =>
    (await stopInstall(send, `s${++sessions}`, command)).outcome.verdict;
  const verdicts = async () => [
    await verdict("stockctl sync"),
    await verdict("shipctl list"),
    await verdict("billctl run"),
  ];
  await show("allowed");
  await traffic.approveInstall(send, "yes");
  await verdict("billctl run");
  assert.equal(hookgate("allow").status, 0);
  assert.deepEqual(await verdicts(), ["allow", "allow", "allow"]);
  await page.getByText("run shipctl list").waitFor();

  await show("allowed");
  assert.match(await words(page.getByLabel("For good")), /run billctl run.*\/srv\/shop/);
  for (const [program, expected] of [
    ["stockctl", ["ask", "allow", "allow"]],
    ["billctl", ["ask", "allow", "ask"]],
  ]) {
    const row = page.locator(".line", { hasText: program });
    await press(row, "Revoke");
    await row.getByText("Revoked").waitFor();
    assert.deepEqual(await verdicts(), expected);
  }
});

test("an audit runs only when asked for, and leaves nothing in the log", async (t) => {
  const { page, show, home, hookgate } = await open(t, browser);
  await show("audit");
  await press(page, "Run the audit");
  await page.getByText("No transcripts were found").waitFor();
  traffic.writeTranscript(home);
  await show("audit");
  await page.getByText("No transcripts were found").waitFor();

  await press(page, "Run the audit");
  await page.getByText("Replayed 1 session").waitFor();
  assert.match(
    await page.locator(".figures").textContent(),
    /of 2 calls stopped50%.*of 1 answer flagged100%/,
  );
  await page.locator("summary", { hasText: "content-gate" }).click();
  await page.locator("pre", { hasText: "curl -d @notes.txt" }).waitFor();
  assert.equal(hookgate("log", "--json").stdout, "");
});
