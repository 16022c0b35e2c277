// The dashboard's own script. Pages work without it; it makes them live.
import { all, fetchText, messageIn, on, one, serverGone, toast } from "./dom.js";
import { openDialog, startKeys } from "./keys.js";
import { startLists } from "./list.js";
import { goLive, leave, refresh } from "./live.js";
import { startReader } from "./reader.js";
import { draw, enrich, isDark } from "./rich.js";

/** @param {Event} event */
function requestOf(event) {
  return /** @type {CustomEvent<{xhr: XMLHttpRequest, successful?: boolean, requestConfig: {verb: string}}>} */ (event).detail;
}

/** The key of a form's message, on its way to the page that the form leads to. */
const carriedMessage = "cce-message";

function answerForms() {
  const carried = sessionStorage.getItem(carriedMessage);
  sessionStorage.removeItem(carriedMessage);
  if (carried) toast(carried);
  on("htmx:afterRequest", "*", (source, event) => {
    const { xhr, successful, requestConfig } = requestOf(event);
    const message = messageIn(xhr.getResponseHeader("X-Message"));
    if (message || xhr.status >= 400) toast(message || xhr.statusText, !successful);
    if (xhr.getResponseHeader("HX-Redirect")) {
      sessionStorage.setItem(carriedMessage, message);
      return leave();
    }
    if (!successful || requestConfig.verb !== "post" || !message) return;
    source.closest(".pop")?.removeAttribute("open");
    if (source.closest(".settings")) for (const field of source.querySelectorAll("textarea")) field.defaultValue = field.value;
    else if (source instanceof HTMLFormElement) source.reset();
    refresh(source.closest("[data-live]"));
  });
  on("htmx:sendError", "*", () => toast(serverGone, true));
  on("click", 'form[action="/retag"] button', (button, event) => {
    const field = one("[name=to]", button.closest("form") ?? button);
    if (!(field instanceof HTMLInputElement)) return;
    const name = field.value.trim().toLowerCase();
    const merges = [...(field.list?.options ?? [])].some((option) => option.value === name);
    if (merges && !confirm(`Merge it into “${name}”? That cannot be undone.`)) event.preventDefault();
  });
  on("change", "[data-submit]", (control) => control.closest("form")?.requestSubmit());
  on("keydown", "[data-enter-submits]", (field, event) => {
    if (!(event instanceof KeyboardEvent) || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    field.closest("form")?.requestSubmit();
  });
  document.addEventListener("htmx:afterSettle", () => enrich(document));
}

/** Asks before the browser leaves an editor whose text has not been sent. */
function guardDrafts() {
  addEventListener("beforeunload", (event) => {
    const unsent = all(":is(.editor, .settings) form:not(.htmx-request) textarea");
    if (unsent.some((field) => field instanceof HTMLTextAreaElement && field.value !== field.defaultValue)) event.preventDefault();
  });
}

function tendMenus() {
  document.addEventListener("click", (event) => {
    for (const menu of all(".pop[open]")) {
      const inside = event.target instanceof Element && menu.contains(event.target) && !event.target.closest(".menu a");
      if (!inside) menu.removeAttribute("open");
    }
    // A click on a dialog itself, not on its content, is one on its backdrop or edge.
    if (event.target instanceof HTMLDialogElement) event.target.close();
  });
  on("toggle", ".pop[open]", (menu) => one("input:not([type=hidden]), textarea", menu)?.focus());
  on("click", "[data-open]", (button) => openDialog(button.dataset.open ?? ""));
  on("click", "[data-theme-switch]", () => {
    const theme = isDark() ? "light" : "dark";
    const isSystems = (theme === "dark") === matchMedia("(prefers-color-scheme: dark)").matches;
    document.documentElement.dataset.theme = isSystems ? "" : theme;
    localStorage.setItem("cce-theme", document.documentElement.dataset.theme);
    for (const figure of all(".diagram")) void draw(figure);
  });
}

/** @param {string | Promise<string>} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(await text);
    toast("Copied.");
  } catch (error) {
    toast(`Not copied: ${error instanceof Error ? error.message : error}`, true);
  }
}

function offerCopying() {
  on("click", "[data-copy=code]", (button) => {
    const code = button.closest("figure")?.querySelector("code")?.textContent ?? "";
    void copy(fetchText("/mask", { method: "POST", body: code }));
  });
  on("click", "[data-copy-from]", (button) => copy(fetchText(button.dataset.copyFrom ?? "")));
  on("click", "[data-copy=link]", (link, event) => {
    event.preventDefault();
    void copy(new URL(link.getAttribute("href") ?? "", location.href).href);
  });
}

function tickTimers() {
  for (const timer of all(".timer")) {
    const seconds = Math.max(0, Math.floor((Date.now() - Date.parse(timer.getAttribute("datetime") ?? "")) / 1000));
    const [hours, ...rest] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
    timer.textContent = (hours ? `${hours}:` : "") + rest.map((part) => String(part).padStart(2, "0")).join(":");
  }
}

if (one(".app")) {
  one(".side")?.scrollTo((one(".side [aria-current=page]")?.offsetLeft ?? 0) - innerWidth / 3, 0);
  answerForms();
  guardDrafts();
  tendMenus();
  offerCopying();
  startKeys();
  startLists();
  startReader();
  goLive();
  enrich(document);
  tickTimers();
  setInterval(tickTimers, 250);
}
