// Find in this session: marking the found words, landing on them, and going from hit to hit.
import { all, on, one } from "./dom.js";

/** The key of what had the focus when a hit was opened, on its way to the hit's page. */
const carriedFocus = "cce-find";

/**
 * @param {HTMLElement} turn
 * @param {string[]} words
 */
function rangesOf(turn, words) {
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+")).join("|"), "gi");
  const texts = document.createTreeWalker(turn, NodeFilter.SHOW_TEXT);
  /** @type {Range[]} */
  const ranges = [];
  for (let node = texts.nextNode(); node && ranges.length < 500; node = texts.nextNode()) {
    if (node.parentElement?.closest("header h2, .buttons")) continue;
    for (const match of (node.textContent ?? "").matchAll(pattern)) {
      const range = new Range();
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      ranges.push(range);
    }
  }
  return ranges;
}

/**
 * Brings the first of some ranges into view, unfolded.
 * @param {Range[]} ranges
 */
function land(ranges) {
  const places = ranges.map((range) => range.startContainer.parentElement);
  const first = places.find((place) => !place?.closest("details:not([open])")) ?? places[0];
  if (!first) return;
  for (let fold = first.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
  const range = ranges[places.indexOf(first)];
  const block = first.closest("pre");
  block?.scrollBy(0, range.getBoundingClientRect().top - block.getBoundingClientRect().top - 60);
  const below = range.getBoundingClientRect().top - innerHeight / 2;
  if (below > 0) scrollBy(0, below);
}

/**
 * Marks the words that the address names in every turn, also in those that are loaded or replaced later.
 * @param {HTMLElement} turns
 */
function highlight(turns) {
  const words = new URLSearchParams(location.search).getAll("hl").filter((word) => word.trim());
  if (words.length === 0) return;
  const mark = () => CSS.highlights?.set("found", new Highlight(...all(".turn", turns).flatMap((turn) => rangesOf(turn, words))));
  mark();
  new MutationObserver(mark).observe(turns, { childList: true, subtree: true });
  const asked = one(".turn", turns);
  // After load, so that the browser's own jump to the turn does not undo it.
  if (asked) addEventListener("load", () => setTimeout(() => land(rangesOf(asked, words))));
}

/**
 * Opens the hit after the one that is shown, or before it, and reports whether there is one.
 * @param {number} by
 */
function step(by) {
  const hits = all("#found a");
  // What is listed may still be for fewer letters than were typed.
  if (hits.length === 0 || one("#found h2")?.dataset.for !== /** @type {HTMLInputElement} */ (one("#find")).value) return false;
  const at = hits.findIndex((hit) => hit.ariaCurrent);
  hits.at((at < 0 ? Math.min(by, 0) : at + by) % hits.length)?.click();
  return true;
}

function resumeFinding() {
  const [focused, current] = [sessionStorage.getItem(carriedFocus), one("#found [aria-current]")];
  sessionStorage.removeItem(carriedFocus);
  const list = one("#found .hits");
  if (!current || !list) return;
  list.scrollBy(0, current.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 3);
  const box = /** @type {HTMLInputElement} */ (one("#find"));
  box.setSelectionRange(box.value.length, box.value.length);
  // The browser's jump to the turn takes the focus, so this comes after it.
  if (focused) addEventListener("load", () => setTimeout(() => (focused === "box" ? box : current).focus({ preventScroll: true })));
}

/** @param {HTMLElement} turns */
export function startFind(turns) {
  highlight(turns);
  resumeFinding();
  on("submit", "aside [role=search]", (_, event) => step(1) && event.preventDefault());
  on("keydown", "#find", (_, event) => {
    if (event instanceof KeyboardEvent && event.key === "Enter" && event.shiftKey && step(-1)) event.preventDefault();
  });
  on("click", "#found a", (hit, event) => {
    // A link to the page that is shown would only scroll, and take the focus.
    if (hit.ariaCurrent && document.activeElement?.id === "find") return event.preventDefault();
    sessionStorage.setItem(carriedFocus, document.activeElement?.id === "find" ? "box" : "hit");
  });
}
