/** @import { Context, ToolCall } from "hookgate-sdk" */
import { defineGuard } from "hookgate-sdk";

/** @param {ToolCall} call */
function describe(call) {
  return [
    call.tool,
    call.effect,
    ...(call.external ? ["external"] : []),
    ...(call.intent === null ? [] : [`intent=${call.intent}`]),
    ...call.tags.map((tag) => `tag=${tag}`),
    ...call.hosts.map((host) => `host=${host}`),
    ...call.paths.map((p) => `path=${p.path}:${p.access}:${p.inWorkspace ? "inside" : "outside"}`),
    ...call.controls.map((c) => `control=${c.argument}:${c.kind}:${c.value}`),
    ...call.segments.map((s) => `segment=${s.argv}:${s.effect}`),
  ].join(" ");
}

/** @param {Context} cx */
function fields(cx) {
  const [[added], [, last], cluster] = [cx.addedText(), cx.commands(), cx.kubernetes()];
  return [
    `added=${added.path}:${added.text}`,
    `last=${last.name}:${last.kubernetes?.context}`,
    `cluster=${cluster?.context}:${cluster?.namespace}`,
    `branch=${cx.repository()?.pushBranch ?? "none"}`,
    `temporary=${cx.folders().temporary[0]}`,
  ].join(" ");
}

/**
 * @param {string} text
 * @param {Context} cx
 */
function reportHits(text, cx) {
  const hits = cx.patterns.find(["@[a-z]+", "#[0-9]+"], text);
  if (hits.length === 0) return;
  for (const hit of hits) {
    cx.report({ rule: "hit", message: "A hit.", line: hit.line, excerpt: hit.text, fix: "the fix" });
  }
  const places = hits.map((hit) => `pattern ${hit.pattern} at ${text[hit.start]}`);
  const groups = cx.patterns.captures("#(x)?([0-9]+)", text).map((group) => group ?? "none");
  return { notes: [places.join(", "), `groups ${groups}`] };
}

export default defineGuard({
  name: "probe",
  version: "0.1.0",
  summary: "Uses every hook and import",
  onError: "closed",
  rules: ["echo", "hit"],
  commands: { "probe WHAT": "Shows what the guard sees" },
  settings: { greeting: "hello" },

  check(settings, patterns) {
    patterns.find([settings.greeting], "");
  },

  beforePromptBuild(text, cx) {
    cx.run.publish("prompt", text);
    cx.session.set("kept", text);
    cx.session.set("gone", 1);
    cx.session.remove("gone");
    cx.store.set("shared", true);
    return [
      { id: "greeting", text: cx.settings.greeting, placement: "stable" },
      { id: "echo", text },
    ];
  },

  contextFile: (name, text) => (text ? `${name}: ${text}` : undefined),

  beforeToolCall(call, cx) {
    const objection = { rule: "echo", message: describe(call), fix: "the fix" };
    if (cx.field("reasoning") === "ask") return { ask: objection };
    if (cx.field("reasoning") === "deny") return { deny: objection };
    if (cx.field("reasoning") === "fields") cx.tellModel(fields(cx));
    if (cx.field("reasoning") === "change") {
      cx.changeArguments({ ...Object(cx.args()), [String(cx.commandArgument())]: 'echo "é"' });
      cx.tellModel("changed");
    }
  },

  afterToolCall(call, status, text, cx) {
    if (text === "tell") cx.tellModel("told");
    return status === "ok" ? undefined : `${call.tool} ${status}: ${text}`;
  },

  beforeFinalize(text, cx) {
    if (text !== "draft") return;
    return { rule: "echo", message: "A draft.", instruction: `attempt ${cx.attempt()}`, budget: 2 };
  },

  messageSending(text, cx) {
    const [earlier] = cx.findingsSoFar();
    if (earlier) return { notes: [`after ${earlier.guard}/${earlier.rule}`] };
    if (text === "withhold") return { deny: { rule: "echo", message: "Withheld." } };
    if (text === "rewrite") return { rewrite: "new text", resume: "Go on." };
    if (text === "crash") {
      console.log("about to crash");
      throw new Error("the probe crashed");
    }
    return reportHits(text, cx);
  },

  command(_usage, what, cx) {
    if (what === "context") {
      const company = cx.holds("attended") ? "attended" : "alone";
      const event = `model=${cx.field("model")} time=${cx.time()} mode=${cx.mode()}`;
      return { text: `${event} ${company} fact=${cx.fact("other.colour")}`, resume: "Go on." };
    }
    if (what === "state") {
      const keys = `run=${cx.run.keys()} session=${cx.session.keys()} store=${cx.store.keys()}`;
      return { text: `${keys} kept=${cx.session.get("kept")}` };
    }
    const [[prompt], [call]] = [cx.ledger.prompts(), cx.ledger.calls()];
    const [seen] = cx.ledger.sightings("email", "ann@example.org");
    const words = [
      `prompt=${prompt.role}:${prompt.sender}:${prompt.text}`,
      `call=${call.facts.tool}:${call.verdict}:${call.status}`,
      `seen=${seen.origin} horizon=${cx.ledger.horizon()}`,
    ];
    return { text: words.join(" ") };
  },
});
