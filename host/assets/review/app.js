// Routing, and the counts and notices that every view has.

/** @import { View } from "./types.js" */
import { allowed } from "./allowed.js";
import { isAccepted, refresh, summary } from "./api.js";
import { audit } from "./audit.js";
import { button, el, empty, explain, href, prose } from "./dom.js";
import { guards } from "./guards.js";
import { onKey, onPointer } from "./input.js";
import { marks } from "./marks.js";
import { pending } from "./pending.js";
import { replies } from "./replies.js";
import { runs } from "./runs.js";
import { shareToken, takeToken } from "./token.js";
import { Visit } from "./visit.js";

const POLL_MS = 3000;

/** @type {{name: string, label: string, draw: View}[]} */
const VIEWS = [
  { name: "replies", label: "Replies", draw: replies },
  { name: "pending", label: "Pending", draw: pending },
  { name: "runs", label: "Runs", draw: runs },
  { name: "guards", label: "Guards", draw: guards },
  { name: "marks", label: "Marks", draw: marks },
  { name: "allowed", label: "Allowed", draw: allowed },
  { name: "audit", label: "Audit", draw: audit },
];

const links = VIEWS.map(({ name, label }) =>
  el("a", { href: href(name) }, label, el("span.count", { "data-count": name })),
);
document.querySelector("nav")?.append(...links);

let shownNotices = "";

function drawSummary() {
  const queued = Object.values(summary.queue).reduce((sum, count) => sum + count, 0);
  /** @type {Record<string, number>} */
  const counts = { ...summary.queue, replies: queued, pending: summary.pending };
  for (const badge of document.querySelectorAll("[data-count]")) {
    badge.textContent = String(counts[badge.getAttribute("data-count") ?? ""] || "");
  }
  document.title = `${summary.pending ? `(${summary.pending}) ` : ""}hookgate review`;
  if (shownNotices === summary.notices.join("")) return;
  shownNotices = summary.notices.join("");
  const notices = summary.notices.map((notice) => el("p", {}, ...prose(notice)));
  document.querySelector("#notices")?.replaceChildren(...notices);
}

let latestRoute = 0;
/** The visit on the screen. There is none while the next one loads. @type {Visit | undefined} */
let visit;

async function route() {
  takeToken();
  visit = undefined;
  const thisRoute = ++latestRoute;
  const [name, query] = location.hash.slice(2).split("?");
  const view = VIEWS.find((candidate) => candidate.name === name) ?? VIEWS[0];
  const next = new Visit(new URLSearchParams(query), () => {
    if (visit !== next) return;
    history.replaceState(null, "");
    return route();
  });
  await refresh();
  const nodes = await view.draw(next).catch((error) => {
    const failure = empty("This view could not be loaded", ...prose(explain(error)));
    failure.append(button("Try again", route));
    return [failure];
  });
  if (thisRoute !== latestRoute) return;
  links.forEach((link, index) => (link.ariaCurrent = VIEWS[index] === view ? "page" : null));
  document.querySelector("main")?.replaceChildren(...nodes);
  drawSummary();
  visit = next;
  visit.arrive();
}

async function updateView() {
  try {
    await visit?.onRefresh();
  } catch {
    // The summary's notice already says when the server does not answer.
  }
}

/** Each refresh waits for the last, so that a slow store gets no backlog. */
function poll() {
  window.setTimeout(() => refresh().then(updateView).then(poll), POLL_MS);
}

history.scrollRestoration = "manual";
window.addEventListener("summary", drawSummary);
window.addEventListener("hashchange", route);
window.addEventListener("keydown", onKey);
window.addEventListener("mousedown", onPointer, { capture: true });
window.addEventListener("click", onPointer, { capture: true });
window.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")) visit?.remember(target);
});
window.addEventListener("scrollend", () => visit?.remember());
takeToken();
shareToken(isAccepted, route);
await route();
poll();
