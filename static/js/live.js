// Keeps the page up with the server: its progress, and every data-live region.
import { all, fetchPage, one, serverGone } from "./dom.js";
import { dropForgotten, restoreDrafts } from "./drafts.js";
import { formKey } from "./fields.js";
import { extend } from "./list.js";
import { replacing } from "./repeats.js";
import { enrich } from "./rich.js";
import { atEnd, followTurns } from "./turns.js";

/** @typedef {{revision: string, task: string, done: number, total: number, failure: string}} Pulse */

/**
 * A region's markup, without what is new each time that it is sent.
 * @param {HTMLElement} region
 */
function contentOf(region) {
  return region.outerHTML.replace(/<input type="hidden" name="once" value="\w+">/g, "");
}

/** What the server last sent for each region, by id. */
const lastSent = new Map(all("[data-live]").map((region) => [region.id, contentOf(region)]));

let revision = one(".app")?.dataset.revision;
/** Whether a region was passed over as in use, and whether a fetch has yet to start. */
let behind = false;
let waiting = false;
let leaving = false;
let refreshing = Promise.resolve();

/** What would be lost with its element: an open menu, a form that awaits its answer or shows a refusal, a click half made. */
const underWay = ".pop[open], form.htmx-request, .conflicts, :active";

/**
 * Whether replacing a region would take something from the user.
 * @param {HTMLElement} region
 */
function inUse(region) {
  const typing =
    document.activeElement?.matches("input:not([type=checkbox], [type=radio]), textarea, select") && region.contains(document.activeElement);
  return typing || one(underWay, region) !== null || (region.dataset.extended !== undefined && scrollY > innerHeight);
}

/**
 * Names a control or an item by what it is for, since its place in a list says nothing.
 * @param {HTMLElement} element
 */
function identity(element) {
  const form = element.closest("form") ?? (element.matches("summary") ? element.parentElement : element)?.querySelector("form");
  const address = (element.closest("a") ?? one("a", element))?.getAttribute("href");
  const purpose = element.id || address || (form ? formKey(form) : element.textContent);
  return [element.tagName, purpose, element.getAttribute("name"), element.matches("[type=radio]") && element.getAttribute("value")].join(" ");
}

/**
 * Finds what stands in fresh for an element of old.
 * @param {Element | null} element
 * @param {string} selector
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function successor(element, selector, old, fresh) {
  if (!(element instanceof HTMLElement) || !old.contains(element)) return undefined;
  const wanted = identity(element);
  const [before, after] = [old, fresh].map((region) => all(selector, region).filter((other) => identity(other) === wanted));
  return after[before.indexOf(element)];
}

/**
 * Puts fresh in the place of old, keeping the focus and what was typed, unfolded or scrolled.
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function replace(old, fresh) {
  /** @param {string} selector */
  const pairs = (selector) => {
    const successors = all(selector, fresh);
    return all(selector, old).map((element, i) => [element, successors[i]]);
  };
  const folds = pairs("details:not(.pop)").filter(([was]) => was.hasAttribute("open"));
  const scrolled = pairs(".outline").map(([was, now]) => ({ now, top: was.scrollTop }));
  const [focused, current] = [document.activeElement, one(".current", old)];
  /** @param {Element | null} item */
  const inPlaceOf = (item) => successor(item, "[data-item]", old, fresh) ?? pairs("[data-item]").find(([was]) => was === item)?.[1];
  // When a control has gone, the focus goes to an item, where no key that is still down can act.
  const toFocus =
    successor(focused, "button, a, summary, input:not([type=hidden]), textarea, select", old, fresh) ??
    (focused === old ? fresh : inPlaceOf(focused?.closest("[data-item]") ?? null));
  inPlaceOf(current)?.classList.add("current");
  fresh.classList.toggle("current", old.classList.contains("current"));
  replacing(old);
  old.replaceWith(fresh);
  window.htmx.process(fresh);
  restoreDrafts(fresh);
  enrich(fresh);
  for (const [was, now] of folds) (was.id ? document.getElementById(was.id) : now)?.setAttribute("open", "");
  for (const { now, top } of scrolled) now?.scrollTo(0, top);
  if (toFocus?.matches("[data-item]:not(a)")) toFocus.tabIndex = -1;
  toFocus?.focus({ preventScroll: true });
  const [from, to] = /** @type {(HTMLInputElement | undefined)[]} */ ([focused, toFocus]);
  if (typeof from?.selectionStart === "number") to?.setSelectionRange?.(from.selectionStart, from.selectionEnd);
}

/**
 * @param {HTMLElement} old
 * @param {Document} page
 */
function update(old, page) {
  const fresh = page.getElementById(old.id);
  if (!fresh || lastSent.get(old.id) === contentOf(fresh)) return;
  for (const region of [fresh, ...all("[data-live]", fresh)]) lastSent.set(region.id, contentOf(region));
  replace(old, fresh);
}

/**
 * Whether a region can be replaced now. One that cannot is caught up later.
 * @param {HTMLElement} region
 */
function free(region) {
  const used = inUse(region);
  behind ||= used;
  return !used;
}

/** The ids of the regions that the user has changed something in. */
const acted = new Set();

async function fetchRegions() {
  waiting = false;
  // A form's answer may take away what this page shows, and lead to another.
  behind = leaving || one("form.htmx-request") !== null;
  if (behind) return;
  await dropForgotten();
  // A search page's own regions are only its frame, which any page gives.
  const page = await fetchPage(one("#results") ? "/search" : location.pathname + location.search);
  for (const { id, dataset } of all("[data-live]").filter((region) => !region.dataset.live || acted.has(region.id))) {
    const source = dataset.live ? await fetchPage(dataset.live) : page;
    if (dataset.extended && acted.has(id)) await extend(source, Number(dataset.extended));
    const region = document.getElementById(id);
    if (!region) continue;
    if (acted.has(id) ? one(underWay, region) : inUse(region)) {
      behind = true;
    } else {
      // The form that was used is no longer as it was sent, even if nothing else has changed.
      if (acted.delete(id)) lastSent.delete(id);
      const follow = dataset.grows !== undefined && atEnd();
      update(region, source);
      if (follow) scrollTo(0, document.body.scrollHeight);
    }
  }
  await followTurns({ free, update });
}

/**
 * Fetches the live regions again, after any fetch that is under way.
 * @param {Element | null} [changed] the region that the user just changed something in
 */
export function refresh(changed = null) {
  if (changed) acted.add(changed.id);
  waiting = true;
  refreshing = refreshing.then(fetchRegions).catch((error) => showFailure(error.message));
}

/** Stops the fetching, as the browser is on its way to another page. */
export function leave() {
  leaving = true;
}

/** @param {string} message */
function showFailure(message) {
  const banner = one("#failure");
  if (banner) Object.assign(banner, { textContent: message, hidden: !message });
}

/** @param {Pulse} pulse */
function show(pulse) {
  showFailure(pulse.failure);
  let changed = pulse.revision !== revision;
  const [banner, words, bar] = ["#progress", "#progress span", "#progress progress"].map((selector) => one(selector));
  if (banner && words && bar) {
    changed ||= !banner.hidden && !pulse.task;
    banner.hidden = pulse.total < 4;
    words.textContent = `${pulse.task}: ${pulse.done.toLocaleString("en")} of ${pulse.total.toLocaleString("en")}`;
    Object.assign(bar, { max: pulse.total || 1, value: pulse.done });
  }
  revision = pulse.revision;
  if (changed && !waiting) refresh();
}

/** @type {EventSource | undefined} */
let stream;

// A browser allows six connections to a host, so a hidden tab gives its own up.
function connect() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("/events");
  stream.onmessage = (event) => show(JSON.parse(event.data));
  stream.onerror = () => showFailure(serverGone);
}

export function goLive() {
  document.addEventListener("visibilitychange", connect);
  addEventListener("pageshow", (event) => {
    leaving = false;
    if (!event.persisted) return;
    connect();
    refresh();
  });
  addEventListener("pagehide", () => {
    if (stream) stream.onerror = null;
    stream?.close();
  });
  // A region that was in use is caught up once it is free.
  setInterval(() => behind && !document.hidden && !all("[data-live]").some(inUse) && refresh(), 1000);
  connect();
  dropForgotten().catch((error) => showFailure(error.message));
}
