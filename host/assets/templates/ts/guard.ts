import { type Delivery, defineGuard } from "hookgate-sdk";

export default defineGuard({
  name: "my-guard",
  version: "0.1.0",
  summary: "Flags placeholders left in a reply",
  rules: ["placeholder"],
  settings: { patterns: [String.raw`\bTODO\b`] },

  check(settings, patterns): void {
    patterns.find(settings.patterns, "");
  },

  messageSending(text, cx): Delivery {
    const message = "A placeholder was left in.";
    let flagged = false;
    for (const { line, text: excerpt } of cx.patterns.find(cx.settings.patterns, text)) {
      if (cx.report({ rule: "placeholder", message, line, excerpt })) flagged = true;
    }
    return { notes: flagged ? ["Unfinished"] : [] };
  },
});
