// What the guards would have done in the agents' past conversations.

/** @import { Audit, AuditReport, Cause, View } from "./types.js" */
import { change, get } from "./api.js";
import { button, chip, counted, el, empty, figures, heading, prose, share, when } from "./dom.js";

const SPANS = [
  { days: "7", label: "The last 7 days" },
  { days: "30", label: "The last 30 days" },
  { days: "", label: "All of them" },
];

/** @param {Cause} cause */
function causeRow({ plugin, rule, cause, count, examples }) {
  const shown = examples.map(({ agent, session, time, subject, message }) =>
    el(
      "div.example",
      {},
      el("div.meta", {}, time && when(time), el("span", {}, agent), el("span", {}, session)),
      el("pre", {}, subject),
      el("p.muted", {}, ...prose(message)),
    ),
  );
  const name = [el("b", {}, plugin), " ", cause ?? el("code", {}, rule)];
  const head = el(
    "summary",
    { "data-item": `${plugin} ${rule} ${cause}` },
    ...name,
    " ",
    chip(count.toLocaleString(), "warn"),
  );
  return el("details.line.cause", {}, head, ...shown);
}

/**
 * @param {string} title
 * @param {Cause[]} causes
 */
function causeList(title, causes) {
  const rows = el("div.card.lines", {}, ...causes.map(causeRow));
  return causes.length > 0 && el("section.stack.group", {}, el("h2", {}, title), rows);
}

/** @param {AuditReport} report */
function findings(report) {
  const caveats = report.caveats.map((caveat) => el("p.reason", {}, caveat));
  if (!report.sessions) {
    const title = report.transcripts
      ? "Nothing to replay in that period"
      : "No transcripts were found";
    const box = empty(title, ...prose("`hookgate audit PATH` reads other places than these."));
    box.append(el("pre.steps", {}, report.searched.join("\n")));
    return [box, ...caveats];
  }
  const agents = Object.entries(report.agents).map(([name, count]) => `${name} ${count}`);
  const totals = el(
    "section.card",
    {},
    el("h2", {}, `Replayed ${counted(report.sessions, "session")} (${agents.join(", ")})`),
    figures([
      [`of ${counted(report.calls, "call")} stopped`, share(report.stopped, report.calls)],
      ["asked", report.asked.toLocaleString()],
      ["denied", report.denied.toLocaleString()],
      [`of ${counted(report.answers, "answer")} flagged`, share(report.flagged, report.answers)],
      ["sent back", report.sent_back.toLocaleString()],
    ]),
    ...caveats,
  );
  const config =
    report.config &&
    el(
      "section.stack.group",
      {},
      el("h2", {}, "To quiet the commonest"),
      el(
        "div.card",
        {},
        el(
          "p",
          {},
          "If you trust what they name, set these in ",
          el("code", {}, report.config_file),
          ".",
        ),
        el("pre", {}, report.config),
      ),
    );
  return [
    totals,
    causeList("Calls that would have been stopped", report.stops),
    causeList("Answers that would have been flagged", report.flags),
    causeList("Noted, without stopping anything", report.other_findings),
    config,
  ];
}

/** @param {Audit} status */
function result({ running, report, error }) {
  if (running) return [empty("The audit is running", "You can use the other views meanwhile.")];
  if (error) return [empty("The audit failed", ...prose(error))];
  if (report) return findings(report);
  const promise =
    "An audit reads your agents' transcripts on the machine that serves this page. It runs none " +
    "of their calls and changes nothing. The result is gone when `hookgate review` stops.";
  return [empty("No transcript has been read", ...prose(promise))];
}

/** @type {View} */
export async function audit(visit) {
  const holder = el("div");
  const time = el("span.end.muted");
  /** @type {Audit} */
  let status = await get("audit");
  const draw = () => {
    holder.replaceChildren(el("div.stack", {}, ...result(status)));
    time.replaceChildren(...(status.started ? ["Started ", when(status.started)] : []));
  };
  draw();
  visit.onRefresh = async () => {
    if (!status.running) return;
    status = await get("audit");
    if (!status.running) draw();
  };

  const span = document.createElement("select");
  span.ariaLabel = "Conversations";
  span.append(...SPANS.map(({ days, label }) => el("option", { value: days }, label)));
  span.value = status.started ? String(status.days ?? "") : "30";
  const start = async () => {
    status = await change("POST", "audit", { days: Number(span.value) || null });
    draw();
  };
  return [
    heading("Audit", "What the guards would have done in your agents' past conversations."),
    el("div.row.bar", {}, span, button("Run the audit", start, { class: "primary" }), time),
    holder,
  ];
}
