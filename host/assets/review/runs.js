// The list of runs, and one run's timeline.

/** @import { Child } from "./dom.js" */
/** @import { Entry, Run, View } from "./types.js" */
import { get } from "./api.js";
import { button, chip, counted, duration, el, empty, heading, href, when } from "./dom.js";
import { findingList, passage, signals } from "./findings.js";
import { metaLine } from "./replies.js";


/** @type {Record<string, string>} */
const TONES = { deny: "bad", ask: "warn", revise: "warn" };

/**
 * A fact or a call's arguments, as short text.
 * @param {unknown} value
 * @returns {string}
 */
function words(value) {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(words).join(", ");
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([name, inner]) => `${name}: ${words(inner)}`)
    .join("\n");
}

/**
 * @param {string} label
 * @param {...Child} content
 */
const folded = (label, ...content) => el("details", {}, el("summary", {}, label), ...content);

/**
 * @param {Entry} entry
 * @returns {[title: string, ...body: Child[]]}
 */
function describe(entry) {
  const { event, outcome } = entry;
  const rewritten = outcome.text && folded("As the model read it", el("pre", {}, outcome.text));
  const notes = outcome.model_notes && folded("Notes for the model", el("pre", {}, outcome.model_notes.join("\n")));
  switch (event.hook) {
    case "before_prompt_build": {
      const sections = (outcome.sections ?? []).map(({ id, text }) =>
        folded(`Section ${id}`, el("pre", {}, text)),
      );
      return [event.sender ? `Prompt from ${event.sender}` : "Prompt", passage(entry), ...sections];
    }
    case "context_file":
      return [`Context file ${event.name ?? ""}`, folded("Text", passage(entry)), rewritten];
    case "before_tool_call":
      return [
        `Call ${event.tool}`,
        words(event.args) && el("pre", {}, words(event.args)),
        outcome.args && el("div", {}, el("b", {}, "Changed to"), el("pre", {}, words(outcome.args))),
        notes,
      ];
    case "after_tool_call":
      return [`Result of ${event.tool}`, event.text && folded("Text", passage(entry)), rewritten, notes];
    case "before_finalize":
      return outcome.verdict === "revise"
        ? ["Answer sent back", passage(entry)]
        : ["Answer accepted", folded("Text", passage(entry))];
    case "message_sending": {
      if (outcome.verdict === "deny") return ["Withheld", passage(entry)];
      const added = outcome.text?.startsWith(event.text ?? "")
        ? el("pre.footer", {}, outcome.text.slice(event.text?.length).trim())
        : outcome.text && el("div", {}, el("b", {}, "Rewritten to"), el("pre", {}, outcome.text));
      return ["Delivered", passage(entry), added];
    }
    case "command":
      return ["Command", passage(entry), outcome.text && el("pre", {}, outcome.text)];
    default:
      return [event.hook === "run_end" ? "Run ended" : "Session ended"];
  }
}

/**
 * @param {Entry} entry
 * @param {string} taintFact
 */
function step(entry, taintFact) {
  const { event, outcome, call, steps } = entry;
  const [title, ...body] = describe(entry);
  const { [taintFact]: taint, ...facts } = outcome.facts ?? {};
  const published = Object.entries(facts).filter(([, value]) => words(value));
  const micros = steps.reduce((sum, one) => sum + one.micros, 0);
  const times = steps.map((one) => `${one.plugin} (${one.mode}): ${duration(one.micros)}`);
  const isCall = event.hook === "before_tool_call";
  const head = el(
    "div.row",
    {},
    el("h3", {}, title),
    outcome.verdict !== "allow" && chip(outcome.verdict, TONES[outcome.verdict]),
    isCall && call && chip(call.effect),
    isCall && call?.external && chip("external"),
    event.status && chip(event.status, event.status === "error" ? "bad" : undefined),
    event.approval && chip(`approval: ${event.approval}`, "info"),
    el("span.end.muted", { title: times.join("\n") }, `${duration(micros)} · #${entry.id}`),
  );
  return el(
    "li",
    {
      "data-tone": TONES[outcome.verdict] ?? (taint ? "taint" : undefined),
      "data-hook": event.hook,
    },
    head,
    ...body,
    published.length > 0 &&
      el(
        "div.row",
        {},
        ...published.map(([name, value]) => chip(`${name}: ${words(value)}`, "info")),
      ),
    Boolean(taint) &&
      el("div.taint", {}, el("b", {}, "The session is tainted by"), el("pre", {}, words(taint))),
    outcome.error && el("p.reason", {}, outcome.error),
    outcome.reason && folded("What the agent was told", el("pre", {}, outcome.reason)),
    findingList(entry),
    event.hook === "message_sending" && signals(entry),
  );
}

/** @param {string} id Any entry of the run. */
async function timeline(id) {
  /** @type {{entries: Entry[], truncated: boolean, taint_fact: string, tainted_by?: Entry}} */
  const run = await get(`runs/${encodeURIComponent(id)}`);
  const { entries, truncated, taint_fact: taintFact, tainted_by: source } = run;
  const [first] = entries;
  const about = [first.event.trigger, first.event.model].map(
    (word) => !!word && el("span", {}, word),
  );
  const earlier =
    source &&
    el(
      "div.taint",
      {},
      el("b", {}, "The session was already tainted by"),
      el("pre", {}, words(source.outcome.facts?.[taintFact])),
      el("a", { href: href("runs", { entry: source.id }) }, "See that run, ", when(source.time)),
    );
  return [
    heading(
      "Timeline",
      first.event.run ? `Run ${first.event.run}` : "This event belongs to no known run.",
    ),
    el(
      "section.card",
      {},
      metaLine(first, ...about),
      earlier,
      truncated && el("p.muted", {}, `Only ${entries.length} events of this run are shown.`),
      el("ol.timeline", {}, ...entries.map((entry) => step(entry, taintFact))),
    ),
  ];
}

/** @param {Run} run */
function runRow({ first, calls, stopped, retries, findings }) {
  return el(
    "a.line",
    { href: href("runs", { entry: first.id }) },
    el(
      "div.grow",
      {},
      el("p.one-line", {}, first.prompt || `Run ${first.event.run}`),
      metaLine(first),
    ),
    calls > 0 && chip(counted(calls, "call")),
    retries > 0 && chip(counted(retries, "retry", "retries"), "warn"),
    stopped > 0 && chip(`${stopped} stopped`, "bad"),
    findings > 0 && chip(counted(findings, "finding"), "warn"),
  );
}

/** @type {View} */
export async function runs(route) {
  const entry = route.get("entry");
  if (entry) return timeline(entry);
  const list = el("div.card.lines");
  const older = el("div.more");
  /** @param {string} query */
  const load = async (query) => {
    /** @type {{runs: Run[], next?: number}} */
    const page = await get(`runs${query}`);
    list.append(...page.runs.map(runRow));
    older.replaceChildren(
      page.next ? button("Show older", () => load(`?before=${page.next}`)) : "",
    );
  };
  await load("");
  const nothing = empty(
    "No runs yet",
    "If your agent has been working, ",
    el("code", {}, "hookgate doctor"),
    " says why nothing arrives.",
  );
  const title = heading("Runs", "Each turn, from the prompt to what was delivered.");
  return list.hasChildNodes() ? [title, list, older] : [title, nothing];
}
