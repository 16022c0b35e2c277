// The dashboard's own script. Pages work without it; it makes them live.
import { all, fetchText, on, one, toast } from "./dom.js";
import { keepDrafts } from "./drafts.js";
import { answerForms } from "./forms.js";
import { openDialog, startKeys } from "./keys.js";
import { startLists } from "./list.js";
import { goLive } from "./live.js";
import { startReader } from "./reader.js";
import { ignoreRepeats } from "./repeats.js";
import { draw, enrich, isDark } from "./rich.js";
import { startSelection } from "./selection.js";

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
  ignoreRepeats();
  answerForms();
  keepDrafts();
  tendMenus();
  offerCopying();
  startKeys();
  startLists();
  startSelection();
  startReader();
  goLive();
  enrich(document);
  document.addEventListener("htmx:afterSettle", () => enrich(document));
  tickTimers();
  setInterval(tickTimers, 250);
}
