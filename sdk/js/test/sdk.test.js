import assert from "node:assert/strict";
import { test } from "node:test";

import { defineGuard } from "../src/index.js";
import { TestHost, toolCall } from "../src/testing.js";
import * as values from "../src/values.js";

const guard = defineGuard({ name: "sample", settings: { words: ["a"], limit: 3 } });

test("a misspelt hook is refused", () => {
  assert.throws(() => defineGuard({ name: "x", beforeToolcall() {} }), /`beforeToolcall` is no key/);
});

test("settings lie over the defaults and keep their types", () => {
  const context = (settings) => new TestHost().context(guard, settings);
  assert.deepEqual(context({ limit: 5 }).settings, { words: ["a"], limit: 5 });
  assert.throws(() => context({ limt: 5 }), /`limt` is no setting; known: words, limit/);
  assert.throws(() => context({ words: "b" }), /`words`: expected array, found string/);
  assert.throws(() => context({ words: ["b", 1] }), /`words\[1\]`: expected string/);
});

test("a verdict that is not understood never passes for no objection", () => {
  const objection = { rule: "r", message: "m" };
  for (const verdict of ["deny", false, objection, { deny: true }, Promise.resolve({ deny: objection })]) {
    assert.throws(() => values.permission(verdict), TypeError);
    assert.throws(() => values.delivery(verdict), TypeError);
  }
  assert.equal(values.permission({ ask: objection, deny: objection }).tag, "deny");
});

test("a hit's start is an index of the string", () => {
  const text = "é😀 one\n’Two";
  const hits = new TestHost().context(guard).patterns.find(["(?i)two", "one"], text);
  assert.deepEqual(
    hits.map((hit) => [hit.pattern, hit.line, text.slice(hit.start, hit.start + 3)]),
    [[1, 1, "one"], [0, 2, "Two"]],
  );
});

test("the ledger gives the newest entries, or the page after a cursor", () => {
  const host = new TestHost();
  for (const tool of ["a", "b", "c"]) host.addCall(toolCall(tool, "read", { tags: [tool] }));
  const tools = (query) => host.context(guard).ledger.calls(query).map((call) => call.facts.tool);
  assert.deepEqual(tools({ limit: 2 }), ["b", "c"]);
  assert.deepEqual(tools({ after: 0, limit: 2 }), ["a", "b"]);
  assert.deepEqual(tools({ tag: "b" }), ["b"]);
  assert.throws(() => tools({ tags: "b" }), /`tags` is no key of a query/);
});

test("state is JSON, kept by scope from call to call", () => {
  const host = new TestHost();
  host.context(guard).session.set("seen", { half: "😀".slice(0, 1) });
  assert.deepEqual(host.context(guard).session.get("seen"), { half: "\uFFFD" });
  assert.equal(host.context(guard).run.get("seen"), undefined);
  assert.throws(() => host.context(guard).run.set("seen", undefined), /must be JSON/);
});

test("a change and a note reach the host, and a change must be an object", () => {
  const host = new TestHost();
  const cx = host.context(guard);
  cx.changeArguments({ command: "ls" });
  cx.tellModel("Listed.");
  assert.deepEqual([host.changedArguments, host.modelNotes], [{ command: "ls" }, ["Listed."]]);
  assert.throws(() => cx.changeArguments("ls"), /must be an object/);
  assert.throws(() => defineGuard({ name: "x", onError: "shut" }), /"open" or "closed"/);
});

test("a field's keys are in camel case, but for a remote's name", () => {
  const host = new TestHost();
  const cx = host.context(guard);
  assert.deepEqual([cx.repository(), cx.commands(), cx.addedText()], [undefined, [], []]);
  host.fields.repository = JSON.stringify({ push_branch: "main", remotes: { my_fork: "url" } });
  assert.deepEqual(cx.repository(), { pushBranch: "main", remotes: { my_fork: "url" } });
});
