// The keys, and clicks that come twice.

import { focus } from "./dom.js";

const DOUBLE_MS = 500;
const DOUBLE_PIXELS = 8;

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const focused = document.activeElement;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (focused?.closest("form, input, select")) return;
  const items = [...document.querySelectorAll("main [data-item]")];
  const item = focused?.closest("[data-item]");
  if (event.key === "j" || event.key === "k") {
    focus(items[item ? items.indexOf(item) + (event.key === "j" ? 1 : -1) : 0]);
    return;
  }
  const selector = `[aria-keyshortcuts="${CSS.escape(event.key)}"]`;
  const control = item?.querySelector(selector) ?? document.querySelector(`#toast ${selector}`);
  if (control instanceof HTMLElement && !event.repeat) {
    event.preventDefault();
    if (control instanceof HTMLInputElement) control.focus();
    else control.click();
  }
}

/** The last press of a button. @type {MouseEvent | undefined} */
let pressed;

/**
 * Drops the second half of a double click, which would land on whatever has taken the place of the
 * button. Not every touch screen counts taps, so it also goes by time and place.
 * @param {MouseEvent} event
 */
export function onPointer(event) {
  const { target, detail, timeStamp, x, y } = event;
  if (detail === 0 || !(target instanceof Element)) return;
  const isSecond =
    pressed &&
    Math.hypot(x - pressed.x, y - pressed.y) < DOUBLE_PIXELS &&
    (detail > 1 || (timeStamp - pressed.timeStamp < DOUBLE_MS && target !== pressed.target));
  if (isSecond) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.type === "click") {
    pressed = target.closest("button") ? event : undefined;
  }
}
