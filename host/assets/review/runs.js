// The list of runs, and one run's timeline.

/** @import { Entry, Run, Timeline, View } from "./types.js" */
/** @import { Visit } from "./visit.js" */
import { get, query, summary } from "./api.js";
import { chip, counted, duration, el, empty, folded, heading, href, tabs, when } from "./dom.js";
import { describe, fate, fateChip, metaLine, words } from "./entry.js";
import { findingList, signals } from "./findings.js";
import { firstSteps } from "./start.js";
import { pager, sync } from "./visit.js";

const FILTERS = [
  { only: undefined, label: "All", none: "No runs yet" },
  { only: "asked", label: "Asked", none: "No run has asked about a call" },
  { only: "stopped", label: "Stopped", none: "Nothing has been stopped" },
];

/**
 * Calls `update` whenever the log has grown.
 * @param {Visit} visit
 * @param {() => unknown} update
 */
function follow(visit, update) {
  let seen = summary.latest;
  visit.onRefresh = async () => {
    const { latest } = summary;
    if (latest !== seen) await update();
    seen = latest;
  };
}

/** @param {Entry} entry */
function answerLine({ question }) {
  if (!question) return false;
  if (!question.answer) return el("p.muted", {}, "You were asked. No answer is in the log.");
  const { approved, time } = question.answer;
  return el("p.muted", {}, `You were asked, and said ${approved ? "yes" : "no"}: `, when(time));
}

/**
 * @param {Entry} entry
 * @param {Timeline} run
 */
function step(entry, { taint_fact: taintFact, expired }) {
  const { event, outcome, call, steps } = entry;
  const [title, ...body] = describe(entry);
  const { [taintFact]: taint, ...facts } = outcome.facts ?? {};
  const published = Object.entries(facts).filter(([, value]) => words(value));
  const labels = published.filter(([, value]) => typeof value !== "object");
  const records = published.filter(([, value]) => typeof value === "object");
  const micros = steps.reduce((sum, one) => sum + one.micros, 0);
  const times = steps.map((one) => `${one.plugin} (${one.mode}): ${duration(one.micros)}`);
  const isCall = event.hook === "before_tool_call";
  const head = el(
    "div.row",
    {},
    el("h3", {}, title),
    fateChip(entry),
    isCall && call && chip(call.effect),
    isCall && call?.external && chip("external"),
    event.status && chip(event.status, event.status === "error" ? "bad" : undefined),
    event.approval && chip(`approval: ${event.approval}`, "info"),
    el("span.end.muted", { title: times.join("\n") }, `${duration(micros)} · #${entry.id}`),
  );
  return el(
    "li",
    { "data-tone": fate(entry)?.[1] ?? (taint ? "taint" : undefined), "data-hook": event.hook },
    head,
    ...body,
    isCall && !entry.whole && el("p.reason", {}, "The log does not hold all of this call."),
    answerLine(entry),
    labels.length > 0 &&
      el("div.row", {}, ...labels.map(([name, value]) => chip(`${name}: ${words(value)}`, "info"))),
    ...records.map(([name, value]) => folded(name, el("pre", {}, JSON.stringify(value, null, 2)))),
    Boolean(taint) &&
      el("div.taint", {}, el("b", {}, "The session is tainted by"), el("pre", {}, words(taint))),
    outcome.error && el("p.reason", {}, outcome.error),
    outcome.reason && folded("What the agent was told", el("pre", {}, outcome.reason)),
    findingList(entry, !expired),
    event.hook === "message_sending" && !expired && signals(entry),
  );
}

/**
 * @param {Visit} visit
 * @param {string} id Any entry of the run.
 */
async function timeline(visit, id) {
  const list = el("ol.timeline");
  const load = async () => {
    /** @type {Timeline} */
    const run = await get(`runs/${encodeURIComponent(id)}`);
    sync(
      list,
      run.entries,
      (entry) => [entry.id, entry.question ?? null],
      (entry) => step(entry, run),
    );
    const wanted = list.querySelector(`[data-item="${CSS.escape(id)}"]:not(:first-child)`);
    wanted?.setAttribute("aria-current", "true");
    visit.start = wanted;
    return run;
  };
  follow(visit, load);
  const { entries, truncated, expired, taint_fact: taintFact, tainted_by: source } = await load();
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
      expired && el("p.reason", {}, "This run has left the log. Here is the mark's copy of it."),
      earlier,
      truncated && el("p.muted", {}, `Only ${entries.length} events of this run are shown.`),
      list,
    ),
  ];
}

/** @param {Run} run */
function runRow({ first, calls, asked, approved, rejected, stopped, retries, findings }) {
  const open = asked - approved - rejected;
  const denied = stopped - open - rejected;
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
    approved > 0 && chip(`${approved} approved`, "good"),
    open > 0 && chip(`${open} asked`, "warn"),
    rejected > 0 && chip(`${rejected} rejected`, "bad"),
    denied > 0 && chip(`${denied} denied`, "bad"),
    findings > 0 && chip(counted(findings, "finding"), "warn"),
  );
}

/** @type {View} */
export async function runs(visit) {
  const entry = visit.route.get("entry");
  if (entry) return timeline(visit, entry);
  const title = heading("Runs", "Each turn, from the prompt to what was delivered.");
  if (summary.latest === null) return [title, firstSteps(visit)];

  const filter = FILTERS.find(({ only }) => only === visit.route.get("only")) ?? FILTERS[0];
  const list = el("div.card.lines.queue");
  follow(visit, () => reload());
  const { more, reload } = await pager(
    visit,
    async (before) => {
      /** @type {{runs: Run[], next?: number}} */
      const page = await get(query("runs", { before, only: filter.only }));
      return { items: page.runs, next: page.next };
    },
    (items) => sync(list, items, (run) => [run.first.id, run], runRow),
  );
  const choices = FILTERS.map(({ only, label }) => ({
    href: href("runs", { only }),
    current: only === filter.only,
    label: [label],
  }));
  const nothing = empty(filter.none, "New runs appear here as they happen.");
  return [title, el("div.row.bar", {}, tabs(choices)), list, more, nothing];
}
