// Lists that gain their later pages as they are scrolled.
import { all, fetchPage, on, one, toast } from "./dom.js";

/**
 * Puts later pages in the place of a list's link to them.
 * @param {Document} page
 * @param {number} pages
 */
export async function extend(page, pages) {
  const list = one("#list", page);
  for (let left = pages; left > 0; left--) {
    const more = one("#list > .more", page);
    more?.replaceWith(...all("#list > *", await fetchPage(more.getAttribute("hx-get") ?? "")));
  }
  list?.setAttribute("data-extended", String(pages));
}

/**
 * Loads as much of the list as there was when the user left it, and scrolls there.
 * @param {{pages: number, top: number}} place
 */
async function returnTo({ pages, top }) {
  const fresh = await fetchPage(location.href);
  await extend(fresh, pages);
  const list = one("#list", fresh);
  if (!list) return;
  one("#list")?.replaceWith(list);
  window.htmx.process(list);
  scrollTo(0, top);
}

/**
 * Passes the focus from a link that is about to be replaced to the nearest of what it has loaded.
 * @param {HTMLElement} link
 */
function keepFocus(link) {
  if (!link.contains(document.activeElement)) return;
  const { previousElementSibling: before, nextElementSibling: after, parentElement: parent } = link;
  const pass = () => {
    const loaded = link.matches("[data-earlier]") ? after?.previousElementSibling : (before?.nextElementSibling ?? parent?.firstElementChild);
    if (!(loaded instanceof HTMLElement)) return;
    if (loaded.tabIndex < 0) loaded.tabIndex = -1;
    loaded.focus({ preventScroll: true });
  };
  document.addEventListener("htmx:afterSwap", pass, { once: true });
}

export function startLists() {
  // A table's row loads the next rows, and holds the link that stands in without scripts.
  on("click", "tr.more a", (_, click) => click.preventDefault());
  on("htmx:beforeSwap", "#list > .more", ({ parentElement: list }) => {
    list?.setAttribute("data-extended", String(Number(list.dataset.extended ?? 0) + 1));
  });
  on("htmx:beforeSwap", ".more, .loading", keepFocus);
  // The place goes in the history's entry on each scroll, since that cannot be changed once the page is being left.
  addEventListener("scrollend", () => {
    const pages = Number(one("#list")?.dataset.extended ?? 0);
    if (pages > 0) history.replaceState({ ...history.state, place: { pages, top: scrollY } }, "");
  });
  if (history.state?.place) returnTo(history.state.place).catch((error) => toast(error.message, true));
}
