// One visit to a view: its pages, and the place that Back or a reload returns to.

import { button, el, focus } from "./dom.js";

/**
 * @typedef {object} Place
 * @property {number} [pages] How many pages of the list were shown.
 * @property {string} [tier] The tier that was shown, if the address names none.
 * @property {number} [scroll]
 * @property {string} [item] The item that had the focus.
 * @property {number} [top] Where in the window that item was.
 */

export class Visit {
  /** @type {Place} */
  place = history.state ?? {};
  /**
   * Runs after each refresh of the summary.
   * @type {() => unknown}
   */
  onRefresh = () => undefined;
  /** Where a first visit begins, if not at the top. @type {Element | null} */
  start = null;

  /**
   * @param {URLSearchParams} route
   * @param {() => unknown} redraw Draws the view anew, from its top.
   */
  constructor(route, redraw) {
    this.route = route;
    this.redraw = redraw;
    this.address = location.hash;
  }

  /** @param {Element | null} [target] */
  remember(target = document.activeElement) {
    if (location.hash !== this.address) return;
    const item = target?.closest("[data-item]");
    this.place.scroll = window.scrollY;
    this.place.item = item?.getAttribute("data-item") ?? undefined;
    this.place.top = item?.getBoundingClientRect().top;
    history.replaceState(this.place, "");
  }

  /** Scrolls to where the reader was, or should begin, and puts the focus there. */
  arrive() {
    const { scroll, item, top = 0 } = this.place;
    const known = item && document.querySelector(`[data-item="${CSS.escape(item)}"]`);
    const start = scroll === undefined && this.start;
    if (known) window.scrollBy(0, known.getBoundingClientRect().top - top);
    else if (start) start.scrollIntoView();
    else window.scrollTo(0, scroll ?? 0);
    const first = document.querySelector("main [autofocus]") ?? document.querySelector("h1");
    focus(known || start || first, { preventScroll: true });
  }
}

/**
 * Loads a list, as many pages of it as the reader had before.
 * @template T
 * @param {Visit} visit
 * @param {(before?: number) => Promise<{items: T[], next?: number}>} fetchPage
 * @param {(items: T[]) => Element[]} show Gets all that is loaded, and returns the new elements.
 */
export async function pager(visit, fetchPage, show) {
  const more = el("div.more");
  /** @type {T[]} */
  let items = [];
  /** @type {number | undefined} */
  let next;
  let latest = 0;
  /**
   * @param {number} pages
   * @param {number} [before] To add to the list, and not replace it.
   */
  const load = async (pages, before) => {
    const loaded = before ? [...items] : [];
    const mine = ++latest;
    do {
      const page = await fetchPage(before);
      loaded.push(...page.items);
      before = page.next;
    } while (before && --pages > 0);
    if (mine !== latest) return [];
    items = loaded;
    next = before;
    if (Boolean(next) !== more.hasChildNodes()) more.replaceChildren(...(next ? [older] : []));
    return show(items);
  };
  const older = button("Show older", async () => {
    visit.place.pages = (visit.place.pages ?? 1) + 1;
    const [first] = await load(1, next);
    focus(first);
    visit.remember();
  });
  const reload = () => load(visit.place.pages ?? 1);
  await reload();
  return { more, reload };
}

/** @type {WeakMap<Element, string>} */
const versions = new WeakMap();

/**
 * Makes `list` show `items`. What has not changed stays as it is, with its focus and open folds.
 * @template T
 * @param {Element} list
 * @param {T[]} items
 * @param {(item: T) => [key: string | number, version: unknown]} identify
 * @param {(item: T) => HTMLElement} draw
 * @returns {Element[]} The elements of the new items.
 */
export function sync(list, items, identify, draw) {
  const old = new Map([...list.children].map((one) => [one.getAttribute("data-item"), one]));
  const focused = document.activeElement?.closest("[data-item]")?.getAttribute("data-item");
  /** @type {Element[]} */
  const added = [];
  const wanted = items.map((item) => {
    const [key, version] = identify(item);
    const kept = old.get(String(key));
    if (kept && versions.get(kept) === JSON.stringify(version)) return kept;
    const element = draw(item);
    element.setAttribute("data-item", String(key));
    versions.set(element, JSON.stringify(version));
    if (!kept) added.push(element);
    return element;
  });
  for (const element of old.values()) if (!wanted.includes(element)) element.remove();
  wanted.forEach((element, at) => {
    if (list.children[at] === element) return;
    list.insertBefore(element, list.children[at] ?? null);
    if (element.getAttribute("data-item") === focused) focus(element, { preventScroll: true });
  });
  return added;
}
