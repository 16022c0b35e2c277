// Typesets maths and draws diagrams. Each library is loaded only by a page that needs it.
import { all, one } from "./dom.js";

/** @type {Map<string, Promise<unknown>>} */
const loading = new Map();

/** @param {string} path under the vendor folder */
function load(path) {
  const address = new URL(`../vendor/${path}`, import.meta.url).href;
  const started =
    loading.get(path) ??
    new Promise((onload, reject) => {
      const onerror = () => reject(new Error("its library could not be loaded"));
      document.head.append(
        path.endsWith(".css")
          ? Object.assign(document.createElement("link"), { rel: "stylesheet", href: address, onload, onerror })
          : Object.assign(document.createElement("script"), { src: address, onload, onerror }),
      );
    });
  loading.set(path, started);
  return started;
}

/** @param {unknown} error */
function firstLine(error) {
  return (error instanceof Error ? error.message : String(error)).split("\n")[0];
}

/** @param {HTMLElement} element */
async function typeset(element) {
  const tex = element.textContent ?? "";
  const displayMode = element.classList.contains("display");
  try {
    await Promise.all([load("katex-0.19.1/katex.min.js"), load("katex-0.19.1/katex.min.css")]);
    // KaTeX's MathML sets style attributes, which the page's policy forbids.
    window.katex.render(tex, element, { displayMode, output: "html", strict: "ignore", trust: false, maxSize: 20 });
    Object.assign(element, { role: "math", ariaLabel: tex, title: tex });
  } catch (error) {
    element.textContent = displayMode ? tex : `$${tex}$`;
    element.title = `Not typeset: ${firstLine(error)}`;
  }
}

export function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

/**
 * Shows a diagram as an image, in which nothing can run or load.
 * @param {HTMLElement} figure
 */
export async function draw(figure) {
  const source = one("code", figure)?.textContent ?? "";
  try {
    await load("mermaid-13.0.0/mermaid.min.js");
    window.mermaid.initialize({ startOnLoad: false, securityLevel: "strict", suppressErrorRendering: true, theme: isDark() ? "dark" : "default" });
    const { svg, width, height } = await window.mermaid.render("diagram", source);
    const src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    one("img", figure)?.remove();
    figure.append(Object.assign(new Image(width, height), { src, alt: source, onload: () => URL.revokeObjectURL(src) }));
  } catch (error) {
    one(".meta", figure)?.remove();
    figure.append(Object.assign(document.createElement("p"), { className: "meta", textContent: `Not drawn: ${firstLine(error)}` }));
  }
}

/** @param {ParentNode} root */
export function enrich(root) {
  for (const element of all(".math:not([data-done]), .diagram:not([data-done])", root)) {
    element.dataset.done = "";
    void (element.classList.contains("math") ? typeset(element) : draw(element));
  }
}
