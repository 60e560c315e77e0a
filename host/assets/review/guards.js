// What each guard has done lately: the evidence for or against `enforce`.

/** @import { GuardReport, Report, View } from "./types.js" */
import { get, summary } from "./api.js";
import {
  chip,
  counted,
  duration,
  el,
  figures,
  folded,
  heading,
  href,
  prose,
  share,
  svg,
  tabs,
} from "./dom.js";
import { firstSteps } from "./start.js";

const RANGES = [
  { days: "1", label: "24 hours" },
  { days: "7", label: "7 days" },
  { days: "30", label: "30 days" },
];
const HEIGHT = 100;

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

/**
 * @param {GuardReport} guard
 * @param {string} days
 */
function ruleTable({ name: guard, rules, read_by_rule: read }, days) {
  const rows = Object.entries(rules).map(([rule, { findings, false_alarms: dismissed }]) => {
    const link = { href: href("replies", { guard, rule, days, all: "true" }) };
    const counts = [findings, read[rule]].map((count) => count.toLocaleString());
    const cells = [el("a", link, el("code", {}, rule)), ...counts, share(dismissed, read[rule])];
    return el("tr", {}, ...cells.map((cell) => el("td", {}, cell)));
  });
  const columns = ["Rule", "Findings", "Read", "False"].map((name) => el("th", {}, name));
  return el("table", {}, el("tr", {}, ...columns), ...rows);
}

/**
 * @param {GuardReport} guard
 * @param {Report} report
 */
function howToEnforce({ enforce, has_overrides: hasOverrides }, { config }) {
  const trial =
    "To see first which logged decisions would change, edit a copy and run " +
    "`hookgate replay --log --diff --config COPY`.";
  return folded(
    "Switch to enforce",
    el("p", {}, "Set this in ", el("code", {}, config), ". It applies once you save the file."),
    el("pre", {}, enforce),
    hasOverrides && el("p", {}, "Where one of its overrides matches, that still sets the mode."),
    el("p", {}, ...prose(trial)),
  );
}

/**
 * @param {GuardReport} guard
 * @param {Report} report
 * @param {string} days
 */
function card(guard, report, days) {
  const { name, total, read } = guard;
  const rates = Object.entries(guard.rates).map(([kind, { checked, flagged }]) => [
    `of ${counted(checked, kind)} flagged`,
    share(flagged, checked),
  ]);
  const review = [
    [`of ${counted(total.findings, "finding")} read`, read.toLocaleString()],
    ["of those marked false", share(total.false_alarms, read)],
  ];
  const unread = total.findings - read;
  const link = el(
    "a.end",
    { href: href("replies", { guard: name, days, all: unread ? undefined : "true" }) },
    `${unread ? `Read ${counted(unread, "finding")}` : "See its findings"} →`,
  );
  const latency = `median ${duration(guard.median_micros)}, 99th percentile ${duration(guard.p99_micros)}`;
  return el(
    "section.card.guard",
    { "aria-label": name, tabindex: -1, "data-item": name },
    el(
      "div.row",
      {},
      el("h2", {}, name),
      chip(guard.mode, guard.mode === "enforce" ? "good" : undefined),
      guard.errors > 0 && chip(counted(guard.errors, "failure"), "bad"),
      total.findings > 0 && link,
    ),
    el("p.muted", {}, ...prose(guard.summary)),
    rates.length > 0
      ? figures([...rates, ...(total.findings ? review : [])])
      : el("div.muted", {}, "It has checked nothing in this period."),
    total.findings > 0 && chart(guard, report),
    total.findings > 0 && ruleTable(guard, days),
    rates.length > 0 && el("div.meta", {}, `Time for each event: ${latency}`),
    guard.mode !== "enforce" && howToEnforce(guard, report),
  );
}

/** @type {View} */
export async function guards(visit) {
  const title = heading(
    "Guards",
    "A guard has earned enforce when you have read its findings and few are false.",
  );
  const range = RANGES.find(({ days }) => days === visit.route.get("days")) ?? RANGES[1];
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
    title,
    ...(summary.latest === null ? [firstSteps(visit)] : []),
    el("div.row.bar", {}, tabs(choices), legend),
    el("div.grid", {}, ...busiestFirst.map((guard) => card(guard, report, range.days))),
  ];
}
