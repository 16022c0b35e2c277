// The sessions that are selected in their table. The choice is kept here, since the rows are replaced as the data changes.
import { all, on, one } from "./dom.js";

/** @type {Set<string>} */
const chosen = new Set();
/** @type {string | undefined} the session that was ticked last, from which Shift selects a run */
let anchor;
/** How many sessions there were when all were selected. */
let totalChosen = 0;

const total = () => Number(one("#count")?.dataset.total);

function boxes() {
  return /** @type {HTMLInputElement[]} */ (all("#list [name=sessions]"));
}

/** The box that stands for every session, also those that are not loaded. */
function allBox() {
  return /** @type {HTMLInputElement} */ (one("[form=chosen][name=all]"));
}

function show() {
  // All does not grow to take in a session that comes later. The rows that were ticked stay so.
  if (total() !== totalChosen) allBox().checked = false;
  const every = allBox().checked;
  for (const box of boxes()) box.checked = every || chosen.has(box.value);
  allBox().indeterminate = !every && chosen.size > 0;
  one("#chosen output")?.replaceChildren(`${(every ? totalChosen : chosen.size).toLocaleString("en")} selected`);
}

function clear() {
  chosen.clear();
  allBox().checked = false;
}

/**
 * @param {HTMLElement} box
 * @param {Event} click
 */
function tick(box, click) {
  const rows = boxes();
  if (allBox().checked) for (const row of rows) chosen.add(row.value);
  allBox().checked = false;
  const at = rows.indexOf(/** @type {HTMLInputElement} */ (box));
  const from = click instanceof MouseEvent && click.shiftKey ? rows.findIndex((row) => row.value === anchor) : -1;
  for (const row of from < 0 ? [rows[at]] : rows.slice(Math.min(from, at), Math.max(from, at) + 1)) {
    if (rows[at].checked) chosen.add(row.value);
    else chosen.delete(row.value);
  }
  anchor = rows[at].value;
  show();
}

export function startSelection() {
  const form = one("#chosen");
  if (!(form instanceof HTMLFormElement)) return;
  on("click", "#list [name=sessions]", tick);
  on("click", "[form=chosen][name=all]", () => {
    chosen.clear();
    totalChosen = total();
    if (allBox().checked) for (const row of boxes()) chosen.add(row.value);
    show();
  });
  // A session that newer ones have pushed off the loaded rows is still selected.
  form.addEventListener("formdata", ({ formData }) => {
    formData.delete("sessions");
    for (const id of chosen) formData.append("sessions", id);
  });
  // A download, or another page, is the browser's to fetch and not htmx's.
  on("submit", "#chosen", (_, event) => {
    if (!(event instanceof SubmitEvent) || !event.submitter?.matches("[data-leaves]")) return;
    event.stopImmediatePropagation();
    event.submitter.closest(".pop")?.removeAttribute("open");
  });
  // A form is reset once it is saved. Tagged sessions stay selected, and hidden ones have gone.
  let stays = false;
  on("htmx:beforeRequest", "#chosen", (_, event) => {
    stays = /** @type {CustomEvent<{requestConfig: {path: string}}>} */ (event).detail.requestConfig.path === form.getAttribute("action");
  });
  form.addEventListener("reset", () => {
    const every = stays && allBox().checked;
    if (!stays) clear();
    one(".pop[open]", form)?.removeAttribute("open");
    queueMicrotask(() => {
      allBox().checked = every;
      show();
    });
  });
  new MutationObserver((changes) => changes.some(({ target }) => !form.contains(target)) && show()).observe(form.closest(".sessions") ?? form, {
    childList: true,
    subtree: true,
  });
  show();
}
