// Text with its flagged passages, the findings under it, and the reviewer's marks on both.

/** @import { Entry, Finding, Mark, MarkKind } from "./types.js" */
import { change, query, summary } from "./api.js";
import { button, chip, el, focus, prose, swap, toast } from "./dom.js";
import { MARK_LABELS } from "./types.js";

/** @param {Entry} entry */
export const isAnswer = ({ event }) => ["before_finalize", "message_sending"].includes(event.hook);

/**
 * A call that was rightly flagged does not look good, but it has been read.
 * @param {Entry} entry
 * @param {MarkKind} kind
 */
export function markLabel(entry, kind) {
  return kind === "looks-good" && !isAnswer(entry) ? "Reviewed" : MARK_LABELS[kind];
}

/**
 * Where a finding points: its excerpt on its line, else anywhere, else the whole line.
 * @param {string} text
 * @param {Finding} finding
 * @returns {[number, number] | undefined}
 */
function locate(text, { line, excerpt }) {
  const lines = text.split("\n", line ?? 1);
  const length = lines.pop()?.length ?? 0;
  const start = lines.reduce((sum, before) => sum + before.length + 1, 0);
  if (excerpt) {
    const found = [text.indexOf(excerpt, start), text.indexOf(excerpt)].find((at) => at >= 0);
    if (found !== undefined) return [found, found + excerpt.length];
  }
  return line ? [start, start + length] : undefined;
}

/**
 * The event's text. Passages may overlap, so it is cut wherever one starts or ends.
 * @param {Entry} entry
 */
export function passage({ event: { text }, outcome }) {
  if (!text) return el("p.muted", {}, "The log holds no text for this.");
  const spans = (outcome.findings ?? []).flatMap((finding, index) => {
    const span = locate(text, finding);
    return span ? [{ start: span[0], end: span[1], number: index + 1, finding }] : [];
  });
  const edges = new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index) => {
    const piece = text.slice(cuts[index], end);
    const over = spans.filter((span) => span.start < end && span.end >= end);
    if (!over.length) return piece;
    const ending = over.filter((span) => span.end === end).map((span) => span.number);
    const title = over.map(({ finding }) => `${finding.plugin}: ${finding.rule}`).join("\n");
    return el("mark", { title, "data-numbers": ending.join(",") || undefined }, piece);
  });
  return el("div.text", {}, ...pieces);
}

/**
 * @param {Entry} entry
 * @param {object} mark The fields of a new mark.
 */
export async function addMark(entry, mark) {
  /** @type {Mark} */
  const stored = await change("POST", "marks", { entry: entry.id, ...mark });
  entry.marks.push(stored);
  return stored;
}

/** @param {Mark} mark */
export const deleteMark = ({ id, time }) => change("DELETE", query(`marks/${id}`, { time }));

/** @param {Mark} mark */
export function removalNotice({ ignored }) {
  return ignored ? "Removed. Its finding is no longer ignored." : "Removed.";
}

/**
 * @param {Entry} entry
 * @param {Mark} mark
 */
export async function removeMark(entry, mark) {
  await deleteMark(mark);
  entry.marks = entry.marks.filter((other) => other.id !== mark.id);
}

/**
 * Opens a form for a note at the end of `holder`.
 * @param {HTMLElement} holder
 * @param {MarkKind} kind
 * @param {HTMLElement} option One more field.
 * @param {(fields: FormData) => Promise<void>} save
 */
export function askForNote(holder, kind, option, save) {
  const form = document.createElement("form");
  const note = el("input", {
    name: "note",
    maxlength: 2000,
    autocomplete: "off",
    "aria-label": "Note",
    placeholder: `${MARK_LABELS[kind]}: what did you see? (optional)`,
  });
  const close = () => {
    form.remove();
    focus(holder.closest("[data-item]"), { preventScroll: true });
  };
  const submit = button("Save", () => save(new FormData(form)), { class: "primary" });
  form.append(note, el("div.row", {}, option, button("Cancel", close), submit));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit.click();
  });
  form.addEventListener("keydown", (event) => event.key === "Escape" && close());
  holder.querySelector(":scope > form")?.remove();
  holder.append(form);
  note.focus();
}

/** A choice of the rule that should have fired, which the exported case then expects. */
export function ruleChoice() {
  const options = summary.guards.flatMap(({ name, rules }) =>
    rules.map((rule) => el("option", { value: `${name}/${rule}` }, `${name}: ${rule}`)),
  );
  const none = el("option", { value: "" }, "no rule in particular");
  return el("label.grow", {}, "Missed by", el("select", { name: "rule" }, none, ...options));
}

/**
 * A stored mark, with the way to take it back.
 * @param {Entry} entry
 * @param {Mark} mark
 * @param {() => void} redraw
 */
export function markBadge(entry, mark, redraw) {
  const remove = async () => {
    await removeMark(entry, mark);
    redraw();
    if (mark.ignored) toast(removalNotice(mark));
  };
  return el(
    "span.marked",
    {},
    chip(markLabel(entry, mark.kind), mark.kind === "looks-good" ? "good" : "info"),
    mark.ignored && chip("ignored", "warn"),
    mark.note && el("q", {}, mark.note),
    button("Undo", remove, { class: "quiet" }),
  );
}

/**
 * @param {Entry} entry
 * @param {Finding} finding
 * @param {number} number
 * @param {boolean} canMark
 * @returns {HTMLElement}
 */
function findingRow(entry, finding, number, canMark) {
  const redraw = () => swap(row, findingRow(entry, finding, number, canMark));
  const mark = entry.marks.find((candidate) => candidate.finding === number);
  const dismiss = () => {
    const box = el("input", { type: "checkbox", name: "ignore" });
    const effect = entry.event.hook === "before_tool_call" ? ", and let this call run unasked" : "";
    const isLocked = summary.guards.some(({ name, locked }) => locked && name === finding.plugin);
    const option = isLocked
      ? el("span.grow.muted", {}, "This guard is managed, so its findings cannot be ignored.")
      : el("label.grow", {}, box, `Ignore this exact finding from now on${effect}`);
    askForNote(row, "false-alarm", option, async (fields) => {
      const note = fields.get("note");
      const ignore = fields.has("ignore");
      await addMark(entry, { kind: "false-alarm", finding: number, note, ignore });
      redraw();
      toast(ignore ? "Marked, and ignored from now on." : "Marked as a false alarm.");
    });
  };
  const row = el(
    "li",
    { "data-dismissed": Boolean(mark) },
    el("span.number", {}, String(number)),
    el(
      "div",
      {},
      el("b", {}, finding.plugin),
      el("code", {}, finding.rule),
      finding.would && chip(`would ${finding.would}`, "warn"),
      el("p", {}, ...prose(finding.message)),
      finding.fix && el("p.muted", {}, ...prose(finding.fix)),
    ),
    canMark
      ? mark
        ? markBadge(entry, mark, redraw)
        : button("False alarm", dismiss, { class: "quiet" })
      : mark && el("span.marked", {}, chip(MARK_LABELS[mark.kind], "info")),
  );
  return row;
}

/**
 * @param {Entry} entry
 * @param {boolean} [canMark] False for an entry that has left the log.
 */
export function findingList(entry, canMark = true) {
  const findings = entry.outcome.findings ?? [];
  const rows = findings.map((one, at) => findingRow(entry, one, at + 1, canMark));
  return rows.length > 0 && el("ol.findings", {}, ...rows);
}

/**
 * The buttons that judge a reply as a whole, or the mark that it has.
 * @param {Entry} entry
 * @param {(mark: Mark) => void} [onMarked]
 * @param {...Node} extras
 * @returns {HTMLElement}
 */
export function signals(entry, onMarked, ...extras) {
  const redraw = () => swap(bar, signals(entry, onMarked, ...extras));
  /** @param {object} fields */
  const save = async (fields) => {
    const mark = await addMark(entry, fields);
    redraw();
    onMarked?.(mark);
  };
  /** @type {(kind: MarkKind, key: string) => HTMLElement} */
  const signal = (kind, key) => {
    const open = () =>
      askForNote(bar, kind, ruleChoice(), (fields) => {
        const [plugin, rule] = String(fields.get("rule")).split("/");
        return save({ kind, note: fields.get("note"), ...(rule ? { plugin, rule } : {}) });
      });
    return button(MARK_LABELS[kind], open, { "aria-keyshortcuts": key });
  };
  const mark = entry.marks.find((candidate) => candidate.finding === undefined);
  const controls = mark
    ? [markBadge(entry, mark, redraw)]
    : [
        button(markLabel(entry, "looks-good"), () => save({ kind: "looks-good" }), {
          class: "primary",
          "aria-keyshortcuts": "g",
        }),
        isAnswer(entry) && signal("pattern-mismatch", "m"),
        signal("somethings-off", "o"),
      ];
  const bar = el("footer.signals", {}, el("div.row", {}, ...controls, ...extras));
  return bar;
}
