// What to do while the log is empty.

/** @import { Visit } from "./visit.js" */
import { summary } from "./api.js";
import { el, empty, href } from "./dom.js";

/**
 * The view is drawn anew once something arrives.
 * @param {Visit} visit
 */
export function firstSteps(visit) {
  visit.onRefresh = () => summary.latest && visit.redraw();
  const installs = summary.agents.map((agent) => `hookgate install ${agent}`).join("\n");
  const steps = el(
    "ol.steps",
    {},
    el("li", {}, "Run the line for your agent.", el("pre", {}, installs)),
    el("li", {}, "Restart the agent, and send it a message."),
    el("li", {}, "If nothing appears here, this says why.", el("pre", {}, "hookgate doctor")),
  );
  const audit = el("a", { href: href("audit") }, "audit your past conversations");
  const box = empty("The log is empty", "No agent has reported to hookgate yet.");
  box.append(steps, el("p.muted", {}, "Meanwhile, you can ", audit, "."));
  return box;
}
