// Keeps what is typed in a form until it is saved: through live updates, and from page to page of this tab.
import { all, fetchText, on, one } from "./dom.js";
import { controlsOf, fill, formKey, hidden, hiddenIn, typedIn } from "./fields.js";

/**
 * @typedef {object} Draft
 * @property {Record<string, string>} typed
 * @property {Record<string, string>} basis the hidden fields that say what the typing was done over, so that it can still be found stale
 * @property {string[]} secret the fields that are never stored
 * @property {string[]} sessions those that take the draft with them when they are forgotten
 */

const storageKey = "cce-drafts";
const drafted = "form[method=post], .composer form";

/** @returns {Map<string, Draft>} */
function load() {
  return new Map(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]"));
}

let drafts = load();

/** @param {string} text */
function redacted(text) {
  return text.replace(/<private>.*?(<\/private>|$)/gis, "[REDACTED]");
}

/**
 * Stores the drafts without what is private, and reports whether there was room. A browser may write this to its
 * disk, so it is not done at each key: a text is often typed first and put between the tags afterwards.
 */
function store() {
  const kept = [...drafts].flatMap(([key, draft]) => {
    const typed = Object.entries(draft.typed).flatMap(([name, value]) => (draft.secret.includes(name) ? [] : [[name, redacted(value)]]));
    return typed.length > 0 ? [[key, { ...draft, typed: Object.fromEntries(typed) }]] : [];
  });
  try {
    if (kept.length > 0) sessionStorage.setItem(storageKey, JSON.stringify(kept));
    else sessionStorage.removeItem(storageKey);
    return true;
  } catch {
    return false;
  }
}

/** @param {string[]} keys */
function drop(keys) {
  const stored = load();
  for (const key of keys) for (const list of [drafts, stored]) list.delete(key);
  if (stored.size > 0) sessionStorage.setItem(storageKey, JSON.stringify([...stored]));
  else sessionStorage.removeItem(storageKey);
}

/** @param {HTMLFormElement} form */
export function remember(form) {
  const typed = typedIn(form);
  const names = Object.keys(typed);
  form.toggleAttribute("data-draft", names.length > 0);
  if (names.length === 0) {
    one(".draft", form)?.remove();
    return drop([formKey(form)]);
  }
  const given = hiddenIn(form).filter(({ value }) => value);
  const basis = given.filter(({ name }) => name === "once" || (name.startsWith("was.") && name.slice(4) in typed));
  const secret = controlsOf(form).filter(({ type, value }) => type === "password" || (type === "url" && /[@?]/.test(value)));
  drafts.set(formKey(form), {
    typed,
    basis: Object.fromEntries(basis.map(({ name, value }) => [name, value])),
    secret: secret.map(({ name }) => name),
    sessions: given.filter(({ name, dataset }) => name === "session" || "session" in dataset).map(({ value }) => value),
  });
}

/** @param {HTMLFormElement} form */
function restore(form) {
  const draft = drafts.get(formKey(form));
  if (!draft || form.hasAttribute("data-draft")) return;
  for (const [name, value] of Object.entries(draft.typed)) fill(form, name, value);
  const typed = typedIn(form);
  for (const [name, value] of Object.entries(draft.basis)) {
    const input = hidden(form, name);
    if (!input || !(name === "once" || name.slice(4) in typed)) continue;
    input.dataset.given ??= input.value;
    input.value = value;
  }
  remember(form);
  if (!form.hasAttribute("data-draft")) return;
  const note = Object.assign(document.createElement("p"), { className: "draft", textContent: "Draft, not saved yet" });
  note.append(Object.assign(document.createElement("button"), { type: "button", className: "quiet", textContent: "Discard" }));
  form.prepend(note);
  showPreview(form);
}

/** @param {HTMLFormElement} form */
export function showPreview(form) {
  // Later, as htmx may have yet to see the field.
  setTimeout(() => one("textarea[hx-post]", form)?.dispatchEvent(new Event("refill")));
}

/** @param {HTMLFormElement} form */
function clear(form) {
  form.reset();
  for (const input of hiddenIn(form)) input.value = input.dataset.given ?? input.value;
  form.removeAttribute("data-draft");
  for (const note of all(".draft, .conflicts", form)) note.remove();
}

/** @param {Element | Document} within */
function formsIn(within) {
  return [within, ...all(drafted, within)].filter((form) => form instanceof HTMLFormElement);
}

/** @param {Element | Document} within */
export function restoreDrafts(within) {
  if (drafts.size > 0) for (const form of formsIn(within)) restore(form);
}

/** Drops the drafts that are about a session which has been forgotten, here or anywhere else. */
export async function dropForgotten() {
  const sessions = new Set([...drafts.values()].flatMap((draft) => draft.sessions));
  if (sessions.size === 0) return;
  /** @type {string[]} */
  const gone = JSON.parse(await fetchText(`/forgotten?${new URLSearchParams([...sessions].map((id) => ["session", id]))}`));
  const keys = [...drafts].filter(([, draft]) => draft.sessions.some((id) => gone.includes(id))).map(([key]) => key);
  drop(keys);
  for (const form of formsIn(document)) if (form.hasAttribute("data-draft") && keys.includes(formKey(form))) clear(form);
}

/** Drafts end with their tab, so the browser asks before it leaves a long text, unless by a link that keeps all of it. */
function guardLeaving() {
  /** @type {HTMLElement | null} */
  let link = null;
  for (const type of ["click", "input"]) {
    on(type, "*", (element) => {
      link = element.closest('a[href^="/"]');
    });
  }
  addEventListener("beforeunload", (event) => {
    const unsent = all(":is(.editor, .settings) form:not(.htmx-request) :is(textarea, [type=password])")
      .map((field) => /** @type {HTMLInputElement} */ (field))
      .filter((field) => field.value !== field.defaultValue);
    const cut = unsent.some(({ type, value }) => type === "password" || /<private>(?!.*<\/private>)/is.test(value));
    const kept = link && !link.matches("[data-discard]") && !cut;
    if (!store() || (unsent.length > 0 && !kept)) event.preventDefault();
  });
  addEventListener("pagehide", () => {
    const discarded = link?.matches("[data-discard]") && link.closest("form");
    if (discarded) drafts.delete(formKey(discarded));
    link = null;
    store();
  });
}

export function keepDrafts() {
  for (const type of ["input", "change"]) on(type, drafted, (form) => form instanceof HTMLFormElement && remember(form));
  on("click", ".draft button", (button) => {
    const form = button.closest("form");
    if (!form) return;
    // Later, or the click would seem to have been outside the form's menu.
    setTimeout(() => {
      clear(form);
      remember(form);
      showPreview(form);
      controlsOf(form)[0]?.focus();
    });
  });
  // A question that is searched for comes back in its field.
  on("submit", ".composer form:not([method=post])", (form) => form instanceof HTMLFormElement && drop([formKey(form)]));
  on("htmx:load", "*", restoreDrafts);
  document.addEventListener("visibilitychange", () => document.hidden && store());
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    drafts = load();
    for (const form of formsIn(document)) clear(form);
    restoreDrafts(document);
  });
  guardLeaving();
  restoreDrafts(document);
}
