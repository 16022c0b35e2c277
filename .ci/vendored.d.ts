// What our scripts use of the libraries under static/vendor.
interface Window {
  htmx: { process(element: Element): void };
  katex: {
    render(tex: string, into: HTMLElement, options: { displayMode: boolean; output: "html"; strict: "ignore"; trust: false; maxSize: number }): void;
  };
  mermaid: {
    initialize(config: { startOnLoad: boolean; securityLevel: "strict"; suppressErrorRendering: boolean; theme: "dark" | "default" }): void;
    render(id: string, source: string): Promise<{ svg: string; width: number; height: number }>;
  };
}
