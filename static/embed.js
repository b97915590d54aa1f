// Defines <rdma-lab>. Pages may cache this file across releases, so it only finds the current one and hands over.

/** @typedef {typeof import("./app/mount.js")} Mounter */
/** @typedef {Awaited<ReturnType<Mounter["mount"]>>} Bench */

const ATTRIBUTES = "lesson act variant step src example share hosts link device panels hide-lines readonly autoplay";
const NEAR = "600px";

/** @type {Promise<Mounter> | undefined} One download serves every element. */
let mounter;

/** @returns {Promise<Mounter>} */
async function findRelease() {
  const response = await fetch(new URL("release.json", import.meta.url), { cache: "no-cache" });
  const { id } = await response.json();
  return import(new URL(`app-${id}/mount.js`, import.meta.url).href);
}

class RdmaLab extends HTMLElement {
  static observedAttributes = ["theme", ...ATTRIBUTES.split(" ")];

  #shadow = this.attachShadow({ mode: "open" });
  #watcher = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && this.ready.catch(() => {}),
    { rootMargin: NEAR },
  );
  /** @type {Promise<Bench> | undefined} */
  #bench;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(":host { display: block; min-height: 1px } :host([hidden]) { display: none }");
    this.#shadow.adoptedStyleSheets = [sheet];
    this.#shadow.append(document.createElement("slot"));
    // Docs sites turn their pages on keys that the lab uses.
    for (const type of ["keydown", "keypress", "keyup"]) this.addEventListener(type, (event) => event.stopPropagation());
  }

  connectedCallback() {
    if (!this.#bench) this.#watcher.observe(this);
  }

  disconnectedCallback() {
    // An element that is only being moved keeps its run.
    queueMicrotask(() => this.isConnected || this.#close());
  }

  /** @param {string} name @param {string | null} before @param {string | null} now */
  attributeChangedCallback(name, before, now) {
    if (name === "theme") {
      this.#shadow.querySelector(".embedded")?.setAttribute("data-theme", now?.toLowerCase() ?? "");
    } else if (this.#bench && before !== now) {
      this.#close();
      this.#watcher.observe(this);
    }
  }

  /** Loads it now, wherever it is. @returns {Promise<void>} */
  get ready() {
    return this.#open().then(() => {});
  }

  /** @returns {() => Promise<number>} */
  get step() {
    return () => this.#command("step");
  }

  /** React and its kin set a property where there is one, and mean the attribute. @param {unknown} value */
  set step(value) {
    this.setAttribute("step", String(value));
  }

  back = () => this.#command("back");
  run = () => this.#command("run");
  reset = () => this.#command("reset");
  check = () => this.#command("check");
  /** @param {number} step */
  seek = (step) => this.#command("seek", step);

  /** @param {string} name @param {number} [step] @returns {Promise<number>} The step that it stands at. */
  async #command(name, step = 0) {
    if (!(step >= 0)) throw new RangeError(`seek() takes a step from 0 up, and not ${step}`);
    return (await this.#open()).command(name, Math.min(step, 2 ** 31));
  }

  #open() {
    this.#watcher.disconnect();
    return (this.#bench ??= this.#mount());
  }

  async #mount() {
    let lab;
    try {
      lab = await (mounter ??= findRelease());
      await lab.load();
    } catch (error) {
      mounter = undefined;
      const message = `RDMA Lab did not load from ${new URL(".", import.meta.url)}. It needs WebAssembly, a \
Content-Security-Policy that allows it, and Access-Control-Allow-Origin if it is on another origin.`;
      const note = Object.assign(document.createElement("p"), { role: "alert", textContent: message });
      this.#shadow.replaceChildren(note, document.createElement("slot"));
      this.dispatchEvent(new CustomEvent("error", { detail: { message } }));
      throw error;
    }
    return lab.mount(this, this.#shadow);
  }

  #close() {
    this.#watcher.disconnect();
    this.#bench?.then((bench) => bench.unmount()).catch(() => {});
    this.#bench = undefined;
  }
}

if (!customElements.get("rdma-lab")) customElements.define("rdma-lab", RdmaLab);

export {};
