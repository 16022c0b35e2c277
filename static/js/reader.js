// The reader: marking the place in the outline, and keeping it.
import { all, on, one } from "./dom.js";
import { startFind } from "./find.js";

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
  const turns = one("#turns");
  if (!turns) return;
  if (matchMedia("(max-width: 1100px)").matches) one("#about")?.removeAttribute("open");
  // A turn's number can come to mean another turn, or none, while the page is open.
  const address = new URL(location.href);
  if (address.searchParams.has("turn")) {
    address.searchParams.set("turn", one(".turn", turns)?.dataset.turn ?? "");
    history.replaceState(history.state, "", address);
  }
  startFind(turns);
  addEventListener("scroll", markPlace, { passive: true });
  markPlace();

  // A turn that is already on the page needs no new page.
  on("click", ".outline a", (row, event) => {
    const turn = row instanceof HTMLAnchorElement && document.getElementById(row.hash.slice(1));
    if (!turn || (event instanceof MouseEvent && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    history.replaceState(null, "", row.href);
    turn.scrollIntoView();
    turn.focus({ preventScroll: true });
  });
  // Another view of the session opens at the turn that is being read.
  on("click", "[data-stays]", (link) => {
    const turn = turnInView();
    if (!(link instanceof HTMLAnchorElement) || !turn || scrollY === 0) return;
    const query = new URLSearchParams(link.search);
    query.set("turn", turn.dataset.turn ?? "");
    Object.assign(link, { search: query.toString(), hash: turn.id });
  });

  // Earlier turns come in above without moving the one being read.
  on("htmx:beforeSwap", "[data-earlier]", (button) => {
    const next = button.nextElementSibling;
    const top = next?.getBoundingClientRect().top ?? 0;
    document.addEventListener("htmx:afterSwap", () => scrollBy(0, (next?.getBoundingClientRect().top ?? 0) - top), { once: true });
  });
  on("click", "[data-zoom]", (image) => image.classList.toggle("zoomed"));
}
