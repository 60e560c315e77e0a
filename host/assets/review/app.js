// Routing, the navigation's counts, and the keys.

/** @import { View } from "./types.js" */
import { refresh, summary, takeToken } from "./api.js";
import { el, empty, explain, href } from "./dom.js";
import { guards } from "./guards.js";
import { marks } from "./marks.js";
import { pending } from "./pending.js";
import { replies } from "./replies.js";
import { runs } from "./runs.js";

const POLL_MS = 3000;

/** @type {{name: string, label: string, draw: View}[]} */
const VIEWS = [
  { name: "replies", label: "Replies", draw: replies },
  { name: "pending", label: "Pending", draw: pending },
  { name: "runs", label: "Runs", draw: runs },
  { name: "guards", label: "Guards", draw: guards },
  { name: "marks", label: "Marks", draw: marks },
];

const links = VIEWS.map(({ name, label }) =>
  el("a", { href: href(name) }, label, el("span.count", { "data-count": name })),
);
document.querySelector("nav")?.append(...links);

function drawSummary() {
  const queued = Object.values(summary.queue).reduce((sum, count) => sum + count, 0);
  /** @type {Record<string, number>} */
  const counts = { ...summary.queue, replies: queued, pending: summary.pending };
  for (const badge of document.querySelectorAll("[data-count]")) {
    badge.textContent = String(counts[badge.getAttribute("data-count") ?? ""] || "");
  }
  document.title = `${summary.pending ? `(${summary.pending}) ` : ""}hookgate review`;
  const notices = document.querySelector("#notices");
  if (notices && notices.textContent !== summary.notices.join("")) {
    notices.replaceChildren(...summary.notices.map((notice) => el("p", {}, notice)));
  }
}

let latestRoute = 0;

async function route() {
  takeToken();
  const thisRoute = ++latestRoute;
  const [name, query] = location.hash.slice(2).split("?");
  const view = VIEWS.find((candidate) => candidate.name === name) ?? VIEWS[0];
  await refresh();
  const nodes = await view
    .draw(new URLSearchParams(query))
    .catch((error) => [empty("This view could not be loaded", explain(error))]);
  if (thisRoute !== latestRoute) return;
  links.forEach((link, index) => (link.ariaCurrent = VIEWS[index] === view ? "page" : null));
  document.querySelector("main")?.replaceChildren(...nodes);
  window.scrollTo(0, 0);
  drawSummary();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const focused = document.activeElement;
  if (event.ctrlKey || event.metaKey || event.altKey || focused?.closest("form")) return;
  const cards = [...document.querySelectorAll("article[tabindex]")];
  const card = focused?.closest("article[tabindex]");
  if (event.key === "j" || event.key === "k") {
    const next = cards[card ? cards.indexOf(card) + (event.key === "j" ? 1 : -1) : 0];
    if (next instanceof HTMLElement) next.focus();
    return;
  }
  const control = card?.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (control instanceof HTMLElement && !event.repeat) {
    event.preventDefault();
    control.click();
  }
}

/** Each refresh waits for the last, so that a slow store gets no backlog. */
function poll() {
  window.setTimeout(() => refresh().then(poll), POLL_MS);
}

window.addEventListener("summary", drawSummary);
window.addEventListener("hashchange", route);
window.addEventListener("keydown", onKey);
await route();
poll();
