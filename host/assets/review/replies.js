// The queue of replies by tier, or of all that one guard has flagged.

/** @import { Entry, Mark, View } from "./types.js" */
/** @import { Visit } from "./visit.js" */
import { get, query, summary } from "./api.js";
import { button, el, empty, focus, heading, href, tabs, toast } from "./dom.js";
import { describe, fateChip, metaLine } from "./entry.js";
import { findingList, isAnswer, markLabel, passage, removeMark, signals } from "./findings.js";
import { firstSteps } from "./start.js";
import { pager } from "./visit.js";

const TIERS = [
  {
    id: "B",
    label: "Tier B",
    hint: "judgment",
    ask: "Is this the right call, and the right frame?",
  },
  { id: "A", label: "Tier A", hint: "accuracy", ask: "Is what it says true?" },
  { id: "none", label: "No tier", hint: "flagged", ask: "Replies with findings and no tier." },
];

/**
 * @param {Entry} entry
 * @param {Visit} visit
 * @returns {HTMLElement}
 */
function card(entry, visit) {
  /** @param {Mark} mark */
  const leave = (mark) => {
    const gap = el("div", { hidden: true });
    const cards = [...document.querySelectorAll("article")];
    const at = cards.indexOf(article);
    article.replaceWith(gap);
    focus(cards[at + 1] ?? cards[at - 1] ?? document.querySelector("h1"));
    toast(`Marked “${markLabel(entry, mark.kind)}”.`, async () => {
      await removeMark(entry, mark);
      const back = card(entry, visit);
      gap.replaceWith(back);
      focus(back);
    });
  };
  const timeline = el(
    "a.end",
    { href: href("runs", { entry: entry.id }), "aria-keyshortcuts": "t" },
    "Timeline →",
  );
  const [title, ...body] = describe(entry);
  const article = el(
    "article.card.reply",
    { tabindex: 0, "data-item": entry.id },
    metaLine(entry, fateChip(entry), el("span.end", {}, `#${entry.id}`)),
    entry.prompt && el("h2.prompt", {}, entry.prompt),
    ...(isAnswer(entry) ? [passage(entry)] : [el("h3", {}, title), ...body]),
    findingList(entry),
    signals(entry, visit.route.get("all") === "true" ? undefined : leave, timeline),
  );
  return article;
}

/** @param {string | undefined} chosen */
function guardChoice(chosen) {
  const names = new Set([...summary.guards.map(({ name }) => name), ...(chosen ? [chosen] : [])]);
  const options = [...names].map((name) => el("option", { selected: name === chosen }, name));
  const select = document.createElement("select");
  select.ariaLabel = "Guard";
  select.append(el("option", { value: "" }, "Any guard"), ...options);
  select.addEventListener("change", () => {
    location.hash = href("replies", { guard: select.value || undefined });
    refocusesChoice = true;
  });
  if (refocusesChoice) select.autofocus = true;
  refocusesChoice = false;
  return select;
}

/** The arrow keys change the choice, and must go on working in the view that this draws. */
let refocusesChoice = false;

/** @type {View} */
export async function replies(visit) {
  if (summary.latest === null)
    return [heading("Replies", "What your agent has said."), firstSteps(visit)];
  const [named, guard, rule, days, all] = ["tier", "guard", "rule", "days", "all"].map(
    (name) => visit.route.get(name) || undefined,
  );
  const tier =
    TIERS.find(({ id }) => id === (named ?? visit.place.tier)) ??
    TIERS.find(({ id }) => summary.queue[id]) ??
    TIERS[0];
  const queue = guard ? { guard, rule, days } : { tier: tier.id };
  const newest = () => (guard ? summary.latest : summary.newest[tier.id]) ?? 0;
  let seen = newest();
  const list = el("div.stack.queue");
  let shown = 0;
  /** @param {number} [before] */
  const fetchPage = async (before) => {
    /** @type {{entries: Entry[], next?: number}} */
    const page = await get(query("replies", { ...queue, all, before }));
    return { items: page.entries, next: page.next };
  };
  const { more } = await pager(visit, fetchPage, (entries) => {
    const cards = entries.slice(shown).map((entry) => card(entry, visit));
    shown = entries.length;
    list.append(...cards);
    return cards;
  });
  if (shown > 0) visit.place.tier = tier.id;

  // New replies wait behind a button, so that nothing moves under the reader.
  const newer = button("Show new replies", visit.redraw, { hidden: true });
  const isEmpty = () => !list.querySelector("article");
  visit.onRefresh = async () => {
    const hasGrown = newest() > seen;
    if (guard) {
      seen = newest();
      const hasNew = hasGrown && isEmpty() && (await fetchPage()).items.length > 0;
      if (hasNew && isEmpty()) visit.redraw();
      return;
    }
    const isElsewhere = !named && !shown && TIERS.some(({ id }) => summary.queue[id]);
    if (isEmpty() && (hasGrown || isElsewhere)) visit.redraw();
    else newer.toggleAttribute("hidden", !hasGrown);
  };

  const choices = TIERS.map(({ id, label, hint }) => ({
    href: href("replies", { tier: id, all }),
    current: !guard && id === tier.id,
    label: [label, el("small", {}, hint), el("span.count", { "data-count": id })],
  }));
  const toggle = el(
    "a.end",
    { href: href("replies", { ...queue, all: all === "true" ? undefined : "true" }) },
    all === "true" ? "Hide reviewed" : "Show reviewed",
  );
  const span = days ? ` in the last ${days === "1" ? "24 hours" : `${days} days`}` : "";
  const flagged = `${guard} has flagged${rule ? ` as ${rule}` : ""}${span}`;
  const nothing = guard
    ? empty("Nothing to review", `There is nothing unread that ${flagged}.`)
    : empty(
        "Nothing to review",
        "Replies land here as your agent sends them. Tiers come from the ",
        el("code", {}, "practitioner"),
        " bundle; without it, flagged replies are under “No tier”.",
      );
  const purpose = guard
    ? `What ${flagged}. Mark the false alarms, then clear each card.`
    : tier.ask;
  return [
    heading("Replies", purpose),
    el("div.row.bar", {}, tabs(choices), guardChoice(guard), newer, toggle),
    list,
    more,
    nothing,
  ];
}
