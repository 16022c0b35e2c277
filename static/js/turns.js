// Keeps the loaded turns of an open session up with its conversation, which can grow, or be edited anywhere.
import { all, fetchPage, fetchText, one, toast } from "./dom.js";
import { enrich } from "./rich.js";

/** @typedef {{id: string, head: string, body: string}} Stamp */
/**
 * @typedef {object} Regions what this needs of the page's live regions
 * @property {(region: HTMLElement) => boolean} free whether a region can be replaced now. If not, the page tries again later
 * @property {(region: HTMLElement, page: Document) => void} update
 */

export function atEnd() {
  return innerHeight + scrollY >= document.body.scrollHeight - 120;
}

/**
 * @param {string} id
 * @param {string} direction
 */
function fetchTurns(id, direction) {
  const query = new URLSearchParams({ direction, focus: String(one("#turns")?.dataset.focus !== undefined) });
  return fetchPage(`${location.pathname}/turns/${encodeURIComponent(id)}?${query}`);
}

/** @param {string} id */
function reopenAt(id) {
  const query = new URLSearchParams(location.search);
  query.set("turn", id);
  location.replace(`${location.pathname}?${query}`);
}

/**
 * Fetches a turn again, and puts the turns that follow it in the place of what did.
 * @param {HTMLElement} last
 * @param {Regions} regions
 */
async function reloadFrom(last, regions) {
  const page = await fetchTurns(last.dataset.turn ?? "", "later");
  const [first, ...rest] = all("body > *", page);
  // It was edited away in the meantime, which the next update sees.
  if (first.classList.contains("replaced") || !last.isConnected) return;
  const follow = scrollY > 0 && atEnd();
  const gone = all("#turns > *").filter((item) => last.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING);
  const hadFocus = gone.some((item) => item.contains(document.activeElement));
  for (const item of gone) item.remove();
  last.after(...rest);
  if (regions.free(last)) regions.update(last, page);
  for (const added of rest) {
    window.htmx.process(added);
    enrich(added);
  }
  if (hadFocus) (rest.find((item) => item.matches(".turn")) ?? document.getElementById(last.id))?.focus({ preventScroll: true });
  if (gone.some((item) => item.matches(".turn"))) toast("The chat was edited. Its outline lists the replaced turns.");
  else if (follow) scrollTo(0, document.body.scrollHeight);
}

/** @param {Regions} regions */
export async function followTurns(regions) {
  const address = one("#turns")?.dataset.stamps;
  if (!address) return;
  /** @type {Stamp[]} */
  const stamps = JSON.parse(await fetchText(address));
  const loaded = all("#turns > .turn");
  const at = stamps.findIndex(({ id }) => id === loaded[0].dataset.turn);
  if (at < 0 || stamps[at - 1]?.id !== one("[data-earlier]")?.dataset.turn) {
    const place = at < 0 ? Math.min(Number(loaded[0].dataset.number), stamps.length) - 1 : at;
    if (loaded.every(regions.free)) reopenAt(stamps[place].id);
    return;
  }
  const cut = loaded.findIndex((turn, i) => turn.dataset.turn !== stamps[at + i]?.id);
  const kept = cut < 0 ? loaded : loaded.slice(0, cut);
  const later = one("#turns > .more:not([data-earlier])");
  // The last turn may have gained steps, which its stamp does not tell.
  const endChanged = cut >= 0 || !later || later.dataset.turn !== stamps[at + kept.length]?.id;
  for (const [i, turn] of (endChanged ? kept.slice(0, -1) : kept).entries()) {
    const { id, head, body } = stamps[at + i];
    const header = one("header", turn) ?? turn;
    if (turn.dataset.stamp !== body && regions.free(turn)) regions.update(turn, await fetchTurns(id, "one"));
    else if (header.dataset.stamp !== head && regions.free(header)) regions.update(header, await fetchTurns(id, "head"));
  }
  if (endChanged && loaded.slice(kept.length).every(regions.free)) await reloadFrom(kept[kept.length - 1], regions);
}
