// What each guard has done lately: the evidence for or against `enforce`.

/** @import { FindingCounts, GuardReport, Report, View } from "./types.js" */
import { get } from "./api.js";
import { chip, counted, duration, el, heading, href, svg, tabs } from "./dom.js";

const RANGES = [
  { days: "1", label: "24 hours" },
  { days: "7", label: "7 days" },
  { days: "30", label: "30 days" },
];
const HEIGHT = 100;

/**
 * @param {number} part
 * @param {number} whole
 */
function share(part, whole) {
  if (!whole) return "–";
  return part > 0 && part * 100 < whole ? "<1%" : `${Math.round((100 * part) / whole)}%`;
}

/**
 * @param {GuardReport} guard
 * @param {Report} report
 */
function chart({ name, buckets }, { start, bucket_seconds: seconds }) {
  const peak = Math.max(...buckets.map(({ findings }) => findings));
  /** @type {Intl.DateTimeFormatOptions} */
  const format = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  /** @param {number} index */
  const label = (index) =>
    new Date(Date.parse(start) + index * seconds * 1000).toLocaleString([], format);
  /** @type {(index: number, count: number, kind: string) => SVGElement} */
  const bar = (index, count, kind) => {
    const height = (HEIGHT * count) / peak;
    return svg("rect", { class: kind, x: index + 0.12, width: 0.76, y: HEIGHT - height, height });
  };
  const columns = buckets.map(({ findings, false_alarms: dismissed }, index) =>
    svg(
      "g",
      {},
      svg("title", {}, `${label(index)}: ${counted(findings, "finding")}, ${dismissed} false`),
      bar(index, peak, "slot"),
      bar(index, findings, "found"),
      bar(index, dismissed, "false"),
    ),
  );
  const frame = {
    viewBox: `0 0 ${buckets.length} ${HEIGHT}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `Findings of ${name} over time`,
  };
  const axis = [label(0), `peak ${peak}`, "now"].map((text) => el("span", {}, text));
  return el("figure", {}, svg("svg", frame, ...columns), el("figcaption", {}, ...axis));
}

/** @param {[string, FindingCounts]} rule */
function ruleRow([name, { findings, false_alarms: dismissed }]) {
  const cells = [el("code", {}, name), findings.toLocaleString(), share(dismissed, findings)];
  return el("tr", {}, ...cells.map((cell) => el("td", {}, cell)));
}

/**
 * @param {GuardReport} guard
 * @param {Report} report
 */
function card(guard, report) {
  const { total, events } = guard;
  const figures = [
    [`of ${counted(events, "event")} flagged`, share(guard.flagged, events)],
    ["marked false", share(total.false_alarms, total.findings)],
    ["median", events ? duration(guard.median_micros) : "–"],
    ["99th percentile", events ? duration(guard.p99_micros) : "–"],
  ].map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value)));
  const columns = ["Rule", "Findings", "Marked false"].map((name) => el("th", {}, name));
  const rules = Object.entries(guard.rules).map(ruleRow);
  return el(
    "section.card.guard",
    { "aria-label": guard.name },
    el(
      "div.row",
      {},
      el("h2", {}, guard.name),
      chip(guard.mode, guard.mode === "enforce" ? "good" : undefined),
      guard.errors > 0 && chip(counted(guard.errors, "failure"), "bad"),
    ),
    el("p.muted", {}, guard.summary),
    el("dl.figures", {}, ...figures),
    total.findings > 0 && chart(guard, report),
    total.findings > 0 && el("table", {}, el("tr", {}, ...columns), ...rules),
  );
}

/** @type {View} */
export async function guards(route) {
  const range = RANGES.find(({ days }) => days === route.get("days")) ?? RANGES[1];
  /** @type {Report} */
  const report = await get(`guards?days=${range.days}`);
  const choices = RANGES.map(({ days, label }) => ({
    href: href("guards", { days }),
    current: days === range.days,
    label: [label],
  }));
  const legend = el(
    "p.legend.end",
    {},
    report.truncated && chip("newest events only", "warn"),
    el("span.found", {}, "findings"),
    el("span.false", {}, "marked false"),
  );
  const busiestFirst = report.guards.toSorted((a, b) => b.total.findings - a.total.findings);
  return [
    heading(
      "Guards",
      "A guard has earned enforce when you have read its findings and few are false.",
    ),
    el("div.row.bar", {}, tabs(choices), legend),
    el("div.grid", {}, ...busiestFirst.map((guard) => card(guard, report))),
  ];
}
