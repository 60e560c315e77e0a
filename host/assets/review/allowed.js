// The approvals that outlive a conversation, and the way to revoke each.

/** @import { Allowed, View } from "./types.js" */
import { change, get } from "./api.js";
import { button, chip, el, empty, heading, prose, swap, when } from "./dom.js";

/** @param {string} place */
const placeName = (place) => place || "Where no folder is known";

/**
 * A revoked row stays in its place, so that nothing moves under the pointer.
 * @param {string} code
 * @param {string[]} permits
 * @param {HTMLElement} [about]
 */
function permitRow(code, permits, about) {
  const words = () => el("div.grow", {}, ...permits.map((one) => el("p", {}, one)), about);
  const revoke = async () => {
    await change("DELETE", `allowed/${encodeURIComponent(code)}`);
    const attributes = { tabindex: -1, "data-item": code, "data-revoked": true };
    swap(row, el("div.line", attributes, words(), chip("Revoked", "bad")));
  };
  const row = el(
    "div.line",
    { tabindex: -1, "data-item": code },
    words(),
    button("Revoke", revoke, { class: "danger" }),
  );
  return row;
}

/**
 * @param {string} title
 * @param {string} meaning
 * @param {HTMLElement[]} cards
 */
function group(title, meaning, cards) {
  const words = el("div", {}, el("h2", {}, title), el("p.muted", {}, ...prose(meaning)));
  return cards.length > 0 && el("section.stack.group", { "aria-label": title }, words, ...cards);
}

/** @param {number} millis */
const since = (millis) => when(new Date(millis).toISOString());

/** @type {View} */
export async function allowed(visit) {
  /** @type {() => Promise<Allowed>} */
  const load = () => get("allowed");
  const isEmpty = (/** @type {Allowed} */ list) => !list.always.length && !list.remembered.length;
  const list = await load();
  const title = heading("Allowed", "What the agent may do unasked, even after external content.");
  if (isEmpty(list)) {
    visit.onRefresh = async () => isEmpty(await load()) || visit.redraw();
    const advice = "What you approve for a project, or allow with `hookgate allow`, appears here.";
    return [title, empty("Nothing is allowed or remembered", ...prose(advice))];
  }
  const always = list.always
    .toReversed()
    .map(({ code, place, permits, time }) =>
      permitRow(code, permits, el("div.meta", {}, since(time), el("span", {}, placeName(place)))),
    );
  const remembered = list.remembered.toReversed().map(({ place, permits }) => {
    const rows = Object.entries(permits).sort(([, a], [, b]) => a.localeCompare(b));
    return el(
      "div.card.lines",
      {},
      el("h3.line", {}, placeName(place)),
      ...rows.map(([code, permit]) => permitRow(code, [permit])),
    );
  });
  const limits =
    "Revoking also takes an approval from the conversations that are running. " +
    "What the config's `allow` and `grants` permit is not listed.";
  const groups = [
    group(
      "For good",
      "Given with `hookgate allow`. These also hold in scheduled jobs.",
      always.length ? [el("div.card.lines", {}, ...always)] : [],
    ),
    group(
      "Remembered",
      "You said yes to these, or the agent did them before it read external content. " +
        "They hold while you are there.",
      remembered,
    ),
  ];
  return [title, el("div.stack", {}, el("p.reason", {}, ...prose(limits)), ...groups)];
}
