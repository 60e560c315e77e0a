// Plans and tool calls that wait for the owner.

/** @import { Pending, View } from "./types.js" */
import { change, get, summary } from "./api.js";
import { button, chip, el, empty, focus, heading, href, prose, when } from "./dom.js";

/**
 * Shows a call's arguments as JSON, so that text inside one cannot pass for another argument.
 * @param {Pending} item
 */
function callArguments({ text, entry }) {
  const rest = entry
    ? el("a", { href: href("runs", { entry }) }, "Read the whole call")
    : "The log does not hold the rest, so ask the agent for it";
  const warning = el("p.reason", {}, "Only the start is shown. ", rest, " before you approve.");
  return [el("pre", {}, text), text.endsWith("…") && warning];
}

/**
 * A reason starts with its guard and rule, as the agent needs them. A person needs only the guard.
 * @param {string} reason
 */
function reasons(reason) {
  const paragraphs = reason.split("\n\n").map((paragraph) => {
    const [start, guard, rule] = /^(?:hookgate's )?(\S+) \((.+?)\): /.exec(paragraph) ?? [""];
    if (!summary.guards.some(({ name }) => name === guard)) return prose(paragraph);
    return [el("b", { title: rule }, guard), ": ", ...prose(paragraph.slice(start.length))];
  });
  return paragraphs.map((paragraph) => el("p.reason", {}, ...paragraph));
}

/**
 * What happens after an answer. The page cannot start a turn.
 * @param {Pending} item
 * @param {boolean} approve
 */
function nextStep({ kind }, approve) {
  if (kind === "plan") {
    return `Send the agent a message. It is then told to ${approve ? "carry out" : "revise"} the plan.`;
  }
  return approve
    ? "Nothing has run yet. Send the agent a message within an hour. It is then told to repeat the call."
    : "With your next message, the agent is told not to repeat the call.";
}

/**
 * Puts a result in place of a card's controls.
 * @param {Element} article
 * @param {HTMLElement} result
 * @param {string} advice
 */
function close(article, result, advice) {
  const footer = article.querySelector("footer");
  if (footer?.contains(document.activeElement)) focus(article, { preventScroll: true });
  footer?.replaceChildren(el("div.row", { role: "status" }, result, el("span.grow", {}, advice)));
  article.querySelector(".deadline")?.remove();
  article.toggleAttribute("data-closed", true);
}

/**
 * @param {Element} article
 * @param {boolean} timedOut
 */
function lapse(article, timedOut) {
  const isPlan = article.getAttribute("data-kind") === "plan";
  const retry = isPlan
    ? "The tools stay shut. Ask the agent for the plan again."
    : "It was not run.";
  if (timedOut) close(article, chip("Timed out"), retry);
  else close(article, chip("No longer pending"), "It was answered elsewhere, or replaced.");
}

/** @param {Pending} item */
function card(item) {
  const feedback = document.createElement("input");
  feedback.maxLength = 2000;
  feedback.className = "grow";
  feedback.ariaLabel = "Feedback";
  feedback.setAttribute("aria-keyshortcuts", "f");
  feedback.placeholder = "Feedback for the agent. Enter rejects.";
  /** @param {boolean} approve */
  const answer = async (approve) => {
    article.toggleAttribute("data-closed", true);
    try {
      /** @type {{reply: string}} */
      const { reply } = await change("POST", "pending", {
        id: item.id,
        approve,
        feedback: feedback.value,
      });
      const result = approve ? chip("Approved", "good") : chip("Rejected", "bad");
      // A reply's first line says only that it was done.
      close(article, result, [nextStep(item, approve), ...reply.split("\n").slice(1)].join(" "));
      if (feedback.value.trim()) article.append(el("q.muted", {}, feedback.value.trim()));
    } catch (error) {
      article.toggleAttribute("data-closed", false);
      throw error;
    }
  };
  const reject = button("Reject", () => answer(false), { class: "danger" });
  const approve = button("Approve", () => answer(true), { class: "primary" });
  feedback.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing && feedback.value.trim()) reject.click();
    if (key === "Escape") focus(article);
  });
  const timeline = item.entry && {
    href: href("runs", { entry: item.entry }),
    "aria-keyshortcuts": "t",
  };
  const article = el(
    "article.card",
    {
      tabindex: 0,
      "data-item": item.id,
      "data-kind": item.kind,
      "data-time": item.time ?? undefined,
      "data-deadline": item.deadline ?? undefined,
    },
    el(
      "div.meta",
      {},
      item.time && when(item.time),
      el("span", {}, item.agent),
      el("span", {}, item.session),
      item.code && el("code", {}, item.code),
      item.deadline && el("span.end.deadline", {}, "Answer by ", when(item.deadline)),
    ),
    el(
      "div.row",
      {},
      el("h2", {}, item.kind === "plan" ? "Plan" : `Call ${item.tool}`),
      !!timeline && el("a.end", timeline, "Timeline →"),
    ),
    ...(item.reason ? reasons(item.reason) : []),
    ...(item.kind === "plan" ? [el("div.text", {}, item.text)] : callArguments(item)),
    el("footer.signals", {}, el("div.row", {}, feedback, el("div.answers", {}, reject, approve))),
  );
  if (item.timed_out) lapse(article, true);
  return article;
}

/**
 * Adds new items at the end, and closes those that are gone. The order stays, so that a click meant
 * for one item cannot land on another.
 * @param {Element} list
 */
async function update(list) {
  const open = [...list.querySelectorAll("article:not([data-closed])")];
  /** @type {Pending[]} */
  const items = await get("pending?timed_out=true");
  for (const article of open.filter((one) => !one.hasAttribute("data-closed"))) {
    const item = items.find(({ id }) => id === article.getAttribute("data-item"));
    const isLate = Date.parse(article.getAttribute("data-deadline") ?? "") <= Date.now();
    if (!item || item.timed_out) lapse(article, Boolean(item) || isLate);
  }
  // A plan that timed out can be put forward again, and has a later time then.
  const isShown = (/** @type {Pending} */ { id, time }) =>
    [...list.children].some(
      (one) =>
        one.getAttribute("data-item") === id &&
        (!one.hasAttribute("data-closed") || one.getAttribute("data-time") === time),
    );
  list.append(...items.filter((item) => !isShown(item)).map(card));
}

/** @type {View} */
export async function pending(visit) {
  const list = el("div.stack.queue");
  await update(list);
  visit.onRefresh = () => update(list);
  return [
    heading("Pending", "Your answer counts as the owner's command in that conversation."),
    list,
    empty("Nothing waits for you", "Plans, and calls that need an approval code, appear here."),
  ];
}
