// The palette. One row is highlighted, by the keys or the pointer, and Enter opens it.
import { all, on, one } from "./dom.js";

const rows = () => all("#palette-results a");
const highlighted = () => one('#palette-results [aria-selected="true"]');

/** The address of the row that the user moved to since the last change of the text. */
let chosen = "";

/** @param {HTMLElement | undefined} row */
function highlight(row) {
  rows().forEach((other, i) => {
    other.id = `palette-row-${i}`;
    other.setAttribute("aria-selected", String(other === row));
  });
  one("#palette input")?.setAttribute("aria-activedescendant", row?.id ?? "");
}

/** @param {HTMLElement | undefined} row */
function choose(row) {
  chosen = row?.getAttribute("href") ?? "";
  highlight(row);
}

/** @param {KeyboardEvent} event */
export function inPalette(event) {
  // While an input method composes a word, these keys are its own.
  if (event.isComposing) return;
  const row = highlighted();
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") /** @type {HTMLDialogElement} */ (one("#palette")).close();
  if (event.key === "Enter" && row) {
    event.preventDefault();
    row.click();
  }
  if (!by) return;
  event.preventDefault();
  const at = row ? rows().indexOf(row) + by : Math.min(by, 0);
  const next = rows().at(at % rows().length);
  choose(next);
  next?.scrollIntoView({ block: "nearest" });
}

const typed = () => /** @type {HTMLInputElement} */ (one("#palette input")).value;

/** The rows are of an earlier text until the answer comes. Only a page's is still right; with none, Enter searches. */
function highlightMeanwhile() {
  highlight(rows().find(({ dataset }) => dataset.page?.startsWith(typed().trim().toLowerCase())));
}

export function startPalette() {
  on("pointermove", "#palette-results a", choose);
  on("input", "#palette input", () => {
    chosen = "";
    highlightMeanwhile();
  });
  on("htmx:afterSwap", "#palette-results", (_, event) => {
    const { xhr } = /** @type {CustomEvent<{xhr: XMLHttpRequest}>} */ (event).detail;
    if (new URL(xhr.responseURL).searchParams.get("q") !== typed()) highlightMeanwhile();
    else highlight(rows().find((row) => row.getAttribute("href") === chosen) ?? rows()[0]);
  });
}
