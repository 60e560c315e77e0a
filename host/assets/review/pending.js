// Plans and tool calls that wait for the owner.

/** @import { Pending, View } from "./types.js" */
import { change, get } from "./api.js";
import { button, chip, el, empty, heading, toast } from "./dom.js";

/**
 * Shows a call's arguments as JSON, so that text inside one cannot pass for another argument.
 * @param {string} json Cut off if it was long.
 */
function callArguments(json) {
  const warning = "Only the start is shown. Read the rest under Runs before you approve.";
  return [el("pre", {}, json), json.endsWith("…") && el("p.reason", {}, warning)];
}

/** @param {Pending} item */
function card(item) {
  const feedback = document.createElement("input");
  feedback.maxLength = 2000;
  feedback.className = "grow";
  feedback.ariaLabel = "Feedback";
  feedback.placeholder = "Feedback for the agent, if you reject";
  /** @param {boolean} approve */
  const answer = async (approve) => {
    /** @type {{reply: string}} */
    const { reply } = await change("POST", "pending", {
      id: item.id,
      approve,
      feedback: feedback.value,
    });
    controls.replaceChildren(
      approve ? chip("Approved", "good") : chip("Rejected", "bad"),
      el("span.muted", {}, "The agent learns of it with its next turn."),
    );
    article.toggleAttribute("data-answered", true);
    toast(reply);
  };
  const controls = el(
    "div.row",
    {},
    feedback,
    button("Reject", () => answer(false), { class: "danger" }),
    button("Approve", () => answer(true), { class: "primary" }),
  );
  const article = el(
    "article.card",
    { "data-id": item.id },
    el(
      "div.meta",
      {},
      el("span", {}, item.agent),
      el("span", {}, item.session),
      item.code && el("code.end", {}, item.code),
    ),
    el("h2", {}, item.kind === "plan" ? "Plan" : `Call ${item.tool}`),
    item.reason && el("p.reason", {}, item.reason),
    ...(item.kind === "plan" ? [el("div.text", {}, item.text)] : callArguments(item.text)),
    el("footer.signals", {}, controls),
  );
  return article;
}

/**
 * Adds new items at the end and greys out those that are gone. Nothing moves, so a click meant for
 * one item cannot land on another.
 * @param {Element} list
 */
async function update(list) {
  /** @type {Pending[]} */
  const items = await get("pending");
  const shown = [...list.querySelectorAll("article:not([inert], [data-answered])")];
  for (const article of shown) {
    article.toggleAttribute(
      "inert",
      !items.some(({ id }) => id === article.getAttribute("data-id")),
    );
  }
  const ids = new Set(shown.map((article) => article.getAttribute("data-id")));
  list.append(...items.filter(({ id }) => !ids.has(id)).map(card));
}

window.addEventListener("summary", () => {
  const list = document.querySelector("#pending");
  // The summary's notice already says when the server does not answer.
  if (list) update(list).catch(() => {});
});

/** @type {View} */
export async function pending() {
  const list = el("div.stack.queue", { id: "pending" });
  await update(list);
  return [
    heading("Pending", "Your answer counts as the owner's command in that conversation."),
    list,
    empty("Nothing waits for you", "Plans, and calls that need an approval code, appear here."),
  ];
}
