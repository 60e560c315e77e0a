import assert from "node:assert/strict";
import { test } from "node:test";
import { TestHost } from "hookgate-sdk/testing";

import guard from "./guard.ts";

test("a placeholder is reported with its line", () => {
  const host = new TestHost();
  const delivery = guard.messageSending("Dear Sam,\nTODO", host.context(guard));
  assert.equal(delivery.notes?.length, 1);
  assert.equal(host.findings[0].line, 2);
});
