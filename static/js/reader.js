// The reader: landing on found words, and marking the place in the outline.
import { all, on, one } from "./dom.js";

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

/** Highlights the words that the address names, and brings the first into view, unfolded. */
function land() {
  const words = new URLSearchParams(location.search).getAll("hl").filter((word) => word.trim());
  const turn = one("#turns > .turn");
  if (!turn || words.length === 0) return;
  const ranges = rangesOf(turn, words);
  CSS.highlights?.set("found", new Highlight(...ranges));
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

/** The turn at the top of the view. */
function turnInView() {
  return all("#turns > .turn").find((turn) => turn.getBoundingClientRect().bottom > 140);
}

function markPlace() {
  const row = one(`.outline a[href$="#${turnInView()?.id}"]`);
  if (!row || row.ariaCurrent) return;
  one(".outline [aria-current]")?.removeAttribute("aria-current");
  row.ariaCurrent = "true";
  const list = row.parentElement;
  list?.scrollBy(0, row.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2);
}

export function startReader() {
  if (!one("#turns")) return;
  if (matchMedia("(max-width: 1100px)").matches) one("#about")?.removeAttribute("open");
  // After load, so that the browser's own jump to the turn does not undo it.
  addEventListener("load", () => setTimeout(land));
  addEventListener("scroll", markPlace, { passive: true });
  markPlace();

  // A turn that is already on the page needs no new page.
  on("click", ".outline a", (row, event) => {
    const turn = row instanceof HTMLAnchorElement && document.getElementById(row.hash.slice(1));
    if (!turn || (event instanceof MouseEvent && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    history.replaceState(null, "", row.href);
    turn.scrollIntoView();
  });

  // Earlier turns come in above without moving the one being read.
  on("htmx:beforeSwap", "[data-earlier]", (button) => {
    const next = button.nextElementSibling;
    const top = next?.getBoundingClientRect().top ?? 0;
    document.addEventListener("htmx:afterSwap", () => scrollBy(0, (next?.getBoundingClientRect().top ?? 0) - top), { once: true });
  });
  on("submit", "aside [role=search]", (form, event) => {
    const first = one("#found a");
    // What is listed may still be for fewer letters than were typed.
    if (!first || one("#found h2")?.dataset.for !== form.querySelector("input")?.value) return;
    event.preventDefault();
    first.click();
  });
  on("click", "[data-zoom]", (image) => image.classList.toggle("zoomed"));
}
