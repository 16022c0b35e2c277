// Keeps a double click, or a key that is held down, from acting twice. By the second time
// the page may have changed, and something that the user has not seen be in the first one's place.
import { formKey } from "./fields.js";

/** How long after a press another is taken for its repeat, and how long a new item takes to be seen, in ms. */
const doublePress = 500;
const glance = 300;
/** How far a hand moves within a double click, in pixels. */
const slip = 6;

/** @type {{button: Element, key: string, click: MouseEvent, until: number, refused?: boolean} | null} the press before this one, if it sent a form */
let last = null;
/** Whether the click before sent a form. One on the page that led here may have. */
let acted = true;

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * @param {MouseEvent} a
 * @param {MouseEvent} b
 */
function sameGesture(a, b) {
  if (a.detail === 0 || b.detail === 0) return a.detail === b.detail;
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) <= slip;
}

/** @param {MouseEvent} click */
function onClick(click) {
  const posts = "form[method=post] button:not([type=button]), button[formmethod=post]";
  const button = click.target instanceof Element ? click.target.closest(posts) : null;
  const form = button?.closest("form");
  if (click.detail > 1 && (acted || form)) return swallow(click);
  acted = Boolean(form);
  if (!button || !form) return forgetPress();
  const key = formKey(form);
  // Pressing a switch again is how it is undone, and pressing a refused button how it is tried again.
  const meant = (key === last?.key && button.matches("[aria-pressed], [aria-checked]")) || (last?.refused && button === last.button);
  if (last && performance.now() < last.until && sameGesture(click, last.click) && !meant) return swallow(click);
  last = { button, key, click, until: performance.now() + doublePress };
}

/** Whether the key that is down began in a field. */
let typing = false;

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = event.target instanceof Element ? event.target : document.body;
  if (!event.repeat) {
    typing = target.matches("input, textarea, select");
    if (!["Enter", " ", "b"].includes(event.key)) forgetPress();
  } else if (event.key === "Enter") {
    if (!typing || !target.matches(event.shiftKey ? "textarea" : "textarea:not([data-enter-submits])")) swallow(event);
  } else if (!typing && ["b", "t", "u", "/", "?"].includes(event.key)) {
    swallow(event);
  }
}

function forgetPress() {
  last = null;
}

/** @param {HTMLFormElement} form one that was not saved, and may gain a button that saves it anyway */
export function refused(form) {
  replacing(form);
  if (last && form.contains(last.button)) last.refused = true;
}

/**
 * Gives the user time to see what takes the place of a region that they have just acted in.
 * @param {Element} region
 */
export function replacing(region) {
  if (last && region.contains(last.button)) last.until = Math.max(last.until, performance.now() + glance);
}

export function ignoreRepeats() {
  addEventListener("click", onClick, { capture: true });
  addEventListener("mousedown", (event) => event.detail > 1 && acted && swallow(event), { capture: true });
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("input", forgetPress, { capture: true });
}
