// The queue of replies, by tier.

/** @import { Entry, Mark, View } from "./types.js" */
import { get, summary } from "./api.js";
import { button, chip, el, empty, heading, href, tabs, toast, when } from "./dom.js";
import { findingList, passage, removeMark, signals } from "./findings.js";
import { MARK_LABELS } from "./types.js";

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
 * Where and when something happened.
 * @param {Entry} entry
 * @param {...(Node | false)} more
 */
export function metaLine({ time, event: { agent, channel, session } }, ...more) {
  const places = [agent, channel, session].map((place) => place && el("span", {}, place));
  return el("div.meta", {}, when(time), ...places, ...more);
}

/**
 * @param {Entry} entry
 * @param {boolean} staysWhenMarked
 * @returns {HTMLElement}
 */
function card(entry, staysWhenMarked) {
  /** @param {Mark} mark */
  const leave = (mark) => {
    const gap = el("div", { hidden: true });
    const cards = [...document.querySelectorAll("article")];
    const at = cards.indexOf(article);
    (cards[at + 1] ?? cards[at - 1])?.focus();
    article.replaceWith(gap);
    toast(`Marked “${MARK_LABELS[mark.kind]}”.`, async () => {
      await removeMark(entry, mark);
      gap.replaceWith(card(entry, staysWhenMarked));
    });
  };
  const timeline = el(
    "a.end",
    { href: href("runs", { entry: entry.id }), "aria-keyshortcuts": "t" },
    "Timeline →",
  );
  const withheld = entry.outcome.verdict === "deny" && chip("withheld", "bad");
  const article = el(
    "article.card",
    { tabindex: 0 },
    metaLine(entry, withheld, el("span.end", {}, `#${entry.id}`)),
    entry.prompt && el("h2.prompt", {}, entry.prompt),
    passage(entry),
    findingList(entry),
    signals(entry, staysWhenMarked ? undefined : leave, timeline),
  );
  return article;
}

/** New replies wait behind a button, so that nothing moves under the reader. */
function offerNewer() {
  const offer = document.querySelector("#newer");
  const newest = summary.newest[offer?.getAttribute("data-tier") ?? ""] ?? 0;
  offer?.toggleAttribute("hidden", newest <= Number(offer.getAttribute("data-newest")));
}
window.addEventListener("summary", offerNewer);

/** @type {View} */
export async function replies(route) {
  const tier =
    TIERS.find(({ id }) => id === route.get("tier")) ??
    TIERS.find(({ id }) => summary.queue[id]) ??
    TIERS[0];
  const all = route.get("all") === "true";
  const list = el("div.stack.queue");
  const older = el("div.more");
  const newer = button("Show new replies", () => window.dispatchEvent(new Event("hashchange")), {
    id: "newer",
    hidden: true,
    "data-tier": tier.id,
    "data-newest": summary.newest[tier.id] ?? 0,
  });

  /** @param {string} before */
  const load = async (before) => {
    /** @type {{entries: Entry[], next?: number}} */
    const { entries, next } = await get(`replies?tier=${tier.id}&all=${all}${before}`);
    list.append(...entries.map((entry) => card(entry, all)));
    older.replaceChildren(next ? button("Show older", () => load(`&before=${next}`)) : "");
  };
  await load("");

  const choices = TIERS.map(({ id, label, hint }) => ({
    href: href("replies", all ? { tier: id, all: "true" } : { tier: id }),
    current: id === tier.id,
    label: [label, el("small", {}, hint), el("span.count", { "data-count": id })],
  }));
  const toggle = el(
    "a.end",
    { href: href("replies", { tier: tier.id, all: String(!all) }) },
    all ? "Hide reviewed" : "Show reviewed",
  );
  const nothing = empty(
    "Nothing to review",
    "Replies land here as your agent sends them. Tiers come from the ",
    el("code", {}, "practitioner"),
    " bundle; without it, flagged replies are under “No tier”.",
  );
  return [
    heading("Replies", tier.ask),
    el("div.row.bar", {}, tabs(choices), newer, toggle),
    list,
    older,
    nothing,
  ];
}
