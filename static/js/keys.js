// The keyboard.
import { all, one } from "./dom.js";

/** @param {string} id */
export function openDialog(id) {
  const dialog = document.getElementById(id);
  if (dialog instanceof HTMLDialogElement && !dialog.open) dialog.showModal();
}

/** @param {number} by */
function move(by) {
  const items = all("[data-item]");
  const at = items.findIndex((item) => item.classList.contains("current"));
  const next = at < 0 ? items.find((item) => item.getBoundingClientRect().bottom > 80) : items[at + by];
  if (!next) {
    const more = one(by > 0 ? ".more[hx-trigger]" : "[data-earlier]");
    if (!more || more.matches(".htmx-request")) return;
    document.addEventListener("htmx:afterSettle", () => move(by), { once: true });
    return more.click();
  }
  items[at]?.classList.remove("current");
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
  const item = one("[data-item].current") ?? one("[data-page-item]");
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
function inPalette(event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") /** @type {HTMLDialogElement} */ (one("#palette")).close();
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) {
    const typed = event.target.value.trim().toLowerCase();
    const page = all("#palette [data-page]").find(({ dataset }) => dataset.page?.startsWith(typed));
    if (page) event.preventDefault();
    page?.click();
  }
  if (!by) return;
  event.preventDefault();
  const stops = all("#palette input, #palette a");
  stops.at((stops.indexOf(/** @type {HTMLElement} */ (document.activeElement)) + by) % stops.length)?.focus();
}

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
}
