// The reviewer's marks, each of which can become a case for `plugin test`.

/** @import { Mark, View } from "./types.js" */
import { change, download, get, summary } from "./api.js";
import { button, chip, el, empty, focus, heading, href, swap, toast, when } from "./dom.js";
import { deleteMark, removalNotice } from "./findings.js";
import { MARK_LABELS } from "./types.js";

/**
 * @param {Mark} mark
 * @returns {HTMLElement}
 */
function markRow(mark) {
  const remove = async () => {
    await deleteMark(mark);
    const rows = [...document.querySelectorAll(".line")];
    const at = rows.indexOf(row);
    const gap = el("div", { hidden: true });
    row.replaceWith(gap);
    focus(rows[at + 1] ?? rows[at - 1] ?? document.querySelector("h1"));
    toast(removalNotice(mark), async () => {
      const back = markRow(await change("POST", `marks/${mark.id}/restore`));
      gap.replaceWith(back);
      focus(back);
    });
  };
  const stopIgnoring = async () => {
    swap(row, markRow(await change("DELETE", `marks/${mark.id}/ignore`)));
    toast("This finding is reported again from now on. The mark stays.");
  };
  const exportCase = async () => {
    const name = `${mark.plugin ?? mark.kind}-${mark.id}.cases.toml`;
    const warning = await download(`marks/${mark.id}/case`, name);
    row.querySelector(".reason")?.remove();
    if (warning) row.append(el("p.reason", { role: "alert" }, warning));
  };
  const isLocked = summary.guards.some(({ name, locked }) => locked && name === mark.plugin);
  const effect = isLocked
    ? "The guard is managed, so the ignore does not count."
    : "No longer reported. Removing the mark ends that.";
  const row = el(
    "div.line",
    { tabindex: -1, "data-item": mark.id },
    el(
      "div.grow",
      {},
      el(
        "div.row",
        {},
        chip(MARK_LABELS[mark.kind], mark.kind === "false-alarm" ? "info" : "warn"),
        mark.ignored && chip("ignored", "warn"),
        mark.plugin && el("b", {}, mark.plugin),
        mark.rule && el("code", {}, mark.rule),
      ),
      mark.excerpt && el("p.one-line", {}, mark.excerpt),
      el(
        "div.meta",
        {},
        when(mark.time),
        el(
          "a",
          { href: href("runs", { entry: mark.entry }), "aria-keyshortcuts": "t" },
          `#${mark.entry}`,
        ),
        mark.note && el("q", {}, mark.note),
        mark.ignored && el("span", {}, effect),
      ),
    ),
    mark.ignored && button("Stop ignoring", stopIgnoring),
    button("Export case", exportCase),
    button("Remove", remove, { class: "quiet" }),
  );
  return row;
}

/** @type {View} */
export async function marks(visit) {
  /** @type {() => Promise<Mark[]>} */
  const load = () => get("marks");
  const list = el("div.card.lines.queue", {}, ...(await load()).map(markRow));
  const isEmpty = () => !list.querySelector(".line");
  visit.onRefresh = async () => isEmpty() && (await load()).length && isEmpty() && visit.redraw();
  return [
    heading("Marks", "Export one as a case, and it fails in plugin test until the guard is right."),
    list,
    empty("No marks yet", "False alarms, ignored findings and the two signals are kept here."),
  ];
}
