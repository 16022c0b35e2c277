// The keyboard.
import { all, one } from "./dom.js";
import { inPalette, startPalette } from "./palette.js";

/** @param {string} id */
export function openDialog(id) {
  const dialog = document.getElementById(id);
  if (dialog instanceof HTMLDialogElement && !dialog.open) dialog.showModal();
}

/** @param {HTMLElement} item */
function inView(item) {
  const { top, bottom } = item.getBoundingClientRect();
  return bottom > 80 && top < innerHeight;
}

/** The item that the keys go on from: the one with the focus, else the one that they last went to. */
function currentItem() {
  return /** @type {HTMLElement | null | undefined} */ (document.activeElement?.closest("[data-item]")) ?? one("[data-item].current");
}

/** Whether a key waits for more items to load. */
let awaited = false;

/**
 * Makes the move that waited for a link to be replaced by its items.
 * @param {HTMLElement} more
 * @param {number} by
 */
function goOn(more, by) {
  awaited = false;
  if (!more.isConnected) move(by);
}

/** @param {number} by */
function move(by) {
  const [items, from] = [all("[data-item]"), currentItem()];
  // The user may have scrolled away from it.
  const next = from && inView(from) ? items[items.indexOf(from) + by] : (items.find(inView) ?? items[0]);
  if (!next) {
    const more = one(by > 0 ? ".more[hx-trigger]" : "[data-earlier]");
    if (!more || awaited) return;
    awaited = true;
    more.addEventListener("htmx:afterRequest", () => setTimeout(goOn, 0, more, by), { once: true });
    return more.click();
  }
  one("[data-item].current")?.classList.remove("current");
  next.classList.add("current");
  next.tabIndex = Math.max(next.tabIndex, -1);
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: next.classList.contains("turn") ? "start" : "nearest" });
}

/**
 * Presses the control for a key in the current item, else in the page's own.
 * @param {string} key
 */
function press(key) {
  const item = currentItem() ?? one("[data-page-item]");
  const selector = `[data-key="${key}"]`;
  (item?.matches(selector) ? item : item && one(selector, item))?.click();
  // A menu's toggle event would come too late for a quick typist.
  one(".pop[open] input:not([type=hidden])")?.focus();
}

/** @type {Record<string, () => void>} */
const commands = {
  j: () => move(1),
  k: () => move(-1),
  b: () => press("b"),
  t: () => press("t"),
  x: () => press("x"),
  u: () => one("#toasts button")?.click(),
  "/": () => one("#query")?.focus(),
  "?": () => openDialog("help"),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = event.target instanceof HTMLElement ? event.target : document.body;
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "k") {
    event.preventDefault();
    openDialog("palette");
  } else if (target.closest("#palette")) {
    inPalette(event);
  } else if (event.key === "Escape") {
    const menu = one(".pop[open]");
    menu?.removeAttribute("open");
    if (menu) one("summary", menu)?.focus();
    else target.blur();
  } else if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input:not([type=checkbox]), textarea, select, dialog")) {
    return;
  } else if (event.key === "Enter" && target.matches("[data-item]:not(a)")) {
    press("Enter");
  } else if (commands[event.key]) {
    event.preventDefault();
    commands[event.key]();
  } else if (/^\d$/.test(event.key)) {
    one(`.side [aria-keyshortcuts="${event.key}"]`)?.click();
  }
}

export function startKeys() {
  document.addEventListener("keydown", onKey);
  startPalette();
}
