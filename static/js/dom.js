/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement | null}
 */
export function one(selector, within = document) {
  return within.querySelector(selector);
}

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
export function all(selector, within = document) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector))];
}

/**
 * Handles an event on every element that matches, including those added later.
 * @param {string} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: Event) => void} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(
    type,
    (event) => {
      const element = event.target instanceof Element ? event.target.closest(selector) : null;
      if (element instanceof HTMLElement) handle(element, event);
    },
    { capture: true },
  );
}

/**
 * Takes a message away after a while, once the user is neither pointing at it nor in it.
 * @param {HTMLElement} note
 * @param {number} delay in ms
 */
export function fade(note, delay) {
  setTimeout(() => (note.matches(":hover, :focus-within") ? fade(note, 2000) : note.remove()), delay);
}

/** How long Undo is offered, in ms. */
export const undoTime = 20000;

/**
 * Shows a message for a while.
 * @param {string} message
 * @param {boolean} [failed]
 * @param {Element} [undo] a form that takes back what the message tells of
 */
export function toast(message, failed = false, undo = undefined) {
  const note = Object.assign(document.createElement("div"), { className: failed ? "toast failed" : "toast" });
  note.append(Object.assign(document.createElement("p"), { textContent: message }), undo ?? "");
  one("#toasts")?.replaceChildren(note);
  if (undo) window.htmx.process(note);
  fade(note, Math.max(undo ? undoTime : failed ? 9000 : 3500, 60 * message.length));
}

export const serverGone = "CCE is not answering. Start it again with cce, and this page carries on.";

/**
 * The server's words on a request.
 * @param {string | null} header
 */
export function messageIn(header) {
  return decodeURIComponent(header ?? "");
}

/**
 * Fetches a text from the server, and throws an error that can be shown.
 * @param {string} address
 * @param {RequestInit} [request]
 */
export async function fetchText(address, request = {}) {
  const response = await fetch(address, { ...request, headers: { "HX-Request": "true" } }).catch(() => {
    throw new Error(serverGone);
  });
  if (!response.ok) throw new Error(messageIn(response.headers.get("X-Message")) || response.statusText);
  return response.text();
}

/** @param {string} address */
export async function fetchPage(address) {
  return new DOMParser().parseFromString(await fetchText(address), "text/html");
}
