// What becomes of a form once the server has answered it.
import { all, fade, messageIn, on, one, serverGone, toast, undoTime } from "./dom.js";
import { remember, showPreview } from "./drafts.js";
import { fill, hidden, typedIn } from "./fields.js";
import { leave, refresh } from "./live.js";
import { refused } from "./repeats.js";

/** @param {Event} event */
function requestOf(event) {
  return /** @type {CustomEvent<{xhr: XMLHttpRequest}>} */ (event).detail;
}

/** The key of a form's message, on its way to the page that the form leads to. */
const carriedMessage = "cce-message";

/** @type {WeakMap<HTMLFormElement, Record<string, string>>} what was typed in each form when it was sent */
const sent = new WeakMap();

/**
 * Makes a form ready for its next use. An edit goes on showing what it saved, any other
 * field is emptied, and what was typed while the answer was on its way stays.
 * @param {HTMLFormElement} form
 */
function saved(form) {
  const [then, now] = [sent.get(form) ?? {}, typedIn(form)];
  for (const [name, value] of Object.entries(then)) {
    const was = hidden(form, `was.${name}`);
    if (!was) continue;
    fill(form, name, value, true);
    was.value = was.dataset.given = "";
  }
  form.reset();
  for (const [name, value] of Object.entries(now)) if (value !== then[name]) fill(form, name, value);
  const once = hidden(form, "once");
  if (once) once.value = once.dataset.given = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (const note of all(".draft, .conflicts", form)) note.remove();
  remember(form);
}

/**
 * Shows what was changed meanwhile: in the form if it can be saved over, or else by bringing the page up to date.
 * @param {HTMLFormElement} form
 * @param {string} conflicts the server's markup
 */
function stale(form, conflicts) {
  one(".conflicts", form)?.remove();
  if (!conflicts) {
    form.closest(".pop")?.removeAttribute("open");
    return refresh(form.closest("[data-live]"));
  }
  form.insertAdjacentHTML("beforeend", conflicts);
  for (const button of all("[data-take]", form)) button.hidden = false;
  one(".conflicts", form)?.focus({ preventScroll: true });
  one(".conflicts", form)?.scrollIntoView({ block: "nearest" });
}

/**
 * Makes the form that takes a write back, if the server has offered that.
 * @param {string | null} notice
 * @param {string} [region] the id of the live region that the write was made in
 */
function undoForm(notice, region = "") {
  const template = one("#undo");
  if (!notice || !(template instanceof HTMLTemplateElement)) return undefined;
  const form = /** @type {HTMLFormElement} */ (document.importNode(template.content, true).firstElementChild);
  hidden(form, "notice")?.setAttribute("value", notice);
  form.dataset.region = region;
  return form;
}

/**
 * The live region that a form changes: the one that it names, or else the one that it lies in.
 * @param {HTMLElement} form
 */
function regionOf(form) {
  return document.getElementById(form.dataset.region ?? "") ?? form.closest("[data-live]");
}

/**
 * @param {HTMLElement} source
 * @param {Event} event
 */
function answered(source, event) {
  const { xhr } = requestOf(event);
  const successful = xhr.status >= 200 && xhr.status < 400;
  const message = messageIn(xhr.getResponseHeader("X-Message"));
  const notice = xhr.getResponseHeader("X-Undo");
  if (message || xhr.status >= 400) toast(message || xhr.statusText, !successful, undoForm(notice, regionOf(source)?.id));
  if (!(source instanceof HTMLFormElement) || source.method !== "post") return;
  if (!successful) {
    refused(source);
    if (xhr.status === 409) stale(source, xhr.responseText);
    return;
  }
  saved(source);
  if (xhr.getResponseHeader("HX-Redirect")) {
    sessionStorage.setItem(carriedMessage, JSON.stringify({ message, notice }));
    return leave();
  }
  if (!source.hasAttribute("data-draft")) source.closest(".pop")?.removeAttribute("open");
  refresh(regionOf(source));
}

/**
 * Puts a stored value in the place of the typed one, and notes that the user has seen it.
 * @param {HTMLElement} button
 */
function take(button) {
  const [form, name] = [button.closest("form"), button.dataset.take ?? ""];
  const was = form && hidden(form, `was.${name}`);
  if (!form || !was) return;
  for (const asGiven of [true, false]) fill(form, name, button.getAttribute("value") ?? "", asGiven);
  was.value = was.dataset.given = button.dataset.digest ?? "";
  remember(form);
  showPreview(form);
  // Later, or the click would seem to have been outside the form's menu.
  setTimeout(() => {
    one(`[name="${name}"]`, form)?.focus();
    button.closest(all("[data-take]", form).length > 1 ? ".conflicts > div" : ".conflicts")?.remove();
  });
}

export function answerForms() {
  const carried = JSON.parse(sessionStorage.getItem(carriedMessage) ?? "{}");
  sessionStorage.removeItem(carriedMessage);
  for (const note of all(".toast")) fade(note, undoTime);
  if (carried.message) toast(carried.message, false, undoForm(carried.notice));
  on("htmx:beforeRequest", "*", (form) => form instanceof HTMLFormElement && sent.set(form, typedIn(form)));
  on("htmx:afterRequest", "*", answered);
  on("htmx:sendError", "*", () => toast(serverGone, true));
  on("click", "[data-take]", take);
  on("toggle", ".pop:not([open])", (menu) => one(".conflicts", menu)?.remove());
  // The server would refuse it without knowing the file's name.
  on("change", "input[data-limit]", (input) => {
    if (!(input instanceof HTMLInputElement)) return;
    const [files, limit] = [[...(input.files ?? [])], Number(input.dataset.limit)];
    const over = files.reduce((sum, file) => sum + file.size, 0) > limit * 2 ** 20;
    const names = files.map((file) => file.name).join(", ");
    input.setCustomValidity(over ? `${names}: an upload can have ${limit} MiB. Use cce import for more.` : "");
    input.reportValidity();
  });
  on("change", "[data-submit]", (control) => control.closest("form")?.requestSubmit());
  on("keydown", "[data-enter-submits]", (field, event) => {
    if (!(event instanceof KeyboardEvent) || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    field.closest("form")?.requestSubmit();
  });
}
